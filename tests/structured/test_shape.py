import json
import re

import pytest

from crawlers.errors import InputError, Unusable
from crawlers.structured import is_a, read_markup, subtypes, type_named, types_of
from crawlers.structured.contexts import read_context
from crawlers.structured.entities import of_types
from crawlers.structured.shape import ALWAYS_ARRAYS
from tests.support.crawl import ROOT
from tests.support.markup import dataset, page

URL = "https://site.test/data/one?v=1"


def nodes(*blocks, **options):
    return read_markup(page(*blocks), URL, **options).nodes


def shaped(**properties):
    [node] = nodes(dataset("D", **properties))
    return {key: value for key, value in node.items() if key not in ("@type", "name")}


@pytest.mark.parametrize(
    ("context", "prefix"),
    [
        ("http://schema.org", ""),
        ("https://schema.org/", ""),
        ("http://www.schema.org", ""),
        ("schema.org", ""),
        ("https://schema.org/docs/jsonldcontext.json", ""),
        ("https://schema.org", "schema:"),
        ({"@vocab": "http://schema.org/"}, ""),
        ({"@vocab": "https://schema.org"}, ""),
        ({"SO": "http://schema.org/"}, "SO:"),
        (["https://schema.org", {"@language": "en"}], ""),
        (["http://schema.org", {"x": {"@id": "https://x.test/x", "@type": "@id"}}], ""),
        ({}, "http://schema.org/"),
        (None, ""),
        ("absent", ""),
    ],
)
def test_one_shape_however_the_context_is_spelt(context, prefix):
    properties = {"name": "D", "url": "/d", "datePublished": "2020-01-02", "variableMeasured": "depth"}
    block = {"@type": f"{prefix}Dataset"} | {prefix + key: value for key, value in properties.items()}
    markup = read_markup(page(block if context == "absent" else {"@context": context} | block), URL)
    assert markup.nodes == [
        {
            "@type": "Dataset",
            "name": "D",
            "url": "https://site.test/d",
            "datePublished": "2020-01-02",
            "variableMeasured": ["depth"],
        }
    ]
    assert not markup.missing_contexts


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({"url": {"@id": "x"}}, {"url": "https://site.test/data/x"}),
        ({"dateCreated": {"@type": "Date", "@value": "2020"}}, {"dateCreated": "2020"}),
        ({"@id": "#it"}, {"@id": f"{URL}#it"}),
        ({"id": "/at/10:30"}, {"@id": "https://site.test/at/10:30"}),
        ({"publisher": {"@id": "/#org"}}, {"publisher": {"@id": "https://site.test/#org"}}),
        ({"image": "//cdn.test/a.png"}, {"image": ["https://cdn.test/a.png"]}),
        (
            {"license": "CC-BY-4.0", "isPartOf": "My series", "image": ""},
            {"license": "CC-BY-4.0", "isPartOf": "My series", "image": [""]},
        ),
        ({"license": "terms.html"}, {"license": "https://site.test/data/terms.html"}),
        ({"sameAs": ["www.other.test/x", "10.1234/abc"]}, {"sameAs": ["www.other.test/x", "10.1234/abc"]}),
        ({"description": "/not/a/url &amp; more"}, {"description": "/not/a/url &amp; more"}),
        ({"availability": "http://schema.org/InStock"}, {"availability": "https://schema.org/InStock"}),
        ({"creator": {"@list": ["Z", "A", "M"]}}, {"creator": ["Z", "A", "M"]}),
        ({"version": ["1"], "genre": [], "text": None}, {"version": "1", "genre": []}),
        ({"dct:title": "T"}, {"http://purl.org/dc/terms/title": "T"}),
        ({"text": {"@value": "a", "@language": "en"}}, {"text": "a"}),
        ({"hasPart": {"@graph": [{"name": "P"}]}}, {"hasPart": [{"name": "P"}]}),
        ({"@reverse": {"about": {"@id": "a:b"}}}, {"@reverse": {"about": [{"@id": "a:b"}]}}),
    ],
)
def test_values(written, expected):
    assert shaped(**written) == expected


def test_languages_and_foreign_datatypes_are_kept_where_they_tell_something():
    texts = [{"@value": "a", "@language": "en"}, {"@value": "b", "@language": "de"}]
    point = {"@type": "https://geo.test/wkt", "@value": "POINT(1 2)"}
    assert shaped(text=texts, geo=point) == {"text": texts, "geo": point}


