"""What the product costs and whether it can be had, as a whole and in each variant."""

import re
from dataclasses import replace

from crawlers.catalog.embedded import script_stock
from crawlers.catalog.fields.sheet import Sheet
from crawlers.catalog.offers import period_of
from crawlers.catalog.prices import Price, is_free
from crawlers.catalog.storefront import choices, price_tags, stock_words
from crawlers.catalog.variants import GONE, Variant, availability_of, cheapest, readiest


def fill_price(sheet: Sheet) -> None:
    evidence, shopper = sheet.evidence, sheet.shopper
    tag = shopper.price if shopper else None
    variant = cheapest(sheet.picked or sheet.variants) or Variant()
    said: dict[str, Price | None] = {"xpath": evidence.ruled_price("price_xpath")}
    if sheet.picked and variant.price:
        said[sheet.variants_source] = variant.price
    declared = {"markup": sheet.marked.price, "meta": evidence.tagged_price}
    claim = next(filter(None, declared.values()), None)
    seen = sheet.seen("price", tag.box if tag else None)
    if tag and claim and _page_overrules(sheet, claim, tag):
        said.setdefault(seen, tag.price)
    if claim and not claim.amount and shopper and not _says_free(sheet):
        declared = {}  # Shops write 0 for a price that they do not give.
    for source, price in declared.items():
        said.setdefault(source, price)
    if variant.price and tag and any(one.price and one.price.amount == tag.price.amount for one in sheet.variants):
        said[sheet.variants_source] = said.get(sheet.variants_source) or variant.price
    scripted = variant.price if sheet.variants_source == "script" and variant.price else sheet.script.own.price
    if tag and (tag.score >= price_tags.SURE - 2 or not scripted):
        said.setdefault(seen, tag.price)
    said["script"] = said.get("script") or scripted
    said["page"] = said.get("page") or (variant.price if sheet.variants_source == "page" else None)
    sheet.set("price", **{source: price and price.amount for source, price in said.items()})
    source = sheet.sources.get("price", "")
    if not (price := said.get(source)):
        return
    sheet.set("currency", **{source: price.currency})
    if not price.currency and tag:
        sheet.set("currency", page=tag.price.currency)
    sheet.lost("price", "markup" if sheet.marked.price else "meta", claim and claim.amount)
    if tag and not any(one.price.amount == price.amount for one in _current_tags(sheet)):
        sheet.lost("price", "page", tag.price.amount)
    _former(sheet, price, variant)
    _period(sheet, price)


def _period(sheet: Sheet, price: Price) -> None:
    """Where the page shows the amount both for one purchase and per month, the first is the likelier price."""
    tags = sheet.shopper.tags if sheet.shopper else []
    shown = next((one for one in tags if one.price.amount == price.amount and not one.is_former), None)
    sheet.set("price_period", markup=period_of(sheet.offered, price.amount), page=shown and shown.period)


def _current_tags(sheet: Sheet) -> list[price_tags.Tag]:
    return [one for one in sheet.shopper.tags if not one.is_former and one.score >= -2] if sheet.shopper else []


def _page_overrules(sheet: Sheet, claim: Price, tag: price_tags.Tag) -> bool:
    """A shopper pays what the page says, so markup loses if the page plainly says something else."""
    if not claim.amount:
        return True
    if claim.currency and tag.price.currency not in (None, claim.currency):
        return False
    if not tag.is_bid and any(one.price.amount == claim.amount for one in _current_tags(sheet)):
        return False
    is_a_variants = any(one.price and one.price.amount == tag.price.amount for one in sheet.variants)
    return tag.score >= price_tags.SURE and tag.has_sign and not is_a_variants


def _says_free(sheet: Sheet) -> bool:
    return any(is_free(text.words) for text in sheet.evidence.view.texts) or any(
        not tag.price.amount and tag.score > -6 for tag in (sheet.shopper.tags if sheet.shopper else ())
    )


