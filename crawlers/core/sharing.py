"""Which frontier a crawl uses: its own, or one that it shares with other workers through Redis."""

import json
import re
import shlex
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings

from crawlers.core import identity
from crawlers.core.arguments import SharingArguments
from crawlers.core.hooks import SpiderHooks
from crawlers.core.lifecycle import Lifecycle
from crawlers.core.passes import Passes
from crawlers.core.shared_passes import SharedPasses, leave_share
from crawlers.errors import ForageError, InputError
from crawlers.frontier import redis_passes
from crawlers.frontier.base import Frontier
from crawlers.frontier.calls import PATIENCE_AFTER_INTERRUPT
from crawlers.frontier.sqlite import SqliteFrontier
from crawlers.frontier.sqlite_state import sqlite_state
from crawlers.frontier.state import CrawlState
from crawlers.runs.folder import DATABASE
from crawlers.runs.writer import RunWriter

if TYPE_CHECKING:
    from crawlers.frontier.redis_crawl import RedisCrawl

_OWN = "its own"
_PLACE = re.compile(r"in Redis as (?P<name>.+), generation (?P<generation>\w+)")


def connect_if_shared(settings: BaseSettings, spider: SpiderHooks, life: Lifecycle) -> Any:
    """The Redis client, or None for a crawl on its own. Called before the run folder is made."""
    url = settings.get("REDIS_URL")
    if not isinstance(spider.args, SharingArguments):
        if url:
            life.say(f"{spider.name} cannot share a crawl, so it runs alone and leaves REDIS_URL unused.")
        return None
    if not url:
        if spider.args.init_level:
            raise InputError("init_level needs REDIS_URL; without it, a new run folder starts afresh")
        return None
    from crawlers.frontier.redis_crawl import connect

    client = connect(url, life.say)
    if spider.args.out and not (spider.args.out / DATABASE).exists():  # so that a refusal leaves the folder unused
        terms = identity.terms_of(spider)
        _refuse_another(spider, terms, _find(client, spider, terms), resumed=False)
    return client


def open_frontier(
    client: Any, settings: BaseSettings, spider: SpiderHooks, run: RunWriter, life: Lifecycle, passes: Passes | None
) -> tuple[Frontier, CrawlState]:
    belongs_to = run.ledger.mark("frontier", "")
    if belongs_to and (belongs_to == _OWN) != (client is None):
        advice = "unset REDIS_URL" if client else "set REDIS_URL"
        raise InputError(f"out: {run.path} holds a crawl whose queue is {belongs_to}; {advice} to go on")
    if client is not None:
        return _Joining(client, settings, spider, run, life).join(passes)
    run.ledger.set_mark("frontier", _OWN)
    return SqliteFrontier(run.db), sqlite_state(run.db)


def can_rejoin(settings: BaseSettings, spider: SpiderHooks, mark: str) -> bool:
    """Whether this command can resume a run folder whose ledger has `mark` as its "frontier"."""
    url = settings.get("REDIS_URL") if isinstance(spider.args, SharingArguments) else None
    if not (url and mark) or mark == _OWN:
        return not mark or (mark == _OWN and not url)
    from crawlers.frontier.redis_crawl import connect

    with connect(url) as client:
        shared = _find(client, spider, identity.terms_of(spider))
        meta, level = shared.meta(), spider.args.init_level
        if spider.args.refresh:
            return (place := _PLACE.fullmatch(mark)) is not None and place["name"] == shared.name
        # A command that asks for a fresh start takes up only a crawl that it began.
        return mark == place_of(shared.name, meta) and (level < 2 or meta.get("init_level") == str(level))


def way_to_crawl_again(args: SharingArguments) -> str:
    """The sentence that says how to start a shared crawl afresh."""
    changes = [] if args.init_level >= 2 else ["-a init_level=2"]
    if args.out:
        out = args.out if args.out.name not in ("", "..") else args.out.resolve()
        unused = next(path for n in count(2) if not (path := out.with_name(f"{out.name}-{n}")).exists())
        changes.append(f"-a out={shlex.quote(str(unused))}")
    if not changes:
        return "To crawl again, run the same command once the other workers have ended."
    return f"To crawl again, run the same command with {' '.join(changes)}"