def test_foreign_vocabularies_become_full_iris():
    context = {"@vocab": "https://v.test/", "OBI": "https://obo.test/OBI_", "title": "http://schema.org/name"}
    assert nodes({"@context": context, "@type": "OBI:1", "size": 1, "title": "T"}) == [
        {"@type": "https://obo.test/OBI_1", "https://v.test/size": 1, "name": "T"}
    ]


def test_a_base_element_or_keyword_moves_relative_urls():
    html = page(dataset("D", url="x")).replace("</head>", '<base href="/other/"></head>')
    assert read_markup(html, URL).nodes[0]["url"] == "https://site.test/other/x"
    [node] = nodes({"@context": ["https://schema.org", {"@base": "https://b.test/"}], "@id": "i", "url": "u"})
    assert node == {"@id": "https://b.test/i", "url": "https://b.test/u"}


@pytest.mark.parametrize(
    ("block", "expected", "repair"),
    [
        ({"@type": "Thing", "@id": 7}, {"@type": "Thing", "@id": "https://site.test/data/7"}, "invalid @id"),
        ({"@type": "Thing", "@id": None}, {"@type": "Thing"}, "invalid @id"),
        ({"@type": "Thing", "id": 7}, {"@type": "Thing", "id": 7}, "invalid id"),
        ({"@type": ["Thing", None]}, {"@type": "Thing"}, "invalid @type"),
        ({"@Type": "Thing"}, {"@type": "Thing"}, "misspelt keyword"),
        ({"@type": "Thing", "name": "N", "@value": 1}, {"@type": "Thing", "name": "N", "value": 1}, "invalid @value"),
        ({"@context": {"a": 1}, "@type": "Thing"}, {"@type": "Thing"}, "context ignored (invalid term definition)"),
        (json.dumps('{"@type": "Thing"}'), {"@type": "Thing"}, "JSON inside a string"),
    ],
)
def test_json_that_is_not_valid_jsonld_is_mended(block, expected, repair):
    [read] = read_markup(page(block), URL).blocks
    assert (read.nodes, read.repairs) == ([expected], [repair])


def test_remote_contexts_come_from_the_caller_and_may_name_others():
    texts = {
        "https://site.test/a": '{"@context": ["https://schema.org", "b"]}',
        "https://site.test/b": '{"@context": ["a", {"depth": "https://v.test/depth"}]}',
    }
    block = {"@context": "/a", "@type": "Dataset", "depth": 3}
    without = read_markup(page(block), URL)
    assert (without.nodes, without.missing_contexts) == ([{"@type": "Dataset", "depth": 3}], ["https://site.test/a"])
    assert nodes(block, contexts=lambda url: read_context(texts[url], url)) == [
        {"@type": "Dataset", "https://v.test/depth": 3}
    ]


def test_wrappers_are_flattened_and_the_main_entity_comes_first():
    found = nodes(
        {"@type": "BreadcrumbList"},
        {"@id": "#graph", "@graph": [{"@type": "WebSite"}, {"@graph": {"@type": "WebPage"}}, dataset("D")]},
        [{"@type": "Organization"}],
    )
    assert [node["@type"] for node in found] == ["Dataset", "BreadcrumbList", "WebSite", "WebPage", "Organization"]


@pytest.mark.parametrize(
    ("graph", "first"),
    [
        ([{"@type": "Article"}, {"@type": "Recipe"}], 1),
        ([{"@type": "Organization"}, {"@type": "WebSite"}, {"@type": "WebPage"}], 2),
        ([{"@type": "Product"}, {"@type": "Product", "url": URL}], 1),
        ([{"@type": "ProfilePage", "mainEntity": {"@id": "#p"}}, {"@type": "Person", "@id": "#p"}], 1),
        ([{"@type": "Store", "@id": "#s"}, {"@type": "WebPage", "publisher": {"@id": "#s"}}], 1),
        ([{"@type": "FAQPage", "mainEntity": {"@type": "Question", "name": "Q"}}, {"@type": "WebSite"}], 0),
    ],
)
def test_which_node_is_the_main_entity(graph, first):
    assert nodes([node | {"position": n} for n, node in enumerate(graph)])[0]["position"] == first


def test_an_entity_inside_its_page_is_lifted():
    entity, holder = nodes({"@type": "WebPage", "mainEntity": dataset("D")})
    assert (entity["name"], holder["mainEntity"]) == ("D", {"@id": entity["@id"]})


