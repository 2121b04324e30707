import hashlib
import threading
from collections import Counter

from tests.catalog.pages import image, image_bytes, ld, links, product
from tests.support.crawl import wait_until
from tests.support.server import Reply, redirect

RULES = "//li/a/@href,//a[@class='on'],//h1,//*[@id='price'],//div[@id='gallery']//img,//*[@id='absent']"
HEADER = "URL,DetailURL_XPath,nextpage_xpath,title_xpath,price_xpath,imageurl_xpath,color_xpath,category,id"


def ruled_shop(count=6, price="1.{n}99,50 €"):
    pages = {"/logo.png": image(shade=999), "/about": "<h1>About</h1>"}
    for n in range(count):
        more = f'<a class="on" href="/list/{n // 2 + 1}">On</a>' if n + 1 < count else ""
        pages[f"/list/{n // 2}"] = (
            f'<li><a href="/p/{n - 1}">A</a><li><a href="/p/{n}">B</a></li>{more}{links("/about")}'
        )
        pages[f"/p/{n}"] = (
            f'<h1>Product {n}</h1><b id="price">{price.format(n=n % 10)}</b>{links("/p/99")}'
            f'<div id="gallery"><img src="/{n}.png" alt="View {n}"><img src="/logo.png"></div>'
        )
        pages[f"/{n}.png"] = image(shade=n)
    return pages


def table(tmp_path, *rows):
    (tmp_path / "seeds.csv").write_text("\n".join([HEADER, *rows]))
    return "seeds.csv"


def test_a_shop_by_its_rules_and_a_revisit(serve, crawl, tmp_path, postgres):
    shop = serve(ruled_shop())
    seeds = table(tmp_path, f"{shop.url}/list/0,{RULES},Desks,7")
    run = crawl("ProductSpider", seeds=seeds, env={"DATABASE_URL": postgres.url})
    assert run.code == 0, run.output
    items = sorted(run.items(), key=lambda item: item["url"])
    assert [(item["title"], item["price"], item["currency"]) for item in items] == [
        (f"Product {n}", 1099.5 + 100 * n, "EUR") for n in range(6)
    ]
    assert (items[2]["main_image"], items[2]["category"], items[2]["seed_id"]) == (f"{shop.url}/2.png", "Desks", "7")
    assert [each["description"] for each in items[2]["images"]] == ["View 2", None]
    assert (run.out / items[2]["images"][0]["path"]).read_bytes() == image_bytes(shade=2)
    assert len({item["images"][1]["path"] for item in items}) == 1
    assert sorted(shop.log) == sorted(set(shop.pages) - {"/about"})
    assert "The rule color_xpath of row 2 matched nothing" in run.output
    assert run.output.count("matched nothing") == 1

    shop.pages = ruled_shop(price="${n}")
    assert crawl("ProductSpider", seeds=seeds, out="again", env={"DATABASE_URL": postgres.url}).code == 0
    assert postgres.query("SELECT (item->'price')::float FROM products ORDER BY key") == [(n,) for n in range(6)]


def test_shops_with_markup_need_only_a_url(serve, crawl):
    def page(n):
        return f'<link rel="canonical" href="/item/{n}">' + ld(product(f"Product {n}", n, image="/absent.png"))

    entries = {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "url": "/item/3"}]}
    outside = serve({"/": page(9)})
    shop = serve(
        {
            "/": links("/desks", "/cart/add?id=1", "/?add-to-cart=1", "/away", f"{outside.url}/"),
            "/desks": ld(product("Product 1", url="/item/1")) + links("/item/1", "/desks?page=2", "/old"),
            "/desks?page=2": ld(entries) + links("/desks/item/1"),
            "/old": redirect("/item/1"),
            "/away": redirect(f"{outside.url}/"),
            "/item/1": page(1) + links("/item/2"),
            "/desks/item/1": page(1),
            "/item/2": page(2),
            "/item/3": page(3),
        }
    )
    single = serve({"/item/4": page(4) + links("/item/5"), "/item/5": page(5)})
    empty = serve({"/": "<h1>Closed</h1>"})
    urls = f"{shop.url} {single.url}/item/4 {empty.url}"
    run = crawl("ProductSpider", start_urls=urls, images=0, settings={"TRUSTED_HOSTS": outside.url})
    assert sorted(item["price"] for item in run.items()) == [1, 2, 3, 4], run.output
    assert all(item["images"][0]["url"] == item["main_image"] for item in run.items())
    assert sorted(shop.log) == sorted(shop.pages)
    assert not outside.hits
    assert f"No product was found on 127.0.0.1:{empty.port}" in run.output


