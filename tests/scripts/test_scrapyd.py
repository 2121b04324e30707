import json
import subprocess
import sys
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.support.crawl import QUICK, ROOT, environment, free_port, wait_until

DEPLOY = [sys.executable, ROOT / "scripts" / "deploy-scrapyd"]


def ask(url, form=None):
    try:
        with urlopen(url, form and urlencode(form).encode()) as answer:
            return json.load(answer)
    except URLError:
        return None


@pytest.fixture
def scrapyd(tmp_path, redis_server):
    port = free_port()
    (tmp_path / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\n")
    env = environment(tmp_path, {"REDIS_URL": redis_server.url, "PYTHONPATH": ""})
    process = subprocess.Popen([sys.executable, "-m", "scrapyd"], cwd=tmp_path, env=env, stdout=subprocess.DEVNULL)
    url = f"http://127.0.0.1:{port}"
    wait_until(lambda: ask(f"{url}/daemonstatus.json"))
    yield url
    process.terminate()
    process.wait()


def test_two_workers_scheduled_through_scrapyd_share_one_crawl(scrapyd, redis_server, serve, shop, tmp_path):
    subprocess.run([*DEPLOY, scrapyd], check=True)
    pages = shop(30)

    def both_are_busy():
        return len(redis_server.client.xpending("forage:{shop}:leases", "workers")["consumers"]) == 2 or started

    def answer(hit):
        if hit.path.startswith("/lamp/"):
            started.append(wait_until(both_are_busy))
        return pages.get(hit.path)

    started, site = [], serve(answer)
    for out in ("one", "two"):
        form = {
            "project": "forage",
            "spider": "ProductSpider",
            "start_urls": site.url,
            "crawl_name": "shop",
            "out": out,
        }
        settings = [("setting", f"{name}={value}") for name, value in QUICK.items()]
        assert ask(f"{scrapyd}/schedule.json", [*form.items(), *settings])["status"] == "ok"
    wait_until(lambda: ask(f"{scrapyd}/daemonstatus.json")["finished"] == 2)

    assert sorted(site.log) == sorted(pages)
    logs = [path.read_text() for path in (tmp_path / "logs").rglob("*.log")]
    assert [f"All workers together: {len(pages)} done, 0 left" in log for log in logs] == [True, True]
    assert ["taken by other workers." in log for log in logs] == [True, True]


def test_the_egg_works_with_no_checkout(crawl, serve, shop, redis_server, tmp_path):
    subprocess.run([*DEPLOY, "--egg", tmp_path / "forage.egg"], check=True)
    env = {"PYTHONPATH": tmp_path / "forage.egg", "REDIS_URL": redis_server.url}
    run = crawl("ProductSpider", start_urls=serve(shop(10)).url, env=env, settings={"REPORT_ENABLED": True})
    assert (run.code, len(run.items())) == (0, 10)
    assert (run.out / "report.html").exists()
