import gzip
import json
import threading
from datetime import UTC, datetime

import pytest

from crawlers.api import Run
from crawlers.errors import InputError
from crawlers.spiders.jsonld.arguments import JsonldArguments
from tests.support.crawl import Forage, wait_until
from tests.support.markup import dataset, index, page, urlset
from tests.support.server import Reply, Site, redirect

MICRODATA = '<p itemscope itemtype="https://schema.org/DataFeed"><b itemprop="name">In attributes</b></p>'
LINKS = {"Link": '</terms>; rel="describedby http://www.w3.org/ns/json-ld#context"', "link": '</2>; rel="next"'}
MODIFIED = "Mon, 03 Feb 2020 10:30:00 GMT"


def by_path(run):
    return {"/" + item["url"].split("/", 3)[3]: item for item in run.items()}


def reasons(run):
    return {"/" + row["url"].split("/", 3)[3]: row["reason"] for row in run.failed()}


def first_node(item):
    return item["jsonld"]["@graph"][0]


@pytest.fixture(scope="module")
def site():
    pages = {
        "/index": index(["/packed.html", "/loop", "/broken", "/gone", "/feed", "/outer", "/deep1"]),
        "/packed.html": gzip.compress(urlset({"/plain": "2021-05-06T07:08:09+02:00", "/moved": "2019"}).encode()),
        "/loop": index(["/index", "/loop"]),
        "/broken": urlset(["/mixed", "/bad", "/none", "/attributes", "/cut"])[:-22],
        "/feed": "<rss><channel><item><link>/bare</link></item></channel></rss>",
        "/outer": urlset(["/inner"]),
        "/inner": urlset(["/article", "/plain", "/linked"]),
        "/plain": Reply(page(dataset("Plain", url="here")), headers={"Last-Modified": MODIFIED}),
        "/moved": redirect("/new/home"),
        "/new/home": page(dataset("Moved", url="here")),
        "/mixed": page("{{ broken }}", '{"@type": "Dataset", "name": "Mended",}'),
        "/bad": page("{{ broken }}"),
        "/none": page(),
        "/attributes": MICRODATA,
        "/bare": Reply(json.dumps(dataset("Bäre"), ensure_ascii=False), content_type="application/ld+json"),
        "/linked": Reply('[{"@type": "Dataset", "depth": 4}]', content_type="application/json", headers=LINKS),
        "/terms": '{"@context": {"depth": "https://v.test/depth"}}',
        "/article": page({"@type": "Article"}),
    }
    pages |= {f"/deep{n}": index([f"/deep{n + 1}"]) for n in range(20)}
    with Site(pages) as site:
        yield site


@pytest.fixture(scope="module")
def run(site, tmp_path_factory):
    with Forage(tmp_path_factory.mktemp("jsonld")) as crawl:
        yield crawl("JsonldSpider", sitemap_urls=f"{site.url}/index  {site.url}/feed")


def test_every_record_is_stored_once_under_its_final_url(run):
    assert run.code == 0, run.output
    assert sorted(by_path(run)) == ["/article", "/bare", "/linked", "/mixed", "/new/home", "/plain"]
    assert len(run.items()) == 6
    assert first_node(by_path(run)["/bare"])["name"] == "Bäre"
    assert by_path(run)["/new/home"]["time_loc"] == "2019-01-01T00:00:00+00:00"


def test_an_item(run, site):
    item = by_path(run)["/plain"]
    assert datetime.fromisoformat(item.pop("time_retrieved")) <= datetime.now(UTC)
    assert item == {
        "url": f"{site.url}/plain",
        "http_status": 200,
        "time_loc": "2021-05-06T05:08:09+00:00",
        "time_modified": "2020-02-03T10:30:00+00:00",
        "jsonld": {
            "@context": {"@vocab": "https://schema.org/"},
            "@graph": [{"@type": "Dataset", "name": "Plain", "url": f"{site.url}/here"}],
        },
        "raw": [json.dumps(dataset("Plain", url="here"))],
        "repairs": [],
        "unreadable": [],
    }


def test_plain_json_is_read_by_the_context_that_its_headers_link_to(run):
    assert by_path(run)["/linked"]["jsonld"]["@graph"] == [{"@type": "Dataset", "https://v.test/depth": 4}]


def test_a_record_says_what_was_repaired_and_what_was_not(run):
    item = by_path(run)["/mixed"]
    assert (item["repairs"], item["raw"][0]) == (["block 2: extra comma"], "{{ broken }}")
    assert item["unreadable"][0].startswith("block 1: not JSON")


