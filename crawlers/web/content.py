"""A page's main content, for the pages that are kept. `own_text` is its cheap counterpart, for scoring every page."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.about import language_of, language_of_words, published_on
from crawlers.web.api_manuals import make_manual_plain
from crawlers.web.files import FilePage
from crawlers.web.footnotes import missing_footnotes
from crawlers.web.headline import remove_title_details
from crawlers.web.link_panels import remove_link_panels
from crawlers.web.mail import Message, message_of
from crawlers.web.main_text import main_region
from crawlers.web.markdown import markdown_of, to_markdown
from crawlers.web.neighbours import remove_neighbour_links
from crawlers.web.own_text import OwnText, own_region, own_text, text_of
from crawlers.web.page import Page
from crawlers.web.threads import thread_of
from crawlers.web.widgets import make_plain, tidy_formulas_and_code

__all__ = ["Content", "OwnText", "main_content", "own_text"]

_OF_AN_ARTICLE = "meta[property^='article:'], [itemprop~=articleBody], .entry-content, .post-content, article time"
_OF_A_MANUAL = (
    "pre, code, tt, dl > dt, meta[name=generator i]:is([content*=doc i], [content^=doxygen i]),"
    " script[src*=documentation_options]"  # Sphinx names no generator.
)
_TABS_LIKE_A_MENU = "[role=tablist][class*=nav], nav[role=tablist], nav > [role=tablist]"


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
        return Content(page.markdown or _own_markdown(page.tree), text, language_of(page, text), page.published)
    if message := message_of(page):
        return _of_message(page, message)
    thread = thread_of(page)
    markdown, text = ("", "") if thread is not None or _is_manual(page) else _article(page)
    if not text:
        tree = page.tree if thread is None else thread
        markdown, text = _own_markdown(tree), own_text(page).text
        if (thread is not None or _has_lost(markdown, text)) and (region := _plain_region(tree)) is not None:
            text = text_of(region.html or "")  # The own text has controls, and may have each formula three times.
    return Content(text if _has_lost(markdown, text) else markdown, text, language_of(page, text), published_on(page))


def _of_message(page: Page, message: Message) -> Content:
    text = Page(page.url, message.html).text
    language = language_of_words(message.own_words) or language_of_words(text)
    return Content(to_markdown(message.html), text, language, message.sent)


def _has_lost(markdown: str, text: str) -> bool:
    """The converter passes over what is nested very deeply."""
    return len(markdown) < len(text) / 2


def _is_manual(page: Page) -> bool:
    """An extractor of articles drops a manual's signatures, tables and short lines, and takes ten times as long."""
    return page.tree.css_first(_OF_AN_ARTICLE) is None and page.tree.css_first(_OF_A_MANUAL) is not None


def _plain_region(tree: LexborHTMLParser) -> LexborNode | None:
    if tree.css_first(_TABS_LIKE_A_MENU) is not None and (body := (tree := tree.clone()).body) is not None:
        make_plain(body)  # The labels would be gone with the menus before their panels got them.
    if (region := own_region(tree, _prepare)) is not None:
        tidy_formulas_and_code(region, tree)
        remove_title_details(region)
        make_manual_plain(region)
        remove_neighbour_links(region)
    return region


def _prepare(region: LexborNode) -> None:
    make_plain(region)
    remove_link_panels(region)


def _own_markdown(tree: LexborHTMLParser) -> str:
    region = _plain_region(tree)
    return "" if region is None else markdown_of(region).removesuffix("\n\n---").removeprefix("---\n\n")


def _article(page: Page) -> tuple[str, str]:
    region = main_region(page)
    heading = f"<h1>{region.heading.inner_html}</h1>" if region.heading is not None else ""
    notes = missing_footnotes(page.tree, region.html, region.text)
    return to_markdown(heading + region.html + notes), region.text
