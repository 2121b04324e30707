"""Formulas, tabs, code and footnotes, in the markup of documentation generators and wikis."""

import pytest

from crawlers.web.content import main_content, own_text
from crawlers.web.main_text import main_text
from crawlers.web.markdown import to_markdown
from crawlers.web.page import Page

URL = "http://example.org/wiki.php?id=gannets"
FIRST = "The gannet is a large seabird that dives for fish, and it nests on the cliffs of the north."
SECOND = "Each pair raises one chick a year, which leaves the ledge before it is able to fly."
LAST = "In winter the young birds go south along the coast, and they return after four years."
TEX = r"\{a\} \frac{1}{2}"
MATHML = f'<semantics><mi>a</mi><annotation encoding="application/x-tex">{TEX}</annotation></semantics>'


@pytest.fixture(params=["", '<meta name="generator" content="docs">'], ids=["article", "manual"])
def middle(request):
    """The Markdown of some markup that stands between paragraphs."""

    def read(html):
        body = f"<h1>Gannets</h1><p>{FIRST}</p><p>{SECOND}</p>{html}<p>{LAST}</p>"
        markdown = main_content(Page(URL, f"{request.param}<title>Gannets</title><main>{body}</main>")).markdown
        before, after = f"# Gannets\n\n{FIRST}\n\n{SECOND}", LAST
        assert markdown.startswith(before) and markdown.endswith(after)
        return markdown.removeprefix(before).removesuffix(after).strip()

    return read


@pytest.mark.parametrize(
    "formula",
    [
        f'<span class="katex"><span><math>{MATHML}</math></span><span aria-hidden="true">a12</span></span>',
        f'<span class="mwe-math-element"><span style="display: none"><math alttext="{{\\displaystyle {TEX}}}">'
        "<mi>a</mi></math></span><img alt=x></span>",
        f'<span class="arithmatex">\\({TEX}\\)</span>',
        f'<span class="math notranslate">\\({TEX}\\)</span>',
        f'<img class="math" src="f.png" alt="{TEX}">',
        f'<script type="math/tex">{TEX}</script>',
    ],
)
def test_a_formula_is_its_tex(middle, formula):
    assert middle(f"<p>The speed is {formula} at the surface.</p>") == f"The speed is ${TEX}$ at the surface."


@pytest.mark.parametrize(
    "formula",
    [
        f'<span class="katex-display"><span class="katex"><math display="block">{MATHML}</math></span></span>',
        f'<div class="math">\\[% a remark\n{TEX}\n\\]</div>',
        f'<script type="math/tex; mode=display">{TEX}</script>',
    ],
)
def test_a_displayed_formula_is_a_paragraph(middle, formula):
    assert middle(formula) == f"$${TEX}$$"


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac>", r"\frac{a + 1}{2}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mn>10</mn></munderover><msub><mi>a</mi><mi>i</mi></msub>", "∑_i^{10} a_i"),
        ("<msqrt><mi>x</mi></msqrt><mo>&lt;</mo><mroot><mi>y</mi><mn>3</mn></mroot>", r"\sqrt{x} < \sqrt[3]{y}"),
        ("<mi>sin</mi><mo>&#x2061;</mo><mover><mi>x</mi><mo>^</mo></mover>", r"\mathrm{sin} \hat{x}"),
        (
            "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd></mtr></mtable>",
            r"\begin{matrix} 1 & 2 \\ 3 \end{matrix}",
        ),
        ("<msup><mi>x</mi></msup>", "x"),
    ],
)
def test_mathml_with_no_source_becomes_tex(middle, mathml, tex):
    html = f"<p>It is <mjx-container><svg></svg><math>{mathml}</math></mjx-container> here.</p>"
    assert middle(html) == f"It is ${tex}$ here."


