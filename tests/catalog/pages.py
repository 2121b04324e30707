"""Synthetic pages and images."""

import io
import json

from PIL import Image

from crawlers.catalog.reading import Reading
from crawlers.catalog.rules import Rule
from crawlers.catalog.seeds import Seed
from crawlers.web.page import Page
from tests.support.server import Reply


def image_bytes(width=300, height=300, shade=0, kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", (width, height), (shade % 256, shade // 256, 90)).save(file, kind)
    return file.getvalue()


def image(*args, **options):
    return Reply(image_bytes(*args, **options), content_type="image/png")


def ld(*nodes):
    script = '<script type="application/ld+json">{}</script>'
    return "".join(script.format(json.dumps({"@context": "https://schema.org", **node})) for node in nodes)


def offer(price, currency="EUR", **more):
    return {"@type": "Offer", "price": price, "priceCurrency": currency, **more}


def product(name, price=10, **more):
    return {"@type": "Product", "name": name, "offers": offer(price), **more}


def links(*paths):
    return "".join(f'<a href="{path}">Link</a> ' for path in paths)


def prose(topic, count=3):
    return "".join(f"<p>Paragraph {n} about {topic} says enough to count as running text.</p>" for n in range(count))


def reading(html, url="https://shop.example/item", currency=None, **xpaths):
    rules = {f"{name}_xpath": Rule.checked(xpath) for name, xpath in xpaths.items()}
    return Reading(Page(url, html), Seed(url, rules, currency=currency))