class _Joining:
    """The steps by which a run folder's worker joins a shared crawl."""

    def __init__(
        self, client: Any, settings: BaseSettings, spider: SpiderHooks, run: RunWriter, life: Lifecycle
    ) -> None:
        from crawlers.frontier.redis_crawl import RedisCrawl

        self._settings, self._spider, self._run, self._life = settings, spider, run, life
        self._terms = identity.terms_of(spider)
        self._mark: str = run.ledger.mark("frontier", "")
        """The crawl that the folder belongs to, if any."""
        place = _PLACE.fullmatch(self._mark)
        self._generation = place["generation"] if place else None
        """The one that the folder last worked in, until it begins another pass."""
        name = place["name"] if place else _find(client, spider, self._terms).name
        self._shared = RedisCrawl(client, name, settings.getfloat("STORE_PATIENCE"))
        self._shared.hurried = lambda: life.interrupted
        self._level = spider.args.init_level
        if self._mark and self._level == run.ledger.mark("init_level") and run.ledger.mark("ended", "") != "finished":
            self._level = 0  # the same command again resumes; it does not wipe what it began

    def join(self, passes: Passes | None) -> tuple[Frontier, CrawlState]:
        from crawlers.frontier.redis import RedisFrontier
        from crawlers.frontier.redis_state import redis_state

        shared, life = self._shared, self._life
        if isinstance(passes, SharedPasses) and self._spider.args.refresh:
            self._come_to_pass(passes)
        with shared.joining():
            self._restore_or_check()
            others = shared.live_workers()
            if not passes and (others or not self._level) and redis_passes.has_open_pass(shared):
                raise InputError(f"the shared crawl {shared.name} is crawled in passes; add -a refresh=1 to join it")
            self._prepare_crawl(is_alone=not others)
            frontier = RedisFrontier(shared, self._settings.getfloat("REDIS_LEASE_SECONDS"), self._run.db)
        if not others and not any(frontier.tally()[:2]):
            frontier.revive()
        self._mark_folder()
        if not passes:
            life.at_end.callback(_leave, self._settings["REDIS_URL"], shared.name, self._run, life)
        life.say(f"Working on the shared crawl {shared.name}, as worker {len(others) + 1}.")
        return frontier, redis_state(frontier.worker)

    def _come_to_pass(self, passes: SharedPasses) -> None:
        """Bring Redis and the folder to the same pass."""
        shared = self._shared
        with shared.joining():
            if not self._level:
                self._turn_pass(passes)
            is_kept = self._level < 2 or (not self._mark and shared.live_workers())
            next_place = self._place_ahead() if is_kept else None
        if next_place:  # outside the lock, which a large merge would outlast
            passes.catch_up(shared, self._generation)
            passes.begin(frontier=next_place)
            self._mark, self._generation = next_place, None
            if self._level >= 2:
                self._ignore_level()

    def _turn_pass(self, passes: SharedPasses) -> None:
        """Begin a new pass in Redis if the last is over, or is from an old dump."""
        from crawlers.frontier import redis_news
        from crawlers.frontier.redis_steps import has_steps

        shared, meta = self._shared, self._shared.meta()
        if not meta and self._mark and not passes.has_ended and has_steps(self._run.db):
            return
        is_over = not meta or redis_passes.has_ended(shared, self._spider.args.max_pages)
        if not (is_over or passes.has_outrun(meta, self._generation)) or (meta and shared.live_workers()):
            return
        self._check_terms()
        news = redis_news.set_aside(shared)
        if is_over:
            redis_passes.set_aside(shared)
        else:  # the snapshot of the pass before it stays, since a new folder needs a whole one
            self._life.say(
                f"Redis is behind this folder, in the middle of pass {meta['pass']}, so a new pass takes its place."
            )
        shared.forget(2, keep=news | redis_passes.lasting_keys(shared))
        shared.create(self._spider.name)
        shared.client.hset(shared.key("meta"), mapping={"terms": json.dumps(self._terms), "pass": passes.number})

    def _place_ahead(self) -> str | None:
        """The crawl's place, if the folder is a pass behind it."""
        shared = self._shared
        if not (meta := shared.meta()) or self._mark == (place := place_of(shared.name, meta)):
            return None
        self._check_terms()
        return place if self._mark or redis_passes.earlier(shared) else None

    def _restore_or_check(self) -> None:
        """Make the folder's crawl again if Redis has lost it, and refuse any other."""
        from crawlers.frontier.redis_steps import has_steps

        shared, run, mark, is_kept = self._shared, self._run, self._mark, self._level < 2
        meta = shared.meta()
        if self._generation and is_kept and not meta and has_steps(run.db):
            self._life.say(f"Redis no longer has the crawl {shared.name}, so it is restored from {run.path}.")
            shared.create(self._spider.name, self._generation)
        elif mark and not is_kept:
            raise InputError(f"out: {run.path} holds an earlier crawl ({mark}); name a new folder")
        elif mark and mark != place_of(shared.name, meta):
            raise InputError(
                f"out: {run.path} holds a crawl that Redis no longer has ({mark}). It was replaced, or Redis has lost "
                "data; name a new folder"
            )
        elif not mark and is_kept and meta and "terms" not in meta:
            self._life.say(
                f"An older Forage began {shared.name} and recorded no arguments, so it is taken for this crawl."
            )
        self._check_terms()

    def _prepare_crawl(self, *, is_alone: bool) -> None:
        """Apply `init_level`, make the keys that are missing, and record the command."""
        shared = self._shared
        if self._level and is_alone:
            shared.forget(self._level)
        elif self._level:
            self._ignore_level()
        shared.create(self._spider.name)
        fields = {"terms": json.dumps(self._terms), "init_level": self._spider.args.init_level}
        shared.client.hset(shared.key("meta"), mapping=fields)

    def _mark_folder(self) -> None:
        ledger, shared = self._run.ledger, self._shared
        ledger.set_mark("frontier", place_of(shared.name, shared.meta()))
        ledger.set_mark("shared name", shared.name)
        ledger.set_mark("init_level", self._spider.args.init_level)

    def _ignore_level(self) -> None:
        self._life.say(f"Workers are running, so init_level={self._level} is ignored and this one joins them.")
        self._level = 0

    def _check_terms(self) -> None:
        _refuse_another(self._spider, self._terms, self._shared, resumed=bool(self._mark))


