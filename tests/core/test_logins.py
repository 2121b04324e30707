import gzip
import json
from base64 import b64encode

import pytest
from scrapy.settings import Settings

from crawlers.core.guard import AddressGuard
from crawlers.core.used_logins import passwords
from crawlers.errors import InputError
from crawlers.inputs.logins import SiteHeader, read_cookies, read_site_headers
from tests.catalog.pages import links
from tests.support.server import Reply, redirect

COOKIE = "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tSECRET-of-the-file"


def everything_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return b"".join(gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files)


@pytest.mark.parametrize("is_own_spider", [False, True])
def test_a_login_goes_to_its_site_and_nowhere_else(serve, crawl, plain, tmp_path, is_own_spider):
    other = serve(lambda hit: Reply("<p>Another reef</p>"))

    def members(hit):
        if hit.path == "/away":
            return redirect(f"{other.url}/landing")
        if hit.headers["If-None-Match"]:
            return Reply(status=304)
        if "SECRET" not in hit.headers.get("Cookie", ""):
            return Reply("<p>Log in to see the reef</p>")
        headers = {"ETag": '"1"', "Set-Cookie": "session=SECRET-renewed; Path=/", "X-Seen": hit.headers["X-Key"]}
        return Reply(f"<p>The members' reef {hit.path}</p>{links('/next', '/away', other.url)}", headers=headers)

    def start(out, **settings):
        settings |= {"TRUSTED_HOSTS": other.url, "WARC_OUTPUT": True, "COOKIES_DEBUG": True, "LOG_LEVEL": "DEBUG"}
        if is_own_spider:
            return plain(site.url, out=out, settings=settings)
        return crawl("RelevanceSpider", start_urls=site.url, keywords="reef", scope="web", out=out, settings=settings)

    site = serve(members)
    (tmp_path / "cookies.txt").write_text(f"# Netscape HTTP Cookie File\n{COOKIE}\n")
    run = start(
        "in",
        COOKIES_FILE="cookies.txt",
        SITE_HEADERS=f"{site.url} X-Key: SECRET-of-the-site\nunused.test X-Key: SECRET-unused",
        DEFAULT_REQUEST_HEADERS=json.dumps({"Authorization": "Bearer SECRET-default", "Accept-Language": "fr"}),
    )
    sent = next(hit.headers for hit in site.hits if hit.path == "/next")
    assert (sent["Cookie"], sent["X-Key"]) == ("session=SECRET-renewed", "SECRET-of-the-site"), run.output
    assert sent["Authorization"] == "Bearer SECRET-default"
    assert "/landing" in other.log
    assert all("SECRET" not in str(hit.headers) and hit.headers["Accept-Language"] == "fr" for hit in other.hits)
    assert b"SECRET" not in everything_in(run.out) + everything_in(tmp_path / "cache") + run.output.encode()
    assert b"members" not in everything_in(tmp_path / "cache")
    assert "SITE_HEADERS was not used for unused.test" in run.output and "COOKIES_FILE" not in run.output
    assert b"members" not in everything_in(start("out").out)


@pytest.mark.parametrize(
    "text", [COOKIE, f"\ufeff# Cookies\r\n\r\n{COOKIE}\r\n", COOKIE.replace("\t", "    "), COOKIE.replace("\t0", "\t")]
)
def test_cookie_files_as_they_are_saved(tmp_path, text):
    (path := tmp_path / "cookies.txt").write_text(f"{text}\n.old.test\tTRUE\t/\tTRUE\t1000.5\tgone\t\n")
    assert [(each.name, each.value) for each in read_cookies(str(path))] == [("session", "SECRET-of-the-file")]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('a.test\tTRUE\t/\tFALSE\t0\tid\t"a,b"', '"a,b"'),
        ('a.test\tTRUE\t/\tFALSE\t0\tid\t""', '""'),
        ('a.test\tTRUE\t/\tFALSE\t0\tid\t{"a":""}', '{"a":""}'),
        ('a.test\ttrue\t/\tfalse\t9.8E+09\tid\t"ab"', '"ab"'),
        ('# Cookies\t\t\t\t\t\t\na.test\tTRUE\t/\tFALSE\t0\tid\t"a,b"', "a,b"),
        ('a.test\tTRUE\t/\tFALSE\t0\tid\t"{""a"":1}"', '{"a":1}'),
        ('"# Cookies, all"\n"#HttpOnly_a.test"\tTRUE\t"/"\tFALSE\t0\t"id"\t"ab"', "ab"),
        ('"a.test"\t"TRUE"\t"/"\t"FALSE"\t"0"\t"id"\t"""ab"""', '"ab"'),
        ("# Cookies;;;;;;\n;;;;;;\na.test;WAHR;/;FALSCH;9,8E+09;id;a,b", "a,b"),
        ('a.test,TRUE,/,FALSE,"9,800,000,000",id,,', ""),
    ],
)
def test_a_spreadsheets_quotes_go_and_a_cookies_own_stay(tmp_path, text, value):
    (path := tmp_path / "cookies.txt").write_text(text)
    [cookie] = read_cookies(str(path))
    assert (cookie.domain, cookie.path, cookie.secure, cookie.name, cookie.value) == (
        ".a.test",
        "/",
        False,
        "id",
        value,
    )


