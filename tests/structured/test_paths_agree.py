"""The fast path gives what PyLD gives."""

import json
from contextlib import suppress
from random import Random

from pyld import jsonld

from crawlers.structured import fast, general, read_markup
from crawlers.structured.contexts import Contexts
from crawlers.structured.expanded import shape_expanded
from crawlers.structured.repair import read_json
from crawlers.structured.shape import Base
from tests.support.shared import shared

URL = "https://site.test/a/b"


def by_pyld(document):
    nodes, repairs = general.normalise(document, Base(URL), Contexts(lambda url: None, URL))
    assert not repairs
    return nodes


def real_documents(real_pages):
    texts = [block.raw for _, url, html in real_pages for block in read_markup(html, url).blocks if not block.error]
    texts += [file.read_text() for file in shared("jsonld", "documents").iterdir()]
    return [read_json(text)[0] for text in texts]


def test_on_real_documents(real_pages):
    documents, compared = real_documents(real_pages), 0
    for document in documents:
        with suppress(fast.Unusual):
            assert fast.normalise(document, Base(URL)) == by_pyld(document)
            compared += 1
    assert compared > 0.95 * len(documents)


def test_our_table_stands_in_for_the_published_context(real_pages):
    published = json.loads(shared("schemaorg", "context.jsonld").read_bytes())
    for definition in published["@context"].values():
        if isinstance(definition, dict) and definition.get("@type") == "@id":
            del definition["@type"]  # it would turn any words into a URL
    address = "https://published.invalid/"
    loaded = {"contextUrl": None, "documentUrl": address, "document": published, "tag": "static"}
    compared = 0
    for document in real_documents(real_pages)[::3]:
        if isinstance(document, dict) and json.dumps(document).count('"@context": "http') == 1:
            options = {"base": None, "documentLoader": lambda url, options: loaded}
            expanded = jsonld.expand(document | {"@context": address}, options)
            assert shape_expanded(expanded, Base(URL)) == by_pyld(document)
            compared += 1
    assert compared > 50


CONTEXTS = [
    "https://schema.org",
    "http://schema.org/",
    {"@vocab": "http://schema.org/"},
    {"@vocab": "https://v.test/", "schema": "https://schema.org"},
    {"ex": "https://ex.test/ns#", "@language": "en"},
    ["https://schema.org", {"ex": "https://ex.test/other/"}],
    [{"dct": "https://mine.test/", "name": "https://n.test/"}, "https://schema.org"],
    {"ex": "https://obo.test/EX_"},
    {},
    [],
]
USUAL_KEYS = ["name", "url", "image", "author", "license", "isPartOf", "odd-key", "schema:text", "ex:p", "dct:title"]
ODD_KEYS = ["no:x", "http://schema.org/genre", "https://f.test/p", "id", "type", "two words", "", "ex", "@other"]
STRINGS = ["Some words", "", "x", "/p", "../q.png", "#f", "?a=1:2", "ex:v", "_:b", "a:b c", "http://schema.org/New"]
TYPES = ["Dataset", "Date", "schema:Person", "ex:T", "http://schema.org/Thing", "xsd:date"] * 3 + ["Made Up", ""]


def random_node(random, depth=0):
    node = {}
    if random.random() < (0.1 if depth else 0.8):
        node["@context"] = random.choice(CONTEXTS)
    if random.random() < 0.7:
        node["@type"] = random.choice([random.choice(TYPES), random.choices(TYPES, k=random.randint(1, 2))])
    if random.random() < 0.4:
        node["@id"] = random.choice(STRINGS)
    if random.random() < (0.02 if depth else 0.3):
        node["@graph"] = [random_node(random, depth + 1) for _ in range(random.randrange(3))]
    if depth < 3 and random.random() < 0.05:
        node["@reverse"] = {random.choice(USUAL_KEYS): random_node(random, depth + 1)}
    for key in random.choices(USUAL_KEYS * 4 + ODD_KEYS, k=random.randrange(4)):
        node[key] = random_value(random, depth + 1)
    return node


def random_value(random, depth):
    scalar = random.choice([*STRINGS, None, True, 0, 1.5])
    match random.randrange(9) if depth < 4 else None:
        case 0 | 1:
            return random_node(random, depth)
        case 2:
            return [random_value(random, depth + 1) for _ in range(random.randrange(4))]
        case 3:
            return {"@list": [random_value(random, depth + 1) for _ in range(random.randrange(3))]}
        case 4:
            return {"@value": scalar} | random.choice([{}, {"@type": random.choice(TYPES)}])
    return scalar


def test_on_generated_documents():
    random, compared = Random(1), 0
    for _ in range(1000):
        document = random.choice([random_node(random), [random_node(random), random_node(random)]])
        try:
            nodes = fast.normalise(document, Base(URL))
        except fast.Unusual:
            assert not read_markup(json.dumps(document), URL, content_type="application/ld+json").blocks[0].error
        else:
            assert nodes == by_pyld(document), document
            compared += 1
    assert compared > 500
