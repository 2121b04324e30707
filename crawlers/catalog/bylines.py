"""Who wrote a post, and how it is tagged. Each comes with its source."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from crawlers.catalog.frame import Frame
from crawlers.catalog.markup import Markup, Thing
from crawlers.catalog.text import one_line
from crawlers.web.blocks import line_of
from crawlers.web.clutter import ancestry
from crawlers.web.page import Page

_AUTHOR_METAS = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "sailthru.author")
_AUTHOR_MARKS = (
    "[itemprop~=author] [itemprop~=name]",
    "a[rel~=author], .p-author, .author .fn, .post-author .fn",
    "[class*=author i][class*=name i]",
    "[itemprop~=author], .author, .post-author, .entry-author, .byline",
    "a[href*='/author/'], a[href*='/authors/'], a[href*='?author=']",
)
_BY = r"(?:(?:(?:posted|written|published|words) )?by|author|von|par|por|door|автор)[: ]\s*"
_LEAD = re.compile(_BY, re.IGNORECASE)
_BYLINE = re.compile(r"(?:^|\d\W{1,3})(?i:(?:posted |written )?by) ((?:[A-ZÀ-Þ][\w'.-]*(?: and | |$|(?=\W))){1,6})")
_REST = re.compile(r"\s+(?:[|·•/–—-]|on|at|in|am|le)\s.*|,?\s+(?:\w+\.? \d\d?,|\d\d?\.? \w+) \d{4}.*|\s*\d{4}-\d\d-.*")
_NO_NAME = re.compile(r"https?:|//|^@|^www\.|^\W*$|^\d+$|\b(?:19|20)\d\d\b")
_TAG_MARKS = (
    "a[rel~=tag]:not([rel~=category], [class*=categor] > *), .p-category, a[href*='/search/label/'],"
    " a:is([href*='/tag/'], [href*='/tags/']):not([itemprop~=articleBody] li a), [class$=tags] > [class$=tag],"
    " .tags a, .post-tags a, .entry-tags a, .tag-list a, .tags-links a, .article-tags a"
)
_TAG_LINE = re.compile(r"meta|tags")
_TAG_LABEL = re.compile(r"\W*(?:(?:\w+[ -]){0,2}\w+ ?[:：]|tag(?:s|ged)(?: \w+)?)?\W*", re.IGNORECASE)
_CATEGORY_URL = re.compile(r"/category/|[?&]cat=")
_MAX_NAME, _MAX_TAGS = 80, 50


def author_of(markup: Markup, posting: Thing | None, frame: Frame) -> tuple[str | None, str]:
    """Several authors are joined with commas."""
    for texts, source in _authors(markup, posting, frame):
        names = (_REST.sub("", _without_lead(one_line(text))).strip(" ,|") for text in texts if len(text) < 2000)
        if kept := _distinct(name for name in names if not _NO_NAME.search(name)):
            return ", ".join(kept), source
    return None, ""


def tags_of(page: Page, markup: Markup, posting: Thing | None, frame: Frame) -> tuple[list[str], str]:
    """`<meta name=keywords>` is not read, since most sites give every page the same."""
    keywords = _keywords(page, posting) if posting else []
    metas = [node.attrs.get("content") or "" for node in page.tree.css("meta[property='article:tag']")]
    listed = page.tree.css("meta[name=tags i]")
    metas = metas or [tag for node in listed for tag in (node.attrs.get("content") or "").split(",")]
    links = list(filter(_is_tag, frame.marked(_TAG_MARKS))) or list(filter(_is_tag, frame.beside(_TAG_MARKS)))
    if len(metas) == 1 and not any(line_of(link) == one_line(metas[0]) for link in links):
        metas = metas[0].split(",")  # Some engines put all tags into one element.
    for texts, source in ((keywords, "markup"), (metas, "meta"), (list(map(line_of, links)), "page")):
        if tags := _distinct(one_line(text).strip(",").removeprefix("#").strip() for text in texts):
            return tags[:_MAX_TAGS], source
    return [], ""


def _keywords(page: Page, posting: Thing) -> list[str]:
    """Microdata gives a list of links as one text, in which nothing shows where a tag ends."""
    lists = {
        "".join(node.text().split()): list(map(line_of, parts))
        for node in page.tree.css("[itemprop~=keywords]")[:_MAX_TAGS]
        if (parts := node.css("a") or node.css("li"))
    }
    texts = posting.texts("keywords")
    return [
        tag
        for text in texts
        for tag in lists.get("".join(text.split())) or (text.split(",") if len(texts) == 1 else [text])
    ]


def _is_tag(link: LexborNode) -> bool:
    """A sentence may link to a tag's page too. A line of tags has only a label beside its links."""
    if _CATEGORY_URL.search(link.attrs.get("href") or ""):
        return False
    line = next((node for node in ancestry(link) if node.tag == "p"), None)
    if line is None or "tag" in (link.attrs.get("rel") or "") or "/tag" not in (link.attrs.get("href") or ""):
        return True
    if any(
        node.tag == "footer" or _TAG_LINE.search(node.attrs.get("class") or "") for node in islice(ancestry(line), 2)
    ):
        return True
    label = "".join(
        part.text() for part in line.iter(include_text=True) if not part.is_element_node or not part.css("a")
    )
    return len(label := one_line(label)) <= _MAX_NAME and bool(_TAG_LABEL.fullmatch(label))


