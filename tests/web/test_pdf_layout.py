import pytest

from crawlers.web.content import main_content
from crawlers.web.files import page_of_text
from crawlers.web.pdf import read_pdf
from crawlers.web.pdf_accents import with_whole_letters
from crawlers.web.pdf_text import text_of
from tests.support.pdf import pdf_of

LINE = "Gannets nest on cliffs and dive for herring in the cold seas of the north."


def test_raised_and_lowered_figures():
    small = "/F 7 Tf {} Ts ({}) Tj /F 10 Tf 0 Ts".format
    line = f"/F 10 Tf (In 2020, 10) Tj {small(4, 6)} ( tons of H) Tj {small(-2, 2)} (O fell on B52.) Tj"
    assert read_pdf(pdf_of([[line]])).text == "In 2020, 10⁶ tons of H₂O fell on B52."


def test_the_title_is_what_stands_in_the_largest_type():
    title = "/F 20 Tf 24 TL T* (The diving of) Tj T* (northern gannets*) Tj T* /F 10 Tf 14 TL"
    assert read_pdf(pdf_of([["Seabird Letters 12", title, *[LINE] * 5]])).title == "The diving of northern gannets"
    assert read_pdf(pdf_of([["Gannets", *[LINE] * 5]])).title == "Gannets"


def test_a_word_that_is_broken_at_a_pages_end_does_not_take_in_the_footer():
    footer = "/F 8 Tf 0 -40 Td (Seabird Letters) Tj"
    pages = [[f"{start} is one.", LINE, f"{LINE} The colo-", footer] for start in ("A colony", "ny here", "ny there")]
    text = read_pdf(pdf_of(pages)).text
    assert "The colony here" in text and "Seabird" not in text


@pytest.mark.parametrize(
    "heads",
    [
        ["Chapter 1: Nests 7", "Chapter 2: Eggs 8", "Chapter 3: Chicks 9", "Chapter 3: Chicks 10"],
        ["TEIL 1. NESTER 1.1. ORT", "TEIL 1. NESTER 1.2. BAU", "TEIL 2. EIER 2.1. ZAHL", "TEIL 2. EIER 2.2. FARBE"],
    ],
)
def test_heads_that_change_from_page_to_page_go(heads):
    pages = [[head, LINE, f"It is {word}."] for head, word in zip(heads, "abcd", strict=True)]
    assert text_of(pages, []).split("\n\n") == [f"{LINE} It is {word}." for word in "abcd"]


def test_heads_with_roman_numbers_go_and_the_titles_of_slides_stay():
    def text(*heads):
        return text_of([[head, LINE, f"It is {word}."] for head, word in zip(heads, "abc", strict=True)], [])

    assert text("Seabirds ii", "Seabirds iii", "Seabirds iv").count("Seabirds") == 1
    assert text("STEP 1: LOOK", "STEP 2: COUNT", "STEP 3: NOTE").count("STEP") == 3


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["▶ Nests on cliffs", "▶ Dives for fish"], "- Nests on cliffs\n\n- Dives for fish"),
        (["1 Nests . . . . . . . . 4", "2 Eggs......... 12"], "1 Nests … 4\n\n2 Eggs … 12"),
        (
            ["カツオドリは崖に巣を作るプロ", "グラムではありません。"],
            "カツオドリは崖に巣を作るプログラムではありません。",
        ),
        (["가마우지는 절벽에 둥지를", "짓습니다."], "가마우지는 절벽에 둥지를 짓습니다."),
    ],
)
def test_how_lines_are_joined(lines, expected):
    assert text_of([lines], []) == expected


def test_accents_that_stand_apart_join_their_letters():
    assert with_whole_letters("Poincar\xb4e, G\xa8odel, Amp`ere, `echo`") == "Poincaré, Gödel, Ampère, `echo`"
    assert with_whole_letters("l\xb4eau salée") == "l\xb4eau salée"


def test_chinese_slides_with_english_output_are_chinese():
    points = ["海鸟在悬崖上筑巢", "它们潜入水中捕鱼", "我们每年统计数量", "这是程序的输出结果"] * 3
    assert main_content(page_of_text("http://example.org/", "pdf", "\n\n".join([*points, LINE, LINE]))).language == "zh"


def placed(*cells):
    return [f"/F 10 Tf 1 0 0 1 {x} {y} Tm ({words}) Tj" for x, y, words in cells]


def test_a_tables_rows_stay_whole_with_their_cells_apart():
    head = [(40, 700, "Colony"), (140, 700, "Pairs"), (240, 700, "Note")]
    wrapped = [
        (40, 680, "Little"),
        (40, 668, "Skellig"),
        (140, 680, "29 683"),
        (240, 680, "From a"),
        (240, 668, "boat"),
    ]
    page = placed((40, 730, LINE), *head, *wrapped, (40, 648, "St Kilda"), (240, 648, "Lost"), (40, 620, LINE))
    table = "| Colony | Pairs | Note |\n| Little Skellig | 29 683 | From a boat |\n| St Kilda | | Lost |"
    assert read_pdf(pdf_of([page])).text == f"{LINE}\n\n{table}\n\n{LINE}"


