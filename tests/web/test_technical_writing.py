"""The markup of Quarto, Pandoc, Asciidoctor, Sphinx and notebooks, in articles and in manuals."""

import pytest

from crawlers.web.content import main_content
from crawlers.web.own_text import own_text
from crawlers.web.page import Page

URL = "http://example.org/gannets"
FIRST = "The gannet is a large seabird that dives for fish, and it nests on the cliffs of the north."
SECOND = "Each pair raises one chick a year, which leaves the ledge before it is able to fly."
LAST = "In winter the young birds go south along the coast, and they return after four years."
ARTICLE, MANUAL = '<meta property="article:section" content="Birds">', '<meta name="generator" content="docs">'
MATHJAX = '<script src="/js/MathJax.js"></script>'


def between_paragraphs(html, head):
    body = f"<h1>Gannets</h1><p>{FIRST}</p><p>{SECOND}</p>{html}<p>{LAST}</p>"
    markdown = main_content(Page(URL, f"{head}<title>Gannets</title><main>{body}</main>")).markdown
    before = f"# Gannets\n\n{FIRST}\n\n{SECOND}"
    assert markdown.startswith(before) and markdown.endswith(LAST)
    return markdown.removeprefix(before).removesuffix(LAST).strip()


@pytest.fixture(params=[ARTICLE, MANUAL], ids=["article", "manual"])
def middle(request):
    return lambda html, head="": between_paragraphs(html, request.param + head)


@pytest.mark.parametrize(
    "items",
    [
        "<ul class=task-list><li><label><input type=checkbox checked>ring</label>"
        "<li><label><input type=checkbox>weigh</label></ul>",
        '<ul class=checklist><li><p><i class="fa fa-check-square-o"></i> ring</p>'
        '<li><p><i class="fa fa-square-o"></i> weigh</p></ul>',
    ],
    ids=["labels", "icons"],
)
def test_a_task_list_keeps_its_words_and_boxes(middle, items):
    assert middle(items).replace("\n\n", "\n") == "- [x] ring\n- [ ] weigh"


def test_a_table_whose_class_places_its_caption_is_no_caption(middle):
    table = '<table class="caption-top"><tr><th>Rock<th>Pairs<tr><td>Bass<td>75</table>'
    assert middle(table) == "| Rock | Pairs |\n| --- | --- |\n| Bass | 75 |"


@pytest.mark.parametrize("words", ["Figure 2: The ledge.", "Abb. 2.1 Der Fels."])
def test_a_numbered_caption_stays(middle, words):
    assert middle(f"<figure><img src=a.png><figcaption class=below>{words}</figcaption></figure>") == f"*{words}*"


@pytest.mark.parametrize("words", ["Image 2 of 9", "In 2019, the ledge fell.", "Figure 2: The ledge. © Agency"])
def test_a_publishers_caption_with_a_number_goes(words):
    figure = f"<figure><img src=a.png><figcaption class=below>{words}</figcaption></figure>"
    assert between_paragraphs(figure, ARTICLE) == ""


def test_a_caption_of_several_paragraphs_is_not_in_italics(middle):
    caption = "<figcaption><p>Fig. 1 The ledge.</p><div><p>Dots are nests.</p></div></figcaption>"
    assert middle(f"<figure>{caption}</figure>") == "Fig. 1 The ledge.\n\nDots are nests."


@pytest.mark.parametrize("name", ["line-block", "csl-entry", "column-margin", "callout-title-container"])
def test_short_parts_of_a_text_that_are_no_paragraphs_stay(middle, name):
    assert middle(f"<div><div class={name}>Zug, 1999</div></div>") == "Zug, 1999"


def test_annotations_end_their_lines_and_become_a_list(middle):
    code = "<pre><code><a class=code-annotation-anchor>1</a><span>dive()</span>\n<span>eat()</span></code></pre>"
    notes = "<dl class=code-annotation-container-grid><dt>1<dd><span>From thirty metres.</span></dl>"
    assert middle(code + notes) == "```\ndive() (1)\neat()\n```\n\n1. From thirty metres."


