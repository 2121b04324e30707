"""What the workers of a crawl tell each other: each run folder has a list of records in Redis, which the others read.

A folder keeps its own records too, written with their pages. Whatever Redis lacks of them, after a kill of the worker
or a restart of Redis, is simply sent again. The lists of a pass stay during the next, for a folder that left early.
"""

import asyncio
import json
from collections.abc import Callable, Sequence
from functools import partial
from sqlite3 import Connection

from crawlers.db.sqlite import one, transaction
from crawlers.frontier.redis_crawl import RedisCrawl
from crawlers.frontier.redis_worker import RedisWorker

BATCH = 20

_SCHEMA = """
CREATE TABLE IF NOT EXISTS news_told (number INTEGER PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS news_heard (folder TEXT PRIMARY KEY, records INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS news_heard_earlier (folder TEXT PRIMARY KEY, records INTEGER NOT NULL) WITHOUT ROWID;
"""
_EARLIER = "earlier "


def set_aside(crawl: RedisCrawl) -> set[bytes]:
    """Make the lists of the pass that has ended the earlier ones. Returns their keys."""
    folders = crawl.client.smembers(crawl.key("tellers"))
    names = ["tellers", *(f"news:{folder.decode()}" for folder in folders)] if folders else []
    with crawl.client.pipeline() as step:
        for name in names:
            step.rename(crawl.key(name), crawl.key(_EARLIER + name))
        step.execute(raise_on_error=False)  # a fresh start that was cut short may have deleted some
    return {crawl.key(_EARLIER + name).encode() for name in names}


class News:
    def __init__(self, db: Connection, worker: RedisWorker) -> None:
        self._db, self._worker, self._calls, self._folder = db, worker, worker.crawl.calls, worker.steps.id
        self._in_redis: int | None = None
        self._hearing = asyncio.Lock()
        self.workers = 1
        """How many are alive, as last heard."""
        db.executescript(_SCHEMA)
        with transaction(db):
            if one(db, "SELECT 1 FROM news_heard WHERE folder = ?", self._folder) is None:  # a new pass has a new id
                db.execute("DELETE FROM news_heard_earlier")
                # Only its own row has no records heard.
                db.execute("""INSERT INTO news_heard_earlier
                    SELECT folder, iif(records, records, (SELECT count(*) FROM news_told)) FROM news_heard""")
                db.execute("DELETE FROM news_told")
                db.execute("DELETE FROM news_heard")
                db.execute("INSERT INTO news_heard VALUES (?, 0)", (self._folder,))

    def add(self, records: Sequence[bytes]) -> None:
        """Inside the transaction of their pages."""
        self._db.executemany("INSERT INTO news_told (record) VALUES (?)", ((record,) for record in records))

    async def tell(self) -> None:
        while self._in_redis != (own := one(self._db, "SELECT max(number) FROM news_told") or 0):
            start = self._in_redis
            if start is not None and start > own:  # a power cut took the last commits, and no number is used twice
                self._db.executemany("INSERT INTO news_told VALUES (?, x'')", ((n + 1,) for n in range(own, start)))
                continue
            sql = "SELECT record FROM news_told WHERE number > ? ORDER BY number LIMIT ?"
            records = [record for (record,) in self._db.execute(sql, (start, BATCH))]
            self._in_redis = await self._calls.run(self._worker.run, "tell", start or 0, *records)

    async def hear(self, take_in: Callable[[list[bytes]], None]) -> None:
        """`take_in` gets each record once, inside the transaction that notes it as heard."""
        async with self._hearing:
            has_more = True
            while has_more:
                heard = json.dumps(dict(self._db.execute("SELECT * FROM news_heard")))
                self.workers, self._in_redis, lists = await self._calls.run(self._worker.run, "hear", heard, BATCH)
                has_more = any(len(records) == BATCH for _, _, records in lists)
                if lists:
                    with transaction(self._db):
                        take_in([record for _, _, records in lists for record in records if record])
                        rows = [(folder.decode(), start + len(records)) for folder, start, records in lists]
                        self._db.executemany("REPLACE INTO news_heard VALUES (?, ?)", rows)
        await self.tell()

    async def hear_earlier(self, take_in: Callable[[list[bytes]], None]) -> None:
        """Like `hear`, for what was told in the pass before, after this folder had left it."""
        if not (heard := dict(self._db.execute("SELECT * FROM news_heard_earlier"))):
            return
        crawl = self._worker.crawl
        ask = partial(self._calls.run, crawl.with_retries)
        folders = {each.decode() for each in await ask(crawl.client.smembers, crawl.key(_EARLIER + "tellers"))}
        if folders.isdisjoint(heard):  # it was not in that pass
            return
        for folder in sorted(folders):
            key, start = crawl.key(f"{_EARLIER}news:{folder}"), heard.get(folder, 0)
            while records := await ask(crawl.client.lrange, key, start, start + BATCH - 1):
                start += len(records)
                with transaction(self._db):
                    take_in([record for record in records if record])
                    self._db.execute("REPLACE INTO news_heard_earlier VALUES (?, ?)", (folder, start))
