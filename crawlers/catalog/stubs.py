"""Pages that come with status 200 and are no item: error pages, and stubs that stand in for another page.

The core fails the barest of these by itself. Here, a page must also lack what marks a post or a product.
"""

import re
from collections.abc import Mapping
from typing import Any

from crawlers.web.headline import TITLE_SEPARATOR
from crawlers.web.holding_phrases import FAULT, FILLER, MAINTENANCE, NOT_FOUND, SLOW_DOWN, UNSURE
from crawlers.web.own_text import own_text
from crawlers.web.page import Page

_ERROR_CLASS = re.compile(r"(?:^|\s)(?:error-?404|error-template|(?:page|template)-404|cms-no-?route\S*)(?:\s|$)")
_CLAUSE = re.compile(r"[:;,.!?()\n…]+|" + TITLE_SEPARATOR.pattern)
_GONE = re.compile(
    r"nothing (?:was )?(?:found|here)(?: at this location)?|no (?:results|posts|such \w+)(?: found)?"
    r"|(?:this |the )?(?:page|post|article|product|item|content) (?:is (?:not|no longer) available|unavailable"
    r"|(?:has been|was) (?:removed|deleted))"
)
_REFUSED = re.compile(r"(?:\d{3} )?(?:access denied|forbidden|unauthori[sz]ed|bad request)")
_STAND_IN = re.compile(
    r"redirect|has moved|moved (?:here|permanently)|coming soon|under construction|^loading|please wait|javascript"
    r"|(?:log|sign) ?in to|must be (?:logged|signed) in|password|not found|(?:n't|not) (?:be found|exist|find)|\b404\b",
    re.IGNORECASE | re.MULTILINE,
)
_LEADS_ON = (
    "meta[http-equiv=refresh i][content*=url i], main input[type=password], article input[type=password],"
    " form[id*=login i]"
)
_MEMBERS = r"(?:(?:paid|paying|premium|registered|logged.in) )?(?:members?|subscribers?|users|patrons)"
_ASKS_TO_JOIN = (
    r"(?:(?:log|sign) ?(?:in|up)|subscribe|register|upgrade|become a member|join)(?: \w+){0,3} to"
    r" (?:continue|keep) reading|(?:log ?in|sign in|subscribe) to (?:continue|read (?:on|more|the rest))"
    r"|nur für (?:mitglieder|abonnenten)|réservée? aux (?:abonnés|membres)|s[oó]lo para (?:miembros|suscriptores)"
    r"|riservato agli abbonati|exclusivo para (?:assinantes|suscriptores)|только для подписчиков|会員限定"
)
_WALL_TITLE = re.compile(
    rf"(?:for )?{_MEMBERS}'?[ -]only(?: content| area)?|(?:restricted|protected|premium) (?:content|access)"
    rf"|(?:content|access) restricted|(?:log ?in|membership|subscription) required|{_ASKS_TO_JOIN}"
)
_WALL_TEXT = re.compile(
    r"(?:content|post|article|page|story) is (?:only )?(?:(?:available|reserved|restricted) )?(?:only )?(?:for|to)"
    rf" (?:\w+ )?{_MEMBERS}|must be (?:logged in|signed in|an? {_MEMBERS}) to (?:view|read|access|see)|{_ASKS_TO_JOIN}",
    re.IGNORECASE,
)
_MAX_ERROR, _MAX_WALL, _MAX_STUB, _MIN_TEXT = 1500, 600, 300, 20


def is_error_page(page: Page, title: str, text: str, *, is_marked: bool, is_dated: bool, is_picked: bool) -> bool:
    """Its engine calls it one, or its whole title does. A post may have such a title, but then has a date or a text."""
    if page.tree.body is not None and _ERROR_CLASS.search(page.tree.body.attrs.get("class") or ""):
        return True
    if is_marked or len(text) > _MAX_ERROR:
        return False
    said = _clauses(title)
    if not said:
        return bool(title) and not is_dated and any(map(_is_error, _clauses(text) + _clauses(page.title)))
    is_repeated = any(map(_is_error, _clauses(text)))
    if all(map(_is_error, said)):
        return is_repeated or not (is_dated or (is_picked and not any(map(_is_missing, said))))
    is_only_site = all(clause in _clauses(page.title) for clause in said) and any(map(_is_error, _clauses(page.title)))
    return is_only_site and not is_dated and (is_repeated or not any(map(_is_error, said)))


def is_error_product(page: Page, product: Mapping[str, Any]) -> bool:
    """Whether what was read as a product is an error page, perhaps with the price of something that it suggests.

    A book may be called "Forbidden", or even "404". Its page then offers it, and says nothing else of an error.
    """
    said, sources = _clauses(product.get("title") or ""), product["sources"]
    if not said or not all(map(_is_error, said)):
        return False
    if product["price"] is None:
        return True
    if sources.get("title") == "markup":
        return False
    if any(clause not in said and _is_error(clause) for clause in _clauses(own_text(page).text)):
        return True
    if any(map(_is_missing, said)):
        return not (all(map(UNSURE.fullmatch, said)) and product["sku"])
    return not (product["sku"] or product["availability"] or sources["price"] == "xpath")


def is_stub(page: Page, title: str, text: str, *, has_pictures: bool) -> bool:
    """For a page with no date and no markup of a post: whether it has next to nothing to read."""
    if len(text) > _MAX_STUB:
        return len(text) <= _MAX_ERROR and _is_titled_as_wall(title)
    if _STAND_IN.search(f"{title}\n{text}") or page.tree.css_first(_LEADS_ON) is not None:
        return True
    return len(text) < _MIN_TEXT and not has_pictures and page.tree.css_first("article :is(h1, h2)") is None


def is_wall(title: str, text: str, *, bears_posts_title: bool) -> bool:
    """For what came as a further page of a post: whether it asks the reader to log in or pay instead."""
    if bears_posts_title:
        return len(text) <= _MAX_WALL and bool(_WALL_TEXT.search(text))
    return _is_titled_as_wall(title) or bool(_WALL_TEXT.search(text[:_MAX_WALL]))


def _is_titled_as_wall(title: str) -> bool:
    said = _clauses(title)
    return bool(said) and all(map(_WALL_TITLE.fullmatch, said))


def _clauses(text: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _CLAUSE.split(text.lower().replace("\u2019", "'")))
    return [part for part in parts if part and not FILLER.fullmatch(part)]


def _is_missing(clause: str) -> bool:
    """Pages that say so often suggest other items."""
    return bool(NOT_FOUND.fullmatch(clause) or _GONE.fullmatch(clause))


def _is_error(clause: str) -> bool:
    return _is_missing(clause) or any(phrase.fullmatch(clause) for phrase in (MAINTENANCE, SLOW_DOWN, FAULT, _REFUSED))
