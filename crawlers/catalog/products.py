"""A product's fields: from the seed's XPaths, then from schema.org markup, then from Open Graph tags."""

from dataclasses import dataclass

from crawlers.catalog.currencies import code_for, local_currencies
from crawlers.catalog.markup import Thing
from crawlers.catalog.offers import Offered, currency_of, find_offered, price_of
from crawlers.catalog.pictures import Picture, distinct
from crawlers.catalog.prices import Price, declared_price, parse_price
from crawlers.catalog.reading import Reading
from crawlers.catalog.text import one_line
from crawlers.web.urls import host_of, resolve

_NO_MARKUP = Offered(Thing({}, {}), [])
_DETAILS = {"brand_xpath", "description_xpath", "color_xpath", "size_xpath"}
_IDS = ("sku", "productid", "productgroupid", "gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn", "mpn")


@dataclass(frozen=True, slots=True)
class Product:
    fields: dict[str, str | float | None]
    pictures: list[Picture]
    """The main one first."""


def read_product(reading: Reading, *, is_product_page: bool) -> Product | None:
    """None if the page shows no product of its own.

    With `is_product_page`, a list's rule led here, so a title or a price is proof enough. Otherwise the markup must
    describe one product, or the seed's rules must find it.
    """
    page, markup = reading.page, reading.markup
    found = find_offered(page, markup, is_product_page=is_product_page)
    offered = found or _NO_MARKUP
    ruled_title = one_line(" ".join(reading.texts("title_xpath")))
    price = _price(reading, offered)
    is_tagged = "product" in (markup.meta("og:type") or "").lower() and "group" not in (markup.meta("og:type") or "")
    if not (is_product_page or _is_for_sale(found, price) or (is_tagged and price) or _rules_agree(reading)):
        return None

    def field(column: str, joint: str, *fallbacks: str | None) -> str | None:
        return joint.join(text.replace("\n", joint) for text in reading.texts(column)) or next(
            filter(None, fallbacks), None
        )

    title = ruled_title or offered.text("name") or (markup.meta("og:title") if is_tagged or price else None)
    if (
        not title
        and not price
        and not any(reading.texts(column) for column in ("productid_xpath", "description_xpath"))
    ):
        return None
    heading = page.tree.css_first("h1")
    pictures = _pictures(reading, offered)
    fields: dict[str, str | float | None] = {
        "title": one_line(title or (heading.text() if heading else "") or page.title) or None,
        "brand": field(
            "brand_xpath", " ", offered.text("brand", "manufacturer"), markup.meta("product:brand", "og:brand")
        ),
        "description": field("description_xpath", "\n", offered.text("description"), markup.meta("og:description")),
        "product_id": field("productid_xpath", " ", offered.text(*_IDS), markup.meta("product:retailer_item_id")),
        "color": field("color_xpath", ", ", offered.choices("color"), markup.meta("product:color")),
        "size": field("size_xpath", ", ", offered.choices("size"), markup.meta("product:size")),
        "price": price.amount if price else None,
        "currency": price.currency if price else None,
        "main_image": pictures[0].url if pictures else None,
    }
    return Product(fields, pictures)


def _is_for_sale(offered: Offered | None, price: Price | None) -> bool:
    """Shops mark up a whole category, or themselves, as a `Product` to have its rating shown by search engines."""
    if offered is None or not offered.text("name"):
        return offered is not None and price is not None
    only_rated = offered.product.values("aggregaterating") and not offered.text(*_IDS, "image")
    return bool(price or offered.product.values("offers") or not only_rated)


def _rules_agree(reading: Reading) -> bool:
    """Whether the seed's rules find one price or id, and a title. On a list they find many."""
    rules = reading.seed.rules
    telling = next((column for column in ("productid_xpath", "price_xpath") if column in rules), None)
    if "title_xpath" in rules and not reading.is_single("title_xpath"):
        return False
    if telling is None:
        return "title_xpath" in rules and any(reading.texts(column) for column in rules.keys() & _DETAILS)
    return reading.is_single(telling)


def _price(reading: Reading, offered: Offered) -> Price | None:
    page, markup = reading.page, reading.markup
    local = [reading.seed.currency or "", *local_currencies(host_of(page.url), markup.language)]
    tagged = markup.meta("product:sale_price:currency", "product:price:currency", "og:price:currency")
    stated = currency_of(offered, local) or (tagged and code_for(tagged, local)) or reading.seed.currency
    ruled = parse_price(reading.price_text("price_xpath"), reading.seed.currency or stated, local)
    reading.note("price_xpath", ruled is not None)
    amount = markup.meta("product:sale_price:amount", "product:price:amount", "og:price:amount")
    return ruled or price_of(offered, page, stated, local) or declared_price(amount, stated, local)


def _pictures(reading: Reading, offered: Offered) -> list[Picture]:
    base = reading.page.base_url
    things = (offered.product, *offered.variants)
    declared = [Picture(url) for thing in things for url in thing.urls("image", base)]
    if not declared and (tagged := reading.markup.meta("og:image")) and (url := resolve(tagged, base)):
        declared = [Picture(url)]
    main, gallery = reading.pictures("mainimageurl_xpath")[:1], reading.pictures("imageurl_xpath")
    return distinct([*main, *(gallery or declared)])
