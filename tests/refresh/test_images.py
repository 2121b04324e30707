"""An image that was downloaded is compared by its bytes, whatever its address."""

import pytest

from crawlers.api import Run
from tests.catalog.pages import image, ld, links, product, prose
from tests.support.server import Reply


@pytest.mark.parametrize("spider", ["ProductSpider", "pictured"])
def test_a_new_address_for_the_same_image_is_no_change_and_another_image_is_one(serve, crawl, postgres, spider):
    def show(name, query, shade):
        picture = f"/{name}.png{query}"
        shop.pages[picture] = image(shade=shade)
        shop.pages[f"/{name}"] = ld(product(name, image=picture)) + f'<img src="{picture}">'

    shop = serve({"/": links("/lamp", "/rug", "/desk", "/vase")})
    for shade, (name, query) in enumerate({"lamp": "", "rug": "?v=1", "desk": "?v=1", "vase": ""}.items()):
        show(name, query, shade)
    options = {"start_urls": f"{shop.url}/", "refresh": 1, "env": {"DATABASE_URL": postgres.url}}
    options["settings"] = {"SPIDER_MODULES": "tests.core.spiders.media"} if spider == "pictured" else {}
    crawl(spider, **options)
    table = "items" if spider == "pictured" else "products"
    postgres.query(f"UPDATE {table} SET digest = 'as an earlier release made it'")

    show("lamp", "?v=123", 0)
    show("rug", "?v=123", 1)
    show("desk", "?v=123", 9)
    night = crawl(spider, **options)
    changes = list(Run(night.out).changes())
    assert [(each["change"], each["url"]) for each in changes] == [("changed", f"{shop.url}/desk")], night.output
    assert changes[0]["fields"]["image_urls" if spider == "pictured" else "images"] == {
        "old": [f"{shop.url}/desk.png?v=1"],
        "new": [f"{shop.url}/desk.png?v=123"],
    }
    assert postgres.query(f"SELECT key FROM {table}_history WHERE version > 1") == [(f"{shop.url}/desk",)]
    assert sum(item["images"][0]["url"].endswith("?v=123") for item in night.items()) == 3


def test_a_night_without_downloads_adds_no_version(serve, crawl, postgres):
    shop = serve({"/": links("/lamp"), "/lamp": ld(product("lamp", image="/lamp.png")), "/lamp.png": image()})
    for images in (1, 0, 1):
        options = {"start_urls": f"{shop.url}/", "images": images, "env": {"DATABASE_URL": postgres.url}}
        night = crawl("ProductSpider", out=f"night-{len(shop.hits)}", **options)
        assert [("sha1" in each) for each in night.items()[0]["images"]] == [bool(images)]
    assert postgres.query("SELECT version FROM products_history") == [(1,)]


@pytest.mark.parametrize("failure", [Reply(status=404), Reply(status=503), "not a picture"], ids=["404", "503", "text"])
def test_an_image_that_fails_at_its_new_address_stays_until_it_is_had(serve, crawl, postgres, failure):
    def night(price, *pictures):
        shop.pages["/lamp"] = ld(product("lamp", image=pictures) | {"offers": {"price": price, "priceCurrency": "EUR"}})
        run = crawl("ProductSpider", **options)
        (item,) = run.items()
        assert postgres.query("SELECT item->'images' FROM products") == [(item["images"],)]
        assert item["main_image"] == item["images"][0]["url"]
        fields = [name for each in Run(run.out).changes() for name in each["fields"]]
        return [each["url"].removeprefix(shop.url) for each in item["images"]], fields

    shop = serve({"/": links("/lamp"), "/never.png": failure})
    shop.pages |= {f"/{name}.png": image(shade=shade) for shade, name in enumerate(["front", "side", "back", "box"])}
    options = {"start_urls": f"{shop.url}/", "refresh": 1, "env": {"DATABASE_URL": postgres.url}}
    options["settings"] = {"RETRY_TIMES": 0}
    first = ["/front.png", "/side.png", "/back.png", "/box.png"]
    assert night(10, *first, "/never.png") == (first, [])

    moved = ["/cdn/1.png", "/side.png", "/back.png?v=2", "/box.png", "/never.png"]
    shop.pages |= {"/cdn/1.png": failure, "/back.png?v=2": failure}
    assert night(8, *moved) == (first, ["price"])

    moved.remove("/box.png")
    assert night(8, *moved) == (first[:3], ["images"])

    shop.pages |= {"/cdn/1.png": shop.pages["/front.png"], "/back.png?v=2": shop.pages["/back.png"]}
    assert night(8, *moved) == (moved[:3], [])


def test_a_post_keeps_its_image_when_a_pass_is_resumed_and_the_new_address_still_fails(serve, crawl):
    def night(picture, **more):
        blog.pages["/walk"] = f'<article><h1>A walk</h1><time>2021-03-01</time>{prose("hills")}<img src="{picture}">'
        run = crawl("BlogSpider", start_urls=f"{blog.url}/", settings={"RETRY_TIMES": 0}, **more)
        return [each["url"].removeprefix(blog.url) for item in run.items() for each in item["images"]]

    blog = serve({"/": links("/walk"), "/old.png": image(), "/new.png": Reply(status=503)})
    assert night("/old.png") == night("/new.png", refresh=1) == night("/new.png") == ["/old.png"]
    blog.pages["/new.png"] = image(shade=9)
    assert night("/new.png") == ["/new.png"]
