"""What a page says about itself: schema.org things and `<meta>` tags, read as loosely as sites write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from crawlers.catalog.text import one_line, without_markup
from crawlers.web.page import Page
from crawlers.web.urls import resolve

Node: TypeAlias = dict[str, Any]

_VOCABULARY = re.compile(r".*[/#:]")
_MAX_DEPTH = 24
_ABOUT_THE_PAGE = ("@graph", "mainentity", "mainentityofpage", "object")


def term(name: str) -> str:
    """`instock` for `https://schema.org/InStock`."""
    return _VOCABULARY.sub("", name).strip().lower()


@dataclass(frozen=True, slots=True)
class Thing:
    """A schema.org node. Its properties are asked for in lower case, and references to other nodes are followed."""

    node: Node
    by_id: dict[str, Node]

    @property
    def types(self) -> set[str]:
        return {term(name) for value in self.values("@type") if isinstance(value, str) for name in value.split()}

    def values(self, name: str) -> list[Any]:
        found = self.node.get(name)
        values = found if isinstance(found, list) else [found]
        values = [value.get("@value", value) if isinstance(value, dict) else value for value in values]
        return [value for value in values if value not in (None, "", {}, [])]

    def things(self, name: str) -> list["Thing"]:
        found = []
        seen = set()
        for value in self.values(name):
            node = value if isinstance(value, dict) else {}
            named = self.by_id.get(str(node.get("@id") if node else value), {})
            if named and node.keys() <= {"@id"}:  # A bare reference counts once.
                if id(named) in seen:
                    continue
                seen.add(id(named))
            if node or named:
                found.append(Thing(named | node, self.by_id))
        return found

    def texts(self, name: str) -> list[str]:
        """Plain values, and the names of those that are things."""
        plain = [value for value in self.values(name) if str(value) not in self.by_id]
        plain += [value for thing in self.things(name) for value in thing.values("name")[:1]]
        texts = (without_markup(str(value)) for value in plain if type(value) in (str, int, float))
        return [text for text in texts if text]

    def text(self, *names: str) -> str | None:
        return next((text for name in names for text in self.texts(name)), None)

    def urls(self, name: str, base: str) -> list[str]:
        references = [value for value in self.values(name) if isinstance(value, str) and value not in self.by_id]
        for thing in self.things(name):
            references += [value for key in ("contenturl", "url", "@id") for value in thing.values(key)][:1]
        urls = (resolve(text.strip(), base) for text in references if isinstance(text, str) and text.strip())
        return [url for url in urls if url]


class Markup:
    def __init__(self, page: Page, documents: Iterable[Any]) -> None:
        self._page = page
        self._by_id: dict[str, Node] = {}
        self._top = Thing({"@graph": self._tidy(list(documents), 0)}, self._by_id)

    def _tidy(self, value: Any, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            return None
        if isinstance(value, list):
            parts = (self._tidy(part, depth + 1) for part in value)
            return [one for part in parts for one in (part if isinstance(part, list) else [part])]
        if not isinstance(value, dict):
            return value
        node = {term(key): self._tidy(part, depth + 1) for key, part in value.items() if key != "@context"}
        if isinstance(name := node.get("@id"), str) and len(node) > max(1, len(self._by_id.get(name, ()))):
            self._by_id[name] = node
        return node.get("@list", node)

    @cached_property
    def subjects(self) -> list[Thing]:
        """The things that the page is about, without those that they only mention (list entries, accessories)."""
        found = [self._top]
        seen = set()
        for thing in found:
            for inner in (inner for name in _ABOUT_THE_PAGE for inner in thing.things(name)):
                if "@id" in inner.node:
                    # References may form a loop. The name counts too, since sites repeat an id by mistake.
                    identity = (str(inner.node["@id"]), frozenset(inner.types), inner.text("name"))
                    if identity in seen:
                        continue
                    seen.add(identity)
                found.append(inner)
        return found[1:]

    @cached_property
    def _metas(self) -> dict[str, str]:
        metas: dict[str, str] = {}
        for node in self._page.tree.css("meta[content]"):
            name = node.attrs.get("property") or node.attrs.get("name") or ""
            if content := one_line(node.attrs.get("content") or ""):
                metas.setdefault(name.lower(), content)
        return metas

    def meta(self, *names: str) -> str | None:
        return next(filter(None, map(self._metas.get, names)), None)

    def every_meta(self, name: str) -> list[str]:
        return [node.attrs.get("content") or "" for node in self._page.tree.css(f"meta[name='{name}' i]")]

    @cached_property
    def canonical(self) -> str | None:
        link = self._page.tree.css_first("link[rel~=canonical i][href]")
        return resolve(link.attrs.get("href") or "", self._page.base_url) if link else None

    @cached_property
    def language(self) -> str:
        root = self._page.tree.root
        return self.meta("og:locale") or (root and root.attrs.get("lang")) or ""