def _former(sheet: Sheet, price: Price, variant: Variant) -> None:
    evidence, shopper = sheet.evidence, sheet.shopper
    now = next((one for one in _current_tags(sheet) if one.price.amount == price.amount), None)
    shown = price_tags.former_of(now, shopper.tags) if now and shopper else None
    is_plain = variant.price is not None and variant.price.amount == price.amount and not variant.regular_price
    if shown and is_plain and _is_a_variants(shown, sheet.variants):
        shown = None
    ruled = evidence.ruled_price("regular_price_xpath")
    tagged = evidence.meta_price("product:original_price:amount", "og:price:standard_amount", "product:price:amount")
    said = {"xpath": ruled and ruled.amount}
    for source, one in ((sheet.variants_source, variant), ("markup", sheet.marked), ("script", sheet.script.own)):
        if one.price and one.price.amount == price.amount and one.regular_price:
            said.setdefault(source, one.regular_price)
    said["page"] = shown.price.amount if shown else None
    said["meta"] = tagged.amount if tagged and sheet.sources["price"] == "meta" else None
    sheet.set("regular_price", **{source: one for source, one in said.items() if one and one > price.amount})


def _is_a_variants(tag: price_tags.Tag, variants: list[Variant]) -> bool:
    """Whether what looks like a former price is an amount of the variant that stands next on the page."""
    amounts = {one.regular_price for one in variants}
    if not price_tags.is_marked_former(tag, " ".join(box.own_names for box in tag.box.up(2))):
        amounts |= {one.price.amount for one in variants if one.price}
    return tag.price.amount in amounts


def fill_stock(sheet: Sheet) -> None:
    ruled = sheet.ruled("availability_xpath")
    shown = sheet.shopper.stock if sheet.shopper else None
    seen = sheet.seen("availability", shown and shown.box)
    said = {"xpath": ruled and (availability_of(ruled) or stock_words.stock_in(ruled.lower()) or _counted(ruled))}
    of_variants = readiest([one.availability for one in sheet.picked or sheet.variants])
    if of_variants in GONE and not all(one.availability for one in sheet.picked or sheet.variants):
        of_variants = None
    if of_variants and (sheet.picked or sheet.variants_source != "page"):
        said[sheet.variants_source] = of_variants
    claim = sheet.marked.availability or availability_of(sheet.meta("product:availability", "og:availability"))
    declared = "markup" if sheet.marked.availability else "meta"
    # Templates often say InStock for every product, while nobody prints "Sold out" by mistake.
    works = sheet.shopper and any(
        one.is_enabled and not sheet.shopper.region.is_hidden(one.box) for one in sheet.shopper.buttons
    )
    if shown and shown.is_stated and shown.state in GONE and claim and claim not in GONE:
        said.setdefault(seen, shown.state)
    if shown and shown.is_stated and shown.state == "InStock" and claim in GONE and works and not sheet.picked:
        said.setdefault(seen, shown.state)
    said[declared] = said.get(declared) or claim
    if shown and shown.is_stated:
        said.setdefault(seen, shown.state)
    said["script"] = said.get("script") or sheet.script.own.availability
    said[seen] = said.get(seen) or (shown and shown.state) or of_variants
    if not any(said.values()):
        said["script"] = script_stock(sheet.evidence.page)
    sheet.set("availability", **said)
    is_gone = sheet.values["availability"] in GONE
    for source, state in ((declared, claim), ("page", shown.state if shown and shown.is_stated else None)):
        if state and (state in GONE) != is_gone:
            sheet.lost("availability", source, state)


def fill_variants(sheet: Sheet) -> None:
    evidence, currency = sheet.evidence, sheet.values["currency"]
    ruled = [choices.choice(text, evidence.amounts_in) for text in sheet.reading.texts("variants_xpath")]
    variants = ruled or sheet.variants
    if not ruled and sheet.variants_source == "page" and sheet.values["availability"] == "InStock":
        variants = [replace(one, availability=one.availability or "InStock") for one in variants]
    plain = [one.plain() for one in variants]
    for one in plain:
        one["currency"] = one["currency"] or (currency if one["price"] is not None else None)
    sheet.set("variants", **{"xpath" if ruled else sheet.variants_source: plain})


def _counted(text: str) -> str | None:
    """The stock that a bare number of pieces means."""
    return None if not re.fullmatch(r"\d{1,9}", text) else "InStock" if int(text) else "OutOfStock"
