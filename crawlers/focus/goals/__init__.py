"""What a focused crawl is looking for. Importing this package loads no heavy library."""

from crawlers.focus.goals.base import Goal
from crawlers.focus.goals.keywords import KeywordGoal

__all__ = ["Goal", "KeywordGoal"]
