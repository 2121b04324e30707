"""The tables of the Postgres store, and items as their rows."""

import hashlib
import logging
import math
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import Any, NamedTuple

import orjson

from crawlers.errors import refuse_newer
from crawlers.outputs import Item
from crawlers.runs.content import FILES, digest, is_same_content, without
from crawlers.runs.history import Update
from crawlers.runs.items import earlier_keys
from crawlers.utils import jsontext
from crawlers.web.urls import without_ids
from pipelines.postgres_history import ROOMY, SAME_ITEM, TRACKING, Versions, on_sight
from pipelines.postgres_migration import migrate_items

logger = logging.getLogger(__name__)

FORMAT = 2
MAX_KEY_BYTES = 2600
"""An entry of a primary key's index holds about 2,700."""

_CREATION_LOCK = int.from_bytes(b"forage")
_FORMAT_COMMENT = re.compile(r"Forage format (\d+)")
_QUOTED = re.compile(r'(?<=")[^"\s\\]+(?=")')
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Row(NamedTuple):
    key: str
    values: tuple[Any, ...]


def storable(value: Any) -> Any:
    """A copy without what JSONB rejects: NUL goes, a lone surrogate becomes U+FFFD, NaN and infinities become null."""
    if isinstance(value, str):
        return _UNSTORABLE.sub(lambda found: "" if found[0] == "\0" else "\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [storable(member) for member in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(value: Any) -> bytes:
    try:
        text = orjson.dumps(value)  # writes NaN as null, and refuses a lone surrogate
    except orjson.JSONEncodeError:
        return jsontext.dumps(storable(value))
    return orjson.dumps(storable(value)) if b"\\u0000" in text else text


class Table:
    name: str
    width: int
    """Values in a row."""
    document: str
    """The JSONB column that is indexed."""
    definition: str
    versions: Versions

    def row(self, item: Item, retrieved: float, key: str | None = None) -> Row:
        raise NotImplementedError

    def unconfirmed(self, cursor: Any, seen: list[Update]) -> list[Update]:
        """Note the time of the items that the table has as they are, and return the others."""
        raise NotImplementedError

    def mark_gone(self, cursor: Any, update: Update) -> None:
        raise NotImplementedError

    def move(self, cursor: Any, update: Update) -> None:
        raise NotImplementedError

    def statement(self, values: bytes) -> bytes:
        """An upsert that spares newer rows, and selects their number."""
        raise NotImplementedError

    def prepare(self, cursor: Any) -> None:
        """Make the table, or migrate it."""
        raise NotImplementedError

    def create(self, cursor: Any) -> None:
        """Inside a transaction. Only what is missing is made, so a role that may only write is enough later."""
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", (_CREATION_LOCK,))  # IF NOT EXISTS alone is a race
        self.prepare(cursor)
        # Planning an upsert checks the columns, the key and the right to write.
        cursor.execute(b"EXPLAIN " + self.statement(b"(%s)" % b",".join([b"NULL"] * self.width)))
        cursor.execute(
            """SELECT FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_am ON pg_am.oid = relam
            WHERE indrelid = %s::regclass AND amname = 'gin'""",
            (_quoted(self.name),),
        )
        if not cursor.rowcount:
            index = f"CREATE INDEX ON {_quoted(self.name)} USING gin ({self.document} jsonb_path_ops)"
            if_permitted(cursor, lambda: cursor.execute(index), f"{self.name} has no GIN index")

    def upsert(self, cursor: Any, rows: list[Row]) -> int:
        """One statement, so it is atomic and takes one round trip. Returns how many newer rows it left alone."""
        values = b",".join(b"(%s)" % b",".join(_literal(cursor, value) for value in row.values) for row in rows)
        cursor.execute(self.statement(values))
        return int(cursor.fetchone()[0])


class ItemTable(Table):
    width = 5
    document = "item"
    _ADDED = (*TRACKING, "images_folder text")
    definition = f"""key text PRIMARY KEY, item jsonb NOT NULL, time_stored timestamptz NOT NULL DEFAULT now(),
        time_retrieved timestamptz, {", ".join(_ADDED)}"""

    _UPSERT = b"""
        WITH batch (key, item, time_retrieved, digest, images_folder) AS (VALUES %(values)s), written AS (
            INSERT INTO %(table)s AS stored
                (key, item, time_retrieved, first_seen, last_seen, last_changed, version, digest, images_folder)
            SELECT key, item::jsonb, at, at, at, at, 1, digest, images_folder
            FROM batch, CAST(time_retrieved AS timestamptz) AS at WHERE %(not_moved)s
            ON CONFLICT (key) DO UPDATE
            SET item = excluded.item, time_retrieved = excluded.time_retrieved, time_stored = now(),
                images_folder = excluded.images_folder, %(on_sight)s
            WHERE (greatest(stored.time_retrieved, stored.gone_at) > excluded.time_retrieved) IS NOT TRUE
            RETURNING key, version, last_seen, last_changed
        )%(versions)s
        SELECT count(*) FROM batch WHERE CASE WHEN key NOT IN (SELECT key FROM written)
            THEN item::jsonb IS DISTINCT FROM (SELECT item FROM %(table)s AS stored WHERE stored.key = batch.key) END"""

    def __init__(
        self,
        name: str,
        key_of: Callable[[Item], str],
        content_of: Callable[[Item], Item],
        images_folder_of: Callable[[Item], str | None],
        restated: Sequence[str],
        later: Collection[str],
    ) -> None:
        self.name, self._restated, self._later = name, restated, later
        self._key_of, self._content_of, self._images_folder_of = key_of, content_of, images_folder_of
        self.versions = Versions(_quoted(name), _quoted(f"{name}_history"), "key", "item")

    def prepare(self, cursor: Any) -> None:
        table = _quoted(self.name)
        cursor.execute("SELECT to_regclass(%s) IS NULL", (table,))
        (is_new,) = cursor.fetchone()
        create_table(cursor, self.name, self.definition, ROOMY)
        cursor.execute(f"SELECT key, item, time_stored FROM {table} LIMIT 0")
        if not _has_column(cursor, table, "time_retrieved"):
            migrate_items(cursor, table, _migrated_key)
        if is_untracked := not _has_column(cursor, table, "last_seen"):
            make_roomy(cursor, table)
            cursor.execute(f"ALTER TABLE {table} {', '.join(f'ADD COLUMN {column}' for column in self._ADDED)}")
            cursor.execute(f"UPDATE {table} SET last_seen = coalesce(time_retrieved, time_stored)")
        create_table(cursor, f"{self.name}_history", self.versions.definition)
        if is_new or is_untracked:
            self.versions.index_moves(cursor)
        if is_untracked:
            self.versions.begin(cursor, table, self._migrated_digest)
            state_format(cursor, self.name)

    def row(self, item: Item, retrieved: float, key: str | None = None) -> Row:
        key, at = _stable(key or self._key_of(item)), datetime.fromtimestamp(retrieved, UTC)
        return Row(key, (key, as_json(item), at, self._digest_of(item), self._images_folder_of(item)))

    def statement(self, values: bytes) -> bytes:
        parts = {b"on_sight": on_sight(SAME_ITEM), b"versions": self.versions.keeping("written")}
        parts[b"not_moved"] = self.versions.not_moved_since("at")
        return self._UPSERT % {b"table": _quoted(self.name).encode(), b"values": values, **parts}

    def upsert(self, cursor: Any, rows: list[Row]) -> int:
        """Another digest is no proof of a change: an earlier release made it, or other fields or files went into it."""
        rows = self._under_stored_keys(cursor, rows)
        items, digests = ({row.key: row.values[column] for row in rows} for column in (1, 3))

        def revised(key: str, stored: Any, stored_digest: str) -> str:
            with suppress(Exception):  # a spider's own `item_content` may not take an item of an earlier shape
                old, new = self._content_of(stored), self._content_of(jsontext.loads(items[key]))
                is_migrated = "~" in stored_digest
                if is_migrated and digest(old) == digests[key]:  # it still lacks what its release did not extract
                    return self._migrated_digest(stored)
                new = without(new, [name for name in self._later if name not in stored])
                if is_same_content(old, new, self._later if is_migrated else ()):
                    return str(digests[key])
            return stored_digest

        self.versions.reconsider(cursor, digests, revised)
        return super().upsert(cursor, rows)

    def unconfirmed(self, cursor: Any, seen: list[Update]) -> list[Update]:
        rows = []
        for each in seen:
            item = each.item or {}
            probe = as_json({name: item[name] for name in self._restated if name in item}).decode()
            rows.append((_stable(each.key), each.time, self._digest_of(item), probe))
        also = ", time_retrieved = greatest(time_retrieved, to_timestamp(at))"
        done = self.versions.confirm(cursor, rows, also, "AND item @> probe")
        return [each for each, row in zip(seen, rows, strict=True) if row[0] not in done]

    def mark_gone(self, cursor: Any, update: Update) -> None:
        self.versions.mark_gone(cursor, _stable(update.key), update.time)

    def move(self, cursor: Any, update: Update) -> None:
        self.versions.move(cursor, _stable(update.former_key or ""), _stable(update.key), update.time, ())

    def _under_stored_keys(self, cursor: Any, rows: list[Row]) -> list[Row]:
        """An item with files and no `url` keeps the row that an earlier release made for it under another key."""
        pictured = (row for row in rows if row.key.startswith("sha256:") and b'"checksum"' in row.values[1])
        names = {row.key: [row.key, *earlier_keys(jsontext.loads(row.values[1]))] for row in pictured}
        if not names:
            return rows
        cursor.execute(f"SELECT key FROM {_quoted(self.name)} WHERE key = ANY(%s)", ([*chain(*names.values())],))
        stored = {key for (key,) in cursor.fetchall()}
        keys = (next((key for key in names.get(row.key, ()) if key in stored), row.key) for row in rows)
        renamed = {key: Row(key, (key, *row.values[1:])) for key, row in zip(keys, rows, strict=True)}
        return [renamed[key] for key in sorted(renamed)]

    def _digest_of(self, item: Item) -> str:
        return digest(self._content_of(item))

    def _migrated_digest(self, item: Any) -> str:
        if not isinstance(item, dict):
            return ""
        content = self._content_of(item)
        if self.name == "items" or content.keys() - {*item, FILES}:  # a user's own fields, or content that is derived
            return digest(content)
        unwatched = [name for name, value in item.items() if name not in content or content[name] != value]
        return f"{digest(content)}~{as_json(unwatched).decode()}"


def create_table(cursor: Any, name: str, definition: str, options: str = "") -> int:
    """Makes the table if it is missing. Returns its format."""
    cursor.execute("SELECT oid, obj_description(oid, 'pg_class') FROM to_regclass(%s) AS oid", (_quoted(name),))
    exists, comment = cursor.fetchone()
    if not exists:
        cursor.execute(f"CREATE TABLE {_quoted(name)} ({definition}) {options and 'WITH ' + options}")
        state_format(cursor, name)
        return FORMAT
    found = int(stated[1]) if (stated := _FORMAT_COMMENT.match(comment or "")) else 1
    refuse_newer(f"the table {name}", found, FORMAT)
    return found


def make_roomy(cursor: Any, table: str) -> None:
    """For the pages that are filled from now on. Only a table's owner can, and a fillfactor of the user's is kept."""
    cursor.execute(
        """SELECT FROM pg_class WHERE oid = %s::regclass AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
        AND strpos(coalesce(reloptions::text, ''), 'fillfactor') = 0""",
        (table,),
    )
    if cursor.rowcount:
        cursor.execute(f"ALTER TABLE {table} SET {ROOMY}")


def state_format(cursor: Any, name: str) -> None:
    """Only a table's owner can. A comment of the user's own is kept."""
    cursor.execute(
        "SELECT obj_description(oid, 'pg_class') FROM pg_class WHERE oid = to_regclass(%s) "
        "AND pg_has_role(relowner, 'USAGE')",
        (_quoted(name),),
    )
    if owned := cursor.fetchone():
        own = _FORMAT_COMMENT.sub("", owned[0] or "").strip()
        cursor.execute(f"COMMENT ON TABLE {_quoted(name)} IS %s", (f"Forage format {FORMAT}\n{own}".strip(),))


def _has_column(cursor: Any, table: str, column: str) -> bool:
    cursor.execute("SELECT FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s", (table, column))
    return bool(cursor.rowcount)


def if_permitted(cursor: Any, work: Callable[[], object], otherwise: str) -> bool:
    from psycopg2.errors import InsufficientPrivilege

    cursor.execute("SAVEPOINT optional")
    try:
        work()
    except InsufficientPrivilege as error:
        cursor.execute("ROLLBACK TO optional")
        logger.warning("Postgres: %s (%s)", otherwise, error.diag.message_primary)
        return False
    return True


def _literal(cursor: Any, value: Any) -> bytes:
    if isinstance(value, bytes) and b"$j" not in value:  # JSON is full of backslashes, which this need not escape
        return b"$j$%s$j$" % value
    literal: bytes = cursor.mogrify("%s", (value.decode() if isinstance(value, bytes) else storable(value),))
    return literal


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _stable(key: str) -> str:
    """An extractor's key is JSON, and may hold a link as the page spelled it."""
    return fitted(_QUOTED.sub(lambda text: without_ids(text[0]), key))


def _migrated_key(key: str, url: str) -> str:
    return _stable(without_ids(url) if key == fitted(url) else key.replace(url, without_ids(url)))


def fitted(key: str) -> str:
    """A key too long for the index is cut, and ends in a hash of the whole."""
    clean: str = storable(key)
    data = clean.encode()
    if len(data) <= MAX_KEY_BYTES:
        return clean
    return f"{data[: MAX_KEY_BYTES - 72].decode(errors='ignore')}#sha256={hashlib.sha256(data).hexdigest()}"