def test_a_page_of_formulas_keeps_its_form():
    formula = f'<p><span class="katex"><math>{MATHML}</math><span aria-hidden="true">{"a" * 90}</span></span></p>'
    page = Page(URL, f"<h1>Sums</h1><code>x</code>{formula * 2}")
    assert main_content(page).markdown == f"# Sums\n\n`x`\n\n${TEX}$\n\n${TEX}$"


A, B = "<p>Go by boat from the harbour.</p>", "<p>Walk along the top of the cliff.</p>"
RADIO = '<input type="radio">'


@pytest.mark.parametrize(
    "tabs",
    [
        f'<div class="tabbed-set">{RADIO * 2}<div><label>Sea</label><label>Land</label></div>'
        f"<div><div>{A}</div><div>{B}</div></div></div>",
        f'<div><div class="tabs">{RADIO}<label>Sea</label>{RADIO}<label>Land</label></div>'
        f"<div><div>{A}</div><div>{B}</div></div></div>",
        f'<div class="tab-set">{RADIO}<label>Sea</label><div>{A}</div>{RADIO}<label>Land</label><div>{B}</div></div>',
        '<div><ul role="tablist"><li role="tab">Sea<li role="tab">Land</ul>'
        f'<div><div role="tabpanel">{A}</div><div role="tabpanel" hidden>{B}</div></div></div>',
        '<div><div role="tablist"><button role="tab">Sea</button><button role="tab">Land</button></div>'
        f'<div role="tabpanel">{A}</div><div role="tabpanel" hidden>{B}</div></div>',
    ],
)
def test_every_tab_is_kept_under_its_label(middle, tabs):
    assert middle(tabs) == "**Sea**\n\nGo by boat from the harbour.\n\n**Land**\n\nWalk along the top of the cliff."
    assert "top of the cliff" in own_text(Page(URL, f"<p>{FIRST}</p>{tabs}")).text


NUMBER = '<span style="user-select:none">{}</span>'.format


@pytest.mark.parametrize(
    "html",
    [
        f'<pre><code class="language-c">{NUMBER(1)}a\n{NUMBER(2)}  2</code></pre>',
        '<pre><code class="language-c"><span class="ln">1</span>a\n<span class="ln">2</span>  2</code></pre>',
        '<table><tr><td><pre><span class="lnt">1\n</span><span class="lnt">2\n</span></pre>'
        '<td><pre><code class="language-c">a\n  2</code></pre></table>',
        '<pre class="code c"><ol><li><div>a</div></li><li><div>  2</div></li></ol></pre>',
        '<pre data-language="c"><div>a<br></div><div>  2<br></div></pre>',
        '<div class="mw-highlight mw-highlight-lang-c"><pre><div><div>a</div></div>\n  2</pre></div>',
        '<div class="language-c"><button>Copy</button><span class="lang">c</span><pre>a\n  2</pre></div>',
    ],
)
def test_code_has_its_lines_and_language_and_no_numbers(html):
    assert to_markdown(html) == "```c\na\n  2\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<h2>Food <a href="#food">&#x200b;</a></h2>', "## Food"),
        (
            '<h2><span id="Navigation">Navigation</span>'
            '<span class="mw-editsection">[<a href="/e">edit</a>]</span></h2>',
            "## Navigation",
        ),
        ('<h2><span id="Comments">Comments</span></h2>', "## Comments"),
        ('<a class="mw-jump-link" href="#head">Jump to navigation</a>', ""),
        ("<ul><li><div>Cod</div></li><li><div>Herring</div></li></ul>", "- Cod\n\n- Herring"),
        (
            '<ul><li><input type="checkbox" disabled checked> Ring'
            '<li><label><input type="checkbox" disabled></label> Weigh</ul>',
            "- [x] Ring\n- [ ] Weigh",
        ),
        ('<ol><li>Counted in June. <a href="#ref">↩</a></ol>', "1. Counted in June."),
        ("<blockquote>\n<p>Warning</p>\n<p>It bites.</p>\n</blockquote>", "> Warning\n>\n> It bites."),
        (
            '<pre><span class="line diff remove">a</span>\n<span class="line diff add">b</span></pre>',
            "```\n-a\n+b\n```",
        ),
    ],
)
def test_the_text_stays_and_the_controls_go(middle, html, markdown):
    assert middle(html) == markdown


