"""Pages with JSON-LD, and sitemaps that list them."""

import json


def page(*blocks, head=""):
    """A block is text as it stands, or a value to write as JSON."""
    texts = (block if isinstance(block, str) else json.dumps(block) for block in blocks)
    scripts = "".join(f'<script type="application/ld+json">{text}</script>' for text in texts)
    return f"<!DOCTYPE html><html><head>{head}{scripts}</head><body><p>Text</p></body></html>"


def dataset(name, **properties):
    return {"@context": "https://schema.org", "@type": "Dataset", "name": name, **properties}


def urlset(entries, *, root="urlset", tag="url"):
    """From URLs, or from a dict of each URL's lastmod."""
    dates = entries if isinstance(entries, dict) else dict.fromkeys(entries)
    rows = (
        f"<{tag}><loc>{url}</loc>{f'<lastmod>{date}</lastmod>' if date else ''}</{tag}>" for url, date in dates.items()
    )
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(rows)}</{root}>'


def index(entries):
    return urlset(entries, root="sitemapindex", tag="sitemap")
