"""The page's product among the data that it embeds for its scripts."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from crawlers.catalog.currencies import code_for
from crawlers.catalog.prices import Price, declared_price, in_unit
from crawlers.catalog.script_data import objects_in, variants_variable
from crawlers.catalog.storefront.codes import as_gtin, tidy_code
from crawlers.catalog.storefront.region import likeness
from crawlers.catalog.storefront.words import COLOR, SIZE
from crawlers.catalog.text import without_markup
from crawlers.catalog.variants import MAX_VARIANTS, Variant, availability_of
from crawlers.web.page import Page
from crawlers.web.urls import resolve

Data = dict[str, Any]

# Keys are compared in lower case, without underscores and hyphens.
_NAME = ("name", "title", "productname", "producttitle", "itemname", "displayname")
_PRICE = (
    *("saleprice", "salesprice", "specialprice", "finalprice", "currentprice", "sellingprice", "displayprice"),
    *("priceamount", "price", "productprice", "unitprice", "prices", "pricing", "pricerange", "pricev2", "pricecents"),
)
_AMOUNT = (*_PRICE, "sales", "current", "withtax", "gross", "minvariantprice", "minimumprice", "amount", "value", "raw")
_FORMER = (
    *("compareatprice", "regularprice", "displayregularprice", "listprice", "originalprice", "oldprice", "wasprice"),
    *("pricewithoutreduction", "list", "regular"),
)
_SKU = ("sku", "productsku", "skucode", "articlenumber", "itemnumber", "productnumber", "productcode", "reference")
_STOCK = ("availableforsale", "isinstock", "instock", "available", "isavailable", "availability", "stockstatus")
_COUNT = ("stock", "inventory", "stocklevel", "stockquantity", "quantityavailable")
_CURRENCY = ("currency", "currencycode", "pricecurrency", "currencyiso")
_VARIANTS = ("variants", "variations", "skus", "sizes")
_STOCK_FLAG = re.compile(
    r"""(?:[iI]n_?[sS]tock|[aA]vailability|[sS]tock_?[sS]tatus)\\?["']?\s?:\s?"""
    r"""\\?["']?(true|false|[\w -]{6,14}(?=\\?["']))"""
    r"""|schema\.org\\?/(InStock|OutOfStock)\\?["']"""
)
_SHOP_CURRENCY = re.compile(r"""(?:[cC]urrency(?:_?[cC]ode)?["']?\s*[:=]\s*(?:\{"active":)?["'])([A-Z]{3})["']""")


@dataclass(frozen=True, slots=True)
class Embedded:
    own: Variant = field(default_factory=Variant)
    variants: list[Variant] = field(default_factory=list)
    mpn: str | None = None
    brand: str | None = None
    description: str | None = None
    images: list[str] = field(default_factory=list)


def script_currency(page: Page) -> str | None:
    """The currency that the page's scripts name, if they name only one."""
    codes = set(_SHOP_CURRENCY.findall(page.html))
    return code_for(codes.pop()) if len(codes) == 1 else None


def script_stock(page: Page) -> str | None:
    """What the page's scripts and attributes say of stock, if they all say the same."""
    states = {availability_of(flag or word) for flag, word in _STOCK_FLAG.findall(page.html)} - {None}
    return states.pop() if len(states) == 1 else None


def find_embedded(
    page: Page, names: Sequence[str], shown: Collection[float], currency: str | None, local: Sequence[str]
) -> Embedded | None:
    """The fullest object that has one of the page's `names`. The amounts that it shows tell cents from units."""
    reader = _Reader(page.base_url, shown, currency, local)
    found: list[tuple[float, Embedded]] = []
    unnamed: list[Variant] = []
    nameless: list[Data] = []
    for raw in objects_in(page):
        data = _keyed(raw)
        if isinstance(inner := data.get("product"), dict) and not _text(_keyed(inner), _NAME):
            nameless.append(_keyed(inner))
        if "optionprices" in data and not unnamed:
            unnamed = reader.configurable(data)
        if data.keys().isdisjoint(_PRICE) and data.keys().isdisjoint(_VARIANTS):
            continue
        name = _text(data, _NAME)
        if name and len(found) < 50:
            fit = max((min(likeness(name, own), likeness(own, name) + 0.3) for own in names), default=0)
            if fit >= 0.85 and ((product := reader.product(data)).own.price or product.variants):
                exact = max(likeness(own, name) for own in names)
                found.append((exact, product))
        elif not name and not unnamed and _is_variant_form(raw):
            unnamed = reader.product(data).variants
    if not found and len(nameless) == 1 and (product := reader.product(nameless[0])).own.price:
        found.append((0, product))  # The one object that the page calls its product.
    if not found:
        return Embedded(variants=unnamed) if unnamed else None
    _, best = max(
        found, key=lambda pair: (pair[0], len(pair[1].variants), sum(map(bool, pair[1].own.plain().values())))
    )
    return best if best.variants else replace(best, variants=unnamed)