def _authors(markup: Markup, posting: Thing | None, frame: Frame) -> Iterator[tuple[list[str], str]]:
    if posting:
        yield posting.texts("author") or posting.texts("creator"), "markup"
    for selector in _AUTHOR_MARKS[:3]:
        yield [node.text(separator=" ") for node in frame.marked(selector)[:5]], "page"
    if len(named := markup.every_meta("author")) > 1:  # A theme or a plug-in may add the site's owner.
        shown = set(map(line_of, frame.marked(_AUTHOR_MARKS[3])))
        yield [name for name in named if one_line(name) in shown], "meta"
    for name in _AUTHOR_METAS:
        yield [markup.meta(name) or ""], "meta"
    for selector in _AUTHOR_MARKS[3:]:
        for node in frame.marked(selector)[:3]:
            yield [_text_without_time(node.css_first("a") or node)], "page"
    for node in frame.marked("p, span, small, address, div:not(:has(div, p))"):
        said = _BYLINE.search(line) if len(line := one_line(node.text())) <= _MAX_NAME else None
        if said and not re.match(r"(?!on |at |in )[^\W\d]", line[said.end() :]):  # not "By March it was over"
            yield [said[1]], "page"
    for selector in (*_AUTHOR_MARKS[:3], _AUTHOR_MARKS[-1]):
        yield [node.text(separator=" ") for node in frame.beside(selector)[:5]], "page"
    # A portrait's description is a name where it is also written beside the portrait.
    written = {one_line(node.text()) for node in frame.beside("*")}
    described = (node.attrs.get("alt") or "" for node in frame.beside("[class*=author] img"))
    yield [text for text in described if text in written], "page"


def _text_without_time(node: LexborNode) -> str:
    """A time such as "3 Feb" or "2 hours ago" would pass for the end of a name."""
    text, time = node.text(separator=" "), node.css_first("time")
    if not (stamp := time.text(separator=" ").strip() if time else ""):
        return text
    before, _, after = map(one_line, text.partition(stamp))
    return after if _LEAD.match(after := after.lstrip(", ")) else before or text


def _without_lead(text: str) -> str:
    return text[lead.end() :] if (lead := _LEAD.match(text)) else text


def _distinct(texts: Iterable[str]) -> list[str]:
    kept: dict[str, str] = {}
    for text in texts:
        if 0 < len(text) <= _MAX_NAME:
            kept.setdefault(text.casefold(), text)
    return list(kept.values())
