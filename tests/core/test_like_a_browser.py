"""What Chromium shows, we read, and what Chromium would request, we request."""

import gzip
import json
import ssl
import time
from urllib.parse import quote

import pytest
import trustme
from scrapy.http import HtmlResponse
from scrapy.settings import Settings

from crawlers.core.tls import system_trust
from crawlers.errors import InputError
from crawlers.middlewares.render import check_installed
from crawlers.sitemaps.parser import Sitemap
from crawlers.web.refresh import refresh_target
from crawlers.web.shells import is_script_shell
from crawlers.web.urls import canonical, resolve
from tests.catalog.pages import links, product
from tests.support.crawl import ROOT
from tests.support.server import RAW, Reply, redirect
from tests.support.shared import missing

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n"
HEADS = {
    "two-lengths": OK + b"Content-Length: LENGTH\r\nContent-Length: LENGTH\r\n\r\nBODY",
    "listed-lengths": OK + b"Content-Length: LENGTH, LENGTH\r\n\r\nBODY",
    "odd-length": OK + b"Content-Length: many\r\n\r\nBODY",
    "negative-length": OK + b"Content-Length: -1\r\n\r\nBODY",
    "curly-quote": OK + "X-“Frame”: a\r\n\r\nBODY".encode(),
    "space-in-name": OK + b"X Powered By: a\r\nServer : b\r\n: c\r\n\r\nBODY",
    "no-colon": OK + b"just words\r\n\r\nBODY",
    "many": OK + b"".join(b"X-%d: a\r\n" % n for n in range(1400)) + b"\r\nBODY",
    "long": OK + b"X-Policy: " + b"a" * 100_000 + b"\r\n\r\nBODY",
    "folded": OK + b"X-A: a\r\n b\r\nX-B: \x01\x7f\r\n\r\nBODY",
    "line-feeds": b"HTTP/1.1 200\nContent-Type: text/html\n\nBODY",
    "odd-status": b"\r\nhttp/1.1  200 Fine\r\nContent-Type: text/html\r\n\r\nBODY",
    "early-hints": b"HTTP/1.1 103 Early Hints\r\nodd\r\n\r\n" + OK + b"\r\nBODY",
    "chunks-and-length": OK + b"Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\nHEX\r\nBODY\r\n0\r\n\r\n",
    "identity": OK + b"Transfer-Encoding: identity\r\nContent-Length: LENGTH\r\n\r\nBODY",
    "more-than-stated": OK + b"Content-Length: LENGTH\r\n\r\nBODY<!-- took 3 ms -->",
    "unzipped-length": OK + b"Content-Encoding: gzip\r\nContent-Length: LENGTH\r\n\r\nGZIP",
}
REFUSED = {
    "differing-lengths": OK + b"Content-Length: LENGTH\r\nContent-Length: 7\r\n\r\nBODY",
    "endless-head": OK + b"X-A: " + b"a" * 300_000 + b"\r\n\r\nBODY",
}
LEAVING = {
    "meta": '<meta http-equiv="refresh" content="0; url=TO">',
    "quoted": """<META CONTENT="0;URL = 'TO'" HTTP-EQUIV=Refresh>""",
    "bare": '<p>Moved</p><meta http-equiv=refresh content=".1,TO">',
    "script": '<script>window.location.replace("TO");</script>',
    "timer": "<script>setTimeout(function () { location.href = 'TO' }, 10)</script>",
    "onload": """<body onload="location='TO'">""",
}
QUERIES = {"cp1252": "marée €潮", "gbk": "潮汐 a", "shift_jis": "表示", "koi8-r": "море", "utf-8": "marée"}


def page(name):
    return f"<title>{name}</title><h1>Reef {name}</h1><p>{f'The reef called {name} lies in warm water. ' * 12}</p>"


def raw(template, name):
    body = page(name).encode()
    parts = {b"LENGTH": b"%d" % len(body), b"HEX": b"%x" % len(body), b"BODY": body, b"GZIP": gzip.compress(body)}

    def answer(hit):
        data = template
        for mark, value in parts.items():
            data = data.replace(mark, value)
        hit.handler.wfile.write(data[:30])
        time.sleep(0.01)
        hit.handler.wfile.write(data[30:])
        return RAW

    return answer


