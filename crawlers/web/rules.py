"""The rules that leave an address out of a crawl, by the names that `skipped.csv` gives them."""

SCOPE = "scope"
ALLOW = "allow"
DENY = "deny"
MIDDLEWARE = "middleware"
DEPTH = "depth"
FILE_TYPE = "file type"
URL_LENGTH = "URL length"
TRAP = "trap"
COPY = "copy"
ACTION_LINK = "action link"
WIKI_TOOL = "wiki tool"
TRANSLATION = "translation"
VISITOR_ID = "visitor id"
SITE_LIMIT = "site limit"
SEED_RULES = "seed rules"
LASTMOD = "lastmod"
IMAGE_SIZE = "image size"
IMAGE_LIMIT = "image limit"
HOLDING_PAGE = "holding page"
NOT_WANTED = "not wanted"
NOFOLLOW = "nofollow"
SITEMAP_SHARE = "sitemap share"

_ANEW = "in a new run folder"
_AS_START = f"To fetch it, name it in start_urls, {_ANEW}."
EXPLANATIONS = {
    SCOPE: (
        "It lies outside the start URLs' sites or folders, or the spider's allowed_domains. "
        f"Add it to start_urls, or crawl with -a scope=web, {_ANEW}."
    ),
    ALLOW: f"It matches no pattern of -a allow. Add one that it matches, {_ANEW}.",
    DENY: f"It matches a pattern of -a deny. Narrow that pattern, {_ANEW}.",
    MIDDLEWARE: "One of your spider middlewares or signal handlers took it out.",
    DEPTH: (
        "It is more links away from a start URL than the depth allows. "
        f"Crawl with a larger -a depth or DEPTH_LIMIT, {_ANEW}."
    ),
    FILE_TYPE: (
        "By its name or its response, it is a kind of file that this spider does not read. If it is a web page with "
        f"such a name, name it in start_urls, {_ANEW}."
    ),
    URL_LENGTH: f"It is longer than 2,083 characters. {_AS_START}",
    TRAP: f"It lies in a URL space that went on and on and brought nothing new. {_AS_START}",
    COPY: (
        "It shows the same content as another address, or is the source from which a page was made. "
        f"To store it, name it alone in start_urls, {_ANEW}."
    ),
    ACTION_LINK: f"Requesting it would do something on the server, such as fill a cart or log out. {_AS_START}",
    TRANSLATION: (
        "It is a page in another language, and waits until no other link does. "
        f"To treat it as any other, crawl with -a translations=1, {_ANEW}."
    ),
    WIKI_TOOL: "It leads to a wiki's editor or to a page that its software makes up, and not to an article.",
    VISITOR_ID: f"It differs from another address only in an id that the site gives each visitor. {_AS_START}",
    SITE_LIMIT: (
        "Its site was done: the goal was met there, or max_requests_per_domain or max_relevant_pages_per_domain was "
        f"reached. Crawl with a higher limit, {_ANEW}."
    ),
    SEED_RULES: (
        "Its seed is one product's page, or has XPaths that do not select this link. Start from the shop's front page, "
        f"or widen detailurl_xpath or nextpage_xpath, {_ANEW}."
    ),
    LASTMOD: f"Its sitemap dates it before -a lastmod. Crawl with an earlier date, or with none, {_ANEW}.",
    IMAGE_SIZE: f"The image is too small or too narrow. Lower IMAGES_MIN_SIZE, or raise IMAGES_MAX_RATIO, {_ANEW}.",
    IMAGE_LIMIT: f"Its page has more images than IMAGES_PER_PAGE. Raise that setting, {_ANEW}.",
    HOLDING_PAGE: (
        "Other pages redirected to it, and it was a maintenance page, a slow-down page or an error. Those pages were "
        f"requested again. {_AS_START}"
    ),
    NOFOLLOW: (
        "Its page says nofollow, in a robots meta tag or an X-Robots-Tag header, which is obeyed along with "
        f"robots.txt. {_AS_START}"
    ),
    SITEMAP_SHARE: f"Sitemaps had used their share of max_pages. A larger budget reads more of them. {_AS_START}",
    NOT_WANTED: "The spider no longer needed it when its turn came.",
}
"""Why each rule skips an address, and what would let it through."""