def test_no_image_loses_its_page(serve, crawl):
    over = threading.Event()
    silent = serve(lambda hit: None if hit.path == "/robots.txt" else over.wait(60) and None)
    unnamed = serve({"/a.png": image()})
    tries = iter([Reply(status=503), image(shade=1)])
    bad = {"/404.png": None, "/500.png": Reply(status=500), "/text.png": "<p>No</p>", "/big.png": bytes(60_000)}
    good = {"/busy.png": lambda hit: next(tries), "/moved.png": redirect("/a.png"), "/same.png": image()}
    pages = {"/a.png": image(), "/tiny.png": image(79, 79), **bad, **good}
    pages["/p"] = ld(product("Product", image=[*bad, *good, "/tiny.png", f"{unnamed.url}/a.png"]))
    pages |= {f"/p{n}": ld(product(f"Product {n}", image=f"{silent.url}/{n}.png")) for n in range(40)}
    shop = serve(pages | {"/": links("/p", *(f"/p{n}" for n in range(40)))})
    settings = {"IMAGES_MAX_BYTES": 50_000, "IMAGES_TIMEOUT": 2, "TRUSTED_HOSTS": silent.url}
    run = crawl("ProductSpider", start_urls=shop.url, settings=settings)
    over.set()
    items = {item["title"]: item for item in run.items()}
    assert (run.code, len(items)) == (0, 41), run.output
    assert [each["url"] for each in items["Product"]["images"]] == [f"{shop.url}/busy.png", f"{shop.url}/moved.png"]
    assert len(list(run.out.glob("images/*/*"))) == 2
    failed = {row["url"]: row["reason"] for row in run.failed() if row["found_on"] == f"{shop.url}/p"}
    assert failed.keys() == {*(shop.url + path for path in bad), f"{unnamed.url}/a.png"}
    assert "IMAGES_MAX_BYTES" in failed[f"{shop.url}/big.png"]
    assert len(run.failed()) == 45
    assert not unnamed.hits
    assert len(silent.log) < 16


def test_a_budget_and_a_kill_lose_nothing(serve, crawl, tmp_path):
    shop = serve(ruled_shop(60))
    seeds = table(tmp_path, f"{shop.url}/list/0,{RULES},,")
    first = crawl("ProductSpider", seeds=seeds, max_pages=20)
    assert (first.code, len(shop.log)) == (0, 20), first.output
    assert first.items()
    killed = crawl.start("ProductSpider", seeds=seeds)
    wait_until(lambda: len(shop.log) > 70)
    killed.kill()
    run = crawl("ProductSpider", seeds=seeds)
    assert sorted(item["title"] for item in run.items()) == sorted(f"Product {n}" for n in range(60))
    assert all(len(item["images"]) == 2 for item in run.items())
    files = [path for path in (run.out / "images").rglob("*") if path.is_file()]
    assert len(files) == 61
    assert all(hashlib.sha1(path.read_bytes()).hexdigest() == path.stem for path in files)
    assert Counter(shop.log)["/logo.png"] == 1


def test_a_small_budget_gives_products_from_a_table_of_many_shops(serve, crawl, tmp_path):
    shops = [serve(ruled_shop(10)) for _ in range(6)]
    seeds = table(tmp_path, *(f"{shop.url}/list/0,{RULES},," for shop in shops))
    run = crawl("ProductSpider", seeds=seeds, max_pages=20)
    assert sum(len(shop.log) for shop in shops) == 20
    assert [len(item["images"]) for item in run.items()][:3] == [2, 2, 2], run.output


