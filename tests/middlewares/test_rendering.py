import json
import select
import socket
import threading
from collections import Counter

import pytest
from scrapy.settings import Settings

from crawlers.errors import InputError
from crawlers.middlewares.browser.long_polls import LongPolls, OpenRequest
from crawlers.middlewares.browser.look import Look
from crawlers.middlewares.browser.polls import PageRequest, Polls
from crawlers.middlewares.browser.responses import LatestResponses
from crawlers.middlewares.render import check_installed
from tests.catalog.pages import links, product
from tests.support.server import Reply, redirect
from tests.support.shared import missing

APP = """fetch("/api" + location.pathname, {method: "POST", body: "ask"}).then(answer => answer.text()).then(text =>
  setTimeout(() => document.head.append(
    Object.assign(document.createElement("script"), {type: "application/ld+json", text})), 600))"""


@pytest.fixture(autouse=True)
def _browser():
    try:
        check_installed(Settings())
    except InputError as error:
        missing(str(error))


def script(text):
    return Reply(text, content_type="text/javascript")


def scripted_shop(*names):
    pages = {"/app.js": redirect("/app-1.js"), "/app-1.js": script(APP)}
    for name in names:
        html = '<link rel="stylesheet" href="/a.css"><img src="/a.png"><script src="/app.js"></script>'
        pages[f"/{name}"] = Reply(html.encode("latin-1"), content_type="text/html; charset=latin-1")
        pages[f"/api/{name}"] = json.dumps({"@context": "https://schema.org", **product(f"Möbel {name}")})
    return pages


def test_a_seeds_webkit_column(serve, crawl, tmp_path):
    front = f"<body><script>document.body.innerHTML = `{links('/one', '/old', '/gone')}`</script>"
    others = {
        "/": front,
        "/old": '<script>location = "/two"</script>',
    }
    shop, plain = serve(scripted_shop("one", "two") | others), serve(scripted_shop("one"))
    (tmp_path / "seeds.csv").write_text(f"url,webkit\n{shop.url},1\n{plain.url}/one,0\n")
    run = crawl("ProductSpider", seeds="seeds.csv")
    found = {item["url"]: item["title"] for item in run.items()}
    assert found == {f"{shop.url}/one": "Möbel one", f"{shop.url}/two": "Möbel two"}, run.output
    assert Counter(shop.log) == Counter([*shop.pages, "/gone"])
    assert f"with {len(shop.log) + 1} requests" in run.output
    assert all(hit.headers["User-Agent"].startswith("Forage") for hit in shop.hits)
    assert {hit.body for hit in shop.hits if hit.method == "POST"} == {b"ask"}
    assert plain.log == ["/one"]
    assert sorted(row["reason"].partition(":")[0] for row in run.failed()) == ["HTTP 404 Not Found"]


def test_the_guard_covers_all_that_a_page_can_ask_for(serve, crawl):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        inner = f"127.0.0.1:{tcp.getsockname()[1]}"
        other = serve({"/private": "private", "/open": Reply("open", headers={"Access-Control-Allow-Origin": "*"})})
        page = f"""<link rel="prefetch" href="//{inner}/a"><link rel="preconnect" href="//{inner}">
        <link rel="stylesheet" href="//{inner}/b"><img src="//{inner}/c"><iframe src="//{inner}/d"></iframe>
        <script src="//{inner}/e"></script><script src="/hop"></script><script src="/forbidden.js"></script><script>
        fetch("//{inner}/f"); new WebSocket("ws://{inner}/g"); new EventSource("//{inner}/h");
        navigator.sendBeacon("//{inner}/i"); open("//{inner}/j"); new Worker("/worker.js");
        navigator.serviceWorker.register("/worker.js");
        new SharedWorker(URL.createObjectURL(new Blob(['fetch("http://{inner}/k")'])));
        const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.1:{udp.getsockname()[1]}"}},
          {{urls: "turn:{inner}?transport=tcp", username: "a", credential: "b"}}]}});
        peer.createDataChannel("a"); peer.setLocalDescription();
        const read = url => fetch(url).then(answer => answer.text(), () => "refused");
        Promise.all(["{other.url}/open", "{other.url}/private", "/to-private"].map(read)).then(texts =>
          setTimeout(() => document.body.innerHTML = "<h1>Post</h1><p>" + texts.join(" "), 1500));
        </script>"""
        site = serve(
            {
                "/robots.txt": Reply("User-agent: *\nDisallow: /forbidden.js", content_type="text/plain"),
                "/post": page,
                "/leaves": f'<script>location = "//{inner}/l"</script>',
                "/hop": redirect(f"http://{inner}/m"),
                "/to-private": redirect(f"{other.url}/private"),
                "/worker.js": script(f'fetch("http://{inner}/n"); new WebSocket("ws://{inner}/o")'),
            }
        )
        options = {"settings": {"TRUSTED_HOSTS": other.url}, "env": {"NAMED_HOSTS_ONLY": 0}}
        run = crawl("BlogSpider", start_urls=f"{site.url}/post {site.url}/leaves", render=1, listings=1, **options)
        assert [item["text"] for item in run.items()] == ["open refused refused"], run.output
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert "/forbidden.js" not in site.log
    failed = {row["url"]: row["reason"] for row in run.failed()}
    for url in (f"http://{inner}/e", f"http://{inner}/f", f"{site.url}/hop", f"{site.url}/leaves"):
        assert "local address refused" in failed[url]


