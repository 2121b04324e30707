"""The seed table: one blog or shop per row, with the XPaths that find its lists and fields."""

import difflib
import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeVar

from crawlers.catalog.currencies import is_code
from crawlers.catalog.rules import Rule
from crawlers.errors import InputError
from crawlers.inputs.rows import label_text
from crawlers.inputs.seed_tables import read_table
from crawlers.inputs.tables import Table, column_key
from crawlers.utils.secrets import conceal_in
from crawlers.web.urls import canonical, resolve

T = TypeVar("T")

RULES = (
    "detailurl_xpath",
    "nextpage_xpath",
    "title_xpath",
    "brand_xpath",
    "description_xpath",
    "productid_xpath",
    "color_xpath",
    "size_xpath",
    "price_xpath",
    "regular_price_xpath",
    "availability_xpath",
    "sku_xpath",
    "gtin_xpath",
    "mpn_xpath",
    "breadcrumbs_xpath",
    "rating_xpath",
    "rating_count_xpath",
    "variants_xpath",
    "mainimageurl_xpath",
    "imageurl_xpath",
    "text_xpath",
    "date_xpath",
    "author_xpath",
    "tags_xpath",
)
_SWITCHES = ("photosourcetype_id", "deleted", "webkit")
_COLUMNS = {column_key(name): name for name in ("url", "id", "category", "category_1", "currency", *_SWITCHES, *RULES)}
_COLUMNS["colourxpath"] = "color_xpath"
_TAKEN = {"url", "images", "mainimage", "sources", "conflicts", "seed", "seedid", "timeretrieved", "key"}
_TAKEN |= {"category", "category1", "currency"}
"""Fields that Forage fills in itself, which no column of a user's may replace."""
_NOTHING = {"", "null", "none", "nan", "n/a", "#n/a", "na", "\\n", "-", "–", "—"}
_YES = {"1", "true", "t", "yes", "y", "x", "on", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "✓", "✔"}
_NO = {"", "0", "false", "f", "no", "n", "off", "falsch", "nein", "faux", "non", "falso"}
_LOGIN = re.compile(r"https?://[^/]*@", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:[^\W_][\w-]*\.)+[^\W\d_]{2,}(?::\d+)?(?:[/?]\S*)?")


class NoSeeds(InputError):
    """The table is sound, and has no seed of the kind that was asked for."""


class Kind(Enum):
    """The values of `photosourcetype_id`."""

    BLOG = 2
    PRODUCT = 3


@dataclass(frozen=True, slots=True)
class Seed:
    url: str
    rules: dict[str, Rule] = field(default_factory=dict)
    render: bool = False
    currency: str | None = None
    id: str | None = None
    category: str | None = None
    category_1: str | None = None
    row: int | None = None
    login_url: str | None = field(default=None, repr=False)
    """The URL as it was given, if it holds a user name and password."""

    @property
    def key(self) -> str:
        """Names the seed in tasks. It stays the same when rows move or rules are mended."""
        return hashlib.blake2b(canonical(self.url).encode(), digest_size=6).hexdigest()

    @property
    def own_fields(self) -> dict[str, str]:
        """The fields that the user's own `NAME_xpath` columns add, each with its column."""
        return {column.removesuffix("_xpath"): column for column in self.rules if column not in RULES}

    @property
    def choices(self) -> dict[str, object]:
        """What its row says beside the URL, with the URL; empty if the row says nothing more."""
        cells = {name: getattr(self, name) for name in ("render", "currency", "id", "category", "category_1")}
        filled = {name: rule.xpath for name, rule in self.rules.items()} | {n: c for n, c in cells.items() if c}
        return {"url": self.url, **filled} if filled else {}


def read_seeds(source: str, kind: Kind, database_url: str | None = None) -> list[Seed]:
    """The live rows of the table that are of this kind, or of none. Any fault is told with its row and column."""
    table = read_table(source, database_url)
    places = _places(table)
    seeds: dict[str, Seed] = {}
    for number, cells in table.rows:
        row = _Row(table, places, number, cells)
        if not row.is_wanted(kind):
            continue
        seed = row.seed()
        first = seeds.setdefault(seed.key, seed)
        if (first.rules, first.render, first.currency) != (seed.rules, seed.render, seed.currency):
            raise InputError(f"{table.name}, rows {first.row} and {number}: the same url has different rules")
    if not seeds:
        raise NoSeeds(
            f"{table.name} has no {kind.name.lower()} seeds"
            + (f": each row is deleted, or its photosourcetype_id is not {kind.value}" if table.rows else "")
        )
    return list(seeds.values())


def seeds_of(urls: Iterable[str]) -> list[Seed]:
    return [Seed(_url(url), login_url=url if _LOGIN.match(url) else None) for url in urls]


