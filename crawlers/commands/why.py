"""`forage why`: what became of one address."""

import argparse
from collections.abc import Iterator

from crawlers.cli.command import PlainCommand
from crawlers.errors import InputError
from crawlers.report.accounts import knows_all_addresses
from crawlers.runs.addresses import REDIRECTS_TO, Address
from crawlers.runs.ledger import Ledger
from crawlers.runs.reader import RunReader
from crawlers.utils.secrets import printable
from crawlers.web.holding import Kind
from crawlers.web.rules import EXPLANATIONS
from crawlers.web.urls import origin_of, resolve

_WAITING = {
    "budget": "The crawl stopped at its budget first. The same command with a larger -a max_pages goes on.",
    "running": "The crawl is still running.",
    "waiting": "The crawl stopped for a host that asked for a long wait. Run the same command again later.",
    "finished": "The spider stopped at a limit of its own, such as -a iterations. Go on with a higher one.",
}
_CUT_SHORT = "The crawl was cut short. The same command resumes it."
_SHARED = "It was queued for all workers of the shared crawl. If another took it, that worker's folder says the rest."
_IF_REAL = "If it is a real page, a new crawl with -s HOLDING_PAGES_ENABLED=False reads it."
_NEEDS_LOGIN = ("HTTP 401 ", "HTTP 403 ")
_MAX_HOPS = 30


class Command(PlainCommand):
    def syntax(self) -> str:
        return "RUN_FOLDER URL"

    def short_desc(self) -> str:
        return "Say what became of one address in a crawl"

    def long_desc(self) -> str:
        return f"{self.short_desc()}: where it was found, what stopped it, and what would let it through."

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 2:
            raise InputError("name a run folder and one URL, as in: forage why results/shop https://example.org/page")
        run, typed = RunReader(args[0]), args[1].strip()
        if typed.startswith("/"):
            raise InputError(f"{typed} is only a path; give the whole URL")
        spellings = [typed] if "://" in typed else [f"https://{typed}", f"http://{typed}"]
        if not (urls := [url for spelling in spellings if (url := resolve(spelling))]):
            raise InputError(f"{typed} is not an http or https URL")
        for line in _explain(run, next((url for url in urls if run.address(url)), urls[0])):
            print(printable(line))


def _explain(run: RunReader, url: str) -> Iterator[str]:
    seen: list[str] = []
    while url not in seen and len(seen) < _MAX_HOPS:
        seen.append(url)
        if (address := run.address(url)) is None:
            yield from _never_met(run, url)
            return
        target = (address.note or "").partition(REDIRECTS_TO)[2] if address.state == "read" else ""
        yield f"{url} {f'redirects to {target}.' if target else _what_happened(address)}"
        if len(seen) == 1:
            yield f"  {_where_found(run, address)}"
        if not target:
            if advice := _advice(run, url, address):
                yield f"  {advice}"
            return
        url = target


def _knows_all(run: RunReader) -> bool:
    with run.database() as db:
        return knows_all_addresses(db)


def _where_found(run: RunReader, address: Address) -> str:
    if address.found_on:
        return f"It was found on {address.found_on}"
    return "It is a start URL." if _knows_all(run) else "It is a start URL, or was found by another worker."


def _what_happened(address: Address) -> str:
    note = (address.note or "").rstrip(".")
    return {
        "stored": f"was stored, though not whole: {note}." if note else "was stored.",
        "read": "was read, and gave no item.",
        "failed": f"failed: {note}.",
        "skipped": f"was skipped by the rule: {note}.",
        "waiting": "is waiting, and has not been fetched.",
    }[address.state]


def _advice(run: RunReader, url: str, address: Address) -> str | None:
    with run.database() as db:
        ledger = Ledger(db)
        is_shared, failure = ledger.mark("shared name", ""), ledger.kind_of_failure(url)
    if address.state == "skipped":
        return EXPLANATIONS.get(address.note or "")
    if address.state == "waiting":
        return _SHARED if is_shared else _WAITING.get(run.state, _CUT_SHORT)
    if address.state != "failed":
        return None
    is_guess = (address.note or "").partition(":")[0] in set(Kind)
    if failure == "temporary":
        again = f"The failure may be temporary. The same command with -a out={run.folder} tries it again."
        return f"{again} {_IF_REAL}" if is_guess else again
    if is_guess:
        return _IF_REAL
    if (address.note or "").startswith(_NEEDS_LOGIN):
        return "If the site wants a login, give one in COOKIES_FILE or SITE_HEADERS, in a new run folder."
    return "Only a change at the site, or to the limit or setting that the reason names, would let it through."


def _never_met(run: RunReader, url: str) -> Iterator[str]:
    takes_pages = "start_urls" in run.params
    if not takes_pages and any(item.get("url") == url for item in run.items()):  # such as a paper of dblp's
        yield f"{url} was stored, from what another address said of it."
        return
    is_whole = _knows_all(run)
    yield f"{url} was never met: no page or sitemap that this {'crawl' if is_whole else 'worker'} read links to it."
    if other := next((each for each in _other_spellings(url) if run.address(each)), None):
        yield from _explain(run, other)
        return
    if not is_whole:
        yield "  Another worker of the shared crawl may have met it. That worker's folder then says the rest."
        return
    states = run.states
    if unread := [f"{states[state]:,} {state}" for state in ("waiting", "failed", "skipped") if states[state]]:
        yield f"  A page that was not read may lead to it ({', '.join(unread)})."
    if takes_pages:
        yield "  Name it in start_urls to fetch it."


def _other_spellings(url: str) -> Iterator[str]:
    scheme, _, host = origin_of(url).partition("://")
    rest = url.removeprefix(origin_of(url))
    for each_scheme in (scheme, "http" if scheme == "https" else "https"):
        for each_host in (host, host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"):
            for path in (rest, rest.removesuffix("/") if rest.endswith("/") else f"{rest}/"):
                yield f"{each_scheme}://{each_host}{path or '/'}"