def test_any_spider_renders_and_the_proxy_and_budget_hold(serve, crawl):
    shop, pages = serve(), scripted_shop("one")
    pages["/map.xml"] = Reply(f"<urlset><url><loc>{shop.url}/one</loc></url></urlset>", content_type="text/xml")
    proxy = serve(lambda hit: pages.get(hit.path.removeprefix(shop.url)))
    options = {"sitemap_urls": f"{shop.url}/map.xml", "render": 1, "env": {"PROXIES": proxy.url}}
    short = crawl("JsonldSpider", max_pages=3, **options)
    assert not short.items()
    assert sum("robots" not in path for path in proxy.log) == 3
    run = crawl("JsonldSpider", **options)
    assert ["Möbel one" in json.dumps(item["jsonld"], ensure_ascii=False) for item in run.items()] == [True], run.output
    assert not shop.hits


def test_a_page_that_never_settles(serve, crawl):
    over = threading.Event()
    pages = {"/loop": "<script>while (true);</script>", "/slow.js": lambda hit: over.wait(100) and None}
    site = serve(pages | {"/waits": '<script src="/slow.js"></script><h1>Post</h1><p>Text</p>'})
    settings = {"RENDER_TIMEOUT": 3, "RENDER_PAGES": 1}
    run = crawl("BlogSpider", start_urls=f"{site.url}/loop {site.url}/waits", render=1, listings=1, settings=settings)
    over.set()
    assert [item["text"] for item in run.items()] == ["Text"], run.output
    assert {row["url"]: row["reason"].partition(":")[0] for row in run.failed()} == {
        f"{site.url}/loop": "render timed out",
        f"{site.url}/waits": "rendered in part",
        f"{site.url}/slow.js": "not loaded for rendering",
    }


def test_a_missing_browser_is_named_before_any_request(serve, crawl):
    site = serve()
    run = crawl("BlogSpider", start_urls=site.url, render=1, settings={"CHROMIUM_PATH": "absent-browser"})
    assert (run.code, site.hits) == (2, [])
    assert run.output.strip().endswith("CHROMIUM_PATH: there is no program absent-browser")


ROUTER = """<nav><a href="#/reefs">Reefs</a> <a href="#top">Top</a></nav><main></main><script>
const main = document.querySelector("main"), words = name => `<p>The reef ${name} is ${name.repeat(9)}.</p>`;
if (location.hash == "#/reefs") {
  main.innerHTML = "<b slot=a>slotted</b><p slot=a>A <x-tip>word</x-tip> with a tip.</p>";
  main.querySelector("x-tip").attachShadow({mode: "open"}).innerHTML = "<div class=tip><slot></slot></div>";
  main.attachShadow({mode: "open"}).innerHTML = `${words("shadowy")}<slot name=a></slot><a href="/in-shadow">reef</a>`;
} else {
  main.innerHTML = `${words(location.hash)}<ul></ul><div id=end>.</div>`;
  let batch = 0;
  if (location.hash) new IntersectionObserver(([end]) => end.isIntersecting && batch < 3 && fetch(`/batch/${++batch}`)
    .then(answer => answer.text()).then(html => main.querySelector("ul").innerHTML = html)).observe(end);
}</script>"""


