"""A crawl's verdicts on its pages, from the first one to the settled ranking, and when it has found enough."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from crawlers.core.services import Services
from crawlers.errors import InputError
from crawlers.focus import tables
from crawlers.outputs import Save
from crawlers.runs import outlook
from crawlers.spiders.focused import rereading, settling
from crawlers.spiders.focused.goal_arguments import GoalArguments
from crawlers.spiders.focused.refreshing import EARLIER_FINDS, EARLIER_LEFT_OUT
from crawlers.utils.words import plural
from crawlers.web import rules

if TYPE_CHECKING:
    from crawlers.focus.goals import Goal
    from crawlers.focus.judging.evidence import Evidence
    from crawlers.focus.judging.judge import Judge, Verdict


class Judging:
    """Made in `restore`."""

    def __init__(self, services: Services, args: GoalArguments, goal: Goal) -> None:
        self._run, self._life, self._args, self._goal = services.run, services.life, args, goal
        if self._run.ledger.mark(rereading.MARK, ""):
            self._life.say("This run was last judged by another goal. Judging its pages by the crawl's own again.")
            rereading.judge_again(self._run, goal, args.threshold(goal))
            self._run.ledger.set_mark(rereading.MARK, "")
        elif settling.lacks_evidence(self._run.db):
            with suppress(InputError):  # Where no pages were kept, the old verdicts stand.
                rereading.judge_again(self._run, goal, args.threshold(goal))
        self._judge = settling.restored_judge(self._run.db, args.threshold(goal))
        self._earlier: int = settling.finds_without_evidence(self._run.db) - self._run.ledger.mark(EARLIER_FINDS)
        self._earlier_left_out: int = self._run.ledger.mark(EARLIER_LEFT_OUT)
        self._since_a_find = 0
        self._stop_if_enough()
        if args.max_time:
            timer = asyncio.get_running_loop().call_later(args.max_time, self._stop, f"max_time={args.max_time:g}")
            self._life.at_end.callback(timer.cancel)

    @property
    def finds(self) -> int:
        return self._earlier + self._judge.finds

    @property
    def likely_from(self) -> float:
        return self._judge.likely_from

    def add(self, url: str, title: str, evidence: Evidence, same_as: str | None) -> tuple[Verdict, Save]:
        verdict = self._judge.add(url, title, evidence, same_as, learns=not self._life.stopping)
        self._since_a_find = 0 if verdict.relevant else self._since_a_find + 1
        if self._since_a_find == self._args.patience:
            self._stop(f"patience={self._args.patience}")
        self._stop_if_enough()
        return verdict, Save(tables.ADD_EVIDENCE, [(url, same_as, *evidence)])

    def settle(self) -> None:
        """From what was committed. A crawl that has found enough keeps what it had learned when it counted them."""
        judge = settling.restored_judge(self._run.db, self._args.threshold(self._goal))
        wanted = self._args.max_relevant or 0
        if self._life.limit == f"max_relevant={wanted}" and self._counted(judge) < wanted:
            judge.learn_from(self._judge)
        settling.settle(self._run, judge)
        self._run.ledger.set_mark(outlook.MARK, str(outlook.outlook_of(self._run.db)))

    def summary(self, *, has_more: bool) -> list[str]:
        db = self._run.db
        (copies,) = db.execute("SELECT count(duplicate_of) FROM pages").fetchone()
        lines = [f"Left out of the count: {plural(copies, 'duplicate')} (see duplicate_of in pages.csv)."] * bool(
            copies
        )
        if self._args.max_relevant and (left_out := tables.finds_left_out(db)):
            lines.append(
                f"max_relevant does not count the {plural(left_out, 'relevant page')} that a corpus leaves out for "
                "saying noindex or noai, or for having no text."
            )
        phrases = [word for word in self._goal.words if " " in word]
        if self._args.keywords and phrases and not self._run.counts["relevant pages"]:
            lines.append(
                f'The keyword "{phrases[0]}" is looked for as one phrase. Put commas between keywords, or give a '
                "sentence as -a topic."
            )
        if not self._run.counts["relevant pages"] and any(self._run.addresses.skipped(rules.TRANSLATION)):
            lines.append(
                "Links to translations were put off. If the goal is in their language, give -a translations=1."
            )
        if has_more and not self._life.interrupted and self._run.counts["pages"]:
            lines.append(self._run.ledger.mark(outlook.MARK, ""))
        return list(filter(None, lines))

    def _counted(self, judge: Judge) -> int:
        """The finds of this pass that a corpus would have."""
        return self._earlier + judge.finds - (judge.left_out - self._earlier_left_out)

    def _stop_if_enough(self) -> None:
        wanted = self._args.max_relevant
        if wanted and self._counted(self._judge) >= wanted and not self._life.stopping:
            self._judge.learn()
            if self._counted(self._judge) >= wanted:
                self._stop(f"max_relevant={wanted}")

    def _stop(self, limit: str) -> None:
        if not self._life.stopping:
            self._life.limit = limit
            self._life.stop()
