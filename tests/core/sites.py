"""Sites that several tests of the core crawl."""

from tests.support.server import Reply


def links(*targets):
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def tree(size):
    """Pages /0 to /size-1, each with links to three children and back to the root."""
    return {f"/{n}": links("/0", *(f"/{c}" for c in range(3 * n + 1, 3 * n + 4) if c < size)) for n in range(size)}


def robots(text):
    return Reply(text, content_type="text/plain")


def paths(run, site):
    return sorted(item["url"].removeprefix(site.url) for item in run.items())


def reasons(run, site):
    return {row["url"].removeprefix(site.url): row["reason"] for row in run.failed()}
