"""A forum member's page of posts is no find."""

import pytest

from crawlers.focus.goals.topic import TopicGoal
from crawlers.focus.judging.evidence import LIST_SHARE, evidence_of
from crawlers.web.page import Page

SAID = (
    "<div>The volcano near our town has been rumbling for weeks, and I would like to know how the observatory decides"
    " when an eruption is near.</div>"
)
CARD = f"<div><h4><a href=/t/1?post=2#2>Re: Tremors</a></h4><p>By: <a href=/u/1>ann</a> on Jan. 2, 2024</p>{SAID}</div>"
PANEL = f"<div><div><a href=/topic/1>Tremors</a></div><div>3 days ago</div>{SAID}</div>"
RESULT = f"<div><dl><dd>Tue Jan 02, 2024<dd>Topic: <a href=/viewtopic.php?t=1>Tremors at night</a></dl>{SAID}</div>"
CRUMBS = "<p><a href=/user/>User documentation</a></p><p>2 May 2024</p><p><a href=/geology/>Geology</a></p>"
RELEASE = f"<h2><a href=/releases/2>Version 2</a></h2><p>2 May 2024</p>{SAID}"


@pytest.mark.parametrize(
    ("path", "body", "is_list"),
    [
        ("/member/profile/3/posts/", CARD, True),
        ("/member/profile/3/", CARD * 3, True),
        ("/user/ann/posts?page=2", PANEL * 2, True),
        ("/members/ann.3/", PANEL * 2, True),
        ("/search.php?author_id=2&sr=posts", RESULT * 2, True),
        ("/topic/1/", CARD * 3, False),
        ("/user/guide/", PANEL + SAID * 3, False),
        ("/users/ann/", SAID * 3 + PANEL * 2, False),
        ("/users/ann/posts/volcano", CARD, False),
        ("/user/guide/", CRUMBS + SAID * 3, False),
        ("/profile/123", CRUMBS + SAID * 3, False),
        ("/article.php?id=4&author_id=7", CRUMBS + SAID * 3, False),
        ("/user/changelog", RELEASE * 3, False),
        ("/topic/1/?from=/user/ann/posts", CARD * 3, False),
        ("/users/ann/", "<li>I study how a volcano behaves before it erupts.</li>" * 10 + PANEL * 2, False),
    ],
)
def test_a_members_posts_count_as_a_list(path, body, is_list):
    page, goal = Page(f"http://a.test{path}", f"<title>Ann</title><h1>Ann</h1>{body}"), TopicGoal(keywords=["volcano"])
    assert (evidence_of(page, goal, goal.assess(page)).link_share >= LIST_SHARE) == is_list