def test_routes_shadow_roots_and_scrolling(serve, crawl):
    pages = {f"/batch/{n}": f'<li><a href="/found/{n}">reef</a>' for n in (1, 2, 3)} | {"/": ROUTER}
    site = serve(pages)
    run = crawl("RelevanceSpider", start_urls=f"{site.url}/#/feed", keywords="reef", render=1)
    html = {item["url"].removeprefix(site.url): item["raw_content"] for item in run.items()}
    assert {"/#/feed", "/#/reefs"} <= set(html) <= {"/#/feed", "/#/reefs", "/"}, run.output
    assert '<slot name="a"><b slot="a">slotted</b><p slot="a">' in html["/#/reefs"]
    assert '<x-tip><span class="tip"> <slot>word</slot> </span></x-tip> with a tip.</p></slot>' in html["/#/reefs"]
    assert "padding-top" not in html["/#/feed"].partition("<script")[0]
    assert {"/in-shadow", "/found/1", "/found/2", "/found/3"} <= set(site.log)
    assert "shell" not in run.output


def test_links_that_the_next_batch_replaces_at_once_are_kept(serve, crawl):
    page = """<p>The reef has many fish.</p><ul></ul><script>addEventListener("scroll", async () => {
      const show = html => document.querySelector("ul").innerHTML = html;
      show(await (await fetch("/batch/1")).text());
      for (const [url, isAsync] of [["/batch/2", false], ["/batch/3", true]]) {
        const request = Object.assign(new XMLHttpRequest(), {onload: () => show(request.response)});
        request.open("GET", url, isAsync);
        request.send();
      }
    }, {once: true})</script>"""
    site = serve({f"/batch/{n}": f'<li><a href="/found/{n}">reef</a>' for n in (1, 2, 3)} | {"/": page})
    run = crawl("RelevanceSpider", start_urls=site.url, keywords="reef", render=1)
    assert {"/found/1", "/found/2", "/found/3"} <= set(site.log), run.output
    assert "rendered in part" not in str(run.failed())


def test_a_page_may_give_its_own_responses_a_url(serve, crawl):
    page = """<body><script>class Located extends Response { get url() { return this.headers.get("location"); } }
      const plain = Object.defineProperty(new Response("fish"), "url", {value: new URL(location)});
      Promise.all([new Located("reef").text(), plain.text()]).then(words => document.body.innerHTML = words)</script>"""
    run = crawl("RelevanceSpider", start_urls=serve({"/": page}).url, keywords="reef", render=1)
    assert ["<body>reef,fish</body>" in item["raw_content"] for item in run.items()] == [True], run.output


RESTLESS = {
    "reopened": """const request = new XMLHttpRequest();
      for (const url of ["/ping?a", "/ping?b"]) { request.open("GET", url); request.send(); }
      request.open("GET", "/never-sent"); new Response(new ReadableStream()).text()""",
    "polls": """(async function poll() {
      await (await fetch(`/ping?_=${Date.now()}`)).text(); setTimeout(poll, 200); })()""",
    "ticks": """setInterval(() => document.querySelector("b").innerHTML = `<a href="#${Math.random()}">ad</a>`, 100)""",
}


def test_what_never_ends_does_not_hold_a_page_up(serve, crawl):
    page = """<p>The reef has many fish.</p><b></b><ul></ul><script>addEventListener("scroll", () =>
      document.querySelector("ul").innerHTML = `<a href="/found${location.pathname}">reef</a>`, {once: true});"""
    pages = {f"/{name}": f"{page}{code}</script>" for name, code in RESTLESS.items()}
    site = serve(lambda hit: f"{len(site.hits)} viewers" if hit.path.startswith("/ping") else pages.get(hit.path))
    starts = " ".join(site.url + path for path in pages)
    run = crawl("RelevanceSpider", start_urls=starts, keywords="reef", render=1, settings={"RENDER_WAIT": 0.4})
    assert {row["url"]: row["reason"].partition(":")[0] for row in run.failed()} == {
        f"{site.url}/found/{name}": "HTTP 404 Not Found" for name in RESTLESS
    }, run.output