@pytest.mark.parametrize("prompt", ["<pre>[12]:\n</pre>", "In&nbsp;[&nbsp;]:", "Out[3]:"])
def test_a_notebooks_prompts_go(middle, prompt):
    assert middle(f"<div class=prompt>{prompt}</div><pre>dive()</pre>") == "```\ndive()\n```"


def test_another_prompt_stays(middle):
    assert middle("<div class=prompt><pre>Describe a gannet.</pre></div>") == "```\nDescribe a gannet.\n```"


def test_a_diagram_with_several_classes_names_its_language(middle):
    assert middle('<pre class="mermaid wide">graph LR</pre>') == "```mermaid\ngraph LR\n```"


def test_tabs_that_are_styled_as_a_menu_label_their_panels(middle):
    strip = '<ul class="nav nav-tabs" role=tablist><li><a role=tab>Adult</a><li><a role=tab>Chick</a></ul>'
    panels = "<div><div role=tabpanel><p>White.</p></div><div role=tabpanel><p>Grey.</p></div></div>"
    assert middle(f"<div>{strip}{panels}</div>") == "**Adult**\n\nWhite.\n\n**Chick**\n\nGrey."


@pytest.mark.parametrize("label", ["<div>Warning</div>", "<i title=Warning></i>"])
def test_an_admonition_is_no_table(middle, label):
    cells = f"<td class=icon>{label}<td><p>The cliff is loose.</p><p>Stay back.</p>"
    box = f'<div class="admonitionblock warning"><table><tr>{cells}</table></div>'
    assert middle(box) == "Warning\n\nThe cliff is loose.\n\nStay back."


def test_asciidoctors_sidebar_stays(middle):
    words = "The name comes from an old word for a goose."
    assert middle(f"<div class=sidebarblock><div class=content><p>{words}</p></div></div>") == words


def test_formulas_that_only_their_delimiters_mark(middle):
    html = r"<p>It falls at \(v_0 &lt; \frac{g}{2}\), or <code>\(v\)</code>.</p><p>\[a \\[2mm] b\]</p>"
    assert middle(html, MATHJAX) == "It falls at $v_0 < \\frac{g}{2}$, or `\\(v\\)`.\n\n$$a \\\\[2mm] b$$"


def test_delimiters_are_characters_on_a_page_without_a_typesetter(middle):
    assert "$" not in middle(r"<p>A group is written \(so\) in this editor.</p>")


def test_delimiters_without_a_partner_are_no_formulas(middle):
    assert "$" not in middle("<p>" + r"\( a \[ b " * 20_000 + "</p>", MATHJAX)


def test_words_for_a_screen_reader_do_not_run_into_the_next(middle):
    assert middle("<p><span class=screen-reader-only>Tip</span>Bring a hat.</p>") == "Tip Bring a hat."


def test_a_notes_number_stands_on_its_line():
    note = "<aside role=doc-footnote><span class=label>[<a href=#r>1</a>]</span>\n<p>Counted in June.</p></aside>"
    assert between_paragraphs(note, MANUAL) == "[1] Counted in June."


def test_a_list_in_columns_is_no_table(middle):
    table = "<table class=hlist><tr><td><ul><li>cod<li>sprat</ul><td><ul><li>eel</ul></table>"
    assert middle(table).replace("\n\n", "\n") == "- cod\n- sprat\n- eel"


def test_a_sphinx_page_without_code_is_a_manual():
    figure = "<figure><figcaption><span class=caption-text>The ledge.</span></figcaption></figure>"
    assert between_paragraphs(figure, '<script src="_static/documentation_options.js"></script>') == "*The ledge.*"


