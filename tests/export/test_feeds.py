import csv
import gzip
import json
from threading import Event
from xml.etree import ElementTree

import pytest

from crawlers.export.unrecorded import without_crawl
from tests.support.crawl import wait_until
from tests.support.releases import unpack_release

OLD = {
    "o.csv": "note,url\nmine,old",
    "o.jsonl": '{"url": "old"}',
    "o.json": '[{"url": "old"}]\n',
    "o.xml": "<items><item><url>old</url></item></items>",
}
OLD_SPIDER = """
import re
from crawlers.core.arguments import LinkArguments
from crawlers.core.spider import ForageSpider
from crawlers.outputs import Task

class PlainSpider(ForageSpider):
    name, arguments = "PlainSpider", LinkArguments

    def seeds(self):
        return map(self.seed, self.args.start_urls)

    def parse_page(self, response, task):
        yield {"url": response.url, "body": response.text}
        for path in re.findall('href="(.*?)"', response.text):
            yield Task(response.urljoin(path), parent=response.url, depth=1)
"""


def pages(number):
    index = "".join(f'<a href="/{n}">\n\x0b</a>' for n in range(1, number))
    return {"/": index} | {f"/{n}": f'page {n}, "quoted"\nand so on' for n in range(1, number)}


def urls_in(path):
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    if path.suffix == ".csv":
        return [row["url"] for row in csv.DictReader(text.splitlines(keepends=True))]
    if path.suffix == ".xml":
        return [url.text for url in ElementTree.fromstring(text).iter("url")]
    return [
        item["url"] for item in (json.loads(text) if path.suffix == ".json" else map(json.loads, text.splitlines()))
    ]


def test_every_feed_holds_the_whole_crawl_once_after_any_resume(plain, serve, tmp_path):
    go_on, content = Event(), pages(40)
    site = serve(content | {"/30": lambda hit: go_on.wait(100) and content["/30"]})
    feeds = {}
    for name, text in OLD.items():
        ending = name[2:]
        (tmp_path / name).write_text(text)
        (tmp_path / f"over.{ending}").write_text(text)
        feeds |= {name: {}, f"new/fresh.{ending}": {}, f"over.{ending}": {"overwrite": True, "indent": 2}}
    feeds["fields.csv"] = {"fields": ["url"]}
    feeds["packed.gz"] = {"format": "jsonl", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}
    settings = {"FEEDS": json.dumps(feeds | {"part-%(batch_id)d.jsonl": {"batch_item_count": 7}})}

    def check(run, number):
        urls = [item["url"] for item in run.items()]
        assert run.code == 0 and len(set(urls)) == len(urls) == number, run.output
        for name in feeds:
            assert urls_in(tmp_path / name) == ["old"] * (name in OLD) + urls, name
        assert [url for part in sorted(tmp_path.glob("part-*")) for url in urls_in(part)] == urls

    check(plain(site.url, max_pages=10, settings=settings), 10)
    killed = plain.start(site.url, max_pages=100, settings=settings)
    try:
        wait_until(lambda: "/30" in site.log)
        killed.kill()
    finally:
        go_on.set()
    check(plain(site.url, max_pages=100, settings=settings), 40)
    check(plain(site.url, max_pages=100, settings=settings), 40)
    assert (tmp_path / "o.csv").read_text().startswith("note,url,body\nmine,old\n")
    assert (tmp_path / "fields.csv").read_text().startswith(f"url\n{site.url}/\n")


def test_two_crawls_append_to_one_file_and_one_was_begun_by_a_release(plain, serve, tmp_path):
    first, second = serve({path: text.replace("\x0b", "") for path, text in pages(12).items()}), serve(pages(5))
    names = ["all.csv", "all.jsonl", "all.json", "all.xml"]
    flags = [word for name in names for word in ("-o", name)]
    release = unpack_release("0.1.0", tmp_path / "release")
    (release / "linked.py").write_text(OLD_SPIDER)
    old = {"env": {"PYTHONPATH": release}, "settings": {"SPIDER_MODULES": "linked"}}
    for budget in (2, 4):
        assert plain(first.url, max_pages=budget, flags=flags, **old).code == 0
    plain(first.url, max_pages=6, flags=flags)
    other = plain(second.url, out="other", flags=flags)
    run = plain(first.url, max_pages=50, flags=flags)
    for name in names:
        assert urls_in(tmp_path / name) == [item["url"] for item in run.items() + other.items()], run.output
    assert len(run.items()) == 12


A, B, C = (f'{{"url": "{name}"}}' for name in "abc")
XML = '<?xml version="1.0"?>\n<items>\n{}</items>'.format
TIMED = "<item><url>a</url><time_retrieved>{}</time_retrieved>{}</item>\n".format


@pytest.mark.parametrize(
    ("layout", "old", "new", "kept"),
    [
        ("lines", f'{C}\n{B}\n{A}\n{{"ur', f"{A}\n{B}\n", f"{C}\n"),
        ("lines", f"{A}\n{A}\n{C}", f"{A}\n", f"{A}\n{C}"),
        ("csv", 'url,n\r\nb,"x\n""y"""\r\nn,url\r\n1,a\r\n2,', 'url,n,more\r\na,1,z\r\nb,"x\n""y""",\r\n', "url,n\r\n"),
        ("csv", "note\nmine\nurl,n\r\na,1\r\n", "url,n\r\na,1\r\n", "note\nmine\n"),
        ("csv", "url,n\r\na,1\r\na,2\r\n", "url,n\r\na,1\r\n", "url,n\r\na,2\r\n"),
        ("json", f"[{C}]\n[\n{B}\n][\n{A},\n{{", f"[\n{A},\n{B}\n]", f"[{C}]\n"),
        ("json", f"[\n{B},\n{C},\n{A}\n]", f"[\n{A},\n{B}\n]", f"[\n{C}\n]"),
        ("json", '[\n{\n  "url": "a"\n}\n]', f"[\n{A}\n]", ""),
        ("xml", XML(TIMED(1, "")) + XML(TIMED(2, "")), XML(TIMED(2, "<images/>")), XML(TIMED(1, ""))),
    ],
)
def test_a_releases_records_are_found_in_any_order_and_others_stay(layout, old, new, kept):
    parts = without_crawl(old.encode(), new.encode(), layout, "utf-8", ",")
    assert "".join(old[part] for part in parts) == kept


def test_adding_to_one_feed_and_replacing_another_is_refused_in_one_line(plain, serve):
    run = plain(serve(pages(2)).url, flags=["-o", "a.csv", "-O", "b.csv"])
    assert run.code == 2
    assert run.output.strip() == "Error: -o adds to a feed and -O replaces it; give only one of the two"


def test_a_feed_that_cannot_be_written_is_refused_before_any_request(plain, serve, tmp_path):
    site = serve(pages(2))
    (tmp_path / "p.csv").mkdir()
    run = plain(site.url, flags=["-O", "p.csv"])
    assert run.code == 2 and "cannot write the feed p.csv: it is a folder" in run.output
    assert site.hits == []