@pytest.mark.parametrize(
    ("url", "answers", "is_prompted", "is_poll"),
    [
        ("/ping?_=170000000000{}", ["9 viewers", "10 viewers", "8 viewers"], False, True),
        ("/ping?r=0.123456789{}", ["", "", ""], False, True),
        ("/list?page={}", ["item 1", "item 2", "item 3"], False, False),
        ("/list?before=170000000{}", ["cod", "eel", "ray"], False, False),
        ("/next", ["item 1", "item 2", "item 3"], True, False),
        ("/news", ["none", "none", "none", "a storm"], False, False),
        ("/job", ["busy"] * 4, False, False),
        ("/job", ['{"progress": 10}', '{"progress": 20}', '{"progress": 30}'], False, False),
        ("/job", ['{"ready": false}'] * 4, False, False),
    ],
)
def test_what_is_a_poll(url, answers, is_prompted, is_poll):
    polls = Polls()
    for number, answer in enumerate(answers):
        if is_prompted:
            polls.prompt()
        polls.note(PageRequest.of(url.format(number)), answer.encode())
    assert (PageRequest.of(url.format(9)) in polls, polls.has_url(url.format(9))) == (is_poll, is_poll)


def test_a_request_that_is_only_accepted_is_no_poll():
    polls, asked = Polls(), PageRequest.of("/job")
    for _ in range(4):
        polls.note(asked, b"", 202)
    assert asked not in polls


NAMES = ["Cod", "Eel & elver", "Ray", "Möbelfisch", "Sole"]
FISH = "".join(f"<li><b>{name.replace('&', '&amp;')}</b> 12</li>" for name in NAMES)
ROWS = [{"name": name, "count": 12} for name in NAMES]


@pytest.mark.parametrize(
    ("response", "is_read", "is_asking"),
    [
        ("{}", True, True),
        ("", True, True),
        ('{"ok": true}', True, True),
        ("{}", False, False),
        ("pong", True, False),
        (FISH, True, False),
        (json.dumps({"html": FISH}), True, False),
        (json.dumps({"rows": ROWS}), True, False),
        (json.dumps({"rows": ROWS[:4]}), True, True),
        (json.dumps({"rows": ROWS, "complete": False}), True, True),
        (json.dumps({"sources": ROWS, "results": []}), True, True),
        (json.dumps(dict(zip("abcde", NAMES, strict=True))), True, True),
        (json.dumps([f"Unshown {name}" for name in NAMES]), True, True),
        pytest.param("[" * 50_000, True, True, id="nested too deeply"),
    ],
)
def test_which_polls_may_yet_bring_content(response, is_read, is_asking):
    latest, look = LatestResponses(patience=15), Look(text=" ".join(NAMES), unread=[] if is_read else ["/poll"])
    for now in (1, 16):
        latest.note(PageRequest.of("/poll?a=b"), response.encode(), now)
    assert (latest.asked_for_content_at(look, ["/poll?a=b"], 20) == 20) == is_asking
    assert (latest.got_no_data_at(look, [], 20) == 16) == (response == "{}" and is_read)


def test_a_list_that_has_just_grown_may_grow_again():
    latest, look = LatestResponses(patience=15), Look(text=" ".join(NAMES))
    for now, response in [(1, FISH), (16, FISH), (17, f"{FISH}<li>Dab"), (31, f"{FISH}<li>Dab")]:
        latest.note(PageRequest.of("/poll"), response.encode(), now)
    assert latest.asked_for_content_at(look, [], 40) == 31


SIGNALR = {"x-signalr-user-agent": "Microsoft SignalR/8.0"}


