"""ExtractionSpider."""

import json
from typing import ClassVar, Self

from pydantic import Field, model_validator

from crawlers.core.arguments import Urls
from crawlers.focus.goals.extraction import Extractor, key_text, reward
from crawlers.focus.readers import ExtractionReader, FocusedPage
from crawlers.focus.seen_keys import SeenKeys
from crawlers.outputs import Count, Item, Missed, Output
from crawlers.report.cards import Section, Source
from crawlers.spiders.focused import learning_report
from crawlers.spiders.focused.learning import LearningSpider
from crawlers.spiders.focused.learning_arguments import LearningArguments
from crawlers.utils.words import plural
from crawlers.web.scope import site_of


class ExtractionArguments(LearningArguments):
    adjustable: ClassVar[frozenset[str]] = frozenset({"seed_url"})

    extractor: str = Field(
        description="Your function, as `module:name` or `file.py:name`; it yields (key, item) pairs."
    )
    export_items: bool = Field(True, description="Items are the extractor's; with 0, they are as `export_cdr` says.")
    export_cdr: bool = Field(False, description="With `export_items=0`: whole pages in place of learning statistics.")
    seed_url: Urls = Field(default_factory=list, description="deep-deep's name for `start_urls`.")

    @model_validator(mode="after")
    def _join_the_starts(self) -> Self:
        self.start_urls = list(dict.fromkeys([*self.start_urls, *self.seed_url]))
        return self

    def unused(self) -> dict[str, str]:
        is_idle = self.export_cdr and self.export_items
        return super().unused() | ({"export_cdr": "without export_items=0"} if is_idle else {})


class ExtractionSpider(LearningSpider[ExtractionArguments]):
    """Gets the most unique items from a site in the fewest requests, by learning which links lead to new ones.

    You write the function that extracts items from a response, and no rules for links.
    """

    name = "ExtractionSpider"
    arguments = ExtractionArguments
    example = "forage crawl ExtractionSpider -a start_urls=https://example.org/ -a extractor=books.py:extract"
    table = "extracted_items"

    @classmethod
    def report_section(cls, source: Source) -> Section:
        return learning_report.section_with_items(source)

    relevant = reward(1)

    def prepare(self) -> None:
        self.reader = ExtractionReader(Extractor(self.args.extractor))
        self.exports_pages = not self.args.export_items
        super().prepare()

    def restore(self) -> None:
        super().restore()
        self._keys = SeenKeys(self.db)

    def judge(self, page: FocusedPage) -> tuple[float, list[Output]]:
        url, (items, problem) = page.outline.url, page.extracted
        new, save = self._keys.claim(items)
        outputs: list[Output] = [save, Count("unique items", len(new))]
        if self.args.export_items:
            outputs += [{"url": url, "key": json.loads(key), "item": items[key]} for key in new]
        if problem:
            outputs.append(Missed(url, problem))
        return reward(len(new)), outputs

    def progress(self) -> dict[str, object]:
        return {"unique items": self.counts["unique items"]} | super().progress()

    def summary(self) -> list[str]:
        found, pages = self.counts["unique items"], self.counts["relevant pages"]
        return [f"Extracted {plural(found, 'unique item')} from {plural(pages, 'page')}."]

    @staticmethod
    def item_key(item: Item) -> str:
        if "key" not in item:
            return str(item["url"])
        return f"{site_of(item['url'])} {key_text(item['key'])}"  # crawls of other sites share the table
