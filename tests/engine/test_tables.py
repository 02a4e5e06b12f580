import csv
import io
import json
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnengine import Refused, read_table
from nnengine.tables.cells import read_cells
from nnengine.tables.dialect import Dialect
from nnengine.tables.summary import summarize

CLEAN = "size,price,town\n1.5,1200.25,Zürich\n2,-30,São Paulo\n0.25,,Zürich\n4.125,8,São Paulo\n"
EXPECTED = {
    "size": [1.5, 2, 0.25, 4.125],
    "price": [1200.25, -30, None, 8],
    "town": ["Zürich", "São Paulo", "Zürich", "São Paulo"],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


def contents(data, **dialect):
    table = read_table(data if isinstance(data, bytes) else data.encode(), **dialect)
    assert table.rows <= 6
    return {column.name: list(column.first) for column in table.columns}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_real_tables_read_as_published(outside):
    for name, expected in json.loads((outside / "tables/expected.json").read_text()).items():
        table = read_table(outside / "tables" / name)
        assert (table.rows, [c.name for c in table.columns]) == (expected["rows"], list(expected["columns"]))
        for column, read, right in zip(
            table.columns, summarize(table).columns, expected["columns"].values(), strict=True
        ):
            assert read.kind == ("text" if right["type"] == "text" else "number"), (name, read.name)
            assert (read.missing, read.bad > 0) == (right["missing"], "bad" in right["type"]), (
                name,
                read.name,
            )
            assert read.mean == pytest.approx(right.get("mean", read.mean), abs=1e-6), (name, read.name)
            if "counts" in right and read.kind == "text":
                counts = np.bincount(column.values[column.present]).tolist()
                assert dict(zip(column.labels, counts, strict=True)) == right["counts"]


def test_the_csv_spectrum(outside):
    cases = sorted((outside / "tables/csv-spectrum/csvs").glob("*.csv"))
    assert len(cases) == 11
    for case in cases:
        cells = read_cells(case.read_bytes(), Dialect())
        rows = zip(*map(cells.column, range(len(cells.names))), strict=True)
        expected = json.loads((case.parents[1] / "json" / f"{case.stem}.json").read_bytes())
        assert [dict(zip(cells.names, row, strict=True)) for row in rows] == expected, case.name


SPELLINGS = {
    "clean": CLEAN,
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Western": CLEAN.encode("cp1252"),
    "decimal commas": EUROPEAN,
    "thousands": EUROPEAN.replace("1200", "1.200"),
    "spaced thousands": EUROPEAN.replace("1200", "1\N{NO-BREAK SPACE}200"),
    "money": CLEAN.replace("1200.25", '"$1,200.25"').replace("-30", "($30)"),
    "typeset minus": CLEAN.replace("-30", "−30"),
    "stray spaces": CLEAN.replace(",", " , "),
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "titles": "Prices, by town\nExported:,today\n\n" + CLEAN,
    "units": f"{HEADER}\n(m),(EUR),\n{BODY}",
    "comments": f"# made by hand\n{CLEAN}# the end\n",
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a repeated header": CLEAN.replace("0.25,,", f"{HEADER.upper()}\n0.25,,"),
    "a total": CLEAN + "Total,1178.25,\n",
    "NA": CLEAN.replace(",,", ",N/A,"),
    "Markdown": re.sub("(?m)^(.+)$", r"|\1|", f"{HEADER}\n---,---,---\n{BODY}".replace(",", "|")),
    "aligned": CLEAN.replace(",,", ",?,").replace("São Paulo", '"São Paulo"').replace(",", "   "),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_was_saved(spelling):
    assert contents(SPELLINGS[spelling]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5;2\n3;4,5\n", {"col1": [1.5, 3], "col2": [2, 4.5]}),
        ("1,5 2,5\n3,5 4,5\n", {"col1": [1.5, 3.5], "col2": [2.5, 4.5]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("# x y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', {"col1": [1, 2], "a": [5, 7], "b": [6, 8]}),
        ("0,1,2\n0.5,3,1\n1.5,2,0\n", {"0": [0.5, 1.5], "1": [3, 2], "2": [1, 0]}),
        ("0,1\n0.5,1.6\n1,2.7\n", {"col1": [0, 0.5, 1], "col2": [1, 1.6, 2.7]}),
        ("0,1,2\n5,3,1\n", {"col1": [0, 5], "col2": [1, 3], "col3": [2, 1]}),
        ("town,2019,2020\nBern,5,6\nGenf,7,9\n", {"town": ["Bern", "Genf"], "2019": [5, 7], "2020": [6, 9]}),
        ("NA,NA,a\n1,2,b\n", {"col1": [None, 1], "col2": [None, 2], "col3": ["a", "b"]}),
        ("a,A,\n1,2,3\n", {"a": [1], "A (2)": [2], "col3": [3]}),
        ("x,y\n1,Yes\n2,yes \n3,Yes\n4,None\n", {"x": [1, 2, 3, 4], "y": ["Yes", "Yes", "Yes", "None"]}),
        ("x,y\n1,no\n2,no.\n3,\uff4e\uff4f\n4,no\n", {"x": [1, 2, 3, 4], "y": ["no"] * 4}),
        ("x,y\n1,50%\n2,5%\n", {"x": [1, 2], "y": [0.5, 0.05]}),
        ("x,y\n1,2020_01\n2,2020_02\n", {"x": [1, 2], "y": ["2020_01", "2020_02"]}),
        ("x,y\n1,01.02.2024\n2,1/2/2024\n", {"x": [1, 2], "y": ["2024-02-01", "2024-02-01"]}),
    ],
)
def test_awkward_tables(text, expected):
    assert contents(text) == expected


@pytest.mark.parametrize("spelling", ["{:.2f}", "{:,.2f}", "${:,.2f}"])
@pytest.mark.parametrize("marks", [".,", ",."])
def test_a_long_column_with_gaps_reads_like_a_short_one(spelling, marks):
    values = (np.arange(500) * 37.25).tolist()
    cells = [spelling.format(value).translate(str.maketrans(".,", marks)) for value in values]
    cells[7], cells[300], cells[-1] = "NA", "oops", "inf"
    values[7] = values[300] = values[-1] = np.nan
    column = read_table("".join(f"{cell};1\n" for cell in ["x", *cells]).encode(), header=1).columns[0]
    np.testing.assert_array_equal(column.values, values)
    assert (column.missing, column.bad) == (1, 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,y\n845,1\n"1,230",2\n"2,517",3\n', [845, 1230, 2517]),
        ("x;y\n845;1\n1.230;2\n2.517;3\n", [845, 1230, 2517]),
        ('x,y\n"1,234","$250,125"\n"2,517","$90,500"\n', [1234, 2517]),
    ],
)
def test_thousands_that_no_single_cell_proves_are_read_and_noted(text, expected):
    assert contents(text)["x"] == expected
    assert f"read as {next(x for x in expected if x > 999)}." in read_table(text.encode()).notes[0]


@pytest.mark.parametrize("cells", ["2 1,234 0", "1,230 2,500 0", "$1.230 $2.517"])
def test_three_decimals_are_not_taken_for_thousands(cells):
    with pytest.raises(Refused, match="Set decimal"):
        read_table("".join(f"{cell};7\n" for cell in ["x", *cells.split()]).encode(), header=1)


def test_a_total_is_skipped_wherever_its_label_is_but_a_label_is_not():
    assert contents("x,name,y\n1,a,p\n3,b,q\n2,Average,\n")["x"] == [1, 3]
    assert contents("x,grade\n1,poor\n3,good\n2,average\n")["x"] == [1, 3, 2]


def test_a_guess_about_the_encoding_is_never_silent():
    data = "цена,вес\n1,2\n".encode("cp1251")
    assert "set the encoding" in read_table(data).notes[0]
    assert read_table(data, encoding="cp1251").notes == read_table(b"a,b\n1,2\n").notes == ()


def test_a_serial_number_is_no_input_and_a_count_is():
    rows = "".join(f"{2026000 + n * n},{n % 4},{n % 2}\n" for n in range(30))
    columns = read_table(f"Student no.,Sibling no.,Passed\n{rows}".encode()).columns
    assert [column.is_index for column in columns] == [True, False, False]


def test_the_reading_can_be_corrected():
    doubtful = "x;y\n1,234;5\n2,500;6\n"
    assert contents(doubtful, decimal="comma")["x"] == [1.234, 2.5]
    assert contents(doubtful, decimal="point")["x"] == [1234, 2500]
    assert contents("7,3\n1,2\n", header=1) == {"7": [1], "3": [2]}
    assert contents("a,b\nc,d\n", header=0) == {"col1": ["a", "c"], "col2": ["b", "d"]}
    assert contents("a;b,c\n1;2,3\n", separator="comma")["c"] == [3]
    assert contents("a;b,c\n1;2,3\n", separator=";")["a"] == [1]
    assert list(contents("цена,вес\n1,2\n".encode("cp1251"), encoding="cp1251")) == ["цена", "вес"]


@pytest.mark.parametrize(
    ("data", "guess"),
    [(b"x,y\n1,5,0\n2,7,1\n3,2,1\n", "one name short"), (b"0,1,2\n0.5,3,1\n1.5,2,0\n", "holds numbers")],
)
def test_a_guess_about_the_header_is_never_silent(data, guess):
    assert guess in read_table(data).notes[0]


def test_a_bad_cell_and_an_uneven_row_are_named():
    notes = read_table(b"x,y\n\n1,2\n3,4O\n5,6\n7,8,9\n1,1\n").notes
    assert notes == ("Left out for not having 2 cells: row 6.", 'Column "y" has no number in row 4 ("4O").')


def test_a_workbook_gives_its_largest_sheet_with_the_sheets_own_row_numbers():
    cells = {"B3": "x", "C3": "y", "B4": 1.234, "C4": 2, "B5": 3, "C5": "oops", "B6": 5, "C6": 6}
    data = workbook(Notes={"A1": "about", "A2": "this"}, Data=cells, Empty={})
    assert contents(data) == {"x": [1.234, 3, 5], "y": [2, "oops", 6]}
    assert 'Column "y" has no number in row 5 ("oops").' in read_table(data).notes
    assert contents(data, sheet="Notes") == {"about": ["this"]}


@pytest.mark.parametrize(
    ("value", "format"), [(-1e12, "yyyy-mm-dd"), (1.7e12, "[h]:mm:ss"), (-1e300, "[h]:mm")]
)
def test_an_impossible_date_is_refused_by_its_row(value, format):
    book = openpyxl.Workbook()
    for row in (["x", "when"], [1, 2], [3, value]):
        book.active.append(row)
    book.active["B3"].number_format = format
    book.save(file := io.BytesIO())
    with pytest.raises(Refused, match="Row 3 has a date or a duration"):
        read_table(file.getvalue())


@pytest.mark.parametrize(
    ("saved", "named"),
    [
        *[("utf-8-sig", name) for name in ("utf-8-sig", "UTF_8_SIG", "utf8", "UTF-8-BOM")],
        *[(name, name) for name in ("utf-16", "utf-16le", "UTF-16-BE", "utf-32", "latin1", "ISO-8859-15")],
        *[(name, name) for name in ("windows-1252", "macroman", "cp850")],
        ("utf-8", "utf-8-sig"),
    ],
)
def test_an_encoding_is_known_by_any_of_its_names(saved, named):
    assert contents(CLEAN.encode(saved), encoding=named) == EXPECTED


@pytest.mark.parametrize("name", ["klingon", "hex", "punycode", "\0"])
def test_what_is_no_encoding_is_refused(name):
    with pytest.raises(Refused, match="encoding"):
        read_table(CLEAN.encode(), encoding=name)


def inflating():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", b" " * 101_000_000)
    return file.getvalue()


REFUSALS = {
    "empty": lambda: b" \n,,\n",
    "no rows": lambda: b"x,y\n",
    'Row 2, column "x" is "1,234", where the mark': lambda: b"x;y\n1,234;5\n",
    "Row 3, column 2 opens a quote": lambda: b'x,y\n1,a\n2,"b\n3,c\n4,"d"\n',
    "header in row 1 has 2 columns, and row 2 has 4": lambda: b"x,y\n1,5,2,5\n3,5,4,5\n",
    "not text": lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0",
    "JSON": lambda: b'[{"x": 1, "y": 2},\n {"x": 3, "y": 4}]',
    "old xls": lambda: b"\xd0\xcf\x11\xe0" + bytes(100),
    "damaged": lambda: workbook(Data={"A1": 1})[:-50],
    "unpacks to over 100 MB": inflating,
    "row 1,048,576 and column 16,384": lambda: workbook(Data={"A1": 1, "XFD1048576": 2}),
    "over 200,000 rows": lambda: b"1,2\n" * 200_001,
    "over 20 MB": lambda: b"1" * (20 * 2**20 + 1),
    "1,101 columns": lambda: b"1," * 1100 + b"1",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_what_cannot_be_read_is_refused_with_its_cause(cause):
    with pytest.raises(Refused, match=re.escape(cause)):
        read_table(REFUSALS[cause]())


@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 3), min_size=1, max_size=6),
    st.sampled_from(",\t| "),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_numbers_come_back_exactly(rows, separator, quoting):
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(
        [["p", "q", "r"], *rows]
    )
    assert list(zip(*contents(text.getvalue()).values(), strict=True)) == rows


@given(
    st.lists(
        st.sampled_from([*'\n\n\n,,,;\t "#-.|', "1", "2,5", "1.234", "a", "NA", "Total", "é"]), max_size=40
    )
)
def test_any_text_is_read_or_refused(pieces):
    try:
        table = summarize(read_table("".join(pieces).encode()))
    except Refused:
        return
    assert table.rows
    assert table.columns


@pytest.mark.parametrize(
    ("cells", "suffix"),
    [
        (["39.1 mm", "34.6 mm", "NA", "36 mm"], "mm"),
        (["-3°C", "12°C", "7,5°C"], "°C"),
        (["1st", "2nd", "3rd"], None),
        (["1e3", "2e3", "4e3"], None),
        (["3", "4 kg", "5", "6"], None),
    ],
)
def test_a_note_names_the_unit_that_makes_a_column_text(cells, suffix):
    table = read_table("\n".join(["size;town", *(f"{cell};Bern" for cell in cells)]).encode())
    notes = [note for note in table.notes if "move it to the header" in note]
    assert [suffix in note for note in notes] == ([True] if suffix else [])
