"""The period that a price pays for, as in "$19 per month"."""

import re

from crawlers.catalog.markup import Thing

_UNITS = {
    "hour": r"hours?|hrs?|stunden?|std|heures?|horas?|ora|uur|час",
    "day": r"days?|(?<!per )(?<!a )tage?|jours?|d[ií]as?|giorn[oi]|dag(?:en)?|dzień|день|сутки|日|天",
    "week": r"w(?:ee)?ks?|wochen?|semaines?|semanas?|settiman[ae]|weken|tydzień|vecka|недел[юяи]|週|周",
    "month": r"mos?|mon|mn?ths?|months?|monate?|mois|mes(?:es|e|i)?|mês|maand(?:en)?|mnd|mies(?:iąc)?|mån(?:ad|ed)?"
    r"|mesiac|mesec|měs(?:íc)?|мес(?:яца?|яцев)?|月|월",
    "quarter": r"quarter|quartal|trimestre|kwartaal|квартал",
    "year": r"y(?:ea)?rs?|annum|jahre?|ans?|années?|a[ñn]os?|ann[oi]|jaar|rok|år|год|年|년",
}
_ADVERBS = {
    "week": r"weekly|wöchentlich",
    "month": r"monthly|mtl|monatlich|mensuel(?:le)?|mensual(?:es)?|mensal|mensil[ei]|miesięcznie|ежемесячно"
    r"|pcm|p/m|月額",
    "quarter": r"quarterly|vierteljährlich",
    "year": r"yearly|annual(?:ly)?|jährlich|annuel(?:le)?|anual|rocznie|ежегодно|年額",
}
_CODES = {"hur": "hour", "day": "day", "wee": "week", "mon": "month", "qan": "quarter", "ann": "year"}
"""UN/CEFACT's, which schema.org uses."""
_PER = r"(?:/|(?:per|an?|each|every|pro|im|alle|par|al|all'|ao|por|cada|za|в|за)(?![^\W\d]))"
_END = r"(?![^\W\d_]|['’-]\w)"


def _named(words: dict[str, str]) -> str:
    return "(?:" + "|".join(f"(?P<{name}>{pattern})" for name, pattern in words.items()) + ")"


_RATE = re.compile(rf"\W{{0,3}}?{_PER}\s?(?:(?P<count>\d{{1,2}}) ?)?{_named(_UNITS)}{_END}")
_ADVERB = re.compile(rf"\W{{0,3}}(?:(?:billed|paid) )?{_named(_ADVERBS)}{_END}")
_LABEL = re.compile(rf"\W*{_named(_ADVERBS)}(?: (?:price|fee|rent|cost|rate|from|ab|nur))?\W*")


def period_after(words: str) -> str | None:
    """`month`, `3 months` and so on, from the lower-case words that follow an amount."""
    if found := _RATE.match(words):
        return _counted(found.lastgroup, found["count"])
    return found.lastgroup if (found := _ADVERB.match(words)) else None


def period_before(words: str) -> str | None:
    """From a lower-case label such as "monthly price:"."""
    return found.lastgroup if (found := _LABEL.fullmatch(words)) else None


def declared_period(specification: Thing) -> str | None:
    """Of a `UnitPriceSpecification`. Its `billingDuration` is how long the payments go on, and so is not read."""
    for thing in (*specification.things("referencequantity"), specification):
        unit = _CODES.get((thing.text("unitcode") or "").lower())
        if unit := unit or period_after("/" + (thing.text("unittext") or "").lower().removeprefix("per ")):
            return _counted(unit, thing.text("value"))
    return None


def _counted(unit: str | None, count: str | None) -> str | None:
    return f"{count} {unit}s" if count and count.isdecimal() and count != "1" else unit
