import ssl
import zlib

import trustme

from tests.catalog.engines import ENGINES
from tests.catalog.pages import image, links, prose
from tests.support.server import Reply, redirect


def post(n, extra=""):
    return (
        f"<title>Post {n}</title><article><h1>Post {n}</h1><time>2021-03-0{n}</time>{prose(n)}"
        f'<img src="/media/shared.png" alt="Seen from {n}">{extra}</article><nav>{links("/ann/")}</nav>'
    )


def listing(*numbers):
    return "".join(f'<h2><a href="/ann/post-{n}/">Post {n}</a></h2>{prose(n, 1)}<img src="/t.png">' for n in numbers)


def blog():
    pictures = '<img src="/wait.gif" data-src="lazy.png"><img src="/icon.png"><img src="/strip.png">'
    pictures += '<img src="/plain.png" srcset="/absent.png 2x">'
    return {
        "/ann": redirect("/ann/"),
        "/ann/": listing(1, 2) + links("page/2/", "/bob/", "/anna/", "feed/", "post-1/?replytocom=4"),
        "/ann/page/2/": listing(3),
        "/ann/feed/": Reply("<rss></rss>", content_type="application/rss+xml"),
        "/ann/post-1/": post(1, pictures),
        "/ann/post-2/": post(2) + links("?from=list"),
        "/ann/post-2/?from=list": post(2),
        "/ann/post-3/": post(3),
        "/ann/post-1/lazy.png": image(shade=1),
        "/media/shared.png": image(shade=2),
        "/plain.png": image(shade=3),
        "/absent.png": None,
        "/icon.png": image(199, 199),
        "/strip.png": image(900, 250),
    }


def test_posts_with_their_images(serve, crawl):
    site = serve(blog())
    run = crawl("BlogSpider", start_urls=f"{site.url}/ann")
    items = sorted(run.items(), key=lambda item: item["url"])
    assert [(item["url"], item["title"], item["date"]) for item in items] == [
        (f"{site.url}/ann/post-{n}/", f"Post {n}", f"2021-03-0{n}") for n in (1, 2, 3)
    ], run.output
    assert "Paragraph 2 about 3 says" in items[2]["text"]
    assert [item["images"][0]["description"] for item in items] == [f"Seen from {n}" for n in (1, 2, 3)]
    paths = [each["url"].removeprefix(site.url) for each in items[0]["images"]]
    assert paths == ["/media/shared.png", "/ann/post-1/lazy.png", "/plain.png"]
    assert len(list(run.out.glob("images/*/*.png"))) == 3
    assert sorted(site.log) == sorted(site.pages)
    assert not run.failed()
    assert "Found 3 posts with 5 images." in run.output


def test_depth_listings_settings_and_a_blog_that_moved(serve, crawl, tmp_path):
    site = serve(blog())
    old = serve({"/": redirect(f"{site.url}/ann/")})
    (tmp_path / "seeds.csv").write_text(f"url;photosourcetype_id\n{old.url};2\n{site.url}/shop;3\n")
    settings = {"TRUSTED_HOSTS": site.url, "IMAGES_MIN_SIZE": 100, "IMAGES_MAX_RATIO": 0, "IMAGES_STORE": "kept"}
    run = crawl("BlogSpider", seeds="seeds.csv", depth=1, listings=1, settings=settings)
    kinds = {item["url"].removeprefix(site.url): item["is_post"] for item in run.items()}
    assert kinds == {"/ann/": False, "/ann/page/2/": False, "/ann/post-1/": True, "/ann/post-2/": True}, run.output
    assert not {"/shop", "/bob/", "/ann/post-3/"} & set(site.log)
    assert len(list(tmp_path.glob("kept/*/*.png"))) == 5
    assert "Found 2 posts" in run.output


def test_blogs_of_the_common_engines(serve, crawl):
    sites = {serve(engine.pages()): engine for engine in ENGINES}
    run = crawl("BlogSpider", start_urls=" ".join(site.url for site in sites))
    expected = [site.url + engine.path(n) for site, engine in sites.items() for n in range(1, 6)]
    assert sorted(item["url"] for item in run.items()) == sorted(expected), run.output
    feeds = {"/feed/", "/feeds/posts/default"}  # only guessed to be no pages, so they are asked for, last
    assert {f"/{row['url'].split('/', 3)[3]}" for row in run.failed()} <= feeds
    assert all(sorted(path for path in site.log if path not in feeds) == sorted(site.pages) for site in sites)


def test_a_small_budget_gives_whole_posts_and_a_larger_one_the_rest(serve, crawl):
    def gallery(n):
        return post(n, "".join(f'<img src="/{n}-{m}.png">' for m in range(25 if n == 1 else 6)))

    menu = [f"/ann/tag/{n}/" for n in range(30)]
    pages = {"/ann/": links(*menu) + listing(*range(1, 7))} | dict.fromkeys(menu, listing(1, 2))
    pages |= {f"/ann/post-{n}/": gallery(n) for n in range(1, 7)}
    site = serve(
        lambda hit: image(shade=zlib.crc32(hit.path.encode()) % 60000) if ".png" in hit.path else pages.get(hit.path)
    )
    first = crawl("BlogSpider", start_urls=f"{site.url}/ann/", max_pages=20)
    assert ([len(item["images"]) for item in first.items()], len(site.log)) == ([7, 7], 20), first.output
    assert "-a images=0" in first.output
    rest = crawl("BlogSpider", start_urls=f"{site.url}/ann/", max_pages=500)
    assert sorted(len(item["images"]) for item in rest.items()) == [7] * 5 + [26]


def test_a_members_blog_under_a_private_authority(serve, crawl, tmp_path, monkeypatch):
    authority, tls, pages = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), blog()
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "roots.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    (tmp_path / "cookies.txt").write_text("#HttpOnly_127.0.0.1\tFALSE\t/\tTRUE\t0\tsession\tof-a-member\n")
    site = serve(lambda hit: pages.get(hit.path) if hit.headers["Cookie"] == "session=of-a-member" else None, tls=tls)
    run = crawl("BlogSpider", start_urls=f"{site.url}/ann/", settings={"COOKIES_FILE": "cookies.txt"})
    assert "Found 3 posts with 5 images." in run.output
