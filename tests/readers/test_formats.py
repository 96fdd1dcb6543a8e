"""Every way of saving a table reads as the same table."""

import datetime
import gzip
import io
import json
import os
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from jaxrank.errors import InputError
from jaxrank.readers import Dialect, read

CLEAN = "item,price,day\nJosé,1200.5,2024-01-31\nNA,0.25,2024-02-01\n007,-3,2024-03-02\n"
EUROPEAN = "item;price;day\nJosé;1.200,5;31.01.2024\nNA;0,25;01.02.2024\n007;-3;02.03.2024\n"
COLUMNS = {
    "item": ["José", "NA", "007"],
    "price": [1200.5, 0.25, -3.0],
    "day": [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1), datetime.date(2024, 3, 2)],
}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS[1:]]
FRAME = pd.DataFrame(COLUMNS).astype({"day": "datetime64[ns]"})


def assert_is_the_table(sheet):
    assert sheet.columns == ("item", "price", "day")
    [codes], labels = sheet.labels("item")
    assert [labels[code] for code in codes] == COLUMNS["item"]
    assert sheet.numbers("price").tolist() == COLUMNS["price"]
    assert sheet.dates("day").astype("datetime64[D]").tolist() == COLUMNS["day"]


def workbook(top=0, left=0, **sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yyyy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for i, row in enumerate(rows):
                sheet.write_row(top + i, left, row)
    return buffer.getvalue()


FILES = {
    "clean": CLEAN,
    "no last line break": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "declared separator": "sep=;\n" + EUROPEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "title": "Prices\n" + CLEAN,
    "padded title": "Prices,,\nAll shops,,\n,,\n" + CLEAN,
    "title with a comma": "Prices, March 2024\n" + CLEAN,
    "title with a comma above semicolons": "Prices, March 2024\n\n" + EUROPEAN,
    "title in brackets": "[draft] Prices\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "delimiter after the header only": CLEAN.replace("day", "day,"),
    "delimiter after the rows only": CLEAN.replace("\n", ",\n").replace("day,", "day"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "quotes after spaces": "".join('"' + x.replace(",", '", "') + '"\n' for x in CLEAN.split()),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON records": json.dumps(RECORDS, default=str, indent=2),
    "JSON records under a key": json.dumps({"version": 1, "rows": RECORDS}, default=str),
    "JSON columns": json.dumps(COLUMNS, default=str),
    "JSON rows": json.dumps(ROWS, default=str),
    "JSON by index": FRAME.to_json(date_format="iso"),
    "JSON split": FRAME.to_json(orient="split", date_format="iso"),
    "JSON Lines": "\n\n".join(json.dumps(record, default=str) for record in RECORDS),
    "Parquet": FRAME.to_parquet(),
    "Parquet with an index": FRAME.set_index("item").to_parquet(),
    "Parquet with shuffled row numbers": FRAME.set_axis([5, 1, 2]).to_parquet(),
    "workbook": workbook(Data=ROWS),
    "workbook with a title": workbook(2, 1, Notes=[["Hello"]], Data=[["Prices"], [], *ROWS]),
}


@pytest.mark.parametrize("form", FILES)
def test_a_file_reads_as_the_clean_one_whatever_its_name(save, form):
    assert_is_the_table(read(save(FILES[form], "table")))


@pytest.mark.parametrize("form", ["clean", "gzip", "JSON Lines", "Parquet", "workbook"])
def test_standard_input_takes_any_format(monkeypatch, form):
    content = FILES[form].encode() if isinstance(FILES[form], str) else FILES[form]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    sheet = read("-")
    assert (sheet.name, sheet.path) == ("standard input", None)
    assert_is_the_table(sheet)


@pytest.mark.skipif(sys.platform == "win32", reason="no /dev/fd")
def test_a_pipe_with_a_path_is_read_once():
    reader, writer = os.pipe()
    os.write(writer, CLEAN.encode())
    os.close(writer)
    assert_is_the_table(read(f"/dev/fd/{reader}"))
    os.close(reader)


FRAMES = {
    "pandas": FRAME,
    "objects": FRAME.astype(object),
    "categories": FRAME.astype("category"),
    "nullable": FRAME.convert_dtypes(),
    "named index": FRAME.set_index("item"),
    "index that repeats a column": FRAME.set_index("item", drop=False),
    "shuffled row numbers": FRAME.set_axis([5, 1, 2]),
    "Polars": pl.DataFrame(COLUMNS),
    "lazy Polars": pl.LazyFrame(COLUMNS),
    "Polars categories": pl.DataFrame(COLUMNS).cast({"item": pl.Categorical}),
    "Polars objects": pl.DataFrame(COLUMNS, schema_overrides={"item": pl.Object}),
    "Arrow": pa.table(COLUMNS),
    "Arrow in chunks": pa.concat_tables(pa.table(COLUMNS).slice(i, 1) for i in range(3)),
    "Arrow batch": pa.record_batch(COLUMNS),
}


@pytest.mark.parametrize("form", FRAMES)
def test_a_frame_reads_as_the_clean_file(form):
    assert_is_the_table(read(FRAMES[form]))


def test_a_matrix_keeps_its_empty_corner(save):
    matrix = pd.DataFrame([[0, 1], [2, 0]], index=["A", "B"], columns=["A", "B"])
    saved = ["Points\n" + matrix.to_csv(), matrix.to_json(), matrix.to_parquet()]
    for sheet in [read(matrix), *(read(save(content)) for content in saved)]:
        assert sheet.columns == ("", "A", "B")
        assert sheet.text("") == ["A", "B"]
        assert sheet.numbers("A").tolist() == [0, 2]


def test_headers_of_a_frame_need_not_be_text():
    assert read(pd.DataFrame(np.eye(2))).columns == ("0", "1")
    assert read(pd.DataFrame({("price", "min"): [1]})).columns == ("price min",)


def test_junk_in_a_column_matters_only_when_it_is_asked_for(save):
    records = [{"item": "A", "junk": {"a": [1]}}, {"item": "B", "junk": [2, "b"]}]
    for sheet in read(pd.DataFrame(records)), read(save(json.dumps(records))):
        assert sheet.labels("item")[1] == ["A", "B"]
        with pytest.raises(InputError, match='column "junk": the cell holds several values'):
            sheet.labels("junk")


def test_a_workbook_number_is_a_label_without_decimals_and_never_ambiguous(save):
    sheet = read(save(workbook(Data=[["item", "x"], [7, 1.234], ["07", "2,5"]])))
    assert sheet.text("item") == ["7", "07"]
    assert sheet.numbers("x").tolist() == [1.234, 2.5]


def test_a_workbook_cites_the_row_on_screen(save):
    sheet = read(save(workbook(2, 1, Data=[["a", "b"], [1, 2], [], [3, "x"]]), "book.xlsx"))
    with pytest.raises(InputError, match=r'^book\.xlsx, row 6, column "b": "x" is not a number'):
        sheet.numbers("b")


def test_a_failed_formula_is_not_an_empty_cell(save):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write_formula("A2", "=1/0", None, "#DIV/0!")
    with pytest.raises(InputError, match='"#DIV/0!" is not a number'):
        read(save(buffer.getvalue())).numbers("x", optional=True)


def test_two_worksheets_with_tables_need_a_choice(save):
    path = save(workbook(Old=[["a", "b"], [1, 2]], Prices=ROWS))
    with pytest.raises(InputError, match=r'"Old", "Prices".\nChoose one with --sheet'):
        read(path)
    with pytest.raises(InputError, match='Did you mean "Prices"'):
        read(path, Dialect(sheet="Prizes"))
    assert_is_the_table(read(path, Dialect(sheet="prices")))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["é", "€5", "½", "Åse", "São Tomé", "Zoë’s", "ÉÉ", "œ–—", "µg/m³"])
def test_the_shortest_files_decode_rightly(save, name, encoding):
    assert read(save(f"a,b\n{name},José".encode(encoding))).text("a") == [name]


def test_a_name_merged_down_rows_belongs_to_each(save):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:C2", "Survey")
        sheet.write_row("B3", ["expert", "x"])
        sheet.merge_range("B4:B6", "Ana")
        sheet.write_column("C4", [1, 2, 3, 4])
    assert read(save(buffer.getvalue())).text("expert") == ["Ana", "Ana", "Ana", ""]