def _places(table: Table) -> dict[str, int]:
    """Where each known column and each `NAME_xpath` is. Others are ignored, unless they look like a misspelling."""
    places: dict[str, int] = {}
    keys = [column_key(title) for title in table.header]
    for place, key in enumerate(keys):
        if key in _COLUMNS and places.setdefault(_COLUMNS[key], place) != place:
            raise InputError(f"{table.name} has two columns named {_COLUMNS[key]}")
    absent = {column_key(name): name for name in (*_SWITCHES, *RULES) if name not in places}
    for title, key in zip(table.header, keys, strict=True):
        if key in _COLUMNS:
            continue
        name = re.sub(r"\W+", "_", title.lower()).strip("_").removesuffix("xpath").rstrip("_")
        is_own = key.endswith("xpath") and bool(name)
        # The ending that all rules share must not make two names look alike.
        stems = {other.removesuffix("xpath"): other for other in absent if other.endswith("xpath")}
        if is_own:
            near = [stems[stem] for stem in stems if _is_slip(key.removesuffix("xpath"), stem)]
        else:
            near = difflib.get_close_matches(key, absent, n=1, cutoff=0.6 if "xpath" in key else 0.83)
        if near or ("xpath" in key and not is_own):
            hint = f"did you mean {absent[near[0]]}?" if near else "a rule's name ends in _xpath"
            raise InputError(f"{table.name}: unknown column {title!r}; {hint}")
        if is_own and column_key(name) in _TAKEN:
            raise InputError(f"{table.name}: the column {title!r} would replace the field {name}; give it another name")
        if is_own and keys.count(key) > 1:
            raise InputError(f"{table.name} has two columns named {name}_xpath")
        if is_own:
            places[f"{name}_xpath"] = keys.index(key)
    return places


def _is_slip(name: str, known: str) -> bool:
    """One letter missing, added or swapped. A longer name, such as `subtitle`, is a field of its own."""
    if len(known) < 4 or abs(len(name) - len(known)) > 1:
        return name == known.removesuffix("url")
    return sorted(name) == sorted(known) or difflib.SequenceMatcher(None, name, known).ratio() >= 0.8


@dataclass(frozen=True, slots=True)
class _Row:
    table: Table
    places: dict[str, int]
    number: int
    cells: list[str]

    def is_wanted(self, kind: Kind) -> bool:
        header = self.table.header
        last = max(place for place, title in enumerate(header) if title)
        if any(self.cells[last + 1 :]):
            raise InputError(
                f"{self.table.name}, row {self.number}: more cells than the header has names;"
                " put quotes around a cell that holds the separator"
            )
        if not self.text("url") and not any(map(self.text, RULES)) and not self.text("photosourcetype_id"):
            return False  # A note, a heading, or a row that was numbered ahead.
        return not self.read("deleted", _flag) and self.read("photosourcetype_id", _kind) in (None, kind.value)

    def seed(self) -> Seed:
        return Seed(
            url=self.read("url", _url),
            rules={name: self.read(name, _rule) for name in self.places if name.endswith("_xpath") and self.text(name)},
            render=self.read("webkit", _flag),
            currency=self.read("currency", _currency),
            id=_whole(self.read("id", label_text)) or None,
            category=self.read("category", label_text) or None,
            category_1=self.read("category_1", label_text) or None,
            row=self.number,
            login_url=self.text("url") if _LOGIN.match(self.text("url")) else None,
        )

    def text(self, column: str) -> str:
        place = self.places.get(column, len(self.cells))
        text = self.cells[place] if place < len(self.cells) else ""
        return "" if text.lower() in _NOTHING else text

    def read(self, column: str, convert: Callable[[str], T]) -> T:
        try:
            return convert(self.text(column))
        except ValueError as error:
            title = self.table.header[self.places[column]]
            raise InputError(f"{self.table.name}, row {self.number}, column {title}: {error}") from None


def _whole(text: str) -> str:
    """`3` for a spreadsheet's `3.0`, `3,00`, `3E+00` or `'3`."""
    if re.fullmatch(r"\d(?:[.,]\d{1,17})?E\+0\d", text, re.IGNORECASE):
        text = repr(float(text.replace(",", ".")))
    return match[1] if (match := re.fullmatch(r"['+]?(\d+)(?:[.,]0{1,2})?", text)) else text


def _flag(text: str) -> bool:
    word = _whole(text).lower()
    if word.isdecimal():
        return bool(int(word))
    if word not in _YES | _NO:
        raise ValueError(f"{text!r} is neither 0 nor 1")
    return word in _YES


def _kind(text: str) -> int | None:
    word = _whole(text).upper()
    if word in Kind.__members__:
        return Kind[word].value
    if word and not word.isdecimal():
        raise ValueError(f"{text!r} is neither 2 (a blog) nor 3 (a shop)")
    return int(word) if word else None


def _url(text: str) -> str:
    if not text:
        raise ValueError("the cell is empty")
    conceal_in(text)
    url = resolve(f"https://{text}" if _BARE_HOST.fullmatch(text) else text, routes=True)
    if not url or re.search(r"[\t\n]|\shttps?://", text):
        raise ValueError(f"{text!r:.200} is not one http or https URL")
    return url


def _rule(text: str) -> Rule:
    try:
        return Rule.checked(text)
    except ValueError as error:
        raise ValueError(f"bad XPath {text!r:.200}: {error}") from None


def _currency(text: str) -> str | None:
    if text and not is_code(text.upper()):
        raise ValueError(f"{text!r} is not a currency code such as EUR")
    return text.upper() or None
