"""What a page shows by scripts and style sheets, such as tabs and formulas, made into plain markup."""

from collections.abc import Iterator
from functools import cached_property
from html import escape
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from crawlers.web.clutter import ancestry
from crawlers.web.formulas import SOURCES, write_formulas
from crawlers.web.parsing import select_once
from crawlers.web.splicing import insert_html_before

_CONTROLS = (
    ".mw-editsection, .mw-cite-backlink, .catlinks, div.pageId, div.docInfo, a[href^='#'][class*=jump-link],"
    " a[href^='#'][class*=skip]"
)
"""What wikis put into the text to edit it and move about in it, and links that skip a menu."""
_TABS = "[role=tab], input[type=radio] ~ label, input[type=radio] ~ div > label"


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
    index = _PanelIndex(root)
    for tabs in strips.values():
        _label_panels(list(tabs.values()), index)


class _PanelIndex:
    """Where a page's tab panels are. A search of the page for each strip would take quadratic time."""

    def __init__(self, root: LexborNode) -> None:
        self._root = root
        self.labelled: set[int] = set()

    def first_group_in(self, node: LexborNode) -> list[LexborNode]:
        """The first panel in an element, with the panels that share its parent."""
        return self._groups.get(node.mem_id, [])

    @cached_property
    def _groups(self) -> dict[int, list[LexborNode]]:
        by_parent: dict[int, list[LexborNode]] = {}
        groups: dict[int, list[LexborNode]] = {}
        for panel in self._root.css("[role=tabpanel]"):
            if (above := panel.parent) is not None:
                (group := by_parent.setdefault(above.mem_id, [])).append(panel)
                while above is not None and above.mem_id not in groups:
                    groups[above.mem_id] = group
                    above = above.parent
        return groups


def _strip_of(tab: LexborNode) -> LexborNode | None:
    return next((node for node in islice(ancestry(tab), 3) if node.attrs.get("role") == "tablist"), tab.parent)


def _label_panels(tabs: list[LexborNode], index: _PanelIndex) -> None:
    """Each panel is shown, and opens with the label of its tab."""
    if len(panels := _panels(tabs, index)) != len(tabs) or panels[0].mem_id in index.labelled:
        return
    index.labelled.add(panels[0].mem_id)
    for tab, panel in zip(tabs, panels, strict=True):
        if words := " ".join(tab.text().split()):
            insert_html_before(panel, f"<p><b>{escape(words)}</b></p>")
        if "hidden" in panel.attrs:
            del panel.attrs["hidden"]
        tab.decompose(recursive=False)


def _panels(tabs: list[LexborNode], index: _PanelIndex) -> list[LexborNode]:
    """They follow the strip of tabs, alone or in a wrapper, or each follows its own label."""
    if (strip := _strip_of(tabs[0])) is None:
        return []
    if tabs[0].tag != "label" or tabs[0].attrs.get("role") == "tab":
        if following := list(takewhile(_is_panel, _following(strip))):
            return following
        places = (place for node in islice(ancestry(strip), 2) for place in (_after(node), node.parent) if place)
        return next(filter(None, map(index.first_group_in, places)), [])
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