COOKIE_HEADER = "Domain\tInclude subdomains\tPath\tSecure\tExpires\tName\tValue"


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "top",
    [
        "My cookies",
        "Cookies of a.test, 1/2/2024\t\t\t\t\t\t\n\t\t\t\t\t\t",
        COOKIE_HEADER,
        f"Cookies\nExported:\t2024-01-02\n\n{COOKIE_HEADER}",
    ],
)
def test_a_title_and_a_header_may_stand_above_the_cookies(tmp_path, top, separator):
    (clean := tmp_path / "clean.txt").write_text(COOKIE)
    (saved := tmp_path / "saved.txt").write_text(f"{top}\n{COOKIE}\n".replace("\t", separator))
    assert list(map(vars, read_cookies(str(saved)))) == list(map(vars, read_cookies(str(clean))))


def test_a_header_gives_the_order_of_the_fields(tmp_path):
    (path := tmp_path / "cookies.csv").write_text(
        'value,name,domain,path,expiry,secure,flag,note\n"a,b",id,a.test,/,0,TRUE,FALSE,mine\n'
    )
    [cookie] = read_cookies(str(path))
    assert (cookie.domain, cookie.secure, cookie.name, cookie.value) == ("a.test", True, "id", "a,b")


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize(
    "text",
    [
        ",domain,flag,path,secure,expiry,name,value\n0,a.test,FALSE,/,TRUE,0,id,new",
        "name,value,domain,flag,path,secure,expiry\n#id,old,a.test,FALSE,/,TRUE,0\nid,new,a.test,FALSE,/,TRUE,0",
    ],
)
def test_neither_a_rows_number_nor_a_comment_is_part_of_a_cookie(tmp_path, text, separator):
    (path := tmp_path / "cookies.csv").write_text(text.replace(",", separator))
    assert [(cookie.name, cookie.value) for cookie in read_cookies(str(path))] == [("id", "new")]


def test_a_rounded_expiry_is_the_latest_that_it_can_be(tmp_path):
    (path := tmp_path / "cookies.txt").write_text(COOKIE.replace("\t0", "\t9.8E+09"))
    assert read_cookies(str(path))[0].expires == 9_850_000_000


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_cookies, "session=SECRET", "line 1 is not seven fields"),
        (read_cookies, f"session=SECRET\n{COOKIE}", "line 1 is not seven fields"),
        (read_cookies, f"session\tSECRET\n{COOKIE}", "line 1 is not seven fields"),
        (read_cookies, f"Cookies\na.test TRUE / id SECRET\n{COOKIE}", "line 2 is not seven fields"),
        (read_cookies, f"{COOKIE}\nSECRET", "line 2 is not seven fields"),
        (read_cookies, f"{COOKIE_HEADER.replace('Name', 'SECRET')}\n{COOKIE}", "line 1 is neither a cookie nor"),
        (read_cookies, f"{COOKIE_HEADER}\n{COOKIE},b".replace("\t", ","), "line 2 is not seven fields"),
        (read_cookies, f"{COOKIE}\ta note", "line 1 is not seven fields"),
        (read_cookies, '[{"value": "SECRET"}]', "it is JSON"),
        (read_cookies, COOKIE.replace("\t0", "\t1000"), "has expired"),
        (read_cookies, COOKIE.replace("\t0", "\t1/15/2099"), "line 1, the expiry"),
        (read_cookies, f"{COOKIE}\na.test\tTRUE\t/\tTRUE\t0\tid\t1.23457E+18", "line 2 with a rounded number"),
        (read_cookies, 'a.test\tTRUE\t/\tTRUE\t0\t"i\td"\tSECRET', "line 1 has a tab inside"),
        (read_cookies, 'a.test\tTRUE\t/\tTRUE\t0\t"i\td"', "line 1 has a tab inside"),
        (read_cookies, 'a.test,TRUE,/,TRUE,0,"i\td",SECRET', "line 1 has a tab inside"),
        (read_site_headers, "Authorization: Bearer SECRET", "line 1 of"),
        (read_site_headers, "co.uk Authorization: SECRET", "one site's host name"),
        (read_site_headers, '{"Authorization": "SECRET"}', "name the site too"),
        (read_site_headers, '{"a.test": {"X": "SECRET\\nY: b"}}', "no header may have"),
    ],
)
def test_a_mistake_is_named_without_the_secret(tmp_path, read, text, cause):
    (path := tmp_path / "login.txt").write_text(text)
    with pytest.raises(InputError, match=cause) as caught:
        read(str(path))
    assert "SECRET" not in str(caught.value).replace(str(path), "")


