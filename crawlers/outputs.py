"""What a spider's callback may yield. All that one page yields is committed together, or not at all."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from crawlers.db.sqlite import Save as Save
from crawlers.web.urls import canonical, host_of

URGENT = 1e9
"""Tasks at this priority (seeds, redirects, retries) go before any that a spider's policy chooses."""


@dataclass(slots=True)
class Task:
    """A URL to fetch, once in the whole crawl."""

    url: str
    """As `crawlers.web.urls.resolve` gives it."""
    kind: str = "page"
    """The response goes to the spider's `parse_<kind>`. One URL may be fetched once for each kind."""
    data: dict[str, Any] = field(default_factory=dict)
    """The spider's own notes, as JSON values."""
    priority: float = 0.0
    """Higher goes first; equals go in order of arrival."""
    depth: int = 0
    parent: str | None = None
    """The page that led here. A task without one is a seed."""
    name: str | None = None
    """Tells tasks apart in place of the URL, where that does not (a POST, a copy of a crawl)."""
    via: tuple[str, ...] = ()
    """The URLs that redirected here, first to last."""
    attempts: int = 0

    @property
    def key(self) -> bytes:
        text = f"{self.kind} {self.name or canonical(self.url)}"
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def asked(self) -> str:
        """The URL as it was found or named, before any redirect."""
        return self.via[0] if self.via else self.url

    def redirected(self, url: str) -> "Task":
        name = self.name and f"{self.name} {url}"
        return replace(self, url=url, name=name, via=(*self.via, self.url), priority=URGENT, attempts=0)


class Count(NamedTuple):
    """Adds to one of the run's counters, which last across resumes."""

    name: str
    amount: int = 1


class Missed(NamedTuple):
    """A line for `failed.csv` about something that is not the current task, or only a part of it."""

    url: str
    reason: str


class Skipped(NamedTuple):
    """A line for `skipped.csv`: a link, or the current page, that a rule left out."""

    url: str
    rule: str
    found_on: str | None = None
    """Default: the current page."""


class CopyOf(NamedTuple):
    """The current page shows the item that another gave, so that `refresh` knows the item at both addresses."""

    url: str


class Gap(NamedTuple):
    """The current page's item lacks what another page should have added, so `refresh` keeps a version that has it."""

    url: str


AddressState: TypeAlias = Literal["stored", "read", "failed", "skipped", "waiting"]


class Seen(NamedTuple):
    """Accounts for an address that is no task, such as an image or a link that waits in a spider's own queue."""

    url: str
    state: AddressState
    found_on: str | None = None
    """Default: the current page."""


Item: TypeAlias = dict[str, Any]


class Revised(NamedTuple):
    """A later version of a stored item, which replaces the one with the same `url` and that page's failures."""

    item: Item


Output: TypeAlias = Task | Item | Count | Save | Missed | Skipped | CopyOf | Gap | Seen | Revised
