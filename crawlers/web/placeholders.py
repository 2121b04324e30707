"""Pages that only say that their text is missing or elsewhere, as a wiki's redirects and unwritten pages do."""

import re

from crawlers.web.own_text import OwnText, own_text
from crawlers.web.page import Page

_LONGEST = 1000
_MOST_HEADINGS, _LONGEST_HEADINGS = 3, 200
_MARKED = ".redirectMsg, .noarticletext"
"""MediaWiki's names for its notices, which are the same in every language."""
_PAGE = r"(?:this|the) (?:page|topic|article|section|chapter|document|documentation|entry|content)"
_NOTICE = re.compile(
    rf"{_PAGE}(?: .{{1,80}}?)? (?:does(?: not|n't) (?:yet )?exist|has(?: not|n't)(?: yet)? been (?:written|created))"
    r"(?: yet)?"
    rf"|{_PAGE} (?:is (?:currently |still )?(?:empty|under construction)|has (?:been )?moved(?: (?:to|here)\b.*)?)"
    r"|there is (?:currently )?no (?:text|content) (?:in|on) this page(?: yet)?"
    r"|(?:content )?coming soon|under construction|to be (?:written|done)|todo|tbd|no content yet"
    r"|redirect to:.*|redirecting(?: to\b.*)?|you (?:will be|are being|should be) redirected\b.*"
    r"|(?:diese seite|dieses thema) existiert (?:noch )?nicht|cette page n'existe pas(?: encore)?"
    r"|est[ae] (?:página|tema) (?:aún |todavía )?no existe(?: todavía| aún)?|questa pagina non esiste(?: ancora)?"
    r"|esta página (?:ainda )?não existe|эта страница ещ[её] не существует"
)
_ADVICE = re.compile(
    r"(?:you|if|please|click|create|before creating|perhaps|sie|du|falls|wenn|vous|si|se|has|вы|если)\b"
    r".*?(?:creat|edit|search|click|link|redirect|bookmark|back|page|seite|anleg|erstell|cré|crea|lien|enlace|страниц)"
)
"""What follows a notice: how to write the page, or where to go."""
_SENTENCE_END = re.compile(r"[.!…]+(?:\s+|$)|\n")
_LONGEST_LABEL = 3
"""Words. So few make a label or a button, and say nothing."""


def is_placeholder(page: Page) -> bool:
    """One sentence of its own makes it a real page, however short it is."""
    own = own_text(page)
    if len(own.text) > _LONGEST:
        return False
    if page._shown.css_first(_MARKED) is not None:
        return True
    sentences = _sentences(own.text)
    notices = set(filter(_NOTICE.fullmatch, sentences))
    headings = set(_sentences("\n".join(own.headings)))
    rest = [each for each in sentences if each not in notices and each not in headings]
    if not notices or page._shown.css_first("pre, dt") is not None:
        return False
    if notices <= headings:  # A heading may as well name the subject, so only advice may follow it.
        return any(map(_ADVICE.match, rest)) and all(map(_says_nothing, rest))
    return all(map(_says_nothing, rest))


def has_only_a_title(own: OwnText) -> bool:
    """As the page of a picture or a film may have."""
    return len(own.text) <= _LONGEST_HEADINGS and own.text == "\n".join(own.headings[:_MOST_HEADINGS])


def is_only_a_title(markdown: str) -> bool:
    lines = markdown.split("\n\n", _MOST_HEADINGS)
    is_short = len(markdown) <= _LONGEST_HEADINGS and len(lines) <= _MOST_HEADINGS
    return is_short and all(re.fullmatch(r"(?:#{1,6} .*)?", line) for line in lines)


def _sentences(text: str) -> list[str]:
    return [
        words for part in _SENTENCE_END.split(text.casefold().replace("\u2019", "'")) if (words := part.strip(" ¶"))
    ]


def _says_nothing(sentence: str) -> bool:
    is_label = len(sentence.split()) <= _LONGEST_LABEL and max(sentence) < "\u0e00"  # Later scripts may have no spaces.
    return is_label or _ADVICE.match(sentence) is not None
