"""A query's related words, from the WordNet files on this machine, read through NLTK."""

import io
import math
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from crawlers.errors import InputError
from crawlers.focus.query import STOP_WORDS

RELATIONS = {"synonym": 0.6, "hyponym": 0.4, "hypernym": 0.25}
"""What a related word is worth beside a word of the query, before its sense and rarity are counted."""
MAX_SENSES = 3
MAX_WORDS = 100
"""For each term and relation."""

_FOLDERS = ("/usr/share/wordnet", "/usr/share/wordnet-3.0/dict", "/usr/local/WordNet-3.0/dict")
_LEXICOGRAPHER_FILES = 45
_CORPUS_WORDS = 250_000  # about as many as WordNet's sense counts were taken from


class Related(NamedTuple):
    word: str
    relation: str
    source: str
    """The term of the query that it is related to."""
    weight: float


@dataclass(frozen=True)
class Expansion:
    terms: dict[str, float]
    """The query's own terms, less stop words, each with its rarity."""
    related: dict[str, Related]

    def weights(self) -> dict[str, float]:
        return {word: related.weight for word, related in self.related.items()}


def expand(terms: Iterable[str]) -> Expansion:
    """Synonyms, hyponyms and hypernyms of each term. A phrase that WordNet lacks is expanded word by word."""
    reader = _reader(wordnet_folder())
    own = [
        term for term in dict.fromkeys(" ".join(term.casefold().split()) for term in terms) if term not in STOP_WORDS
    ]
    sources = [
        part for term in own for part in ([term] if _senses(reader, term) else term.split()) if part not in STOP_WORDS
    ]
    related: dict[str, Related] = {}
    for source in sources:
        for found in _related(reader, source):
            is_new = found.word not in STOP_WORDS and found.word not in own and found.word not in sources
            if is_new and (found.word not in related or found.weight > related[found.word].weight):
                related[found.word] = found
    ranked = sorted(related.values(), key=lambda found: (-found.weight, found.word))
    return Expansion({term: _rarity(reader, term) for term in own}, {found.word: found for found in ranked})


def wordnet_folder() -> Path:
    """Where WordNet's own tools look (`WNSEARCHDIR`), else where packages put it."""
    if named := os.environ.get("WNSEARCHDIR"):
        if not Path(named, "data.noun").is_file():
            raise InputError(f"WNSEARCHDIR is {named}, which holds no WordNet files (data.noun is missing)")
        return Path(named).resolve()
    for folder in (*map(Path, _FOLDERS), Path.home() / "nltk_data/corpora/wordnet"):
        if (folder / "data.noun").is_file():
            return folder.resolve()
    raise InputError(
        "related words need WordNet: run `apt-get install wordnet-base`, or set WNSEARCHDIR to its `dict` folder"
    )


def _senses(reader: Any, term: str) -> list[Any]:
    """The commonest senses of a term, commonest first."""
    name = term.replace(" ", "_")

    def uses(sense: Any) -> int:
        base = reader.morphy(name, sense.pos().replace("s", "a"))
        return sum(lemma.count() for lemma in sense.lemmas() if lemma.name().lower() in (name, base))

    return sorted(reader.synsets(name), key=uses, reverse=True)[:MAX_SENSES]


def _related(reader: Any, term: str) -> Iterator[Related]:
    left = dict.fromkeys(RELATIONS, MAX_WORDS)
    for rank, sense in enumerate(_senses(reader, term), 1):
        groups = {"synonym": [sense], "hyponym": sense.hyponyms(), "hypernym": sense.hypernyms()}
        for relation, group in groups.items():
            words = sorted({name.replace("_", " ").casefold() for each in group for name in each.lemma_names()})
            for word in [word for word in words if len(word) > 1][: left[relation]]:
                left[relation] -= 1
                yield Related(word, relation, term, round(RELATIONS[relation] * _rarity(reader, word) / rank, 4))


def _rarity(reader: Any, word: str) -> float:
    """1 for a word that WordNet's tagged texts never use, falling towards 0 for the commonest."""
    uses = sum(lemma.count() for lemma in reader.lemmas(word.replace(" ", "_")))
    return math.log(_CORPUS_WORDS / (1 + uses)) / math.log(_CORPUS_WORDS)


@cache
def _reader(folder: Path) -> Any:
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        """Does without two files that Debian's `wordnet-base` leaves out and that expansion has no use for."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{number} file{number} 0\n" for number in range(_LEXICOGRAPHER_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    nltk.data.path.append(str(folder))  # NLTK reads only from folders on this list
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        try:
            return Reader(str(folder), None)
        except OSError as error:
            raise InputError(f"cannot read WordNet in {folder}: {error}") from None
