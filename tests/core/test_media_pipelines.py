"""Scrapy's media pipelines give no item that lacks a file only because the crawl ended."""

import hashlib
import json

from tests.catalog.pages import image, links

MEDIA = {"SPIDER_MODULES": "tests.core.spiders.media"}


def gallery(serve):
    pages = {f"/{n}": f'<img src="/{n}.png"><img src="/{n // 2 + 10}.png"><img src="/absent.png">' for n in range(8)}
    return serve({"/": links(*pages)} | pages | {f"/{n}.png": image(shade=n) for n in range(14)})


def test_a_small_budget_gives_whole_items_and_a_larger_one_the_rest(serve, crawl):
    site = gallery(serve)
    first = crawl("pictured", start_urls=f"{site.url}/", max_pages=10, settings=MEDIA)
    assert {len(item["images"]) for item in first.items()} == {2}, first.output
    assert (first.code, len(site.log)) == (0, 10)
    assert "BudgetSpent" not in (first.out / "crawl.log").read_text()
    rest = crawl("pictured", start_urls=f"{site.url}/", max_pages=100, settings=MEDIA)
    assert [len(item["images"]) for item in rest.items()] == [2] * 8, rest.output


def test_items_of_start_wait_for_their_files(serve, crawl):
    site = gallery(serve)
    options = {"site": site.url, "settings": MEDIA | {"TRUSTED_HOSTS": site.url}}
    first = crawl("listed_files", max_pages=3, **options)
    assert [len(item["files"]) for item in first.items()] == [1] * 3, first.output
    assert (first.code, "budget of 3 requests" in first.output) == (0, True), first.output
    rest = crawl("listed_files", max_pages=100, **options)
    assert [(item["number"], len(item["files"])) for item in rest.items()] == [(n, 1) for n in range(5)], rest.output


def test_the_item_before_close_spider_gets_its_images(serve, crawl):
    page = f"{gallery(serve).url}/0"
    run = crawl("pictured", start_urls=page, last=page, settings=MEDIA | {"DOWNLOAD_DELAY": 0.05})
    assert [len(item["images"]) for item in run.items()] == [2], run.output


def test_an_item_without_a_url_keeps_its_row_whether_its_file_was_downloaded_or_found_stored(serve, crawl, postgres):
    site = gallery(serve)
    options = {"site": site.url, "settings": MEDIA | {"TRUSTED_HOSTS": site.url}, "env": {"DATABASE_URL": postgres.url}}
    nights = [crawl("listed_files", out=out, **options).items() for out in ("first", "second")]
    assert [night[0]["files"][0]["status"] for night in nights] == ["downloaded", "uptodate"]
    assert postgres.query("SELECT count(*), max(version) FROM items") == [(5, 1)]

    as_released = "sha256:" + hashlib.sha256(json.dumps(nights[1][0], sort_keys=True).encode()).hexdigest()[:32]
    postgres.query(f"UPDATE items SET key = '{as_released}' WHERE item->>'number' = '{nights[1][0]['number']}'")
    crawl("listed_files", out="third", refresh=1, **options)
    assert postgres.query("SELECT count(*), max(version) FROM items") == [(5, 1)]
