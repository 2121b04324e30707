"""A data portal with a sitemap and schema.org markup, some of it with publishers' usual slips."""

import random

from crawlers.demo.pages import Site, html, jsonld, links, plain

DATASETS, NEWS = 48, 10
_VARIABLES = ("air temperature", "rainfall", "wind speed", "salinity", "soil moisture", "river level", "ozone")
_MICRODATA = '<div itemscope itemtype="https://schema.org/Organization"><h1 itemprop="name">Demo Institute</h1></div>'


def site(url: str) -> Site:
    titled: dict[str, tuple[str, str]] = {}
    for number in range(1, DATASETS + 1):
        titled[f"/datasets/{number}"] = _dataset(number)
    for number in range(1, NEWS + 1):
        title = f"Station {number} has a new sensor"
        author = {"@type": "Person", "name": f"Author {number % 4 + 1}"}
        article = {"@type": "NewsArticle", "headline": title, "datePublished": f"2025-{number:02}-14", "author": author}
        titled[f"/news/{number}"] = title, jsonld(dict(article))
    pages: Site = {path: html(title, f"<h1>{title}</h1>", markup) for path, (title, markup) in titled.items()}
    index = links((path, title) for path, (title, _) in titled.items())
    pages["/"] = html("Demo Data", f"<h1>Demo Data</h1>{index}", jsonld({"@type": "DataCatalog", "name": "Demo Data"}))
    pages["/about"] = html("About", _MICRODATA)
    pages["/contact"] = html("Contact", "<h1>Contact</h1>")
    entries = "".join(
        f"<url><loc>{url}{path}</loc><lastmod>2025-{number % 12 + 1:02}-15</lastmod></url>"
        for number, path in enumerate([*pages, "/datasets/withdrawn"])
    )
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    pages["/sitemap.xml"] = plain(sitemap, "application/xml")
    pages["/robots.txt"] = plain(f"User-agent: *\nAllow: /\nSitemap: {url}/sitemap.xml\n")
    return pages


def _dataset(number: int) -> tuple[str, str]:
    rng = random.Random(number)
    variables = rng.sample(_VARIABLES, rng.randint(1, 3))
    title = f"{variables[0].capitalize()} at station {number}"
    node: dict[str, object] = {"@type": "Dataset", "name": title, "url": f"/datasets/{number}"}
    optional: list[tuple[float, str, object]] = [
        (0.95, "description", f"Hourly readings of {' and '.join(variables)}."),
        (0.85, "variableMeasured", [{"@type": "PropertyValue", "name": name} for name in variables]),
        (0.7, "creator", {"@type": "Organization", "name": "Demo Institute"}),
        (0.6, "license", "https://creativecommons.org/licenses/by/4.0/"),
        (0.45, "keywords", variables),
        (0.3, "temporalCoverage", f"{rng.randint(1990, 2015)}/2024"),
    ]
    markup = jsonld(node | {name: value for chance, name, value in optional if rng.random() < chance})
    if number % 11 == 0:
        markup = markup.replace("}</script>", ",}</script>")
    elif number % 23 == 0:
        markup = '<script type="application/ld+json">Template error: no such dataset</script>'
    if number % 2:
        trail = [{"@type": "ListItem", "position": 1, "name": "Demo Data", "item": "/"}]
        markup += jsonld({"@type": "BreadcrumbList", "itemListElement": trail})
    return title, markup
