"""Undoes what a spreadsheet does to a cookie file. Quotes that belong to a cookie's value stay."""

import csv
import re
from decimal import Decimal

from crawlers.errors import InputError
from crawlers.inputs.lists import MAX_TITLE_ROWS

_COLUMNS = {
    "domain": "domain|host|hostkey|hostname|site",
    "subdomains": "flag|tailmatch|domainflag|domainspecified|(?:includes?)?subdomains?",
    "path": "path",
    "secure": "(?:is)?secure(?:only|flag)?|httpsonly",
    "expiry": "expir(?:y|es|ation)(?:date|time|at)?",
    "name": "(?:cookie)?name",
    "value": "(?:cookie)?value",
}
"""The fields in Netscape's order, with what a header may call each."""
_FIELDS = len(_COLUMNS)
_TRUTHS = {
    **dict.fromkeys(("TRUE", "WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR", "PRAWDA", "ИСТИНА"), "TRUE"),
    **dict.fromkeys(("FALSE", "FALSCH", "FAUX", "FALSO", "ONWAAR", "FAŁSZ", "ЛОЖЬ"), "FALSE"),
}
_ROW = re.compile(rf'[^\t,;]+([\t,;]) *"?(?:{"|".join(_TRUTHS)})"? *\1', re.IGNORECASE)
_PART_OF_A_COOKIE = re.compile(
    rf'(?:^|[\s,;"])(?:(?:{"|".join(_TRUTHS)})(?:$|[\s,;"])|/\w|/[\t,;"])|\S=|^\s*[\[{{]', re.IGNORECASE
)
_CELL = r'"(?>[^"]|"")*+"(?=$|[{0}])|[^{0}]*'
_NO_COOKIE = re.compile(r'[\s,;"]*(?:#(?!HttpOnly_).*)?|sep=.', re.IGNORECASE)
_PADDED_COMMENT = re.compile(r"#[^\t]*\t{6}")
_QUOTED = re.compile(r'"(?>[^"]|"")*+"')
_SPLIT_NAME = re.compile(r'(?:[^\t]*\t){5} *"(?>[^"\t]|"")*+\t(?>[^"]|"")*+" *(?:\t|\r?$)')
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,16})?E\+[01]?\d", re.IGNORECASE)
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d{2,3}")
_GROUPED = re.compile(r"(\d{1,3}(?:([,.' \xa0\u202f])\d{3})(?:\2\d{3})+|\d+)(?:[.,]\d+)?")


def as_exported(text: str) -> str:
    """The file with tabs between plain fields, line for line. A line that is not understood stays as it is."""
    lines = _without_title_and_header(text.split("\n"))
    rows = {at: row for at, line in enumerate(lines) if not _NO_COOKIE.fullmatch(line) and (row := _row(line))}
    is_saved = any(map(_PADDED_COMMENT.match, lines)) or any(_shows_a_spreadsheet(row) for row in rows.values())
    for at, line in enumerate(lines):
        if _has_quoted_tab(line, rows.get(at)):
            raise InputError(f"line {at + 1} has a tab inside a quoted field, which no cookie may have")
        if at in rows:
            lines[at] = _line(rows[at], at + 1, is_saved=is_saved)
        elif _NO_COOKIE.fullmatch(line):
            lines[at] = ""
    return "\n".join(lines)


def _without_title_and_header(lines: list[str]) -> list[str]:
    """They become empty lines. What may be a damaged cookie is no title, and stays to be refused."""
    filled = [at for at, line in enumerate(lines) if not _NO_COOKIE.fullmatch(line)]
    for at in filled[: MAX_TITLE_ROWS + 1]:
        if _PART_OF_A_COOKIE.search(lines[at]):
            break
        separator = max("\t,;", key=lines[at].count)
        cells = _cells(lines[at], separator)
        count = sum(bool(cell.strip(' "\r\xa0')) for cell in cells)
        if count >= _FIELDS - 1:
            places = _places(cells, at + 1)
            return [*lines[:at], "", *(_in_order(line, separator, places, cells) for line in lines[at + 1 :])]
        if separator == "\t" and count > 1 and not cells[0].strip(' "').endswith(":"):
            break
        lines = [*lines[:at], "", *lines[at + 1 :]]
    return lines


