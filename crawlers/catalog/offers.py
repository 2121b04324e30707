"""The product that a page's markup offers, its price, its stock and its variants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from crawlers.catalog.currencies import code_for
from crawlers.catalog.markup import Markup, Thing, term
from crawlers.catalog.periods import declared_period
from crawlers.catalog.prices import Price, declared_price, in_unit
from crawlers.catalog.storefront.codes import as_gtin, tidy_code
from crawlers.catalog.storefront.region import likeness
from crawlers.catalog.text import one_line
from crawlers.catalog.variants import Address, Variant, availability_of, readiest, selected
from crawlers.web.blocks import line_of
from crawlers.web.page import Page
from crawlers.web.urls import canonical

_PRODUCT_TYPES = {"product", "productgroup", "productmodel", "individualproduct", "someproducts", "vehicle", "car"}
_SELLER_TYPES = ("organization", "business", "store", "website", "page", "list", "catalog", "corporation")
_GONE = {"outofstock", "soldout", "discontinued"}
_SECOND_HAND = {"usedcondition", "refurbishedcondition", "damagedcondition"}
_FORMER = {"listprice", "strikethroughprice", "msrp", "srp", "regularprice"}
_MAX_OFFERS = 1000
_GTINS = ("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn")


@dataclass(frozen=True, slots=True)
class Offered:
    product: Thing
    variants: list[Thing]
    """Its sizes and colours, where the page describes each. Only the one that the URL selects, if it does."""
    all_variants: list[Thing] = field(default_factory=list)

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
    if not variants:  # Some shops describe each variant as a product of its own, at the same path.
        paths = {_address(url).partition("?")[0] for url in _urls(things[0], page.base_url) if "?variant=" in url}
        variants = [
            one
            for one in products
            if any(_address(url).partition("?")[0] in paths for url in _urls(one, page.base_url))
        ]
        variants = variants if len(variants) > 1 else []
    elif len(things) > 1 and not things[0].values("hasvariant") and "productgroup" not in things[0].types:
        variants = [things[0], *variants]
    picked = _selected(variants, page)
    is_sibling = len(picked) < len(variants) and any(one is things[0] for one in variants)
    return Offered(picked[0] if is_sibling else things[0], picked, variants)


def _main_name(groups: dict[str, list[Thing]], page: Page, markup: Markup, is_product_page: bool) -> str | None:
    """Which of the named products is the page's own, and not an entry of a list or a suggestion beside it."""
    here = {_address(url) for url in (page.url, markup.canonical) if url}
    homes = {
        name: {_address(url) for thing in things for url in _urls(thing, page.base_url)}
        for name, things in groups.items()
    }
    # A product under a collection's path is the one at the end of that path.
    path = _address(page.url).partition("?")[0].rstrip("/")
    for url in set().union(*homes.values()):
        own = "/" + url.partition("?")[0].partition("/")[2].rstrip("/")
        if own.count("/") > 1 and path.endswith(own) and ("?" not in url or "?variant=" in url):
            here.add(url)
    if not is_product_page and not all(urls & here or not urls for urls in homes.values()):
        linked = {_address(link.url) for link in page.links}
        names = [name for name, urls in homes.items() if urls & here or not urls & linked]
    else:
        names = list(groups)
    pointing_here = [name for name in names if homes[name] & here]
    if len(pointing_here) == 1:
        return pointing_here[0]
    if pointing_here and all("?variant=" in url for name in pointing_here for url in homes[name]):
        return pointing_here[0]
    heading = page.tree.css_first("h1")
    titles = [one_line(text).casefold() for text in (line_of(heading) if heading else "", page.title)]
    priced = [name for name in names if any(any(_prices(offer, None, ())) for offer in _offers(groups[name]))]
    if len(priced) == 1 and priced[0] and priced[0] in titles[-1] and titles[0] not in names:
        return priced[0]
    if titled := [name for name in names if name and any(title.startswith(name) for title in titles)]:
        return max(titled, key=len)
    wholes = [name for name in names if "productgroup" in groups[name][0].types]
    if len(wholes) == 1:
        return wholes[0]
    if len(priced) == 1 and len(groups) > 1:
        return priced[0]
    # A title may put words around the name: "Buy NAME online".
    within = [name for name in names if any(likeness(name, one) == 1 and likeness(one, name) >= 0.3 for one in titles)]
    longest = max(within, key=len, default=None)
    if longest and all(likeness(name, longest) == 1 for name in within):
        return longest
    return names[0] if names and (is_product_page or len(groups) == 1) else None


def _address(url: str) -> str:
    return canonical(url).partition("://")[2].removeprefix("www.").rstrip("/")


def _urls(thing: Thing, base: str) -> list[str]:
    return thing.urls("url", base) or [url for offer in thing.things("offers") for url in offer.urls("url", base)]


def _selected(things: list[Thing], page: Page) -> list[Thing]:
    """The variants or offers that the page's URL picks, or all of them."""
    addresses = [Address(_urls(thing, page.base_url), [thing.text("sku")], {}) for thing in things]
    return [things[place] for place in selected(addresses, page.url)] or things