def test_types_keep_subtypes_and_what_they_refer_to():
    found = nodes(
        [
            {"@type": "BreadcrumbList"},
            {"@type": "Person", "@id": "#p"},
            {"@type": "DataFeed", "creator": {"@id": "#p"}},
            {"@type": "DataCatalog", "dataset": [{"@type": "Dataset"}]},
            {"@type": "Article", "citation": {"@type": "Dataset"}},
        ]
    )
    assert [node["@type"] for node in of_types(found, subtypes("Dataset"))] == ["DataFeed", "DataCatalog", "Person"]


def test_type_names():
    assert is_a({"@type": ["Thing", "ReportageNewsArticle"]}, "Article")
    assert is_a(nodes({"@type": "news article "})[0], "Article")
    assert not is_a({"@type": "Article"}, "NewsArticle")
    assert [type_named(text) for text in ("dataset", "http://schema.org/Dataset")] == ["Dataset", "Dataset"]
    with pytest.raises(InputError, match="did you mean Dataset"):
        type_named("Datset")


def test_bare_documents():
    assert read_markup(b"\xef\xbb\xbf" + json.dumps([dataset("D")]).encode(), URL).nodes[0]["name"] == "D"
    assert read_markup(b'{"name": "D"}', URL, content_type="application/ld+json").nodes == [{"name": "D"}]
    assert read_markup(b'{"name": "D"}', URL, content_type="application/json").blocks == []


MICRODATA = """<div itemscope itemtype="http://schema.org/Dataset"><h1 itemprop="name">Dé</h1>
<a itemprop="url" href="/d">.</a><time itemprop="datePublished" datetime="2020-01-02">then</time>
<p itemprop="creator" itemscope itemtype="http://schema.org/Person"><b itemprop="name">Author 1</b></p>
<i itemprop="keywords">z</i><i itemprop="keywords">a</i><i itemprop="keywords">m</i></div>"""
RDFA = """<html lang="en"><meta property="og:title" content="T"><nav role="navigation"></nav>
<div vocab="http://schema.org/" typeof="Dataset"><h1 property="name">Dé</h1>
<a property="url" href="/d">.</a><time property="datePublished" datetime="2020-01-02">then</time>
<p property="creator" typeof="Person"><b property="name">Author 1</b></p>
<i property="keywords">z</i><i property="keywords">a</i><i property="keywords">m</i></div>"""


@pytest.mark.parametrize(("syntax", "html"), [("microdata", MICRODATA), ("rdfa", RDFA)])
def test_other_syntaxes_give_the_same_shape_when_asked_for(syntax, html):
    same = dataset("Dé", url="/d", datePublished="2020-01-02", creator={"@type": "Person", "name": "Author 1"})
    same["keywords"] = ["z", "a", "m"]
    assert read_markup(html, URL, syntaxes=[syntax]).nodes == nodes(same)
    assert read_markup(html, URL).nodes == []


def test_too_many_different_contexts_are_ignored_but_repeats_are_free():
    def read(names):
        document = [{"@context": {name: "https://v.test/p"}, name: 1} for name in names]
        return read_markup(page(document), URL).blocks[0]

    assert read(["x"] * 300).nodes == [{"https://v.test/p": 1}] * 300
    many = read([f"x{n}" for n in range(300)])
    assert (len(many.nodes), many.repairs) == (300, ["context ignored (more than 100 different contexts)"])


def test_too_many_blocks_are_refused():
    with pytest.raises(Unusable, match="too many blocks"):
        nodes(*["{}"] * 2001)


def test_real_pages_give_a_typed_record(real_pages):
    read = {name: read_markup(html, url) for name, url, html in real_pages}
    untyped = [name for name, markup in read.items() if not (markup.nodes and types_of(markup.nodes[0]))]
    assert untyped == ["news-vice.com.html.gz"]  # its only block is empty
    for name, markup in read.items():
        if any(is_a(node, "Dataset", "Recipe") for node in markup.nodes):
            assert is_a(markup.nodes[0], "Dataset", "Recipe"), name


def test_the_docs_list_the_properties_that_are_always_arrays():
    listed = (ROOT / "docs/spiders/jsonld.md").read_text().partition("always arrays:\n\n")[2].partition("\n\n")[0]
    assert set(re.findall(r"\w+", listed)) == ALWAYS_ARRAYS
