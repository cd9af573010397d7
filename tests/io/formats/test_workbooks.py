"""A sheet, as people save it, gives what the clean CSV gives."""

import csv
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from support.geo_samples import tool
from support.program import RANK_COUNTS, optional_module

openpyxl = optional_module("openpyxl")

HEADER = ["id", "time", "lon", "lat"]
START = datetime(2024, 3, 5, 23, 57, 0)
FIXES = [
    [name, START + timedelta(seconds=20.25 * i), 10 + i / 1024, 50.123456789]
    for name in ("007", "7", 'Zoë "Z"')
    for i in range(12)
]


def trips(geoshard, name, *flags, ranks=1):
    result = geoshard.job("trips", name, *flags, "-o", "out.csv", ranks=ranks)
    return geoshard.rows("out.csv"), result


@pytest.fixture
def expected(geoshard):
    with open(geoshard.folder / "clean.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *FIXES])
    rows = trips(geoshard, "clean.csv")[0]
    assert len(rows) == 3
    return rows


def save(geoshard, rows, change=lambda sheet: None, name="in.xlsx"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(geoshard.folder / name)
    return name


def format_times(code):
    def change(sheet):
        for cell in sheet["B"][1:]:
            cell.number_format = code

    return change


def add_title(sheet):
    sheet.insert_rows(1, 3)
    sheet["A1"], sheet["A2"] = "Fleet report", datetime(2024, 3, 6)
    sheet.insert_rows(10, 20_000)


def add_idle_sheets(sheet):
    sheet.parent.create_sheet("empty", 0)
    hidden = sheet.parent.create_sheet("lists")
    hidden["A1"], hidden.sheet_state = "x", "hidden"


def type_as_text(sheet):
    for row in sheet.iter_rows(min_row=2):
        row[1].value = row[1].value.isoformat()
        row[3].value = str(row[3].value).replace(".", ",")
    for cell in sheet["C"][1:20]:
        cell.value = str(cell.value).replace(".", ",")


CHANGES = {
    "plain": lambda sheet: None,
    "title and empty rows": add_title,
    "away from the corner": lambda sheet: sheet.move_range("A1:D99", rows=3, cols=9),
    "a format without the time": format_times("mm-dd-yy"),
    "a local format": format_times('[$-407]d\\. mmmm yyyy "um" h:mm;@'),
    "the calendar of 1904": lambda sheet: setattr(sheet.parent, "epoch", datetime(1904, 1, 1)),
    "dates in ISO": lambda sheet: setattr(sheet.parent, "iso_dates", True),
    "empty and hidden sheets": add_idle_sheets,
    "text with decimal commas": type_as_text,
    "a repeated header": lambda sheet: sheet.append(HEADER),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_sheet_gives_what_its_csv_gives(geoshard, expected, change):
    assert trips(geoshard, save(geoshard, [HEADER, *FIXES], CHANGES[change]))[0] == expected


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_errors_are_empty_and_rows_keep_their_numbers(geoshard, expected, ranks):
    odd = [["7", "#N/A", 10, 50], ["7", START, "#DIV/0!", 50], [], ["7", START, "=C2+1", 50]]
    save(geoshard, [["Title"], HEADER, *FIXES, *odd], format_times("yyyy-mm-dd hh:mm"))
    rows, result = trips(geoshard, "in.xlsx", "--skip-bad-rows", ranks=ranks)
    assert rows == expected
    assert (result.count("no_time"), result.count("no_position")) == (1, 1)
    (reject,) = geoshard.rows("out.rejects.csv")
    assert reject["line"] == str(len(FIXES) + 6) and "=C2+1" in reject["cause"]


def test_kinds_of_cell(geoshard):
    rich_text = optional_module("openpyxl.cell.rich_text")
    bold = rich_text.TextBlock(optional_module("openpyxl.cell.text").InlineFont(b=True), " runs")
    cells = {
        "zip": (1234, "01234"),
        "day": (date(1900, 2, 1), "1900-02-01"),
        "clock": (time(8, 10, 5), "08:10:05"),
        "span": (timedelta(hours=30), "30:00:00"),
        "ok": (True, "true"),
        "share": (0.1, "0.1"),
        "rich": (rich_text.CellRichText("two", bold), "two runs"),
        "lines": ("a_x000D_\nb", "a\r\nb"),
    }

    def change(sheet):
        sheet["C2"].number_format, sheet["H2"].number_format = "00000", '0.0 "days"'

    save(
        geoshard, [["lon", "lat", *cells], [10, 50, *(cell for cell, _ in cells.values())]], change
    )
    geoshard.ok("join", "in.xlsx", "--count", "--keep", "all", "-o", "out.csv")
    (row,) = geoshard.rows("out.csv")
    assert [row[f"source_{name}"] for name in cells] == [text for _, text in cells.values()]


def test_one_of_several_sheets_is_chosen_by_layer(geoshard, expected):
    save(geoshard, [HEADER, *FIXES], lambda s: s.parent.create_sheet("Notes", 0).append(["Hi"]))
    assert "one of Notes, Sheet with --layer" in geoshard.fails("trips", "in.xlsx", "-o", "o.csv")
    assert trips(geoshard, "in.xlsx", "--layer", "sheet")[0] == expected


@pytest.mark.parametrize("name", ["gdal.xlsx", "gdal.ods"])
def test_workbooks_that_gdal_writes(geoshard, expected, name):
    geoshard.write("clean.csvt", "String,DateTime,Real,Real")
    tool("ogr2ogr", name, "clean.csv", cwd=geoshard.folder)
    assert trips(geoshard, name)[0] == expected


def save_ods(geoshard, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    with zipfile.ZipFile(geoshard.folder / "in.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>"
            '<style:style style:name="h"><style:table-properties table:display="false"/>'
            "</style:style></office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="hidden" table:style-name="h">{rows}</table:table>'
            f'<table:table table:name="shown">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return "in.ods"


def ods_row(*cells, copies=1):
    within = "".join(
        f"<table:table-cell {about}>{text}</table:table-cell>" for about, text in cells
    )
    return f'<table:table-row table:number-rows-repeated="{copies}">{within}</table:table-row>'


def test_an_ods_repeats_rows_and_cells(geoshard):
    names = ["lon", "lat", "note", "clock", "gap"]
    cells = [
        ('table:number-columns-repeated="2" office:value-type="float" office:value="10.5"', ""),
        (
            'office:value-type="string"',
            "<office:annotation><text:p>comment</text:p></office:annotation>"
            '<text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p>',
        ),
        ('office:value-type="time" office:time-value="PT08H10M05S"', ""),
        ('table:formula="of:=NA()" office:value-type="string"', "<text:p>#N/A</text:p>"),
    ]
    blank = ('table:number-columns-repeated="16000"', "")
    rows = ods_row(*(('office:value-type="string"', f"<text:p>{n}</text:p>") for n in names))
    rows += ods_row(*cells, blank, copies=3) + ods_row(blank, copies=1_000_000)
    geoshard.ok("join", save_ods(geoshard, rows), "--count", "--keep", "all", "-o", "out.csv")
    found = [[row[f"source_{name}"] for name in names] for row in geoshard.rows("out.csv")]
    assert found == [["10.5", "10.5", "a  b\nc", "08:10:05", ""]] * 3
    save_ods(geoshard, ods_row(*cells, copies=10**9))
    assert "limit of 200 times" in geoshard.fails("inspect", "in.ods")


def replace_part(geoshard, part, old, new):
    with zipfile.ZipFile(geoshard.folder / "in.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    parts[part] = parts[part].replace(old, new, 1)
    with zipfile.ZipFile(geoshard.folder / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_a_workbook_that_unpacks_to_a_thousand_times_its_size(geoshard, expected):
    save(geoshard, [HEADER, *FIXES])
    blank_row = b"<row>" + b" " * (1 << 20) + b"</row>"
    end = b"</sheetData>"
    replace_part(geoshard, "xl/worksheets/sheet1.xml", end, blank_row * 200 + end)
    rows, result = trips(geoshard, "in.xlsx")
    assert rows == expected
    assert result.report["phases"][-1]["peak_memory_bytes"]["greatest"] < 120 << 20

    tool("ogr2ogr", "-overwrite", "shared.xlsx", "clean.csv", cwd=geoshard.folder)
    (geoshard.folder / "shared.xlsx").replace(geoshard.folder / "in.xlsx")
    texts = (b"<si><t>" + b"a" * (1 << 20) + b"</t></si>") * 50
    replace_part(geoshard, "xl/sharedStrings.xml", b"</sst>", texts + b"</sst>")
    assert "limit of 200 times its size" in geoshard.fails("inspect", "in.xlsx")


def test_what_is_no_readable_workbook(geoshard):
    geoshard.write("old.xls", b"\xd0\xcf\x11\xe0" + bytes(600))
    assert "save it as .xlsx" in geoshard.fails("inspect", "old.xls")
    geoshard.write("text.xls", "id\tlon\tlat\n")
    assert "end its name in .csv" in geoshard.fails("inspect", "text.xls")
    geoshard.write("cut.xlsx", geoshard.bytes(save(geoshard, [HEADER, *FIXES]))[:-200])
    assert "truncated" in geoshard.fails("inspect", "cut.xlsx")
    replace_part(geoshard, "xl/worksheets/sheet1.xml", b"</sheetData>", b"")
    assert "malformed XML" in geoshard.fails("inspect", "in.xlsx")


def test_a_late_row_beside_the_table_is_a_bad_row(geoshard):
    name = save(geoshard, [HEADER, *FIXES * 30, [None] * 6 + ["stray"]])
    assert "in.xlsx:1082" in geoshard.fails("trips", name, "-o", "out.csv")
