"""The short form of the fault run: every spider is killed, and the other trials are dealt out among them."""

from contextlib import closing

import pytest

from tests.faults.stage import PLAYS, Stage
from tests.faults.trials import Trials

ALSO = {
    "JsonldSpider": [Trials.full_disk, Trials.damaged_cache, Trials.lasting_trouble],
    "RelevanceSpider": [Trials.lasting_trouble],
    "DblpSpider": [Trials.passing_trouble],
    "ProductSpider": [Trials.full_disk, Trials.passing_trouble],
}


@pytest.mark.parametrize("spider", PLAYS)
def test_a_disturbed_crawl_gives_the_undisturbed_result(crawl, spider):
    with closing(Stage(spider)) as stage:
        trials = Trials(stage, crawl, seed=0)
        assert len(trials.expected.items) >= 10
        trials.kills(3)
        for trial in ALSO.get(spider, []):
            trial(trials)
