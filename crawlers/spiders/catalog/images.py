"""Fetches a page's images while the page is being read, so that its item is stored once and whole."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.settings import BaseSettings

from crawlers.catalog.images import ImageFolder
from crawlers.catalog.pictures import Picture
from crawlers.core.fetch import Retries
from crawlers.core.interruptions import TimedOut, Transient
from crawlers.core.response_policy import ResponsePolicy
from crawlers.core.services import Services
from crawlers.errors import InputError, Unusable
from crawlers.outputs import Missed, Output, Seen, Skipped
from crawlers.spiders.catalog.image_budget import ImageBudget
from crawlers.utils.files import why_no_folder
from crawlers.web import rules
from crawlers.web.urls import MAX_URL_LENGTH, host_of, origin_of

AT_ONCE = 4
"""Images of one page that are asked for together."""
DEAD_AFTER = 4
"""Images in a row without a response, after which their host is left alone for `REST` seconds."""
REST = 300

_ACCEPT = "image/jpeg,image/png,image/*;q=0.8,*/*;q=0.5"


class _HostAtRest(Unusable):
    """The image was not asked for."""


class _ImageRetries(Retries):
    """As for a page, but only once after a timeout, since the page is waiting, and never while the host rests."""

    def __init__(self, policy: ResponsePolicy, host: str, resting: Mapping[str, float]) -> None:
        super().__init__(policy)
        self._host, self._resting = host, resting

    async def before_attempt(self) -> None:
        if self._resting.get(self._host, 0) > monotonic():
            raise _HostAtRest(f"{self._host} is not responding")

    def wait_after(self, error: Unusable) -> float | None:
        return None if self.failures and isinstance(error, TimedOut) else super().wait_after(error)


class PageImages(NamedTuple):
    images: list[dict[str, Any]]
    """Those that were kept, each file once."""
    outputs: list[Output]
    """What became of each address."""
    is_retryable: bool
    """Whether a later run may get one that failed."""
    failed: list[tuple[int, Picture]]
    """Each picture that could not be had, after the number of `images` that come before it."""


class Images:
    def __init__(self, settings: BaseSettings, services: Services, min_size: int, max_ratio: float) -> None:
        self._settings, self._services = settings, services
        self._image_budget = ImageBudget(services.budget, services.memo, services.hosts, services.life)
        self._min_size = int(_number(settings, "IMAGES_MIN_SIZE", min_size))
        self._max_ratio = _number(settings, "IMAGES_MAX_RATIO", max_ratio)
        if 0 < self._max_ratio < 1:
            raise InputError("IMAGES_MAX_RATIO is the long side over the short one: 1 or more, or 0 for any shape")
        self._per_page = int(_number(settings, "IMAGES_PER_PAGE"))
        self._meta = {
            "download_maxsize": int(_number(settings, "IMAGES_MAX_BYTES")),
            "download_timeout": _number(settings, "IMAGES_TIMEOUT") or None,
            "maxsize_setting": "IMAGES_MAX_BYTES",
            "timeout_setting": "IMAGES_TIMEOUT",
        }
        self._decoding = asyncio.Semaphore(2)  # A large image takes hundreds of megabytes while it is decoded.
        self._silences = Counter[str]()
        self._resting: dict[str, float] = {}
        self._failed_for_now: dict[str, str] = {}

    def check_store(self) -> None:
        if (shared := self._settings.get("IMAGES_STORE")) and (reason := why_no_folder(shared)):
            raise InputError(f"IMAGES_STORE: {reason}")

    def open(self) -> None:
        shared = self._settings.get("IMAGES_STORE")
        root = Path(shared).expanduser() if shared else self._services.run.path / "images"
        root.mkdir(parents=True, exist_ok=True)
        self.folder = ImageFolder(root, self._min_size, self._max_ratio)
        self.folder.sweep(older_than=3600 if shared else 0)

    async def of_page(self, url: str, pictures: Sequence[Picture]) -> PageImages:
        """Raises only to stop or postpone the page."""
        outputs: list[Output] = [Skipped(picture.url, rules.IMAGE_LIMIT) for picture in pictures[self._per_page :]]
        is_retryable = False
        if len(pictures) > self._per_page:
            outputs.append(Missed(url, f"too many images: only {self._per_page} are fetched (IMAGES_PER_PAGE)"))
        pictures = pictures[: self._per_page]
        turns = asyncio.Semaphore(AT_ONCE)

        keys = [self._key(next(iter(picture.spellings))) for picture in pictures]
        async with self._image_budget.reserved(keys) as settle:

            async def obtain(picture: Picture, key: str) -> dict[str, Any]:
                async with turns:
                    result = await self._best(picture, url)
                settle(key)
                return result

            results = await asyncio.gather(*map(obtain, pictures, keys), return_exceptions=True)
        kept: dict[str, dict[str, Any]] = {}
        failed = []
        for picture, result in zip(pictures, results, strict=True):
            if isinstance(result, BaseException):
                raise result
            if "error" in result:
                outputs.append(Missed(picture.url, f"image not stored: {result['error']}"))
                is_retryable |= result.get("retryable", False)
                failed.append((len(kept), picture))
            elif "path" in result:
                image = kept.setdefault(result["sha1"], result | {"description": None})
                image["description"] = image["description"] or picture.description or None
                outputs.append(Seen(result["url"], "stored"))
            else:
                outputs.append(Skipped(result["url"], rules.IMAGE_SIZE))
        return PageImages(list(kept.values()), outputs, is_retryable, failed)

    def _key(self, url: str) -> str:
        """The limits are in it, so that a crawl resumed with lower ones looks again."""
        return f"image {self._min_size} {self._max_ratio:g} {url}"

    async def _best(self, picture: Picture, page: str) -> dict[str, Any]:
        errors = []
        for url in picture.spellings:
            try:
                result: dict[str, Any] = await self._services.memo(self._key(url), partial(self._download, url, page))
            except Unusable as error:
                result = {"error": str(error), "retryable": True}
            if "error" not in result:
                return {"url": url} | result
            errors.append(result)
        return next((error for error in errors if "retryable" in error), errors[0])

    async def _download(self, url: str, page: str) -> dict[str, Any]:
        """What is returned is remembered for the crawl. A temporary failure raises, so that a later run asks again."""
        if url in self._failed_for_now:
            raise Unusable(self._failed_for_now[url])
        if len(url) > MAX_URL_LENGTH:
            return {"error": f"URL too long: over {MAX_URL_LENGTH}"}
        try:
            body = await self._fetch(url, page)
            async with self._decoding:
                measured = await self._services.readers.read(self.folder.measure, body, len(body))
                return await asyncio.to_thread(self.folder.store, body, measured) if measured else {}
        except _HostAtRest:
            raise
        except Unusable as error:
            reason = str(error)
            if not error.retryable:
                return {"error": reason}
            self._failed_for_now[url] = reason
            raise Unusable(reason) from None

    async def _fetch(self, url: str, page: str) -> bytes:
        host = host_of(url)
        is_foreign = host != host_of(page)
        headers = {"Accept": _ACCEPT, "Referer": f"{origin_of(page)}/" if is_foreign else page}
        retries = _ImageRetries(self._services.policy, host, self._resting)
        try:
            response = await self._services.fetcher.fetch(Request(url, headers=headers, meta=self._meta), retries)
        except _HostAtRest:
            raise
        except Unusable as error:
            self._note_failure(host, is_silent=is_foreign and isinstance(error, Transient))
            raise
        self._silences.pop(host, None)
        return response.body

    def _note_failure(self, host: str, *, is_silent: bool) -> None:
        silences = self._silences.pop(host, 0) + 1
        if is_silent:
            self._silences[host] = silences
            if silences >= DEAD_AFTER:
                self._resting[host] = monotonic() + REST


def _number(settings: BaseSettings, name: str, default: float = 0) -> float:
    value = settings.get(name)
    try:
        number = float(default if value in (None, "") else value)
    except ValueError:
        number = -1
    if not 0 <= number < float("inf"):
        raise InputError(f"{name}={value}: give a number, 0 or more")
    return number
