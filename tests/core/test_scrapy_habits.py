"""What Scrapy's users commonly write gives the items that it gives in Scrapy, or a word on what is missing."""

from collections import Counter
from itertools import count

import pytest
from scrapy import Request

from crawlers.core.plain_spiders import refuse_clashes
from crawlers.core.request_meta import VISIT, refuse_taken_keys, without_download_keys
from crawlers.core.spider import ForageSpider
from crawlers.errors import ForageError, InputError
from tests.support.server import Reply, redirect


@pytest.fixture
def run(crawl):
    def run(spider, settings=None, **options):
        return crawl(spider, settings={"SPIDER_MODULES": "tests.core.spiders.habits", **(settings or {})}, **options)

    return run


def test_a_spider_s_own_retries_end_and_only_the_last_try_can_fail(run, serve):
    shy = iter([Reply(status=403), Reply(status=403), "At last"])
    site = serve({"/empty": "Nothing yet", "/shy": lambda hit: next(shy), "/shut": Reply(status=403)})
    done = run("retrying", site=site.url, max_pages=30)
    assert sorted(done.items(), key=str) == [{"retries": 2, "visit": "spring"}, {"text": "At last"}], done.output
    assert Counter(site.log) == {"/empty": 3, "/shy": 3, "/shut": 3}
    assert [row["url"] for row in done.failed()] == [f"{site.url}/shut"]
    assert (done.code, "closed as finished." in done.output) == (0, True)


def test_a_form_s_answer_is_read_though_its_address_is_known_and_a_failing_login_ends(run, serve):
    tokens = count()

    def account(hit):
        is_in = "who=ann" in hit.headers.get("Cookie", "")
        return "<p>inside</p>" if is_in else '<p>outside</p><form action="/login"><i>t</i></form>'

    site = serve(
        {
            "/": '<p>front</p><a href="/account">Mine</a><a href="/locked">Staff</a>',
            "/account": account,
            "/login": Reply(status=302, headers={"Location": "/account", "Set-Cookie": "who=ann"}),
            "/locked": lambda hit: f'<p>locked</p><form action="/wrong"><i>{next(tokens)}</i></form>',
            "/wrong": redirect("/locked"),
        }
    )
    done = run("forms", start_urls=site.url, max_pages=30)
    assert Counter(item["text"] for item in done.items()) == {"front": 1, "outside": 1, "inside": 1, "locked": 2}
    assert [(row["url"], row["reason"][:10]) for row in done.failed()] == [(f"{site.url}/wrong", "form loop:")]


def test_each_start_url_is_read_and_links_that_are_merged_are_counted(run, serve):
    links = "".join(f'<a href="{path}">On</a>' for path in ("/", "/t?utm_source=a", "/t?utm_source=b", "/old", "/back"))
    pages = {"/": f"<p>front</p>{links}", "/page": "<p>page</p>", "/t": "<p>tracked</p>", "/e": "<p>e</p>"}
    pages |= {"/a": redirect("/page"), "/b": redirect("/page", 301), "/old": redirect("/t"), "/back": redirect("/")}
    site = serve(lambda hit: pages.get(hit.path.partition("?")[0]))
    starts = ("/", "/a", "/b", "/e?utm_source=a", "/e?utm_source=b")
    done = run("forms", start_urls=",".join(site.url + path for path in starts))
    assert Counter(item["text"] for item in done.items()) == {"front": 2, "page": 2, "e": 2, "tracked": 1}, done.output
    assert "2 requests led to a known page" in done.output
    assert f"{site.url}/t?utm_source=b is a known address" in (done.out / "crawl.log").read_text()


def test_a_download_outside_the_queue_follows_redirects_within_every_rule(run, serve):
    def echo(hit):
        return f"{hit.method} {'with' if 'Authorization' in hit.headers else 'without'} login"

    named, unnamed = serve({"/echo": echo}), serve({"/echo": echo})
    hops = {"/near": "/echo", "/bare": "/echo", "/far": f"{named.url}/echo", "/private": f"{unnamed.url}/echo"}
    hops |= {"/hidden": "/secret", "/ring": "/ring", "/form": "/echo", "/last": "/echo"}
    pages = {"/": " ".join(hops), "/echo": echo, "/robots.txt": "User-agent: *\nDisallow: /secret"}
    site = serve(pages | {path: redirect(target) for path, target in hops.items()})
    done = run("inline", {"TRUSTED_HOSTS": named.url}, start_urls=site.url, max_pages=12)
    assert {item["path"]: item["got"] for item in done.items()} == {
        "/near": "200 GET with login",
        "/bare": "302 ",
        "/far": "200 GET without login",
        "/private": "Refused",
        "/hidden": "Disallowed",
        "/ring": "Unusable",
        "/form": "200 GET with login",
        "/last": "BudgetSpent",
    }, done.output
    assert (len(site.log) + len(named.log), unnamed.hits, "/secret" in site.log) == (12, [], False)


