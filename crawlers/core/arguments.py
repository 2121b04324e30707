"""The `-a` arguments that spiders share. One pydantic model per spider drives validation, help and the reference."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from crawlers.core.settings_check import is_setting
from crawlers.demo.shortcut import KeepsDemo
from crawlers.errors import InputError
from crawlers.inputs.lists import read_ids, read_keywords, read_urls
from crawlers.inputs.patterns import read_patterns
from crawlers.utils.files import is_address
from crawlers.utils.words import suggestion


def _listed(read: Callable[[str], list[str]]) -> BeforeValidator:
    return BeforeValidator(lambda value: read(str(value)) if isinstance(value, str | Path) else value)


Urls = Annotated[list[str], _listed(read_urls)]
Keywords = Annotated[list[str], _listed(read_keywords)]
Ids = Annotated[list[str], _listed(read_ids)]
Patterns = Annotated[
    list[str], BeforeValidator(lambda value: read_patterns(value if isinstance(value, list) else str(value)))
]


class Arguments(KeepsDemo):
    model_config = ConfigDict(extra="forbid", protected_namespaces=(), allow_inf_nan=False, defer_build=True)

    adjustable: ClassVar[frozenset[str]] = frozenset({"out", "max_pages", "refresh"})
    """What may differ when a crawl is resumed. Each class adds to those of its bases."""

    out: Path | None = Field(None, description="The run folder; the same one again resumes. Default: a new one.")
    max_pages: int | None = Field(None, ge=1, description="The most requests to send, not counting robots.txt.")
    refresh: bool = Field(False, description="Crawl the run folder again, and say what is new, changed and gone.")
    render: bool = Field(False, description="Load pages in Chromium, so that their scripts run.")
    allow: Patterns = Field(
        default_factory=list,
        description="Follow only URLs that match one of these regular expressions, or a file of them.",
    )
    deny: Patterns = Field(
        default_factory=list,
        description="Follow no URL that matches one of these regular expressions, or a file of them.",
    )

    @field_validator("out", mode="before")
    @classmethod
    def _expand_home(cls, value: Any) -> Any:
        return Path(value).expanduser() if isinstance(value, str) else value

    def limit_depth(self, limit: int) -> None:
        """Take in Scrapy's `DEPTH_LIMIT`, where the spider has a `depth` of its own. 0 is no limit."""
        if limit and "depth" in type(self).model_fields and (depth := getattr(self, "depth")) != limit:  # noqa: B009
            setattr(self, "depth", limit if depth is None else min(depth, limit))  # noqa: B010

    @classmethod
    def all_adjustable(cls) -> frozenset[str]:
        return frozenset().union(*(vars(base).get("adjustable", ()) for base in cls.__mro__))

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """Validate, or raise `InputError` with one line about the first mistake."""
        for name in given:
            if name not in cls.model_fields:
                raise InputError(f"unknown argument {name}; {cls._advice(name)}")
            cls._check_path(name, given[name])
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(cls._explain(error.errors()[0], given)) from None

    def unused(self) -> dict[str, str]:
        """For each argument that the others leave without effect, when that is so, such as "with baseline=1".

        They are named and not refused, since a crawl that began with one must be resumed with it.
        """
        return {}

    @classmethod
    def _advice(cls, name: str) -> str:
        if name.lower() not in cls.model_fields and is_setting(name.upper()):
            return f"it is a setting, given as -s {name.upper()}=VALUE"
        return suggestion(name, list(cls.model_fields))

    @classmethod
    def _check_path(cls, name: str, value: Any) -> None:
        """As a `Path`, an empty text would be the current folder."""
        if isinstance(value, str) and cls.model_fields[name].annotation in (Path, Path | None):
            if not value:
                raise InputError(f"{name}: the value is empty; give a path, or leave the argument out")
            if is_address(value):
                raise InputError(f"{name}: give a path on this machine, not an address")

    @classmethod
    def _explain(cls, error: Any, given: Mapping[str, Any]) -> str:
        name = str(error["loc"][0]) if error["loc"] else ""
        if error["type"] == "missing":
            return f"-a {name}=... is required. {cls.model_fields[name].description or ''}".strip()
        if error["type"] == "value_error":
            return f"{name}: {error['ctx']['error']}" if name else str(error["ctx"]["error"])
        return f"{name}={given.get(name, error['input'])}: {error['msg'][0].lower()}{error['msg'][1:]}"


class SharingArguments(Arguments):
    """For a spider whose crawl workers can share through Redis."""

    adjustable: ClassVar[frozenset[str]] = frozenset({"init_level"})

    # Not `name`, which Scrapyd keeps for itself.
    crawl_name: str | None = Field(None, description="The shared crawl's name. Default: from the spider and arguments.")
    init_level: int = Field(
        0, ge=0, le=3, description="In Redis: 0 resumes, 1 drops the queue, 2 also forgets pages, 3 also images."
    )

    @field_validator("crawl_name")
    @classmethod
    def _a_plain_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[\w.-]{1,100}", name):
            raise InputError("give 1 to 100 letters, digits, dots, hyphens or underscores")
        return name


class LinkArguments(Arguments):
    start_urls: Urls = Field(
        default_factory=list, description="Where to start: URLs, a file with one per line, or `demo`."
    )
    depth: int | None = Field(None, ge=0, description="The most links to follow from a start URL.")
    scope: Literal["site", "web"] = Field("site", description="Stay on the start URLs' sites, or go anywhere.")
    translations: bool = Field(False, description="Follow links to a page's translations like any others, not last.")
    source: Literal["web", "commoncrawl", "warc"] = Field("web", description="Where pages come from.")
    source_url: str | None = Field(None, description="The WARC files, or the Common Crawl crawl or index to read.")