def test_faults_are_reported(run):
    assert {path: reason.partition(":")[0] for path, reason in reasons(run).items()} == {
        "/index": "sitemap loop",
        "/loop": "sitemap loop",
        "/broken": "broken sitemap",
        "/gone": "HTTP 404 Not Found",
        "/deep11": "sitemaps nested too deeply",
        "/mixed": "unreadable block",
        "/bad": "unreadable block",
    }
    for words in ("6 with a record (1 repaired)", "1 with no markup", "1 with other markup only", "2 with unreadable"):
        assert words in run.output


def test_types_syntaxes_and_lastmod(site, crawl):
    run = crawl("JsonldSpider", sitemap_urls=f"{site.url}/index", types="dataset", syntaxes="microdata", lastmod="2020")
    assert sorted(by_path(run)) == ["/attributes", "/bare", "/linked", "/mixed", "/plain"]
    assert "1 with other types only, 1 skipped as older than 2020" in run.output


def test_sitemaps_are_found_from_a_home_page_or_robots_file(serve, crawl):
    record = {"/a": page(dataset("A")), "/b": page(dataset("B"))}
    named = {"/robots.txt": "Sitemap: /map", "/map": urlset(["/a"])}
    both = serve(record | named | {"/": "Welcome", "/sitemap.xml": redirect("/all.xml"), "/all.xml": urlset(["/b"])})
    usual = serve(record | {"/sitemap.xml": page(), "/sitemap_index.xml": urlset(["/a"])})
    linked = serve(record | {"/": page(head='<link rel="sitemap" href="/map">'), "/map": urlset(["/a"])})
    robots, nothing = serve(record | named), serve({"/": page()})
    seeds = [both.url, usual.url, linked.url, f"{robots.url}/robots.txt", nothing.url]
    run = crawl("JsonldSpider", sitemap_urls=" ".join(seeds))
    expected = [f"{both.url}/b", *(f"{site.url}/a" for site in (both, usual, linked, robots))]
    assert sorted(item["url"] for item in run.items()) == sorted(expected)
    [failure] = run.failed()
    assert (failure["url"], failure["reason"][:16]) == (f"{nothing.url}/", "no sitemap found")
    assert "/sitemap.txt" not in usual.log
    found_on = {each.url: each.found_on for each in Run(run.out).addresses()}
    assert found_on[f"{usual.url}/a"] == f"{usual.url}/sitemap_index.xml"
    assert found_on[f"{both.url}/sitemap.xml"] == f"{both.url}/"
    assert found_on[f"{both.url}/map"] == f"{both.url}/robots.txt"
    assert {url.removesuffix("/") for url, parent in found_on.items() if parent is None} == set(seeds)


def test_an_endless_chain_of_indexes_ends(run, site):
    assert "/deep12" not in site.log
    assert "nested too deeply" in reasons(run)["/deep11"]


def test_remote_contexts(serve, crawl):
    released = threading.Event()
    unnamed, silent = serve(), serve(lambda hit: released.wait() and None)
    contexts = ["/context", "/described", "/gone", f"{unnamed.url}/c", f"{silent.url}/c"]
    pages = {f"/{n}": page({"@context": contexts[n % 5], "@type": "Dataset", "depth": n}) for n in range(20)}
    link = {"Link": '</real>; rel="alternate"; type="application/ld+json"'}
    context = Reply('{"@context": ["http://schema.org", {"depth": "https://v.test/depth"}]}', content_type=None)
    site = serve(pages | {"/map": urlset(list(pages)), "/context": context, "/real": context})
    site.pages["/described"] = Reply(page(), headers=link)
    try:
        run = crawl(
            "JsonldSpider",
            sitemap_urls=f"{site.url}/map",
            settings={"JSONLD_CONTEXT_TIMEOUT": 3, "TRUSTED_HOSTS": silent.url},
        )
    finally:
        released.set()
    assert run.code == 0, run.output
    items = by_path(run)
    for n in range(20):
        had = n % 5 < 2
        assert first_node(items[f"/{n}"]) == {"@type": "Dataset", "https://v.test/depth" if had else "depth": n}
        assert ("is unavailable" in str(items[f"/{n}"]["repairs"])) != had
    assert [site.log.count(path) for path in ("/context", "/described", "/gone")] == [1, 1, 1]
    assert (len(unnamed.hits), len(silent.hits)) == (0, 1)
    assert [row["reason"].partition(":")[0] for row in run.failed()] == ["context unavailable"] * 3


