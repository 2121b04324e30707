"""For a spider of the user's own: its items, and how often each field is filled."""

from collections import Counter

from crawlers.report.cards import MAX_BARS, MAX_ROWS, Bars, Figure, Section, Source, clip, filled, part, table


def section(source: Source) -> Section:
    fields, rows, read = Counter[str](), [], 0
    for read, item in enumerate(source.items(), 1):
        fields.update(name for name, value in item.items() if is_filled(value))
        if read <= MAX_ROWS:
            rows.append([(clip(item.get("title") or item.get("url") or f"item {read}"), str(item.get("url", "")))])
    total = source.counts["items"]
    cards = [
        table("Items", [("Item", "link")], rows, wide=False, partial=part(MAX_ROWS, total, "items")),
        Bars(
            title="How often each field is filled",
            partial=f"{source.items_note} {part(MAX_BARS, len(fields), 'fields', 'The top')}".strip(),
            groups={"": filled(fields.most_common(MAX_BARS), read)},
        ),
    ]
    return Section([Figure("items", total)], cards)


def is_filled(value: object) -> bool:
    return value not in (None, "", [], {})
