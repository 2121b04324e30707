"""All that came of one task, gathered for a single commit."""

from dataclasses import dataclass, field
from typing import Any

from crawlers.frontier.base import Settlement
from crawlers.outputs import Count, Item, Missed, Save, Seen, Skipped, Task


@dataclass(slots=True)
class Outcome(Settlement):
    status: int | None = None
    passed_over: bool = False
    """The spider did not want it after all."""
    target: Task | None = None
    """The task for where it redirected to."""
    redirect: str | None = None
    is_missing: bool = False
    """The server said that there is no such page."""
    canonical: str | None = None
    """The address that the page names as its own. Read only in a refreshed crawl."""
    is_blank: bool = False
    """The response gave no item, and showed nothing of the page. Noted only in a refreshed crawl."""
    copy_of: str | None = None
    gaps: list[str] = field(default_factory=list)
    """The further pages of its item that could not be read."""
    revised: str | None = None
    """The URL of the stored item that this outcome's item replaces."""
    items: list[Item] = field(default_factory=list)
    lines: list[bytes] = field(default_factory=list)
    """The items as JSON."""
    counts: list[Count] = field(default_factory=list)
    saves: list[Save] = field(default_factory=list)
    missed: list[Missed] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    seen: list[Seen] = field(default_factory=list)
    unprocessed: list[Any] = field(default_factory=list)
    """Items that have not passed the user's pipelines yet."""
    item_error: Exception | None = None
    """The first error by which an item was lost."""
    has_plain_items: bool = True
    """Whether its dicts hold JSON values alone, as those of `parse_<kind>` do."""
    nofollow: bool = False
    """Whether the page's links are to be left alone."""
    marks: dict[str, bool] = field(default_factory=dict)
    """What the page says of itself, such as `noindex`, to be noted in its items."""
    requests: int = 0
    request_keys: set[bytes] = field(default_factory=set)

    @property
    def page(self) -> str | None:
        """The URL of the page that it came from."""
        return self.task.url if self.task else self.revised

    @property
    def empty(self) -> bool:
        return not (self.items or self.found or self.counts or self.saves or self.missed or self.skipped or self.seen)
