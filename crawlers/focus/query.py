"""A query as a person types it into a search box."""

import re

from crawlers.errors import InputError

STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """
        a about above after again against all also am an and any are as at be because been before being below between
        both but by can could did do does doing down during each few for from had has have having he her here hers him
        his how i if in into is it its just me more most my no nor not of off on once only or other our out over own
        same she should so some such than that the their them then there these they this those through to too under
        until up very was we were what when where which while who whom why will with would you your
        """,
    )
)

_TERM = re.compile(r'(-?)(?:["“„]([^"“”]+)["“”]|([^\s,;，、"“”]+))')
_PUNCTUATION = "?!:.()[]¿¡？！。"


def query_terms(query: str) -> list[str]:
    """Its words and "quoted phrases", less stop words unless there is nothing else. A leading `-` stays."""
    terms = [
        sign + term
        for sign, phrase, word in _TERM.findall(query)
        if any(map(str.isalnum, term := " ".join(phrase.split()) or word.lstrip("([¿¡").rstrip(_PUNCTUATION)))
    ]
    telling = [term for term in terms if term.casefold() not in STOP_WORDS]
    for choice in (telling, terms):
        if any(not term.startswith("-") for term in choice):
            return list(dict.fromkeys(choice))
    raise InputError("query: give at least one word without a leading '-'")
