"""Refuses a setting whose value cannot be used, by its name, before a component trips over it."""

import json
import logging
import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawlers.errors import InputError

_SWITCHES_OF_THE_ENVIRONMENT = ("HTTPCACHE_ENABLED", "NAMED_HOSTS_ONLY")
"""A variable takes the place of their default, which then no longer shows their kind."""
_WHOLE = re.compile(
    r"CONCURRENT_\w+|\w+_TIMES|\w+COUNT(?:_NO_ITEM)?|\w+_(?:MAX|WARN)SIZE|DEPTH_(?:LIMIT|PRIORITY)|MEMUSAGE_\w+_MB"
    r"|RENDER_PAGES|IMAGES_PER_PAGE|CLOSESPIDER_TIMEOUT_NO_ITEM|FEED_EXPORT_INDENT|SCRAPER_SLOT_MAX_ACTIVE_SIZE"
)
_SIGNED = re.compile(r"DEPTH_PRIORITY|\w+_PRIORITY_ADJUST|FEED_EXPORT_INDENT")
_FINITE = re.compile(r"DOWNLOAD_DELAY\w*|AUTOTHROTTLE_START_DELAY|RETRY_BACKOFF|READER_\w+|\w+_MB|REDIS_LEASE_SECONDS")
_ABOVE_ZERO = (
    "CONCURRENT_REQUESTS",
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "AUTOTHROTTLE_TARGET_CONCURRENCY",
    "DOWNLOAD_TIMEOUT",
    "REDIS_LEASE_SECONDS",
    "RENDER_PAGES",
    "RENDER_TIMEOUT",
)
COMPONENT_LISTS = ("EXTENSIONS", "ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES")
_STATUS_LISTS = ("RETRY_HTTP_CODES", "HTTPERROR_ALLOWED_CODES")


def check_pairs(pairs: list[str], defaults: Mapping[Any, Any]) -> None:
    """Each `-s NAME=VALUE` must be the kind of value that it replaces."""
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"-s {pair}: write it as -s NAME=VALUE")
    for name, text in (pair.split("=", 1) for pair in pairs):
        default = False if name in _SWITCHES_OF_THE_ENVIRONMENT else defaults.get(name)
        if isinstance(default, BaseSettings) and text and not _is_json_object(text):  # not repeated: it may be secret
            raise InputError(f'-s {name}: give a JSON object, such as {{"name": "value"}}')
        if wanted := _wanted(name, text, default):
            raise InputError(f"-s {name}={text}: give {wanted}")


def check_log(settings: BaseSettings) -> None:
    """Scrapy opens the log before any command runs. A level may be in any letter case."""
    if isinstance(level := settings["LOG_LEVEL"], str):
        if level.upper() not in logging.getLevelNamesMapping():
            raise InputError(f"LOG_LEVEL={level}: give DEBUG, INFO, WARNING, ERROR or CRITICAL")
        settings.set("LOG_LEVEL", level.upper(), settings.getpriority("LOG_LEVEL") or 0)
    if name := settings["LOG_FILE"]:
        path = Path(name)
        if path.is_dir():
            raise InputError(f"LOG_FILE: {path} is a folder, not a file")
        if not path.parent.is_dir():
            raise InputError(f"LOG_FILE: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"LOG_FILE: cannot write {path}")


def check_for_crawl(settings: BaseSettings) -> None:
    """What Forage's core needs of the settings, wherever they come from."""
    for name in _SWITCHES_OF_THE_ENVIRONMENT:
        if isinstance(value := settings[name], str) and (wanted := _wanted(name, value, False)):
            raise InputError(f"{name}={value}: give {wanted}")
    for name in _ABOVE_ZERO:
        if settings.getfloat(name, 1) <= 0:
            raise InputError(f"{name}={settings[name]}: give a number above 0")
    if settings.getbool("HTTPCACHE_ENABLED") and not str(settings["HTTPCACHE_DIR"] or "").strip():
        raise InputError("HTTPCACHE_DIR: name a folder, or set HTTPCACHE_ENABLED=False")
    if isinstance(agent := settings["USER_AGENT"], str) and not agent.strip():
        raise InputError("USER_AGENT is empty; name the crawler, or leave the setting out")
    for name in COMPONENT_LISTS:
        check_components(settings, name)


def check_components(settings: BaseSettings, name: str) -> None:
    """It imports those that this setting enables, as Scrapy is about to."""
    for path in (path for path, order in settings.getdict(name).items() if order is not None):
        try:
            load_object(path)
        except Exception as error:
            raise InputError(f"{name}: cannot load {path}: {type(error).__name__}: {error}") from error


def _wanted(name: str, text: str, default: object) -> str | None:
    """What to give instead, if the text will not do."""
    if name in _STATUS_LISTS:
        is_list = not text or all(re.fullmatch(r"[1-9]\d\d", code.strip()) for code in text.split(","))
        return None if is_list else "HTTP statuses with commas between them, such as 500,503"
    if isinstance(default, bool):
        try:
            BaseSettings({name: text}).getbool(name)
        except ValueError:
            return "True or False"
    elif isinstance(default, int | float):
        is_whole = bool(_WHOLE.fullmatch(name))
        try:
            number = int(text) if is_whole else float(text)
        except ValueError:
            return "a whole number" if is_whole else "a number"
        if not is_whole and (math.isnan(number) or (math.isinf(number) and _FINITE.fullmatch(name))):
            return "a finite number"
        if number < 0 and not _SIGNED.fullmatch(name):
            return "a number that is not negative"
    return None


def _is_json_object(text: str) -> bool:
    with suppress(ValueError):
        return isinstance(json.loads(text), dict)
    return False
