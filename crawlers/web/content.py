"""A page's main content, for the pages that are kept. `own_text` is its cheap counterpart, for scoring every page."""

from dataclasses import dataclass

from crawlers.web.about import language_of, published_on
from crawlers.web.files import FilePage
from crawlers.web.main_text import main_region
from crawlers.web.markdown import markdown_of, to_markdown
from crawlers.web.neighbours import remove_neighbour_links
from crawlers.web.own_text import OwnText, own_region, own_text
from crawlers.web.page import Page

__all__ = ["Content", "OwnText", "main_content", "own_text"]

_OF_AN_ARTICLE = "meta[property^='article:'], [itemprop~=articleBody], .entry-content, .post-content, article time"
_OF_A_MANUAL = "pre, code, tt, dl > dt, meta[name=generator i][content*=doc i]"


@dataclass(frozen=True, slots=True)
class Content:
    markdown: str
    text: str
    """The same without marks."""
    language: str | None
    """An ISO 639 code, such as `en`."""
    published: str | None
    """An ISO 8601 date."""


def main_content(page: Page) -> Content:
    if isinstance(page, FilePage):
        text = own_text(page).text
        return Content(page.markdown or _own_markdown(page), text, language_of(page, text), page.published)
    markdown, text = ("", "") if _is_manual(page) else _article(page)
    if not text:
        markdown, text = _own_markdown(page), own_text(page).text
    if len(markdown) < len(text) / 2:  # The converter passes over what is nested very deeply.
        markdown = text
    return Content(markdown, text, language_of(page, text), published_on(page))


def _is_manual(page: Page) -> bool:
    """An extractor of articles drops a manual's signatures, tables and short lines, and takes ten times as long."""
    return page.tree.css_first(_OF_AN_ARTICLE) is None and page.tree.css_first(_OF_A_MANUAL) is not None


def _own_markdown(page: Page) -> str:
    if (region := own_region(page.tree)) is None:
        return ""
    remove_neighbour_links(region)
    return markdown_of(region)


def _article(page: Page) -> tuple[str, str]:
    region = main_region(page)
    heading = f"<h1>{region.heading.inner_html}</h1>" if region.heading is not None else ""
    return to_markdown(heading + region.html), region.text