def checked(name, body, without):
    return lambda hit: body if f"{name}=yes" in hit.headers.get("Cookie", "") else without


def setting(name, location, status=302):
    return Reply(status=status, headers={"Location": location, "Set-Cookie": f"{name}=yes; Path=/"})


def cookie_checks(body=page):
    reload = Reply('<meta http-equiv="refresh" content="0">', headers={"Set-Cookie": "d=yes"})
    return {
        "/same": checked("a", body("same"), setting("a", "/same")),
        "/round": checked("b", body("round"), redirect("/gate?to=round")),
        "/gate?to=round": setting("b", "/round"),
        "/marked": checked("c", body("marked"), setting("c", "/marked?set=1", 307)),
        "/marked?set=1": checked("c", redirect("/marked"), Reply("No cookies", 403)),
        "/reload": checked("d", body("reload"), reload),
    }


@pytest.fixture
def chromium():
    try:
        program = check_installed(Settings())
    except InputError as error:
        missing(str(error))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield browser.new_page()
        browser.close()


def test_forage_and_chromium_agree(serve, crawl, chromium):
    from playwright.sync_api import Error

    pages = {f"/{name}": raw(template, name) for name, template in (HEADS | REFUSED).items()} | cookie_checks()
    for name, html in LEAVING.items():
        pages |= {f"/{name}": html.replace("TO", f"/to/{name}"), f"/to/{name}": page(name)}
    pages |= {"/header": Reply(headers={"Refresh": "0;url=/to/header"}), "/to/header": page("header")}
    pages["/noscript"] = '<noscript><meta http-equiv=refresh content="0;url=/no"></noscript>' + page("noscript")
    pages["/later"] = '<meta http-equiv=refresh content="900">' + page("later")
    for encoding, query in QUERIES.items():
        html = f'{page(encoding)}<a href="/é?nom={query}#é">reef</a>'.encode(encoding, "xmlcharrefreplace")
        pages[f"/{encoding}"] = Reply(html, content_type=f"text/html; charset={encoding}")
    site = serve(lambda hit: page(quote(hit.path, safe="")) if "nom=" in hit.path else pages.get(hit.path))
    starts = [site.url + path for path in pages if "?" not in path and not path.startswith("/to/")]

    shown = {}
    for url in starts:
        try:
            chromium.goto(url, wait_until="commit")
        except Error:
            assert url.rpartition("/")[2] in REFUSED
            chromium.wait_for_url("chrome-error://**")
            chromium.goto("about:blank")
            continue
        chromium.wait_for_selector("h1")
        shown[chromium.url] = chromium.title()
        for link in chromium.evaluate("[...document.links].map(link => link.href)"):
            chromium.goto(link)
            shown[chromium.url.partition("#")[0]] = chromium.title()
    requested = set(site.log) - {"/favicon.ico"}
    assert "/%C3%A9?nom=mar%E9e%20%80%26%2328526%3B" in requested
    site.hits.clear()

    run = crawl("RelevanceSpider", start_urls=" ".join(starts), keywords="reef", settings={"RETRY_TIMES": 0})
    titles = {item["url"]: item["raw_content"].partition("</title>")[0].rpartition(">")[2] for item in run.items()}
    assert titles == shown, run.output
    assert {path for path in site.log if "sitemap" not in path} - {"/no"} == requested
    assert {row["url"] for row in run.failed()} >= {f"{site.url}/{name}" for name in REFUSED}
    assert f"with {len(site.log)} requests" in run.output


@pytest.mark.parametrize("spider", ["JsonldSpider", "ProductSpider"])
def test_other_spiders_pass_cookie_checks_and_follow_a_refresh(serve, crawl, spider):
    def body(name):
        data = json.dumps({"@context": "https://schema.org", **product(name)})
        return f'<h1>{name}</h1><script type="application/ld+json">{data}</script>'

    pages = cookie_checks(body) | {"/old": LEAVING["meta"].replace("TO", "/new"), "/new": body("new")}
    pages |= {"/loop": setting("e", "/loop"), "/shell": '<div id="root"></div><script src="/app.js"></script>'}
    listed = ["/same", "/round", "/marked", "/reload", "/old", "/loop", "/shell"]
    site = serve(pages | {"/": links(*listed)})
    site.pages["/map.txt"] = Reply("\n".join(site.url + path for path in listed), content_type="text/plain")
    start = {"sitemap_urls": f"{site.url}/map.txt"} if spider == "JsonldSpider" else {"start_urls": site.url}
    run = crawl(spider, **start)
    stored = sorted(item["url"].removeprefix(site.url) for item in run.items())
    assert stored == ["/marked", "/new", "/reload", "/round", "/same"], run.output
    assert [row["reason"].partition(":")[0] for row in run.failed()] == ["redirect loop"]
    assert "1 page came back as an empty shell" in run.output and "-a render=1" in run.output
    assert " 0 waiting" in run.output
    assert not any(b"=yes" in file.read_bytes() for file in run.out.rglob("*") if file.is_file())


