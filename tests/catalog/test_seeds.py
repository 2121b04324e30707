import csv
import io
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.catalog.seeds import Kind, read_seeds
from crawlers.errors import InputError
from crawlers.inputs import workbooks

TITLE = """//h1[contains(@class, "name")] | //h2[@id='a;b']"""
ROWS = [
    ["id", "url", "photosourcetype_id", "deleted", "webkit", "TITLE_XPATH", "CATEGORY", "SELLER_URL"],
    [1, "https://one.example/a,b;c", 3, 0, 0, TITLE, "Möbel", "unused"],
    [2, "https://gone.example/", 3, 1, 0, "//broken[", "", ""],
    [3, "https://blog.example/", 2, 0, 0, "", "", ""],
    [4, "https://two.example/", 3, 0, 1, "", "", ""],
]
EXPECTED = [("https://one.example/a,b;c", "1", False, [TITLE], "Möbel"), ("https://two.example/", "4", True, [], None)]


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def told(source, url=None):
    seeds = read_seeds(str(source), Kind.PRODUCT, url)
    return [(seed.url, seed.id, seed.render, [r.xpath for r in seed.rules.values()], seed.category) for seed in seeds]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "seeds.csv").write_bytes(text.encode())
        return told(tmp_path / "seeds.csv")

    return read


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


