"""What `refresh` needs to know of products and posts."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain

from crawlers.catalog.seeds import Seed
from crawlers.outputs import Item, Task
from crawlers.runs.content import FETCH_FIELDS, FILES, without
from crawlers.runs.sightings import ADOPTED, GAVE_ITEMS
from crawlers.web.scope import AnyScope
from crawlers.web.urls import canonical

_PROVENANCE = FETCH_FIELDS | {"seed", "seed_id", "category", "category_1", "sources", "conflicts", "found_by"}
_RESTATEMENTS = {"markdown", "modified"}
"""These change with `text`, or by themselves with no change to the post."""


def content_of(item: Item) -> Item:
    content = without(item, _PROVENANCE | _RESTATEMENTS)
    if isinstance(images := item.get("images"), list):
        content["images"] = [image.get("url") if isinstance(image, dict) else image for image in images]
        if files := {image["url"]: image["sha1"] for image in images if isinstance(image, dict) and "sha1" in image}:
            content[FILES] = files
    if isinstance(variants := item.get("variants"), list) and all(isinstance(each, dict) for each in variants):
        in_order = sorted(variants, key=lambda each: (str(each.get("sku")), str(each.get("name"))))
        content["variants"] = [without(each, _PROVENANCE) for each in in_order]
    return content


def with_seed(
    task: Task, seeds: Mapping[str, Seed], scope_of: Callable[[list[str]], AnyScope], as_picked: Mapping[str, object]
) -> Task | None:
    """None if its seed has left the table. A task from a crawl without `refresh` is given the seed that fits it.

    If that has a rule for items' pages and the page gave an item, the task gets the notes `as_picked` too. Read
    without them, the page might give nothing, and its item would count as gone.
    """
    if ADOPTED not in task.data:
        return task if task.data.get("seed") in seeds else None
    way = {canonical(url) for url in (task.url, task.parent) if url}
    own = (key for key, seed in seeds.items() if canonical(seed.url) in way)
    near = (key for key, seed in seeds.items() if scope_of([seed.url]).allows(task.url))
    if key := next(chain(own, near), None):
        was_picked = GAVE_ITEMS in task.data and "detailurl_xpath" in seeds[key].rules and task.parent
        return replace(task, data={"seed": key, **(as_picked if was_picked else {})})
    return replace(task, data={"seed": next(iter(seeds)), "moved": task.url})
