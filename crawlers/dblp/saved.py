"""A graph that was saved as JSON, by Forage or by dblp-crawler."""

import gzip
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import orjson

from crawlers.errors import InputError

VERSION = 1
"""dblp-crawler's shape, which carries no mark. A later one would have `version` at its top."""
MAX_BYTES = 2 * 1024**3

Summary: TypeAlias = dict[str, Any]


class SavedGraph:
    def __init__(self, summary: Summary) -> None:
        self.summary = summary

    def nodes(self) -> Iterable[tuple[str, dict[str, Any]]]:
        return sorted(self.summary["nodes"].items())

    def edges(self) -> Iterable[tuple[str, dict[str, Any]]]:
        return sorted(self.summary["edges"].items(), key=lambda entry: (entry[1]["from"], entry[1]["to"]))

    def publications(self) -> Iterable[tuple[str, dict[str, Any]]]:
        return sorted(self.summary["publications"].items())


def load(path: Path) -> Summary:
    """From a file, gzipped or not, or from a run folder."""
    if path.is_dir():
        path /= "graph.json"
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            data = bytearray()
            while chunk := stream.read(1024**2):
                data += chunk
                if len(data) > MAX_BYTES:
                    raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 1024**3} GiB")
        summary = orjson.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path} is not a graph in JSON: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    return checked(summary, str(path))


def checked(summary: Any, name: str) -> Summary:
    """The graph, once it is known to have the shape that filters and writers rely on."""

    def need(holds: object, what: str) -> None:
        if not holds:
            raise InputError(f"{name} is not a co-author graph: {what}")

    need(isinstance(summary, dict), "it is not an object with nodes, edges and publications")
    if (version := summary.get("version", VERSION)) != VERSION:
        raise InputError(f"{name} has format {version!r}; this Forage reads format {VERSION}, so upgrade it")
    for part in ("nodes", "edges", "publications"):
        need(isinstance(summary.get(part), dict), f"it has no object named {part!r}")
        for key, entry in summary[part].items():
            need(isinstance(key, str) and isinstance(entry, dict), f"{key!r} in {part} is not an object")
    for pid, node in summary["nodes"].items():
        person = node.get("person")
        need(isinstance(person, dict), f"the node {pid!r} has no person")
        need(_texts(node.get("publications")) and _texts(person.get("publications")), f"{pid!r} lacks its publications")
        need(_texts(person.get("affiliations") or []), f"the affiliations of {pid!r} are not a list of texts")
    for key, edge in summary["edges"].items():
        ends = [edge.get("from"), edge.get("to")]
        need(_texts(ends) and all(end in summary["nodes"] for end in ends), f"the edge {key!r} does not join two nodes")
        need(_texts(edge.get("publications")) and _texts(edge.get("cooperation")), f"{key!r} lacks its publications")
    for key, paper in summary["publications"].items():
        if isinstance(year := paper.get("year"), str) and year.strip().isdecimal():
            year = paper["year"] = int(year)
        need(year is None or isinstance(year, int | float), f"the year of {key!r} is not a number")
        paper.setdefault("key", key)
        paper.setdefault("dblp_key", key)
    return dict(summary)


def _texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)
