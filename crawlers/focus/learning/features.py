"""Gathering evidence about a link from every page that shows it, and turning that into a feature vector."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning import layout
from crawlers.focus.learning.layout import ANCHOR, CONTEXT, FIRST, FOLDER, GROUPS, LABELS, MEASURES, NAME
from crawlers.focus.learning.table import CITED, KIN, LEARNED, LinkTable, Rows
from crawlers.focus.learning.topic import AGAINST, BEST_WORD, FIRST_FACET, LISTING, MEANING, Reading, Topic
from crawlers.focus.learning.tuning import Tuning

FULL_LOOKS = 5
"""After this many different anchors, a link's surroundings are no longer read."""

_DIGITS = re.compile(r"\d+")
_NUMBERS = re.compile(r"\d[\d._-]*")
_SEPARATOR = re.compile(r"[._?=&-]")
_NOT_PAGES = (".txt", ".rst", ".py", ".ipynb", ".c", ".h", ".cpp", ".js", ".json", ".xml", ".csv", ".rss", ".atom")
_GROUP_OF_COLUMN = np.repeat(np.arange(len(GROUPS)), [group.room for group in GROUPS.values()])
_FIXED_IDS = np.arange(1, 1 + layout.FIXED)
_DEEP = 10
_SITE, _FIRST_NEIGHBOURS, _BEST_NEIGHBOURS, _BEST_PARENT, _OWN_FOLDER, _BELOW = range(len(KIN))
_FEW_PARENTS, _NEWS = 8, 0.3
"""One more page that shows a link is news only if few did before, or if it gained this much."""
_NEARBY = 7
"""So many links in a row on a page are neighbours."""
_AROUND = np.ones(_NEARBY)
_VOTED_PLACE, _FIRST_BEST, _BEST_VOTE = map(CITED.index, ("voted place", "best reward", "best vote"))
_MANY_PARENTS = 1000
_PRIOR_PARENTS = 0.05
"""The weight of an imagined parent with no reward, so that one link among thousands proves little."""


class Address(NamedTuple):
    name: Reading
    folder: Reading
    shape: tuple[int, bool]
    labels: dict[str, list[str]]