def test_a_wikis_article_has_its_own_heading_and_its_footnotes():
    html = f"""<title>gannets [Bird wiki]</title><header><h1><a href="/wiki.php?id=start">Bird wiki</a></h1></header>
        <main><h1>The gannet</h1><div><p>{FIRST}<sup><a href="#fn1" id="ref1">1)</a></sup></p><p>{SECOND}</p></div>
        <div><div><sup><a href="#ref1" id="fn1">1)</a></sup> <span>Mostly herring.</span></div></div></main>"""
    assert main_content(Page(URL, html)).markdown == f"# The gannet\n\n{FIRST}^1)^\n\n{SECOND}\n\n^1)^ Mostly herring."


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("<ul><li>sand eel</li><li>herring</li></ul>", "sand eel; herring"),
        ("<div><ol><li>\n<p>sand eel\n</p>\n</li><li><p>herring</p></li></ol></div>", "1. sand eel; 2. herring"),
        ("<ol start=3><li><code>eel</code><li> <b>cod</b> roe</ol>", "3. `eel`; 4. **cod** roe"),
        ("Fish:<ul><li><code>eel</code><li>Cod, at times.<li>herring</ul>", "Fish: `eel`; Cod, at times. herring"),
        ("<p>sand eel</p><p>herring</p>", "sand eel; herring"),
    ],
)
def test_the_items_in_a_cell_stay_apart(cell, line):
    assert to_markdown(f"<table><tr><th>Bird<th>Food<tr><td>Gannet<td>{cell}</table>").endswith(f"| Gannet | {line} |")


@pytest.mark.parametrize("unshown", ["<!-- <code> -->", "<!-- <pre> -->", "<noembed><code></noembed>"])
def test_a_tag_in_a_comment_opens_no_code(unshown):
    markdown = to_markdown(f"<p>Use{unshown} &lt;b&gt;</p><p><code>x</code></p><pre>y</pre>")
    assert markdown == "Use \\<b>\n\n`x`\n\n```\ny\n```"


def test_raw_text_is_code():
    assert to_markdown("<xmp><b>x</b>\n  <!-- y</xmp><p>z<!-- -->") == "```\n<b>x</b>\n  <!-- y\n```\n\nz"


def test_quartos_file_name_is_a_line_above_its_code(middle):
    name = "<div class=code-with-filename-file><pre><strong>count_all.py</strong></pre></div>"
    html = f"<div class=code-with-filename>{name}<pre class='sourceCode python'><code>n = 1</code></pre></div>"
    assert middle(html) == "`count_all.py`\n\n```python\nn = 1\n```"


def test_a_post_keeps_starlights_file_trees_cards_and_code_titles():
    entry = "<span class=tree-entry><span>a.js</span> <span class=comment>the settings</span></span>"
    parts = (
        f"<starlight-file-tree><ul><li><details><summary>src/</summary><ul><li>{entry}</ul></details></ul>"
        f"</starlight-file-tree><p>{FIRST}</p><p>{SECOND}</p>"
        "<figure><figcaption class=header><span class=title>count.js</span></figcaption><pre>n = 1</pre></figure>"
        "<div class=sl-link-card><span><a href=/count/>Counting</a><span class=description>From a boat.</span></span>"
        "</div><article class=card><p class=title>Stars</p><div class=body>Vega</div></article>"
    )
    page = Page(URL, f"<title>Gannets</title><main><h1>Gannets</h1><div class=sl-markdown-content>{parts}</div></main>")
    after = ["count.js", "n = 1", "Counting", "From a boat.", "Stars", "Vega"]
    assert main_text(page).split("\n") == ["src/", "a.js the settings", FIRST, SECOND, *after]
