"""What a link's feature vector holds, and the weights that a crawl starts with. Model files depend on all of it."""

import zlib
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.topic import GIST


class Group(NamedTuple):
    """Labels of one kind. Each label has a weight of its own, which starts at 0."""

    room: int
    scale: float
    """How far the group as a whole is expected to move a link's score."""
    reads: str | None
    """How a label is shown. Without this it only makes sense within one crawl, and is left out of model files."""


GROUPS = {
    "series": Group(1, 0.2, "URL in the series {}"),
    "folder": Group(5, 0.9, "URL under {}"),
    "prefix": Group(5, 0.7, "URL like {}"),
    "url": Group(8, 0.5, "URL word '{}'"),
    "anchor": Group(12, 0.4, "anchor word '{}'"),
    "path": Group(3, 0.3, "link inside <{}>"),
    "block": Group(4, 0.5, None),
    "parent": Group(16, 0.8, None),
}


class Measure(NamedTuple):
    """A number, from 0 to about 1, that every link has."""

    prior: float
    reads: str


MEASURES = {
    "constant": Measure(0.2, "any link"),
    "anchor": Measure(0.2, "anchor is on the topic"),
    "anchor word": Measure(0.1, "an anchor word is on the topic"),
    "name": Measure(0.1, "file name is on the topic"),
    "name word": Measure(0.1, "a file name word is on the topic"),
    "folder": Measure(0.2, "folder is on the topic"),
    "folder word": Measure(0.1, "a folder word is on the topic"),
    "context": Measure(0.1, "text beside the link is on the topic"),
    "keywords": Measure(0.1, "share of the keywords in anchors and URL"),
    "keywords near": Measure(0.15, "share of the keywords in and beside the link"),
    "against": Measure(-0.2, "anchor or URL is close to a negative keyword"),
    "parent reward": Measure(0.4, "reward of the pages that link to it"),
    "parent title": Measure(0.1, "pages that link to it have titles on the topic"),
    "parents": Measure(0.05, "many pages link to it"),
    "prominence": Measure(0.1, "pages with few links link to it"),
    "listing name": Measure(0.15, "file name suggests a list of pages"),
    "listing anchor": Measure(0.1, "anchor suggests a list of pages"),
    "depth": Measure(-0.25, "many links away from the start"),
    "folders": Measure(-0.15, "deep in the site's folders"),
    "not a page": Measure(-0.4, "file name suggests source code or data"),
}
MEASURE_SCALE = 0.5
GIST_SCALE = 0.7

ANCHOR, NAME, FOLDER, CONTEXT = range(SOURCES := 4)
SUMS = 5

FIRST = dict(zip(GROUPS, accumulate((group.room for group in GROUPS.values()), initial=0), strict=False))
"""Each group's first column. The measures follow the labels, and the gist follows them."""
LABELS = sum(group.room for group in GROUPS.values())
FIXED = len(MEASURES) + GIST
WIDTH = LABELS + FIXED
WEIGHTS = 1 << 20
"""Weight 0 is for padding, the next are the measures' and the gist's, and labels are hashed to the rest."""


def weight_id(label: str) -> int:
    """A label is its group's name, a space and a text."""
    return 1 + FIXED + zlib.crc32(label.encode(errors="replace")) % (WEIGHTS - FIXED - 1)


def readable(label: str) -> str:
    group, _, text = label.partition(" ")
    return (GROUPS[group].reads or "{}").format(text)


def prior_weights() -> Floats:
    weights = np.zeros(WEIGHTS, np.float32)
    weights[1 : 1 + len(MEASURES)] = [measure.prior / MEASURE_SCALE for measure in MEASURES.values()]
    return weights