def test_a_header_keeps_to_its_host_and_to_https():
    [header] = read_site_headers("example.org x-key: a: b")
    assert header == SiteHeader("example.org", True, "X-Key", "a: b")
    assert all(map(header.is_for, ["https://example.org/", "https://www.example.org/"]))
    others = ["http://example.org/", "https://anexample.org/", "https://example.org:8443/", "https://example.org.test/"]
    assert not any(map(header.is_for, others))


def members_only(hit):
    is_member = any(secret in str(hit.headers) for secret in ("SECRET", b64encode(b"ann:SECRET").decode()))
    return Reply(f"<p>Members</p>{links('/a', '/b', '/c')}" if is_member else "<p>Log in</p>")


@pytest.mark.parametrize(
    ("login", "advice"),
    [
        ({"COOKIES_FILE": "cookies.txt"}, "Give unexpired cookies for 127.0.0.1 in COOKIES_FILE."),
        ({"SITE_HEADERS": "HOST X-Key: SECRET"}, "Give the header X-Key for HOST in SITE_HEADERS."),
        ({"DEFAULT_REQUEST_HEADERS": '{"X-Key": "SECRET"}'}, "Give the header X-Key in DEFAULT_REQUEST_HEADERS."),
        ({"TRUSTED_HOSTS": "http://ann:SECRET@HOST"}, "Give the password for http://HOST in its URL."),
    ],
)
def test_a_crawl_does_not_go_on_without_its_login(serve, plain, tmp_path, login, advice):
    site = serve(members_only)
    (tmp_path / "cookies.txt").write_text(COOKIE)
    host = site.url.removeprefix("http://")
    login = {name: value.replace("HOST", host) for name, value in login.items()}
    plain(site.url, max_pages=2, settings=login)
    site.hits.clear()
    refused = plain(site.url)
    assert (refused.code, site.hits) == (2, []), refused.output
    assert advice.replace("HOST", host) in refused.output and "FORGET_LOGINS" in refused.output
    run = plain(site.url, settings=login)
    assert ["Members" in item["body"] for item in run.items()] == [True] * 4
    assert b"SECRET" not in everything_in(run.out)


def test_a_refresh_needs_the_login_until_it_is_forgotten(serve, plain, tmp_path):
    site = serve(members_only)
    (tmp_path / "cookies.txt").write_text(COOKIE)
    (tmp_path / "others.txt").write_text(COOKIE.replace("127.0.0.1", "other.test"))
    unused = {"SITE_HEADERS": "unused.test X-Key: a"}
    plain(site.url, settings={"COOKIES_FILE": "cookies.txt"} | unused)
    refused = plain(site.url, refresh=1, settings={"COOKIES_FILE": "others.txt"})
    assert refused.code == 2 and "SITE_HEADERS" not in refused.output
    assert plain(site.url, settings={"FORGET_LOGINS": 1}).code == 0
    assert "already finished" in plain(site.url).output


def test_a_worker_does_not_join_without_the_login(serve, plain, redis_server):
    site, shared = serve(members_only), {"REDIS_URL": redis_server.url}
    login = shared | {"SITE_HEADERS": f"{site.url} X-Key: SECRET"}
    plain(site.url, max_pages=2, settings=login)
    refused = plain(site.url, out="other", settings=shared)
    assert refused.code == 2 and "the shared crawl has used a login" in refused.output
    assert ["Members" in item["body"] for item in plain(site.url, out="other", settings=login).items()] == [True] * 2


def test_a_masked_password_is_not_sent(serve, plain):
    site = serve(members_only)
    run = plain(site.url.replace("//", "//ann:***@"))
    assert (run.code, site.hits) == (2, []) and "put the real one back" in run.output


def test_scrapys_basic_authentication_counts_as_a_login():
    settings = Settings({"HTTPAUTH_USER": "ann", "HTTPAUTH_PASS": "SECRET"})
    named = sorted(map(str, passwords(settings, AddressGuard(settings))))
    assert named == ["the password in HTTPAUTH_PASS", "the user in HTTPAUTH_USER"]
