"""Does an English topic find its pages on a site in another language, in twice as many requests as it has pages?

    python scripts/bench/harvest/languages.py [--embeddings NAME] [LANGUAGE ...]

The site is The Debian Administrator's Handbook, by Raphaël Hertzog and Roland Mas. Its file names are English in every
translation, so they are served as hashes. A page is a target if its English text holds 3 of the task's keywords, which
the crawler is not told. The topics and keywords are model-written.

Needs the book from Debian 12, which it downloads: see scripts/bench/README.md.
"""

import argparse
import hashlib
import re
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))

from crawlers.web.page import Page
from scripts.bench.data import unpacked
from scripts.bench.loopback import HTML, NOT_FOUND, Reply, serve
from tests.support.crawl import Forage

TOPICS = {
    "sending and receiving email": "smtp postfix mailbox spam imap mta email",
    "firewalls and protection against intruders": (
        "firewall attacker intrusion compromised attack filtering vulnerability"
    ),
    "disks, partitions and file systems": "partition raid lvm filesystem disk mount swap",
    "user accounts and passwords": "password account login authentication passwd group pam",
    "graphical desktops and office programs": "gnome kde desktop xfce graphical libreoffice window",
    "starting the computer": "boot bootloader grub bios initrd init uefi",
}
LANGUAGES = ("de-DE", "ru-RU", "ja-JP")
_LINK = re.compile(r'(?<=href=")[\w.-]+\.html')


def hashed(name: str) -> str:
    return f"{int(hashlib.sha256(name.encode()).hexdigest()[:8], 16)}.html"


def answer(files: dict[str, Path], path: str) -> Reply:
    if (file := files.get(path[1:])) is None:
        return NOT_FOUND
    return 200, HTML, _LINK.sub(lambda link: hashed(link[0]), file.read_text()).encode()


def harvest(book: Path, language: str, topic: str, arguments: dict[str, str]) -> float:
    keywords = set(TOPICS[topic].split())
    english = {file.name: Page("http://book.test/", file.read_text()).text for file in (book / "en-US").glob("*.html")}
    held = {name: keywords.intersection(re.findall(r"\w+", text.lower())) for name, text in english.items()}
    targets = {f"/{hashed(name)}" for name in held if len(held[name]) >= 3 and name != "index.html"}
    files = {hashed(file.name): file for file in (book / language).glob("*.html")}
    with serve(partial(answer, files)) as site, tempfile.TemporaryDirectory() as scratch:
        start, budget = f"{site.url}/{hashed('index.html')}", 2 * len(targets)
        run = Forage(scratch).start("RelevanceSpider", start_urls=start, topic=topic, max_pages=budget, **arguments)
        if run.wait(3600).code:
            sys.exit(run.output)
    return len(targets.intersection(site.log)) / len(targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("languages", nargs="*", default=LANGUAGES, metavar="LANGUAGE")
    parser.add_argument("--embeddings", help="the spider's argument")
    args = parser.parse_args()
    book = unpacked("debian-handbook") / "usr/share/doc/debian-handbook/html"
    arguments = {"embeddings": args.embeddings} if args.embeddings else {}
    for language in args.languages:
        shares = [harvest(book, language, topic, arguments) for topic in TOPICS]
        print(language, *(f"{share:.2f}" for share in shares), f"mean {statistics.mean(shares):.3f}", flush=True)


if __name__ == "__main__":
    main()
