"""Synthetic blogs with the structure and class names that WordPress and Blogger give theirs."""

from tests.catalog.pages import ld


def lines(n):
    return [f"Line {line} of story {n} is long enough to count as running text, and then some." for line in range(3)]


def title(n):
    return f"Story {n}"


class WordPress:
    """A classic theme, with the markup of a search plug-in, which calls every page an article."""

    excerpts = False

    def path(self, n):
        return f"/story-{n}/"

    def pages(self, count=5):
        numbers = range(count, 0, -1)
        pages = {self.path(n): self.single(n) for n in numbers}
        pages["/"] = self.listing("home blog", "", numbers[:2], "/page/2/")
        pages["/page/2/"] = self.listing("home blog paged paged-2", "", numbers[2:-1], "/page/3/")
        pages["/page/3/"] = self.listing("home blog paged paged-3", "", numbers[-1:])
        pages["/journal/"] = self.listing("blog", "Journal", numbers[-1:])
        pages["/topics/walks/"] = self.listing("archive category category-walks", "Walks", numbers[-1:])
        pages["/2021/03/"] = self.listing("archive date", "March 2021", numbers)
        pages["/author/one/"] = self.listing("archive author author-one", "Author 1", numbers[:2])
        pages["/about/"] = self.standing("About", "page-template-default page page-id-2")
        pages["/our-kit/"] = self.standing("Our kit", "page page-id-3")
        pages["/story-1/a-photo/"] = self.standing("A photo", "attachment single single-attachment attachmentid-9")
        return pages

    def single(self, n):
        posting = {"@type": "Article", "headline": title(n), "datePublished": f"2021-03-{n:02}T10:00:00+00:00"}
        replies = """<div id="comments" class="comments-area"><h2>1 comment</h2><ol class="comment-list"><li><article>
        <footer><time datetime="2030-01-01">later</time></footer><p>A reply that says enough to be running text.</p>
        <a href="?replytocom=4#respond">Reply</a></article></li></ol></div>"""
        main = self.entry(n, f'<h1 class="entry-title">{title(n)}</h1>', lines(n)) + replies
        return self.frame("post-template-default single single-post", title(n), main, self.head(posting))

    def listing(self, classes, name, numbers, older=None):
        main = f'<header class="page-header"><h1 class="page-title">{name}</h1></header>' if name else ""
        for n in numbers:
            heading = f'<h2 class="entry-title"><a href="{self.path(n)}" rel="bookmark">{title(n)}</a></h2>'
            main += self.entry(n, heading, lines(n)[: 1 if self.excerpts else None])
        main += f'<nav class="navigation posts-navigation"><a href="{older}">Older posts</a></nav>' if older else ""
        return self.frame(classes, name, main)

    def standing(self, name, classes):
        text = "".join(f"<p>{line}</p>" for line in lines(name))
        main = f'<article class="hentry"><h1 class="entry-title">{name}</h1><div class="entry-content">{text}</div>'
        head = self.head({"@type": "WebPage", "name": name, "datePublished": "2019-01-01T10:00:00+00:00"})
        return self.frame(classes, name, f"{main}</article>", head)

    def head(self, node):
        return f'<meta property="og:type" content="article">{ld(node)}'

    def entry(self, n, heading, shown):
        return f"""<article class="post-{n} post type-post hentry category-walks tag-social">
        <header class="entry-header">{heading}</header><div class="entry-content">
        {"".join(f"<p>{line}</p>" for line in shown)}<div class="sharedaddy"><h3>Share this:</h3></div></div>
        <footer class="entry-footer"><time class="entry-date published" datetime="2021-03-{n:02}T10:00:00+00:00">
        March {n}, 2021</time> <a href="/author/one/">Author 1</a></footer></article>"""

    def frame(self, classes, name, main, head=""):
        menu = ("/about/", "/our-kit/", "/journal/", "/topics/walks/", "/2021/03/", "/story-1/a-photo/", "/feed/")
        items = "".join(f'<li class="menu-item"><a href="{path}">Menu</a></li>' for path in menu)
        return f"""<!DOCTYPE html><html lang="en-US"><head><title>{name and f"{name} – "}Blog 1</title>{head}</head>
        <body class="{classes}"><div id="page" class="site"><header id="masthead"><p class="site-title">
        <a href="/" rel="home">Blog 1</a></p><nav><ul>{items}</ul></nav></header><main id="main">{main}</main>
        <aside class="widget-area"><h2>Recent</h2><a href="{self.path(1)}">{title(1)}</a></aside>
        <footer>Made with an engine</footer></div></body></html>"""


