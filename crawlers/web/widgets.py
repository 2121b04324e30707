"""What a page shows by scripts and style sheets, such as tabs and formulas, made into plain markup."""

from collections.abc import Container, Iterator
from html import escape
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.blocks import line_of
from crawlers.web.clutter import ancestry
from crawlers.web.code_blocks import tidy_code_marks
from crawlers.web.formulas import SOURCES, has_typesetter, write_bare_formulas, write_formulas
from crawlers.web.parsing import select_once
from crawlers.web.splicing import insert_html_before

_CONTROLS = (
    ".mw-editsection, .mw-cite-backlink, .catlinks, div.pageId, div.docInfo, a[href^='#'][class*=jump-link],"
    " a[href^='#'][class*=skip]"
)
"""What wikis put into the text to edit it and move about in it, and links that skip a menu."""
_CARD_TEXTS = "[class*=card] a + span.description"
"""Only a style sheet parts these from the title of their card."""
_TABS = "[role=tab], input[type=radio] ~ label, input[type=radio] ~ div > label"
_NEAREST = 4
"""How many elements after a strip of tabs may be its first panel, or hold it."""
_LONGEST_GAP = 100
"""How many comments and texts in a row are passed over in the search for the next element."""


def make_plain(root: LexborNode) -> None:
    """To be done before scripts, buttons and hidden elements are removed."""
    if root.css_first(f"{SOURCES}, {_CONTROLS}, {_CARD_TEXTS}, [role=tab], input[type=radio]") is None:
        return
    for node in reversed(root.css(_CONTROLS)):
        if node.mem_id != root.mem_id and node.css_first("h1, p") is None:
            node.decompose(recursive=False)
    for words in select_once(root, _CARD_TEXTS):
        insert_html_before(words, "<br>")
    write_formulas(select_once(root, SOURCES))
    strips: dict[int, dict[int, LexborNode]] = {}
    for tab in root.css(_TABS):
        if (strip := _strip_of(tab)) is not None:
            strips.setdefault(strip.mem_id, {})[tab.mem_id] = tab
    index = _PanelIndex(root, [tab for tabs in strips.values() for tab in tabs.values()])
    for tabs in strips.values():
        _label_panels(list(tabs.values()), index)


def tidy_formulas_and_code(root: LexborNode, tree: LexborHTMLParser) -> None:
    """Follows `make_plain`. `tree` is the whole page, whose scripts say whether it has formulas in its text."""
    if has_typesetter(tree):
        write_bare_formulas(root)
    tidy_code_marks(root)


class _PanelIndex:
    """Where a page's tab panels are. A search of the page for each strip would take quadratic time."""

    def __init__(self, root: LexborNode, tabs: list[LexborNode]) -> None:
        self.labelled: set[int] = set()
        self._runs: dict[int, list[LexborNode]] = {}
        """By panel: the panels with its parent that no strip of tabs separates from it."""
        self._first_runs: dict[int, list[LexborNode]] = {}
        """By element: the run of the first panel in it."""
        panels = root.css("[role=tabpanel]")
        self._holds_tab = {panel.mem_id for panel in panels}
        """The panels, and what holds a tab with no panel in between: a strip inside a panel is that panel's affair."""
        for tab in tabs:
            self._holds_tab.update(_new_ancestors(tab, self._holds_tab))
        for panel in panels:
            if (parent := panel.parent) is not None:
                if panel.mem_id not in self._runs:
                    self._find_runs(parent)
                run = self._runs[panel.mem_id]
                self._first_runs.update(dict.fromkeys(_new_ancestors(parent, self._first_runs), run))

    def panels_of(self, strip: LexborNode) -> list[LexborNode]:
        """They follow the strip or its wrapper, alone or in a wrapper of their own. Else they stand above it."""
        for node in islice(ancestry(strip), 2):
            for after in islice(_following(node), _NEAREST):
                if after.mem_id in self._holds_tab and not _is_panel(after):
                    break
                if run := self._runs.get(after.mem_id) or self._first_runs.get(after.mem_id):
                    return run
            if node.parent is not None and (run := self._first_runs.get(node.parent.mem_id)):
                return run
        return []

    def _find_runs(self, parent: LexborNode) -> None:
        run: list[LexborNode] = []
        for node in parent.iter():
            if _is_panel(node):
                run.append(node)
                self._runs[node.mem_id] = run
            elif node.mem_id in self._holds_tab:
                run = []


def _new_ancestors(node: LexborNode | None, known: Container[int]) -> list[int]:
    found = []
    while node is not None and node.mem_id not in known:
        found.append(node.mem_id)
        node = node.parent
    return found


def _strip_of(tab: LexborNode) -> LexborNode | None:
    return next((node for node in islice(ancestry(tab), 3) if node.attrs.get("role") == "tablist"), tab.parent)


def _label_panels(tabs: list[LexborNode], index: _PanelIndex) -> None:
    """Each panel is shown, and opens with the label of its tab."""
    if len(panels := _panels(tabs, index)) != len(tabs) or panels[0].mem_id in index.labelled:
        return
    index.labelled.add(panels[0].mem_id)
    for tab, panel in zip(tabs, panels, strict=True):
        if words := line_of(tab):
            insert_html_before(panel, f"<p><b>{escape(words)}</b></p>")
        if "hidden" in panel.attrs:
            del panel.attrs["hidden"]
        tab.decompose(recursive=False)


def _panels(tabs: list[LexborNode], index: _PanelIndex) -> list[LexborNode]:
    """Those of radio buttons follow the strip in a wrapper, or each follows its own label."""
    if (strip := _strip_of(tabs[0])) is None:
        return []
    if tabs[0].tag != "label" or tabs[0].attrs.get("role") == "tab":
        return index.panels_of(strip)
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
    after, gap = node.next, 0
    while after is not None and gap < _LONGEST_GAP:
        gap = 0 if after.is_element_node else gap + 1
        if not gap:
            yield after
        after = after.next
