"""BlogSpider and ProductSpider: the posts or products, and how often each field is filled."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crawlers.db.sqlite import has_table
from crawlers.outputs import Item
from crawlers.report.cards import (
    MAX_BEHIND,
    MAX_ROWS,
    Bars,
    Card,
    Column,
    Row,
    Section,
    Source,
    Tally,
    clip,
    counted,
    figure,
    filled,
    part,
    table,
)
from crawlers.report.items import is_filled, shown_part
from crawlers.runs.history import unpacked, written
from crawlers.web.urls import host_of

_PRODUCT_FIELDS = (
    *("title", "price", "currency", "availability", "brand", "description", "product_id", "gtin"),
    *("color", "size", "variants", "rating", "main_image", "images"),
)
_POST_FIELDS = ("title", "text", "date", "author", "tags", "images")
_PRODUCT_COLUMNS: list[Column] = [
    ("Product", "link"),
    ("Price", "money"),
    ("Currency", "text"),
    ("Stock", "text"),
    ("Brand", "text"),
    ("Id", "text"),
    ("Variants", "number"),
]
_POST_COLUMNS: list[Column] = [
    ("Post", "link"),
    ("Date", "text"),
    ("Author", "text"),
    ("Words", "number"),
    ("Images", "number"),
]
_OF_A_SALE = ("price", "currency", "availability")
_VERSIONS = """
SELECT i.url, c.time, c.item FROM changes c JOIN known_items i ON i.id = c.item_id
WHERE i.gone_at IS NULL AND i.id IN (SELECT item_id FROM changes GROUP BY item_id HAVING count(*) > 1) ORDER BY c.id
"""


def section(source: Source, *, is_shop: bool) -> Section:
    noun, fields = ("product", _PRODUCT_FIELDS) if is_shop else ("post", _POST_FIELDS)
    sites, lacking, title = Tally(), defaultdict[str, list[str]](list), f"{noun.capitalize()}s"
    have, histories = Counter[str](), _price_histories(source) if is_shop else {}

    def rows() -> Iterator[Row]:
        for number, item in enumerate(source.items()):
            sites.add(host_of(url := item["url"]), url)
            for name in fields:
                if is_filled(item.get(name)):
                    have[name] += 1
                elif len(lacking[name]) < MAX_BEHIND:
                    lacking[name].append(url)
            if number < MAX_ROWS:
                yield _product(item, histories.get(url, [])) if is_shop else _post(item)

    total, every = source.counts["items"], rows()
    listed = table(
        title, _PRODUCT_COLUMNS if is_shop else _POST_COLUMNS, every, partial=part(MAX_ROWS, total, f"{noun}s")
    )
    for _ in every:
        pass
    cards: list[Card] = [
        listed,
        Bars(
            title="How often each field is filled",
            partial=source.items_note,
            groups={"": filled([(name, have[name]) for name in fields], sites.total(), lacking)},
        ),
        counted(f"{title} by site", sites, "sites", partial=source.items_note),
    ]
    counts = source.counts
    return Section(
        [figure(total, noun, title), figure(counts["images"], "image"), figure(counts["pages"], "page")], cards
    )


def _post(item: Item) -> Row:
    words = len((item.get("text") or "").split())
    cells = [(clip(item.get("title")), item["url"]), clip(item.get("date"))[:10], clip(item.get("author"), 80)]
    return Row([*cells, words, len(item["images"])], _opened(item))


def _product(item: Item, history: list[Item]) -> Row:
    unit = (
        f"{item.get('currency') or ''} per {period}" if (period := item.get("price_period")) else item.get("currency")
    )
    texts = [clip(text, 80) for text in (unit, *map(item.get, ("availability", "brand", "product_id")))]
    cells = [(clip(item.get("title")), item["url"]), item.get("price"), *texts, len(item.get("variants") or ()) or None]
    first = {name: item.get(name) for name in ("price", "regular_price", "currency", "price_period", "availability")}
    return Row(cells, _opened(first | {"price history": history} | item))


def _opened(item: Item) -> Item:
    images = [{name: image.get(name) for name in ("url", "description", "path")} for image in item["images"]]
    return shown_part(item | {"images": images})


def _price_histories(source: Source) -> dict[str, list[Item]]:
    """For each product that has changed, its price and stock from each time that they differed."""
    histories = defaultdict[str, list[Item]](list)
    for url, time, packed in source.db.execute(_VERSIONS) if has_table(source.db, "changes") else ():
        item = unpacked(packed) or {"availability": "gone"}
        sale, history = {name: item.get(name) for name in _OF_A_SALE}, histories[url]
        if not history or not sale.items() <= history[-1].items():
            history.append({"from": f"{written(time)[:16].replace('T', ' ')} UTC", **sale})
    return histories
