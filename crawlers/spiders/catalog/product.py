"""Products, their prices and their images, from shops."""

import re
import zlib
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace

from crawlers.catalog.navigation import Lead, is_shop_front, lead_of
from crawlers.catalog.readers import ShopPage, ShopReader
from crawlers.catalog.seeds import Kind, Seed
from crawlers.catalog.tiles import tile_digests
from crawlers.core.interruptions import BudgetSpent
from crawlers.outputs import Count, Missed, Output, Seen, Skipped, Task
from crawlers.report.cards import Section, Source
from crawlers.runs.previews import PREVIEW
from crawlers.spiders.catalog import report
from crawlers.spiders.catalog.base import CatalogArguments, CatalogSpider
from crawlers.spiders.catalog.layouts import Layouts
from crawlers.utils.words import plural
from crawlers.web import rules
from crawlers.web.page import Link
from crawlers.web.scope import Scope
from crawlers.web.traps.detector import MAX_CHAIN

JUDGED_LINKS = 10_000
OWN_LIST = 10
"""Added to the priority of the seed's own list and its products, so that they are met under its category."""
MAX_BARREN_LISTS = 10
"""List pages in a row that bring no other products than the one before, after which next pages are left."""
OF_THE_PAGE = ("breadcrumbs", "sources", "conflicts")
"""Fields that may differ between two addresses of one product."""


class ProductSpider(CatalogSpider[CatalogArguments, ShopPage]):
    """Stores the products of the given shops, found by XPaths, by their markup or as a shopper sees them."""

    name = "ProductSpider"
    arguments = CatalogArguments
    example = "-a start_urls=https://shop.example.org/"
    table = "products"
    later_fields = frozenset({"price_period"})
    demo_site = "shop"
    kind, noun = Kind.PRODUCT, "product"
    image_size, image_ratio = 80, 0

    @classmethod
    def report_section(cls, source: Source) -> Section:
        return report.section(source, is_shop=True)

    def prepare(self) -> None:
        super().prepare()
        self._judged: dict[str, Lead] = {}

    def restore(self) -> None:
        super().restore()
        self._layouts = Layouts(self.db)

    def scope_of(self, homes: list[str]) -> Scope:
        return Scope("site", homes)

    def reader_for(self, task: Task, seed: Seed) -> ShopReader:
        ends_at_product = task.parent is None and not is_shop_front(task.url) and self.args.depth is None
        return ShopReader(seed, _role_of(task), self.may_go_deeper(task), ends_at_product, self._layouts.of(task.url))

    def as_picked(self) -> dict[str, object]:
        return {"role": "product"}

    def wants_whole_site(self, page: ShopPage, seed: Seed) -> bool:
        return page.is_followed and "detailurl_xpath" not in seed.rules

    def entry(self, task: Task, url: str, *, is_picked: bool = False) -> Task:
        if "more" not in task.data or _role_of(task) != "list":
            return self.follow(task, url, Lead.OTHER)
        return self.follow(task, url, OWN_LIST + Lead.PRODUCT, role="product" if is_picked else "listed")

    def rest_of_list(self, task: Task, url: str) -> Task:
        """A plain link to "see more" may lead to another category."""
        if _role_of(task) == "list" and (url == task.url or "more" in task.data or re.search(r"\?|\d/?$", url)):
            return self.follow(task, url, OWN_LIST + Lead.NEXT_PAGE, role="list")
        return self.follow(task, url, Lead.NEXT_PAGE)

    async def act_on(self, page: ShopPage, task: Task) -> AsyncIterator[Output]:
        role, seed, product = _role_of(task), self._seed_of(task), page.product
        if product:
            labels = {"category": role and seed.category, "category_1": role and seed.category_1}
            fields = dict(product.fields)
            labels |= {name: fields.pop(name) for name in OF_THE_PAGE}
            yield self._layouts.learn(task.url, product.places)
            async for output in self.store(page, task, fields, product.pictures, **labels):
                yield output
                if isinstance(output, dict) and output["price"] is None:
                    yield Count("products without a price")
        elif role == "product":
            yield Missed(task.url, "no product: the seed's rules, the markup and the page give no title and no price")
        elif page.doubtful:
            for output in self._layouts.keep(task, page.doubtful):
                yield output
        if page.is_followed:
            follow = self._by_rule if "detailurl_xpath" in seed.rules else self._by_guess
            tiles = tile_digests(page.outline.links) if self.args.refresh and not product else {}
            for output in follow(page, task):
                if isinstance(output, Task) and output.url in tiles:
                    output.data[PREVIEW] = tiles[output.url]
                yield output

    async def drained(self) -> AsyncIterator[Output]:
        """Read again the pages that came before those which taught their site's layout."""
        for task, response in self._layouts.ready():
            outputs: list[Output] = [self._layouts.forget(task.url)]
            if task.data["seed"] in self._seeds:
                reader = replace(self.reader_for(task, self._seed_of(task)), follows=False)
                try:
                    outputs += [output async for output in self.act_on(await self.read_page(reader, response), task)]
                except BudgetSpent:
                    break
            if any(isinstance(output, dict) for output in outputs):
                outputs.append(Seen(task.url, "stored"))
            await self.commit(outputs)
        async for output in super().drained():
            yield output

    def summary(self) -> list[str]:
        first, *rest = super().summary()
        priceless = self.counts["products without a price"]
        return [f"{first} No price was found for {plural(priceless, 'product')}." if priceless else first, *rest]

    def _by_rule(self, page: ShopPage, task: Task) -> Iterator[Output]:
        details, further = page.details, page.further
        shown = zlib.crc32(" ".join(sorted(details)).encode())
        barren = task.data.get("barren", 0) + 1 if shown in (0, task.data.get("shown")) else 0
        found = [self.follow(task, url, Lead.PRODUCT, role="product") for url in details]
        if barren < (MAX_BARREN_LISTS if details else MAX_CHAIN):  # a list with no products may only be sold out
            found += [
                self.follow(task, url, Lead.NEXT_PAGE, role="list", shown=shown, barren=barren) for url in further
            ]
        else:
            yield from (Skipped(url, rules.TRAP) for url in further)
        yield from found

    def _by_guess(self, page: ShopPage, task: Task) -> Iterator[Output]:
        """Every page of the shop: first the seed's own list and what it links to, likely products before the rest."""
        role, leads = _role_of(task), page.leads

        def step(url: str, links: Sequence[Link] = ()) -> Task:
            lead = leads.get(url) or self._lead_of(url, links, afresh=role == "list")
            if role != "list":
                return self.follow(task, url, lead)
            if lead is Lead.NEXT_PAGE:
                return self.follow(task, url, OWN_LIST + lead, role="list")
            return self.follow(task, url, OWN_LIST + lead if lead is Lead.PRODUCT else lead, role="listed")

        yield from self.follow_links(page.outline, task, step)
        linked = {link.url for link in page.outline.links}
        yield from (step(url) for url in leads if url not in linked)

    def _lead_of(self, url: str, links: Sequence[Link], *, afresh: bool) -> Lead:
        """Most links of a page are those of the last one, and judging a link costs more than queueing it."""
        if afresh or url not in self._judged:
            if len(self._judged) >= JUDGED_LINKS:
                self._judged.clear()
            self._judged[url] = max(map(lead_of, links[:3]))
        return self._judged[url]


def _role_of(task: Task) -> str | None:
    """As `ShopReader.role` has it."""
    return "list" if task.parent is None else task.data.get("role")
