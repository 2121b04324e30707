"""The product's title, brand, description, colours, sizes, breadcrumbs, rating and pictures."""

import re

from crawlers.catalog.fields.sheet import NO_MARKUP, Sheet
from crawlers.catalog.pictures import Picture, distinct
from crawlers.catalog.storefront import codes, details, gallery, words
from crawlers.catalog.text import one_line
from crawlers.web.urls import resolve


def fill_names(sheet: Sheet) -> None:
    offered, meta, script, region = sheet.offered, sheet.meta, sheet.script, sheet.region
    evidence, heading = sheet.evidence, sheet.shopper.title if sheet.shopper else None
    tagged = meta("og:title") if evidence.is_tagged or evidence.tagged_price or not heading else None
    titles = {"xpath": sheet.ruled("title_xpath"), "markup": offered.text("name"), "meta": tagged}
    titles |= {"page": heading} if heading or not script.own.name else {"script": script.own.name}
    sheet.set("title", **{source: one_line(text or "") for source, text in titles.items()})
    if not sheet.values["title"]:
        sheet.set("title", page=evidence.page.title)
    shown = (text for text, _, is_apart in codes.labelled(region, words.BRAND) if is_apart) if region else iter(())
    sheet.set(
        "brand",
        xpath=sheet.ruled("brand_xpath"),
        markup=offered.text("brand", "manufacturer"),
        meta=meta("product:brand", "og:brand"),
        script=script.brand,
        page=next((text for text in shown if len(text) <= 40 and not text.endswith(":")), None),
    )
    sheet.set(
        "description",
        xpath=sheet.ruled("description_xpath", "\n"),
        markup=offered.text("description"),
        meta=meta("og:description"),
        script=script.description,
        page=region
        and (details.find_description(region) or details.summarised_text(region, meta("description") or "")),
    )
    for name in ("color", "size"):
        listed = ", ".join(dict.fromkeys(filter(None, (getattr(one, name) for one in sheet.picked or sheet.variants))))
        said = {
            "xpath": sheet.ruled(f"{name}_xpath", ", "),
            "markup": offered.choices(name),
            "meta": meta(f"product:{name}"),
        }
        sheet.set(name, **said | {sheet.variants_source: said.get(sheet.variants_source) or listed})
    ruled = [step for text in sheet.reading.texts("breadcrumbs_xpath") for step in re.split(r"\n|\s[/>›»]\s", text)]
    sheet.set("breadcrumbs", xpath=ruled, markup=_marked_trail(sheet), page=region and details.find_breadcrumbs(region))


def _marked_trail(sheet: Sheet) -> list[str]:
    subjects = sheet.evidence.markup.subjects
    for trail in (*subjects, *(inner for thing in subjects for inner in thing.things("breadcrumb"))):
        if "breadcrumblist" in trail.types:
            steps = sorted(trail.things("itemlistelement"), key=lambda step: _number(step.text("position")) or 0)
            names = (
                step.text("name") or next((one.text("name") for one in step.things("item")), None) for step in steps
            )
            return [name for name in names if name]
    return []


def fill_rating(sheet: Sheet) -> None:
    rated = next(iter(sheet.offered.product.things("aggregaterating")), NO_MARKUP.product)
    value, best = _number(rated.text("ratingvalue")), _number(rated.text("bestrating")) or 5
    sheet.set(
        "rating",
        xpath=_number(sheet.ruled("rating_xpath")),
        markup=round(value * 5 / best, 2) if value and value <= best else None,
        page=sheet.region and details.find_rating(sheet.region),
    )
    sheet.set(
        "rating_count",
        xpath=_count(sheet.ruled("rating_count_xpath")),
        markup=_count(rated.text("ratingcount", "reviewcount")),
    )


def fill_pictures(sheet: Sheet) -> list[Picture]:
    reading, base = sheet.reading, sheet.evidence.page.base_url
    things = (sheet.offered.product, *sheet.offered.variants)
    tagged = resolve(sheet.meta("og:image") or "data:", base)
    main, ruled = reading.pictures("mainimageurl_xpath")[:1], reading.pictures("imageurl_xpath")
    said = {
        "xpath": ruled,
        "markup": [Picture(url) for thing in things for url in thing.urls("image", base)],
        "meta": [Picture(tagged)] if tagged else [],
        "script": [Picture(url) for url in sheet.script.images],
    }
    if sheet.region and not (ruled or said["markup"] or (tagged and sheet.evidence.is_tagged)):
        said = {"page": gallery.find_pictures(sheet.region, base)} | said
    source = next((source for source, found in said.items() if found), "xpath")
    pictures = distinct([*main, *said[source]])
    if sheet.region and not main and source in ("markup", "meta") and len(pictures) == 1:
        pictures += gallery.rest_of_gallery(sheet.region, base, pictures[0])
    sheet.set("main_image", **{"xpath" if main else source: pictures[0].url if pictures else None})
    return pictures


def _number(text: str | None) -> float | None:
    match = re.search(r"\d{1,9}(?:[.,]\d{1,9})?", text or "")
    return float(match[0].replace(",", ".")) if match else None


def _count(text: str | None) -> int | None:
    match = re.search(r"\d{1,9}(?:[ ,.]\d{3}){0,3}", text or "")
    return int(re.sub(r"\D", "", match[0])) if match else None
