"""The dates that a page labels as those of a change, and that are therefore not its date of publication."""

import re
from itertools import groupby, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.blocks import BLOCKS
from crawlers.web.clutter import ancestry

CHANGE_WORD = (
    r"(?:updated|modified|edited|revised|(?:last|latest) (?:update|change|edit|modification|revision)d?"
    r"|aktualisiert|geändert|zuletzt bearbeitet|letzte (?:änderung|aktualisierung)|mise? à jour|modifié|actualizado"
    r"|actualización|aggiornato|aggiornamento|atualizado|atualização|bijgewerkt|обновлено|последнее обновление"
    r"|(?:最終|最后|最後|最近|上次)?更新(?:日時?|于|时间)?)"
)

_LAST = r"(?:last|zuletzt|dernière|[uú]ltim[ao]|laatst)"
_JOINING_WORD = (
    r"(?:on|at|in|as|of|date|time|version|edition|am|um|vom|le|la|a|el|en|em|às?|il|al|op|om|в|от"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|lunes|martes|miércoles|jueves|viernes|sábado|domingo|(?:lune|marte|mercole|giove|vener)dì|sabato|domenica"
    r"|(?:segunda|terça|quarta|quinta|sexta)-feira|(?:maan|dins|woens|donder|vrij|zater|zon)dag"
    r"|[^\W\d]{2,3}(?=[.,]))"  # a weekday's abbreviation
)
"""What may stand between a label and a date on the next line. Any other word makes a heading, as in "Revised Tax"."""
_LABEL = (
    rf"(?:^\W*|[^\w\s]\s*|\d\s+|\b(?:was|and|date|page|{_LAST}) )"
    rf"(?P<label>{CHANGE_WORD})(?![a-z])(?:(?<!edited) by \D{{1,40}} on\b)?"
    rf"\W{{0,9}}(?:{_JOINING_WORD}\b\W{{0,3}}){{0,3}}"
)
"""A label opens a line or a part of one. In "Prices updated", the word is none."""
_PUBLISH_WORD = (
    r"(?:\b(?:published|posted|created|written|veröffentlicht|erstellt|publiée?|publicad[oa]|pubblicato|gepubliceerd"
    r"|опубликовано)\b|公開|投稿|发布|发表)"
)
_ENDS_IN_LABEL = re.compile(rf"{_LABEL}(?:(?!by)[^\W\d]{{1,3}} ?[:：])?$", re.IGNORECASE)
_HAS_CHANGE_WORD = re.compile(CHANGE_WORD, re.IGNORECASE)
_GOES_ON = re.compile(r"[:：]$|\d:\d\d|(?:19|20)\d\d|\d\W*$")
"""A line that has a date or a time, or leads to one, is no heading."""
_ONLY_A_LABEL = re.compile(rf"(?!latest)(?:{_LAST} )?{CHANGE_WORD}(?: {_JOINING_WORD})? ?[:：]?", re.IGNORECASE)
"""Any other headline is the name of a post."""
_LABELLED_DATE = re.compile(
    rf"{_LABEL}(?:(?!{_PUBLISH_WORD}|by\b)[^\W\d]+\W{{1,3}}){{0,3}}"
    r"(?:\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?\S*|\d.{0,25}?(?:19|20)\d\d)",
    re.IGNORECASE,
)
_SAYS_PUBLISHED = re.compile(_PUBLISH_WORD, re.IGNORECASE)
_ENDS_IN_PUBLISHED = re.compile(rf"{_PUBLISH_WORD}\W*\w{{0,3}}\W*$", re.IGNORECASE)
_ENDS_IN_BOTH = re.compile(rf"{_PUBLISH_WORD}(?: and | ?[/&] ?){CHANGE_WORD}\W*\w{{0,3}}\W*$", re.IGNORECASE)
_CHANGE_NAME = r"(?:updated|modified|last[-_]?(?:mod|update|edit))"
_NAMED = re.compile(_CHANGE_NAME, re.IGNORECASE)
_DATE_IN_SCRIPT = re.compile(r'"\s*:\s*\\?"[^"]{0,20}?(?:19|20)\d\d[^"]*')
_KEY_OF_CHANGE = re.compile(rf"{_CHANGE_NAME}\w*\\?$", re.IGNORECASE)
"""It is looked for only before a date, since a search of the whole page is slow."""
_YEAR = re.compile(r"(?:19|20)\d\d")
_STAMPS = "time, abbr[title], [datetime], [itemprop], meta"
_HEADLINES = ("h1", "h2")
_PARAGRAPHS = ("p", "h3", "h4", "h5", "h6")
_NEAREST = 4
"""How many elements around a date, and how many nodes before each, may hold its label."""
_LONGEST, _MOST_NODES = 80, 40


def is_change(node: LexborNode) -> bool:
    """Whether the words before this element or text, or the names of the elements around it, say so."""
    if _is_marked_published(node.parent if node.is_text_node else node):
        return False
    before = _words_before(node)
    if _ENDS_IN_LABEL.search(before):
        return not _ENDS_IN_BOTH.search(before)
    if _ENDS_IN_PUBLISHED.search(before):
        return False
    for above in islice(ancestry(node.parent if node.is_text_node else node), _NEAREST):
        if (text := _short_text(above)) is None or len(_YEAR.findall(text)) > 1 or _SAYS_PUBLISHED.search(text):
            break
        if node.is_element_node and (found := _labelled_date(above, text)):
            own = _short_text(node)
            return not own or own not in found.string[: found.start("label")]
        names = " ".join(above.attrs.get(key) or "" for key in ("class", "id", "itemprop", "name", "property"))
        if "publish" in names.lower():
            break
        if _is_name_of_change(names):
            return True
    return False