@pytest.mark.parametrize(
    ("url", "body", "headers", "is_channel"),
    [
        ("/hub?id=0r9G0HnZIRxA0Gkoy1SJlw&_=1798951278191", None, SIGNALR, True),
        ("/hub/negotiate?negotiateVersion=1", None, SIGNALR, False),
        ("/signalr/poll?transport=longPolling&clientProtocol=2.1", None, {}, True),
        ("/echo/671/njlomk4j/xhr?t=1798951268979", None, {}, True),
        ("/catalogue/xhr?page=2", None, {}, False),
        ("/push/connect", b'[{"id":"3","channel":"/meta/connect","connectionType":"long-polling"}]', {}, True),
        ("/faye", b"message=%5B%7B%22channel%22%3A%22%2Fmeta%2Fconnect%22%7D%5D", {}, True),
        ("/faye", b'[{"channel":"/meta/subscribe"}]', {}, False),
        ("/message-bus/6f1c0a4e9b2d4c7f8a3e5d1b0c9f7a2e/poll?dlp=t", b"/news=-1", {}, True),
    ],
)
def test_long_polls_of_known_kinds(url, body, headers, is_channel):
    polls, asked = Polls(), PageRequest.of(url, body, headers)
    polls.add(asked)
    assert asked.is_channel == is_channel
    assert polls.has_url(url) or not is_channel


def test_a_page_has_time_to_show_the_data_that_follows_empty_responses():
    latest, url = LatestResponses(patience=15), "http://a.test/job"
    for now, body in enumerate([b"{}", b"{}", b'{"html": "Done"}', b'{"html": "Done"}']):
        latest.note(PageRequest.of(url), body, now)
    assert (latest.got_no_data_at(Look(), [], 4), latest.got_no_data_at(Look(), [url], 4)) == (2, 4)
    assert latest.got_no_data_at(Look(), [url], 20) < 0


def test_a_page_is_waited_for_until_it_has_its_content_and_no_longer(serve, crawl):
    text, over, asked = "<p>The reef has many fish.</p>" * 12, threading.Event(), Counter()

    def polling(then):
        return f"""<script>const timer = setInterval(async () => {{
          const {{html}} = await (await fetch(`/job${{location.pathname}}`)).json();
          if (html) {{ clearInterval(timer); {then} }} }}, 250)</script>"""

    def answer(hit):
        asked[hit.path] += 1
        if hit.path.startswith("/job"):
            unready = {} if hit.path in ("/job/spins", "/job/short") else {"s": 0}
            return json.dumps({"html": f"{text}<p>Done</p>"} if asked[hit.path] > 10 else unready)
        return over.wait(100) and None if hit.path.startswith("/io") else pages.get(hit.path)

    fills = polling("document.body.innerHTML = html")
    starts = {
        "/shell": f"<p>Riff wird erstellt</p>{fills}",
        "/spins": f"{text}<i class=spinner></i>{fills}",
        "/short": f"{text}{fills}",
        "/leaves": polling('location = "/result"'),
        "/streams": '<p>reef</p><script>const events = new EventSource("/events");'
        "events.onmessage = alert; events.onerror = () => events.onmessage = null</script>",
        "/socket": """<p>reef</p><p>Done</p><script>new WebSocket("/presence").onclose = () => {};
          new WebSocket("/", "vite-hmr").addEventListener("message", alert)</script>""",
        "/live": """<p>reef</p><i class=spinner></i><ul></ul><p>Done</p><script>setInterval(async () =>
          document.querySelector("ul").innerHTML = await (await fetch("/fish")).text(), 250)</script>""",
        "/holds": f'{text}<script>fetch("/io?transport=polling")</script><p>Done</p>',
        "/beats": '<p>reef</p><p>Done</p><script>setInterval(() => fetch("/unread"), 1000)</script>',
        "/adorned": f"""{text}<img class=loading><progress value=3 max=9></progress><p class=spinach>Leaves</p>
          <div class=ad-slot><i class=spinner aria-busy=true></i></div><i class=spinner style=visibility:hidden></i>
          <script>setInterval(async () => (await fetch("/unread")).json(), 1000)</script><p>Done</p>""",
    }
    pages = starts | {"/result": f"{text}<p>Done</p>", "/fish": FISH, "/unread": '{"unread": 0}'}
    site = serve(answer)
    settings = {"RENDER_WAIT": 0.4, "RENDER_PAGES": 5, "CONCURRENT_REQUESTS_PER_DOMAIN": 8}
    urls = " ".join(site.url + path for path in starts)
    run = crawl("RelevanceSpider", start_urls=urls, keywords="reef", render=1, settings=settings)
    over.set()
    done = {item["url"].removeprefix(site.url) for item in run.items() if "<p>Done</p>" in item["raw_content"]}
    assert done == {"/shell", "/spins", "/short", "/result", "/holds", "/beats", "/adorned", "/socket", "/live"}, (
        run.output
    )
    assert f"{site.url}/live was read in spite of its spinner" in run.output
    failed = {row["url"].removeprefix(site.url): row["reason"] for row in run.failed()}
    assert set(failed) == {"/streams"}
    assert "event stream" in failed["/streams"]


