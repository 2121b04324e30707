"""Spiders with the habits of Scrapy's users: retries, logins, inline downloads, pipelines and their own `start`."""

from datetime import date
from pathlib import Path
from typing import ClassVar

import scrapy
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import CloseSpider

from crawlers.core.spider import ForageSpider


class Telling(ForageSpider):
    def closed(self, reason):
        print(f"closed as {reason}.")


class Retrying(Telling):
    name = "retrying"

    async def start(self):
        yield scrapy.Request(f"{self.site}/empty", meta={"visit": "spring"})
        for path in ("/shy", "/shut"):
            yield scrapy.Request(self.site + path, self.page, errback=self.again)

    def parse(self, response):
        retry = get_retry_request(response.request, spider=self, max_retry_times=2)
        yield retry or {"retries": response.meta["retry_times"], "visit": response.meta["visit"]}

    def page(self, response):
        yield {"text": response.text}

    def again(self, failure):
        yield get_retry_request(failure.request, spider=self, max_retry_times=2)


class Forms(Telling):
    name = "forms"

    def parse(self, response):
        yield {"text": response.css("p::text").get()}
        for action in response.css("form::attr(action)").getall():
            yield scrapy.FormRequest(response.urljoin(action), formdata={"token": response.css("i::text").get()})
        yield from response.follow_all(css="a")


class Inline(Telling):
    name = "inline"

    async def parse(self, response):
        for path in response.text.split():
            meta = {"dont_redirect": path == "/bare", "http_user": "ann", "http_pass": "secret"}
            request = scrapy.Request(response.urljoin(path), method="POST" if path == "/form" else "GET", meta=meta)
            try:
                answer = await self.crawler.engine.download_async(request)
                yield {"path": path, "got": f"{answer.status} {answer.text}"}
            except Exception as error:
                yield {"path": path, "got": type(error).__name__}


class Sale(scrapy.Item):
    day = scrapy.Field(serializer=lambda day: day.strftime("%d.%m.%Y"))
    name = scrapy.Field()
    note = scrapy.Field()


class Fussy:
    def process_item(self, item):
        if item["name"] == "bad" and not Path("mended").exists():
            raise ValueError("no price")
        return item


class Sales(Telling):
    name = "sales"
    custom_settings: ClassVar = {"ITEM_PIPELINES": {Fussy: 100}}

    def parse(self, response):
        for name in response.css("p::text").getall():
            yield Sale(name=name, day=date(2020, 1, 2))
        yield from response.follow_all(css="a")


class Listed(Telling):
    name = "listed"

    async def start(self):
        for row in Path("rows").read_text().split():  # noqa: ASYNC240
            part = "meta" if int(row) % 2 else "cb_kwargs"
            yield scrapy.Request(self.site, dont_filter=True, **{part: {"row": int(row)}})

    def parse(self, response, row=None):
        yield {"row": response.meta.get("row", row)}


class Banned(Telling):
    name = "banned"

    def parse(self, response):
        yield response.follow("/gone", errback=self.give_up)

    def give_up(self, failure):
        yield {"last": failure.request.url}
        raise CloseSpider("banned")


class Redirected(ForageSpider):
    name = "redirected"

    async def parse(self, response):
        inline = await self.crawler.engine.download_async(scrapy.Request(self.start_urls[0]))
        for each in (response, inline):
            yield {name: each.meta.get(f"redirect_{name}") for name in ("urls", "reasons", "times")}
        for link in response.css("a"):
            yield response.follow(link, self.onward, meta=response.meta)

    def onward(self, response):
        yield {"reasons": response.meta.get("redirect_reasons")}
