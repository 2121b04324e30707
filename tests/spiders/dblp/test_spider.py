"""Whole crawls, as a user runs them."""

import gzip
import json
import threading

import pytest

from tests.dblp.driver import grow, pairs, undated
from tests.dblp.library import Endpoint
from tests.support.crawl import wait_until
from tests.support.server import Reply, redirect
from tests.support.shared import shared

CHALLENGE = "<html><head><title>Making sure you&#39;re not a bot!</title></head></html>"


def graph_of(run):
    assert run.code == 0, run.output
    return json.loads((run.out / "graph.json").read_text())


def links(graph):
    return {
        frozenset((edge["from"], edge["to"])): (set(edge["publications"]), set(edge["cooperation"]))
        for edge in graph["edges"].values()
    }


@pytest.mark.parametrize(("keyword", "pid"), [("geodesic", "h/YingHe1"), ("reputation", "76/440")])
def test_the_graphs_of_dblp_crawler(crawl, serve, keyword, pid):
    data = shared("dblp")
    site = serve(lambda hit: (data / hit.path[1:]).read_bytes() if hit.path.startswith("/pid/") else None)
    graph = graph_of(crawl("DblpSpider", pid=pid, keywords=keyword, year=2019, source="pages", source_url=site.url))
    expected = json.loads(gzip.decompress((data / f"expected/{keyword}_2019.json.gz").read_bytes()))
    assert links(graph) == links(expected)
    assert sorted(site.log) == sorted(f"/pid/{each}.xml" for each in expected["nodes"])
    for each, node in expected["nodes"].items():
        ours = graph["nodes"][each]
        assert (ours["label"], set(ours["publications"])) == (node["label"], set(node["publications"]))
        assert all(set(ours["person"][name]) == set(node["person"][name]) for name in ("affiliations", "publications"))
    fields = ("dblp_key", "title_hash", "journal", "journal_key", "year", "doi", "selected")
    assert {key: [*map(each.get, fields)] for key, each in graph["publications"].items()} == {
        key: [*map(each.get, fields)] for key, each in expected["publications"].items()
    }


def test_a_mirror_with_a_kill_a_challenge_and_the_cache(crawl, serve, library, folder, tmp_path):
    pages = library.pages()
    released = threading.Event()
    site = serve(
        pages | {"/pid/9/1.xml": redirect("/pid/0/1.xml", 301), "/pid/0/3.xml": lambda hit: released.wait(200)}
    )
    arguments = {"pid": "9/1", "journal": "conf/eccv", "keywords": "mesh, preface", "year": 2019, "source": "pages"}
    arguments["source_url"] = site.url

    running = crawl.start("DblpSpider", **arguments)
    wait_until(lambda: "/pid/0/3.xml" in site.log)
    running.kill()
    released.set()

    site.pages["/pid/0/3.xml"] = CHALLENGE
    stopped = crawl("DblpSpider", **arguments)
    assert stopped.code == 1
    assert all(words in stopped.output for words in ("bot challenge", "source=sparql", "source=dump"))
    assert "same command" not in stopped.output and not (stopped.out / "graph.json").exists()

    site.pages["/pid/0/3.xml"] = pages["/pid/0/3.xml"]
    run = crawl("DblpSpider", **arguments)
    graph = graph_of(run)
    whole = grow(tmp_path / "whole", folder, ["9/1"], journal=["db/conf/eccv"], keywords=["mesh", "preface"], year=2019)
    assert graph["nodes"]["0/404"].pop("error") == "HTTP 404 Not Found"
    del whole.graph["nodes"]["0/404"]["error"]
    assert graph == whole.graph
    assert sorted(item["url"] for item in run.items()) == sorted(item["url"] for item in whole.items)
    assert [(row["url"], row["found_on"]) for row in run.failed()] == [
        (f"{site.url}/pid/0/404.xml", "https://dblp.org/rec/journals/tog/C21")
    ]
    once = [path for path in site.log if path != "/pid/0/3.xml"]
    assert len(once) == len(set(once))
    assert [path for path in sorted(once) if "eccv" in path] == [
        f"/db/conf/eccv/{name}.xml" for name in ("eccv2020-1", "eccv2020-2", "index")
    ]

    site.hits.clear()
    again = crawl("DblpSpider", out="again", env={"DBLP_CRAWLER_MAX_CACHE_DAYS_JOURNAL_LIST": 0}, **arguments)
    assert pairs(graph_of(again)) == pairs(graph)
    assert site.log == ["/db/conf/eccv/index.xml", "/pid/0/404.xml"]


