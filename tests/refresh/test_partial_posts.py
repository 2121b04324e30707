"""A post in several pages is never replaced by a version that lacks a page which it had."""

from crawlers.api import Run
from tests.catalog.pages import links, prose
from tests.support.server import Reply, redirect

INVITATION = "<p>The rest of this post is for paying members only, who keep the blog going.</p>"
FAILURES = {
    "forbidden": Reply(status=403),
    "missing": None,
    "broken": Reply(status=500),
    "blank": "",
    "file": Reply("%PDF", content_type="application/pdf"),
    "login": redirect("/login"),
    "wall": f"<title>Members only</title><article><h1>Members only</h1>{prose('joining', 6)}</article>",
    "dated": f"<title>Join</title><article><h1>Join</h1><time>2020-01-01</time>{INVITATION}{prose('joining', 6)}",
    "titled": f"<title>A titled walk</title><article><h1>A titled walk</h1><time>2021-03-01</time>{INVITATION}",
}


def post(name, edition="first", pages=3):
    def page(number):
        turns = f'<a href="/{name}/">1</a>' + "".join(f' <a href="/{name}/{n}/">{n}</a>' for n in range(2, pages + 1))
        return (
            f'<title>A {name} walk</title><link rel="canonical" href="/{name}/"><article><h1>A {name} walk</h1>'
            f"<time>2021-03-01</time>{prose(f'the {edition} {name} leg {number}')}</article><div>{turns}</div>"
        )

    return {f"/{name}/": page(1)} | {f"/{name}/{n}/": page(n) for n in range(2, pages + 1)}


def blog(serve, names):
    site = serve({"/": "".join(f'<h2><a href="/{name}/">{name}</a></h2>' for name in names)})
    site.pages["/login"] = "<title>Log in</title><form><input type=password></form>"
    for name in names:
        site.pages |= post(name)
    return site, {"start_urls": f"{site.url}/", "refresh": 1, "settings": {"RETRY_TIMES": 0}}


def texts(night):
    return {item["url"].split("/", 3)[3]: item["text"] for item in night.items()}


def changed(night):
    return sorted(each["url"].split("/", 3)[3] for each in Run(night.out).changes() if each["change"] != "new")


def test_a_later_page_that_fails_in_any_way_leaves_the_post_whole(serve, crawl, postgres):
    site, options = blog(serve, FAILURES)
    options["env"] = {"DATABASE_URL": postgres.url}
    whole = texts(crawl("BlogSpider", **options))
    assert [text.count("Paragraph") for text in whole.values()] == [9] * len(FAILURES)

    site.pages |= {f"/{name}/2/": reply for name, reply in FAILURES.items()}
    night = crawl("BlogSpider", **options)
    assert (texts(night), changed(night)) == (whole, []), night.output
    assert {text for (text,) in postgres.query("SELECT item->>'text' FROM posts")} >= set(whole.values())
    assert {row["url"].split("/")[3] for row in night.failed()} >= FAILURES.keys()
    assert "8 items could be read only in part" in night.output

    for name in FAILURES:
        site.pages |= post(name)
    site.pages |= post("missing", pages=1)
    assert changed(crawl("BlogSpider", **options)) == ["missing/"]


def test_a_post_that_always_lacked_a_page_still_changes_and_no_later_page_stands_in_for_a_post(serve, crawl):
    site, options = blog(serve, ["short", "headless"])
    site.pages["/short/3/"] = None
    before = texts(crawl("BlogSpider", **options))

    site.pages |= post("short", "second") | {"/short/3/": None, "/headless/": Reply(status=403)}
    site.pages["/"] += links("/headless/2/")
    night = crawl("BlogSpider", **options)
    assert changed(night) == ["short/"], night.output
    assert texts(night)["headless/"] == before["headless/"]
    assert texts(night).keys() == before.keys()
