"""PDF, Markdown, reStructuredText and plain text, each as a page with a title, text and links."""

import re
from functools import cached_property
from html import escape
from typing import Literal, TypeAlias
from zlib import crc32

from scrapy.http import Response, TextResponse

from crawlers.errors import TooLarge, Unusable
from crawlers.utils.dates import parse_date
from crawlers.web.links import Link, find_links
from crawlers.web.page import Page, is_html
from crawlers.web.pdf import read_pdf
from crawlers.web.responses import media_type
from crawlers.web.rst import rst_to_html

Format: TypeAlias = Literal["html", "pdf", "markdown", "rst", "text"]

MAX_MARKDOWN_LENGTH = 5_000_000
JUDGED_TEXT_LENGTH = 2_000_000
"""How much of a plain text file makes its page. Parsing a page and listing its words take forty times its size."""

_TYPES: dict[str, Format] = {
    "application/pdf": "pdf",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/x-rst": "rst",
    "text/prs.fallenstein.rst": "rst",
}
_ENDINGS: dict[str, Format] = {".md": "markdown", ".markdown": "markdown", ".rst": "rst", ".rst.txt": "rst"}
_WEB_PAGE = re.compile(rb"<(?:!doctype\s+html|html|head|body|title)[\s>]", re.IGNORECASE)
_FRONT_MATTER = re.compile(
    r"""(---|\+\+\+) *\r?\n((?>[ \t]*(?:#[^\n]*|\r)?\n)*+["']?\w[\w.-]*["']? *[:=].*?)\n(?:\1|\.\.\.) *(?:\r?\n|\Z)""",
    re.DOTALL,
)
_FIELD = re.compile(r"""^(title|date) *[:=] *(["']?)(.*?)\2(?: {1,40}#.*| {0,40}\r?)$""", re.MULTILINE)
_HEADING = re.compile(r"<h[1-6][^>]*>(.*?)</h[1-6]>", re.DOTALL)
_TAG = re.compile(r"<[^>]*>")
_MARKED_HEADING = re.compile(r"(#{1,6}) (.*)")


class _PageWithPdfs(Page):
    @cached_property
    def _links(self) -> tuple[list[Link], list[tuple[str, str]]]:
        return find_links(self._shown, self.base_url, self.url, to_pdfs=True)


class FilePage(_PageWithPdfs):
    def __init__(
        self, url: str, form: Format, source: str, body: str, title: str = "", published: str | None = None
    ) -> None:
        heading = _HEADING.search(body[:100_000])
        title = escape(title) or (_TAG.sub("", heading[1]) if heading else "")
        super().__init__(url, f"<title>{title}</title><main>{body}</main>")
        self.format, self.published = form, published
        self.source = source
        """The file's text, from which `page_of_text` makes the page again."""

    @property
    def markdown(self) -> str | None:
        """None where the source is not Markdown as it stands."""
        if self.format == "rst":
            return None
        front = _FRONT_MATTER.match(self.source) if self.format == "markdown" else None
        return self.source[front.end() if front else 0 :].strip()


def format_of(response: Response, url: str) -> Format | None:
    """Servers state all sorts of types for these files, so the content and the name come first."""
    start, stated = response.body[:1024], media_type(response)
    if start.lstrip().startswith(b"%PDF-"):
        return "pdf"
    path = url.partition("?")[0].lower()
    named = _TYPES.get(stated) or next((form for end, form in _ENDINGS.items() if path.endswith(end)), None)
    if is_html(response) and (named is None or _WEB_PAGE.search(start)):
        return "html"
    if named or path.endswith(".pdf"):
        return named or "pdf"
    return "text" if isinstance(response, TextResponse) and stated == "text/plain" else None


def page_of(response: Response, url: str) -> Page | None:
    """None for another kind of file. Raises `Unusable` for one that cannot be read."""
    if (form := format_of(response, url)) is None:
        return None
    if form == "pdf":
        pdf = read_pdf(response.body)
        links = "".join(f'<a href="{escape(link)}"></a>' for link in pdf.links)
        return FilePage(url, form, pdf.text, _paragraphs(pdf.text) + links, pdf.title, pdf.created)
    if not isinstance(response, TextResponse):
        response = TextResponse(response.url, headers=response.headers, body=response.body)
    if form in ("markdown", "rst") and "\0" in response.text[:1024]:
        raise Unusable("not a text file, though it is named as one")
    return page_of_text(url, form, response.text)


def page_of_text(url: str, form: Format, text: str, title: str = "") -> Page:
    """For a PDF, `text` is what was read from it."""
    if form == "html":
        return _PageWithPdfs(url, text)
    if form == "markdown":
        return _from_markdown(url, text)
    if form == "rst":
        return FilePage(url, form, text, rst_to_html(text, url))
    return FilePage(url, form, text, _paragraphs(text) if form == "pdf" else _preformatted(text), title)


def _from_markdown(url: str, text: str) -> FilePage:
    from markdown_it import MarkdownIt

    if len(text) > MAX_MARKDOWN_LENGTH:
        raise TooLarge(f"Markdown too large: more than {MAX_MARKDOWN_LENGTH:,} characters")
    front = _FRONT_MATTER.match(text)
    fields = {name: value.strip() for name, _, value in _FIELD.findall(front[2])} if front else {}
    body = MarkdownIt("commonmark").enable("table").render(text[front.end() if front else 0 :])
    return FilePage(url, "markdown", text, body, fields.get("title", ""), parse_date(fields.get("date", "")))


def _preformatted(text: str) -> str:
    """A checksum stands for the rest of a long text, so that files which only begin alike are no copies."""
    if len(text) > JUDGED_TEXT_LENGTH:
        text = f"{text[:JUDGED_TEXT_LENGTH]}\n{crc32(text.encode(errors='replace'))}"
    return f"<pre>{escape(text)}</pre>"


def _paragraphs(text: str) -> str:
    def element(block: str) -> str:
        marked = _MARKED_HEADING.fullmatch(block)
        tag, words = (f"h{len(marked[1])}", marked[2]) if marked else ("p", re.sub(r"^\\#", "#", block))
        return f"<{tag}>{escape(words)}</{tag}>"

    return "".join(map(element, text.split("\n\n")))
