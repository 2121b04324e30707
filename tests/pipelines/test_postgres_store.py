import math
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random
from threading import Barrier

import pytest
from scrapy.settings import Settings

from crawlers.core.spider import ForageSpider
from crawlers.db.postgres import connection_parameters
from crawlers.errors import ForageError, InputError
from crawlers.spiders.catalog.product import ProductSpider
from crawlers.spiders.jsonld.spider import JsonldSpider
from pipelines.postgres import PostgresPipeline
from tests.support.postgres import PASSWORD, USER

SOSCAN_TABLE = """CREATE TABLE socontent (url varchar NOT NULL PRIMARY KEY, time_loc timestamptz,
    time_modified timestamptz, time_retrieved timestamptz, http_status integer, jsonld jsonb)"""
COLUMNS = "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'socontent' ORDER BY 1"
GIN = "SELECT count(*) FROM pg_indexes WHERE tablename = %s AND indexdef LIKE '%%USING gin%%'"


class ThingSpider(ForageSpider):
    table = "things"

    @staticmethod
    def item_key(item):
        return item["id"]


@pytest.fixture
def connect(postgres):
    with ExitStack() as stores:

        def connected(spider=JsonldSpider, url=postgres.url):
            store = PostgresPipeline(Settings({"DATABASE_URL": url}), spider)
            stores.callback(store.disconnect)
            store.connect()
            return store

        yield connected


def record(url, value=1):
    return {"url": url, "http_status": 200, "time_loc": "2020-01-01T00:00:00+00:00", "jsonld": {"v": value}}


def test_the_first_run_makes_soscans_table_with_one_index(postgres, connect):
    connect(url=postgres.url.replace("postgresql:", "postgresql+psycopg2:"))
    connect()
    theirs = postgres.server.new_database()
    theirs.query(SOSCAN_TABLE)
    assert postgres.query(COLUMNS) == theirs.query(COLUMNS)
    assert postgres.query(GIN, ["socontent"]) == [(1,)]


def test_soscans_own_table_keeps_its_rows(postgres, connect):
    postgres.query(f"{SOSCAN_TABLE}; INSERT INTO socontent (url, jsonld) VALUES ('kept', '1'), ('seen', '1')")
    connect().write([record("seen", 2), record("new", 1), record("new", 3) | {"raw": ["{}"]}])
    rows = postgres.query("SELECT url, jsonld, raw FROM socontent LEFT JOIN socontent_blocks USING (url) ORDER BY 1")
    assert rows == [("kept", 1, None), ("new", {"v": 3}, ["{}"]), ("seen", {"v": 2}, [])]
    assert postgres.query(GIN, ["socontent"]) == [(1,)]


def test_a_role_that_may_only_write_to_soscans_table_is_enough(postgres, connect):
    postgres.query(f"{SOSCAN_TABLE}; CREATE ROLE writer LOGIN PASSWORD 'a@b'; GRANT ALL ON socontent TO writer")
    connect(url=postgres.url.replace(f"{USER}:{PASSWORD}", "writer:a@b")).write([record("a")])
    assert postgres.count("socontent") == 1


def test_other_spiders_items_are_upserted_by_their_key(postgres, connect):
    store = connect(ThingSpider)
    store.write([{"id": "a", "price": 1}, {"id": "b"}])
    store.write([{"id": "a", "price": 2}])
    assert postgres.query("SELECT key, item->'price' FROM things ORDER BY 1") == [("a", 2), ("b", None)]
    assert postgres.query(GIN, ["things"]) == [(1,)]


def test_what_jsonb_rejects_is_cleaned_and_text_stays_text(postgres, connect):
    text = "'); SELECT 1; -- %s $j$ %(a)s \\u0000 \\ NaN é😀"
    long_keys = [f"{start}{end}" for start in [secrets.token_hex(3000)] for end in "ab"]
    dirty = {"id": "a\0", "k\0ey": ["x\0y", "\ud83d", math.nan, -math.inf, 10**30]}
    connect(ThingSpider).write([dirty, {"id": text, text: text}, *({"id": key} for key in long_keys)])
    rows = dict(postgres.query("SELECT key, item FROM things"))
    assert rows.pop("a") == {"id": "a", "key": ["xy", "\ufffd", None, None, 10**30]}
    assert rows.pop(text) == {"id": text, text: text}
    assert sorted(item["id"] for item in rows.values()) == long_keys


def test_a_refused_row_costs_only_itself_and_is_told(postgres, connect, tmp_path):
    store = connect()
    postgres.query("ALTER TABLE socontent ADD CHECK (url <> '7')")
    store.write([record(str(n)) for n in range(20)] + [record("late") | {"time_loc": "no time"}])
    assert postgres.count("socontent") == postgres.count("socontent_blocks") == 19
    with pytest.raises(ForageError, match=r"refused 2 of the items .* The first was 7"):
        store.finish(tmp_path)


@pytest.mark.parametrize("spider", [JsonldSpider, ThingSpider])
def test_workers_create_and_upsert_at_once(postgres, connect, spider):
    together = Barrier(6)

    def work(seed):
        together.wait()
        store = connect(spider)
        for _ in range(5):
            store.write([record(str(n), seed) | {"id": str(n)} for n in Random(seed).sample(range(100), 100)])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert postgres.count(spider.table) == 100
    assert postgres.query(GIN, [spider.table]) == [(1,)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE TABLE things (other text)", 'cannot use the table things: column "key"'),
        ("CREATE TABLE things (key text, item jsonb, time_stored date)", "cannot use the table things: .*unique"),
        ("CREATE TABLE things (); COMMENT ON TABLE things IS 'Forage format 99'", "newer Forage"),
    ],
)
def test_a_table_that_cannot_serve_is_refused_at_the_start(postgres, connect, sql, message):
    postgres.query(sql)
    with pytest.raises(ForageError, match=message):
        connect(ThingSpider)


def test_an_address_that_is_not_postgres_is_refused_without_its_password():
    with pytest.raises(InputError, match="DATABASE_URL is not") as refusal:
        connection_parameters("mysql://user:hush@127.0.0.1/name")
    assert "hush" not in str(refusal.value)


def test_a_migrated_row_gains_a_later_field_without_a_version_but_only_once(postgres, connect):
    class PaperSpider(ThingSpider):
        later_fields = frozenset({"position", "pages"})

    postgres.query("""
        CREATE TABLE things (key text PRIMARY KEY, item jsonb NOT NULL, time_stored timestamptz DEFAULT now());
        INSERT INTO things VALUES ('a', '{"id": "a", "paper": {"year": 2020}}', '2020-01-01')""")
    store, versions = connect(PaperSpider), []
    postgres.query("UPDATE things SET digest = 'as an earlier release migrated it~[]'")
    for year, gained in enumerate([{}, {"position": 1}, {"position": 1, "pages": "1-9"}], 2021):
        store.write([{"id": "a", "paper": {"year": 2020, **gained}, "time_retrieved": f"{year}-01-01T00:00:00Z"}])
        versions.append(postgres.count("things_history"))
    assert versions == [1, 1, 2]


def test_a_period_adds_a_version_unless_the_row_is_from_before_that_field(postgres, connect):
    store = connect(ProductSpider)
    store.write([{"url": "old", "price": 9}, {"url": "new", "price": 9, "price_period": None}])
    store.write([{"url": url, "price": 9, "price_period": "month"} for url in ("old", "new")])
    rows = postgres.query("SELECT key, version, item->>'price_period' FROM products ORDER BY 1")
    assert rows == [("new", 2, "month"), ("old", 1, "month")]
