"""What the prior learns from: waiting links as a replayed crawl saw them, each with what lay behind it."""

import random
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.sparse import block_diag, csr_array

from crawlers.focus.embeddings import Floats
from crawlers.focus.goals.topic import TopicGoal
from crawlers.focus.learning.layout import FIRST
from crawlers.focus.learning.policy import Policy
from crawlers.focus.learning.prior import Prior
from crawlers.focus.learning.table import KIN, WAITING
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from scripts.bench.harvest.drawn_tasks import holding
from scripts.bench.harvest.replay import Task, fetcher, sites_of, walk
from scripts.bench.harvest.saved_sites import ENCYCLOPEDIA, ORIGIN, path_of
from scripts.bench.harvest.surveys import survey

MOST_PAGES = 170
KNOWN, OVERLOOKED = 0.4, 100
"""What a lead to a target counts for at most if the crawl knows of that target, and how far down its queue that is."""
SECOND_STEP = 0.6


@cache
def graph(package: str, root: str, start: str) -> tuple[dict[str, int], csr_array]:
    """Each page's number, and the links between them. The last number stands for any other address."""
    pages = survey(package, root, start)
    numbers = {path: number for number, path in enumerate(pages)}
    links = [[numbers[link] for link in page.links if link in numbers] for page in pages.values()] + [[]]
    ends, starts = [end for each in links for end in each], np.cumsum([0, *map(len, links)])
    return numbers, csr_array((np.ones(len(ends), np.float32), ends, starts), shape=(len(links), len(links)))


class Watcher:
    """Samples the waiting links of a crawl, mostly the best ones, since those are what it chooses among."""

    def __init__(self, policy: Policy, sites: dict[str, Task], seed: int) -> None:
        """A page of another site than the task's is a target if it holds as many of the keywords."""
        self._policy, self._random, task = policy, np.random.default_rng(seed), sites[ORIGIN]
        graphs = {origin: graph(site["package"], site["root"], site["start"]) for origin, site in sites.items()}
        firsts = np.cumsum([0, *(links.shape[0] for _, links in graphs.values())])
        self._sites = {origin: (first, graphs[origin][0]) for origin, first in zip(graphs, firsts, strict=False)}
        self._links = block_diag([links for _, links in graphs.values()], "csr")
        self._is_target = np.zeros(firsts[-1], np.float32)
        for origin, (first, numbers) in self._sites.items():
            paths = (
                task["targets"] if origin == ORIGIN else holding(sites[origin], task["keywords"], task["min_keywords"])
            )
            self._is_target[[first + numbers[path] for path in paths if path in numbers]] = 1
        self._pages: list[int] = []
        self.signals: list[Floats] = []
        self.answers: list[Floats] = []

    def _number(self, url: str) -> int:
        origin = url[: url.index("/", 8) + 1]
        first, numbers = self._sites[origin]
        return first + numbers.get(path_of(url.removeprefix(origin)), len(numbers))

    def __call__(self) -> None:
        policy, table = self._policy, self._policy.table
        if policy.steps % (2 if policy.steps < 20 else 5) or not len(ranked := policy.best_first()):
            return
        self._pages += map(self._number, table.urls[len(self._pages) :])
        pages, draw = np.array(self._pages), self._random.integers
        places = np.unique([*range(16), *draw(100, size=30), *draw(600, size=24), *draw(len(ranked), size=16)])
        rows = ranked[places[places < len(ranked)]]
        unseen, open_ = np.ones((2, len(self._is_target)), np.float32)
        unseen[pages], open_[pages[table.state[: len(table)] != WAITING]] = 0, 0
        news = unseen.copy()
        news[pages[ranked]] = KNOWN * np.minimum(np.arange(len(ranked)) / OVERLOOKED, 1)
        news *= self._is_target
        way = _worth(self._links @ news, self._links @ open_)
        links = self._links[pages[rows]]
        beyond = links.multiply(way * unseen).max(axis=1).toarray().ravel() / np.sqrt(1 + (links @ unseen) / 50)
        self.signals.append(policy.scorer.signals.read(rows, policy.learner.online).T)
        wanted, ways = self._is_target[pages[rows]], [way[pages[rows]], SECOND_STEP * beyond]
        # The first target of an untried series or folder is a way to the others, though it does not link to them.
        for families in (table.ids[: len(table), FIRST["series"]], table.kin[: len(table), KIN.index("own folder")]):
            names, family = np.unique(families, return_inverse=True)
            leads, sizes, tried = (
                np.bincount(family, x) for x in (news[pages] / KNOWN, open_[pages], 1 - open_[pages])
            )
            ways.append(wanted * (_worth(leads, sizes) * (names > 0) * (leads > 1) / (1 + tried))[family[rows]])
        self.answers.append(np.c_[wanted, np.max(ways, axis=0)])


def _worth(leads: Floats, links: Floats) -> Floats:
    """From 0 to 1, for so many leads to targets among so many links."""
    return 1 - np.exp(-leads * np.sqrt(leads / np.maximum(links, 1)) / 2)


def lessons(task: Task, tasks: list[Task], prior: Prior | None, seed: int) -> tuple[Floats, Floats, float]:
    """One crawl's signals, answers and harvest. Its start, goal and company vary, as users' do."""
    draw, keywords = random.Random(seed), task["keywords"]
    pages, targets = survey(task["package"], task["root"], task["start"]), set(task["targets"])
    if draw.random() < 0.2 and len(keywords) > 4:
        keywords = draw.sample(keywords, draw.randint(3, len(keywords) - 1))
    reward: Callable[[str, str], float]
    reward = (TopicGoal(topic=" ".join(keywords)) if draw.random() < 0.3 else TopicGoal(keywords)).score_text
    if draw.random() < 0.1:  # a goal such as a classifier: no words, and a clear verdict
        keywords, wanted = [], {pages[path].text for path in targets}
        reward = lambda text, title: float(text in wanted)  # noqa: E731
    manuals = list({other["package"]: other for other in tasks if other["package"] != ENCYCLOPEDIA}.values())
    has_company = keywords and "min_keywords" in task and draw.random() < 0.45
    sites = sites_of(task, draw.sample(manuals, draw.randint(3, 8)) if has_company else ())
    starts = [origin + each["start"] for origin, each in sites.items()]
    if draw.random() < 0.3:
        starts[-1] = ORIGIN + draw.choice([path for path, page in pages.items() if len(page.links) > 5])
    policy = Policy(Topic(keywords), Tuning(trained_prior=prior is not None, seed=seed))
    policy.scorer.prior, policy.tidy = prior, list
    watcher, budget = Watcher(policy, sites, seed), min(2 * len(targets) + 10, MOST_PAGES)
    asked = walk(policy, fetcher(sites, reward), starts, budget, 4, watcher)
    found = len(targets.intersection(map(path_of, asked))) / len(targets)
    return np.vstack(watcher.signals).astype(np.float16), np.vstack(watcher.answers).astype(np.float32), found
