import pytest

from crawlers.catalog.rules import Rule
from crawlers.web.lxml_tree import parse_tree

BASE = "https://shop.example/list/"
TREE = parse_tree("""<?xml version="1.0" encoding="latin-1"?><html><head><meta name="id" content="A-1"></head><body>
<h1>Big <b>o</b>ak
  täble<script>track()</script><!-- note --> set</h1>
<table><tr><td>Cell</td></tr></table>
<div id="about"><p>One.</p><p>Two.</p></div>
<ul><li><a href="1"><span>First</span></a></li><li><a href="/2#top">Second</a></li><li><a href="#">None</a></li></ul>
<button onclick="location.href='/more?page=2'">More</button>
<div id="gallery">
  <a href="/large.jpg"><img src="/small.jpg" alt="Front"></a>
  <img src="data:image/gif;base64,AA" data-src="/lazy.jpg">
  <i onclick="show(this, '/script.jpg')" style="background: url('/styled.jpg')"></i>
</div>""")


@pytest.mark.parametrize(
    ("xpath", "texts"),
    [
        ("//h1", ["Big oak täble set"]),
        ("//meta[@name='id']", ["A-1"]),
        ("//meta[@name='id']/@content", ["A-1"]),
        ("//div[@id='about']", ["One.\nTwo."]),
        ("//div[@id='about']//text()", ["One.", "Two."]),
        ("substring-after(//meta/@content, '-')", ["1"]),
        ("count(//li)", ["3"]),
        ("//table/tbody/tr/td", ["Cell"]),
        ("//p[re:test(., '^t', 'i')]/self::p/child::text()", ["Two."]),
        ("//h2", []),
    ],
)
def test_text(xpath, texts):
    assert Rule.checked(xpath).texts(TREE) == texts


@pytest.mark.parametrize("xpath", ["//li/a/@href", "//li/a", "//li", "//ul", "//li//text()", "//li//span | //li[2]/a"])
def test_links_from_any_kind_of_node(xpath):
    assert Rule.checked(xpath).links(TREE, BASE) == [f"{BASE}1", "https://shop.example/2"]


@pytest.mark.parametrize("xpath", ["//button", "//button/@onclick"])
def test_a_link_in_a_script(xpath):
    assert Rule.checked(xpath).links(TREE, BASE) == ["https://shop.example/more?page=2"]


@pytest.mark.parametrize(
    ("xpath", "names"),
    [
        ("//img", ["small", "lazy"]),
        ("//img/@src", ["small", "lazy"]),
        ("//div[@id='gallery']", ["small", "lazy"]),
        ("//div[@id='gallery']/a", ["large"]),
        ("//i/@onclick", ["script"]),
        ("//i/@style", ["styled"]),
    ],
)
def test_pictures(xpath, names):
    urls = [picture.url for picture in Rule.checked(xpath).pictures(TREE, BASE)]
    assert urls == [f"https://shop.example/{name}.jpg" for name in names]


@pytest.mark.parametrize(
    ("xpath", "fault"),
    [
        ("//a[@href", "invalid"),
        ("//a[ends-with(@href, 'x')]", "no function ends-with"),
        ("//a[contains(@href)]", "wrong number of arguments"),
        ("//a[@id=$id]", "variables"),
        ("//a[@xlink:href]", "prefix xlink:"),
        ("div.price", "CSS selector"),
        ("h1::text", "CSS selector"),
        ("//a = 'x'", "true or false"),
    ],
)
def test_faults_are_found_without_a_page(xpath, fault):
    with pytest.raises(ValueError, match=fault):
        Rule.checked(xpath)