class WordPressBlocks(WordPress):
    """A block theme, which has no `article` element, with plain permalinks and no plug-in."""

    excerpts = True

    def path(self, n):
        return f"/?p={n}"

    def head(self, node):
        return ""

    def entry(self, n, heading, shown):
        body = "wp-block-post-excerpt" if len(shown) == 1 else "entry-content wp-block-post-content"
        return f"""<div class="wp-block-group">{heading.replace("entry-title", "wp-block-post-title")}
        <div class="wp-block-post-date"><time datetime="2021-03-{n:02}T10:00:00+00:00">Mar {n}, 2021</time></div>
        <a href="/author/one/">Author 1</a></div><div class="{body}">{"".join(f"<p>{x}</p>" for x in shown)}</div>"""


class Blogger:
    """A classic template: the day stands above the post, titles are `h3`, and lines end in `br`."""

    def path(self, n):
        return f"/2021/03/story-{n}.html"

    def pages(self, count=5):
        numbers = range(count, 0, -1)
        older = "/search?updated-max=2021-03-{:02}T10:00:00-08:00&max-results=2".format
        pages = {self.path(n): self.frame(title(n), self.entry(n, title(n))) for n in numbers}
        pages["/"] = self.listing(numbers[:2], older(4))
        pages[older(4)] = self.listing(numbers[2:-1], older(2))
        pages[older(2)] = pages["/search/label/long%20walks"] = self.listing(numbers[-1:])
        pages["/2021/"] = pages["/2021_03_01_archive.html"] = self.listing(numbers[:1])
        pages["/p/our-kit.html"] = self.frame("Our kit", self.entry(None, "Our kit"))
        return pages

    def listing(self, numbers, older=None):
        main = "".join(self.entry(n, f'<a href="{self.path(n)}">{title(n)}</a>') for n in numbers)
        pager = f'<div class="blog-pager"><a class="blog-pager-older-link" href="{older}">Older Posts</a></div>'
        return self.frame("", main + (pager if older else ""))

    def entry(self, n, heading):
        day = f'<h2 class="date-header"><span>Friday, March {n}, 2021</span></h2>' if n else ""
        stamp = (
            f'<abbr class="published" itemprop="datePublished" title="2021-03-{n or 1:02}T10:00:00-08:00">10:00</abbr>'
        )
        return f"""<div class="date-outer">{day}<div class="date-posts"><div class="post-outer">
        <div class="post hentry" itemprop="blogPost" itemscope itemtype="http://schema.org/BlogPosting">
        <h3 class="post-title entry-title" itemprop="name">{heading}</h3>
        <div class="post-body entry-content" itemprop="description articleBody">{"<br>".join(lines(n))}</div>
        <div class="post-footer">Posted by Author 1 at {stamp if n else ""}</div></div>
        <div class="comments" id="comments"><h4>No comments:</h4></div></div></div></div>"""

    def frame(self, name, main):
        return f"""<!DOCTYPE html><html class="v2"><head><title>A blog of walks{name and f": {name}"}</title></head>
        <body class="variant-pale">{self.masthead(name)}<div class="main section" id="main">
        <div class="widget Blog"><div class="blog-posts hfeed">{main}</div></div></div>
        <aside><div class="sidebar section"><h2>Pages</h2><a href="/p/our-kit.html">Kit</a><h2>Archive</h2>
        <a href="/2021/">2021</a> <a href="/2021_03_01_archive.html">March</a> <a href="/feeds/posts/default">Atom</a>
        <a href="/search/label/long%20walks">long walks</a></div></aside></body></html>"""

    def masthead(self, name):
        text = '<a href="/">A blog of walks</a>' if name else "A blog of walks"
        return f'<header><h1 class="title">{text}</h1></header>'


class BloggerResponsive(Blogger):
    """A later template: each entry of a list has its own `BlogPosting`, and pages share their class with posts."""

    def entry(self, n, heading):
        moment = f"2021-03-{n or 1:02}T10:00:00-08:00"
        name = title(n) if n else heading
        return f"""<article class="post-outer-container"><div class="post">
        {ld({"@type": "BlogPosting", "headline": name, "datePublished": moment})}
        <h3 class="post-title entry-title">{heading}</h3><div class="post-header"><span class="byline post-timestamp">
        <time class="published" datetime="{moment}">March {n or 1:02}, 2021</time></span></div>
        <div class="post-body entry-content float-container">{"<br>".join(lines(n))}</div></div></article>"""

    def frame(self, name, main):
        return super().frame(name, main).replace("variant-pale", "item-view" if name else "feed-view")


ENGINES = [WordPress(), WordPressBlocks(), Blogger(), BloggerResponsive()]