def test_a_response_tells_of_its_redirects(run, serve):
    pages = {"/a": redirect("/b", 301), "/b": '<meta http-equiv="refresh" content="0; url=/c">'}
    site = serve(pages | {"/c": redirect("/d", 307), "/d": '<a href="/e">On</a>', "/e": "End"})
    done = run("redirected", start_urls=f"{site.url}/a")
    told = {"urls": [f"{site.url}/{name}" for name in "abc"], "reasons": [301, "meta refresh", 307], "times": 3}
    assert done.items() == [told, told, {"reasons": None}], done.output


def test_a_pipeline_s_error_costs_one_item_and_a_feed_has_the_declared_fields(run, serve, tmp_path):
    site = serve({"/": '<p>a</p><p>bad</p><p>b</p><a href="/lone">On</a>', "/lone": "<p>bad</p>"})
    done = run("sales", start_urls=site.url)
    assert [item["name"] for item in done.items()] == ["a", "b"], done.output
    assert [row["url"] for row in done.failed()] == [f"{site.url}/", f"{site.url}/lone"]
    assert all("ValueError: no price" in row["reason"] and "'bad'" in row["reason"] for row in done.failed())
    (tmp_path / "mended").touch()
    done = run("sales", start_urls=site.url, flags=["-O", "sales.csv"])
    rows = (tmp_path / "sales.csv").read_text().split()
    assert rows == ["day,name,note", "02.01.2020,a,", "02.01.2020,b,", "02.01.2020,bad,"]
    assert [row["url"] for row in done.failed()] == [f"{site.url}/"]


def test_start_may_fail_and_may_leave_out_what_is_done(run, serve, tmp_path):
    site = serve({"/": "Text"})
    (tmp_path / "rows").write_text("0 1 2 oops 3")
    done = run("listed", site=site.url)
    assert (done.code, sorted(item["row"] for item in done.items())) == (1, [0, 1, 2]), done.output
    assert "the spider's start() raised ValueError" in done.output
    assert "closed as start_error." in done.output
    (tmp_path / "rows").write_text("3 2 4 5 5")
    done = run("listed", site=site.url, max_pages=5)
    assert (done.code, "closed as max_pages." in done.output, "budget of 5 requests" in done.output) == (0, True, True)
    done = run("listed", site=site.url)
    assert (done.code, sorted(item["row"] for item in done.items())) == (0, [0, 1, 2, 3, 4, 5, 5])


def test_closed_is_told_the_reason_of_close_spider(run, serve):
    site = serve({"/": "Text"})
    done = run("banned", start_urls=site.url)
    assert (done.items(), "closed as banned." in done.output) == ([{"last": f"{site.url}/gone"}], True), done.output


def callback(self, response):
    return {}


def generator(self):
    yield


@pytest.mark.parametrize(
    ("name", "method"),
    [*((name, callback) for name in ("choose", "scope_for", "share_done", "item_key")), ("finish", generator)],
)
def test_a_callback_with_the_name_of_a_hook_is_refused(name, method):
    with pytest.raises(InputError, match=f"Mine.{name} has a name"):
        refuse_clashes(type("Mine", (ForageSpider,), {name: method})("mine"))


def test_hooks_may_be_overridden_and_callbacks_may_have_names_that_only_tasks_use():
    members = {"item_key": staticmethod(lambda row: row["id"]), "scope_for": lambda self, _task: None}
    assert refuse_clashes(type("Mine", (ForageSpider,), members | {"failed": callback})("mine")) is None


def test_a_spider_s_value_under_one_of_our_meta_keys_is_refused_and_ours_is_left_behind():
    with pytest.raises(ForageError, match=r"meta\['cache_key'\] has a name"):
        refuse_taken_keys(Request("http://127.0.0.1/", meta={"cache_key": "mine"}))
    passed_on = Request("http://127.0.0.1/", meta={VISIT: object(), "cache_confirmed": 1.0, "page": 2})
    refuse_taken_keys(passed_on)
    assert without_download_keys(passed_on.meta) == {"page": 2}