def test_an_endless_list_and_a_seed_deleted_before_a_resume(serve, crawl, tmp_path):
    def endless(hit):
        if hit.path.startswith("/list/"):
            return f'<li><a href="/p">A</a></li><a class="on" href="/list/{int(hit.path[6:]) + 1}">On</a>'
        return "<h1>Product</h1>"

    shop, dropped = serve(endless), serve(ruled_shop())
    rows = [f"{site.url}/list/0,{RULES},," for site in (shop, dropped)]
    crawl("ProductSpider", seeds=table(tmp_path, *rows), max_pages=2)
    asked = len(dropped.log)
    run = crawl("ProductSpider", seeds=table(tmp_path, rows[0]))
    assert [item["url"] for item in run.items()] == [f"{shop.url}/p"], run.output
    assert (len(shop.log), len(dropped.log)) == (12, asked)
    assert {row["reason"].partition(":")[0] for row in run.failed()} == {"seed removed"}
    assert run.skipped()[f"{shop.url}/list/11"] == "trap"
    assert "No price was found for 1 product." in run.output


def test_a_bad_xpath_stops_the_command_before_any_request(serve, crawl, tmp_path):
    shop = serve()
    run = crawl("ProductSpider", seeds=table(tmp_path, f"{shop.url}/a", f"{shop.url}/b,//a[@href"))
    assert (run.code, len(run.output.splitlines())) == (2, 1)
    assert "seeds.csv, row 3, column DetailURL_XPath: bad XPath" in run.output
    assert not shop.hits
    assert not run.out.exists()


def test_workers_fetch_each_image_once_and_a_recrawl_keeps_them(serve, crawl, tmp_path, redis_server):
    pages, both = ruled_shop(20), threading.Event()
    shop = serve(lambda hit: (hit.path != "/list/0" or both.wait(120)) and pages.get(hit.path))
    env = {"REDIS_URL": redis_server.url, "IMAGES_STORE": tmp_path / "kept"}
    options = {"seeds": table(tmp_path, f"{shop.url}/list/0,{RULES},,"), "env": env}
    workers = [crawl.start("ProductSpider", out=out, **options) for out in "ab"]
    wait_until(lambda: all("Working on the shared crawl" in worker.output for worker in workers))
    both.set()
    items = [item for worker in workers for item in worker.wait().items()]
    assert sorted(item["title"] for item in items) == sorted(f"Product {n}" for n in range(20))
    assert set(Counter(shop.log).values()) == {1}
    assert not any("nextpage_xpath" in worker.output for worker in workers)

    again = crawl("ProductSpider", out="again", init_level=2, **options)
    assert [len(item["images"]) for item in again.items()] == [2] * 20
    assert (Counter(shop.log)["/p/0"], Counter(shop.log)["/0.png"]) == (2, 1)
    assert len(list(tmp_path.glob("kept/*/*.png"))) == 21


def test_an_unavailable_product_that_is_read_before_any_other_is_stored(serve, crawl):
    def page(name, rest):
        return f'<title>{name}</title><div class="a"><h1>{name}</h1>{rest}</div>'

    pages = {"/": links("/1"), "/1": page("Lamp", "<p>Currently unavailable</p>" + links("/2"))}
    pages["/2"] = page("Desk", '<p class="price">$120</p><button>Add to cart</button>')
    run = crawl("ProductSpider", start_urls=serve(pages).url)
    found = sorted((item["title"], item["price"], item["availability"]) for item in run.items())
    assert found == [("Desk", 120, "InStock"), ("Lamp", None, "OutOfStock")], run.output


def test_pages_read_before_the_layout_was_known_are_read_again(serve, crawl):
    def page(name, price, more=""):
        return f'<title>{name}</title><div class="a"><h1>{name}</h1><p class="c">{price}</p></div>{more}'

    pages = {"/": links("/1"), "/1": page("Lamp", "35,50", links("/2"))}
    pages["/2"] = page("Desk", "120,00", ld(product("Desk", 120)) + links("/3"))
    pages["/3"] = page("Rug", "80,00")
    shop = serve(pages)
    run = crawl("ProductSpider", start_urls=shop.url)
    assert run.code == 0, run.output
    found = sorted((item["title"], item["price"], item["sources"]["price"]) for item in run.items())
    assert found == [("Desk", 120, "markup"), ("Lamp", 35.5, "site"), ("Rug", 80, "site")]
    assert sorted(shop.log) == sorted(pages)
    assert "3 stored" in run.output
