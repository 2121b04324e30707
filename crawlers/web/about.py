"""What language a page is in, and when it was published."""

import re
from functools import cache
from typing import Any

from crawlers.web.byline_text import is_date
from crawlers.web.change_dates import html_without_changes
from crawlers.web.date_lines import day_by_headline, with_bare_date_lines
from crawlers.web.lxml_tree import parse_tree
from crawlers.web.page import Page

_CODE = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_STATED = "meta[http-equiv=content-language i], meta[property='og:locale'], meta[name='dc.language' i]"
_ENGLISH = frozenset({"the", "and", "of", "that", "with", "this", "which", "from", "are", "it", "you", "be"})
_ALSO_ENGLISH = _ENGLISH | {"is", "to", "for", "or", "if", "not", "by", "can", "has", "when", "its"}
"""Other languages have some of these, so they count only in a longer sample."""
_ENGLISH_SHARE = 0.06
_WIDE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")
_PIECE, _PIECES = 250, 16
_SHORTEST, _MAX_LINES = 60, 400
_SURE = 0.95
_DATED = (
    "time, [itemprop~=datePublished], meta[property*=publish i], meta[name*=date i], meta[name*=publish i],"
    " meta[name*=created i], script[type='application/ld+json'], [class*=publish i], [class*=byline i], .date,"
    " [class*=-date], [class*=_date], [class^=date], #revdate"
)
_PUBLISHED = "meta[property='article:published_time']:is([content^='19'], [content^='20'])"
_DATED_URL = re.compile(r"/(?:19|20)\d\d[/-]\d\d?[/-]\d\d?\b")


def language_of(page: Page, text: str) -> str | None:
    """That of most of the prose where it is clear, since templates often state another; else the stated one."""
    stated = _stated(page)
    lines = _without_code(page, text)
    if _is_mostly_wide(some := _spread(lines, _MAX_LINES)):  # Short lines, as on slides, would be outweighed by code.
        wide = _identified(_sample([line for line in some if _WIDE.search(line)]))
        if wide in ("zh", "ja", "ko"):
            return wide
    sentences = [line for line in _spread(lines, _MAX_LINES) if _is_sentence(line)]
    if sum(map(len, sentences)) * 4 > sum(map(len, _spread(lines, _MAX_LINES))):
        # A page may be translated in part, so each paragraph counts by itself.
        lines = [line for line in sentences if _english_share(line) < _ENGLISH_SHARE]
        is_minor = sum(map(_size, lines)) * 2 < sum(map(_size, sentences))
        if is_minor or _english_share(sample := _sample(lines), _ALSO_ENGLISH) >= _ENGLISH_SHARE:
            return "en"
        return _identified(sample) or stated or ("en" if len(lines) < len(sentences) else None)
    sample = _sample(lines)
    if len(sample) < _SHORTEST:
        return stated
    if _english_share(sample) >= _ENGLISH_SHARE / (3 if stated in ("en", None) and _is_unaccented(sample) else 1):
        return "en"
    if _is_latin(sample) and stated and not _is_words(sample):  # Figures say nothing against the stated language.
        return stated
    return _identified(sample) or stated


def language_of_words(text: str) -> str | None:
    """Of a text that is all prose."""
    if _size(sample := _sample([text])) < _SHORTEST:
        return None
    return "en" if _english_share(sample) >= _ENGLISH_SHARE else _identified(sample)


def published_on(page: Page) -> str | None:
    """A day that the markup, a byline or the URL gives. A date in a title or the text is that of something else."""
    return _marked_day(page) or day_by_headline(page, _stated(page) or "")


def _marked_day(page: Page) -> str | None:
    if page.tree.css_first(_DATED) is None and not _DATED_URL.search(page.url):
        return None
    from htmldate import find_date

    # It takes the day of a change where it finds no other.
    is_stated = page.tree.css_first(_PUBLISHED) is not None
    tree = parse_tree(page.html if is_stated else html_without_changes(with_bare_date_lines(page.tree)))
    for node in tree.xpath("//*[@itemprop='datePublished'][@content][not(node())]"):
        node.tag = "meta"  # It passes over any other empty element.
    for node in tree.iter("title", "h1"):
        if not any(is_date(part.text_content().strip()) for part in (node, *node.iterchildren("small", "span"))):
            node.tag = "div"  # It would take a date that is part of a title.
    for node in tree.iter("br"):
        node.tail = f" {node.tail or ''}"  # "Part 2<br>3 May" is not the 23rd.
    day: str | None = find_date(tree, url=page.url, original_date=True, extensive_search=False)
    return day


def _without_code(page: Page, text: str) -> list[str]:
    """The text's lines. It has a block of code either as it stands, or as one line."""
    blocks = [node.text() for node in page.tree.css("pre")]
    code = {"".join(line.split()) for block in blocks for line in (block, *block.split("\n"))}
    lines = text.split("\n")
    prose = [line for line in lines if "".join(line.split()) not in code] if code else lines
    return prose if sum(map(len, prose)) >= _SHORTEST else lines  # Some pages set their prose in `<pre>`.


def _spread(lines: list[str], count: int) -> list[str]:
    return lines[:: len(lines) // count + 1]


def _sample(lines: list[str]) -> str:
    """Pieces from all over the text."""
    text = " ".join(lines)
    pieces = [text[at : at + _PIECE] for at in range(0, len(text), _PIECE)]
    return "".join(_spread(pieces, _PIECES))


def _is_mostly_wide(lines: list[str]) -> bool:
    wide = sum(len(_WIDE.findall(line)) for line in lines if not line.isascii())
    return 3 * wide >= _SHORTEST and 4 * wide > sum(map(str.isalpha, "".join(lines)))


def _is_sentence(line: str) -> bool:
    return _size(line) >= _SHORTEST and (not _is_latin(line) or _is_words(line))


def _is_words(text: str) -> bool:
    words = text.split()
    return sum(map(str.isalpha, words)) * 2 >= len(words) > 5


def _is_latin(text: str) -> bool:
    return len(text.encode(errors="replace")) < 1.15 * len(text)


def _is_unaccented(text: str) -> bool:
    return "".join(filter(str.isalpha, text)).isascii()


def _size(line: str) -> int:
    """A Chinese, Japanese or Korean character says about as much as three letters."""
    return len(line) if line.isascii() else len(line) + 2 * len(_WIDE.findall(line))


def _english_share(text: str, common: frozenset[str] = _ENGLISH) -> float:
    """The model takes a second to load, which this spares a crawl of English pages."""
    words = text.lower().split()
    return sum(word in common for word in words) / max(sum(map(str.isalpha, words)), 1) if _is_latin(text) else 0.0


def _identified(sample: str) -> str | None:
    language, chance = _identifier().classify(sample)
    return str(language) if chance >= _SURE and language != "zxx" else None


def _stated(page: Page) -> str | None:
    root = page.tree.root
    texts = [root.attrs.get("lang"), root.attrs.get("xml:lang")] if root else []
    texts += [node.attrs.get("content") for node in page.tree.css(_STATED)]
    return next((code[1] for text in texts if text and (code := _CODE.match(text.lower())) and code[1] != "und"), None)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