def listed_variants(page: Page, shown: Collection[float], currency: str | None, local: Sequence[str]) -> list[Variant]:
    """Those of a bare list for the script of the product's menus. It may leave their prices to the page."""
    reader = _Reader(page.base_url, shown, currency, local)
    data = {"variants": variants_variable(page)}
    variants = reader.variants(data, _counts_in_cents(data))
    amounts = [one.price.amount for one in variants if one.price]
    if not any(amount in shown for amount in amounts) and any(round(100 * amount) in shown for amount in amounts):
        variants = reader.variants(data, in_cents=False)  # Other shops than Shopify's have an `option1` too.
    return variants if len(variants) > 1 and all(one.sku or (one.name and one.price) for one in variants) else []


def _is_variant_form(data: Data) -> bool:
    """A list of variants from the product's form, or from Shopify's record of the page."""
    return data.keys() == {"variants"} or {"variants", "vendor", "gid"} <= data.keys()


@dataclass(frozen=True)
class _Reader:
    base: str
    shown: Collection[float]
    currency: str | None
    local: Sequence[str]

    def variants(self, data: Data, in_cents: bool) -> list[Variant]:
        entries = [_keyed(entry) for entry in _entries(_first(data, _VARIANTS)) if isinstance(entry, dict)]
        options = [_text(_keyed(one), _NAME) if isinstance(one, dict) else one for one in _entries(data.get("options"))]
        return [self._variant(entry, in_cents, options) for entry in entries]

    def product(self, data: Data) -> Embedded:
        in_cents = _counts_in_cents(data)
        variants, own = self.variants(data, in_cents), self._variant(data, in_cents, [])
        if len(variants) == 1:
            only = variants.pop()
            gaps = [
                name for name in ("sku", "gtin", "price", "regular_price", "availability") if not getattr(own, name)
            ]
            own = replace(own, **{name: getattr(only, name) for name in gaps})
        pictures = _entries(_first(data, ("images", "image", "imageurl", "featuredimage")))
        sources = (_text(_keyed(one), ("url", "src")) if isinstance(one, dict) else one for one in pictures)
        return Embedded(
            own,
            [one for one in variants if (one.name or one.sku) and (one.price or one.availability)],
            _text(data, ("mpn",)),
            _text(data, ("brand", "vendor", "brandname", "itembrand", "manufacturer")),
            _text(data, ("description",)),
            [
                url
                for one in sources
                if isinstance(one, str) and "/" in one and "{" not in one and (url := resolve(one, self.base))
            ],
        )

    def _variant(self, data: Data, in_cents: bool, option_names: Sequence[object]) -> Variant:
        chosen = {str(name): _text(data, (f"option{n}",)) or "" for n, name in enumerate(option_names[:3], 1)}
        for option in _entries(data.get("selectedoptions")):
            if isinstance(option, dict):
                chosen[str(option.get("name"))] = str(option.get("value") or "")
        if isinstance(attributes := data.get("attributes"), dict):
            chosen |= {name: value for name, value in attributes.items() if isinstance(value, str)}
        chosen = {name: value for name, value in chosen.items() if value}
        color, size = (
            _text(data, ("color", "colour")) or _option(chosen, COLOR),
            _text(data, ("size",)) or _option(chosen, SIZE),
        )
        holder = _first(data, ("prices", "pricing", "price"))
        former = self._price(data, _FORMER, in_cents) or (
            self._price(_keyed(holder), _FORMER, in_cents) if isinstance(holder, dict) else None
        )
        price = self._price(data, _PRICE, in_cents)
        plain = self._price(data, ("price",), in_cents)  # Beside a sale price, this is the former one.
        return Variant(
            name=_text(data, ("publictitle", *_NAME))
            or " / ".join(chosen.values() or filter(None, (color, size)))
            or " / ".join(filter(None, (_text(data, (f"option{n}",)) for n in (1, 2, 3))))
            or None,
            sku=tidy_code(_text(data, _SKU)),
            gtin=as_gtin(_text(data, ("gtin", "gtin13", "ean", "ean13", "upc", "barcode"))),
            color=color,
            size=size,
            price=price,
            regular_price=max(
                (one.amount for one in (former, plain) if one and price and one.amount > price.amount), default=None
            ),
            availability=_availability(data),
            id=(_text(data, ("variationid", "variantid", "id")) or "").rpartition("/")[2] or None,
            options=chosen,
        )

    def _price(
        self, data: Data, keys: Iterable[str], in_cents: bool, sign: str | None = None, depth: int = 0
    ) -> Price | None:
        sign = _text(data, _CURRENCY) or sign
        currency = (sign and code_for(sign, self.local)) or self.currency
        if type(cents := data.get("centamount")) is int and 0 < cents < 1e15:
            return Price(cents / (1 if data.get("fractiondigits") == 0 else 100), currency)
        for key in keys:
            value = data.get(key)
            if isinstance(value, dict) and depth < 3:
                price = self._price(_keyed(value), _AMOUNT, in_cents, sign, depth + 1)
            elif (price := declared_price(value, currency, self.local)) and str(value).isdecimal():
                only_fits_so = price.amount / 100 in self.shown and price.amount not in self.shown
                is_minor = key.endswith("cents") or data.get("currencyminorunit") == 2
                if only_fits_so or is_minor or (in_cents and type(value) is int):
                    price = Price(price.amount / 100, price.currency)
            if price and price.amount:
                return price if isinstance(value, dict) else in_unit(price, sign)
        return None

    def configurable(self, data: Data) -> list[Variant]:
        """Magento's variants: prices by id, and options that list the ids which can be had."""
        prices, attributes = data["optionprices"], data.get("attributes")
        if not isinstance(prices, dict) or not isinstance(attributes, dict):
            return []
        chosen: dict[str, dict[str, str]] = {}
        for attribute in (one for one in attributes.values() if isinstance(one, dict)):
            for option in (one for one in _entries(attribute.get("options")) if isinstance(one, dict)):
                for key in _entries(option.get("products")):
                    chosen.setdefault(str(key), {})[str(attribute.get("code"))] = str(option.get("label"))
        skus = data["sku"] if isinstance(data.get("sku"), dict) else {}
        entries = (
            _keyed(prices[key]) | {"id": key, "sku": skus.get(key), "attributes": options}
            for key, options in list(chosen.items())[:MAX_VARIANTS]
            if isinstance(prices.get(key), dict)
        )
        return [self._variant(entry, False, []) for entry in entries]


