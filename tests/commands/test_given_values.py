"""A wrong value is refused by its name, and nothing that a user gives is passed over in silence."""

import pytest
from scrapy.settings import Settings

from crawlers.core.setting_values import check_pairs
from crawlers.errors import InputError
from crawlers.spiders.dblp.arguments import DblpArguments
from crawlers.spiders.focused.ant_arguments import AntArguments
from crawlers.spiders.focused.extraction import ExtractionArguments
from crawlers.spiders.focused.relevance import RelevanceArguments

SHOP = ("crawl", "ProductSpider", "-a", "start_urls=demo")
TOPIC = {"start_urls": "http://a.test/", "keywords": "lava"}


@pytest.fixture
def defaults():
    (settings := Settings()).setmodule("settings")
    return settings


@pytest.mark.parametrize(
    ("pair", "wanted"),
    [
        ("CONCURRENT_REQUESTS=1.5", "a whole number"),
        ("DOWNLOAD_MAXSIZE=1e6", "a whole number"),
        ("RETRY_TIMES=2.5", "a whole number"),
        ("CLOSESPIDER_PAGECOUNT=3.5", "a whole number"),
        ("DEPTH_LIMIT=-1", "a number that is not negative"),
        ("DOWNLOAD_DELAY=nan", "a finite number"),
        ("READER_TIMEOUT=inf", "a finite number"),
        ("HTTPCACHE_MAX_MB=inf", "a finite number"),
        ("NAMED_HOSTS_ONLY=yes", "True or False"),
        ("RETRY_HTTP_CODES=5xx", "HTTP statuses with commas between them, such as 500,503"),
    ],
)
def test_a_setting_of_the_wrong_kind(defaults, pair, wanted):
    with pytest.raises(InputError) as refusal:
        check_pairs([pair], defaults)
    assert str(refusal.value) == f"-s {pair}: give {wanted}"


def test_unusual_settings_that_work_are_taken(defaults):
    pairs = ["DEPTH_PRIORITY=-1", "HOST_WAIT_MAX=inf", "DOWNLOAD_TIMEOUT=0.5", "RETRY_HTTP_CODES=", "FEEDS={}"]
    check_pairs([*pairs, "RETRY_HTTP_CODES=500, 999", "HTTPCACHE_MAX_MB=0.5", "MY_OWN=a=b"], defaults)
    check_pairs(["DEFAULT_REQUEST_HEADERS="], defaults)


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        (["-s", "CONCURRENT_REQUESTS=0"], {}, "CONCURRENT_REQUESTS=0: give a number above 0"),
        (["-s", "IMAGES_PER_PAGE=1.5"], {}, "-s IMAGES_PER_PAGE=1.5: give a whole number"),
        (["-s", "USER_AGENT="], {}, "USER_AGENT is empty"),
        (["-s", 'ITEM_PIPELINES={"nope.Store": 1}'], {}, "ITEM_PIPELINES: cannot load nope.Store: ModuleNotFoundError"),
        (["-s", 'ADDONS={"os.Nope": 1}'], {}, "ADDONS: cannot load os.Nope: NameError"),
        (["-s", "LOG_ENABLED=yes"], {}, "-s LOG_ENABLED=yes: give True or False"),
        (["-L", "loud"], {}, "LOG_LEVEL=loud: give DEBUG, INFO, WARNING, ERROR or CRITICAL"),
        (["--logfile", "logs/a.log"], {}, "LOG_FILE: there is no folder logs"),
        (["-s", "FEEDS=a.csv"], {}, '-s FEEDS: give a JSON object, such as {"name": "value"}'),
        (["-s", "IMAGES_STORE=s3://bucket/a"], {}, "IMAGES_STORE: it is an address"),
        (["-s", "HTTPCACHE_ENABLED=1", "-s", "HTTPCACHE_DIR="], {}, "HTTPCACHE_DIR: name a folder"),
        (["-a", "out=s3://bucket/a"], {}, "out: give a path on this machine, not an address"),
        (
            ["-a", "download_delay=3"],
            {},
            "unknown argument download_delay; it is a setting, given as -s DOWNLOAD_DELAY",
        ),
        ([], {"HTTPCACHE_ENABLED": "no"}, "HTTPCACHE_ENABLED=no: give True or False"),
    ],
)
def test_a_wrong_value_gives_one_line_and_makes_nothing(crawl, tmp_path, words, env, message):
    run = crawl.command(*SHOP, *words, env=env, fork=not env)
    errors = [line for line in run.output.splitlines() if not line.startswith("Serving")]
    assert (run.code, len(errors)) == (2, 1), run.output
    assert errors[0].startswith(f"Error: {message}")
    assert list(tmp_path.iterdir()) == []


