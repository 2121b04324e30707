"""What became of the addresses: the five states, each rule that skipped some, and each cause of failure."""

import sqlite3
from collections import Counter
from typing import NamedTuple

from crawlers.db.sqlite import has_table
from crawlers.outputs import Item
from crawlers.report.cards import MAX_BEHIND, Bar, Bars, Card, Source, Tally, clip, counted, listing
from crawlers.runs.addresses import STATES, Address
from crawlers.runs.ledger import Ledger
from crawlers.web.rules import EXPLANATIONS

ADDRESSES, FAILURES = "What became of each address", "Failures by cause"

_FEWEST_RECENT, _MOST_RECENT = 20, 200
_LABELS = {"read": "read with no item"}
_NOTES = {"failed": "reason", "skipped": "rule"}


class Accounts(NamedTuple):
    states: Counter[str]
    missed: int
    recent: list[bool]
    """For each page of the crawl's last quarter, whether it gave an item."""
    cards: list[Card]


def read(source: Source) -> Accounts:
    with source.run.accounts() as addresses:
        states, rules = addresses.totals()
        by_state = []
        for state in STATES:
            label, number = _LABELS.get(state, state), states[state]
            rows = list(map(_row, addresses.some(state, MAX_BEHIND))) if number else []
            behind = listing(label.capitalize(), rows, number)
            by_state.append(Bar(label, number / (max(states.values()) or 1), f"{number:,}", state == "failed", behind))
        by_rule = []
        for rule, number in rules.most_common():
            rows = [
                {"url": each.url, "found on": each.found_on} for each in addresses.some("skipped", MAX_BEHIND, rule)
            ]
            behind = listing(f"Skipped: {rule}", rows, number, EXPLANATIONS.get(rule, ""))
            by_rule.append(Bar(clip(rule), number / max(rules.values()), f"{number:,}", behind=behind))
        sql = "SELECT url FROM visits WHERE verdict = 'done' AND target IS NULL ORDER BY time DESC, number DESC LIMIT ?"
        recent = min(max(_FEWEST_RECENT, source.counts["pages"] // 4), _MOST_RECENT)
        last = [addresses.find(url) for (url,) in source.db.execute(sql, (recent,)).fetchall()]
    causes = Tally()
    for failure in source.ledger.failures():
        causes.add(failure.cause, {"url": failure.url, "reason": failure.reason, "found on": failure.found_on})
    failures = counted(FAILURES, causes, "causes", "failed.csv has them all." if causes else "")
    failures.groups, failures.wordy = {"": [bar._replace(bad=True) for bar in failures.groups[""]]}, True
    cards: list[Card] = [
        Bars(title=ADDRESSES, groups={"": by_state}),
        Bars(
            title="Skipped by rule",
            note="Open a rule for its reason and addresses." * bool(rules),
            groups={"": by_rule},
        ),
        failures,
    ]
    return Accounts(states, causes.total(), [each.state == "stored" for each in last if each], cards)


def _row(address: Address) -> Item:
    if address.state == "stored":
        return {"url": address.url}
    return {"url": address.url, _NOTES.get(address.state, "note"): address.note, "found on": address.found_on}


def knows_all_addresses(db: sqlite3.Connection) -> bool:
    """A worker does not hear what became of those that it queued, unless the workers learn together."""
    return not Ledger(db).mark("shared name", "") or has_table(db, "news_heard")