def test_a_second_run_asks_only_for_what_may_have_changed(serve, crawl):
    today = f"{datetime.now(UTC):%Y-%m-%d}"
    dates = {"/day": "2020-01-01", "/time": "2020-01-01T10:00:00Z", "/moved": "2020-01-01", "/undated": None}
    dates |= {"/edited": "2020-01-01", "/today": today, "/failing": "2020-01-01", "/twice": "2020-01-01"}
    names = dict.fromkeys([*dates, "/target", "/posted"], "first")

    def answer(hit):
        if names[hit.path] == "first" and hit.path == "/failing":
            return Reply(status=500)
        tag = f'"{names[hit.path]}"'
        status = 304 if hit.headers["If-None-Match"] == tag else 200
        return Reply(page(dataset(names[hit.path])), status, {"ETag": tag})

    site = serve(dict.fromkeys(names, answer) | {"/moved": redirect("/target", 301), "/map": urlset(dates)})
    site.pages["/index"] = index({"/map": "2001-01-01", "/feed": None})
    site.pages["/feed"] = f"<rss><item><link>/posted</link><pubDate>{MODIFIED}</pubDate></item></rss>"
    first = crawl("JsonldSpider", sitemap_urls=f"{site.url}/index", out="first")
    assert list(reasons(first)) == ["/failing"]

    changed = ["/edited", "/today", "/failing", "/twice", "/posted"]
    names |= dict.fromkeys(changed, "second")
    site.pages["/map"] = urlset(dates | {"/edited": "2020-01-02", "/twice#again": "2020-06-01"})
    site.hits.clear()
    second = crawl("JsonldSpider", sitemap_urls=f"{site.url}/index", out="second")
    asked = {hit.path: hit.status for hit in site.hits if hit.path in names}
    assert asked == dict.fromkeys(changed, 200) | {"/undated": 304}
    del names["/moved"]
    assert {path: first_node(item)["name"] for path, item in by_path(second).items()} == names


def test_a_sitemap_that_is_read_late_still_shows_an_edit(serve, crawl):
    old = {"/edited": "2020-01-01", "/same": "2020-01-01", "/was-moved": "2020-01-01", "/moved": "2020-01-01"}
    site = serve({path: page(dataset("first")) for path in ("/edited", "/same", "/target", "/new")})
    site.pages |= {"/map": urlset(old), "/was-moved": redirect("/same", 301), "/moved": redirect("/target", 301)}
    slow = serve({"/map": redirect("/real"), "/real": urlset({f"{site.url}/same": "2020-01-01"})})
    seeds = f"{site.url}/map {slow.url}/map {slow.url}/gone"
    crawl("JsonldSpider", sitemap_urls=seeds, out="first")

    def late(hit):  # the other site's requests do not wait for this one
        wait_until(lambda: "/new" in site.log)
        return urlset({f"{site.url}{path}": "2020-06-01" for path in ("/edited", "/was-moved", "/moved")})

    edited = ["/edited", "/was-moved", "/target"]
    site.pages |= dict.fromkeys(edited, page(dataset("second"))) | {"/map": urlset(old | {"/new": None})}
    slow.pages["/real"] = late
    site.hits.clear()
    run = crawl("JsonldSpider", sitemap_urls=seeds, out="second", settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    names = sorted((item["url"].removeprefix(site.url), first_node(item)["name"]) for item in run.items())
    assert names == sorted((dict.fromkeys(edited, "second") | {"/same": "first", "/new": "first"}).items())
    assert sorted(site.log) == sorted(["/map", "/new", "/moved", *edited])
    assert "Read 7 pages (1 from the cache)" in run.output

    site.hits.clear()
    again = crawl("JsonldSpider", sitemap_urls=seeds, out="third", settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert sorted((item["url"].removeprefix(site.url), first_node(item)["name"]) for item in again.items()) == names
    assert site.log == ["/map", "/new"]


def test_a_rerun_of_an_unchanged_site_asks_only_for_its_sitemap(serve, crawl):
    pages = {f"/{n}": page(dataset(str(n))) for n in range(60)}
    site = serve(pages | {"/map": urlset(dict.fromkeys(pages, "2020-01-01"))})
    first = crawl("JsonldSpider", sitemap_urls=f"{site.url}/map", out="first")
    site.hits.clear()
    second = crawl("JsonldSpider", sitemap_urls=f"{site.url}/map", out="second")
    assert site.log == ["/map"]
    assert len(second.items()) == 60
    assert {item["url"]: item["jsonld"] for item in second.items()} == {i["url"]: i["jsonld"] for i in first.items()}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"types": "Dataset,Recipie"}, "did you mean Recipe"),
        ({"syntaxes": "microdat"}, "did you mean microdata"),
        ({"lastmod": "last time"}, "lastmod: 'last time' is not a date"),
    ],
)
def test_mistaken_arguments(given, message):
    with pytest.raises(InputError, match=message):
        JsonldArguments.read({"sitemap_urls": "https://site.test/"} | given)


def test_a_sitemap_whose_pages_all_fail_is_a_crawl_that_fetched_nothing(serve, crawl):
    site = serve()
    site.pages["/sitemap.txt"] = f"{site.url}/one\n{site.url}/two\n"
    run = crawl("JsonldSpider", sitemap_urls=f"{site.url}/sitemap.txt")
    assert run.code == 1
    assert "nothing was fetched" in run.output
    assert "HTTP 404" in run.output