def test_a_request_that_starts_as_a_complete_page_is_read_does_not_fail(serve, crawl):
    """A timer may fire at any moment. Here the last look at the page stands in for it."""
    over = threading.Event()
    page = (
        """<p>The reef has many fish.</p>""" * 12
        + """<script>const style = getComputedStyle;
      getComputedStyle = node => {
        getComputedStyle = style;
        fetch("/unread").catch(() => document.body.innerHTML = "The reef is offline.");
        for (const end = Date.now() + 300; Date.now() < end;);
        return style(node);
      }</script>"""
    )
    site = serve({"/": page, "/unread": lambda hit: over.wait(100) and None})
    run = crawl("RelevanceSpider", start_urls=site.url, keywords="reef", render=1)
    over.set()
    assert (["many fish" in item["raw_content"] for item in run.items()], run.failed()) == ([True], []), run.output


def test_each_page_that_did_without_a_long_poll_is_named(serve, crawl):
    over, page = threading.Event(), "<p>The reef has many fish.</p>" * 12 + '<script>fetch("/held")</script>'
    site = serve(lambda hit: over.wait(100) and None if hit.path == "/held" else f"{hit.path}{page}")
    urls, settings = [f"{site.url}/a", f"{site.url}/b"], {"RENDER_WAIT": 0.1, "RENDER_TIMEOUT": 4, "RENDER_PAGES": 1}
    run = crawl("RelevanceSpider", start_urls=" ".join(urls), keywords="reef", render=1, settings=settings)
    over.set()
    assert sorted(row["url"] for row in run.failed() if "/held was taken for a long poll" in row["reason"]) == urls


def test_how_long_an_unanswered_request_is_waited_for():
    long_polls = LongPolls(3)

    def given(url, accept="", sent_at=0, is_needed=False):
        """In seconds, on a page whose time is up after 30."""
        request = OpenRequest(url, PageRequest.of(url, headers={"accept": accept}), is_needed, sent_at)
        return next((now for now in range(60) if long_polls.is_overdue(request, now, is_time_up=now == 30)), None)

    assert [given("/data"), given("/data", sent_at=None), given("/data", is_needed=True)] == [30, None, None]
    assert [given("/socket.io/?EIO=4&transport=polling"), given("/news", "text/event-stream")] == [3, 3]
    long_polls.give_up(OpenRequest("/data", PageRequest.of("/data"), is_needed=False))
    assert [given("/data"), given("/data?page=2")] == [3, 30]


def test_a_load_more_button_is_pressed_until_it_goes(serve, crawl):
    def entry(number):
        return f'<article><h2><a href="/2024/01/post-{number}">Post {number}</a></h2></article>'

    front = f"""<main>{entry(0)}</main><button class="load-more">Load more</button><script>let batch = 0;
    document.querySelector("button").onclick = async ({{target}}) => {{
      document.querySelector("main").innerHTML += await (await fetch(`/batch/${{++batch}}`)).text();
      if (batch == 2) target.remove();
    }}</script>"""
    site = serve({"/": front, "/batch/1": entry(1), "/batch/2": entry(2)})
    run = crawl("BlogSpider", start_urls=site.url, render=1)
    assert {f"/2024/01/post-{number}" for number in range(3)} <= set(site.log), run.output
    assert "/batch/3" not in site.log
