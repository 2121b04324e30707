"""DblpSpider's arguments."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from crawlers.core.arguments import Arguments, Ids
from crawlers.dblp.author_lists import read_authors
from crawlers.dblp.names import read_pids, refuse_names
from crawlers.dblp.rules import read_rules
from crawlers.dblp.selection import read_types
from crawlers.dblp.sources.dump import DUMPS
from crawlers.dblp.sources.sparql import ENDPOINT
from crawlers.dblp.venue_names import listed_venues, read_venues
from crawlers.errors import InputError


class DblpArguments(Arguments):
    adjustable: ClassVar[frozenset[str]] = frozenset({"citations"})

    author: Annotated[list[str], BeforeValidator(read_authors)] = Field(
        default_factory=list, description="Authors to start from: names, ORCIDs, or a file of them."
    )
    pid: Annotated[Ids, BeforeValidator(refuse_names), AfterValidator(read_pids)] = Field(
        default_factory=list, description="Authors to start from: ids, profile URLs, a file of them, or `neo4j`."
    )
    journal: Annotated[list[str], BeforeValidator(listed_venues), AfterValidator(read_venues)] = Field(
        default_factory=list, description="Venues to start from, such as ICSE or db/conf/icse, or a rank: CCF_A."
    )
    keywords: Annotated[list[str], BeforeValidator(read_rules)] = Field(
        default_factory=list, description="Rules; a paper is selected when its title has every word of one."
    )
    year: int | None = Field(None, ge=1000, le=9999, description="The earliest year to select. Default: any.")
    end_year: int | None = Field(None, ge=1000, le=9999, description="The latest year to select. Default: any.")
    types: Annotated[list[str], BeforeValidator(read_types)] = Field(
        default_factory=list, description="The types of record to select, such as article,inproceedings. Default: all."
    )
    depth: int | None = Field(
        None, ge=0, description="The most steps from author to co-author. Default: no limit with keywords, else 1."
    )
    render: bool = Field(False, description="Not for this spider, which reads no web pages.")
    source: Literal["sparql", "dump", "pages"] = Field("sparql", description="Where records come from.")
    source_url: str | None = Field(
        None,
        description="The SPARQL endpoint (default: dblp's), the dump's URL or path, a mirror or folder, or `demo`.",
    )
    ranks: Path | None = Field(None, description="Your own table of venue ranks, in place of CCF's.")
    workshops: bool = Field(False, description="Read a venue's workshops and companion volumes too.")
    expand_disambiguation: bool = Field(False, description="Follow the papers of disambiguation profiles too.")
    citations: bool = Field(True, description="With source=sparql, read the selected papers' citations.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.author or self.pid or self.journal):
            raise InputError('say where to start, with -a author="Ying He 0001", -a pid=h/YingHe1 or -a journal=ICSE')
        if self.year and self.end_year and self.end_year < self.year:
            raise InputError(f"end_year={self.end_year} is before year={self.year}")
        if self.citations and "citations" in self.model_fields_set and self.source != "sparql":
            raise InputError(f"source={self.source} has no citations; only dblp's SPARQL endpoint does")
        if self.render:
            raise InputError("render does not apply to DblpSpider, which reads no web pages")
        if self.source == "sparql":
            self.source_url = self.source_url or ENDPOINT
            if self.source_url.strip().endswith((".xml", ".xml.gz")) and "://" in self.source_url:
                raise InputError(f"source_url={self.source_url} is no SPARQL endpoint; add -a source=dump")
            if not isinstance(self.place, str):
                raise InputError(f"source_url={self.source_url} is no SPARQL endpoint; add -a source=dump or pages")
        elif not self.source_url:
            what = f"the path or URL of a dump, from {DUMPS}" if self.source == "dump" else "a mirror or a folder"
            raise InputError(f"source={self.source} needs -a source_url=..., {what}")
        if self.depth is None and not self.keywords:
            self.depth = 1
        return self

    def unused(self) -> dict[str, str]:
        return super().unused() | ({"workshops": "without journal"} if self.workshops and not self.journal else {})

    @property
    def place(self) -> Path | str:
        """`source_url` as a path, or else as a URL."""
        text = (self.source_url or "").strip()
        if text.startswith("file:"):
            return Path(unquote(urlsplit(text).path))
        return text if "://" in text else Path(text).expanduser()
