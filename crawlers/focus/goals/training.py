"""Training a page classifier from examples of wanted and unwanted pages."""

from __future__ import annotations

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from w3lib.encoding import html_to_unicode

from crawlers.errors import InputError, Unusable
from crawlers.focus.goals.classifier import FORMAT
from crawlers.focus.goals.phrases import UNSPACED
from crawlers.utils.files import replacing
from crawlers.web.page import Page

MIN_EXAMPLES = 3
MAX_EXAMPLE_BYTES = 32 * 1024**2
MAX_WORDS = 20_000
FOLDS = 5

_HTML = {".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ""}
_TEXT = {".txt", ".text", ".md", ".rst"}
# Whole words, or each two neighbouring characters where a script puts no space between words.
_TOKEN = rf"(?=([{UNSPACED}]{{2}}|(?<![^\W{UNSPACED}])[^\W{UNSPACED}]{{2,}}))"


class Examples(NamedTuple):
    texts: list[str]
    skipped: list[str]
    """Each example that could not be used, and why."""


class Quality(NamedTuple):
    """On pages that were held out of training."""

    folds: int
    accuracy: float
    precision: float
    recall: float
    roc_auc: float


def read_folder(folder: Path) -> Examples:
    """The visible text of each HTML or text file under a folder."""
    examples = Examples([], [])
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        try:
            examples.texts.append(_text_of(path))
        except (Unusable, OSError) as error:
            examples.skipped.append(f"{path}: {error}")
    return examples


def _text_of(path: Path) -> str:
    if path.suffix.lower() not in _HTML | _TEXT:
        raise Unusable("not an HTML or text file")
    if path.stat().st_size > MAX_EXAMPLE_BYTES:
        raise Unusable(f"larger than {MAX_EXAMPLE_BYTES // 1024**2} MiB")
    _, content = html_to_unicode(None, path.read_bytes())
    text = " ".join(content.split()) if path.suffix.lower() in _TEXT else Page("http://localhost/", content).text
    if not text:
        raise Unusable("no text")
    return text


def train(wanted: Sequence[str], unwanted: Sequence[str]) -> tuple[Any, Quality]:
    """A scikit-learn pipeline from a page's text to its probability of being wanted."""
    # A copy on both sides of a fold would flatter the score, and one in both classes says nothing.
    both = set(wanted) & set(unwanted)
    wanted, unwanted = ([text for text in dict.fromkeys(texts) if text not in both] for texts in (wanted, unwanted))
    for name, texts in (("wanted", wanted), ("unwanted", unwanted)):
        if len(texts) < MIN_EXAMPLES:
            shared = f" ({len(both)} more are among both the wanted and the unwanted)" if both else ""
            raise InputError(f"training needs {MIN_EXAMPLES} different {name} pages, and has {len(texts)}{shared}")

    from sklearn import metrics
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline

    texts, labels = [*wanted, *unwanted], [1] * len(wanted) + [0] * len(unwanted)
    vectorizer = TfidfVectorizer(token_pattern=_TOKEN, sublinear_tf=True, max_features=MAX_WORDS)
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    # From scikit-learn 1.10, `C` warns that `alpha` replaces it.
    regression.set_params(**({"alpha": 1 / 30} if "alpha" in regression.get_params() else {"C": 30}))
    model = make_pipeline(vectorizer, regression)
    folds = min(FOLDS, len(wanted), len(unwanted))
    splits = StratifiedKFold(folds, shuffle=True, random_state=0)
    try:
        held_out = cross_val_predict(model, texts, labels, cv=splits, method="decision_function")
    except ValueError as error:
        raise InputError(f"cannot train on these pages: {error}") from None
    # With few examples of one class, new pages lean to the other. A probability of 0.5 is put midway between them.
    middle = float(held_out[: len(wanted)].mean() + held_out[len(wanted) :].mean()) / 2
    guesses = held_out >= middle
    quality = Quality(
        folds,
        metrics.accuracy_score(labels, guesses),
        metrics.precision_score(labels, guesses, zero_division=0),
        metrics.recall_score(labels, guesses),
        metrics.roc_auc_score(labels, held_out),
    )
    model.fit(texts, labels)
    model[-1].intercept_ -= middle
    # skops would write each NumPy integer as a file of its own.
    vectorizer.vocabulary_ = {word: int(column) for word, column in vectorizer.vocabulary_.items()}
    model.forage_format_ = FORMAT
    return model, quality


def save(model: Any, path: Path) -> None:
    from skops import io

    with replacing(path) as scratch:
        io.dump(model, scratch, compression=zipfile.ZIP_DEFLATED)