def _counts_in_cents(data: Data) -> bool:
    """Shopify's themes count in hundredths, whatever the currency."""
    entries = (_keyed(entry) for entry in _entries(_first(data, _VARIANTS)) if isinstance(entry, dict))
    return any("publictitle" in entry or "option1" in entry for entry in entries)


def _availability(data: Data) -> str | None:
    if state := next(
        filter(None, (availability_of(data[key]) for key in _STOCK if type(data.get(key)) in (bool, str))), None
    ):
        return state
    if type(gone := _first(data, ("soldout", "issoldout", "outofstock", "isoutofstock"))) is bool:
        return "OutOfStock" if gone else "InStock"
    count = _first(data, _COUNT)
    return None if type(count) is not int else "InStock" if count > 0 else "OutOfStock"


def _option(chosen: dict[str, str], label: re.Pattern[str]) -> str | None:
    return next((value for name, value in chosen.items() if label.search(name.lower())), None)


@lru_cache(maxsize=8192)
def _key(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _keyed(data: Data) -> Data:
    return {_key(name[:40]): value for name, value in data.items()}


def _first(data: Data, keys: Iterable[str]) -> Any:
    return next((data[key] for key in keys if data.get(key) not in (None, "")), None)


def _entries(value: Any) -> list[Any]:
    """Those of a list, or of a GraphQL connection."""
    if isinstance(value, dict):
        value = value.get("nodes") or value.get("edges") or [value]
    listed = value[:MAX_VARIANTS] if isinstance(value, list) else [value] if value else []
    return [entry.get("node", entry) if isinstance(entry, dict) else entry for entry in listed]


def _text(data: Data, keys: Iterable[str]) -> str | None:
    for key in keys:
        value = data.get(key)
        value = value.get("name") if isinstance(value, dict) else value
        if type(value) in (str, int) and (text := without_markup(str(value))):
            return text
    return None
