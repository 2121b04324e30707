"""The search index that Sphinx and MkDocs publish with a site. It says which pages hold which words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import chain
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import quote

import orjson
import Stemmer  # type: ignore[import-not-found]

from crawlers.errors import Unusable
from crawlers.focus.goals.keywords import NEGATIVE_WEIGHT, share_of
from crawlers.focus.goals.phrases import WORD, fold
from crawlers.focus.goals.terms import MOST_MENTIONS, Terms, use_of
from crawlers.focus.goals.wording import Wording, stem
from crawlers.focus.query import STOP_WORDS
from crawlers.web.documents import Document
from crawlers.web.page import Page
from crawlers.web.urls import origin_of, resolve

SPHINX, MKDOCS = "searchindex.js", "search/search_index.json"
"""Where each keeps its index, from the site's root."""
MAX_ENTRIES = 2000
"""The best pages of one index that become links."""
PASSING = 0.4
"""What a word counts for on a page that seems to hold it only in passing."""
_CHANCE = 2.0
"""How much likelier a chance mention is taken to be than if words were spread evenly."""

Uses: TypeAlias = dict[str, float]
"""For each word that a page holds: from 0 if it does so in passing, to 1 if it seems to be about it."""

_SCRIPTS = {
    SPHINX: r"_static/(?:documentation_options|doctools)\.js",
    MKDOCS: r"(?:search/main|assets/javascripts/bundle\.\w+\.min)\.js",
}
_SOURCES = {name: re.compile(rf"(.*/){script}(?:\?.*)?") for name, script in _SCRIPTS.items()}
_MARKS = (b"_static/doc", b"search/main.js", b"assets/javascripts/bundle.")
_STRING_OR_BARE_KEY = re.compile(rb'"(?>[^"\\]++|\\.)*+"|(\w++)(?=:)')
_TAG = re.compile(r"<[^<>]*>")


class SearchIndex(NamedTuple):
    url: str
    language: str
    has_folders: bool
    """Whether the site's pages are at `name/`, and not at `name.html`."""


class Entry(NamedTuple):
    url: str
    title: str
    score: float
    """By the goal's words that the page holds."""


def root_of(url: str) -> str | None:
    """The folder whose pages the index at this address covers."""
    return next((url.removesuffix(name) for name in _SCRIPTS if url.endswith(f"/{name}")), None)


def may_have_index(body: bytes) -> bool:
    return any(mark in body for mark in _MARKS)


def index_of(document: Document) -> SearchIndex | None:
    """The index that the page's own scripts would load for a search."""
    page = Page(document.url, document.response.text)
    for node in page.tree.css("script[src]"):
        source = resolve(node.attrs.get("src") or "", page.base_url) or ""
        for name, pattern in _SOURCES.items():
            if (found := pattern.fullmatch(source)) and origin_of(source) == origin_of(page.url):
                own = [link.url for link in page.links if link.url.startswith(found[1])]
                has_folders = sum(url.endswith("/") for url in own) > sum(url.endswith(".html") for url in own)
                return SearchIndex(found[1] + name, page.language, has_folders)
    return None


@dataclass(frozen=True)
class IndexReader:
    """Gives the pages that hold any of the words, best first."""

    index: SearchIndex
    words: Sequence[str]
    avoid: Sequence[str] = ()

    def __call__(self, document: Document) -> list[Entry]:
        root = root_of(self.index.url) or ""
        read = self._sphinx if self.index.url.endswith(SPHINX) else self._mkdocs
        try:
            entries = [
                Entry(url, " ".join(unescape(_TAG.sub("", title)).split()), score)
                for path, title, uses in read(document.response.body)
                if (score := self._score(uses)) > 0 and (url := resolve(path or ".", root))
            ]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Unusable("not a search index: it is not as Sphinx or MkDocs writes it") from None
        return sorted(entries, key=lambda entry: -entry.score)[:MAX_ENTRIES]

    def _score(self, uses: Uses) -> float:
        def share(words: Sequence[str]) -> float:
            held = sum(PASSING + (1 - PASSING) * uses[word] for word in words if word in uses)
            return share_of(held, len(words)) if held else 0.0

        return share(self.words) - NEGATIVE_WEIGHT * share(self.avoid)

    def _sphinx(self, body: bytes) -> Iterator[tuple[str, str, Uses]]:
        """It has no counts. So a word tells as far as a page of that length is unlikely to hold it by chance."""
        source = body[body.index(b"{") : body.rindex(b"}") + 1]
        if not source.startswith(b'{"'):  # Before Sphinx 5, keys have no quotes.
            source = _STRING_OR_BARE_KEY.sub(lambda found: b'"%s"' % found[1] if found[1] else found[0], source)
        index = orjson.loads(source)
        lengths = Counter(chain.from_iterable(map(_numbers, index["terms"].values())))
        total, uses = lengths.total() or 1, defaultdict[int, Uses](dict)
        for word in (*self.words, *self.avoid):
            headed = self._pages_with(word, index["titleterms"])
            holding = self._pages_with(word, index["titleterms"], index["terms"])
            for number in holding:
                unlikely = math.exp(-_CHANCE * len(holding) * lengths[number] / total)
                uses[number][word] = 1.0 if number in headed else unlikely
        for number in sorted(uses):
            name = quote(index["docnames"][number])
            folder = f"/{name}".removesuffix("/index")[1:]
            path = (folder and f"{folder}/") if self.index.has_folders else f"{name}.html"
            yield path, index["titles"][number], uses[number]

    def _pages_with(self, phrase: str, *tables: dict[str, Any]) -> set[int]:
        """Those that hold each of its words. For English, Sphinx has used two stemmers."""
        language, pages = self.index.language.lower().partition("-")[0] or "en", []
        for word in WORD.findall(fold(phrase)):
            stems = {word, stem(word, language), Stemmer.Stemmer("porter").stemWord(word)}
            found = [table[each] for table in tables for each in stems if each in table]
            if word not in STOP_WORDS:
                pages.append({number for each in found for number in _numbers(each)})
        return set.intersection(*pages) if pages else set()

    def _mkdocs(self, body: bytes) -> Iterator[tuple[str, str, Uses]]:
        """It has the text of each section, after an entry for the section's page."""
        terms, sections = Terms([*self.words, *self.avoid]), defaultdict[str, list[dict[str, str]]](list)
        for section in orjson.loads(body)["docs"]:
            sections[section["location"].partition("#")[0]].append(section)
        for path, parts in sections.items():
            text = unescape(_TAG.sub(" ", " | ".join(f"{part['title']} | {part['text']}" for part in parts)))
            mentions = terms.mentions(Wording(text, self.index.language), MOST_MENTIONS)
            yield path, parts[0]["title"], {word: use_of(count, text) for word, count in mentions.items()}


def _numbers(pages: int | list[int]) -> list[int]:
    return pages if isinstance(pages, list) else [pages]
