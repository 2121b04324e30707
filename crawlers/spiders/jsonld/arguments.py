"""The arguments of JsonldSpider. `inspect` shares those about markup."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from crawlers.core.arguments import Arguments, SharingArguments, Urls
from crawlers.errors import InputError
from crawlers.inputs.lists import read_list
from crawlers.sitemaps.lastmod import read_cut_off
from crawlers.structured.markup import JSONLD
from crawlers.structured.vocabulary import type_named
from crawlers.utils.words import suggestion

_SYNTAXES = {"jsonld": JSONLD, "microdata": "microdata", "rdfa": "rdfa"}


def _names(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    entries = read_list(value, r"[\s,;]+", re.compile("types?|syntax(?:es)?"), across=True)
    return [name for text, _ in entries for name in text.split()]


class MarkupArguments(Arguments):
    types: Annotated[list[str], BeforeValidator(_names)] = Field(
        default_factory=list, description="Keep only these schema.org types and their subtypes, such as Dataset."
    )
    syntaxes: Annotated[list[str], BeforeValidator(_names)] = Field(
        default_factory=list, description="What to read beside JSON-LD: `microdata`, `rdfa` or `microdata,rdfa`."
    )

    @field_validator("types")
    @classmethod
    def _known_types(cls, names: list[str]) -> list[str]:
        return sorted(set(map(type_named, names)))

    @field_validator("syntaxes")
    @classmethod
    def _known_syntaxes(cls, names: list[str]) -> list[str]:
        folded = {name.lower().replace("-", "") for name in names}
        for name in folded - _SYNTAXES.keys():
            raise InputError(f"there is no syntax {name}; {suggestion(name, list(_SYNTAXES))}")
        return sorted({_SYNTAXES[name] for name in folded} - {JSONLD})


class JsonldArguments(MarkupArguments, SharingArguments):
    sitemap_urls: Urls = Field(
        description="Sitemaps, sitemap indexes, feeds, robots.txt files or home pages: URLs, a file of them, or `demo`."
    )
    scope: Literal["site", "web"] = Field(
        "web", description="Fetch only the pages on the sites of sitemap_urls, or all that the sitemaps list."
    )
    lastmod: str | None = Field(None, description="Skip pages that their sitemap dates before this: 2024-03-31.")

    @field_validator("lastmod")
    @classmethod
    def _a_date(cls, text: str | None) -> str | None:
        if text is not None:
            read_cut_off(text)
        return text
