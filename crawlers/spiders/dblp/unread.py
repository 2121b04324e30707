"""The pages that a folder, a dump or an endpoint did not give. A mirror's are tasks, which the core accounts for."""

import sqlite3

from crawlers.db.sqlite import has_table
from crawlers.dblp.sources.folder import NOT_THERE
from crawlers.dblp.storage import failures_in, url_of
from crawlers.report.cards import Unread
from crawlers.utils.words import plural


def unread_pages(db: sqlite3.Connection) -> Unread:
    if not has_table(db, "dblp_people"):
        return Unread()
    missed = {url for (url,) in db.execute("SELECT url FROM failures WHERE key = x''")}
    reasons = [reason for kind, key, reason in failures_in(db) if url_of(kind, key) in missed]
    lacking = sum(reason.startswith(NOT_THERE) for reason in reasons)
    lines = []
    if lacking:
        lines.append(
            f"The folder of saved pages lacks {plural(lacking, 'page')} that this crawl needs, so the graph has only "
            "what the other pages say of those authors or venues. Add the files that failed.csv names and run the "
            "same command again, or crawl into a new run folder with source=sparql or source=dump."
        )
    if others := len(reasons) - lacking:
        lines.append(f"The source did not give {plural(others, 'page')}; failed.csv says why. A rerun asks again.")
    return Unread(len(reasons), " ".join(lines))
