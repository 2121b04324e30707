"""The address guard, certificates, proxies and passwords."""

import asyncio
import base64
import gzip
import ssl

import pytest
import trustme
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from crawlers.core.guard import is_public
from crawlers.core.interruptions import ProxyDown
from crawlers.core.tls import system_trust, why_refused
from crawlers.errors import InputError, Unusable
from crawlers.middlewares.proxies import DEAD_AFTER, ProxyMiddleware
from crawlers.middlewares.proxy_addresses import proxy_for, read_proxies, read_proxy, read_variables
from crawlers.utils.secrets import conceal_in, printable
from tests.core.sites import links, paths, reasons, tree
from tests.support.crawl import free_port
from tests.support.server import RAW, Reply, redirect

PASSWORD = "s3cret/pass@word"


def everything_written(run):
    files = [path for path in run.out.parent.rglob("*") if path.is_file()]
    texts = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files]
    return b"".join([run.output.encode(), *texts])


def test_no_link_or_redirect_leads_to_a_file_or_a_local_address_that_was_not_named(plain, serve, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    hidden, trusted = serve({"/": "hidden"}), serve({"/": "trusted"})
    spellings = [f"http://{host}:{hidden.port}/" for host in ("127.0.0.1", "localhost", "0x7f.1", "[::ffff:127.0.0.1]")]
    file = (tmp_path / "private.txt").as_uri()
    hops = {"/to-file": redirect(file), "/to-port": redirect(f"{hidden.url}/x"), "/robots.txt": redirect(hidden.url)}
    site = serve(hops | {"/": links(file, *spellings, "/to-file", "/to-port", trusted.url)})
    run = plain(site.url, env={"NAMED_HOSTS_ONLY": "", "TRUSTED_HOSTS": trusted.url.removeprefix("http://")})
    assert hidden.hits == []
    assert sorted(item["url"] for item in run.items()) == sorted([f"{site.url}/", f"{trusted.url}/"])
    assert reasons(run, site)["/to-file"].startswith("redirect refused")
    assert sum(row["reason"].startswith("local address refused") for row in run.failed()) == 4


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.0.7", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_local_addresses_are_known_in_every_form(address):
    assert not is_public(address)


def test_public_addresses_pass():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def test_a_certificate_of_unknown_origin_is_refused_and_the_way_to_trust_it_is_named(plain, serve):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    site = serve({"/": "page"}, tls=tls)
    run = plain(site.url)
    assert (run.code, site.hits) == (1, [])
    assert "SSL_CERT_FILE" in run.output and "DOWNLOAD_VERIFY" not in run.output
    assert paths(plain(site.url, settings={"DOWNLOAD_VERIFY_CERTIFICATES": False}), site) == ["/"]


def test_a_file_of_roots_is_used_or_its_fault_is_named(plain, serve, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    site = serve({"/": "page"}, tls=tls)
    (tmp_path / "root.der").write_bytes(ssl.PEM_cert_to_DER_cert(authority.cert_pem.bytes().decode()))
    run = plain(site.url, env={"SSL_CERT_FILE": "absent.pem"})
    assert run.code == 2 and "Error: SSL_CERT_FILE: cannot read absent.pem" in run.output
    assert paths(plain(site.url, env={"SSL_CERT_FILE": "root.der"}), site) == ["/"]


@pytest.mark.parametrize("content", [b"", b"some words", trustme.CA().private_key_pem.bytes()])
def test_a_file_with_no_certificate_is_refused(monkeypatch, tmp_path, content):
    (tmp_path / "roots").write_bytes(content)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots"))
    with pytest.raises(InputError, match="is not a file of certificates"):
        system_trust.__wrapped__()


@pytest.mark.parametrize(
    ("code", "variable", "end"),
    [(20, "", "name it in SSL_CERT_FILE)"), (20, "a.pem", "a.pem, which SSL_CERT_FILE names)"), (10, "", "the cause")],
)
def test_a_refused_certificate_gets_only_advice_that_can_help(monkeypatch, code, variable, end):
    monkeypatch.setenv("SSL_CERT_FILE", variable)
    error = ssl.SSLCertVerificationError()
    error.verify_code, error.verify_message = code, "the cause"
    assert why_refused(error).endswith(end)


def serve_proxy(serve, origin, pages):
    """A proxy that asks for the password, and answers for the origin itself: any hit there went direct."""
    login = "Basic " + base64.b64encode(f"user:{PASSWORD}".encode()).decode()

    def answer(hit):
        allowed = hit.headers["Proxy-Authorization"] == login
        return pages.get(hit.path.removeprefix(origin.url)) if allowed else Reply(status=407)

    return serve(answer)


def test_dead_proxies_are_passed_over_and_their_password_is_written_nowhere(plain, serve):
    origin, pages = serve(), tree(40)
    working = [serve_proxy(serve, origin, pages) for _ in range(2)]
    ports = [free_port(), serve(lambda hit: RAW).port, *(proxy.port for proxy in working)]
    proxies = ",".join(f"http://user:{PASSWORD}@127.0.0.1:{port}" for port in ports)
    run = plain(f"{origin.url}/0", settings={"PROXIES": proxies, "RETRY_BACKOFF": 0.3}, flags=["-L", "DEBUG"])
    assert paths(run, origin) == sorted(pages)
    assert origin.hits == []
    assert all(proxy.hits for proxy in working)
    assert b"s3cret" not in everything_written(run)


@pytest.mark.parametrize("variable", ["PROXIES", "HTTP_PROXY", "all_proxy"])
def test_with_all_proxies_dead_the_crawl_stops_and_nothing_goes_direct(plain, serve, variable):
    origin = serve({"/": "page"})
    dead = [f"http://user:wrong-s3cret@127.0.0.1:{port}" for port in (serve_proxy(serve, origin, {}).port, free_port())]
    run = plain(origin.url, env={variable: " ".join(dead) if variable == "PROXIES" else dead[0]})
    assert (run.code, origin.hits) == (1, [])
    assert "dead, and nothing is sent direct" in run.output
    assert "HTTP 407" in run.output
    assert b"s3cret" not in everything_written(run)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("Proxy.test:8080", "http://proxy.test:8080"),
        ("HTTPS://u:p%40@proxy.test:1/", "https://u:p%40@proxy.test:1"),
        ("proxy.test:8080:u:p@", "http://u:p%40@proxy.test:8080"),
        ("https://proxy.test:8080:u:p%41", "https://u:p%2541@proxy.test:8080"),
        ("http://u@mail.test:p@proxy.test:1", "http://u%40mail.test:p@proxy.test:1"),
        ("http://:p@proxy.test:1", "http://:p@proxy.test:1"),
    ],
)
def test_proxy_addresses_as_people_write_them(text, url):
    assert read_proxy(text, "entry 1").url == url


