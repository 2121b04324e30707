"""The parts of a crawl. They are set as Scrapy's `_BASE` values, so that a user's own add to them."""

BOT_NAME = "forage"
SPIDER_MODULES = ["crawlers.spiders"]
SPIDER_LOADER_CLASS = "crawlers.cli.loader.LazySpiderLoader"
COMMANDS_MODULE = "crawlers.commands"
ADDONS = {"settings.stock.StockComponents": 0}

# Scrapy's scheduler loses its queue to `kill -9`, and its downloader lets one waiting host hold up the rest.
SCHEDULER = "crawlers.core.scheduler.Scheduler"
DOWNLOADER = "crawlers.core.downloader.Downloader"
STATS_CLASS = "crawlers.core.stats.Stats"
LOG_FORMATTER = "crawlers.core.logs.LogFormatter"

# No file:, ftp:, s3: or data:, which a crawled link could otherwise name.
DOWNLOAD_HANDLERS_BASE = {"http": "crawlers.core.http.HttpHandler", "https": "crawlers.core.http.HttpHandler"}

# Retries and redirects are not here: they go through the frontier, so that they survive a kill and are counted.
DOWNLOADER_MIDDLEWARES_BASE = {
    "crawlers.middlewares.archives.replay.ReplayMiddleware": 50,
    "crawlers.middlewares.guard.GuardMiddleware": 100,
    "crawlers.middlewares.robots.RobotsMiddleware": 200,
    "crawlers.middlewares.render.RenderMiddleware": 300,
    "crawlers.middlewares.headers.OrdinaryHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "crawlers.core.cookies.KeptCookiesMiddleware": 550,
    "crawlers.middlewares.archives.record.RecordMiddleware": 575,
    "crawlers.middlewares.cache.CacheMiddleware": 600,
    "crawlers.middlewares.challenge.ChallengeMiddleware": 650,
    "crawlers.middlewares.compression.CompressionMiddleware": 700,
    "crawlers.middlewares.proxies.ProxyMiddleware": 750,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
}

# The gate and the response policy do the work of Scrapy's stock ones. A user's own run before the page's commit.
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

ITEM_PIPELINES_BASE = {
    "pipelines.jsonl.JsonlPipeline": 900,
    "pipelines.postgres.PostgresPipeline": 910,
    "pipelines.neo4j.Neo4jPipeline": 920,
}

# No telnet console and no remote control: both run code that they are sent.
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
    "crawlers.export.feeds.WholeCrawlFeeds": 0,
    "crawlers.extensions.live.LiveView": 10,
    "crawlers.extensions.report.WriteReport": 20,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Scrapy's CSV leaves `=1+1` for a spreadsheet to run, and its XML is malformed by a field such as `@type`.
FEED_EXPORTERS = {
    "csv": "crawlers.export.exporters.TextCsvExporter",
    "xml": "crawlers.export.exporters.WellFormedXmlExporter",
}
