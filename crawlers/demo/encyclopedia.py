"""An encyclopedia of six subjects, one of them volcanoes, with a login page and a forgotten-password form."""

import random
from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawlers.demo.pages import Site, html, jsonld, links, plain

if TYPE_CHECKING:
    from scrapy.http import Response

ARTICLES = 40
_SHELVES = {
    "Travel": ("harbour", "railway"),
    "Arts and living": ("music", "orchard"),
    "Earth sciences": ("glacier", "volcano"),
}
_WORDS = {
    "harbour": "harbour ferry lighthouse quay cargo tide pilot anchor",
    "railway": "railway signal tunnel timetable locomotive platform viaduct carriage",
    "music": "music melody violin chorus rhythm concert harmony drum",
    "orchard": "orchard apple blossom pruning harvest cider pear beehive",
    "glacier": "glacier moraine crevasse snowfall iceberg valley meltwater frost",
    "volcano": "volcano lava eruption magma crater basalt caldera ash",
}
_PLACES = ("northern", "coastal", "ancient", "highland", "island", "southern", "lesser", "eastern")
_ASPECTS = ("history", "survey", "records", "types", "origins")
_SENTENCES = (
    "The {place} {0} is best known for its {1}.",
    "Early accounts of the {0} mention both {1} and {2}.",
    "A survey in {year} compared {0} with {1} at {number} sites.",
    "Visitors often confuse the {0} with the {place} {1}.",
    "Since {year}, each {0} has been recorded together with its {2}.",
)
_NAV = '<a href="/">Home</a> <a href="/about">About</a> <a href="/login">Log in</a>'
_LOGIN = """<h1>Log in</h1><form method="post" action="/login"><label>Username <input name="username"></label>
<label>Password <input type="password" name="password"></label><input type="submit" value="Log in"></form>
<p><a href="/account/recover">Forgot your password?</a></p>"""
_RECOVERY = """<h1>Reset your password</h1><form method="post" action="/account/recover" id="forgot-password">
<p>Forgot your password? Enter your email address and we will send you a link to reset it.</p>
<label>Email <input type="email" name="email"></label><input type="submit" value="Reset password"></form>"""


def facts(response: "Response") -> Iterator[tuple[str, dict[str, str]]]:
    """An extractor for `ExtractionSpider`: each fact, with its key."""
    for fact in response.css("li.fact"):
        yield fact.attrib["id"], {"fact": fact.css("::text").get("")}


def site(url: str) -> Site:
    shelves = {f"/shelf/{name.split()[0].lower()}": name for name in _SHELVES}
    pages: Site = {
        "/robots.txt": plain("User-agent: *\nDisallow: /drafts/\n"),
        "/": html("The Demo Encyclopedia", f"<h1>The Demo Encyclopedia</h1>{links(shelves.items())}", nav=_NAV),
        "/about": html(
            "About", '<p>All of it is made up. <a href="/drafts/">Drafts</a> <a href="/gone">Old site</a></p>'
        ),
        "/login": html("Log in", _LOGIN, nav=_NAV),
        "/account/recover": html("Reset your password", _RECOVERY, nav=_NAV),
    }
    for path, name in shelves.items():
        entries = [_entry(subject, number) for subject in _SHELVES[name] for number in (1, 2, 3)]
        pages[path] = html(name, f"<h1>{name}</h1>{links(entries)}", nav=_NAV)
    for subject in _WORDS:
        for number in range(1, ARTICLES + 1):
            path, title = _entry(subject, number)
            markup = jsonld({"@type": "Article", "headline": title})
            pages[path] = html(title, f"<h1>{title}</h1>{_article(subject, number)}", markup, _NAV)
    return pages


def _entry(subject: str, number: int) -> tuple[str, str]:
    word = _WORDS[subject].split()[(number - 1) % 8]
    return f"/wiki/{subject}-{number}", f"{_PLACES[number * 3 % 8].title()} {word} {_ASPECTS[(number - 1) // 8]}"


def _article(subject: str, number: int) -> str:
    rng, words = random.Random(f"{subject} {number}"), _WORDS[subject].split()

    def sentence() -> str:
        details = {"place": rng.choice(_PLACES), "year": rng.randint(1850, 2020), "number": rng.randint(3, 90)}
        return rng.choice(_SENTENCES).format(*rng.sample(words, 3), **details)

    text = "".join(f"<p>{' '.join(sentence() for _ in range(rng.randint(1, 4)))}</p>" for _ in range(3))
    if subject == "volcano":
        text += (
            "<ul>" + "".join(f'<li class="fact" id="fact-{number}-{n}">{sentence()}</li>' for n in range(3)) + "</ul>"
        )
    near = {2 * number % ARTICLES + 1, (2 * number + 1) % ARTICLES + 1, rng.randint(1, ARTICLES)} - {number}
    related = [_entry(subject, other) for other in sorted(near)]
    related += [_entry(other, rng.randint(1, ARTICLES)) for other in rng.sample(list(_WORDS)[:-1], 2)]
    if number % 13 == 0:
        related.append((f"/wiki/{subject}-atlas", f"Atlas of the {subject}"))  # A broken link, as on any real site.
    return f"{text}<h2>See also</h2>{links(related)}"
