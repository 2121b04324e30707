"""The tables of the Postgres store, and items as their rows."""

import hashlib
import logging
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import orjson

from crawlers import jsontext
from crawlers.errors import refuse_newer
from crawlers.outputs import Item

logger = logging.getLogger(__name__)

FORMAT = 1
MAX_KEY_BYTES = 2600
"""An entry of a primary key's index holds about 2,700."""

_CREATION_LOCK = int.from_bytes(b"forage")
_FORMAT_COMMENT = re.compile(r"Forage format (\d+)")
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

    def row(self, item: Item) -> Row:
        raise NotImplementedError

    def statement(self, values: bytes) -> bytes:
        raise NotImplementedError

    def create(self, cursor: Any) -> None:
        """Inside a transaction. Only what is missing is made, so a role that may only write is enough later."""
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", (_CREATION_LOCK,))  # IF NOT EXISTS alone is a race
        _create_table(cursor, self.name, self.definition)
        # Planning an upsert checks the columns, the key and the right to write.
        cursor.execute(b"EXPLAIN " + self.statement(b"(%s)" % b",".join([b"NULL"] * self.width)))
        cursor.execute(
            """SELECT FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid JOIN pg_am ON pg_am.oid = relam
            WHERE indrelid = %s::regclass AND amname = 'gin'""",
            (_quoted(self.name),),
        )
        if not cursor.rowcount:
            index = f"CREATE INDEX ON {_quoted(self.name)} USING gin ({self.document} jsonb_path_ops)"
            _if_permitted(cursor, lambda: cursor.execute(index), f"{self.name} has no GIN index")

    def upsert(self, cursor: Any, rows: list[Row]) -> None:
        """One statement, so it is atomic and takes one round trip."""
        values = b",".join(b"(%s)" % b",".join(_literal(cursor, value) for value in row.values) for row in rows)
        cursor.execute(self.statement(values))


class ItemTable(Table):
    width = 2
    document = "item"
    definition = "key text PRIMARY KEY, item jsonb NOT NULL, time_stored timestamptz NOT NULL DEFAULT now()"

    def __init__(self, name: str, key_of: Callable[[Item], str]) -> None:
        self.name = name
        self._key_of = key_of

    def row(self, item: Item) -> Row:
        key = _fitted(self._key_of(item))
        return Row(key, (key, as_json(item)))

    def statement(self, values: bytes) -> bytes:
        return (
            b"INSERT INTO %s (key, item) VALUES %s "
            b"ON CONFLICT (key) DO UPDATE SET item = excluded.item, time_stored = now()"
        ) % (_quoted(self.name).encode(), values)


class SoscanTable(Table):
    """soscan's columns and no others, so that soscan's own table serves. The blocks' text is in a table beside it."""

    name = "socontent"
    width = 9
    document = "jsonld"
    definition = """url varchar PRIMARY KEY, time_loc timestamptz, time_modified timestamptz,
        time_retrieved timestamptz, http_status integer, jsonld jsonb"""

    _BLOCKS = "url varchar PRIMARY KEY, raw jsonb NOT NULL, repairs jsonb NOT NULL, unreadable jsonb NOT NULL"
    _BATCH = b"""
        WITH batch (url, time_loc, time_modified, time_retrieved, http_status, jsonld, raw, repairs, unreadable)
        AS (VALUES %s)"""
    _UPSERT_BLOCKS = b""", blocks AS (
        INSERT INTO socontent_blocks (url, raw, repairs, unreadable)
        SELECT url, raw::jsonb, repairs::jsonb, unreadable::jsonb FROM batch
        ON CONFLICT (url) DO UPDATE SET raw = excluded.raw,
            repairs = excluded.repairs, unreadable = excluded.unreadable
    )"""
    _UPSERT = b"""
        INSERT INTO socontent (url, time_loc, time_modified, time_retrieved, http_status, jsonld)
        SELECT url, time_loc::timestamptz, time_modified::timestamptz, time_retrieved::timestamptz,
            http_status::integer, jsonld::jsonb FROM batch
        ON CONFLICT (url) DO UPDATE SET (time_loc, time_modified, time_retrieved, http_status, jsonld) = (
            excluded.time_loc, excluded.time_modified, excluded.time_retrieved, excluded.http_status, excluded.jsonld
        )"""

    def create(self, cursor: Any) -> None:
        def prepare_blocks() -> None:
            _create_table(cursor, "socontent_blocks", self._BLOCKS)
            cursor.execute("EXPLAIN INSERT INTO socontent_blocks DEFAULT VALUES")

        self._keeps_blocks = False
        super().create(cursor)
        self._keeps_blocks = _if_permitted(cursor, prepare_blocks, "the blocks' text is in items.jl.gz only")

    def row(self, item: Item) -> Row:
        url = _fitted(item["url"])
        plain = [item.get(column) for column in ("time_loc", "time_modified", "time_retrieved", "http_status")]
        blocks = [as_json(item.get(field, [])) for field in ("raw", "repairs", "unreadable")]
        return Row(url, (url, *plain, as_json(item.get("jsonld")), *blocks))

    def statement(self, values: bytes) -> bytes:
        return self._BATCH % values + (self._UPSERT_BLOCKS if self._keeps_blocks else b"") + self._UPSERT


def _create_table(cursor: Any, name: str, definition: str) -> None:
    cursor.execute("SELECT oid, obj_description(oid, 'pg_class') FROM to_regclass(%s) AS oid", (_quoted(name),))
    exists, comment = cursor.fetchone()
    if not exists:
        cursor.execute(f"CREATE TABLE {_quoted(name)} ({definition})")
        cursor.execute(f"COMMENT ON TABLE {_quoted(name)} IS 'Forage format {FORMAT}'")
    elif stated := _FORMAT_COMMENT.match(comment or ""):
        refuse_newer(f"the table {name}", int(stated[1]), FORMAT)


def _if_permitted(cursor: Any, work: Callable[[], object], otherwise: str) -> bool:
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


def _fitted(key: str) -> str:
    """A key too long for the index is cut, and ends in a hash of the whole."""
    clean: str = storable(key)
    data = clean.encode()
    if len(data) <= MAX_KEY_BYTES:
        return clean
    return f"{data[: MAX_KEY_BYTES - 72].decode(errors='ignore')}#sha256={hashlib.sha256(data).hexdigest()}"
