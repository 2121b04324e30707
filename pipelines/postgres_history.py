"""When each row was first and last seen, changed and gone, and the table that keeps each of its versions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

TRACKING = (
    "first_seen timestamptz",
    "last_seen timestamptz",
    "last_changed timestamptz",
    "gone_at timestamptz",
    "version integer",
    "digest text",
    "former_key text",
    "moved_at timestamptz",
)
VERSIONS = """{key} text, version integer, change text NOT NULL, time timestamptz NOT NULL, {document} jsonb,
    PRIMARY KEY ({key}, version)"""
ROOMY = "(fillfactor = 45)"
"""A pass updates every row. With room for that on the row's own page, neither the table nor its indexes grow."""

SAME_DIGEST = "split_part(stored.digest, '~', 1) = excluded.digest"
# A migrated row's digest is followed by `~` and its unwatched fields. Fields that it lacks are no change.
SAME_ITEM = f"""{SAME_DIGEST} OR CASE WHEN strpos(stored.digest, '~') > 0 THEN NOT EXISTS (
    SELECT FROM jsonb_each(stored.item) AS field WHERE field.value IS DISTINCT FROM excluded.item -> field.key
    AND NOT substr(stored.digest, strpos(stored.digest, '~') + 1)::jsonb ? field.key) END"""
_PAGE = 2_000


def on_sight(is_same: str) -> bytes:
    """How an upsert sets the tracking columns."""
    is_news = f"(({is_same}) IS NOT TRUE OR stored.gone_at IS NOT NULL)"
    return f"""first_seen = least(stored.first_seen, excluded.first_seen), last_seen = excluded.last_seen,
        last_changed = CASE WHEN {is_news} THEN excluded.last_seen ELSE stored.last_changed END, gone_at = NULL,
        version = coalesce(stored.version, 0) + {is_news}::integer,
        digest = CASE WHEN {SAME_DIGEST} THEN stored.digest ELSE excluded.digest END""".encode()


