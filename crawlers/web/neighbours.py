"""Links to the previous and the next post or page, with their labels."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

_WAY = (
    r"prev(?:ious)?|next|older|newer|(?:earlier|later)(?= \w)|vorherige[rs]?|voriger?|nächste[rs]?"
    r"|ältere[rs]?|neuere[rs]?"
    r"|zurück|weiter|précédente?|suivante?|anterior|siguiente|próxim[oa]|seguinte|precedente|successiv[oa]|vorige"
    r"|volgende|poprzedni[ae]?|następn[aey]|föregående|nästa|предыдущ\w\w|следующ\w\w|назад|далее"
    r"|前の記事|次の記事|前の投稿|次の投稿|前へ|次へ|上一[篇页頁]|下一[篇页頁]|이전 ?글|다음 ?글"
)
_NOUN = (
    r"posts?|articles?|entry|entries|story|page|chapter|up|read|beitrag|artikel|seite|billet|entrada|artículo|artigo"
    r"|articolo|bericht|wpis|inlägg|запись|статья|пост|страница"
)
_LABEL = rf"(?:(?:{_NOUN}) )?(?:{_WAY})(?: (?:{_NOUN}))?"
_MARKS = r"[^\w()=;{}.!?]*+"
"""Not those of code or of a sentence."""
_ONLY_LABELS = re.compile(rf"{_MARKS}(?:{_LABEL}{_MARKS}){{0,2}}(?:up(?=:){_MARKS})?", re.IGNORECASE)
_ONLY_LABEL = re.compile(rf"{_MARKS}{_LABEL}{_MARKS}|up:.*", re.IGNORECASE)
_LABELLED_LINK = re.compile(rf"\W*+{_LABEL} ?[:：→»›]|[←«‹] ?{_LABEL}\b", re.IGNORECASE)
_PART = (
    r"posts?|links?|page|nav\w*|article|entry|story|chapter|item|title|label|text|button|btn|area|box|wrap\w*|container"
)
_NAME = re.compile(
    r"(?:^|[\s_-])(?:post|link|nav)?(?:prev(?:ious)?|next|older|newer|adjacent){1,2}"
    rf"(?:[_-]*(?:{_PART})){{0,3}}(?:$|\s)|post[_-]?nav",
    re.IGNORECASE,
)
"""Not `next-steps` or `previous-work`."""
_INLINE = {"a", "span", "b", "strong", "i", "em", "small", "font", "code", "sup", "sub"}
_NEVER_ALONE = {"tr", "tbody", "dd", "h2", "h3", "h4", "h5", "h6"}
"""A row of a table of facts, or a section's heading, goes only with all that is around it."""
_OF_CONTENT = {"img", "h1", "dt", "code", "tt", "var"}
"""A manual may define something named `next`."""
_MOST_LINKS = 5
_MOST_NODES = 80
_NEAR_AN_END, _LONGEST_LINE = 8, 400


def has_label_at_an_end(text: str) -> bool:
    """Whether one of a text's first or last lines opens with such a label. It spares most pages the search."""
    lines = (*text.split("\n", _NEAR_AN_END)[:_NEAR_AN_END], *text.rsplit("\n", _NEAR_AN_END)[-_NEAR_AN_END:])
    return any(_LABELLED_LINK.match(line) or _ONLY_LABEL.fullmatch(line) for line in lines if len(line) < _LONGEST_LINE)


def remove_neighbour_links(root: LexborNode) -> None:
    """Only blocks that hold nothing else go, so a sentence keeps its link to "the previous post"."""
    verdicts: dict[int, bool | None] = {}
    found: dict[int, LexborNode] = {}
    for link in root.css("a[href]:not([href^='#'], pre *)"):
        node, block = link.parent, None
        while node is not None and node.mem_id != root.mem_id:
            if node.mem_id not in verdicts:
                verdicts[node.mem_id] = _leads_to_neighbour(node)
            if verdicts[node.mem_id] is None:
                break
            if verdicts[node.mem_id] and node.tag not in _INLINE and node.tag not in _NEVER_ALONE:
                block = node
            node = node.parent
        if block is not None:
            found[block.mem_id] = block
    for block in found.values():
        before = block.prev.prev if block.prev is not None and block.prev.is_empty_text_node else block.prev
        if before is not None and before.tag == "hr":
            before.decompose(recursive=False)
        block.decompose(recursive=False)


def _leads_to_neighbour(node: LexborNode) -> bool | None:
    """None if the element holds more than a few links and their labels."""
    parts = list(islice(node.traverse(include_text=True), _MOST_NODES + 1))
    links = [part for part in parts if part.tag == "a"]
    if len(parts) > _MOST_NODES or len(links) > _MOST_LINKS:
        return None
    linked = {part.mem_id for link in links for part in link.traverse(include_text=True)}
    rest = [part for part in parts if part.mem_id not in linked]
    labels = " ".join(" ".join(part.text() for part in rest if part.is_text_node).split())
    if not _ONLY_LABELS.fullmatch(labels) or any(part.tag in _OF_CONTENT for part in rest):
        return None
    names = (part.attrs.get(name) or "" for part in parts if part.is_element_node for name in ("class", "id", "rel"))
    return (
        any(map(str.isalpha, labels))
        or any(_LABELLED_LINK.match(" ".join(link.text(separator=" ").split())) for link in links)
        or bool(_NAME.search(" ".join(names)))
    )
