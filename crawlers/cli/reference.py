"""Each spider's purpose and arguments, read from its class, for `forage spiders` and `docs/arguments.md`."""

import inspect
import re
import shutil
import textwrap
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from crawlers.core.arguments import Arguments, LinkArguments
from crawlers.core.spider import ForageSpider

Spider = type[ForageSpider[Any]]


class Argument(NamedTuple):
    name: str
    default: str
    """Empty where there is none, or where the description says what happens without one."""
    description: str
    required: bool


def purpose_of(spider: Spider) -> str:
    return " ".join(inspect.cleandoc(spider.__doc__ or "").partition("\n\n")[0].split())


def example_of(spider: Spider, program: str = "forage") -> str:
    words = re.sub(rf"^(?:forage|scrapy) crawl {re.escape(spider.name)}", "", spider.example).strip()
    return f"{program} crawl {spider.name} {words}".strip()


def arguments_of(spider: Spider) -> list[Argument]:
    """Those of the example first, then what most crawls need, then the rest."""
    fields, usual = spider.arguments.model_fields, [*LinkArguments.model_fields]
    rare = {"render", "source", "source_url", "crawl_name", "init_level"}

    def rank(name: str) -> tuple[int, int]:
        if fields[name].is_required() or f"-a {name}=" in spider.example:
            return 0, spider.example.find(f"-a {name}=")
        if name == "start_urls":
            return 1, 0
        is_own = name in inspect.get_annotations(spider.arguments) and name not in Arguments.model_fields
        return 4 if name in rare and not is_own else 2 if name in usual else 3, 0

    return [_argument(name, fields[name]) for name in sorted(fields, key=rank)]


def overview(spiders: Iterable[Spider], program: str) -> str:
    parts = [f"{each.name}\n{_wrapped(purpose_of(each), 2)}\n  $ {example_of(each, program)}" for each in spiders]
    return "\n\n".join([*parts, f"For a spider's arguments: {program} spiders NAME"])


def details(spider: Spider, program: str) -> str:
    arguments = arguments_of(spider)
    labels = [f"{each.name}={each.default}" if each.default else each.name for each in arguments]
    column = min(max(map(len, labels)), 28) + 4
    lines = [_wrapped(f"{spider.name}: {purpose_of(spider)}", 0), "", f"  $ {example_of(spider, program)}", ""]
    lines.append("Arguments, each given as -a NAME=VALUE, with their defaults:")
    for label, each in zip(labels, arguments, strict=True):
        text = _wrapped(f"Required. {each.description}" if each.required else each.description, column)
        lines.append(f"  {label}{text[len(label) + 2 :]}" if len(label) + 4 <= column else f"  {label}\n{text}")
    return "\n".join(lines)


def markdown(spiders: Iterable[Spider]) -> str:
    lines = [
        "# Arguments",
        "",
        "Each is given as `-a NAME=VALUE`. A list is given inline or as a file with one entry per line, and a switch",
        "as `1` or `0`. `forage spiders NAME` prints the same in a terminal.",
        "",
        "An unknown name or a wrong value is refused with exit code 2. An argument that the others leave without",
        "effect, such as `gamma` with `baseline=1`, is refused too, or named in one line when the crawl starts.",
        "",
        "This page is generated: `forage spiders --markdown > docs/arguments.md`.",
    ]
    for spider in spiders:
        lines += ["", f"## {spider.name}", "", purpose_of(spider), "", "```sh", example_of(spider), "```", ""]
        lines += ["| argument | default | meaning |", "|---|---|---|"]
        for name, default, description, required in arguments_of(spider):
            cells = [f"`{name}`", "required" if required else default and f"`{default}`", description]
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines)


def _argument(name: str, field: FieldInfo) -> Argument:
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    default = "" if value is None else str(int(value) if isinstance(value, bool) else value)
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [str(choice) for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    description = field.description or ""
    if choices:
        description += f" One of: {', '.join(choices)}."
    return Argument(name, default, description, field.is_required())


def _wrapped(text: str, indent: int) -> str:
    width = min(max(shutil.get_terminal_size((100, 24)).columns, 60), 120)
    return textwrap.fill(text or "-", width, initial_indent=" " * indent, subsequent_indent=" " * indent)