def test_columns_of_prose_and_lists_are_no_tables():
    columns = [(x, 700 - 12 * n, f"Line {n} of the column at {x}") for x in (40, 300) for n in range(5)]
    items = [cell for n in range(1, 5) for cell in ((40, 600 - 14 * n, f"{n}."), (70, 600 - 14 * n, "Count the nests"))]
    text = read_pdf(pdf_of([placed(*columns, *items)])).text
    assert text.split() == " ".join(words for _, _, words in columns + items).split()


def grid(rows, top=700):
    return [(40 + 150 * x, top - 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]


@pytest.mark.parametrize(
    "rows",
    [
        [("1", "Find the nests"), ("2", "Count them"), ("3", "Write it all down")],
        [("1", "Nests", "2"), ("2", "Wild eggs", "5"), ("2.1", "Chicks", "5")],
        [("y = ax + b", "(1)"), ("f = min w", "(2)"), ("z = y + l", "(3)")],
        [("f(x) =", "ax + b"), ("g(x) =", "min w"), ("h(x) =", "y + l")],
        [("int", "nests [ 0 ] ;"), ("while", "( more )"), ("call", "bird . fly ;")],
        [("<nest", 'eggs="2"/>'), ("<bird", 'name="will"/>'), ("<isle", 'id="mull"/>')],
    ],
)
def test_slides_contents_equations_and_listings_are_no_tables(rows):
    assert read_pdf(pdf_of([placed(*grid(rows))])).text.split() == " ".join(map(" ".join, rows)).split()


def test_a_running_head_is_no_row_and_a_bar_in_a_cell_is_text():
    rows = [("Colony", "Pairs"), ("Bass Rock", "75|76"), ("St Kilda", "60")]
    text = read_pdf(pdf_of([placed(*grid([("8", "Seabird Letters")], 730), *grid(rows))])).text
    assert text.endswith("\n\n| Colony | Pairs |\n| Bass Rock | 75\\|76 |\n| St Kilda | 60 |")


def test_cells_that_differ_only_in_their_figures_are_no_fixed_width_type():
    rows = [("Plot", "Mass"), *((f"Plot {n}", "many") for n in range(10, 30))]
    assert read_pdf(pdf_of([placed(*grid(rows))])).text.split("\n") == [f"| {a} | {b} |" for a, b in rows]


def spaced(rows, category=None):
    """Each row's words follow each other at about the width of a space in fixed-width type."""
    page = []
    for y, row in enumerate(rows):
        words = " -650 ".join(f"({word})" for word in row)
        page.append(f"/F 10 Tf 1 0 0 1 40 {700 - 14 * y} Tm [{words}] TJ")
        page += [f"/F 10 Tf 1 0 0 1 480 {700 - 14 * y} Tm ({category}) Tj"] if category else []
    return read_pdf(pdf_of([page])).text


@pytest.mark.parametrize("category", [None, "[Function]"])
@pytest.mark.parametrize(
    "rows",
    [
        [("count", "(nests)"), ("count", "(nests, isle)"), ("count", "(all, mm)")],
        [("int", "add_egg", "(nest n)"), ("int", "pop_egg", "(nest n, int i)"), ("int", "has_egg", "(void)")],
        [("ring", "will"), ("ring", "mew all"), ("ring", "list")],
    ],
)
def test_signatures_that_line_up_are_no_table(rows, category):
    assert spaced(rows, category).split() == " ".join(" ".join((*row, category or "")) for row in rows).split()


def test_a_tight_table_of_figures_is_a_table():
    rows = [("2019", "10.5", "(0.2)"), ("2020", "11.5", "(0.31)"), ("2021", "12.0", "(1)")]
    assert spaced(rows).split("\n") == [f"| {' | '.join(row)} |" for row in rows]


@pytest.mark.parametrize(
    "rows",
    [
        [("count", "(nests)"), ("ring", "(bird, isle)"), ("weigh", "(egg)")],
        [("Survey", "Source"), ("By boat", "[Nelson]"), ("By air", "[Murray]")],
        [("count", "nests", "[Function]"), ("ring", "will", "[Function]"), ("weigh", "egg", "[Macro]")],
    ],
)
def test_brackets_in_columns_of_their_own_are_a_table(rows):
    assert read_pdf(pdf_of([placed(*grid(rows))])).text.split("\n") == [f"| {' | '.join(row)} |" for row in rows]
