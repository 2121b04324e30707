"""The reports of the demo's runs, in real Chromium."""

import json
from collections import Counter

import pytest

from crawlers.api import Run
from tests.report import runs

pytestmark = pytest.mark.xdist_group("report-browser")

HOSTILE = '=HYPERLINK("x") </script><!--<script><img src=x onerror=alert(1)> $$x$$ {{7*7}} @{y}'


def test_relevance(demo, show):
    run, report = Run(demo / "relevance"), show(demo / "relevance/report.html")
    found = run.counts["relevant pages"]
    assert report.figures().items() >= {"relevant pages": str(found), "requests": "60"}.items()
    assert report.page.evaluate("cardData[0].points.at(-1)") == [60, found]
    assert report.card("Relevant pages against requests").locator("canvas").first.is_visible()
    assert any("volcano" in sign for sign in report.bars("What the model learned"))
    assert "volcano, lava, eruption" in report.card("Arguments").inner_text()
    assert sum(map(int, report.bars("Status codes").values())) == 60

    best, finds = next(page for page in run.pages() if page.depth > 2), report.card("Finds")
    assert f"1 to 10 of {found}" in finds.inner_text()
    finds.get_by_role("searchbox").fill(best.title.upper())
    assert [row[0] for row in report.rows("Finds")] == [f"{best.title}\n{best.url}"]
    finds.get_by_role("button", name="Path").click()
    steps = finds.locator(".steps li").all_inner_texts()
    assert (steps[0], steps[-1], len(steps)) == ("The Demo Encyclopedia", best.title, best.depth + 1)


def test_extraction(demo, show):
    report, first = show(demo / "extraction/report.html"), next(Run(demo / "extraction").items())
    assert report.rows("Items")[0] == [first["item"]["fact"], first["url"]]
    assert report.bars("How often each field is filled") == {"fact": "100%"}
    assert report.rows("Finds")


def test_ants(demo, show):
    report, pages = show(demo / "ant/report.html"), list(Run(demo / "ant").pages())
    assert [row[0] for row in report.rows("Ranking")] == [f"{page.title}\n{page.url}" for page in pages[:10]]
    assert len(report.page.locator(".top .line").all()) <= 2
    assert report.network("n => n.nodes.length") == len(pages)
    widths = [width for _, width in sorted(report.network("n => n.edges.map(e => [e.trail, e.width])"))]
    assert widths == sorted(widths)
    assert widths[-1] > 3 * widths[0]
    report.click_network("n => n.nodes.find(page => page.depth === 0)")
    report.page.locator("aside h4", has_text="The Demo Encyclopedia").wait_for()


def test_dblp(demo, show):
    report, graph = show(demo / "dblp/report.html"), json.loads((demo / "dblp/graph.json").read_text())
    page, panel, papers = report.page, report.page.locator("aside"), graph["publications"]
    edges = {frozenset((edge["from"], edge["to"])): edge["publications"] for edge in graph["edges"].values()}
    drawn = report.network("n => n.edges.map(e => [e.a.pid, e.b.pid, e.papers.map(paper => paper.key).sort()])")
    assert {frozenset((a, b)): keys for a, b, keys in drawn} == edges
    assert 5 <= report.network("n => new Set(n.nodes.map(node => node.colour)).size") <= 9  # There are 7 laboratories.
    assert report.bars("Top authors")["Author 1"] == str(len(graph["nodes"]["00/1"]["publications"]))
    venues = Counter(paper["journal"] for paper in papers.values() if paper.get("selected"))
    assert report.bars("Top venues") == {venue: str(number) for venue, number in venues.items()}

    def titles(keys):
        return sorted(papers[key]["title"] for key in keys)

    report.click_network("n => n.nodes.find(node => node.pid === '00/1')")
    panel.get_by_role("heading", name="Author 1", exact=True).wait_for()
    assert sorted(panel.locator("li a").all_inner_texts()) == titles(graph["nodes"]["00/1"]["publications"])

    middle = "e => ({x: (e.a.x + e.b.x) / 2, y: (e.a.y + e.b.y) / 2})"
    report.click_network(f"n => n.edges.map({middle}).find(point => !n.nodeAt(point.x, point.y))")
    panel.locator("h4", has_text=" and ").wait_for()
    pair = frozenset(name.replace("Author ", "00/") for name in panel.locator("h4 a").all_inner_texts())
    assert sorted(panel.locator("li a").all_inner_texts()) == titles(edges[pair])

    page.get_by_label("From year").select_option("2024")
    recent = {
        pid for pid, node in graph["nodes"].items() if any(papers[key]["year"] >= 2024 for key in node["publications"])
    }
    assert report.network("n => n.dots.data.x.length") == len(recent) < len(graph["nodes"])
    page.get_by_label("From year").select_option(index=0)
    page.get_by_role("searchbox").fill("AUTHOR 107")
    assert panel.locator("li button").all_inner_texts() == ["Author 107"]

    before = report.network("n => n.scale")
    page.locator(".canvas").hover()
    page.mouse.wheel(0, -300)
    page.wait_for_function("before => document.querySelector('.canvas').network.scale < before * 0.9", arg=before)


