"""Forums, archives of mailing lists and generated references, in markup after the manner of their engines."""

import pytest

from crawlers.focus.goals.topic import TopicGoal
from crawlers.focus.judging.evidence import evidence_of
from crawlers.focus.judging.judge import Judge
from crawlers.web.content import main_content, own_text
from crawlers.web.page import Page

LONG = "The gannets on our cliff have left their nests early this year, and nobody here can say why that is. " * 3
POSTS = [LONG, "Bird flu.", "The herring have moved north, and the birds follow them.", "Thanks!"]
GERMAN = "Die Tölpel sind seit gestern wieder auf dem Felsen, und wir suchen noch Leute für die Zählung."
ARCHIVES = {
    "mhonarc": "<!--X-Date: Tue, 3 Mar 2015 23:00:00 &#45;0800 --><title>Gannets</title>[<a href=n>Date Next</a>]"
    "<li><em>From</em>: Ann Lee &lt;a@example.org&gt;</li><!--X-Body-of-Message-->{}<!--X-Body-of-Message-End-->",
    "pipermail": "<TITLE>Gannets</TITLE><H1>Gannets</H1> <B>Ann Lee</B><BR> <I>Di Mär  3 10:00:00 CET 2015</I>"
    "<LI>Messages sorted by: <a href=d>date</a><!--beginarticle-->{}<!--endarticle-->",
    "hypermail": '<title>Gannets</title><!-- sent="Tue, 3 Mar 2015 10:00:00 +0000" --><!-- name="Ann Lee" -->'
    '<!-- body="start" -->{}<!-- body="end" --><li>Next in thread: <a href=n>Gannets</a>',
}


def page(html, path=""):
    return Page(f"http://example.org/{path}", html)


@pytest.mark.parametrize(
    ("around", "post"),
    [
        ("<div>{}</div>", "<div class='card post'><h4>Re</h4><div class=post-content><p>{}</p></div></div>"),
        ("<table>{}</table>", "<tr><td>ann<td><span class=postbody>{}</span>"),
        ("<div class=comments>{}</div>", "<div class=comment><div class=comment-text><p>{}</p></div></div>"),
        ("<div class=comments_list>{}</div>", "<div class=comments_list__comment><p>{}</p></div>"),
        ("<div id=answers>{}</div>", "<div class=answer><div class=prose><p>{}</p></div></div>"),
    ],
)
def test_a_thread_keeps_every_post(around, post):
    thread = page("<nav><a href=/>Forum</a></nav><h1>Why?</h1>" + around.format("".join(map(post.format, POSTS))))
    markdown = main_content(thread).markdown
    assert [words.strip() in markdown for words in POSTS] == [True] * 4 and "Forum" not in markdown
    assert POSTS[2] in own_text(thread).text


def test_a_post_with_comments_is_no_thread():
    comments = "".join(f"<div class=comment><p>{words} Indeed.</p></div>" for words in POSTS)
    post = f"<article><h1>Puffins</h1><p>{LONG.replace('gannets', 'puffins')}</p></article>"
    assert "Indeed" not in main_content(page(f"{post}<div class=comments>{comments}</div>")).markdown


@pytest.mark.parametrize("archive", ARCHIVES)
def test_a_message_has_its_own_text_language_and_day(archive):
    content = main_content(page(ARCHIVES[archive].format(f"<pre>&gt; {LONG}\n{GERMAN}</pre>")))
    assert content.markdown == f"# Gannets\n\nFrom: Ann Lee\n\n```\n> {LONG}\n{GERMAN}\n```"
    assert (content.language, content.published) == ("de", "2015-03-03")


def test_replies_that_quote_one_message_are_no_copies():
    quoted = "".join(f"&gt; Colony {n} had {n * 37} gannets on day {n * 3}.\n" for n in range(60))
    goal, judge = TopicGoal(["gannet"]), Judge(0.5)
    for words in ("Flu", "Herring"):
        reply = page(ARCHIVES["mhonarc"].format(f"<pre>{quoted}\nIt is the {words}.</pre>"), words)
        assert judge.add(reply.url, reply.title, evidence_of(reply, goal, goal.assess(reply)), None).relevant


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<meta name=generator content='Doxygen 1.9'><div id=titlearea>Birds 1.0</div><div class=headertitle>"
            "<div class=title>Nest</div></div><div class=fragment><div class=line>if (a) {</div>\n<div class=line>"
            "  lay();</div><div class=ttc><div class=ttname>lay</div>Lays an egg.</div></div>"
            "<div class=memproto><table><tr><td>int size <td>(<td>)</table></div>",
            "# Nest\n\n```\nif (a) {\n  lay();\n```\n\n`int size ()`",
        ),
        (
            "<div class=summary-table><div class=table-header>Method</div><div class=table-header>Use</div><div>"
            "<code>lay()</code></div><div>Lays.</div></div><ul><li><section><h3>lay</h3><div class=member-signature>"
            "Egg&nbsp;lay()</div><dl><dt>Returns:<dd>the egg</dl></section></ul>",
            "| Method | Use |\n| --- | --- |\n| `lay()` | Lays. |\n\n### lay\n\n`Egg lay()`\n\nReturns:\n\nthe egg",
        ),
        (
            "<details><summary><span class=rightside>1.2 · <a class=src href=s>Source</a></span><h4>fn lay()</h4>"
            "</summary><p>Lays an <code>Egg</code>.</details>",
            "1.2\n\n#### fn lay()\n\nLays an `Egg`.",
        ),
        (
            "<hr><dl class=def><dt id=index-lay><span class=category>: </span><em><var>e</var> =</em> <b>lay</b> "
            "<em>(<var>n</var>)</em><a href=#index-lay> ¶</a><dd><p>Lays.</dl>",
            "`e = lay (n)`\n\nLays.",
        ),
    ],
    ids=["doxygen", "javadoc", "rustdoc", "texinfo"],
)
def test_generated_references(html, expected):
    assert main_content(page(html)).markdown == expected
