"""Sites with a finite part worth having and a part that never ends. Each maps a path to HTML, or to None."""

import calendar
import random
import re
from itertools import count
from urllib.parse import parse_qs, urlsplit

ARTICLES = 40


def prose(seed, words=30):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bcdfgklmnprstaeiou", k=6)) for _ in range(words))


def html(text, *links):
    return f"<html><body><p>{text}</p>" + "".join(f'<a href="{link}">more</a> ' for link in links) + "</body></html>"


def article(path, *extra, decorate=lambda link: link):
    """The real part: a front page, and articles that lead on to each other."""
    if path == "/":
        return html("Welcome", *extra, *map(decorate, ["/", "/article/0"]))
    if match := re.fullmatch(r"/article/(\d+)", path):
        number = int(match[1])
        onward = [f"/article/{n}" for n in (number - 1, number + 1, number * 2) if 0 <= n < ARTICLES]
        return html(prose(number), *extra, *map(decorate, ["/", *onward]))
    return None


def months(target):
    match = re.fullmatch(r"/calendar/(\d+)/(\d+)(?:/(\d+))?", target)
    if not match:
        return article(target, "/calendar/2020/6")
    year, month = int(match[1]), int(match[2])
    if match[3]:
        return html(f"Nothing on {match[3]} {calendar.month_name[month]} {year}", f"/calendar/{year}/{month}", "/")
    around = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
    days = [f"/calendar/{year}/{month}/{day}" for day in range(1, calendar.monthrange(year, month)[1] + 1)]
    return html(calendar.month(year, month), *(f"/calendar/{y}/{m + 1}" for y, m in around), *days)


def months_by_query(target):
    if not target.startswith("/events?"):
        return article(target, "/events?year=2020&month=6")
    query = parse_qs(urlsplit(target).query)
    year, month = int(query["year"][0]), int(query["month"][0])
    around = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
    name = ["Januar", "Feber", "März", "Ostern", "Mai", "Juni", "Juli", "Ernte", "Herbst", "Wein", "Nebel", "Jul"]
    return html(f"Termine {name[month - 1]} {year}", *(f"/events?year={y}&month={m + 1}" for y, m in around))


def busy_future(target):
    if not (match := re.fullmatch(r"/agenda/(\d+)-(\d+)", target)):
        return article(target, "/agenda/2080-01")
    year, month = divmod(int(match[1]) * 12 + int(match[2]), 12)
    return html(prose(target), f"/agenda/{year}-{month + 1:02}")


def recurring_events(target):
    if not (match := re.fullmatch(r"/agenda/(\d+)-(\d+)", target)):
        return article(target, "/agenda/2080-01")
    year, month = divmod(int(match[1]) * 12 + int(match[2]), 12)
    events = ["Yoga in the hall", "Choir practice", "The book club meets", "Market day", "Chess for all", "Open stage"]
    return html(", ".join(random.Random(target).choices(events, k=12)), f"/agenda/{year}-{month + 1:02}")


def growing(target):
    if target.startswith("/files/"):
        return html(f"Index of {target}", "docs/", "images/", "old/")
    return article(target, "/files/")


def growing_with_new_text(target):
    return html(prose(target), "again/") if target.startswith("/loop/") else article(target, "/loop/")


def past_the_last_page(target):
    if match := re.fullmatch(r"/list\?page=(\d+)", target):
        return html("No results", f"/list?page={int(match[1]) + 1}")
    return article(target, "/list?page=1")


def numbered_without_end(target):
    if match := re.fullmatch(r"/list\?page=(\d+)", target):
        return html(f"Page {match[1]}: no results", f"/list?page={int(match[1]) + 1}")
    return article(target, "/list?page=1")


def random_links(target):
    if target.startswith("/maze/"):
        rng = random.Random(target)
        return html(f"Room {target}", *(f"/maze/{rng.getrandbits(64):016x}" for _ in range(5)))
    return article(target, "/maze/start")


def facets(target):
    if target.startswith("/shop?"):
        return html("All our products", *(f"{target}&{name}=1" for name in ("colour", "size", "brand")))
    return article(target, "/shop?all=1")


def _visitor_site(template, pattern, values):
    def site(target):
        value = next(values)
        return article(re.sub(pattern, "", target), decorate=lambda link: template.format(link=link, value=value))

    return site


def _tokens():
    rng = random.Random(1)
    return (f"{rng.getrandbits(64):016x}" for _ in count())


def endless_sites():
    """Each site, and the most requests that a whole crawl may spend beyond the real pages."""
    return {
        "months": (months, 350),
        "months by query": (months_by_query, 70),
        "busy future": (busy_future, 1035),
        "recurring events": (recurring_events, 90),
        "growing": (growing, 170),
        "growing with new text": (growing_with_new_text, 10),
        "past the last page": (past_the_last_page, 35),
        "numbered without end": (numbered_without_end, 260),
        "random links": (random_links, 80),
        "facets": (facets, 60),
        "id in the query": (_visitor_site("{link}?who={value}", r"\?.*", _tokens()), 20),
        "counter in the query": (_visitor_site("{link}?n={value}", r"\?.*", count()), 30),
        "id in the path": (_visitor_site("/s/{value}{link}", r"^/s/\w+", _tokens()), 20),
    }
