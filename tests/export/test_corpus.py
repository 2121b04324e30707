import csv
import gzip
import json
from datetime import UTC, date, datetime

import pyarrow.parquet as pq
import pytest

from crawlers.api import InputError, Run
from crawlers.export.files import _with_own_columns
from crawlers.export.tables import survey, write_parquet
from tests.support.pdf import pdf_of
from tests.support.server import Reply

WORDS = (  # noqa: SIM905
    "lava ash magma crater vent plume basalt pumice fissure caldera tephra dome flank summit tremor sulphur"
).split()


def prose(seed):
    return [f"The volcano has {WORDS[(seed + n) % 16]} and {WORDS[seed * n % 16]} at {seed}x{n}." for n in range(12)]


def article(seed, head="", more=""):
    title = f"Volcano {WORDS[seed]}"
    return f"<title>{title}</title>{head}<nav>Menu</nav><h1>{title}</h1><p>{' '.join(prose(seed))}</p>{more}"


def urlset(site, *paths, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>{site.url}{path}</loc></{kind}>" for path in paths)
    return Reply(f"<{root}>{entries}</{root}>", content_type="application/xml")


def test_from_a_crawl_to_a_corpus(serve, crawl, tmp_path):
    pages = {
        "/a": article(1),
        "/copy": article(1),
        "/noindex": article(2, '<meta name="robots" content="noindex">'),
        "/noai": Reply(article(3), headers={"X-Robots-Tag": "noai"}),
        "/nofollow": article(4, '<meta name="robots" content="nofollow">', '<a href="/behind">on</a>'),
        "/paper.pdf": Reply(pdf_of([prose(5)], "Volcano paper"), content_type="application/pdf"),
        "/scan.pdf": Reply(pdf_of([[]]), content_type="application/pdf"),
        "/notes.md": Reply(f"# Volcano notes\n\n{' '.join(prose(6))} [on](more.rst)", content_type=None),
        "/cake": "<title>Cake</title><p>Flour, eggs and sugar.</p>",
    }
    site = serve(pages | {"/": "".join(f'<a href="{path}">page</a> ' for path in pages)})
    site.pages |= {
        "/more.rst": Reply(f"Volcano guide\n=============\n\n{' '.join(prose(7))}", content_type="text/plain"),
        "/robots.txt": Reply(f"Sitemap: {site.url}/index.xml", content_type="text/plain"),
        "/index.xml": urlset(site, *(f"/map{n}.xml" for n in range(9)), kind="sitemap"),
        "/map0.xml": urlset(site, "/orphan"),
        "/orphan": article(8),
    }
    done = crawl("RelevanceSpider", start_urls=site.url, keywords="volcano", max_pages=40)
    assert done.code == 0, done.output
    assert [path for path in site.log if path.endswith(".xml")] == ["/index.xml", "/map0.xml"]
    assert [hit.path for hit in site.hits].count("/robots.txt") == 1
    assert done.skipped()[f"{site.url}/behind"] == "nofollow"
    assert done.skipped()[f"{site.url}/map1.xml"] == "sitemap share"
    assert [(row["url"], row["reason"][:11]) for row in done.failed()] == [(f"{site.url}/scan.pdf", "scanned PDF")]
    items = {item["url"].removeprefix(site.url): item for item in done.items()}
    assert items["/noindex"]["noindex"] and items["/noai"]["noai"] and "noindex" not in items["/a"]
    assert items["/orphan"]["text"].startswith("# Volcano fissure\n\nThe volcano") and "text" not in items["/cake"]

    told = crawl.command("export", done.out, "corpus.jsonl.gz", "--corpus").output
    assert "Wrote 6 pages" in told and "Left out 2 relevant pages" in told
    rows = [json.loads(line) for line in gzip.decompress((tmp_path / "corpus.jsonl.gz").read_bytes()).splitlines()]
    run = Run(done.out)
    assert rows == list(run.corpus()) == sorted(rows, key=lambda row: -row["score"])
    assert {row["url"].removeprefix(site.url) for row in rows} - {"/a", "/copy"} == {
        *("/nofollow", "/paper.pdf", "/notes.md", "/more.rst", "/orphan")
    }
    assert {(*row, row["language"]) for row in rows} == {
        ("url", "title", "text", "language", "published", "score", "en")
    }

    run.export(tmp_path / "c.parquet", corpus=True)
    assert set(pq.read_table(tmp_path / "c.parquet")["published"].to_pylist()) == {None, date(2020, 3, 4)}
    run.export(tmp_path / "c.csv", corpus=True, columns="title, depth")
    assert next(csv.reader((tmp_path / "c.csv").read_text().splitlines())) == ["title", "depth"]
    with pytest.raises(InputError, match="no column titel; the columns are"):
        run.export(tmp_path / "c.csv", columns=["titel"])
    with pytest.raises(InputError, match="crawl's own files"):
        run.export(done.out / "items.jl.gz")

    folder = tmp_path / "texts"
    assert run.export(folder, corpus=True) == 6
    first = min(folder.iterdir()).read_text()
    assert first.startswith(f'---\nurl: "{rows[0]["url"]}"\n') and first.endswith(f"---\n\n{rows[0]['text']}\n")
    (folder / "mine.md").write_text("kept")
    run.judge(keywords="cake")
    assert [row["text"] for row in run.corpus()] == ["Flour, eggs and sugar."]
    run.export(folder, corpus=True)
    assert sorted(path.name[:9] for path in folder.iterdir()) == ["0001-cake", "mine.md"]


@pytest.mark.parametrize(("spider", "goal"), [("RelevanceSpider", "keywords"), ("AntSpider", "query")])
def test_a_sitemap_and_a_feed_as_start_urls(serve, crawl, spider, goal):
    site = serve({"/a": article(1), "/b": article(2)})
    feed = f"<rss><channel><item><title>Volcano</title><link>{site.url}/b</link></item></channel></rss>"
    site.pages |= {
        "/index.xml": urlset(site, "/map.xml", kind="sitemap"),
        "/map.xml": urlset(site, "/a"),
        "/feed": feed,
    }
    done = crawl(spider, start_urls=f"{site.url}/index.xml {site.url}/feed", **{goal: "volcano"})
    assert done.code == 0, done.output
    assert sorted(item["url"] for item in done.items()) == [f"{site.url}/a", f"{site.url}/b"]
    assert len(list(Run(done.out).corpus())) == 2
    assert Run(done.out).write_report().exists()


def test_dates_and_times_have_their_types_in_parquet(tmp_path):
    row = {"day": "2020-01-02", "time": "2020-01-02T03:00:00+02:00", "sku": "2020-01-02", "odd": "2020-13-45"}
    write_parquet(tmp_path / "x.parquet", survey([row])[0], [row])
    typed = {"day": date(2020, 1, 2), "time": datetime(2020, 1, 2, 1, tzinfo=UTC)}
    assert pq.read_table(tmp_path / "x.parquet").to_pylist() == [row | typed]


def test_an_extractors_fields_are_columns_and_none_is_lost():
    row = _with_own_columns({"url": "u", "key": 1, "item": {"url": "a", "item_url": "b", "price": 2}})
    assert row == {"url": "u", "key": 1, "item_item_url": "a", "item_url": "b", "price": 2}


@pytest.mark.parametrize(("spider", "goal"), [("RelevanceSpider", "keywords"), ("AntSpider", "query")])
def test_a_feed_dates_the_pages_that_give_no_day(serve, crawl, spider, goal):
    own = '<meta property="article:published_time" content="2019-01-02">'
    site = serve({f"/{n}": article(n, own * (n == 2)) for n in range(1, 6)})
    day = "<pubDate>Tue, 05 Mar 2024 23:30:00 -0800</pubDate>"
    items = "".join(f"<item><link>{site.url}{path}</link>{day}</item>" for path in ("/1", "/2", "/go"))
    changed = "<updated>2025-01-01T00:00:00Z</updated>"
    site.pages |= {
        "/go": Reply("", status=302, headers={"Location": "/3"}),
        "/rss": f"<rss><channel>{items}</channel></rss>",
        "/atom": f'<feed><entry><link href="/4"/><published>2021-06-07T08:00:00Z</published>{changed}</entry>'
        f'<entry><link href="/5"/>{changed}</entry></feed>',
    }
    done = crawl(spider, start_urls=f"{site.url}/rss {site.url}/atom", **{goal: "volcano"})
    assert done.code == 0, done.output
    days = {"/1": "2024-03-05", "/2": "2019-01-02", "/3": "2024-03-05", "/4": "2021-06-07", "/5": None}
    assert {item["url"].removeprefix(site.url): item["published"] for item in done.items()} == days
    run = Run(done.out)
    run.judge(keywords="cake")
    run.judge(keywords="volcano")
    assert {row["url"].removeprefix(site.url): row["published"] for row in run.corpus()} == days
