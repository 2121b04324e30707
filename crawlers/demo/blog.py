"""A walker's blog: three pages of listings, and posts with pictures."""

import random
from functools import partial

from crawlers.demo.pages import Site, html, jsonld
from crawlers.demo.pictures import landscape

POSTS, ON_A_PAGE = 15, 5
_PLACES = ("the high moor", "the river path", "the old quarry", "the salt marsh", "the pine ridge")
_TIMES = ("Dawn on", "A long day on", "Autumn on")
_SENTENCES = (
    "We set out early, while the mist still lay in the hollows.",
    "The path climbs gently for {} minutes and then turns north.",
    "There was nobody else about, only a few sheep and a kestrel.",
    "Lunch was bread and cheese behind a wall, out of the wind.",
    "From the top we counted {} fields between us and the sea.",
    "The way down is steep, and slippery after rain.",
)


def site(url: str) -> Site:
    pages: Site = {}
    teasers = []
    for number in range(1, POSTS + 1):
        rng = random.Random(number)
        title, date = f"{_TIMES[number % 3]} {_PLACES[number % 5]}", f"2025-{(number - 1) % 12 + 1:02}-{number + 5:02}"
        body = f'<h1>{title}</h1><time datetime="{date}">{date}</time>'
        for picture in range(2 * number, 2 * number + (number % 3 == 0) + (number != 7)):
            pages[f"/pictures/{picture}.jpg"] = partial(landscape, picture)
            body += f'<img src="/pictures/{picture}.jpg" alt="Hills seen from {_PLACES[number % 5]}">'
        for _ in range(3):
            body += f"<p>{' '.join(each.format(rng.randint(10, 60)) for each in rng.sample(_SENTENCES, 3))}</p>"
        markup = jsonld({"@type": "BlogPosting", "headline": title, "datePublished": date})
        pages[f"/posts/{number}"] = html(title, f"<article>{body}</article>", markup)
        teasers.append(f'<h2><a href="/posts/{number}">{title}</a></h2><p>Notes from a walk.</p>')
    for page, first in enumerate(range(0, POSTS, ON_A_PAGE), 1):
        older = f'<a rel="next" href="/page/{page + 1}">Older posts</a>' if first + ON_A_PAGE < POSTS else ""
        body = f"<h1>Demo Walks</h1>{''.join(teasers[first : first + ON_A_PAGE])}{older}"
        pages[f"/page/{page}" if page > 1 else "/"] = html("Demo Walks", body)
    return pages