@pytest.mark.parametrize("text", ["socks5://u:hunter2@proxy.test:1", "u:hunter2@proxy.test:99999", "hunter2"])
def test_a_bad_proxy_address_is_named_by_its_place_alone(text):
    with pytest.raises(InputError, match=r"^entry 1 is") as error:
        read_proxy(text, "entry 1")
    assert "hunter2" not in str(error.value)


def test_a_password_in_a_start_url_goes_to_that_origin_alone(plain, serve):
    other = serve({"/": "page"})
    site = serve({"/": links("/a"), "/a": redirect(other.url)})
    start = site.url.replace("//", "//user:s3cret-word[@")
    run = plain(f"{start} {other.url}", flags=["-L", "DEBUG"])
    assert {hit.headers["Authorization"] for hit in site.hits} == {"Basic dXNlcjpzM2NyZXQtd29yZFs="}
    assert {hit.headers["Authorization"] for hit in other.hits} == {None}
    assert b"s3cret" not in everything_written(run)


def test_crawled_text_stays_text_in_a_feed_and_on_a_terminal(plain, serve, tmp_path):
    site = serve({"/": "=1+1"})
    plain(site.url, flags=["-O", "feed.csv"])
    assert (tmp_path / "feed.csv").read_text().splitlines() == ["url,body", f"{site.url}/,'=1+1"]
    assert printable("a\x1b[2J\rb") == "a\ufffd[2J\ufffdb"


def test_a_table_of_proxies_keeps_their_logins(tmp_path):
    (tmp_path / "proxies.csv").write_text("Password;IP Address;Port;User\np;a.test;80;u\n;b.test;81.0;\n")
    listed = read_proxies(Settings({"PROXIES": str(tmp_path / "proxies.csv")}))
    assert [proxy.url for proxy in listed] == ["http://u:p@a.test:80", "http://b.test:81"]


@pytest.mark.parametrize("name", ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"])
def test_one_proxy_setting_serves_both_schemes(name, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    variables = read_variables(Settings({name: "proxy.test:1"}))
    assert proxy_for("http", variables).name == proxy_for("https", variables).name == "proxy.test:1"


@pytest.mark.parametrize(
    "address",
    [
        "host=db password=k1,zq9 user=u",
        "host=db password = 'k2 zq9'",
        r"password='k3\'zq9' host=db",
        r"host=db password=k4\ zq9",
        "postgresql://u@mail.test:k5zq9@db/name",
        "redis://db/0?password=k6zq9",
        "http://key-0123-zq9:@proxy.test:1",
    ],
)
def test_no_part_of_a_password_is_left(address):
    conceal_in(address)
    assert "zq9" not in printable(f"cannot use {address}")


def test_a_port_before_an_at_sign_is_no_password():
    url = "http://a.test:8000/people/@name"
    conceal_in(url)
    assert printable(url) == url


def rotation(proxies):
    middleware = ProxyMiddleware(Settings({"PROXIES": proxies, "RETRY_BACKOFF": 0}), life=None)

    def send(request):
        asyncio.run(middleware.process_request(request))
        return request

    return middleware, send


def test_a_retry_avoids_the_proxy_that_failed_it():
    middleware, send = rotation("a.test:1 b.test:1")
    failed = send(Request("http://site.test/page"))
    middleware.process_response(failed, Response(failed.url, status=502))
    send(Request("http://site.test/other"))
    assert send(Request(failed.url)).meta["proxy"] != failed.meta["proxy"]


def test_a_page_that_a_working_proxy_keeps_refusing_is_given_up_on():
    middleware, send = rotation("a.test:1")
    request = Request("http://site.test/refused")
    for _ in range(DEAD_AFTER - 1):
        request = middleware.process_exception(send(request), ProxyDown("HTTP 407"))
        other = send(Request("http://site.test/other"))
        middleware.process_response(other, Response(other.url))
    with pytest.raises(Unusable, match="no proxy gets this page"):
        middleware.process_exception(send(request), ProxyDown("HTTP 407"))


def test_a_407_from_the_site_itself_counts_towards_the_budget(plain, serve):
    origin = serve()
    proxy = serve(lambda hit: None if hit.path.endswith("/robots.txt") else Reply(status=407))
    plain(origin.url, max_pages=2, settings={"PROXIES": proxy.url})
    assert [hit.path for hit in proxy.hits].count(f"{origin.url}/") == 2