def text_without_changes(node: LexborNode, separator: str = " ") -> str:
    texts = (part for part in node.traverse(include_text=True) if part.is_text_node)
    return separator.join(map(_without_change, texts))


def text_without_headings(node: LexborNode, separator: str = " ") -> str:
    """Its text on one line, less the lines and links that have a word for a change and yet label no date."""
    parts = (part for part in node.traverse(include_text=True) if part.is_text_node or part.tag == "br")
    lines = []
    for _, group in groupby(parts, key=lambda part: _owner(part).mem_id):
        run = list(group)
        line = " ".join(separator.join(part.text() for part in run).split())
        if not (_HAS_CHANGE_WORD.search(line) and _is_heading(_owner(run[0]), line)):
            lines.append(line)
    return " ".join(filter(None, lines))


def html_without_changes(tree: LexborHTMLParser) -> str:
    """The page without such dates in its text, its attributes and its scripts."""
    copy = tree.clone()
    if (body := copy.body) is None:
        return ""
    stamps = [node for node in copy.css(_STAMPS) if _is_stamp_of_change(node)]
    texts = [node for node in body.traverse(include_text=True) if node.is_text_node and _YEAR.search(node.text())]
    for text, rest in [(text, _without_change(text)) for text in texts]:
        if rest != text.text():
            text.replace_with(rest or " ")
    for stamp in stamps:
        stamp.decompose(recursive=False)
    return _DATE_IN_SCRIPT.sub(_unless_of_change, copy.html or "")


def _labelled_date(node: LexborNode, text: str) -> re.Match[str] | None:
    return _LABELLED_DATE.search(text_without_headings(node, "")) if _HAS_CHANGE_WORD.search(text) else None


def _owner(part: LexborNode) -> LexborNode:
    """The block that a text is a line of, or the link that it names. A line break is its own."""
    for above in ancestry(part.parent if part.is_text_node else None):
        if above.tag in BLOCKS or (above.tag == "a" and _HAS_CHANGE_WORD.search(_short_text(above) or "")):
            return above
    return part


def _is_heading(owner: LexborNode, line: str) -> bool:
    return _is_no_label(owner, line) or not (_ENDS_IN_LABEL.search(line) or _GOES_ON.search(line))


def _unless_of_change(value: re.Match[str]) -> str:
    is_of_change = _KEY_OF_CHANGE.search(value.string, max(0, value.start() - _LONGEST), value.start())
    return '":"' if is_of_change else value[0]


def _is_marked_published(node: LexborNode | None) -> bool:
    return node is not None and node.is_element_node and "datePublished" in (node.attrs.get("itemprop") or "")


def _is_stamp_of_change(node: LexborNode) -> bool:
    if node.tag == "meta":
        names = " ".join(node.attrs.get(key) or "" for key in ("name", "property", "itemprop", "http-equiv"))
        return _NAMED.search(names) is not None and "publish" not in names.lower()
    return (node.tag in ("time", "abbr") or "datetime" in node.attrs or "content" in node.attrs) and is_change(node)


def _is_name_of_change(names: str) -> bool:
    """hAtom requires the class `updated`, so themes add it to a `post-date` that is the date of publication."""
    others = [name for name in names.lower().split() if name != "updated"]
    if any(map(_NAMED.search, others)):
        return True
    return "updated" in names.split() and not any("date" in name or "time" in name for name in others)


def _without_change(node: LexborNode) -> str:
    text = node.text()
    if not _YEAR.search(text) or (node.parent is not None and node.parent.tag in ("script", "style")):
        return text
    line = " ".join(text.split())
    if len(line) <= _LONGEST and not _SAYS_PUBLISHED.search(line) and is_change(node):
        return ""
    rest = _LABELLED_DATE.sub(lambda found: line[found.start() : found.start("label")], line)
    return text if rest == line else rest


def _short_text(node: LexborNode) -> str | None:
    """None for a long one, which is not read to its end: a table may have thousands of dates."""
    parts = list(islice(node.traverse(include_text=True), _MOST_NODES))
    text = " ".join("".join(part.text()[: 9 * _LONGEST] for part in parts if part.is_text_node).split())
    return text if len(parts) < _MOST_NODES and len(text) <= _LONGEST else None


def _is_no_label(node: LexborNode, words: str) -> bool:
    """A topic may be named "Latest update", and a subtitle may end in ", revised"."""
    if node.tag in _HEADLINES:
        return not (_ONLY_A_LABEL.fullmatch(words) or _LABELLED_DATE.search(words))
    if node.tag == "a":
        return not {"tag", "category"}.isdisjoint((node.attrs.get("rel") or "").split())
    found = _ENDS_IN_LABEL.search(words) if node.tag in _PARAGRAPHS and not words.endswith(":") else None
    return found is not None and re.match(r"[,:;(–—-]", found[0]) is not None and found.start() > 0


def _words_before(node: LexborNode) -> str:
    """The nearest ones. An icon may have them as its title, and a headline is no label."""
    found = ""
    for above in (node, *islice(ancestry(node.parent), _NEAREST)):
        before = above
        for _ in range(_NEAREST):
            if (previous := before.prev) is None:
                break
            before = previous
            if before.tag == "head" or (
                before.tag in _HEADLINES and not _ONLY_A_LABEL.fullmatch(before.text().strip())
            ):
                return ""
            if before.is_text_node:
                found = f"{before.text().rstrip()[-_LONGEST:]} {found}"
            elif before.is_element_node:
                if (words := _short_text(before)) is None:
                    return ""
                if _is_no_label(before, words):
                    return found
                found = f"{words or before.attrs.get('title') or before.attrs.get('aria-label') or ''} {found}"
            if len(found := " ".join(found.split())) > len("on:"):
                return found
    return found