def test_a_check_outside_the_blogs_folder_and_gzip_on_a_connection_that_stays_open(serve, crawl):
    html = f"<article>{page('zipped')}<time datetime=2024-01-02></time></article>".encode()
    zipped = Reply(gzip.compress(html), headers={"Content-Encoding": "gzip", "Content-Length": len(html)})
    pages = {"/blog/2024/01/a": checked("a", zipped, redirect("/check?next=%2Fblog%2F2024%2F01%2Fa"))}
    pages["/check?next=%2Fblog%2F2024%2F01%2Fa"] = setting("a", "/blog/2024/01/a")
    site = serve(pages | {"/blog/": links("/blog/2024/01/a")})
    run = crawl("BlogSpider", start_urls=f"{site.url}/blog/", settings={"DOWNLOAD_TIMEOUT": 20})
    assert [item["url"] for item in run.items()] == [f"{site.url}/blog/2024/01/a"], run.output
    assert site.log.count("/blog/2024/01/a") == 2


def test_json_ld_kept_elsewhere(serve, crawl):
    def data(name):
        return json.dumps({"@context": "https://schema.org", "@type": "Dataset", "name": name})

    def streamed(text):
        return f"<script>self.__next_f.push({json.dumps([1, text])})</script>"

    kind, queued = "application/ld+json", json.dumps([0, {"type": "application/ld+json", "children": data("queued")}])
    element = json.dumps(
        ["$", "$L2", None, {"type": kind, "dangerouslySetInnerHTML": {"__html": "$1a"}}], separators=",:"
    )
    pages = {
        "/alternate": f'<base href="/d/"><link href="alternate" rel="Alternate" type="{kind}">',
        "/described": f"<link rel=describedby type='{kind}; profile=x' href=/d/described>",
        "/header": Reply("<p>", headers={"Link": f'</d/header>; rel="describedby"; type="{kind}"'}),
        "/own": f'<link rel=alternate type={kind} href=/d/own><script type="{kind}">{data("own")}</script>',
        "/queued": f"<script>(self.__next_s=self.__next_s||[]).push({queued})</script>",
        "/streamed": streamed(f"1a:T{len(data('streamed')):x},{data('streamed')}") + streamed(f"3:{element}\n"),
        "/broken": f"<link rel=alternate type={kind} href=/gone>",
    }
    site = serve(pages | {f"/d{path}": Reply(data(path[1:]), content_type=kind) for path in pages})
    site.pages["/map.txt"] = Reply("\n".join(site.url + path for path in pages), content_type="text/plain")
    run = crawl("JsonldSpider", sitemap_urls=f"{site.url}/map.txt")
    names = {item["url"].removeprefix(site.url): json.dumps(item["jsonld"]) for item in run.items()}
    assert set(names) == set(pages) - {"/broken"}, run.output
    assert all(text.count(f'"{path[1:]}"') == 1 for path, text in names.items())
    assert "/d/own" not in site.log
    assert [f"{site.url}/gone: HTTP 404" in row["reason"] for row in run.failed()] == [True]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("https://a.test/?a=1&amp;amp;amp;b=2&#038;c=3", "https://a.test/?a=1&b=2&c=3"),
        ("<![CDATA[https://a.test/?a=1&#x26;b=l&#39;eau]]>", "https://a.test/?a=1&b=l%27eau"),
        ("https://a.test/mar&eacute;e&nbsp;", "https://a.test/mar%C3%A9e"),
        ("https://a.test/?a=1&copy=2&regions;", "https://a.test/?a=1&copy=2&regions;"),
        ("https%3A%2F%2Fa.test%2Fb", "https://a.test/b"),
        ("www.a.test/b", "https://www.a.test/b"),
        ("b.html", "https://a.test/b.html"),
    ],
)
def test_sitemaps_as_people_write_them(written, meant):
    sitemap = Sitemap(f"<urlset><url><loc>{written}</loc></url></urlset>".encode(), "https://a.test/map.xml")
    assert [entry.url for entry in sitemap] == [meant]


