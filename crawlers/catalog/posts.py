"""Whether a blog's page is a post or a listing, and what a post says."""

import re
from dataclasses import dataclass, field
from html import escape
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from crawlers.catalog.bylines import author_of, tags_of
from crawlers.catalog.dates import modified, published
from crawlers.catalog.frame import Frame, frame_of
from crawlers.catalog.markup import Markup, Thing
from crawlers.catalog.pictures import Picture, pictures_in
from crawlers.catalog.reading import Reading
from crawlers.catalog.standing import is_standing
from crawlers.catalog.stubs import is_error_page, is_stub
from crawlers.catalog.teasers import entries_of, is_headed_as_other, is_teaser, target_of
from crawlers.catalog.text import one_line
from crawlers.utils.dates import MONTHS, parse_date
from crawlers.web.about import language_of
from crawlers.web.blocks import line_of
from crawlers.web.clutter import BODIES
from crawlers.web.date_lines import title_without_day
from crawlers.web.headline import TITLE_SEPARATOR
from crawlers.web.main_text import main_region
from crawlers.web.markdown import to_markdown
from crawlers.web.page import Link, Page
from crawlers.web.scope import Home
from crawlers.web.urls import resolve

T = TypeVar("T")

_POSTING = ("article", "posting", "recipe", "report", "review", "howto")
_MONTH = "|".join(MONTHS)
_LISTING_URL = re.compile(
    rf"/(?:19|20)\d\d(?:[/-](?:\d\d?|{_MONTH})){{0,2}}/?$|/page[/-]?\d+(?:/|\.html)?$"
    r"|/(?:category|categories|tags?|authors?|search/label)(?:/[^/?]+)?/?$|_archive\.html$|/(?:archives?|search)/?(?:\?|$)"
    r"|/(?:archives?|categories|tags|authors|sitemap)(?:/index)?\.html?$"
    r"|[?&](?:cat|tag|paged?|author|s|updated-max)=|[?&]m=\d{4}",
    re.IGNORECASE,
)
_NAMES_A_POST = re.compile(
    r"[?&](?:p|id|idx|idxno|no|num|seq|[ansu]id|slug|(?:article|post|news|entry|story|wr|content)(?:[_-]?(?:id|no))?)=[^&]",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")
_DATED_URL = re.compile(r"/(?:19|20)\d\d/")
_LISTING_CLASSES = {
    "archive",
    "feed-view",
    "category",
    "tag",
    "search",
    "paged",
    "home-template",
    "tag-template",
    "hfeed",
}
_POST_CLASSES = {"single", "single-post", "post-template", "item-view"}


@dataclass(frozen=True, slots=True)
class Post:
    is_post: bool
    """False for a listing: a front page, an archive, a category, search results. Also for "About" and the like."""
    title: str
    text: str
    date: str | None
    pictures: list[Picture]
    markdown: str = ""
    author: str | None = None
    tags: list[str] = field(default_factory=list)
    modified: str | None = None
    language: str | None = None
    is_listing: bool = False
    is_stub: bool = False
    """An error page, or one that only stands in for another. It is no item of any kind."""
    sources: dict[str, str] = field(default_factory=dict)
    """Where each field was found: `xpath`, `markup`, `meta`, `page` or `url`."""
    own: dict[str, str | None] = field(default_factory=dict)
    """What the seed's other `NAME_xpath` columns give."""

    @property
    def fields(self) -> dict[str, object]:
        names = ("is_post", "title", "text", "markdown", "date", "modified", "author", "tags", "language")
        known = {name: getattr(self, name) for name in names}
        return known | {name: value for name, value in self.own.items() if name not in known}


def read_post(reading: Reading, *, is_front: bool = False, is_picked: bool = False) -> Post:
    """The seed's rules go before what is found on the page.

    `is_front` says that this is the blog's own address. `is_picked` says that the seed's rule for posts led here, so
    that no guess from the page's address or name counts against it.
    """
    page, markup = reading.page, reading.markup
    if (frame := frame_of(page)) is None:
        return Post(False, page.title, "", None, [], is_stub=True)
    postings = _postings(markup)
    is_list = len({thing.text("headline", "name") for thing in postings}) > 2  # One for each entry.
    posting = None if is_list else next((thing for thing in postings[:9] if not is_teaser(thing, page, frame)), None)
    sources: dict[str, str] = {}

    def first(name: str, *found: tuple[T | None, str]) -> T | None:
        for value, source in found:
            if value:
                sources[name] = source
                return value
        return None

    ruled_dates = (parse_date(text, markup.language) for text in reading.texts("date_xpath"))
    date = first("date", (next(filter(None, ruled_dates), None), "xpath"), published(page.url, markup, posting, frame))
    title = first(
        "title",
        (one_line(" ".join(reading.texts("title_xpath"))), "xpath"),
        (frame.heading and title_without_day(frame.heading, date, markup.language), "page"),
        (posting and _without_site(one_line(posting.text("headline", "name") or ""), markup), "markup"),
        (_without_site(markup.meta("og:title") or page.title, markup), "meta"),
    )
    ruled = reading.texts("text_xpath")
    title, text = title or "", first("text", ("\n".join(ruled), "xpath"), (main_region(page).text, "page")) or ""
    pictures = first("images", (reading.pictures("imageurl_xpath"), "xpath"), *_pictures(page, frame, posting)) or []
    is_engines_post = bool(_classes(page) & _POST_CLASSES)
    is_marked = posting is not None or is_engines_post
    change = None if date else modified(markup, posting, frame)
    day = change[0] if change and change[1] == "page" else date  # Some blogs show only the day of the last change.
    # A post may hold only a video, or a call to subscribe.
    has_content = bool(text or pictures or (is_marked and day and frame.heading))
    is_article = has_content and _evidence(page, markup, posting, frame, day, is_front, is_picked) > 0
    is_dated = day is not None and sources.get("date") != "url"
    if is_error_page(page, title, text, is_marked=is_marked, is_dated=is_dated, is_picked=is_picked) or (
        is_article and not (is_marked or is_dated or ruled) and is_stub(page, title, text, has_pictures=bool(pictures))
    ):
        return Post(False, title, text, None, [], is_stub=True)
    html = "".join(f"<p>{escape(line)}</p>" for line in text.split("\n")) if ruled else main_region(page).html
    markdown = first("markdown", (to_markdown(html, page.base_url), sources.get("text", "page"))) or ""
    language = first("language", (language_of(page, text), "page"))
    if not is_article or (
        not is_picked and is_standing(page, title, text, is_dated=day is not None, is_engines_post=is_engines_post)
    ):
        return Post(False, title, text, None, pictures, markdown, language=language, is_listing=not is_article)
    author = first("author", (", ".join(reading.texts("author_xpath")), "xpath"), author_of(markup, posting, frame))
    tags = first("tags", (reading.texts("tags_xpath"), "xpath"), tags_of(page, markup, posting, frame)) or []
    changed = first("modified", change or modified(markup, posting, frame))
    own = {
        name: first(name, ("\n".join(reading.texts(column)), "xpath"))
        for name, column in reading.seed.own_fields.items()
    }
    if ruled_change := parse_date(own.get("modified") or "", markup.language):
        changed = ruled_change
    language, markdown = own.get("language") or language, own.get("markdown") or markdown
    return Post(True, title, text, date, pictures, markdown, author, tags, changed, language, sources=sources, own=own)


def is_listing_url(url: str) -> bool:
    """A post's address often carries the page, category or search by which the reader came to it."""
    if _NAMES_A_POST.search(url):
        url = url.partition("?")[0]
    return bool(_LISTING_URL.search(url.removesuffix("?page=1")))


def promise_of(url: str, links: list[Link]) -> int:
    """A link's priority. Likely posts go first and listings last, so that a small budget is spent on posts."""
    if is_listing_url(url):
        return -1
    if any("bookmark" in link.rel or link.is_heading for link in links[:3]):
        return 1
    return int(bool(_DATED_URL.search(url)))


def _postings(markup: Markup) -> list[Thing]:
    return [thing for thing in markup.subjects if any(name.endswith(_POSTING) for name in thing.types)]


def _without_site(title: str, markup: Markup) -> str:
    separators = list(TITLE_SEPARATOR.finditer(title))
    if separators and title[separators[-1].end() :] == markup.meta("og:site_name"):
        return title[: separators[-1].start()]
    return title


def _pictures(page: Page, frame: Frame, posting: Thing | None) -> list[tuple[list[Picture], str]]:
    if frame.region.tag in ("body", "html"):  # Nothing sets the post apart, so the site's banner is in here too.
        for banner in reversed(frame.region.css("body > header img, [role=banner] img, img[class*=logo]")):
            banner.decompose()
    named = [Picture(url) for url in (posting.urls("image", page.base_url)[:1] if posting else [])]
    return [(pictures_in(frame.region, page.base_url), "page"), (named, "markup")]


def _classes(page: Page) -> set[str]:
    return set((page.tree.body.attrs.get("class") or "").split()) if page.tree.body else set()


def _evidence(
    page: Page, markup: Markup, posting: Thing | None, frame: Frame, date: str | None, is_front: bool, is_picked: bool
) -> float:
    """Above zero for a post. No one sign decides: themes put `article` on every page, and posts list other posts."""
    classes = _classes(page)
    types = {name for thing in markup.subjects for name in thing.types}
    entries = entries_of(page, frame, may_be_round_up=date is not None and not is_listing_url(page.url))
    length = len(text := one_line(frame.body.text()))
    teasers = [] if posting else [thing for thing in _postings(markup)[:9] if is_teaser(thing, page, frame)]
    linked = sum(len(one_line(link.text())) for link in frame.body.css("a")) / max(length, 1)
    headline = one_line(posting.text("headline") or "") if posting else ""
    is_headline = bool(headline) and frame.heading is not None and line_of(frame.heading) == headline
    is_headline = is_headline and frame.heading is not None and not target_of(frame.heading, page)
    is_root = Home.of(page.url).folder == "" and Home.of(page.url).is_front(page.url)
    is_named = is_front and _is_named_by_title(page)
    if is_front and not entries and (frame.heading or is_named) and (date or length > 300 or posting):
        # A seed may be one post. A blog's front page links to what lies under it, or to posts elsewhere.
        home, links = Home.of(page.url), frame.region.css("a[href]")
        urls = {url for link in links[:300] if (url := resolve(link.attrs.get("href") or "", page.base_url))}
        is_list = linked > 0.2 and not (is_named and length * (1 - linked) > 600)
        is_front = is_list or any(home.holds(url) and not home.is_front(url) for url in urls)
    signs = (
        (1.0, True),
        (3.0, posting is not None),
        (2.0, is_headline and not is_front),
        (1.5, (markup.meta("og:type") or "").lower() == "article"),
        (4.0, bool(classes & _POST_CLASSES)),
        (1.0, date is not None and not entries),
        (1.0, length > 1000 and linked < 0.2 and not entries),
        (1.0, len(frame.tree.css(f"article, {BODIES}")) in (1, 2) and not entries),
        (-4.0, bool(classes & _LISTING_CLASSES or types & {"collectionpage", "searchresultspage", "profilepage"})),
        (-3.5, is_listing_url(page.url) and (not is_picked or bool(entries) or linked > 0.2)),
        (-3.0, is_front or is_root),
        (-4.0, len(entries) > 1),
        (-2.0, len(entries) == 1),
        (-3.0, len(entries) == 1 and is_headed_as_other(page, frame)),
        (-3.0, length < 600 and any((thing.text("headline", "name") or "") in text for thing in teasers)),
        (-2.5, linked > 0.5 and length * (1 - linked) < 1000),
    )
    return sum(weight for weight, holds in signs if holds)


def _is_named_by_title(page: Page) -> bool:
    """Whether the address ends in a headline's worth of words, as a post's does and a blog's does not."""
    slug = _WORD.findall(unquote(urlsplit(page.url).path).rstrip("/").rpartition("/")[2].casefold())
    return len(slug) >= 5 and len(set(slug) & set(_WORD.findall(page.title.casefold()))) >= 4
