"""A focused crawl's relevant, distinct pages with their text, best first."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain

from scrapy.http import HtmlResponse

from crawlers.errors import InputError, Unusable
from crawlers.focus.corpus import corpus_fields
from crawlers.outputs import Item
from crawlers.runs.items import with_clean_url
from crawlers.runs.reader import RunReader
from crawlers.utils import jsontext
from crawlers.utils.words import plural
from crawlers.web.placeholders import is_only_a_title
from crawlers.web.wishes import NOTED, wishes_of

COLUMNS = ("url", "title", "text", "language", "published", "score")
_NO_TEXT = "no text"


class Corpus:
    """The rows wait in a temporary database, so that memory does not grow with the run. Close it after use."""

    def __init__(self, run: RunReader, columns: Sequence[str] = COLUMNS) -> None:
        self.left_out = Counter[str]()
        self.fields = dict.fromkeys(COLUMNS)
        """All that could be chosen as columns."""
        self._db = sqlite3.connect("", check_same_thread=False)
        try:
            self._fill(run, columns)
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Item]:
        for (row,) in self._db.execute("SELECT row FROM rows ORDER BY rank"):
            yield jsontext.loads(row)

    def close(self) -> None:
        self._db.close()

    def notes(self) -> list[str]:
        wished = sum(number for why, number in self.left_out.items() if why != _NO_TEXT)
        each = ", ".join(f"{self.left_out[wish]:,} {wish}" for wish in NOTED if self.left_out[wish])
        lines = [f"Left out {plural(wished, 'relevant page')} marked noindex or noai ({each})."] if wished else []
        if empty := self.left_out[_NO_TEXT]:
            lines.append(f"Left out {plural(empty, 'relevant page')} with no stored text, or none but a title.")
        return lines

    def _fill(self, run: RunReader, columns: Sequence[str]) -> None:
        wanted = {page.url: (rank, page) for rank, page in enumerate(run.pages()) if page.relevant}
        self._db.execute("CREATE TABLE rows (rank INTEGER PRIMARY KEY, row BLOB)")
        outcomes = dict.fromkeys(wanted, _NO_TEXT)
        keeps_pages = False
        for item in map(with_clean_url, chain(run.items_of_other_workers(), run.items())):
            if (url := item.get("url")) not in wanted:
                continue
            rank, page = wanted[url]
            keeps_pages = keeps_pages or "raw_content" in item or "text" in item
            try:
                outcomes[url] = _wish(item) or ("" if _has_text(fields := corpus_fields(item)) else _NO_TEXT)
            except Unusable:
                outcomes[url] = _NO_TEXT
            if outcomes[url]:
                self._db.execute("DELETE FROM rows WHERE rank = ?", (rank,))
                continue
            row = item | fields | page._asdict() | {"score": round(page.score, 4)}
            self.fields |= dict.fromkeys(row)
            self._db.execute(
                "REPLACE INTO rows VALUES (?, ?)", (rank, jsontext.dumps({n: row.get(n) for n in columns}))
            )
        if wanted and not keeps_pages:
            raise InputError(f"the items of {run.folder} hold no pages, so it has no corpus; export them as they are")
        self.left_out.update(filter(None, outcomes.values()))


def corpus_rows(run: RunReader) -> Iterator[Item]:
    with closing(Corpus(run)) as corpus:
        yield from corpus


def _has_text(fields: Item) -> bool:
    return not is_only_a_title(fields.get("text") or "")


def _wish(item: Item) -> str | None:
    """An item with no verdict is from a Forage that noted no wishes, so they are read from its stored page."""
    said = {wish for wish in NOTED if item.get(wish)}
    if "relevant" not in item and isinstance(html := item.get("raw_content"), str):
        headers = {"X-Robots-Tag": item.get("response_headers", {}).get("x-robots-tag", "")}
        page = HtmlResponse(item["url"], headers=headers, body=html.encode(errors="replace"), encoding="utf-8")
        said |= wishes_of(page, "Forage")
    return next((wish for wish in NOTED if wish in said), None)
