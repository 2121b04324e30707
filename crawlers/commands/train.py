"""`scrapy train`: a page classifier from examples."""

import argparse
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, cast

from scrapy.commands import ScrapyCommand
from scrapy.crawler import AsyncCrawlerProcess

from crawlers.core import ending, logs
from crawlers.errors import ForageError, InputError
from crawlers.lists import read_urls
from crawlers.secrets import printable

if TYPE_CHECKING:
    from crawlers.focus.goals.training import Examples

_SKIPS_SHOWN = 10


class Command(ScrapyCommand):
    def syntax(self) -> str:
        return "WANTED UNWANTED [-o MODEL]"

    def short_desc(self) -> str:
        return "Train a page classifier from wanted and unwanted pages"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. Each is a folder of HTML or text files, or a list of URLs."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-o", "--output", type=Path, default=Path("classifier.skops"), metavar="MODEL", help="default: %(default)s"
        )

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self._train(args, opts.output.expanduser())
        except (ForageError, OSError) as error:
            told = ending.explained(error)
            print(printable(f"Error: {told}"), file=sys.stderr)
            self.exitcode = told.exit_code
        except KeyboardInterrupt:
            print("Stopped; no model was written.", file=sys.stderr)
            self.exitcode = ending.INTERRUPTED

    def _train(self, args: list[str], output: Path) -> None:
        from crawlers.focus.goals import training

        if len(args) != 2:
            raise InputError("give the wanted and the unwanted pages, each as a folder or a list of URLs")
        if not output.parent.is_dir():
            raise InputError(f"there is no folder {output.parent} to write the model in")
        if output.exists() and not (zipfile.is_zipfile(output) and zipfile.Path(output, "schema.json").exists()):
            raise InputError(f"{output} is there already and is not a skops model; name another file with -o")
        sources = dict(zip(("wanted", "unwanted"), args, strict=True))
        folders = {label: path for label, value in sources.items() if (path := _folder(value))}
        lists = {label: _urls(label, value) for label, value in sources.items() if label not in folders}
        examples = {label: training.read_folder(path) for label, path in folders.items()} | self._fetch(lists)
        for label in sources:
            _say_what_was_read(label, examples[label])

        model, quality = training.train(examples["wanted"].texts, examples["unwanted"].texts)
        training.save(model, output)
        print(
            f"Cross-validated score ({quality.folds} folds): accuracy {quality.accuracy:.3f}, precision "
            f"{quality.precision:.3f}, recall {quality.recall:.3f}, ROC AUC {quality.roc_auc:.3f}"
        )
        print(printable(f"Wrote {output}. Use it with: scrapy crawl RelevanceSpider -a classifier={output}"))

    def _fetch(self, lists: dict[str, list[str]]) -> dict[str, "Examples"]:
        if not lists:
            return {}
        from crawlers.core.example_spider import ExampleSpider
        from crawlers.core.folder import ITEMS
        from crawlers.core.journal import read_items
        from crawlers.focus.goals.training import Examples

        assert self.settings is not None
        logs.conceal_passwords(self.settings)
        logs.redact_handlers()
        print(f"Fetching {ending.plural(sum(map(len, lists.values())), 'page')}.", flush=True)
        process = cast("AsyncCrawlerProcess", self.crawler_process)
        examples = {label: Examples([], []) for label in lists}
        with tempfile.TemporaryDirectory(prefix="forage-train-") as scratch:
            crawler = process.create_crawler(ExampleSpider)
            running = process.crawl(crawler, out=scratch, **lists)
            process.start()
            if error := running.exception():
                raise ending.explained(error)
            spider = cast("ExampleSpider", crawler.spider)
            if spider.crawl.interrupted:
                raise KeyboardInterrupt
            if spider.crawl.error:
                raise spider.crawl.error
            if spider.crawl.hosts.parked:
                raise ForageError(f"{min(spider.crawl.hosts.parked)} asks us to wait; run the command again later")
            for item in read_items(Path(scratch, ITEMS)):
                examples[item["label"]].texts.append(item["text"])
            for label, line in spider.missed:
                examples[label].skipped.append(line)
        return examples


def _folder(value: str) -> Path | None:
    path = Path(value).expanduser() if "://" not in value else None
    return path if path and path.is_dir() else None


def _urls(label: str, value: str) -> list[str]:
    if "://" not in value and not Path(value).expanduser().is_file():
        raise InputError(f"{label} pages: there is no folder or file {value}")
    return read_urls(value)


def _say_what_was_read(label: str, examples: "Examples") -> None:
    skipped = f", {len(examples.skipped):,} skipped" if examples.skipped else ""
    print(f"{label.capitalize()}: {ending.plural(len(examples.texts), 'page')}{skipped}")
    for line in examples.skipped[:_SKIPS_SHOWN]:
        print(printable(f"  {line}"))
