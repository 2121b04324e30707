"""Items to Postgres: soscan's `socontent` table for JsonldSpider, and a JSONB table for each other spider."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from crawlers.core.spider import ForageSpider
from crawlers.db.postgres import connection_parameters
from crawlers.errors import DeadEnd, ForageError
from crawlers.outputs import Item
from crawlers.runs.content import digest
from crawlers.runs.history import Update
from pipelines.base import BatchedStore
from pipelines.postgres_soscan import SoscanTable
from pipelines.postgres_tables import ItemTable, Row, Table

logger = logging.getLogger(__name__)

_ROW_FAULTS = ("22", "23", "54")
"""SQLSTATE classes that one row can cause: bad data, a broken constraint and a passed limit."""


class PostgresPipeline(BatchedStore):
    name = "Postgres"
    address_setting = "DATABASE_URL"

    def __init__(self, settings: BaseSettings, spider_class: type[ForageSpider[Any]]) -> None:
        import psycopg2

        super().__init__(settings, spider_class)
        # The last is what a standby says until it has taken over.
        self.transient = (psycopg2.OperationalError, psycopg2.InterfaceError, psycopg2.errors.ReadOnlySqlTransaction)
        self._parameters = connection_parameters(settings[self.address_setting])
        self._connection: Any = None
        name = spider_class.table
        content_of = spider_class.item_content
        self._table: Table = (
            SoscanTable(lambda item: digest(content_of(item)))
            if name == SoscanTable.name
            else ItemTable(
                name,
                spider_class.item_key,
                spider_class.item_content,
                self._images_folder,
                spider_class.restated_fields,
                spider_class.later_fields,
            )
        )
        self._keeps_repeats = spider_class.repeats_keys()
        self._refused: list[tuple[str, str]] = []

    def connect(self) -> None:
        import psycopg2

        self._connection = psycopg2.connect(**self._parameters)
        self._connection.autocommit = True
        with self._connection.cursor() as cursor:
            with suppress(psycopg2.DataError, psycopg2.ProgrammingError):  # before Postgres 14, or built without it
                cursor.execute("SET default_toast_compression = lz4")
            try:
                with self._connection:
                    self._table.create(cursor)
            except (psycopg2.ProgrammingError, psycopg2.IntegrityError) as error:
                cause = _told(error)
                if isinstance(error, psycopg2.errors.InsufficientPrivilege):
                    cause += "; if it is in an older format, run one crawl or export as its owner"
                raise ForageError(f"Postgres cannot use the table {self._table.name}: {cause}") from None

    def write(self, items: list[Item]) -> None:
        # The newest row for each key, since an upsert cannot touch a row twice. In order, so workers cannot deadlock.
        dated = sorted(((self.time_of(item), item) for item in items), key=itemgetter(0))
        listed = [self._table.row(item, retrieved) for retrieved, item in dated]
        rows = {row.key: row for row in (_numbered(listed) if self._keeps_repeats else listed)}
        self._upsert([rows[key] for key in sorted(rows)])

    def update(self, updates: list[Update]) -> None:
        """Every step spares a row that is newer, so a batch may come twice, or from two workers."""
        table = self._table
        for (is_seen, has_item), group in groupby(updates, lambda each: (each.change is None, each.item is not None)):
            part = list(group)
            with self._connection.cursor() as cursor:
                if not has_item:
                    for each in part:
                        (table.move if is_seen else table.mark_gone)(cursor, each)
                    continue
                if is_seen:
                    part = table.unconfirmed(cursor, part)
            rows: dict[str, Row] = {}
            spared = self.kept_newer
            for each in part:
                row = table.row(each.item or {}, each.time, each.key)
                if row.key in rows:  # a later version of the same item
                    self._upsert([rows.pop(key) for key in sorted(rows)])
                rows[row.key] = row
            self._upsert([rows[key] for key in sorted(rows)])
            if not is_seen:  # past versions are meant to be older than their rows
                self.kept_newer = spared

    def finish(self, folder: Path) -> None:
        if self._refused:
            key, reason = self._refused[0]
            raise DeadEnd(
                f"Postgres refused {len(self._refused):,} of the items and has all the others (see crawl.log; "
                f"items.jl.gz has every one). The first was {key[:200]}: {reason}"
            )

    def disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()

    def _images_folder(self, item: Item) -> str | None:
        images = item.get("images")
        has_files = isinstance(images, list) and any(isinstance(each, dict) and "path" in each for each in images)
        return self._images_root if has_files else None

    @cached_property
    def _images_root(self) -> str | None:
        if shared := self.settings.get("IMAGES_STORE"):
            return str(shared) if "://" in str(shared) else str(Path(shared).expanduser().absolute())
        return str((self.source().folder / "images").absolute()) if self.source else None

    def _upsert(self, rows: list[Row]) -> None:
        """A batch that is refused for a row's sake is halved until that row is alone."""
        import psycopg2

        if not rows:
            return
        try:
            with self._connection.cursor() as cursor:
                self.kept_newer += self._table.upsert(cursor, rows)
        except psycopg2.Error as error:
            if error.pgcode is None and self._connection.closed:
                raise psycopg2.OperationalError(str(error)) from None
            if not (error.pgcode or "").startswith(_ROW_FAULTS):
                raise
            if len(rows) == 1:
                logger.error("Postgres refused %s: %s", rows[0].key, _told(error))
                self._refused.append((rows[0].key, _told(error)))
                return
            self._upsert(rows[: len(rows) // 2])
            self._upsert(rows[len(rows) // 2 :])


def _told(error: Any) -> str:
    return str(error.diag.message_primary or error).strip()


def _numbered(rows: list[Row]) -> Iterator[Row]:
    """Different items under one key get `KEY #2`, `KEY #3` and so on."""
    numbers = defaultdict[str, dict[Any, int]](dict)
    for row in rows:
        number = numbers[row.key].setdefault(row.values[1], len(numbers[row.key]) + 1)
        key = row.key if number == 1 else f"{row.key} #{number}"
        yield Row(key, (key, *row.values[1:]))
