"""Learning which parts of a site's URLs name the visitor and not the page."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from crawlers.web.traps.notes import Notes, digest
from crawlers.web.traps.shapes import TOKEN
from crawlers.web.urls import canonical, host_of

_VARIANTS_KEPT = 6
_SLOTS_WATCHED = 64
_VALUES_NEEDED = {"token": 4, "short": 8}
_PAGES_NEEDED = {"token": 2, "short": 3}
_AGREEMENT = 4
"""How many times as often an id must have changed nothing as it has changed the page."""
_CHOICES = 4
"""A page that links to one address with this many values is offering a choice, whatever the name means elsewhere."""


def _slot(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    random = TOKEN.search(value) or (len(value) >= 5 and value.isdigit())
    return f"{'token' if random else 'short'} ?{name}", value


def _split(url: str) -> tuple[str, dict[str, str]]:
    """The URL without its slots (query values, and random-looking parts of the path), and the slots."""
    address, _, query = url.partition("?")
    slots = dict(map(_slot, query.split("&"))) if query else {}
    start = address.index("/", len("https://"))
    if match := TOKEN.search(address, start):
        slots[f"token {address[start : match.start()]}"] = match[0]
        address = f"{address[: match.start()]}*{address[match.end() :]}"
    return address, slots


def _without(url: str, ids: dict[str, str]) -> str:
    """An id in the query is dropped. One in the path cannot be, so it is given one value for the whole crawl."""
    address, _, query = url.partition("?")
    start = address.index("/", len("https://"))
    if (match := TOKEN.search(address, start)) and (value := ids.get(f"token {address[start : match.start()]}")):
        address = address[: match.start()] + value + address[match.end() :]
    query = "&".join(pair for pair in query.split("&") if _slot(pair)[0] not in ids)
    return f"{address}?{query}" if query else address


class VisitorIds:
    """A slot is an id once several of its values, at several pages, have been seen to change nothing."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._ids = lru_cache(maxsize=4096)(self._stored_ids)

    def _stored_ids(self, host: str) -> dict[str, str]:
        return self._notes.get("ids", host) or {}

    def observe(self, url: str, text: str, wording: str) -> None:
        """Compares a page, by the digests of its text and wording, with others at the same address."""
        address, slots = _split(canonical(url))
        host = host_of(url)
        if ids := self._ids(host):
            self._notes.put("fetched", _without(canonical(url), ids), value=url)
        if not slots:
            return
        variants = self._notes.get("variants", address) or []
        for other_slots, other_text, other_wording, _ in variants:
            changed = [name for name in slots | other_slots if slots.get(name) != other_slots.get(name)]
            changed = [name for name in changed if name not in ids]
            # A page may show its visitor's id, so random values need only leave the wording alone.
            loose = all(name.startswith("token") for name in changed)
            if text == other_text or (loose and wording == other_wording):
                for name in changed:
                    self._weigh(host, name, values=[slots.get(name), other_slots.get(name)], page=wording)
            elif len(changed) == 1:
                self._weigh(host, changed[0], values=[], page=None)
        self._notes.put("variants", address, value=[*variants, [slots, text, wording, url]][-_VARIANTS_KEPT:])

    def _weigh(self, host: str, name: str, values: list[str | None], page: str | None) -> None:
        evidence: dict[str, Any] = self._notes.get("slot", host, name) or {
            "for": 0,
            "against": 0,
            "values": [],
            "pages": [],
        }
        evidence["for" if page else "against"] += 1
        kind = name.partition(" ")[0]
        seen = [digest(value.encode()) for value in values if value]
        evidence["values"] = sorted({*evidence["values"], *seen})[: _VALUES_NEEDED[kind]]
        evidence["pages"] = sorted({*evidence["pages"], *([page] if page else [])})[: _PAGES_NEEDED[kind]]
        self._notes.put("slot", host, name, value=evidence)
        ids = self._ids(host)
        if (
            seen
            and len(evidence["values"]) >= _VALUES_NEEDED[kind]
            and len(evidence["pages"]) >= _PAGES_NEEDED[kind]
            and evidence["for"] >= _AGREEMENT * evidence["against"]
            and len(ids) < _SLOTS_WATCHED
        ):
            ids.setdefault(name, next(filter(None, values)))
            self._notes.put("ids", host, value=ids)

    def clean(self, urls: Sequence[str]) -> list[str]:
        """The links of one page, without known ids."""
        cleaned = [_without(url, ids) if (ids := self._ids(host_of(url))) else url for url in urls]
        if cleaned == urls:
            return cleaned
        spellings = defaultdict(set)
        for url, clean in zip(urls, cleaned, strict=True):
            spellings[clean].add(url)
        for choices in spellings.values():
            for url in choices if len(choices) >= _CHOICES else ():
                self._notes.put("choice", url, value=True)
        return [url if len(spellings[clean]) >= _CHOICES else clean for url, clean in zip(urls, cleaned, strict=True)]

    def fetched_already(self, url: str) -> bool:
        """Whether the page has been fetched under another id."""
        if not (ids := self._ids(host_of(url))) or self._notes.get("choice", url):
            return False
        clean = _without(canonical(url), ids)
        if self._notes.get("fetched", clean) not in (None, url):
            return True
        variants = self._notes.get("variants", _split(clean)[0]) or []
        return any(other != url and _without(canonical(other), ids) == clean for *_, other in variants)
