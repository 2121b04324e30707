"""The text of a PDF, by PDFium."""

import ctypes
import re
from contextlib import closing
from typing import Any, NamedTuple

from crawlers.errors import TooLarge, Unusable
from crawlers.processes.child import call_apart
from crawlers.processes.limits import MIB, Limits, is_confined
from crawlers.utils.dates import parse_date
from crawlers.web.pdf_accents import with_whole_letters
from crawlers.web.pdf_tables import with_table_rows
from crawlers.web.pdf_text import BREAK, Bookmark, text_of
from crawlers.web.pdf_type import joined_footer, text_with_raised_figures, title_in
from crawlers.web.pdf_underscores import write_underscores

MAX_PAGES = 3000
_LIMITS = Limits(60, 1024 * MIB)
_MAX_LINKS = 5000
_FEWEST_LETTERS_A_PAGE = 10
_STAMP = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_NO_TITLE = re.compile(r"^(?:untitled|microsoft word - .*|.*\.(?:docx?|dvi|tex|indd|pdf|odt|ps))?$", re.IGNORECASE)
_NUMBER_AFTER_BREAK = re.compile(rf"(?<={BREAK})(?=\d+\s*\Z)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")


class Pdf(NamedTuple):
    title: str
    text: str
    """Paragraphs with an empty line between them. A heading that the PDF's outline names is marked as in Markdown."""
    created: str | None
    links: list[str]


def read_pdf(body: bytes) -> Pdf:
    """Raises `Unusable`. It is never read without limits, since a small file can unpack to any size."""
    return _read(body) if is_confined() else call_apart(_read, body, _LIMITS)


def _read(body: bytes) -> Pdf:
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(body)) as document:
            if len(document) > MAX_PAGES:
                raise TooLarge(f"PDF too large: more than {MAX_PAGES:,} pages")
            pages, links, headline = [], [], None
            for page in document:
                write_underscores(document, page)
                with closing(page), closing(page.get_textpage()) as letters:
                    text = text_with_raised_figures(letters)
                    footer = joined_footer(letters, text)
                    pages.append(_lines(with_table_rows(letters, text.removesuffix(footer))) + _lines(footer))
                    if headline is None and pages[-1]:
                        headline = " ".join(_lines(title_in(letters, text))) or _lines(text)[0]
                    links += _links(document, page)
            about = {name: document.get_metadata_value(name) for name in ("Title", "CreationDate")}
            outline = [_bookmark(mark) for mark in document.get_toc()]
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unusable("locked PDF: it needs a password") from None
        raise Unusable(f"broken PDF: {error}") from None
    text = with_whole_letters(text_of(pages, outline))
    if len(text) < min(_FEWEST_LETTERS_A_PAGE * max(len(pages), 1), 200):
        raise Unusable("scanned PDF: it has no text, and Forage does no OCR")
    title = " ".join(about["Title"].split())
    stamp = _STAMP.match(about["CreationDate"])
    created = parse_date("-".join(stamp.groups())) if stamp else None
    return Pdf(
        with_whole_letters(headline or "")[:200].replace(BREAK, "").rstrip("*\u2217†‡¹ ")
        if _NO_TITLE.match(title)
        else title,
        text,
        created,
        links[:_MAX_LINKS],
    )


def _lines(text: str) -> list[str]:
    """PDFium marks a hyphen at a line's end and joins the next line to it, even if that is the page's number."""
    lines = _NUMBER_AFTER_BREAK.sub("\n", text.replace("\x02", BREAK)).splitlines()
    return [words for line in lines if (words := " ".join(_CONTROL.sub("", line).split()))]


def _links(document: Any, page: Any) -> list[str]:
    from pypdfium2 import raw

    found, place, link = [], ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, place, link):
        action = raw.FPDFLink_GetAction(link)
        if action and (size := raw.FPDFAction_GetURIPath(document, action, None, 0)):
            buffer = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(document, action, buffer, size)
            found.append(buffer.value.decode(errors="replace"))
    return found


def _bookmark(mark: Any) -> Bookmark:
    target = mark.get_dest()
    return Bookmark(mark.get_title(), mark.level, target.get_index() if target else None)
