"""Pages with a form of one type, as Formasaurus tells them apart."""

from __future__ import annotations

import hashlib
import re
from collections import OrderedDict
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any
from urllib.parse import urlparse

import orjson

from crawlers.errors import InputError, Unusable
from crawlers.focus.goals.base import Goal
from crawlers.web.urls import resolve

if TYPE_CHECKING:
    from crawlers.web.page import Page

MAX_FORMS = 1000
RECOVERY = "password/login recovery"
LINK_WORDS = {
    RECOVERY: ("forgot password", "reset password", "lost password", "log in", "sign in", "account"),
    "login": ("log in", "login", "sign in", "account"),
    "registration": ("register", "sign up", "create account", "join", "log in"),
    "search": ("search", "find"),
    "contact/comment": ("contact", "feedback", "comment", "support"),
    "join mailing list": ("newsletter", "subscribe", "mailing list"),
    "order/add to cart": ("buy", "shop", "product", "order", "cart"),
    "other": (),
}
"""Formasaurus's types, each with what links on the way to such a form tend to say."""
_SHORT_NAMES = {
    RECOVERY: ("1", "true", "yes", "password", "recovery", "password recovery", "login recovery", "password reset"),
    "registration": ("register", "signup", "sign up"),
    "contact/comment": ("contact", "comment"),
    "join mailing list": ("mailing list", "newsletter"),
    "order/add to cart": ("order", "cart", "add to cart"),
}
_HAS_FORM = re.compile("<form", re.IGNORECASE)
_REMEMBERED = 4096


def form_type(name: str) -> str:
    """Formasaurus's name for a type, from that name or a short one."""
    plain = " ".join(re.split(r"[\s_-]+", name.strip().lower()))
    for full in LINK_WORDS:
        if plain == full or plain in _SHORT_NAMES.get(full, ()):
            return full
    raise InputError(f"{name!r} is not a type of form; choose from {', '.join(LINK_WORDS)}")


@cache
def _model() -> Any:
    # Only the form model, which ships as JSON. Formasaurus's own loader also unpickles, and may train and write.
    try:
        from formasaurus import formtype_model
    except ModuleNotFoundError as error:
        raise InputError(
            f"finding forms needs the package {error.name}: run `pip install formasaurus`. On an Intel Mac that takes "
            "a compiler, or Python 3.12 or older"
        ) from None
    from sklearn.linear_model import LogisticRegression

    # Its own takes `penalty`, which scikit-learn 1.10 has removed. No parameter matters to a model that only predicts.
    formtype_model._get_prob_clf = LogisticRegression
    return formtype_model.from_dict(orjson.loads((files("formasaurus") / "data/model-form.json").read_bytes())["model"])


class FormGoal(Goal):
    """The score is the highest probability, among the page's forms, of being of the wanted type."""

    wants_any_page = True
    site_done_at = 0.7

    def __init__(self, wanted: str = RECOVERY) -> None:
        self._type = form_type(wanted)
        self.words = LINK_WORDS[self._type]
        self._column = list(_model().classes_).index(self._type)
        self._known: OrderedDict[bytes, float] = OrderedDict()  # a site repeats its search box on every page

    def score(self, page: Page) -> float:
        return max((probability for probability, _ in self._forms(page)), default=0.0)

    def extras(self, page: Page) -> dict[str, Any]:
        return {
            "forms": [
                {
                    "type": self._type,
                    "probability": round(probability, 4),
                    "action": resolve(form.get("action") or page.url, page.base_url),
                    "method": form.method,
                    "fields": sorted(form.inputs.keys()),
                }
                for probability, form in self._forms(page)
                if probability >= self.relevant
            ]
        }

    def _forms(self, page: Page) -> list[tuple[float, Any]]:
        from lxml import etree

        from crawlers.web.lxml_tree import parse_tree

        if not _HAS_FORM.search(page.html):
            return []
        # Parsed as the model's training pages were: a browser's parser moves fields out of a form in a table.
        forms = list(parse_tree(page.html).iter("form"))
        if len(forms) > MAX_FORMS:
            raise Unusable(f"too many forms: more than {MAX_FORMS:,}")
        keys = [hashlib.blake2b(etree.tostring(form, with_tail=False), digest_size=16).digest() for form in forms]
        new = {key: _readable(form) for key, form in zip(keys, forms, strict=True) if key not in self._known}
        if new:
            self._known.update(
                zip(new, _model().predict_proba(list(new.values()))[:, self._column].tolist(), strict=True)
            )
        found = [(self._known[key], form) for key, form in zip(keys, forms, strict=True)]
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return found


def _readable(form: Any) -> Any:
    """Formasaurus raises on an action that is not a URL."""
    action = form.get("action", "")
    try:
        urlparse(action if "//" in action else f"http://{action}")
    except ValueError:
        form.set("action", "")
    return form
