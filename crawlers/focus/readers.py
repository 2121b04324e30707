"""The focused spiders' readers. Each gives None for a response that is no page, nor a file that it reads."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from scrapy.http import TextResponse

from crawlers.errors import Unusable
from crawlers.focus.anchors import Anchors
from crawlers.focus.corpus import FIELDS, file_fields, text_fields
from crawlers.focus.goals import Goal
from crawlers.focus.goals.custom import CustomGoal
from crawlers.focus.goals.extraction import Extracted, Extractor
from crawlers.focus.judging.evidence import LIST_SHARE, Evidence, assessment_of, evidence_of, may_be_relevant
from crawlers.processes.limits import is_confined
from crawlers.web.documents import Document
from crawlers.web.files import FilePage, format_of, page_of
from crawlers.web.own_text import own_text
from crawlers.web.page import Page, is_html
from crawlers.web.responses import not_a_page
from crawlers.web.traps.outline import Outline

LIKELY_FROM = "likely_relevant_from"
"""In a response's meta: the `about` from which a page will probably be relevant, so that its text is read at once."""
SCORES_ANCHORS = "scores_anchors"
"""In a response's meta: whether the crawl has a use for the closeness of the page's anchors to the topic."""
_LONGEST_EXAMPLE = 100_000


@dataclass(frozen=True)
class FocusedPage:
    outline: Outline
    is_plain_text: bool
    score: float = 0.0
    extras: dict[str, Any] = field(default_factory=dict)
    """The goal's fields for the item of a relevant page."""
    extracted: Extracted = field(default_factory=lambda: Extracted({}, None))
    evidence: Evidence | None = None
    """What a goal's page is judged by. `score` is what the way to it earns."""
    source: str | None = None
    """The text of a file that is no web page."""
    corpus: dict[str, Any] | None = None
    """The `corpus_fields` of a web page that may well be relevant."""
    closeness: dict[str, float] | None = None
    """That of its anchors to the topic, by their text."""


class GoalReader:
    """Pickled as the way to make its goal, which may hold a model or a user's code."""

    def __init__(self, make_goal: Callable[[], Goal], for_ants: bool = False) -> None:
        self._made_from = make_goal, for_ants
        self.goal = make_goal()
        self.runs_user_code = isinstance(self.goal, CustomGoal)
        self._anchors = Anchors(texts_only=for_ants)

    def __reduce__(self) -> tuple[Any, ...]:
        return GoalReader, self._made_from

    def __call__(self, document: Document) -> FocusedPage | None:
        if (page := page_of(document.response, document.url)) is None:
            return None
        found = assessment_of(page, self.goal)
        extras = self.goal.extras(page) if may_be_relevant(found, self.goal) else {}
        evidence = evidence_of(page, self.goal, found, extras)
        outline, corpus = Outline(page, evidence.record), None
        source = page.source if isinstance(page, FilePage) else None
        is_plain_text = isinstance(page, FilePage) and (page.format == "text" or page.url.endswith(".txt"))
        extras = extras | file_fields(page)
        if is_confined():
            outline.read_ahead = self._anchors.read_ahead(page.url, outline.links)
            is_likely = may_be_relevant(found, self.goal) and evidence.link_share < LIST_SHARE
            if found.vector is not None:
                is_likely &= found.about >= document.meta.get(LIKELY_FROM, 0)
            if is_likely and source is None and extras.keys().isdisjoint(FIELDS):
                with suppress(Unusable):  # The page may turn out not to need it.
                    corpus = text_fields(page)
        anchors = (link.text for link in outline.links)
        closeness = self.goal.closeness_of(anchors) if document.meta.get(SCORES_ANCHORS) else None
        return FocusedPage(
            outline,
            is_plain_text,
            found.reward,
            extras,
            evidence=evidence,
            source=source,
            corpus=corpus,
            closeness=closeness,
        )


def read_example(document: Document) -> tuple[str, str, str]:
    """The title, own text and stated language of a page that `like` names."""
    if (page := page_of(document.response, document.url)) is None:
        raise not_a_page(document.response)
    if not (text := own_text(page).text):
        raise Unusable("no text")
    return page.title, text[:_LONGEST_EXAMPLE], page.language


@dataclass(frozen=True)
class ExtractionReader:
    """It leaves the score at 0, since only the crawl knows which items are new."""

    extractor: Extractor
    runs_user_code = True

    def __call__(self, document: Document) -> FocusedPage | None:
        response = document.response
        if not isinstance(response, TextResponse) or format_of(response, document.url) == "pdf":
            return None
        page = Page(document.url, response.text) if is_html(response) else page_of(response, document.url)
        if page is None:
            return None
        Outline(page)  # a page past a limit fails before the user's code sees it
        extracted = self.extractor(response)
        return FocusedPage(Outline(page, extracted.items), not is_html(response), extracted=extracted)
