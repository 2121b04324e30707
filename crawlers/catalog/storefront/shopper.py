"""All that a shopper reads on a page, and whether that makes it a product's own."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from crawlers.catalog.storefront import codes, gallery, price_tags, stock, stock_words, words
from crawlers.catalog.storefront.price_tags import Tag
from crawlers.catalog.storefront.region import Region, is_named_title
from crawlers.catalog.storefront.view import Box, View
from crawlers.catalog.variants import GONE

Layout: TypeAlias = Mapping[str, Sequence[str]]
"""For `title`, `price`, `sku` and `availability`, the places where a site's other product pages have them."""

_FILTER = re.compile("range|slider|sidebar|widget")
_BY_THE_TITLE = 25
_PROSE = 2500
"""The characters of running text from which a page with no cart counts as an article."""


class Shopper:
    def __init__(self, view: View, title: Box, tags: list[Tag], declared: Collection[float], layout: Layout) -> None:
        self.region = region = Region(view, title, (tag.box for tag in tags))
        self.model = codes.model_in_title(region)
        self.title = view.text(title, title.end - title.start - bool(self.model))
        self.layout = layout
        self.buttons = stock.buy_buttons(region)
        boxes = [button.box for button in self.buttons[:5]]
        self.tags = price_tags.rank(tags, region, boxes, declared, layout.get("price", ()))
        self.price, self.former = price_tags.choose(self.tags)
        self._entries = [tag for tag in tags if region.in_card(tag.box) and not region.is_aside(tag.box)]
        if self.price and not (self.price.stands_alone or self.price.is_named) and self.is_sold_out:
            self.price = self.former = None  # An amount in the description.

    @cached_property
    def stock(self) -> stock.Stock | None:
        return stock.find_stock(self.region, self.buttons, self.layout.get("availability", ()))

    @cached_property
    def labelled_sku(self) -> codes.Code | None:
        return codes.find_code(self.region, words.SKU)

    def is_taught(self, name: str, box: Box) -> bool:
        return box.place in self.layout.get(name, ())

    @cached_property
    def is_clear(self) -> bool:
        """A price by the title, with a way to buy or a word about stock."""
        price = self.price
        if not price or price.score < price_tags.SURE - 1 or self.region.is_aside(price.box):
            return False
        if self.region.is_repeated(price.box) and len(self.buttons) > 2 and not self.labelled_sku:
            return False
        near = [one.box for one in self.buttons if abs(one.box.start - price.index) <= 120]
        # An article's "Buy" leads to another site's shop.
        can_buy = any(not (box.link and "//" in box.link and self._is_prose) for box in near)
        can_buy = can_buy or bool(price.is_named and stock.contact_button(self.region))
        has_stock = bool(self.stock and self.stock.is_stated) and not self._is_prose
        return price.stands_alone and (can_buy or has_stock or bool(self.labelled_sku))

    @cached_property
    def says_sold_out(self) -> bool:
        """Of what the title names, and not of an entry in a list."""
        region, said = self.region, self.stock
        if not said or said.state not in GONE or region.in_entry(said.box):
            return False
        if region.distance(said.box) > _BY_THE_TITLE and not self._names_itself:
            return False
        return not any(region.title.start < tag.index < said.box.start for tag in self._entries[:50])

    @cached_property
    def _names_itself(self) -> bool:
        """Whether the words about stock are such as "This product is unavailable", which may follow a long text."""
        return bool(self.stock and stock_words.THIS_PRODUCT.search(self.region.view.text(self.stock.box, 3).lower()))

    @cached_property
    def is_sold_out(self) -> bool:
        """Words by the title say so, on what is otherwise laid out as a product's page. It need show no price."""
        region, said = self.region, self.stock
        if not (said and self.says_sold_out):
            return False
        controls = [*(button.box for button in self.buttons), stock.order_field(region)]
        if any(box and not box.link and region.distance(box) <= 60 and not region.in_entry(box) for box in controls):
            return True
        if not said.is_stated or said.box.link or (self._is_prose and not self._names_itself):
            return False
        if self._names_itself and not stock_words.stock_in(self.title.lower()) and gallery.has_gallery(region):
            return True
        is_taught = "." in region.title.place and self.is_taught("title", region.title) and len(self._entries) < 3
        return is_taught or is_named_title(region.title) or stock.has_spent_button(region)

    def sees_product(self, *, is_article: bool, has_data: bool) -> bool:
        """`is_article` is what the page's markup says. With `has_data`, its scripts describe a product of this name."""
        price, region = self.price, self.region
        if self.is_clear:
            return not is_article or any(not button.box.link for button in self.buttons)
        if is_article:
            return False
        if price is None:
            if self.is_sold_out:
                return True
            sku = self.labelled_sku or (
                codes.unlabelled_sku(region, self.layout.get("sku", ())) if self.stock else None
            )
            return bool(sku and region.distance(sku.box) <= 40 and (self.stock or has_data))
        if has_data or (self.is_taught("price", price.box) and self.is_taught("title", region.title)):
            return not region.is_repeated(price.box) or has_data
        if region.is_repeated(price.box) or region.is_aside(price.box) or not price.stands_alone or self._is_list:
            return False
        if price.score >= price_tags.SURE and price.is_named:
            return price.has_sign and (not self._is_prose or region.distance(price.box) <= 10)
        if self.labelled_sku and not self._is_prose:
            return True
        others = {tag.price.amount for tag in self.tags if not tag.is_former and tag.score > price.score - 2}
        is_plain = price.has_sign and price.score >= 3 and region.distance(price.box) <= 6 and len(others) == 1
        is_bare = len(price.after) <= 20 and (not price.before or bool(words.PRICE_LABEL.search(price.before)))
        return is_plain and is_bare and not self._is_prose and not region.title.holds(price.box)

    @property
    def _is_list(self) -> bool:
        """Other products follow the title at once, or the amount is an end of a list's price filter."""
        first = next((tag.box for tag in self._entries if tag.index > self.region.title.start), None)
        if len(self._entries) < 3 or first is None or self.price is None:
            return False
        is_beside = any(box.tag == "aside" or _FILTER.search(box.names) for box in self.price.box.up(5))
        return is_beside or self.region.distance(first) <= 10 or self.price.index > first.start

    @cached_property
    def _is_prose(self) -> bool:
        after = self.region.view.texts[self.region.title.end : self.region.title.end + 120]
        return sum(len(text.words) for text in after if len(text.words) > 100) > _PROSE

    def box_of(self, value: str) -> Box | None:
        """Where the page prints this text by itself."""
        texts = self.region.view.texts
        return next((text.box for text in texts if text.words == value and self.region.is_own(text.box)), None)
