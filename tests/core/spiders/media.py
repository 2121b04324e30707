"""Spiders that use Scrapy's media pipelines."""

from typing import ClassVar

from scrapy.exceptions import CloseSpider

from crawlers.core.spider import ForageSpider


class Pictured(ForageSpider):
    name = "pictured"
    custom_settings: ClassVar = {
        "ITEM_PIPELINES": {"scrapy.pipelines.images.ImagesPipeline": 1},
        "IMAGES_STORE": "pictures",
    }
    last = ""

    def parse(self, response):
        if sources := response.css("img::attr(src)").getall():
            yield {"url": response.url, "image_urls": list(map(response.urljoin, sources))}
        if response.url == self.last:
            raise CloseSpider("enough")
        yield from response.follow_all(css="a")


class Listed(ForageSpider):
    name = "listed_files"
    custom_settings: ClassVar = {"ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1}, "FILES_STORE": "files"}

    async def start(self):
        for n in range(5):
            yield {"number": n, "file_urls": [f"{self.site}/{n}.png"]}
