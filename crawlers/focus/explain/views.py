"""Weights and link scores as lines for a terminal, and as an HTML page that needs no other file."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, Template

from crawlers.focus.link_classifier import Explanation

REASONS_IN_TERMINAL = 4
REASONS_IN_HTML = 12
_BAR = 16

Weights = Sequence[tuple[str, float]]


class ExplainedPage(NamedTuple):
    url: str
    links: list[Explanation]


def weight_lines(title: str, weights: Weights) -> Iterator[str]:
    yield title
    largest = max((abs(weight) for _, weight in weights), default=0) or 1
    for name, weight in weights:
        bar = ("+" if weight > 0 else "-") * round(_BAR * abs(weight) / largest)
        yield f"  {weight:+.3f} {bar:{_BAR}} {name}"
    if not weights:
        yield "  nothing yet"


def link_lines(page: ExplainedPage, top: int) -> Iterator[str]:
    some = f"the best {top} of " if len(page.links) > top else ""
    yield f"Links on {page.url} ({some}{len(page.links):,})"
    for link in page.links[:top]:
        yield f"  {link.score:6.3f} {link.url}" + (f'  "{link.anchor[:80]}"' if link.anchor else "")
        for name, part in _main_reasons(link, REASONS_IN_TERMINAL):
            yield f"           {part:+.3f} {name}"


def html(model: str, tables: Sequence[tuple[str, Weights]], pages: Sequence[ExplainedPage]) -> str:
    return _template().render(
        model=model, tables=tables, pages=pages, reasons=lambda link: _main_reasons(link, REASONS_IN_HTML)
    )


def _main_reasons(link: Explanation, most: int) -> Weights:
    """They still add up to the score."""
    if len(link.reasons) <= most + 1:
        return link.reasons
    rest = link.reasons[most:]
    return [*link.reasons[:most], (f"{len(rest)} smaller reasons", sum(part for _, part in rest))]


@cache
def _template() -> Template:
    source = (files(__package__) / "explain.html").read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