SAVED = {
    "plain": as_csv(ROWS),
    "semicolons and a byte-order mark": "\ufeff" + as_csv(ROWS, delimiter=";"),
    "a separator hint": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "tabs": as_csv(ROWS, delimiter="\t", lineterminator="\r"),
    "a title and empty rows": as_csv([["Shops, 2024"], ["URL"], [], ROWS[0], [""] * 8, *ROWS[1:], [], ROWS[0]]),
    "a margin": as_csv([["", *row, "", ""] for row in ROWS], quoting=csv.QUOTE_ALL),
    "typed names": as_csv([[f" {name.replace('_', ' ').title()} " for name in ROWS[0]], *ROWS[1:]]),
    "padding": as_csv(ROWS, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "other numbers": as_csv([[f"{cell},0" if type(cell) is int else cell for cell in row] for row in ROWS]),
    "exponents": as_csv([[f"{cell:.2E}" if type(cell) is int else cell for cell in row] for row in ROWS]),
    "words for flags": as_csv(
        [ROWS[0], *([*row[:3], bool(row[3]), ["no", "YES"][row[4]], *row[5:]] for row in ROWS[1:])]
    ),
    "a database export": as_csv([["NULL" if cell == "" else cell for cell in row] for row in ROWS]),
    "decomposed accents": as_csv(ROWS).replace("ö", "o\u0308"),
    "comments": "# shops\n" + as_csv(ROWS) + "# 5,https://later.example/,3\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_table_as_people_save_it(read, text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize("header", ["url\n", "URL\n\n", ""])
def test_one_column_keeps_the_commas_of_its_urls(read, header):
    seeds = read(f'{header}https://a.example/x,1;2\n"https://b.example/y,1"\nhttps://a.example/x,1;2\n')
    assert [seed[0] for seed in seeds] == ["https://a.example/x,1;2", "https://b.example/y,1"]


def test_a_typed_host_and_autocorrected_quotes(read):
    assert read("url,title_xpath\nwww.a.example/shop,//p[@id=‘x’]\n")[0][::3] == (
        "https://www.a.example/shop",
        ["//p[@id='x']"],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("url\n", "has no product seeds"),
        ("url,photosourcetype_id\nhttp://a.example,2", "photosourcetype_id is not 3"),
        ("site,name\nhttp://a.example,x", "no column named url"),
        ("url,URL\nhttp://a.example,http://b.example", "two columns named url"),
        ("url,titel_xpath\nhttp://a.example,//h1", "did you mean title_xpath"),
        ("url,delted\nhttp://a.example,1", "did you mean deleted"),
        ("url,deleted\nhttp://a.example,maybe", "row 2, column deleted: 'maybe'"),
        ("url,currency\nhttp://a.example,Taler", "row 2, column currency"),
        ("url,title_xpath\n,//h1", "row 2, column url: the cell is empty"),
        ("url\nftp://a.example/", "row 2, column url"),
        ("url,title_xpath\nhttp://a.example,//p[contains(@a,'b')]", "row 2: more cells"),
        ('url,category\nhttp://a.example,"open\nhttp://b.example,x', "row 2: a quoted cell is broken"),
        ("url,title_xpath\nhttp://a.example,//h1\nhttp://a.example/,//h2", "rows 2 and 3"),
        (
            "Shops\n\nurl,Price_XPath\nhttp://a.example,//b\nhttp://b.example,//b[",
            "row 5, column Price_XPath: bad XPath",
        ),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_workbook(tmp_path):
    path = tmp_path / "seeds.XLSX"
    rows = [[float(cell) if type(cell) is int else cell for cell in row] for row in ROWS]
    book = workbook(path, Notes=[["Read me"]], Shops=[["Our shops"], [], *rows])
    book["Shops"]["B4"].hyperlink, book["Shops"]["B4"] = ROWS[1][1], "Shop one"
    book["Shops"]["XFD1048576"].number_format = "0"
    book.save(path)
    assert told(path) == EXPECTED


def test_addresses_in_hyperlink_formulas(tmp_path):
    def row(n, formula, beside=""):
        cells = f'<c r="A{n}" t="str">{formula}<v>Shop</v></c><c r="B{n}" t="inlineStr"><is><t>{beside}</t></is></c>'
        return f'<row r="{n}">{cells}</row>'

    rows = row(2, '<f>HYPERLINK("https://a.example/x,y","Shop")</f>')
    rows += row(3, '<f t="shared" ref="A3:A4" si="0">HYPERLINK($B3,"Shop")</f>', "https://b.example/")
    rows += row(4, '<f t="shared" si="0"/>', "c.example")
    workbook(tmp_path / "plain.xlsx", Shops=[["url", "address"]])
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as source, zipfile.ZipFile(tmp_path / "seeds.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</row>", f"</row>{rows}".encode()))
    urls = [seed[0] for seed in told(tmp_path / "seeds.xlsx")]
    assert urls == ["https://a.example/x,y", "https://b.example/", "https://c.example/"]


def test_a_cell_is_read_as_the_spreadsheet_shows_it(tmp_path):
    cells = ["https://a.example/_x000D_\n", "//h1_x000D_\n", date(2024, 3, 1)]
    workbook(tmp_path / "seeds.xlsx", Shops=[["url", "title_xpath", "category"], cells])
    assert told(tmp_path / "seeds.xlsx") == [("https://a.example/", None, False, ["//h1"], "2024-03-01")]


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u2007", "\u2009", "\xad "], ids=ascii)
@pytest.mark.parametrize("name", ["seeds.csv", "seeds.xlsx#Spring sale"])
def test_pasted_labels_are_read_as_typed_ones_and_a_rule_keeps_its_spaces(tmp_path, name, space):
    rule = f"//a[text()='Next{space}page']"
    labels = [label.replace(" ", space) for label in ("shop 1", "Living room", "Side tables")]
    rows = [["url", "nextpage_xpath", "id", "category", f"Category{space}1"], ["http://a.example/", rule, *labels]]
    (tmp_path / "seeds.csv").write_text(as_csv(rows), encoding="utf-8")
    workbook(tmp_path / "seeds.xlsx", **{f"Spring{space}sale": rows})
    (seed,) = read_seeds(str(tmp_path / name), Kind.PRODUCT)
    assert (seed.id, seed.category, seed.category_1) == ("shop 1", "Living room", "Side tables")
    assert seed.rules["nextpage_xpath"].xpath == rule


def test_a_merged_cell_speaks_for_each_row(tmp_path):
    path = tmp_path / "seeds.xlsx"
    book = workbook(path, Shops=[["url", "title_xpath"], ["http://a.example/", "//h1"], ["http://b.example/"]])
    book["Shops"].merge_cells("B2:B3")
    book.save(path)
    assert [seed[3] for seed in told(path)] == [["//h1"], ["//h1"]]


def test_workbooks_that_cannot_be_read_as_they_are(tmp_path, monkeypatch):
    path = tmp_path / "seeds.xlsx"
    workbook(path, Old=[["url"], ["http://old.example/"]], New=ROWS)
    with pytest.raises(InputError, match=r"several sheets \(Old, New\)"):
        told(path)
    assert told(f"{path}#new") == EXPECTED
    workbook(path, Shops=[["url", "deleted"], ["http://a.example/", "=1+0"]])
    with pytest.raises(InputError, match="cell B2: the formula has no saved result"):
        told(path)
    path.write_text("url\n")
    with pytest.raises(InputError, match="not a readable xlsx"):
        told(path)
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 2**20)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    with pytest.raises(InputError, match="more than the limit of 1 MiB"):
        told(path)


def test_a_postgres_table(postgres):
    postgres.query(
        'CREATE TABLE seed (id int, url text, photosourcetype_id int, deleted int, webkit bool, "TITLE_XPATH" text,'
        " category text)"
    )
    for row in reversed(ROWS[1:]):
        postgres.query("INSERT INTO seed VALUES (%s, %s, %s, %s, %s::bool, nullif(%s, ''), %s)", row[:7])
    assert told("postgres:seed", postgres.url) == told("postgres:public.SEED", postgres.url) == EXPECTED
    for name in ("absent", "seed; DROP TABLE seed"):
        with pytest.raises(InputError):
            told(f"postgres:{name}", postgres.url)
    assert postgres.count("seed") == 4
    with pytest.raises(InputError, match="needs DATABASE_URL"):
        told("postgres:seed")


@given(
    st.lists(st.text("ab ,;\t|\"'\nü", min_size=1).map(lambda text: f"a{text}b"), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cell_comes_back_as_written(tmp_path_factory, cells, separator, quoting):
    path = tmp_path_factory.getbasetemp() / "property.csv"
    rows = [["category", "url"], *([cell, f"http://a.example/{n}"] for n, cell in enumerate(cells))]
    path.write_text(as_csv(rows, delimiter=separator, quoting=quoting), encoding="utf-8")
    assert [seed[4] for seed in told(path)] == cells
