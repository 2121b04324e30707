"""The words of a text, with their stems in the text's language."""

import re
import unicodedata
from collections import Counter
from functools import cache, cached_property, lru_cache

import Stemmer  # type: ignore[import-not-found]
import stop_words

from crawlers.focus.goals.phrases import WORD, fold
from crawlers.focus.query import STOP_WORDS

_FUNCTION_WORDS = {
    "en": "the and of to that with for this are which from was have not",
    "de": "der die das und ist nicht ein eine einen mit von zu den dem des auf für wird werden sich auch wie über im",
    "fr": "le la les des du et est une un pour dans qui que sur pas avec sont au aux de comment",
    "es": "el la los las del que y una un para con por es se como más de en cómo sobre",
    "it": "il lo la gli le di che è una un per con non della delle sono del come nel",
    "pt": "os as do da dos das que não uma um para com é são em de como ao",
    "nl": "de het een van en dat niet voor met zijn op wordt ook hoe naar",
    "sv": "och att det som är för på med inte av till den ett hur",
    "da": "og at det som er for på med ikke af til den et hvordan",
    "pl": "się nie na jest że do jak oraz przez dla są od czy",
    "ru": "и в не на что с по для как это из к о или от при",
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}
"""A few of the commonest words of some languages, by which a page that states none, or a wrong one, is known."""
LISTED_LANGUAGES = tuple(stop_words.LANGUAGE_MAPPING)
_BY_SCRIPT = {"CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "ARMENIAN": "hy", "LATIN": "en"}
_SCRIPT_OF = {language: script for script, language in _BY_SCRIPT.items()}
_SURE = 4
"""How many more of its function words another language must show, to overrule the one that a page states."""
_OPENING = 3000
_LONGEST_WORD = 60
_ANY_FUNCTION_WORD = frozenset().union(*FUNCTION_WORDS.values())
_EMPTY_WORDS = STOP_WORDS | _ANY_FUNCTION_WORD
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_NOT_LATIN = bytes(byte for byte in range(256) if not ord("a") <= byte <= ord("z"))


class Wording:
    """`stated` is the language that the page claims, as a tag such as `de-CH`."""

    def __init__(self, text: str, stated: str = "") -> None:
        self.folded = fold(text)
        self._stated = re.split("[-_]", stated.strip().lower())[0]

    @cached_property
    def counts(self) -> Counter[str]:
        counts = Counter(self.folded.split())
        for token in [token for token in counts if not (token.isalnum() and token.isascii())]:
            times = counts.pop(token)
            for word in WORD.findall(token):
                counts[word] += times
        return counts

    @cached_property
    def language(self) -> str:
        opening = _ANY_FUNCTION_WORD.intersection(self.folded[:_OPENING].split())
        shown = {language: len(opening & words) for language, words in FUNCTION_WORDS.items()}
        likely = max(shown, key=shown.__getitem__)
        stated = {"nb": "no", "nn": "no"}.get(self._stated, self._stated)
        if not stated:
            return likely if shown[likely] >= 2 else "en"
        return likely if stated in shown and shown[likely] >= shown[stated] + _SURE else stated

    @cached_property
    def is_latin(self) -> bool:
        """Whether most of its opening's letters are."""
        opening = self.folded[:1000]
        others = sum(map(str.isalpha, _NOT_ASCII.findall(opening)))
        return not others or len(opening.encode(errors="replace").translate(None, _NOT_LATIN)) >= others

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        """The text's words, by their stems."""
        forms: dict[str, list[str]] = {}
        language = self.language
        for word in self.counts:
            forms.setdefault(stem(word, language), []).append(word)
        return forms


def is_telling(word: str) -> bool:
    return 2 < len(word) <= _LONGEST_WORD and word.isalpha() and word not in _EMPTY_WORDS


@cache
def common_words(language: str) -> frozenset[str]:
    """A broad stop list, which may have such words as "system" too. Empty for a language that has none."""
    listed = stop_words.safe_get_stop_words("nb" if language == "no" else language)
    return FUNCTION_WORDS.get(language, frozenset()).union(map(fold, listed))


@lru_cache(maxsize=100_000)
def stem(word: str, language: str) -> str:
    """Of a folded word. One in another script than the language's is stemmed as that script's largest language."""
    if len(word) > _LONGEST_WORD:
        return word
    script = unicodedata.name(word[0], "").partition(" ")[0]
    own = _stemmer(language)
    if own is None or (script != _SCRIPT_OF.get(language, "LATIN") and language != "sr"):
        own = _stemmer(_BY_SCRIPT.get(script, ""))
    return str(own.stemWord(word)) if own else word


@cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language, 0) if language.isascii() and 0 < len(language) <= 3 else None
    except KeyError:
        return None