def _cells(line: str, separator: str) -> list[str]:
    """With their quotes, since only the whole file shows whose those are."""
    return re.findall(f"(?:^|[{separator}]) *({_CELL.format(separator)})", line.rstrip("\r"))


def _places(header: list[str], number: int) -> list[int]:
    """Where each field stands."""
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    places = [[at for at, name in enumerate(names) if re.fullmatch(pattern, name)] for pattern in _COLUMNS.values()]
    if unclear := [column for column, found in zip(_COLUMNS, places, strict=True) if len(found) != 1]:
        raise InputError(
            f"line {number} is neither a cookie nor a header with one column for {unclear[0]}; "
            f"name the columns {', '.join(_COLUMNS)}"
        )
    return [at for [at] in places]


def _in_order(line: str, separator: str, places: list[int], header: list[str]) -> str:
    """A cell under no name after the value may be the rest of it, and stays to be refused."""
    cells = _cells(line, separator)
    if len(cells) <= max(places) or (_NO_COOKIE.fullmatch(line) and not any(cells[1:])):
        return line
    if places[-2] == 0 and cells[0].startswith("#"):  # A comment, though a name may begin so.
        return ""
    unnamed = (at for at in range(places[-1], len(cells)) if at >= len(header) or not header[at].strip(' "'))
    stray = [cells[at] for at in unnamed]
    return separator.join([*(cells[at] for at in places), *stray])


def _row(line: str) -> list[str] | None:
    if not (found := _ROW.match(line)):
        return None
    if found[1] == "\t" and not line.startswith('"'):
        fields = line.split("\t")
    else:
        try:
            fields = next(csv.reader([line], delimiter=found[1], skipinitialspace=True, strict=True))
        except csv.Error:
            return None
        fields[6:7] = [_quoted(value) for value in fields[6:7] if '"' in value] or fields[6:7]
    return fields[:_FIELDS] if len(fields) >= _FIELDS and not "".join(fields[_FIELDS:]).strip() else None


def _has_quoted_tab(line: str, row: list[str] | None) -> bool:
    if _NO_COOKIE.fullmatch(line):
        return False
    return bool(_SPLIT_NAME.match(line)) or any("\t" in field.strip() for field in row or ())


def _quoted(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _shows_a_spreadsheet(row: list[str]) -> bool:
    return bool(_EXPONENT.fullmatch(row[4]) or row[1].upper() not in ("TRUE", "FALSE") or _has_doubled_quotes(row[6]))


def _has_doubled_quotes(field: str) -> bool:
    return bool(_QUOTED.fullmatch(field)) and '"' in field[1:-1]


def _line(row: list[str], number: int, *, is_saved: bool) -> str:
    """A spreadsheet that quotes only where it must does so for a quote or a separator, and for nothing else."""
    domain, subdomains, path, secure, expires, name, value = (
        field[1:-1].replace('""', '"')
        if is_saved and _QUOTED.fullmatch(field) and re.search('[",;]', field[1:-1])
        else field
        for field in map(str.strip, row)
    )
    if _ROUNDED.fullmatch(value) or value in ("#NAME?", "#VALUE!"):
        raise InputError(
            f"a spreadsheet has replaced the value on line {number} with a rounded number or an error; "
            "export the cookies again"
        )
    subdomains, secure = (_TRUTHS.get(flag.upper(), flag) for flag in (subdomains, secure))
    return "\t".join((domain, subdomains, path, secure, _seconds(expires), name, value))


def _seconds(expires: str) -> str:
    """A rounded time is read as the latest that it can stand for, so that no good cookie is taken for expired."""
    if _EXPONENT.fullmatch(expires):
        time = Decimal(expires.replace(",", "."))
        return str(int(time + Decimal("0.5").scaleb(int(time.as_tuple().exponent)))) if time else "0"
    return re.sub(r"\D", "", found[1]) if (found := _GROUPED.fullmatch(expires)) else expires
