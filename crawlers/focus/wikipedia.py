"""Where to start when all that the user gave is keywords."""

import unicodedata
from urllib.parse import quote

from crawlers.errors import InputError
from crawlers.web.urls import resolve

_LANGUAGES = {  # by the first word of a letter's Unicode name; kana come first, since Japanese mixes them with kanji
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "GREEK": "el",
    "ARABIC": "ar",
    "HEBREW": "he",
    "THAI": "th",
    "DEVANAGARI": "hi",
}


def article_url(keyword: str, template: str) -> str:
    """The article named by a keyword, in the largest Wikipedia that uses its script."""
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in keyword}
    language = next((code for script, code in _LANGUAGES.items() if script in scripts), "en")
    language = "en" if "LATIN" in scripts and language == "el" else language  # Greek letters as symbols
    title = "_".join(keyword.split())
    title = quote(title[:1].upper() + title[1:], safe="():,'")
    url = resolve(template.replace("{language}", language).replace("{title}", title))
    if url is None or "{title}" not in template:
        raise InputError(f"WIKIPEDIA_URL must be an http or https address with {{title}} in it, not {template!r}")
    return url
