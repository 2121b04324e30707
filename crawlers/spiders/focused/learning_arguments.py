"""The arguments of the spiders that learn which links to follow."""

from dataclasses import fields
from pathlib import Path
from typing import ClassVar

from pydantic import Field, field_validator

from crawlers.core.arguments import LinkArguments
from crawlers.errors import InputError
from crawlers.focus.checkpoints import model_file
from crawlers.focus.learning.tuning import Tuning

_USUAL = Tuning()
_OF_FITTING = ("gamma", "double", "steps_before_switch", "replay_sample_size", "clf_alpha")


class LearningArguments(LinkArguments):
    adjustable: ClassVar[frozenset[str]] = frozenset(
        {"checkpoint_path", "checkpoint_interval", "checkpoint_latest", "eps", "balancing_temperature", "curiosity"}
    )

    max_pages: int | None = Field(1000, ge=1, description="The most requests to send, not counting robots.txt.")
    model: Path | None = Field(None, description="Start from this link model: a `Q-*.npz` file or a run folder.")
    learn: bool = Field(_USUAL.learn, description="0 keeps the weights of `model`, or the built-in ones, frozen.")
    trained_prior: bool | None = Field(
        None, description="Weigh links with the trained prior. Default: only with `keywords`, `topic` or `like`."
    )
    search_index: bool = Field(
        True, description="Read the search index of a Sphinx or MkDocs site, to learn which pages hold the words."
    )
    baseline: bool = Field(False, description="Crawl breadth first, to compare. Pages are still scored.")
    seed: int = Field(_USUAL.seed, ge=0, description="The random seed of the learner's choices.")
    max_requests_per_domain: int | None = Field(
        None, ge=1, description="Leave a site after this many pages, failed ones included."
    )
    max_relevant_pages_per_domain: int | None = Field(
        None, ge=1, description="Leave a site after this many relevant pages."
    )
    export_cdr: bool = Field(True, description="Items are whole pages; with 0, they are learning statistics.")

    gamma: float = Field(_USUAL.gamma, ge=0, lt=1, description="How much a link counts for what lies one step beyond.")
    double: bool = Field(_USUAL.double, description="Double Q-learning: one model picks the next link, one values it.")
    curiosity: float = Field(
        _USUAL.curiosity,
        ge=0,
        le=100,
        description="The exploration bonus for untried numbered series, and for pages with new links.",
    )
    eps: float = Field(_USUAL.eps, ge=0, le=1, description="The share of links to choose at random.")
    steps_before_switch: int = Field(
        _USUAL.steps_before_switch,
        ge=1,
        description="The fewest pages between copies of the model to the target model.",
    )
    balancing_temperature: float = Field(
        _USUAL.balancing_temperature, ge=0, description="0 always takes the best site; more spreads requests evenly."
    )
    replay_sample_size: int = Field(_USUAL.replay_sample_size, ge=1, description="The most experiences in one fit.")
    replay_maxsize: int = Field(_USUAL.replay_maxsize, ge=1, le=100_000, description="The most experiences kept.")
    clf_alpha: float = Field(
        _USUAL.clf_alpha, ge=0.001, le=1e6, description="How firmly the weights are held to those they started from."
    )
    use_link_text: bool = Field(_USUAL.use_link_text, description="Use a link's anchor and the text beside it.")
    use_urls: bool = Field(_USUAL.use_urls, description="Use a link's host, folders and file name.")
    use_embeddings: bool = Field(_USUAL.use_embeddings, description="Match words by meaning, not only by spelling.")

    checkpoint_path: Path | None = Field(None, description="The folder for checkpoints. Default: the run folder.")
    checkpoint_interval: int = Field(1000, ge=1, description="Pages between checkpoints.")
    checkpoint_latest: bool = Field(False, description="Keep only the latest checkpoint.")

    @field_validator("model")
    @classmethod
    def _name_a_model(cls, path: Path | None) -> Path | None:
        return path and model_file(path).resolve()

    @field_validator("checkpoint_path")
    @classmethod
    def _name_a_checkpoint_folder(cls, path: Path | None) -> Path | None:
        if path and path.expanduser().is_file():
            raise InputError(f"{path} is a file, not a folder")
        return path and path.expanduser()

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if not self.learn:
            unused |= dict.fromkeys(_OF_FITTING, "with learn=0")
        if self.search_index and not self._has_words():
            unused["search_index"] = "without keywords, topic or like"
        if self.search_index and self.depth is not None:
            unused["search_index"] = "with depth"
        if self.baseline:
            names = [field.name for field in fields(Tuning)] + ["search_index"] * self.search_index
            unused |= dict.fromkeys(names, "with baseline=1")
        return unused

    def _has_words(self) -> bool:
        return any(getattr(self, name, None) for name in ("keywords", "topic", "like"))

    def tuning(self) -> Tuning:
        values = {field.name: getattr(self, field.name) for field in fields(Tuning)}
        if self.trained_prior is None:  # it was trained on topics, and knows nothing of the way to a form or an item
            values["trained_prior"] = self._has_words()
        return Tuning(**values)