def describe(offered: Offered, page: Page, stated: str | None, local: Sequence[str]) -> Variant:
    """The product as a whole, or the variant that the URL selects."""
    holders = (offered.product, *offered.variants)
    every = _all_offers(holders)
    offers = _selected(every, page)
    price = price_of(offered, page, stated, local)
    picked = offers if len(offers) < len(every) else []
    picked += offered.variants if len(offered.variants) < len(offered.all_variants) else []
    # With several variants and none picked, the first one's code is not the product's.
    is_family = len({one.text("sku") for one in offered.variants} - {None}) > 1
    is_sibling = any(one is offered.product for one in offered.variants)
    named = [
        *picked,
        *([] if is_family and is_sibling else [offered.product]),
        *([] if is_family else offered.variants),
    ]
    named += offers if len({offer.text("sku") for offer in offers} - {None}) == 1 else []
    states = [availability_of(value) for one in (offers or holders) for value in one.values("availability")]
    states += [availability_of(thing.text("@id")) for one in offers for thing in one.things("availability")]
    charged = [one for one in offers if any(own == price for _, own in _prices(one, stated, local))]
    former = [own.amount for one in charged for own in _former_prices(one, stated, local)]
    return Variant(
        name=offered.text("name"),
        sku=next(filter(None, (tidy_code(thing.text("sku")) for thing in named)), None),
        gtin=next(filter(None, (as_gtin(text) for one in named for key in _GTINS for text in one.texts(key))), None),
        color=offered.choices("color"),
        size=offered.choices("size"),
        price=price,
        regular_price=max((amount for amount in former if price and amount > price.amount), default=None),
        availability=readiest(states),
    )


def variants_of(offered: Offered, page: Page, stated: str | None, local: Sequence[str]) -> list[Variant]:
    """Those of `hasVariant`, or else the offers, if each names another variant and not only another seller."""
    things = offered.all_variants[:_MAX_OFFERS]
    if not things:
        things = [one for one in _all_offers([offered.product]) if "aggregateoffer" not in one.types]
    found: dict[tuple[str | None, ...], Variant] = {}
    for thing in things:
        one = describe(Offered(thing, thing.things("itemoffered")[:1]), page, stated, local)
        urls = _urls(thing, page.base_url)
        url = urls[0] if (urls and not thing.values("seller")) or (urls and "variant" in urls[0]) else None
        found.setdefault((one.name, one.sku, one.color, one.size, url), replace(one, url=url))
    described = [
        one for key, one in found.items() if any(key) and (one.price or one.availability or one.size or one.color)
    ]
    return described if len(described) > 1 else []


def _all_offers(holders: Sequence[Thing]) -> list[Thing]:
    offers = _offers(holders)
    return offers + _offers(offers)


def _former_prices(offer: Thing, stated: str | None, local: Sequence[str]) -> Iterator[Price]:
    for thing in offer.things("pricespecification"):
        if term(thing.text("pricetype") or "") in _FORMER:
            yield from filter(None, (declared_price(value, stated, local) for value in thing.values("price")))


def price_of(offered: Offered, page: Page, stated: str | None, local: Sequence[str]) -> Price | None:
    """The least that a buyer pays now: new before used, in stock before sold out, never a former price."""
    holders = (offered.product, *offered.variants)
    offers = _all_offers(holders)
    ranked = []
    for offer in _selected(offers, page) or holders:  # Some shops put the price on the product itself.
        states = {term(str(value)) for name in ("availability", "itemcondition") for value in offer.values(name)}
        for former, price in _prices(offer, stated, local):
            ranked.append(((not price.amount, former, bool(states & _SECOND_HAND), bool(states & _GONE)), price))
    if not ranked:
        return None
    best = min(rank for rank, _ in ranked)
    prices = [price for rank, price in ranked if rank == best]
    asked = next((one.currency for one in prices if f"currency={one.currency}".lower() in page.url.lower()), None)
    return min(price for price in prices if price.currency == (asked or prices[0].currency))


def period_of(offered: Offered, amount: float) -> str | None:
    """The period that the markup gives for this amount."""
    for offer in _all_offers((offered.product, *offered.variants)):
        for thing in offer.things("pricespecification"):
            prices = (declared_price(value, None, ()) for value in thing.values("price") or offer.values("price"))
            if (period := declared_period(thing)) and any(price and price.amount == amount for price in prices):
                return period
    return None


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
                yield (
                    term(thing.text("pricetype") or "") in _FORMER,
                    in_unit(price, thing.text("pricecurrency") or offer.text("pricecurrency")),
                )
        if found:
            return


def _is_item_price(specification: Thing) -> bool:
    """Not a charge for delivery, a price for members or a price for each kilogram."""
    charge = any("charge" in name for name in specification.types)
    per_unit = any(quantity.values("valuereference") for quantity in specification.things("referencequantity"))
    return not (charge or per_unit or specification.values("validformembertier"))
