"""Politeness, safety and limits."""

import os

from platformdirs import user_cache_dir

from crawlers import __version__

# Say who we are. robots.txt rules for `Forage` apply.
USER_AGENT = f"Forage/{__version__} (a research crawler built on Scrapy)"
ROBOTSTXT_OBEY = True

# A few requests per second to one host, fewer when it responds slowly; many hosts at once.
CONCURRENT_REQUESTS = 1000
CONCURRENT_REQUESTS_PER_DOMAIN = 4
DOWNLOAD_DELAY = 0.25
DOMAIN_REQUESTS_PER_SECOND = 15  # to all the hosts of one registered domain together
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0.5
AUTOTHROTTLE_MAX_DELAY = 30
AUTOTHROTTLE_TARGET_CONCURRENCY = 2

# Retries wait RETRY_BACKOFF seconds, then twice that, and so on. Scrapy's follow at once.
RETRY_TIMES = 3
RETRY_BACKOFF = 1.0
REDIRECT_MAX_TIMES = 10

# Seconds to wait: for a host that asks for it, for a host that stops responding, and for an unreachable store.
HOST_WAIT_MAX = 3600
HOST_PATIENCE = 120
STORE_PATIENCE = 300
REFRESH_MOST_GONE = 0.5
HOLDING_PAGES_ENABLED = True

# A worker that is silent for this long counts as dead, and others take its requests.
REDIS_LEASE_SECONDS = 30

# Scrapy accepts any certificate and a gigabyte per page. A sitemap may be 50 MB.
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 64 * 1024**2
DOWNLOAD_WARNSIZE = 0

# A page then reads the same in any order of requests, on any worker and after a resume.
COOKIES_ENABLED = False
FORGET_LOGINS = False

# One cache for all of a user's runs, wherever they start.
HTTPCACHE_ENABLED = os.environ.get("HTTPCACHE_ENABLED") or True
HTTPCACHE_DIR = os.environ.get("HTTPCACHE_DIR") or user_cache_dir("forage")
HTTPCACHE_MAX_MB = 4096

# Record every response in the run folder as WARC.
WARC_OUTPUT = False

# Seconds that a page waits for a remote JSON-LD context.
JSONLD_CONTEXT_TIMEOUT = 15

# Days after which a page is asked for although its lastmod is unchanged, since some sitemaps never change theirs.
LASTMOD_TRUST_DAYS = 14

# Rendering: pages open at once, seconds per page, and seconds to wait for its scripts to go quiet.
RENDER_PAGES = 4
RENDER_TIMEOUT = 60
RENDER_WAIT = 3
RENDER_SANDBOX = True

# Images. With None, a spider uses its own least size and most aspect ratio.
IMAGES_MAX_BYTES = 20 * 1024**2
IMAGES_TIMEOUT = 30
IMAGES_PER_PAGE = 200
IMAGES_MIN_SIZE = None
IMAGES_MAX_RATIO = None

# Where RelevanceSpider starts when it is given keywords alone.
WIKIPEDIA_URL = "https://{language}.wikipedia.org/wiki/{title}"

# Write report.html at the end. Without a terminal, print a line of progress every so many seconds.
REPORT_ENABLED = True
PROGRESS_INTERVAL = 30

# The log goes to crawl.log. `-L` brings it to the terminal too.
LOG_ENABLED = False
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
STATS_DUMP = False
FEED_EXPORT_ENCODING = "utf-8"

# The same event loop for less CPU per page.
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

# A callback returns nothing to Scrapy, which would otherwise start 100 workers a page to wait for it.
CONCURRENT_ITEMS = 1
