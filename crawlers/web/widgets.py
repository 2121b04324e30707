"""What a page shows by scripts and style sheets, such as tabs and formulas, made into plain markup."""

from collections.abc import Iterator
from html import escape
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from crawlers.web.clutter import ancestry
from crawlers.web.formulas import SOURCES, write_formulas
from crawlers.web.parsing import parse_html, select_once

_CONTROLS = (
    ".mw-editsection, .mw-cite-backlink, .catlinks, div.pageId, div.docInfo, a[href^='#'][class*=jump-link],"
    " a[href^='#'][class*=skip]"
)
"""What wikis put into the text to edit it and move about in it, and links that skip a menu."""
_TABS = "[role=tab], input[type=radio] ~ label, input[type=radio] ~ div > label"
_MOST_STRIPS = 300
"""The search for a strip's panels may cover the whole page."""


def make_plain(root: LexborNode) -> None:
    """To be done before scripts, buttons and hidden elements are removed."""
    if root.css_first(f"{SOURCES}, {_CONTROLS}, [role=tab], input[type=radio]") is None:
        return
    for node in reversed(root.css(_CONTROLS)):
        if node.mem_id != root.mem_id and node.css_first("h1, p") is None:
            node.decompose(recursive=False)
    write_formulas(select_once(root, SOURCES))
    strips: dict[int, dict[int, LexborNode]] = {}
    for tab in root.css(_TABS):
        if (strip := _strip_of(tab)) is not None:
            strips.setdefault(strip.mem_id, {})[tab.mem_id] = tab
    for tabs in islice(strips.values(), _MOST_STRIPS):
        _label_panels(list(tabs.values()))


def _strip_of(tab: LexborNode) -> LexborNode | None:
    return next((node for node in islice(ancestry(tab), 3) if node.attrs.get("role") == "tablist"), tab.parent)


def _label_panels(tabs: list[LexborNode]) -> None:
    """Each panel is shown, and opens with the label of its tab."""
    if len(panels := _panels(tabs)) != len(tabs):
        return
    for tab, panel in zip(tabs, panels, strict=True):
        words = " ".join(tab.text().split())
        if words and (label := parse_html(f"<p><b>{escape(words)}</b></p>").css_first("p")):
            panel.insert_before(label)
        if "hidden" in panel.attrs:
            del panel.attrs["hidden"]
        tab.decompose(recursive=False)


def _panels(tabs: list[LexborNode]) -> list[LexborNode]:
    """They follow the strip of tabs, alone or in a wrapper, or each follows its own label."""
    if (strip := _strip_of(tabs[0])) is None:
        return []
    if tabs[0].tag != "label" or tabs[0].attrs.get("role") == "tab":
        if following := list(takewhile(_is_panel, _following(strip))):
            return following
        for around in islice(ancestry(strip.parent), 2):
            if (first := around.css_first("[role=tabpanel]")) and first.parent:
                return [node for node in first.parent.iter() if _is_panel(node)]
        return []
    if not any("tab" in (node.attrs.get("class") or "") for node in islice(ancestry(strip), 2)):
        return []  # They are the choices of a form.
    if own := [node for tab in tabs if (node := _after(tab)) and node.tag == "div"]:
        return own
    wrapper = _after(strip)
    return [node for node in wrapper.iter() if node.is_element_node] if wrapper else []


def _is_panel(node: LexborNode) -> bool:
    return node.is_element_node and node.attrs.get("role") == "tabpanel"


def _after(node: LexborNode) -> LexborNode | None:
    return next(_following(node), None)


def _following(node: LexborNode) -> Iterator[LexborNode]:
    after = node.next
    while after is not None:
        if after.is_element_node:
            yield after
        after = after.next