class Versions:
    """`state` is the table with the tracking columns, and `history` the one with the versions. Both are quoted."""

    def __init__(self, state: str, history: str, key: str, document: str) -> None:
        self._state, self._history, self._key, self._document = state, history, key, document
        self.definition = VERSIONS.format(key=key, document=document)

    def index_moves(self, cursor: Any) -> None:
        cursor.execute(f"CREATE INDEX ON {self._state} (former_key) WHERE former_key IS NOT NULL")

    def not_moved_since(self, time: str) -> bytes:
        """A condition on a row of `batch`, so that an old run brings back no item under a key that it has left."""
        moves = f"SELECT FROM {self._state} WHERE former_key = batch.{self._key} AND moved_at > {time}"
        return f"NOT EXISTS ({moves})".encode()

    def keeping(self, written: str) -> bytes:
        """A step of an upsert, which adds the versions that `written` gives of the rows in `batch`."""
        history, key = self._history, self._key
        return f""", versions AS (
            INSERT INTO {history} SELECT {key}, w.version, CASE WHEN w.version = 1 OR 'gone' = (
                SELECT change FROM {history} h WHERE h.{key} = w.{key} AND h.version = w.version - 1
            ) THEN 'new' ELSE 'changed' END, w.last_changed, batch.{self._document}::jsonb
            FROM {written} w JOIN batch USING ({key}) WHERE w.last_changed = w.last_seen ON CONFLICT DO NOTHING
        )""".encode()

    def begin(self, cursor: Any, table: str, digest_of: Callable[[Any], str]) -> None:
        """Give each row of `table` that has no version its first one."""
        state, key, document = self._state, self._key, self._document
        cursor.execute(
            f"""DECLARE unversioned CURSOR FOR SELECT {key}, t.{document} FROM {table} t
            JOIN {state} s USING ({key}) WHERE s.version IS NULL"""
        )
        while True:
            cursor.execute(f"FETCH {_PAGE} FROM unversioned")
            if not (page := cursor.fetchall()):
                break
            cursor.execute(
                f"""WITH begun AS (
                    UPDATE {state} s SET version = 1, digest = page.digest, first_seen = last_seen,
                    last_changed = last_seen FROM unnest(%s::text[], %s::text[]) AS page (key, digest)
                    WHERE s.{key} = page.key RETURNING s.{key}, last_seen
                ) INSERT INTO {self._history} SELECT {key}, 1, 'new', begun.last_seen, {document}
                FROM begun JOIN {table} USING ({key}) ON CONFLICT DO NOTHING""",
                ([name for name, _ in page], [digest_of(value) for _, value in page]),
            )
        cursor.execute("CLOSE unversioned")

    def reconsider(self, cursor: Any, digests: Mapping[str, str], revised: Callable[[str, Any, str], str]) -> None:
        """Give each row whose digest is not the one in `digests` what `revised` makes of its key, item and digest."""
        state, key = self._state, self._key
        cursor.execute(
            f"""SELECT name, {self._document}, digest FROM {state}
            JOIN unnest(%s::text[], %s::text[]) AS batch (name, mark) ON {key} = name
            WHERE split_part(digest, '~', 1) != mark AND gone_at IS NULL""",
            (list(digests), list(digests.values())),
        )
        rows = [(name, old, new) for name, item, old in cursor.fetchall() if (new := revised(name, item, old)) != old]
        if rows:
            cursor.execute(
                f"""UPDATE {state} SET digest = later FROM unnest(%s::text[], %s::text[], %s::text[])
                AS revised (name, earlier, later) WHERE {key} = name AND digest = earlier""",
                [list(column) for column in zip(*rows, strict=True)],
            )

    def confirm(
        self, cursor: Any, seen: Sequence[tuple[str, float, str, str]], also: str = "", only: str = ""
    ) -> set[str]:
        """Note the time of rows that are as they were, and return their keys.

        `seen` has each one's `name`, `at`, `mark` and `probe`: its key, time and digest, and JSON for `only` to use.
        """
        cursor.execute(
            f"""UPDATE {self._state} s SET last_seen = greatest(last_seen, to_timestamp(at)) {also}
            FROM unnest(%s::text[], %s::float8[], %s::text[], %s::jsonb[]) AS seen (name, at, mark, probe)
            WHERE s.{self._key} = name AND split_part(digest, '~', 1) = mark AND gone_at IS NULL {only}
            RETURNING name""",
            [list(column) for column in zip(*seen, strict=True)],
        )
        return {name for (name,) in cursor.fetchall()}

    def mark_gone(self, cursor: Any, key: str, time: float) -> bool:
        """Unless the row was seen since."""
        cursor.execute(
            f"""WITH gone AS (
                UPDATE {self._state} SET gone_at = to_timestamp(%(time)s), version = version + 1
                WHERE {self._key} = %(key)s AND gone_at IS NULL AND last_seen <= to_timestamp(%(time)s)
                RETURNING {self._key}, version, gone_at
            ) INSERT INTO {self._history} SELECT {self._key}, version, 'gone', gone_at FROM gone
            ON CONFLICT DO NOTHING""",
            {"key": key, "time": time},
        )
        return bool(cursor.rowcount)

    def move(self, cursor: Any, old: str, new: str, time: float, beside: Sequence[str]) -> None:
        """The row and its versions take the new key. If another crawl has stored that already, the old row is gone."""
        state, key = self._state, self._key
        others = ", ".join(
            f"t{n} AS (UPDATE {table} SET {key} = %(new)s WHERE {key} = %(old)s AND EXISTS (SELECT FROM moved))"
            for n, table in enumerate((self._history, *beside))
        )
        cursor.execute(
            f"""WITH moved AS (
                UPDATE {state} SET {key} = %(new)s, digest = NULL,
                former_key = %(old)s, moved_at = to_timestamp(%(time)s)
                WHERE {key} = %(old)s AND last_seen < to_timestamp(%(time)s)
                AND NOT EXISTS (SELECT FROM {state} WHERE {key} = %(new)s)
                AND NOT EXISTS (SELECT FROM {self._history} WHERE {key} = %(new)s) RETURNING 1
            ), {others} SELECT FROM moved""",
            {"old": old, "new": new, "time": time},
        )
        if not cursor.rowcount:
            self.mark_gone(cursor, old, time)