def test_jsonld(demo, show):
    report = show(demo / "jsonld/report.html")
    assert report.bars("Records by type") == {
        "Dataset": "46",
        "BreadcrumbList": "24",
        "NewsArticle": "10",
        "DataCatalog": "1",
    }
    assert list(report.bars("Pages with a record, by site").values()) == ["58"]
    assert report.bars("How often each property is filled").items() >= {"name": "100%", "license": "59%"}.items()
    report.card("How often each property is filled").get_by_role("combobox").select_option("NewsArticle (10)")
    assert set(report.bars("How often each property is filled")) == {"headline", "datePublished", "author"}
    assert {row[0].rpartition("/")[2] for row in report.rows("Repaired pages")} == {"11", "22", "33", "44"}
    assert {row[0].rpartition("/")[2] for row in report.rows("Pages with unreadable blocks")} == {"23", "46"}
    assert report.bars("Status codes") == {"200 OK": "62", "404 Not Found": "1"}
    failures = report.card("Failures by cause")
    assert failures.locator("summary").all_inner_texts() == ["2 unreadable block", "1 HTTP 404 Not Found"]


@pytest.mark.parametrize(
    ("name", "title", "field", "share"), [("product", "Products", "size", "46%"), ("blog", "Posts", "images", "93%")]
)
def test_catalog(demo, show, name, title, field, share):
    run, report = Run(demo / name), show(demo / name / "report.html")
    widths = report.page.locator(".gallery img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert widths == [280] * run.counts["images"]
    assert report.bars("How often each field is filled").items() >= {"title": "100%", field: share}.items()
    assert report.bars("Status codes") == {"200 OK": str(run.requests)}  # The images' answers count too.
    column, at = ("Price", 5) if name == "product" else ("Words", 2)
    report.card(title).get_by_role("button", name=column).click()
    values = [float(row[at]) for row in report.rows(title)]
    assert values == sorted(values, reverse=True)
    assert name == "blog" or values[0] == max(item["price"] for item in run.items())


def test_crawled_text_stays_text_and_a_part_is_called_a_part(demo, show, tmp_path):
    folder = runs.copy_of(demo / "ant", tmp_path / "run")
    with runs.editing(folder) as db:
        db.execute("UPDATE pages SET title = ?, score = score + 1", (HOSTILE,))
        db.execute("INSERT INTO failures VALUES (x'', 'javascript:alert(1)', ?, 'javascript:alert(2)')", (HOSTILE,))
    runs.grow_pages(folder, 6000)
    report = show(Run(folder).write_report())
    assert report.rows("Ranking")[0][0].startswith(HOSTILE)
    report.card("Ranking").get_by_role("button", name="Path").first.click()
    assert set(report.page.locator(".steps li").all_inner_texts()) == {HOSTILE}
    assert HOSTILE in report.page.locator("aside").inner_text()
    assert HOSTILE in report.card("Failures by cause").text_content()
    assert report.page.locator("img, a:not([href^=http])").count() == 0

    total = f"{len(list(Run(folder).pages())):,}"
    assert f"The best 5,000 of {total} pages; pages.csv has all." in report.card("Ranking").inner_text()
    assert f"Showing 400 of {total} pages" in report.card("Links and trails").inner_text()
    assert "The first 25 of 120; failed.csv has all." in report.card("Failures by cause").text_content()
