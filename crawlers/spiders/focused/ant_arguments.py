"""AntSpider's arguments."""

from collections.abc import Sequence
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from crawlers.core.arguments import LinkArguments
from crawlers.errors import InputError
from crawlers.focus.goals import Goal
from crawlers.focus.query import query_terms
from crawlers.spiders.focused.goal_arguments import GoalArguments


class AntArguments(LinkArguments, GoalArguments):
    goal_required: ClassVar[bool] = False
    adjustable: ClassVar[frozenset[str]] = frozenset({"ants", "iterations", "top"})

    max_pages: int | None = Field(100, ge=1, description="The most requests to send, not counting robots.txt.")
    query: str | None = Field(
        None, description='Goal: pages about these words and "quoted phrases". `-word` counts against.'
    )
    scorer: Literal["page", "dictionary", "keywords"] | None = Field(
        None, description="How words score a page. Default: `page` for a query and `keywords` for keywords."
    )
    suffix: str = Field("/", description="Follow only links whose path starts with this, such as `/wiki/`.")
    ants: int = Field(10, ge=1, le=1000, description="How many ants walk, and so the most pages fetched at once.")
    iterations: int = Field(
        300, ge=1, description="The most cycles. No page deeper than `iterations` times `steps` is reached."
    )
    steps: int = Field(1, ge=1, le=1000, description="How much longer a walk may be in each cycle than in the last.")
    trail_coefficient: float = Field(0.1, ge=0, le=1, description="The share of a trail that is kept after a cycle.")
    initial_trail: float = Field(
        0.5, gt=0, description="The trail of an unmarked link. The lower, the more one ant counts."
    )
    trails: bool = Field(True, description="Lay trails. Without them, ants go by the promise of links alone.")
    keep_pages: bool = Field(True, description="Keep each page's HTML in its item, as `raw_content`.")
    seed: int = Field(0, ge=0, description="The random seed: the same one gives the same pages.")
    top: int = Field(20, ge=0, description="How much of the ranking to print at the end.")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not self.start_urls:
            raise InputError("-a start_urls=... is required: URLs, or a file with one per line")
        if not self.goals_given():
            raise InputError(
                'say what to look for: -a query="...", or topic, like, keywords, classifier, forms, schema_type or goal'
            )
        if self.suffix.startswith(("http://", "https://")):
            raise InputError("suffix is the start of a path, such as /wiki/, and not a URL")
        if not self.terms() and (self.scorer or self.expand):
            raise InputError(f"{'scorer' if self.scorer else 'expand'} has no effect without query or keywords")
        if self.scorer in ("page", "dictionary") and (self.topic or self.like or self.embeddings):
            raise InputError(
                f"scorer={self.scorer} goes by words alone, so it has no use for topic, like or embeddings"
            )
        return self

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if not self.trails:
            unused |= dict.fromkeys(("trail_coefficient", "initial_trail"), "with trails=0")
        return unused

    def goals_given(self) -> list[str]:
        return ["query"] * (self.query is not None) + super().goals_given()

    def terms(self) -> list[str]:
        return list(self.keywords or ()) if self.query is None else query_terms(self.query)

    def _goal(self, fetched: Sequence[Sequence[str]]) -> Goal:
        from crawlers.focus.ants.scorers import word_goal

        if self.query is None and self.scorer in (None, "keywords"):
            return super()._goal(fetched)
        return word_goal(self.terms(), self.scorer or "page", self.expand)
