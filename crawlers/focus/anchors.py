"""What a reader process reads of a page's links before it is asked, so that the crawl need not parse the page again."""

import mmap

from crawlers.web.links import REPEAT, Link, ReadAhead

_REMEMBERED = 200_000
_MOST_LINKS = 10_000
_PAGES = 2**17


class Anchors:
    """It guesses what the learner will ask for. What it does not read can still be read from the page, at a cost."""

    def __init__(self, *, texts_only: bool = False) -> None:
        """With `texts_only`, it reads the text of every link and nothing around any, which is what ants go by."""
        self._texts_only = texts_only
        self._met: set[int] = set()
        self._pages = memoryview(mmap.mmap(-1, 8 * _PAGES)).cast("q")
        """The hashes of pages that were read, each in the place that it names. Forks share this memory."""

    def read_ahead(self, url: str, links: list[Link]) -> ReadAhead:
        """Of links to pages that no process has read: the text and surroundings, or that this one has met the link."""
        if self._texts_only:
            return {link.place: (link.text, link.title) for link in links[:_MOST_LINKS]}
        met, pages, values = self._met, self._pages, ReadAhead()
        if len(met) > _REMEMBERED:
            met.clear()
        pages[hash(url) % _PAGES] = hash(url)
        for link in links[:_MOST_LINKS]:
            if pages[(page := hash(link.url)) % _PAGES] == page:
                continue
            if (key := hash((page, link.signature))) in met:
                values[link.place] = REPEAT
            else:
                met.add(key)
                values[link.place] = link.text, link.title, link.context, link.tag_path
        return values
