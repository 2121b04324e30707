"""The top of a report: how the crawl ended, and what to do next."""

import json
import re
import shlex
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from crawlers.report import resuming
from crawlers.report.accounts import Accounts, knows_all_addresses
from crawlers.report.cards import Source, Unread, clip, sentences
from crawlers.report.overview import moment, written
from crawlers.runs.outlook import MARK, Outlook
from crawlers.utils.words import plural

_STATES = {
    "finished": ("Finished", "good"),
    "budget": ("Stopped at its budget", "good"),
    "running": ("Still running", "open"),
    "waiting": ("Unfinished: a host asked for a long wait", "open"),
    "interrupted": ("Interrupted", "open"),
    "killed": ("Killed", "open"),
    "error": ("Stopped by an error", "bad"),
}
_SHARE = (
    "This report is of one worker's share of a crawl, and only its number of requests is that of all workers. Any "
    "other worker's pages and items are in its own folder."
)
_MANY_FAILED = 0.1
_IN_COLUMNS = re.compile(r"\s*\S+  ")
"""A row of a table for the terminal, which the report has in a better form."""
_SUBJECTS = (
    "query",
    "topic",
    "keywords",
    "schema_type",
    "author",
    "pid",
    "journal",
    "sitemap_urls",
    "seeds",
    "start_urls",
)
_LIMIT = re.compile(r"(\w+)=(\d+)(?:\.\d+)?")


class Step(NamedTuple):
    advice: str
    command: str = ""


class Heading(NamedTuple):
    spider: str
    subject: str
    state: str
    tone: str
    lines: list[str]
    steps: list[Step]
    version: str


def heading_of(source: Source, met: Accounts, unread: Unread) -> Heading:
    run, state = source.run, source.run.state
    stated, summary = source.params, source.notes.get("summary", ())
    if goal := json.loads(source.ledger.mark("judged by", "") or "{}"):  # The crawl's summary is of the old verdicts.
        stated, summary = {"start_urls": stated.get("start_urls"), **goal}, [_judged_again(goal.get("min_score"))]
    subject = next((stated[name] for name in _SUBJECTS if stated.get(name)), run.folder.resolve().name)
    told = [] if state in ("running", "killed") else [source.notes.get("error"), *summary]
    steps = [Step(sentences(said, resuming.caution(line)), line) for said, line in _steps(source, state, met, unread)]
    advice = " ".join(step.advice for step in steps)
    lines = [line for line in told if line and not _IN_COLUMNS.match(line) and line not in advice]
    if run.is_share and not knows_all_addresses(source.db):
        lines.append(_SHARE)
    subject = clip(resuming.without_session_ids(written(subject, 6)), 140)
    return Heading(run.spider, subject, *_verdict(source, state, unread), lines, steps, run.meta.get("version", ""))


def _judged_again(min_score: float | None) -> str:
    cut = "" if min_score is None else f", with min_score={min_score:g}"
    return f"The pages were judged again after the crawl{cut}. Resuming it goes back to the crawl's own goal."


def _verdict(source: Source, state: str, unread: Unread) -> tuple[str, str]:
    label, tone = _STATES.get(state, (state, "open"))
    if tone != "good":
        return label, tone
    read, failed = source.counts["pages"], source.ledger.failed_pages() - source.counts["pages out of reach"]
    failed += unread.pages
    if not (read or source.counts["items"]):
        return "Nothing was fetched", "bad"
    if failed > _MANY_FAILED * (read + failed):
        return f"{label}, but {failed:,} of {plural(read + failed, 'page')} failed", "bad" if failed > read else "open"
    if any(each.withheld for each in source.run.passes()[-1:]):
        return f"{label}, but most of a site seemed to go", "bad"
    if not (source.counts["items"] or source.ledger.mark("shared name", "")):
        return f"{label}, with no item", "open"
    return label, tone


def _steps(source: Source, state: str, met: Accounts, unread: Unread) -> Iterator[tuple[str, str]]:
    same = resuming.command(source.run, source.notes)
    number = met.states["waiting"] if knows_all_addresses(source.db) else 0
    waiting = f"{number:,} {'address is' if number == 1 else 'addresses are'} waiting." if number else ""
    if state == "running":
        yield "To bring this report up to date:", shlex.join(["forage", "report", str(source.run.folder.resolve())])
    elif state == "budget":
        advice, line = _past_the_budget(source)
        yield sentences(waiting, _outlook(source, met), advice), line
    elif state == "waiting":
        for host, until, why in source.notes.get("waits", ()):
            yield f"{host} asks us to wait until {moment(datetime.fromtimestamp(until).astimezone())} ({why}).", ""
        yield sentences(waiting, "After the wait, this goes on:"), same
    elif state == "error" and source.notes.get("dead end"):
        yield "The same command is unlikely to help. The error says what to change.", ""
    elif state != "finished":
        when = "Once the cause is mended, this goes on:" if state == "error" else "This goes on:"
        yield sentences("Nothing stored is lost.", waiting, when), same
    elif unread.pages:
        yield unread.advice, same
    elif temporary := _temporary_failures(source):
        yield f"{plural(temporary, 'page')} failed for a reason that may be temporary. To try again:", same
    elif source.ledger.failed_pages() > source.counts["pages"]:
        yield "Most pages failed for lasting reasons, so trying again would not help. See the failures by cause.", ""
    elif not source.counts["items"]:
        yield "To see what became of a page:", shlex.join(["forage", "why", str(source.run.folder.resolve()), "URL"])


def _temporary_failures(source: Source) -> int:
    sql = """SELECT count(*) FROM (SELECT verdict, max(number) FROM visits WHERE key IN (SELECT key FROM failures)
        GROUP BY key) WHERE verdict = 'failed_for_now'"""
    return int(source.one(sql))


def _past_the_budget(source: Source) -> tuple[str, str]:
    run, notes, limit = source.run, source.notes, source.ledger.mark("limit", "")
    if own := _LIMIT.fullmatch(limit):
        return f"To go on past {limit}:", resuming.command(run, notes, **{own[1]: max(2 * int(own[2]), 1)})
    if source.params.get("refresh"):
        return "The next pass goes on with the pages that this one left:", resuming.command(run, notes)
    if limit:
        return f"It stopped at {limit}. To go on:", resuming.command(run, notes)
    larger = 2 * (source.params.get("max_pages") or run.requests)
    return "To go on with twice the budget:", resuming.command(run, notes, max_pages=larger)


def _outlook(source: Source, met: Accounts) -> str:
    """A focused crawl has stored its own view."""
    if stored := source.ledger.mark(MARK, ""):
        return str(stored)
    if not (met.states["stored"] and met.states["waiting"] and met.recent and knows_all_addresses(source.db)):
        return ""
    seen = f"{sum(met.recent):,} of the last {plural(len(met.recent), 'page')} gave an item"
    return Outlook(len(met.recent), sum(met.recent), met.states["stored"]).after(seen)
