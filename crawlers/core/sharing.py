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
        return _join(client, settings, spider, run, life, passes)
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


def _join(
    client: Any, settings: BaseSettings, spider: SpiderHooks, run: RunWriter, life: Lifecycle, passes: Passes | None
) -> tuple[Frontier, CrawlState]:
    from crawlers.frontier.redis import RedisFrontier
    from crawlers.frontier.redis_crawl import RedisCrawl
    from crawlers.frontier.redis_state import redis_state
    from crawlers.frontier.redis_steps import has_steps

    ledger, level, belongs_to = run.ledger, spider.args.init_level, run.ledger.mark("frontier", "")
    terms = identity.terms_of(spider)
    place = _PLACE.fullmatch(belongs_to)
    name = place["name"] if place else _find(client, spider, terms).name
    shared = RedisCrawl(client, name, settings.getfloat("STORE_PATIENCE"))
    shared.hurried = lambda: life.interrupted
    if belongs_to and level == ledger.mark("init_level") and ledger.mark("ended", "") != "finished":
        level = 0  # the same command again resumes; it does not wipe what it began
    another = f"out: {run.path} holds an earlier crawl ({belongs_to}); name a new folder"
    ignored = f"Workers are running, so init_level={level} is ignored and this one joins them."
    if isinstance(passes, SharedPasses) and spider.args.refresh:
        with shared.joining():
            if not level:
                _turn_pass(shared, spider, terms, run, life, passes)
            is_kept = level < 2 or (not belongs_to and shared.live_workers())
            next_place = _place_ahead(shared, spider, terms, belongs_to) if is_kept else None
        if next_place:  # outside the lock, which a large merge would outlast
            passes.catch_up(shared, place["generation"] if place else None)
            passes.begin(frontier=next_place)
            belongs_to, place = next_place, None
            if level >= 2:
                life.say(ignored)
                level = 0
    with shared.joining():
        if place and level < 2 and not shared.meta() and has_steps(run.db):
            life.say(f"Redis no longer has the crawl {name}, so it is restored from {run.path}.")
            shared.create(spider.name, place["generation"])
        elif belongs_to and (level >= 2 or belongs_to != place_of(name, shared.meta())):
            raise InputError(another)
        elif not belongs_to and level < 2 and (meta := shared.meta()) and "terms" not in meta:
            life.say(f"An older Forage began {name} and recorded no arguments, so it is taken for this crawl.")
        _refuse_another(spider, terms, shared, resumed=bool(belongs_to))
        others = shared.live_workers()
        if not passes and (others or not level) and redis_passes.has_open_pass(shared):
            raise InputError(f"the shared crawl {name} is crawled in passes; add -a refresh=1 to join it")
        if level and others:
            life.say(ignored)
        elif level:
            shared.forget(level)
        shared.create(spider.name)
        client.hset(shared.key("meta"), mapping={"terms": json.dumps(terms), "init_level": spider.args.init_level})
        frontier = RedisFrontier(shared, settings.getfloat("REDIS_LEASE_SECONDS"), run.db)
    if not others and not any(frontier.tally()[:2]):
        frontier.revive()
    ledger.set_mark("frontier", place_of(name, shared.meta()))
    ledger.set_mark("shared name", name)
    ledger.set_mark("init_level", spider.args.init_level)
    if not passes:
        life.at_end.callback(_leave, settings["REDIS_URL"], name, run, life)
    life.say(f"Working on the shared crawl {name}, as worker {len(others) + 1}.")
    return frontier, redis_state(frontier.worker)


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


def _turn_pass(
    shared: "RedisCrawl",
    spider: SpiderHooks,
    terms: identity.Terms,
    run: RunWriter,
    life: Lifecycle,
    passes: SharedPasses,
) -> None:
    """Begin a new pass in Redis if the last is over, or is from an old dump."""
    from crawlers.frontier import redis_news
    from crawlers.frontier.redis_steps import has_steps

    mark, meta = run.ledger.mark("frontier", ""), shared.meta()
    if not meta and mark and not passes.has_ended and has_steps(run.db):
        return
    is_over = not meta or redis_passes.has_ended(shared, spider.args.max_pages)
    if not (is_over or passes.has_outrun(meta, _generation_of(mark))) or (meta and shared.live_workers()):
        return
    _refuse_another(spider, terms, shared, resumed=bool(mark))
    news = redis_news.set_aside(shared)
    if is_over:
        redis_passes.set_aside(shared)
    else:  # the snapshot of the pass before it stays, since a new folder needs a whole one
        life.say(f"Redis is behind this folder, in the middle of pass {meta['pass']}, so a new pass takes its place.")
    shared.forget(2, keep=news | redis_passes.lasting_keys(shared))
    shared.create(spider.name)
    shared.client.hset(shared.key("meta"), mapping={"terms": json.dumps(terms), "pass": passes.number})


def _place_ahead(shared: "RedisCrawl", spider: SpiderHooks, terms: identity.Terms, mark: str) -> str | None:
    """The crawl's place, if the folder with this mark is a pass behind it."""
    if not (meta := shared.meta()) or mark == (place := place_of(shared.name, meta)):
        return None
    _refuse_another(spider, terms, shared, resumed=bool(mark))
    return place if mark or redis_passes.earlier(shared) else None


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


def _generation_of(mark: str) -> str | None:
    return place["generation"] if (place := _PLACE.fullmatch(mark)) else None


def place_of(name: str, meta: dict[str, str]) -> str:
    """The "frontier" mark of a run folder that works on this crawl."""
    return f"in Redis as {name}, generation {meta.get('generation')}"
