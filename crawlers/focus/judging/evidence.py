"""All that is kept of a page to judge it by, so that it can be judged again without being read again."""

from collections.abc import Container
from typing import NamedTuple

from crawlers.focus.goals.base import Assessment, Goal
from crawlers.web.mail import message_of
from crawlers.web.overviews import is_overview
from crawlers.web.own_text import drop_labelled_neighbours, own_text
from crawlers.web.page import Page
from crawlers.web.placeholders import has_only_a_title, is_placeholder
from crawlers.web.topic_lists import share_of_titles
from crawlers.web.traps.outline import record_digest
from crawlers.web.urls import canonical

OFF_TOPIC = 0.18
"""With an `about` below this, nothing that is learned could make a page relevant. Its score is final at once."""
LIST_SHARE = 0.5
"""A page with this share of its own text in links is a list of links."""
OVERVIEW = "it gives only the openings of other pages"
"""Opens the note of a page that counts as a list of links for this reason."""
PLACEHOLDER = "it only says that its text is missing or elsewhere"
"""Likewise."""
NO_TEXT = "no text"
SKETCH = 128
"""How many of a text's shingles stand for it."""
_FEW_LINKS, _ONLY_LINKS = 5, 0.8
_SHORTEST, _LONGEST = 200, 500_000
"""Bytes. Shorter texts are too often alike by chance, as those of pages with one picture each are."""


class Evidence(NamedTuple):
    about: float
    weight: float
    note: str
    vector: bytes | None
    closeness: float
    link_share: float
    """Of the page's own text; 0 if the goal does not mind."""
    address: str
    """The canonical address that the page states, or else its own."""
    sketch: bytes
    """The smallest hashes of its own text's shingles, in order. Empty if a near copy would not matter."""
    record: str = ""
    """A digest of what a goal that wants no prose found, such as JSON-LD. Pages that differ in it are no copies."""
    words: bytes = b""
    left_out: str = ""
    """Why a corpus would leave the page out: `noai`, `noindex` or `NO_TEXT`."""

    def marked(self, wishes: Container[str]) -> "Evidence":
        """With what the page asks of crawlers, which may stand in its headers."""
        wish = "noai" if "noai" in wishes else "noindex" if "noindex" in wishes else self.left_out
        return self._replace(left_out=wish)


def assessment_of(page: Page, goal: Goal) -> Assessment:
    """Only a page that could be relevant is searched for previous and next links that have nothing but a label."""
    found = goal.assess(page)
    if goal.wants_prose and may_be_relevant(found, goal) and drop_labelled_neighbours(page):
        return goal.assess(page)
    return found


def evidence_of(page: Page, goal: Goal, assessment: Assessment, extras: object = None) -> Evidence:
    """`extras` are the goal's fields for the page."""
    _, about, note, weight, vector, closeness, words = assessment
    if not goal.wants_prose:
        return Evidence(about, weight, note, vector, closeness, 0.0, _address(page), b"", record_digest(extras))
    sketch = _sketch(own_text(page).text) if about else b""
    link_share, address, left_out = _link_share(page), _address(page), ""
    if link_share < LIST_SHARE and may_be_relevant(assessment, goal):
        if lack := OVERVIEW if is_overview(page) else PLACEHOLDER if is_placeholder(page) else "":
            link_share, note = 1.0, "; ".join(filter(None, (lack, note)))
            sketch = b""  # A post is no copy of the list that shows it.
        elif (share := share_of_titles(page)) >= LIST_SHARE:
            link_share = share
        elif ">" in own_text(page).text and (message := message_of(page)):
            sketch = _sketch(message.own_words)  # A reply is no copy of the message that it quotes.
        if lack == PLACEHOLDER:  # Nor is a page a copy of a redirect to it.
            address = canonical(page.url)
        left_out = NO_TEXT if has_only_a_title(own_text(page)) else ""
    return Evidence(about, weight, note, vector, closeness, link_share, address, sketch, "", words, left_out)


def may_be_relevant(assessment: Assessment, goal: Goal) -> bool:
    """Whether the page could count as found, whatever is learned from the others."""
    return assessment.about >= (goal.relevant if assessment.vector is None else OFF_TOPIC)


def _link_share(page: Page) -> float:
    own = own_text(page)
    if len(page.links) < _FEW_LINKS:  # A short note with a few links is no list.
        return own.link_share if own.link_share >= _ONLY_LINKS else 0.0
    # A table of contents is left out of the own text as a menu is, and a page that has no more keeps only its headings.
    return 1.0 if own.headings and own.text == "\n".join(own.headings) else own.link_share


def _address(page: Page) -> str:
    stated = page.canonical_url
    # Some templates name the front page as every page's address. A real copy of it is known by its text.
    if stated is None or (stated.count("/") == 3 and stated.endswith("/")):
        return canonical(page.url)
    return canonical(stated)


def _sketch(text: str) -> bytes:
    """A shingle is 16 bytes, which suits scripts with and without spaces."""
    import numpy as np

    data = text[:_LONGEST].encode(errors="replace")
    if len(data) < _SHORTEST:
        return b""
    windows = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    mixed = windows[:-8] * np.uint64(0x9E3779B97F4A7C15)
    mixed = ((mixed ^ (mixed >> np.uint64(29))) + windows[8:]) * np.uint64(0xBF58476D1CE4E5B9)
    hashes = np.sort((mixed >> np.uint64(32)).astype("<u4"))
    return bytes(hashes[np.append(True, hashes[1:] != hashes[:-1])][:SKETCH].tobytes())