class Features:
    def __init__(self, table: LinkTable, topic: Topic, tuning: Tuning) -> None:
        self._table, self._topic, self._tuning = table, topic, tuning
        self._scales = np.array([group.scale for group in GROUPS.values()], np.float32)

    def read_url(self, row: int) -> None:
        self._table.kin[row, _SITE] = layout.weight_id(f"site {self._table.urls[row].split('/', 3)[2]}")
        if not self._tuning.use_urls:
            return
        table, address = self._table, self._address(self._table.urls[row])
        table.match[row, NAME], table.match[row, FOLDER] = address.name.match, address.folder.match
        table.gist[row] += address.name.gist + 0.5 * address.folder.gist
        table.shape[row] = address.shape
        table.lengths[row, 0] = len(address.name.words)
        for group, texts in address.labels.items():
            self._label(row, group, texts)
        *_, folder, below = "", *address.labels["folder"]
        table.kin[row, _OWN_FOLDER] = layout.weight_id(f"in {folder}")
        table.kin[row, _BELOW] = layout.weight_id(f"in {below}")

    def read_anchor(self, row: int, parent: str, details: list[str]) -> None:
        """Take in the text, context and tag path of a link on the page `parent`."""
        table, (text, context, tag_path) = self._table, details
        table.looks[row] = looks = table.looks.item(row) + 1
        table.outdated[row] = True
        match, read = table.match[row], self._topic.read
        anchor, beside = (read(text), read(context)) if self._tuning.use_link_text else (read(""), read(""))
        np.maximum(match[ANCHOR], anchor.match, out=match[ANCHOR])
        if looks > FULL_LOOKS:
            return
        np.maximum(match[CONTEXT], beside.match, out=match[CONTEXT])
        if looks == 1:
            table.gist[row] += anchor.gist + 0.5 * beside.gist
            table.lengths[row, 1] = len(anchor.words)
        added = self._label(row, "anchor", anchor.words) + self._label(row, "path", [tag_path])
        table.labels[row] += "".join(f"{label}\n" for label in added)
        self._label(row, "block", [f"{parent} {tag_path}"])

    def cite(self, rows: Rows, parent: str, gain: float, title: str, links: int) -> None:
        """Note that a page, with `links` links in all, links to these rows, in this order.

        Fewer links make a stronger vote.
        """
        table, room = self._table, GROUPS["parent"].room
        sums, cited, count = table.sums.take(rows, axis=0), table.cited.take(rows, axis=0), len(rows)
        seen = sums[:, 0].astype(np.intp)
        places = np.where(seen < room, seen, room // 2 + seen % (room // 2))  # the first parents and the latest
        table.ids[rows, FIRST["parent"] + places] = parent_id = layout.weight_id(f"parent {parent}")
        table.outdated[rows if gain > _NEWS else rows[(seen < _FEW_PARENTS) | (seen % _FEW_PARENTS == 0)]] = True
        vote, topical = links**-0.4, self._topic.read(title).match[MEANING]
        table.sums[rows] = sums + np.array([1, vote, vote * gain, vote * topical, 1 / links], np.float32)

        own = table.topical(rows)
        hub = float(table.reward.take(rows).sum()) / (np.count_nonzero(table.state.take(rows) == LEARNED) + 1)
        mean = float(own.sum()) / (count + 2)
        news = np.empty_like(cited)
        news[:] = vote * gain**2, vote * hub, vote * mean, 0, gain**2, gain, hub, vote * (gain + 0.05), topical, mean, 0
        news[:, _VOTED_PLACE] = np.arange(count) * (vote / count)
        news[:, -1] = (np.convolve(own, _AROUND)[_NEARBY // 2 :][:count] - own) / (_NEARBY - 1)
        if len(first := np.flatnonzero(seen == 0)):
            table.kin[rows[first], _FIRST_NEIGHBOURS] = parent_id + 1 + 2 * (first // _NEARBY)
        if len(better := np.flatnonzero(news[:, _BEST_VOTE] > cited[:, _BEST_VOTE])):
            table.kin[rows[better], _BEST_NEIGHBOURS] = parent_id + 2 + 2 * ((better + _NEARBY // 2) // _NEARBY)
            table.kin[rows[better], _BEST_PARENT] = parent_id - 1
        news[:, :_FIRST_BEST] += cited[:, :_FIRST_BEST]
        np.maximum(cited[:, _FIRST_BEST:], news[:, _FIRST_BEST:], out=news[:, _FIRST_BEST:])
        table.cited[rows] = news

    def refresh(self, rows: Rows) -> None:
        """Work out the rows' feature vectors from their evidence."""
        table = self._table
        present = table.ids[rows, :LABELS] > 0
        counts = np.add.reduceat(present, list(FIRST.values()), axis=1, dtype=np.float32)
        labels = present * (self._scales / np.sqrt(np.maximum(counts, 1)))[:, _GROUP_OF_COLUMN]
        measures, gist = self._measures(rows), table.gist[rows]
        gist *= layout.GIST_SCALE / np.maximum(np.sqrt(np.einsum("ij,ij->i", gist, gist)), 1e-6)[:, None]
        measured = np.array([measures[name] for name in MEASURES], np.float32).T * layout.MEASURE_SCALE
        table.values[rows] = np.concatenate([labels, measured, gist], axis=1)
        table.ids[rows, LABELS:] = _FIXED_IDS
        table.outdated[rows] = False

    def labels(self, row: int) -> list[str]:
        """The row's labels that mean something outside this crawl."""
        of_url = self._address(self._table.urls[row]).labels if self._tuning.use_urls else {}
        named = [f"{group} {text}" for group, texts in of_url.items() for text in texts]
        return named + self._table.labels[row].split("\n")[:-1]

    def _measures(self, rows: Rows) -> dict[str, Floats]:
        table, facets = self._table, max(self._topic.facets, 1)
        match = table.match[rows].transpose(1, 2, 0)
        parents, votes, voted_gain, voted_topic, shares = table.sums[rows].T
        folders, not_a_page = table.shape[rows].T
        found = _above(match[:, FIRST_FACET : FIRST_FACET + facets], 0.2)
        listing = _above(match[: NAME + 1, LISTING], 0.4)
        return {
            "constant": np.ones(len(rows), np.float32),
            "anchor": match[ANCHOR, MEANING],
            "anchor word": match[ANCHOR, BEST_WORD],
            "name": match[NAME, MEANING],
            "name word": match[NAME, BEST_WORD],
            "folder": match[FOLDER, MEANING],
            "folder word": match[FOLDER, BEST_WORD],
            "context": match[CONTEXT, MEANING],
            "keywords": np.log1p(found[:CONTEXT].max(axis=0).sum(axis=0)) / math.log1p(facets),
            "keywords near": np.log1p(found.max(axis=0).sum(axis=0)) / math.log1p(facets),
            "against": match[:CONTEXT, AGAINST].max(axis=0),
            "parent reward": voted_gain / (votes + _PRIOR_PARENTS),
            "parent title": voted_topic / (votes + _PRIOR_PARENTS),
            "parents": np.log1p(np.minimum(parents, _MANY_PARENTS)) / 3,
            "prominence": np.sqrt(np.minimum(shares, 1)),
            "listing name": listing[NAME],
            "listing anchor": listing[ANCHOR],
            "depth": np.log1p(np.minimum(table.depth[rows], _DEEP), dtype=np.float32) / 2,
            "folders": np.log1p(folders) / 2,
            "not a page": not_a_page,
        }

    def _address(self, url: str) -> Address:
        location, mark, query = url.partition("?")
        parts = location.split("/")[2:]
        host, *folders, name = map(unquote, parts) if "%" in location else parts
        if not name and folders:
            name = folders.pop()
        stem = (name.rpartition(".")[0] or name) + mark + unquote(query)
        named, where = self._topic.read(stem), self._topic.read(" ".join(folders))
        steps, here = [host, *folders, stem], "/".join([host, *folders])
        pattern = _DIGITS.sub("#", stem.lower())
        cuts = [separator.start() for separator in _SEPARATOR.finditer(pattern)][:3]
        labels = {
            "folder": ["/".join(steps[:end]) for end in range(max(1, len(steps) - 4), len(steps) + 1)],
            "series": [f"{host}/{_NUMBERS.sub('#', '/'.join(steps[1:]).lower())}"] if "#" in pattern else [],
            "prefix": [f"{here}/{pattern[:cut]}*" for cut in (*cuts, len(pattern), 5)],
            "url": [*named.words, *where.words[::-1]],
        }
        return Address(named, where, (len(folders), name.endswith(_NOT_PAGES)), labels)

    def _label(self, row: int, group: str, texts: Iterable[str]) -> list[str]:
        """Give the row these labels, as far as it has room. Returns those that it did not have."""
        first, room = FIRST[group], GROUPS[group].room
        ids, added = list(filter(None, self._table.ids[row, first : first + room].tolist())), []
        for text in texts:
            if len(ids) == room:
                break
            if (number := layout.weight_id(label := f"{group} {text}")) not in ids:
                ids.append(number)
                added.append(label)
        if added:
            self._table.ids[row, first : first + len(ids)] = ids
        return added


def _above(closeness: Floats, chance: float) -> Floats:
    """Closeness, less what unrelated words reach by chance."""
    above: Floats = np.maximum(closeness - chance, 0) / (1 - chance)
    return above
