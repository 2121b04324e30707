"""The arguments that choose a focused crawl's goal."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, computed_field, field_validator, model_validator

from crawlers.core.arguments import Arguments, Keywords
from crawlers.errors import InputError, Unusable
from crawlers.focus.goals import Goal
from crawlers.focus.goals.examples import document_of, is_url, read_examples
from crawlers.focus.goals.forms import FormGoal, form_type
from crawlers.focus.goals.keywords import sentences_among
from crawlers.focus.readers import read_example

_TOPICAL = ("topic", "like", "keywords")
_GOALS = (*_TOPICAL, "classifier", "forms", "schema_type", "goal")
_NEEDS = {"expand": "keywords", "classifier_input": "classifier", "classifier_class": "classifier"}
_DURATION = re.compile(r"(\d++(?>\.\d++)?+) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|$) *")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


class GoalArguments(Arguments):
    goal_required: ClassVar[bool] = True
    adjustable: ClassVar[frozenset[str]] = frozenset({"min_score", "max_relevant", "max_time", "patience"})

    topic: str | None = Field(None, description="Goal: pages about this, said in a sentence.")
    like: list[str] | None = Field(
        None, description="Goal: pages like these examples: URLs, files, a folder, or a file that lists them."
    )
    keywords: Keywords | None = Field(
        None,
        description=(
            "Goal: pages about these words and phrases, or a file with one per line. `-word` counts against, "
            "`=word` is the exact form and `word*` a prefix."
        ),
    )
    expand: bool = Field(False, description="Let WordNet's related words stand in for part of a missing keyword.")
    embeddings: str | None = Field(
        None,
        description="The embedding model for the topic: a name on Hugging Face, or a folder.",
    )
    classifier: Path | None = Field(
        None, description="Goal: pages that this scikit-learn model (skops, joblib or pickle) gives a high probability."
    )
    classifier_input: Literal["text", "text_url", "html", "vector"] = Field(
        "text", description="What the classifier is fed."
    )
    classifier_class: str | None = Field(None, description="The classifier's wanted class. Default: the second of two.")
    forms: str | None = Field(
        None, description="Goal: a form of this Formasaurus type on each site; 1 means password recovery."
    )
    schema_type: str | None = Field(
        None, description="Goal: pages that carry this schema.org type or a subtype. Commas separate several."
    )
    goal: str | None = Field(None, description="Goal: your own, as `module:Class` or `file.py:Class`.")

    min_score: float | None = Field(
        None, ge=0, le=1, description="A page is relevant from this score. Default: the goal's own, 0.5 for a topic."
    )
    max_relevant: int | None = Field(None, ge=1, description="Stop once this many relevant pages are found.")
    max_time: float | None = Field(
        None, gt=0, description="Stop this run after so many seconds, or after a time such as `20m` or `8h`."
    )
    patience: int | None = Field(None, ge=1, description="Stop after this many pages in a row with no relevant one.")

    @field_validator("topic")
    @classmethod
    def _say_something(cls, topic: str | None) -> str | None:
        if topic is not None and not any(map(str.isalnum, topic)):
            raise InputError("say in words what the pages are to be about")
        if topic and is_url(topic.strip()):
            raise InputError("this is an address; for pages like that one, give it as like")
        return topic and " ".join(topic.split())

    @field_validator("like", mode="before")
    @classmethod
    def _name_examples(cls, value: Any) -> Any:
        return read_examples(str(value)) if isinstance(value, str | Path) else value

    @field_validator("embeddings")
    @classmethod
    def _name_a_model_of_meaning(cls, name: str | None) -> str | None:
        if name is None or name.strip().lower() == "wordllama":
            return None
        if (folder := Path(name).expanduser()).is_dir() and name.strip():
            return str(folder.resolve())
        if not re.fullmatch(r"(?:\w[\w.-]*/)?\w[\w.-]*", name.strip()):
            raise InputError(f"{name!r} is neither a folder nor a model's name on Hugging Face")
        return name.strip()

    @field_validator("max_time", mode="before")
    @classmethod
    def _read_a_duration(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not re.fullmatch(f"(?:{_DURATION.pattern})+", text := value.strip().lower()):
            raise InputError(f"{value!r} is no length of time; give seconds, or such as 90s, 20m, 1h30m or 2d")
        return sum(float(number) * _SECONDS[unit[:1]] for number, unit in _DURATION.findall(text))

    @field_validator("classifier")
    @classmethod
    def _name_a_file(cls, path: Path | None) -> Path | None:
        if path and not path.expanduser().is_file():
            raise InputError(f"there is no file {path}")
        return path and path.expanduser().resolve()

    @field_validator("forms")
    @classmethod
    def _name_a_form_type(cls, name: str | None) -> str | None:
        return None if name is None else form_type(name or "1")

    @field_validator("schema_type")
    @classmethod
    def _name_schema_types(cls, names: str | None) -> str | None:
        if names is None:
            return None
        from crawlers.structured.vocabulary import type_named

        return ",".join(sorted({type_named(name) for name in names.strip(", ").split(",")}))

    @model_validator(mode="after")
    def _choose_one_goal(self) -> Self:
        given = self.goals_given()
        if len(given) > 1 and (other := next((name for name in given if name not in _TOPICAL), None)):
            raise InputError(f"give one goal, not both {given[0]} and {given[1] if other == given[0] else other}")
        if self.embeddings and given and given[0] not in _TOPICAL:
            raise InputError("embeddings has no effect without topic, like or keywords")
        if getattr(self, "start_urls", None) == []:
            setattr(self, "start_urls", list(filter(is_url, self.like or ())))  # noqa: B010
        if self.goal_required and not given:
            raise InputError(f"say what to look for: give -a with one of {', '.join(_GOALS)}")
        for option, goal in _NEEDS.items():
            if self.goal_required and goal not in given and getattr(self, option) != self._default(option):
                raise InputError(f"{option} has no effect without {goal}")
        return self

    @computed_field  # type: ignore[prop-decorator]
    @property
    def classifier_content(self) -> str | None:
        """A digest, so that a crawl is not resumed with another model under the same file name."""
        if self.classifier is None:
            return None
        with self.classifier.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def like_content(self) -> str | None:
        """The same for the files of examples."""
        digest = hashlib.sha256()
        for path in (files := self._example_files()):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16] if files else None

    @classmethod
    def _default(cls, name: str) -> object:
        return cls.model_fields[name].default

    def unused(self) -> dict[str, str]:
        idle = () if self.classifier else ("classifier_input", "classifier_class")
        return super().unused() | dict.fromkeys(idle, "without classifier")

    def goals_given(self) -> list[str]:
        return [name for name in _GOALS if getattr(self, name) is not None]

    def hint(self) -> str | None:
        """How the goal was read, where that may be a surprise."""
        if sentences := sentences_among(self.keywords or ()):
            return (
                f'Reading "{sentences[0]}" as a topic, since pages will hardly hold it word for word. For that very '
                "phrase, put = before it; for several keywords, put commas between them."
            )
        return None

    def threshold(self, goal: Goal) -> float:
        return goal.relevant if self.min_score is None else self.min_score

    def make_goal(self, fetched: Sequence[Sequence[str]] = ()) -> Goal:
        """Loads and checks the goal, with whatever heavy library it needs. `fetched` are the examples with URLs."""
        goal = self._goal(fetched)
        goal.relevant = self.threshold(goal)
        return goal

    def _example_files(self) -> list[Path]:
        return [Path(example) for example in self.like or () if not is_url(example)]

    def _goal(self, fetched: Sequence[Sequence[str]]) -> Goal:
        if self.classifier is not None:
            from crawlers.focus.goals.classifier import ClassifierGoal

            return ClassifierGoal(self.classifier, self.classifier_input, self.classifier_class)
        if self.schema_type is not None:
            from crawlers.focus.goals.schema import SchemaGoal

            return SchemaGoal(self.schema_type.split(","))
        if self.goal is not None:
            from crawlers.focus.goals.custom import CustomGoal

            return CustomGoal(self.goal)
        if self.forms is not None:
            return FormGoal(self.forms)
        from crawlers.focus.goals.topic import Example, TopicGoal

        examples = [Example(*each) for each in (*map(_example_in, self._example_files()), *fetched)]
        if self.like and not examples:  # Until they are fetched, the rest can be checked.
            examples = [Example("", "example")]
        return TopicGoal(self.keywords or (), self.topic, examples, embeddings=self.embeddings, expand=self.expand)


def _example_in(path: Path) -> tuple[str, str, str]:
    try:
        return read_example(document_of(path))
    except (Unusable, OSError) as reason:
        raise InputError(f"like: cannot use {path} as an example: {reason}") from None