@pytest.mark.parametrize("line", ["", "Sitemap: "])
def test_escapes_in_lists_of_addresses(line):
    sitemap = Sitemap(f"{line}https://a.test/?a=1&amp;b=2&#38;c=3".encode(), "https://a.test/map.txt")
    assert [entry.url for entry in sitemap] == ["https://a.test/?a=1&b=2&c=3"]


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ('<meta http-equiv=refresh content="5;url=/b"><p>We have moved. <a href="/b">Go on</a>', "http://a.test/b"),
        ('<base href="/c/"><meta http-equiv=refresh content="0;url=b">' + page("a"), "http://a.test/c/b"),
        ('<meta http-equiv=refresh content="5;url=/b">' + page("a"), None),
        ('<meta http-equiv=refresh content="0;url=/a.zip">' + page("a"), None),
        ('<meta http-equiv=refresh content="5;url=/"><h1>Page not found</h1>', None),
        ('<meta http-equiv=refresh content="0">', None),
        ('<meta http-equiv=refresh content="0;url=file:///a">', None),
        ('<!-- <meta http-equiv=refresh content="0;url=/b"> -->', None),
        ('<script>if (mobile) location = "/b"</script>', None),
    ],
)
def test_only_a_page_that_just_leaves_is_a_redirect(html, target):
    assert refresh_target(HtmlResponse("http://a.test/a", body=html.encode())) == target


def test_short_pages_are_no_shells():
    for html in ("<h1>Hello</h1>", "<img src=a.png><script>count()</script>", page("a") + "<script>count()</script>"):
        assert not is_script_shell(HtmlResponse("http://a.test/", body=html.encode()))


def test_only_routes_name_pages():
    for fragment in ("#top", "#/", "#!", "#!/"):
        assert resolve(f"http://a.test/{fragment}", routes=True) == "http://a.test/"
    assert resolve("http://a.test/#/reefs") == "http://a.test/"
    assert canonical(resolve("http://a.test/?b=1&a=2#!/r?z&y", routes=True)) == "http://a.test/?a=2&b=1#!/r?z&y"


@pytest.mark.skipif(ssl.get_default_verify_paths().cafile is None, reason="the system has no file of roots")
def test_a_python_without_roots_trusts_what_the_system_trusts(serve, monkeypatch, tmp_path):
    openssl = pytest.importorskip("truststore._openssl")
    import socket

    authority, sites = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "system.pem")
    monkeypatch.setattr(openssl, "_CA_FILE_CANDIDATES", [str(tmp_path / "system.pem")])
    monkeypatch.setenv("SSL_CERT_FILE", "")
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "absent"))
    for issuer, name in ((authority, "127.0.0.1"), (authority, "other.test"), (trustme.CA(), "127.0.0.1")):
        issuer.issue_cert(name).configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        sites.append(serve(tls=tls))

    def connect(site):
        with socket.create_connection(("127.0.0.1", site.port)) as plain:
            system_trust.__wrapped__().wrap_socket(plain, server_hostname="127.0.0.1").close()

    connect(sites[0])
    for site in sites[1:]:
        with pytest.raises(ssl.SSLCertVerificationError):
            connect(site)


def test_a_busy_page_that_reads_only_an_observers_first_entry_sees_each_scroll_to_its_end(chromium):
    chromium.set_content("""<div id=end>.</div><script>let times = 0;
      new IntersectionObserver(([first]) => times += first.isIntersecting).observe(end);
      (function keepBusy() {
        for (const start = performance.now(); performance.now() - start < 18;);
        requestAnimationFrame(keepBusy);
      })()</script>""")
    chromium.evaluate((ROOT / "crawlers/middlewares/browser/page.js").read_text().replace("> LONGEST", "> 0"))
    for _ in range(8):
        chromium.evaluate("__forage.scroll()")
    assert chromium.evaluate("times") >= 8
