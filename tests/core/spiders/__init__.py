"""The smallest spider that follows links, so that tests of the core see nothing but the core."""

import re

from crawlers.core.arguments import LinkArguments
from crawlers.core.spider import ForageSpider
from crawlers.outputs import Task
from crawlers.web.urls import resolve


class PlainSpider(ForageSpider):
    name = "PlainSpider"
    arguments = LinkArguments

    def seeds(self):
        return map(self.seed, self.args.start_urls)

    def parse_page(self, response, task):
        yield {"url": response.url, "body": response.text}
        for reference in re.findall(r'href="([^"]*)"', response.text):
            if url := resolve(reference, response.url):
                yield Task(url, parent=response.url, depth=task.depth + 1)
