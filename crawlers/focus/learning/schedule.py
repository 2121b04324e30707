"""How often the learner does its costly work: at nearly every step at first, and seldom once a page changes little."""

from enum import Flag, auto

PROMPT_STEPS = 200
"""Each time that this many steps have passed, news about known links may wait one step longer."""
SETTLED = 600
"""Past this many steps, the waits grow faster than the crawl."""
MOST_UNSCORED = 16
"""Pages whose links may wait for their scores while nothing is chosen."""

_FIT_WAITS = 2, 500
_LONGEST_NEWS_WAIT = 50
_TOGETHER = 8


class Work(Flag):
    NOTHING = 0
    SCORES = auto()
    """Of the new links."""
    NEWS = auto()
    """New scores for the known links that more has been heard of."""
    FIT = auto()


def steps_to_fit(steps: int) -> int:
    return min(max(_slowed(steps, 20), _FIT_WAITS[0]), _FIT_WAITS[1])


def steps_to_news(steps: int) -> int:
    return 1 + min(_slowed(steps, PROMPT_STEPS), _LONGEST_NEWS_WAIT)


def pages_scored_together(steps: int) -> int:
    """Of those that do not pay. Scoring one link takes nearly as long as scoring fifty."""
    return _TOGETHER if steps > SETTLED else 1


def _slowed(steps: int, per: int) -> int:
    """One for each `per` steps so far, and more past `SETTLED`."""
    return steps * max(steps, SETTLED) // (per * SETTLED)
