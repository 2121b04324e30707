"""OpenCitations' data on the selected papers, kept in the run's database."""

import sqlite3
from collections.abc import Iterator
from itertools import islice

import orjson

from crawlers.dblp.records import record_url
from crawlers.dblp.sources.sparql import Sparql
from crawlers.dblp.state import STEP
from crawlers.dblp.storage import load_record
from crawlers.errors import ForageError, Unusable
from crawlers.outputs import Missed, Output, Save

_KEEP = "REPLACE INTO dblp_citations VALUES (?, ?, ?, ?)"
_UNASKED = """
SELECT body FROM dblp_records WHERE depth IS NOT NULL AND key > ? AND key NOT IN (SELECT key FROM dblp_citations)
ORDER BY key
"""


class CitationReader:
    """Only papers that dblp ties to OpenCitations are asked about. The graph does not depend on the answers."""

    def __init__(self, db: sqlite3.Connection, source: Sparql) -> None:
        self._db = db
        self._source = source
        self._after = ""
        self._broken: Unusable | None = None

    def wanted(self, limit: int) -> list[str]:
        records = (load_record(body) for (body,) in self._db.execute(_UNASKED, (self._after,)))
        return list(islice((record.key for record in records if record.omid), limit))

    async def read_next(self) -> list[Output]:
        if not (keys := self.wanted(STEP)):
            return []
        try:
            answers = {} if self._broken else await self._source.citations(keys)
        except ForageError as error:
            self._broken = Unusable(str(error).partition(". Run ")[0])
        if self._broken:
            answers = dict.fromkeys(keys, self._broken)
        if all(key in answers for key in keys[: len(answers)]):
            self._after = keys[len(answers) - 1]
        outputs: list[Output] = []
        rows: list[tuple[str, int | None, bytes | None, bool]] = []
        for key, answer in answers.items():
            if isinstance(answer, Unusable):
                rows.append((key, None, None, True))
                outputs.append(Missed(_url(key), f"citations not read: {answer}"))
            else:
                rows.append((key, answer.times, orjson.dumps(answer.references), False))
        return [*outputs, Save(_KEEP, rows)]

    def try_again(self) -> Iterator[Output]:
        urls = [(_url(key),) for (key,) in self._db.execute("SELECT key FROM dblp_citations WHERE failed")]
        yield Save("DELETE FROM failures WHERE key = x'' AND url = ?", urls)
        yield Save("DELETE FROM dblp_citations WHERE failed", [()])


def _url(key: str) -> str:
    return f"{record_url(key)}#citations"