def _leave(url: str, name: str, run: RunWriter, life: Lifecycle) -> None:
    """The crawl is good without the copy, so that has a connection of its own, which does not wait long."""
    from crawlers.frontier.redis_crawl import RedisCrawl, connect

    if not life.opened or life.error or life.interrupted:
        return
    try:
        with connect(url, lambda _: None, timeout=PATIENCE_AFTER_INTERRUPT) as client:
            shared = RedisCrawl(client, name)
            if run.ledger.mark("frontier") == place_of(name, shared.meta()):
                leave_share(shared, run, lambda: life.interrupted)
    except ForageError as error:
        life.say(f"If you later add refresh=1, start this worker too, since its items are not all in Redis: {error}")


def _find(client: Any, spider: SpiderHooks, terms: identity.Terms) -> "RedisCrawl":
    """The crawl that the command names or implies, which need not exist yet."""
    from crawlers.frontier.redis_crawl import RedisCrawl

    shared = RedisCrawl(client, spider.args.crawl_name or identity.default_name(spider.name, terms))
    if spider.args.crawl_name or shared.meta() or not (name := identity.first_name(spider)):
        return shared
    older = RedisCrawl(client, name)
    meta = older.meta()
    return older if meta and not _differences(meta, terms, {"seed rules", *spider.args.all_adjustable()}) else shared


def _refuse_another(spider: SpiderHooks, terms: identity.Terms, shared: "RedisCrawl", *, resumed: bool) -> None:
    """Refuse a name that another crawl has, unless this worker is alone and may change that crawl."""
    meta, level = shared.meta(), spider.args.init_level
    if (owner := meta.get("spider", spider.name)) != spider.name:
        raise InputError(f"crawl_name: {shared.name} is a crawl by {owner}; choose another name")
    free, running = spider.args.all_adjustable(), shared.live_workers()
    # A run folder has checked its own arguments, and lets the files that they name be mended.
    if not running and (resumed or level >= 2):
        return
    seeds_aside = _differences(meta, terms, free | identity.SEEDS)
    if different := seeds_aside if level and not running else _differences(meta, terms, free):
        ways = "give the same to join it, or another -a crawl_name=NAME for a crawl of its own"
        if running:
            ways += "; it cannot change while its workers are running"
        else:
            ways += f"; {'' if seeds_aside else '-a init_level=1 runs only new seeds, and '}-a init_level=2 replaces it"
        raise InputError(f"the shared crawl {shared.name} differs in {', '.join(different)}; {ways}")


def _differences(meta: dict[str, str], terms: identity.Terms, free: Iterable[str]) -> list[str]:
    return identity.differences(json.loads(meta["terms"]), terms, free) if "terms" in meta else []


def place_of(name: str, meta: dict[str, str]) -> str:
    """The "frontier" mark of a run folder that works on this crawl."""
    return f"in Redis as {name}, generation {meta.get('generation')}"
