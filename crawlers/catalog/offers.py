"""The product that a page's markup offers, and its price."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from crawlers.catalog.currencies import code_for
from crawlers.catalog.markup import Markup, Thing, term
from crawlers.catalog.prices import Price, declared_price
from crawlers.catalog.text import one_line
from crawlers.web.page import Page
from crawlers.web.urls import canonical

_PRODUCT_TYPES = {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "vehicle", "car"}
_SELLER_TYPES = ("organization", "business", "store", "website", "page", "list", "catalog", "corporation")
_GONE = {"outofstock", "soldout", "discontinued"}
_SECOND_HAND = {"usedcondition", "refurbishedcondition", "damagedcondition"}
_FORMER = {"listprice", "strikethroughprice", "msrp", "srp", "regularprice"}
_MAX_OFFERS = 1000


@dataclass(frozen=True, slots=True)
class Offered:
    product: Thing
    variants: list[Thing]
    """Its sizes and colours, where the page describes each. Only the one that the URL selects, if it does."""

    def text(self, *names: str) -> str | None:
        return next(filter(None, (thing.text(*names) for thing in (self.product, *self.variants))), None)

    def choices(self, name: str) -> str | None:
        texts = (text for thing in (self.product, *self.variants) for text in thing.texts(name))
        return ", ".join(dict.fromkeys(texts)) or None


def is_product(thing: Thing) -> bool:
    """A `Product`, or anything else with an offer (a book, a ticket) but the shop itself."""
    types = thing.types
    sells = any(name.endswith(_SELLER_TYPES) for name in types)
    return bool(types & _PRODUCT_TYPES) or (bool(thing.values("offers")) and bool(thing.text("name")) and not sells)


def find_offered(page: Page, markup: Markup, *, is_product_page: bool) -> Offered | None:
    """The one product that the page is about. None on a list, which describes many or only points to theirs."""
    groups: dict[str, list[Thing]] = {}
    products = [thing for thing in markup.subjects if is_product(thing)]
    for thing in products:
        groups.setdefault((thing.text("name") or "").casefold(), []).append(thing)
    if len(groups) > 1:
        groups.pop("", None)
    if not groups:
        return None
    name = _main_name(groups, page, markup, is_product_page)
    if name is None:
        return None
    things = sorted(groups[name], key=lambda thing: not thing.types & _PRODUCT_TYPES)
    variants = [*things[1:], *(variant for thing in things for variant in thing.things("hasvariant"))]
    if not variants and "productgroup" in things[0].types:
        variants = [thing for thing in products if thing.values("isvariantof") or thing.values("inproductgroupwithid")]
    return Offered(things[0], _selected(variants, page))


def _main_name(groups: dict[str, list[Thing]], page: Page, markup: Markup, is_product_page: bool) -> str | None:
    """Which of the named products is the page's own, and not an entry of a list or a suggestion beside it."""
    here = {_address(url) for url in (page.url, markup.canonical) if url}
    homes = {
        name: {_address(url) for thing in things for url in _urls(thing, page.base_url)}
        for name, things in groups.items()
    }
    if not is_product_page and not all(urls & here or not urls for urls in homes.values()):
        linked = {_address(link.url) for link in page.links}
        names = [name for name, urls in homes.items() if urls & here or not urls & linked]
    else:
        names = list(groups)
    pointing_here = [name for name in names if homes[name] & here]
    if len(pointing_here) == 1:
        return pointing_here[0]
    heading = page.tree.css_first("h1")
    titles = [one_line(text).casefold() for text in (heading.text() if heading else "", page.title)]
    if titled := [name for name in names if name and any(title.startswith(name) for title in titles)]:
        return max(titled, key=len)
    wholes = [name for name in names if "productgroup" in groups[name][0].types]
    if len(wholes) == 1:
        return wholes[0]
    return names[0] if names and (is_product_page or len(groups) == 1) else None


def _address(url: str) -> str:
    return canonical(url).partition("://")[2].removeprefix("www.").rstrip("/")


def _urls(thing: Thing, base: str) -> list[str]:
    return thing.urls("url", base) or [url for offer in thing.things("offers") for url in offer.urls("url", base)]


def _selected(things: list[Thing], page: Page) -> list[Thing]:
    """The variants or offers that the query of the page's URL picks, or all of them."""
    here = _address(page.url)
    picked = [thing for thing in things if "?" in here and here in map(_address, _urls(thing, page.base_url))]
    return picked or things


def price_of(offered: Offered, page: Page, stated: str | None, local: Sequence[str]) -> Price | None:
    """The least that a buyer pays now: new before used, in stock before sold out, never a former price."""
    holders = (offered.product, *offered.variants)
    offers = _offers(holders)
    offers += _offers(offers)
    ranked = []
    for offer in _selected(offers, page) or holders:  # Some shops put the price on the product itself.
        states = {term(str(value)) for name in ("availability", "itemcondition") for value in offer.values(name)}
        for former, price in _prices(offer, stated, local):
            ranked.append(((not price.amount, former, bool(states & _SECOND_HAND), bool(states & _GONE)), price))
    if not ranked:
        return None
    best = min(rank for rank, _ in ranked)
    prices = [price for rank, price in ranked if rank == best]
    return min(price for price in prices if price.currency == prices[0].currency)


def currency_of(offered: Offered, local: Sequence[str]) -> str | None:
    offers = _offers((offered.product, *offered.variants))
    return next(filter(None, (_currency(offer, local) for offer in offers)), None)


def _offers(holders: Sequence[Thing]) -> list[Thing]:
    return list(islice((offer for holder in holders for offer in holder.things("offers")), _MAX_OFFERS))


def _currency(thing: Thing, local: Sequence[str]) -> str | None:
    sign = thing.text("pricecurrency")
    return code_for(sign, local) if sign else None


def _prices(offer: Thing, stated: str | None, local: Sequence[str]) -> Iterator[tuple[bool, Price]]:
    """Each price of an offer, and whether it is a former one. The offer's own price outranks its specifications."""
    specifications = offer.things("pricespecification")
    currency = next(filter(None, (_currency(thing, local) for thing in (offer, *specifications))), stated)
    for things in ([offer], [thing for thing in specifications if _is_item_price(thing)]):
        found = False
        for thing in things:
            values = [value for name in ("price", "lowprice", "minprice") for value in thing.values(name)]
            prices = (declared_price(value, _currency(thing, local) or currency, local) for value in values)
            if price := next(filter(None, prices), None):
                found = True
                yield term(thing.text("pricetype") or "") in _FORMER, price
        if found:
            return


def _is_item_price(specification: Thing) -> bool:
    """Not a charge for delivery, a price for members or a price for each kilogram."""
    charge = any("charge" in name for name in specification.types)
    per_unit = any(quantity.values("valuereference") for quantity in specification.things("referencequantity"))
    return not (charge or per_unit or specification.values("validformembertier"))