def test_a_crawl_that_runs_out_of_memory_is_no_success_and_resumes(crawl):
    run = crawl("BlogSpider", start_urls="demo", images=0, settings={"MEMUSAGE_LIMIT_MB": 1})
    assert (run.code, "Error: the crawl took more memory than MEMUSAGE_LIMIT_MB=1" in run.output) == (1, True)
    run = crawl("BlogSpider", start_urls="demo", images=0)
    assert (run.code, len(run.items())) == (0, 15)


def test_other_commands_check_their_settings_too(crawl):
    run = crawl.command("status", "-s", "DOWNLOAD_MAXSIZE=1MB")
    assert (run.code, run.output) == (2, "Error: -s DOWNLOAD_MAXSIZE=1MB: give a whole number\n")


def test_a_log_level_may_be_in_lower_case(crawl):
    run = crawl.command(*SHOP, "-a", "images=0", "-L", "debug")
    assert (run.code, "DEBUG: Crawled (200)" in run.output) == (0, True)


@pytest.mark.parametrize("name", ["out", "checkpoint_path", "model", "classifier"])
def test_an_empty_path_is_not_the_current_folder(name):
    with pytest.raises(InputError, match=f"{name}: the value is empty"):
        RelevanceArguments.read(TOPIC | {name: ""})


def test_a_folder_for_checkpoints_is_checked_before_the_crawl(crawl, tmp_path):
    (tmp_path / "file").touch()
    run = crawl("RelevanceSpider", start_urls="demo", keywords="lava", checkpoint_path="file/models")
    assert (run.code, run.out.exists()) == (2, False)
    assert "Error: checkpoint_path: file is a file, not a folder" in run.output


def test_a_cache_that_cannot_be_used_is_named(crawl, tmp_path):
    (tmp_path / "file").touch()
    run = crawl("BlogSpider", start_urls="demo", images=0, settings={"HTTPCACHE_ENABLED": 1, "HTTPCACHE_DIR": "file"})
    assert (run.code, len(run.items())) == (0, 15)
    assert "HTTPCACHE_DIR: file is a file, not a folder, so this crawl has no cache." in run.output


@pytest.mark.parametrize(
    ("arguments", "given", "unused"),
    [
        (RelevanceArguments, TOPIC | {"gamma": "0.5", "search_index": "1"}, {}),
        (RelevanceArguments, TOPIC | {"learn": "0", "gamma": "0.5", "eps": "0.1"}, {"gamma": "with learn=0"}),
        (RelevanceArguments, TOPIC | {"depth": "2", "search_index": "1"}, {"search_index": "with depth"}),
        (AntArguments, TOPIC | {"classifier_class": "a"}, {"classifier_class": "without classifier"}),
        (AntArguments, TOPIC | {"trails": "0", "initial_trail": "2"}, {"initial_trail": "with trails=0"}),
        (ExtractionArguments, {"extractor": "a:b", "export_cdr": "1"}, {"export_cdr": "without export_items=0"}),
        (ExtractionArguments, {"extractor": "a:b", "export_cdr": "1", "export_items": "0"}, {}),
        (DblpArguments, {"pid": "00/1", "workshops": "1"}, {"workshops": "without journal"}),
    ],
)
def test_arguments_that_others_leave_without_effect(arguments, given, unused):
    assert {name: when for name, when in arguments.read(given).unused().items() if name in given} == unused


def test_a_crawl_names_what_it_will_not_use(crawl):
    names = ("MAX_PAGES", "FORAGE_MODELS", "HTTP_TIMEOUT", "HTTPAUTH_DOMAIN", "COLOUR")
    given = {"start_urls": "demo", "keywords": "lava", "max_pages": 2, "settings": dict.fromkeys(names, 1)}
    run = crawl("RelevanceSpider", baseline=1, eps=0.5, crawl_name="a", **given)
    settings, arguments = run.output.splitlines()[1:3]
    assert set(settings.removesuffix(".").split("; ")) == {
        "MAX_PAGES is not a setting (give it as -a max_pages=VALUE)",
        "FORAGE_MODELS has no effect (it is read only from the environment)",
        "HTTP_TIMEOUT has no effect (it is for DblpSpider)",
        "HTTPAUTH_DOMAIN has no effect (it is for Scrapy spiders of your own)",
        "COLOUR is not a setting",
    }
    assert arguments == "eps has no effect with baseline=1; crawl_name has no effect without REDIS_URL."


@pytest.mark.parametrize(
    "component",
    [
        {"EXTENSIONS": '{"scrapy.extensions.logcount.LogCount": 0}'},
        {"FEED_EXPORTERS": '{"lines": "scrapy.exporters.PprintItemExporter"}'},
    ],
)
def test_a_component_of_the_users_may_read_any_setting(crawl, component):
    run = crawl("BlogSpider", start_urls="demo", images=0, settings={"COLOUR": "red"} | component)
    assert (run.code, "COLOUR" in run.output) == (0, False)