def test_years_with_no_volume_get_no_advice_to_run_the_command_again(crawl, serve, library):
    site, settings = serve(library.pages()), {"REPORT_ENABLED": True}
    run = crawl("DblpSpider", journal="conf/eccv", year=2030, source="pages", source_url=site.url, settings=settings)
    told = "Error: nothing was fetched: the venues have no volume from 2030 on; give other years, in a new run folder."
    assert (run.code, run.output.splitlines()[-1]) == (1, told)
    assert "unlikely to help" in (run.out / "report.html").read_text()


def test_robots_txt_stops_the_crawl_through_a_proxy_too(crawl, serve):
    site = serve()
    proxy = serve({f"{site.url}/robots.txt": Reply("User-agent: *\nDisallow: /*.xml", content_type="text/plain")})
    run = crawl("DblpSpider", pid="0/1", source="pages", source_url=site.url, env={"HTTP_PROXY": proxy.url})
    assert (run.code, site.hits, proxy.log) == (1, [], [f"{site.url}/robots.txt"])
    assert len(run.output.splitlines()) == 1
    assert all(words in run.output for words in ("robots.txt", "source=sparql", "source=dump"))
    assert not (run.out / "graph.json").exists()


def test_sparql_within_a_budget_and_then_to_the_end_as_from_a_dump(crawl, serve, library):
    site = serve(Endpoint(library.turtle()))
    arguments = {"pid": "0/1", "keywords": "mesh", "year": 2019, "depth": 1}
    first = crawl("DblpSpider", source_url=f"{site.url}/sparql", max_pages=1, **arguments)
    assert "Stopped at the budget" in first.output
    assert (pairs(graph_of(first)), graph_of(first)["nodes"]["0/2"]["fetched"]) == ({("0/1", "0/2")}, False)
    graph = graph_of(crawl("DblpSpider", source_url=f"{site.url}/sparql", **arguments))
    assert len(site.log) == 2
    files = serve({"/dblp.xml.gz": library.dump()})
    dumped = crawl("DblpSpider", out="dump", source="dump", source_url=f"{files.url}/dblp.xml.gz", **arguments)
    assert undated(graph_of(dumped)) == graph
    assert "2 authors and 1 edge" in dumped.output


def test_a_mirror_within_a_budget(crawl, serve, library):
    run = crawl("DblpSpider", pid="0/8", source="pages", source_url=serve(library.pages()).url, max_pages=1)
    assert pairs(graph_of(run)) == {("0/8", "0/9")}
    assert "Stopped at the budget" in run.output


def test_an_unknown_seed_is_an_error_until_its_page_is_there(crawl, library, tmp_path):
    (tmp_path / "save/pid").mkdir(parents=True)
    run = crawl("DblpSpider", pid="0/8", source="pages", source_url="save")
    assert (run.code, run.output.count("\n")) == (1, 1)
    assert "nothing was fetched: 0/8: not in the folder" in run.output
    assert not (run.out / "graph.json").exists()
    library.write_pages(tmp_path / "save")
    run = crawl("DblpSpider", pid="0/8", source="pages", source_url="save")
    assert (pairs(graph_of(run)), run.failed()) == ({("0/8", "0/9")}, [])
    assert all((run.out / name).exists() for name in ("graph.gexf", "graph.graphml"))


def test_the_old_tools_timeout(crawl, serve):
    released = threading.Event()
    site = serve({"/pid/0/1.xml": lambda hit: released.wait(200)})
    options = {"env": {"HTTP_TIMEOUT": "0.3"}, "settings": {"RETRY_TIMES": 0}}
    run = crawl("DblpSpider", pid="0/1", source="pages", source_url=site.url, **options)
    released.set()
    assert run.code == 1
    assert "no whole response in 0.3 s" in run.output
