"""Labels, numbers, flags and dates."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from jaxrank.errors import InputError
from jaxrank.readers import Dialect, near_duplicates, read


def column(*cells, **dialect):
    return read(pd.DataFrame({"x": cells}), Dialect(**dialect))


def test_labels_share_one_sorted_list_of_those_in_use():
    first = pd.Categorical(["b", " a", "b"], categories=["unused", "b", " a"])
    (a, b), labels = read(pd.DataFrame({"a": first, "b": ["None", "a ", 7]})).labels("a", "b")
    assert labels == ["7", "None", "a", "b"]
    assert (a.tolist(), b.tolist(), a.dtype) == ([3, 2, 3], [1, 2, 0], np.int32)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("empty", [None, np.nan, pd.NA, " "])
def test_an_empty_label_is_refused_unless_optional(dtype, empty):
    sheet = read(pd.DataFrame({"x": ["a", empty]}, dtype=dtype))
    with pytest.raises(InputError, match=r'^the data frame, row 1, column "x": the cell is empty'):
        sheet.labels("x")
    [codes], labels = sheet.labels("x", optional=True)
    assert (codes.tolist(), labels) == ([0, -1], ["a"])


@pytest.mark.parametrize("storage", ["shared objects", "separate objects", "string", "category"])
def test_long_columns_keep_each_row_with_its_label(storage):
    ids = np.random.default_rng(0).integers(50, size=(2, 100_000))
    names = np.array([f"item {i:02}" for i in range(50)], dtype=object)
    cells = names[ids.T] + "!" if storage == "separate objects" else (names + "!")[ids.T]
    frame = pd.DataFrame(cells, dtype=object if "objects" in storage else storage)
    codes, labels = read(frame).labels("0", "1")
    assert labels == (names + "!").tolist()
    np.testing.assert_array_equal(codes, ids)


def test_arrow_chunks_may_have_different_dictionaries():
    chunks = [pa.array(cells).dictionary_encode() for cells in (["b", "a"], ["c", None, "a"])]
    assert read(pa.table({"x": pa.chunked_array(chunks)})).text("x") == ["b", "a", "c", "", "a"]


def test_near_duplicates_differ_only_in_case_or_spacing():
    labels = ["GPT 4", "gpt 4", "GPT  4", "GPT 3", "GPT-4", "GPT 3"]
    assert near_duplicates(labels) == [["GPT 4", "gpt 4", "GPT  4"]]


def test_headers_are_found_whatever_their_case_and_separators(save):
    sheet = read(save(" Model A ,MODEL-B,x,X\n1,2,3,4\n"))
    assert (sheet.find("left", "model_b", "model_a"), sheet.find("left")) == ("MODEL-B", None)
    assert sheet.numbers("X").tolist() == [4]
    with pytest.raises(InputError, match='"x", "X" could each be'):
        sheet.find("x")
    with pytest.raises(InputError, match='Did you mean "Model A"'):
        sheet.require("modle a")


def test_a_subset_parses_only_its_rows_and_cites_the_file(save):
    sheet = read(save("Cars\n\ncar,price\ndirection,min\nA,1\n\nB,2\nC,?\n"))
    items = sheet.take([False, True, True, True])
    assert items.take([1, 0]).numbers("price").tolist() == [2, 1]
    assert items.labels("car")[1] == ["A", "B", "C"]
    assert items.take([]).numbers("price").shape == (0,)
    with pytest.raises(InputError, match=r'^votes\.csv, row 8, column "price"'):
        items.take([2]).numbers("price")
    assert str(items.error("no.", row=0, column="car")) == 'votes.csv, row 5, column "car": no.'


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "85%": 0.85, "7.3 %": 0.073, "12,5%": 0.125, "$1,200.50": 1200.5, "1.200,50 €": 1200.5,
        "-$5": -5, "$-5": -5, "(5)": -5, "−2": -2, "+2": 2, "USD 3": 3, "1 234": 1234,
        "1\u202f234,5": 1234.5, "1'234.5": 1234.5, "1,234,567": 1234567, "12,34,567": 1234567,
        "0,123": 0.123, "1.234": 1.234, "½": 0.5, "5½": 5.5, "1/2": 0.5, "1 1/2": 1.5,
        "1e-3": 0.001, "1,5E+3": 1500, ".5": 0.5, "007": 7, "１２．５": 12.5,
    }.items(),
)  # fmt: skip
def test_a_number_is_read_as_written(text, value):
    assert column(text).numbers("x").tolist() == [value]


@pytest.mark.parametrize(
    "cell",
    ["abc", "inf", "-Infinity", np.inf, "1e999", "1/0", "1,2,3", "1_000", "0x10", "1-0", "--1"],
)
def test_text_and_infinities_are_refused_even_if_optional(cell):
    with pytest.raises(InputError, match=r'row 1, column "x": .* is not a (finite )?number'):
        column("0.5", cell).numbers("x", optional=True)


@pytest.mark.parametrize("cell", ["", "NA", "NaN", "n/a", "-", "null", None, np.nan])
def test_a_missing_number_is_refused_unless_optional(cell):
    np.testing.assert_array_equal(column(0.5, cell).numbers("x", optional=True), [0.5, np.nan])
    with pytest.raises(InputError, match='row 1, column "x"'):
        column(0.5, cell).numbers("x")


@pytest.mark.parametrize("cells", [("85%", "85"), ("$5", "€5")])
def test_mixed_units_are_refused(cells):
    with pytest.raises(InputError, match="different units"):
        column(*cells).numbers("x")


def test_zero_needs_no_percent_sign():
    assert column("85%", "0").numbers("x").tolist() == [0.85, 0]


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("x,y\n1.234,1\n", 1.234),
        ('x,y\n1.234,"1,5"\n', 1.234),
        ("x\ty\n1.234\t1\n", 1.234),
        ("x\ty\n1.234\t1,5\n", 1234),
        ('x,y\n"1,234",2.5\n', 1234),
        ('x,y\n1.234,1\n"1.234,5",1\n', 1234),
        ("x;y\n1,234;2,5\n", 1.234),
        ("x;y\n1.234;2,5\n", 1234),
        ("x;y\n1,234;2.5\n0,5;1\n", 1.234),
    ],
)
def test_the_rest_of_the_file_settles_the_decimal_mark(save, content, value):
    assert read(save(content)).numbers("x")[0] == value


@pytest.mark.parametrize(
    ("content", "by_point", "by_comma"),
    [
        ('x,y\n"1,234",1\n', 1234, 1.234),
        ("x;y\n1,234;1\n", 1234, 1.234),
        ("x;y\n1.234;1\n", 1.234, 1234),
    ],
)
def test_an_ambiguous_number_needs_the_flag(save, content, by_point, by_comma):
    path = save(content)
    with pytest.raises(InputError, match=r"(?s)row 2.*could be 1.234 or 1234.*--decimal"):
        read(path).numbers("x")
    assert read(path, Dialect(decimal=".")).numbers("x")[0] == by_point
    assert read(path, Dialect(decimal=",")).numbers("x")[0] == by_comma


def test_one_stray_comma_does_not_scale_a_column_by_a_thousand(save):
    with pytest.raises(InputError, match="--decimal"):
        read(save('x,y\n1.234,1\n"1,5",1\n')).numbers("x")


def test_a_number_that_contradicts_the_flag_is_refused():
    with pytest.raises(InputError, match='not a number under --decimal ","'):
        column("2.5", decimal=",").numbers("x")


@pytest.mark.parametrize("option", [{"decimal": ";"}, {"dates": "ymd"}])
def test_an_unknown_dialect_is_refused(option):
    with pytest.raises(InputError, match="must be"):
        Dialect(**option)


def test_flags_take_the_usual_spellings():
    flags = column("TRUE", " yes", 1, True, "False", "N", 0.0, False).flags("x")
    assert flags.tolist() == [True] * 4 + [False] * 4
    with pytest.raises(InputError, match='row 1, column "x": "2" is not true or false'):
        column(1, 2).flags("x")


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-31", "2024/3/31", "2024.03.31", "20240331", "31/03/2024", "3/31/24", "31.3.2024",
        "31 March 2024", "Mar 31, 2024", "31-Mar-24", "Sunday, March 31st, 2024", 1711843200,
        1711843200000, 45382, "2024-03-31T02:00:00+02:00", "2024-03-31T00:00Z",
        "3/31/2024 12:00 AM", pd.Timestamp("2024-03-31 09:00", tz="Asia/Tokyo"),
    ],
)  # fmt: skip
def test_a_date_is_read_as_written(cell):
    assert column(cell).dates("x")[0] == np.datetime64("2024-03-31")


def test_day_against_month_is_settled_by_the_column_or_the_flag():
    assert column("01/02/2024", "13/02/2024").dates("x")[0] == np.datetime64("2024-02-01")
    assert column("01/02/2024", dates="mdy").dates("x")[0] == np.datetime64("2024-01-02")
    with pytest.raises(InputError, match=r"(?s)01 February 2024 or 02 January 2024.*--dates dmy"):
        column("01/01/2024", "01/02/2024").dates("x")
    with pytest.raises(InputError, match='"13/02/2024" has the day first, but "02/13/2024"'):
        column("13/02/2024", "02/13/2024").dates("x")


@pytest.mark.parametrize("cell", ["2024-02-30", "soon", "", "12", "2024-13-01", "2024.??.??"])
def test_what_is_not_a_date_is_refused(cell):
    with pytest.raises(InputError, match='row 1, column "x"'):
        column("2024-01-01", cell).dates("x")
