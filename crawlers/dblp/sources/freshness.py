"""How long what was read from dblp is used again without asking."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from crawlers.dblp.database import Settings
from crawlers.errors import InputError

_DAY = 86_400


@dataclass(frozen=True)
class Freshness:
    """Ages in seconds."""

    person: float = 30 * _DAY
    index: float = 30 * _DAY
    any_volume: float | None = None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        given = {
            field: _age(name, value)
            for field, suffix in (("person", "PERSON"), ("index", "JOURNAL_LIST"), ("any_volume", "JOURNAL"))
            if (value := settings.get(name := f"DBLP_CRAWLER_MAX_CACHE_DAYS_{suffix}")) not in (None, "")
        }
        return cls(**given)

    def volume(self, year: int | None) -> float:
        """Unless the user says otherwise, a volume is kept for ever once it is too old to be still growing."""
        if self.any_volume is not None:
            return self.any_volume
        return math.inf if year is not None and year < datetime.now(UTC).year - 1 else self.index


def _age(name: str, value: str | float) -> float:
    try:
        days = float(value)
    except ValueError:
        days = math.nan
    if math.isnan(days):
        raise InputError(f"{name} must be a number of days, or -1 for ever, not {value!r}")
    return math.inf if days < 0 else days * _DAY
