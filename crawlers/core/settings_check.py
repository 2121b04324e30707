"""Names the settings that the user gave and that will do nothing."""

import difflib
import re
from functools import cache

from scrapy import Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.project import get_project_settings

from crawlers.core.setting_values import COMPONENT_LISTS

_WITHOUT_EFFECT = {
    "JOBDIR": "the run folder, -a out=DIR, resumes a crawl",
    "CONCURRENT_REQUESTS_PER_IP": "use CONCURRENT_REQUESTS_PER_DOMAIN",
    "DOWNLOAD_SLOTS": "every host has the same limits",
    "RANDOMIZE_DOWNLOAD_DELAY": "use DOWNLOAD_DELAY_JITTER",
    "URLLENGTH_LIMIT": "the limit is 2,083 characters",
    "LOGSTATS_INTERVAL": "use PROGRESS_INTERVAL",
    "CONCURRENT_ITEMS": "a page's items pass the pipelines in order",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a body that is cut short is retried",
    "DOWNLOAD_WARNSIZE": "use DOWNLOAD_MAXSIZE",
    "COMPRESSION_ENABLED": "compressed responses are always read",
    "ROBOTSTXT_PARSER": "Protego reads robots.txt",
    "AUTOTHROTTLE_DEBUG": "crawl.log has the hosts' waits",
    **dict.fromkeys(
        ("DUPEFILTER_CLASS", "DUPEFILTER_DEBUG"),
        "the frontier takes each request once; see REQUEST_FINGERPRINTER_CLASS",
    ),
    **dict.fromkeys(
        (
            "SCHEDULER_DISK_QUEUE",
            "SCHEDULER_MEMORY_QUEUE",
            "SCHEDULER_PRIORITY_QUEUE",
            "SCHEDULER_START_DISK_QUEUE",
            "SCHEDULER_START_MEMORY_QUEUE",
            "SCHEDULER_DEBUG",
            "RETRY_PRIORITY_ADJUST",
            "REDIRECT_PRIORITY_ADJUST",
        ),
        "the frontier orders requests by priority",
    ),
    **dict.fromkeys(
        (
            "HTTPCACHE_POLICY",
            "HTTPCACHE_STORAGE",
            "HTTPCACHE_EXPIRATION_SECS",
            "HTTPCACHE_ALWAYS_STORE",
            "HTTPCACHE_GZIP",
            "HTTPCACHE_IGNORE_MISSING",
            "HTTPCACHE_IGNORE_HTTP_CODES",
            "HTTPCACHE_IGNORE_SCHEMES",
            "HTTPCACHE_IGNORE_RESPONSE_CACHE_CONTROLS",
        ),
        "Forage's cache revalidates every page",
    ),
    **dict.fromkeys(
        (
            "DOWNLOAD_BIND_ADDRESS",
            "DOWNLOAD_TLS_MIN_VERSION",
            "DOWNLOAD_TLS_MAX_VERSION",
            "DOWNLOADER_CLIENT_TLS_CIPHERS",
            "DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING",
            "DNSCACHE_ENABLED",
            "DNSCACHE_SIZE",
            "DNS_TIMEOUT",
            "RETRY_EXCEPTIONS",
            "HTTPPROXY_ENABLED",
        ),
        "Forage has its own HTTP handler",
    ),
    **dict.fromkeys(("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"), "Forage runs no console"),
    **dict.fromkeys(("FORAGE_MODELS", "SSL_CERT_FILE", "WNSEARCHDIR"), "it is read only from the environment"),
    **dict.fromkeys(("METAREFRESH_MAXDELAY", "METAREFRESH_IGNORE_TAGS"), "use METAREFRESH_ENABLED"),
}
_OF_SCRAPY_SPIDERS = re.compile(
    r"DEPTH_PRIORITY|REDIRECT_ENABLED|HTTPERROR_\w+|HTTPAUTH_\w+|REFERER_ENABLED|REFERRER_POLIC\w+|FILES_STORE\w*"
)
_OF_SOME_SPIDERS = {
    r"IMAGES_\w+": ("BlogSpider", "ProductSpider"),
    r"WIKIPEDIA_URL": ("RelevanceSpider",),
    r"JSONLD_CONTEXT_TIMEOUT|LASTMOD_TRUST_DAYS": ("JsonldSpider",),
    r"DBLP_CRAWLER_\w+|HTTP_TIMEOUT|HTTP_CONCORRENT": ("DblpSpider",),
}
_WITHOUT_DEFAULT = (
    *(form(f"{word}_proxy") for word in ("http", "https", "all", "no") for form in (str.upper, str.lower)),
    *(f"DBLP_CRAWLER_MAX_CACHE_DAYS_{kind}" for kind in ("PERSON", "JOURNAL", "JOURNAL_LIST")),
    "HTTP_TIMEOUT",
    "HTTP_CONCORRENT",
)
_NAMES_OF_CODE = ("FEED_EXPORTERS", "FEED_STORAGES", "LOG_FORMATTER", "REQUEST_FINGERPRINTER_CLASS", "STATS_CLASS")
_NEARNESS = 0.88


def ignored_settings(settings: BaseSettings, spider: Spider | None = None) -> str | None:
    """One line about them all; None if there are none.

    A user's own spider or component may read any name, so with one, a name far from every known one is let pass.
    """
    is_given = {str(name): (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"] for name in settings}
    known = [*(name for name in is_given if not is_given[name]), *sorted(_defaults()), *_WITHOUT_DEFAULT]
    names_code = any(map(is_given.get, _NAMES_OF_CODE))
    bundled = spider if spider and not names_code and _runs_only_our_code(settings, spider) else None
    notes = []
    for name in filter(is_given.get, is_given):
        if name in _WITHOUT_EFFECT:
            notes.append(f"{name} has no effect ({_WITHOUT_EFFECT[name]})")
        elif name in known:
            if bundled and settings[name] != "" and (reason := _why_not_for(bundled.name, name)):
                notes.append(f"{name} has no effect ({reason})")
        elif bundled and name.lower() in type(getattr(bundled, "args")).model_fields:  # noqa: B009
            notes.append(f"{name} is not a setting (give it as -a {name.lower()}=VALUE)")
        elif near := difflib.get_close_matches(name.upper(), known, 1, _NEARNESS):
            notes.append(f"{name} is not a setting (did you mean {near[0]}?)")
        elif bundled:
            notes.append(f"{name} is not a setting")
    return f"{'; '.join(notes)}." if notes else None


def is_setting(name: str) -> bool:
    return name in _defaults() or name in _WITHOUT_DEFAULT


def _runs_only_our_code(settings: BaseSettings, spider: Spider) -> bool:
    if not type(spider).__module__.startswith("crawlers.spiders.") or len(settings.getdict("ADDONS")) > 1:
        return False
    lists = (*COMPONENT_LISTS, "DOWNLOAD_HANDLERS")
    return not any(order is not None for name in lists for order in settings.getdict(name).values())


def _why_not_for(spider: str, name: str) -> str | None:
    if _OF_SCRAPY_SPIDERS.fullmatch(name):
        return "it is for Scrapy spiders of your own"
    for names, spiders in _OF_SOME_SPIDERS.items():
        if re.fullmatch(names, name) and spider not in spiders:
            return f"it is for {' and '.join(spiders)}"
    return None


@cache
def _defaults() -> frozenset[str]:
    """The names that Scrapy and the project define, which a given value hides in the crawl's own settings."""
    return frozenset(map(str, get_project_settings()))
