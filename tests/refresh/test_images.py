"""An image that was downloaded is compared by its bytes, whatever its address."""

import pytest

from crawlers.api import Run
from tests.catalog.pages import image, ld, links, product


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
