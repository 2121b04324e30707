"""What each source says of a page's product: its markup, its meta tags, its scripts and its visible text."""

import re
from functools import cached_property

from crawlers.catalog.currencies import code_for, local_currencies
from crawlers.catalog.embedded import Embedded, find_embedded, listed_variants, script_currency
from crawlers.catalog.offers import currency_of, describe, find_offered, variants_of
from crawlers.catalog.prices import Mention, Price, decimal_mark, declared_price, in_unit, mentions, parse_price
from crawlers.catalog.reading import Reading
from crawlers.catalog.storefront.price_tags import BARE_NUMBER, Tag, find_tags, written_decimal
from crawlers.catalog.storefront.region import find_title
from crawlers.catalog.storefront.shopper import Layout, Shopper
from crawlers.catalog.storefront.view import Box, View
from crawlers.catalog.text import one_line
from crawlers.catalog.variants import Variant
from crawlers.web.urls import host_of

_ARTICLES = ("newsarticle", "blogposting", "recipe", "reportagenewsarticle", "jobposting", "discussionforumposting")
_TITLE_PARTS = re.compile(r"\s+[-|–—:·»]\s+|\s*\|\s*")


class Evidence:
    def __init__(self, reading: Reading, layout: Layout, *, is_product_page: bool) -> None:
        self.reading, self.layout, self.is_product_page = reading, layout, is_product_page
        self.page, self.markup = page, markup = reading.page, reading.markup
        self.offered = find_offered(page, markup, is_product_page=is_product_page)
        self.local = [reading.seed.currency or "", *local_currencies(host_of(page.url), markup.language)]
        self._tagged_sign = markup.meta("product:sale_price:currency", "product:price:currency", "og:price:currency")
        self.stated = (
            (self.offered and currency_of(self.offered, self.local))
            or (self._tagged_sign and code_for(self._tagged_sign, self.local))
            or reading.seed.currency
            or script_currency(page)
        )
        kind = (markup.meta("og:type") or "").lower()
        self.is_tagged = "product" in kind and "group" not in kind

    @cached_property
    def is_article(self) -> bool:
        return any(not thing.types.isdisjoint(_ARTICLES) for thing in self.markup.subjects)

    @property
    def may_be_article(self) -> bool:
        """Shops that run on a blog's engine say this of their products too."""
        is_marked = any("article" in thing.types for thing in self.markup.subjects)
        return is_marked or self.markup.meta("og:type") == "article"

    @cached_property
    def marked(self) -> Variant:
        return describe(self.offered, self.page, self.stated, self.local) if self.offered else Variant()

    @cached_property
    def marked_variants(self) -> list[Variant]:
        return variants_of(self.offered, self.page, self.stated, self.local) if self.offered else []

    @cached_property
    def tagged_price(self) -> Price | None:
        return self.meta_price("product:sale_price:amount", "product:price:amount", "og:price:amount")

    def meta_price(self, *names: str) -> Price | None:
        price = declared_price(self.markup.meta(*names), self.stated, self.local)
        return price and in_unit(price, self._tagged_sign)

    def ruled_price(self, column: str) -> Price | None:
        if column not in self.reading.seed.rules:
            return None
        text = self.reading.price_text(column)
        price = parse_price(text, self.reading.seed.currency or self.stated, self.local, self.decimal)
        self.reading.note(column, price is not None)
        return price

    @cached_property
    def view(self) -> View:
        return View(self.page)

    @cached_property
    def decimal(self) -> str:
        return written_decimal(self.view) or decimal_mark(self.markup.language)

    @cached_property
    def tags(self) -> list[Tag]:
        declared = {price.amount for price in (self.marked.price, self.tagged_price) if price}
        return find_tags(self.view, self.amounts_in, declared, self.layout.get("price", ()))

    def amounts_in(self, text: str) -> list[Mention]:
        return mentions(text, self.stated, self.local, self.decimal)

    @cached_property
    def _names(self) -> list[str]:
        """What the page calls itself outside its body."""
        ruled = one_line(" ".join(self.reading.texts("title_xpath")))
        names = (ruled, self.marked.name, self.markup.meta("og:title"), self.page.title)
        return [name for name in (*names, _TITLE_PARTS.split(self.page.title)[0]) if name]

    @cached_property
    def _title(self) -> Box | None:
        return find_title(self.view, self._names, self.layout.get("title", ()))

    @cached_property
    def embedded(self) -> Embedded:
        names = [self.view.text(self._title)] if self._title else []
        return find_embedded(self.page, [*names, *self._names], self._shown, self.stated, self.local) or Embedded()

    @cached_property
    def listed_variants(self) -> list[Variant]:
        return listed_variants(self.page, self._shown, self.stated, self.local)

    @property
    def _shown(self) -> set[float]:
        return {tag.price.amount for tag in self.tags} | ({self.marked.price.amount} if self.marked.price else set())

    @cached_property
    def shopper(self) -> Shopper | None:
        if self._title is None:
            return None
        declared = {price.amount for price in (self.marked.price, self.tagged_price, self.embedded.own.price) if price}
        return Shopper(self.view, self._title, self.tags, declared, self.layout)

    @property
    def is_doubtful(self) -> bool:
        """Whether the site's layout, once it is known, might show a product here."""
        if self.shopper is None or self.is_article:
            return False
        start = self.shopper.region.title.end
        near = (text for text in self.view.texts[start : start + 20] if not text.box.link)
        has_number = any(len(text.words) > 2 and BARE_NUMBER.fullmatch(text.words) for text in near)
        return bool(self.shopper.price) or has_number or self.shopper.says_sold_out