def test_the_details_under_a_manuals_title_go():
    details = "<div class=post-categories><div>birds</div></div><div class=title-meta><div>Author</div>Ann</div>"
    html = f"{MANUAL}<main><header><h1>Gannets</h1><p>A short life</p>{details}</header><p>{FIRST}</p></main>"
    assert main_content(Page(URL, html)).markdown == f"# Gannets\n\nA short life\n\n{FIRST}"


@pytest.mark.parametrize("head", [ARTICLE, MANUAL], ids=["article", "manual"])
def test_a_short_aside_that_is_named_for_its_kind_may_open_or_end_the_text(head):
    box = '<aside aria-label={0} class="box box--{1}"><p aria-hidden=true>{0}</p><div><p>{2}</p></div></aside>'.format
    body = f"{box('Danger', 'danger', 'It is steep.')}<p>{FIRST}</p><p>{SECOND}</p>{box('Tip', 'tip', 'Go in May.')}"
    html = f"{head}<main><h1>Gannets</h1><div class=post-content>{body}</div></main>"
    wanted = ["# Gannets", "Danger", "It is steep.", FIRST, SECOND, "Tip", "Go in May."]
    assert main_content(Page(URL, html)).markdown.split("\n\n") == wanted


def test_an_aside_beside_the_text_goes_whatever_its_name():
    aside = "<aside class=site-warning><p>This version of the site is no longer kept up.</p></aside>"
    html = f"{MANUAL}{aside}<div><h1>Gannets</h1><p>{FIRST}</p><p>{SECOND}</p></div>"
    assert main_content(Page(URL, html)).markdown == f"# Gannets\n\n{FIRST}\n\n{SECOND}"


def test_spoken_descriptions_of_anchors_and_frames_go(middle):
    heading = "<div><h2>Diving</h2><a href=#diving><span class=sr-only>Link to Diving</span></a></div>"
    code = "<figure><figcaption><span class=sr-only>A terminal</span></figcaption><pre>dive</pre></figure>"
    assert middle(heading + code) == "## Diving\n\n```\ndive\n```"


def test_a_list_of_tabs_leaves_no_empty_items(middle):
    strip = "<ul role=tablist> <li> <a role=tab>Adult</a> </li><li> <a role=tab>Chick</a> </li></ul>"
    panels = "<div role=tabpanel>White.</div><div role=tabpanel>Grey.</div>"
    assert middle(f"<div>{strip}{panels}</div>") == "**Adult**\n\nWhite.\n\n**Chick**\n\nGrey."


def test_lines_of_code_in_boxes_keep_their_signs_and_empty_lines(middle):
    lines = [("", "fly()"), ("", "\n"), ("del", "swim()"), ("ins", "dive()"), ("add", "+eat()")]
    code = "".join(f'<div class="row {name}"><div>{line}</div></div>' for name, line in lines)
    assert middle(f"<pre><code>{code}</code></pre>") == "```\nfly()\n\n-swim()\n+dive()\n+eat()\n```"


def test_the_source_of_a_sphinx_page_is_a_copy_unless_the_sources_are_being_crawled():
    html = '<a href="/_sources/guide.rst.txt">Show source</a> <a href="/notes.txt">Notes</a>'
    page, listing = Page("http://a.test/guide.html", html), Page("http://a.test/_sources/", html)
    assert [link.url for link in page.links] == ["http://a.test/notes.txt"]
    assert page.other_links == [("http://a.test/_sources/guide.rst.txt", "copy")]
    assert (len(listing.links), listing.other_links) == (2, [])


def test_the_footer_of_a_card_or_quotation_is_the_pages_own():
    html = """<main><h1>Nests</h1><div class="sd-card"><p>One egg.</p>
    <div class="sd-card-footer docutils">Seen in May.</div>
    </div><p class="blockquote-footer">The warden</p><div class="page-footer">Imprint</div></main>"""
    assert own_text(Page("http://a.test/", html)).text == "Nests\nOne egg.\nSeen in May.\nThe warden"
