"""Finding the table in a page of cells: below any title, and without the empty rows and columns."""

from collections.abc import Sequence
from statistics import median_high
from typing import Any

import numpy as np
import pyarrow as pa

from jaxrank.errors import InputError
from jaxrank.readers import limits
from jaxrank.readers.cells import Cells, as_text, distinct
from jaxrank.readers.numbers import reading
from jaxrank.readers.sheet import Grid

TOP_ROWS = 200


def header_row(name: str, top: Sequence[Sequence[Any]]) -> int:
    """The index of the header among a page's first rows.

    It is the first row that is not a title. A title stops short of the table's right edge, but so
    does a header that lacks a name, and taking that for a title would cost a row of data. So there
    must be a second sign.
    """
    limits.check(name, max(map(len, top), default=0), limits.COLUMNS, "columns")
    filled = [[i for i, cell in enumerate(row) if as_text(cell)] for row in top]
    rows = [row for row in filled if len(row) > 1] or [row for row in filled if row]
    if not rows:
        raise InputError(f"{name} is empty.\nExpected a header row and rows of data.")
    width = median_high(len(row) for row in rows)
    edge = median_high(row[-1] for row in rows)

    def has_numbers(index: int) -> bool:
        return any(reading(as_text(cell)).by_mark for row in top[index : index + 1] for cell in row)

    def is_title(index: int) -> bool:
        row = filled[index]
        if len(row) >= width or row[-1] >= edge or index + 1 == len(top):
            return False
        stands_apart = not filled[index + 1]
        above_header = not has_numbers(index + 1) and has_numbers(index + 2)
        return 2 * len(row) <= width or stands_apart or above_header

    return next(index for index, row in enumerate(filled) if row and not is_title(index))


def trimmed(
    header: Sequence[Any], columns: Sequence[Cells], first_row: int, delimiter: str | None = None
) -> Grid:
    """The table under a header, less its empty rows and its unnamed, empty columns."""
    names = [as_text(cell) for cell in header]
    kept = [i for i, name in enumerate(names) if name or not _blank(columns[i]).all()]
    headers = [names[i] or ("" if i == kept[0] else f"column {i + 1}") for i in kept]
    columns = [columns[i] for i in kept]

    row_numbers = range(first_row, first_row + len(columns[0]))
    if len(empty := _empty_rows(columns)):
        rows = np.delete(np.arange(len(row_numbers)), empty)
        columns = [column.take(rows) for column in columns]
        row_numbers = rows + first_row
    return Grid(headers, columns.__getitem__, row_numbers, delimiter)


def _empty_rows(columns: Sequence[Cells]) -> np.ndarray:
    """Narrow the candidates column by column; in most files the first leaves none."""
    rows = np.flatnonzero(_blank(columns[0]))
    for column in columns[1:]:
        if len(rows):
            rows = rows[_blank(column.take(rows))]
    return rows


def _blank(cells: Cells) -> np.ndarray:
    if isinstance(cells, np.ndarray) or len(cells) <= TOP_ROWS:
        codes, values = distinct(cells)
        return np.array([not as_text(value) for value in values], dtype=bool)[codes]
    return np.concatenate([_blank_text(chunk) for chunk in cells.chunks])


def _blank_text(text: pa.Array) -> np.ndarray:
    import pyarrow.compute as pc

    if isinstance(text, pa.DictionaryArray):
        blank = _blank_text(text.dictionary)
        return np.isin(np.from_dlpack(text.indices), np.flatnonzero(blank))
    stripped = pc.call_function("utf8_trim_whitespace", [text])
    return np.from_dlpack(pc.call_function("binary_length", [stripped])) == 0
