"""A table whose columns are parsed on request, and whose errors say where to look."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from jaxrank.errors import InputError, listing, suggestion
from jaxrank.readers.cells import BadValue, Cells, Distinct, as_text, distinct
from jaxrank.readers.dates import parse_dates, plain_dates
from jaxrank.readers.dialect import Dialect
from jaxrank.readers.flags import parse_flags
from jaxrank.readers.labels import header_key, parse_labels
from jaxrank.readers.numbers import marks_in, parse_numbers, plain_numbers

T = TypeVar("T")

_EVIDENCE_ROWS = 1000
_THREADED_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Grid:
    """What each format's reader finds: headers, and a way to fetch the cells under one.

    Attributes:
        headers: One per column.
        fetch: Gives a column by position. Columns that nobody asks for are never converted.
        row_numbers: What a person would call each row.
        delimiter: What separates the cells of a text file.
        unit: What a row number counts.
    """

    headers: Sequence[str]
    fetch: Callable[[int], Cells]
    row_numbers: range | np.ndarray
    delimiter: str | None = None
    unit: str = "row"


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table from any source. Make one with `read`.

    Attributes:
        name: What messages call the source.
        path: The file, if there is one.
    """

    name: str
    path: Path | None
    _grid: Grid = field(repr=False)
    _dialect: Dialect = field(repr=False)
    _rows: np.ndarray | None = field(default=None, repr=False)
    # Factorised columns of the whole grid, shared with every subset.
    _cache: dict[int, Distinct] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if twice := [name for name, count in Counter(self.columns).items() if count > 1]:
            raise self.error(f"more than one column is called {listing(twice)}.\nRename one.")

    @property
    def columns(self) -> tuple[str, ...]:
        """The headers in order. The first is ``""`` if the table's corner is empty."""
        return tuple(self._grid.headers)

    def __len__(self) -> int:
        return len(self._grid.row_numbers if self._rows is None else self._rows)

    def find(self, *names: str) -> str | None:
        """The header that matches the earliest of `names`, ignoring case and separators."""
        for name in names:
            key = header_key(name)
            matches = [header for header in self.columns if header_key(header) == key]
            if len(matches) > 1:
                raise self.error(f'columns {listing(matches)} could each be "{name}".\nRename one.')
            if matches:
                return matches[0]
        return None

    def require(self, name: str) -> str:
        """The header that is `name`, or failing that matches it; refused if there is none."""
        header = name if name in self._grid.headers else self.find(name)
        if header is None:
            raise self.error(f'there is no column "{name}".\n{suggestion(name, self.columns)}')
        return header

    def labels(self, *columns: str, optional: bool = False) -> tuple[list[np.ndarray], list[str]]:
        """Each column as int32 codes into one sorted list of the labels in use.

        An empty cell is refused, or has code -1 if `optional`.
        """
        parse = partial(parse_labels, optional=optional)
        parsed = self._map(lambda column: self._parse(column, parse), columns)
        labels = sorted({text for _, texts in parsed for text in texts} - {""})
        code_of = {label: code for code, label in enumerate(labels)} | {"": -1}

        def recode(column: tuple[np.ndarray, list[str]]) -> np.ndarray:
            codes, texts = column
            return np.array([code_of[text] for text in texts], dtype=np.int32)[codes]

        return self._map(recode, parsed), labels

    def text(self, column: str) -> list[str]:
        """A column as text, with ``""`` for an empty cell."""
        codes, texts = self._parse(column, lambda values: [as_text(value) for value in values])
        return [texts[code] for code in codes.tolist()]

    def numbers(self, column: str, optional: bool = False) -> np.ndarray:
        """A column as finite float64. A missing value is refused, or is NaN if `optional`."""
        decimal = self._dialect.decimal
        if (numbers := plain_numbers(self._cells(column), decimal=decimal)) is not None:
            return numbers
        parse = partial(
            parse_numbers,
            optional=optional,
            decimal=decimal,
            marks_elsewhere=self._decimal_marks,
            delimiter=self._grid.delimiter,
        )
        codes, numbers = self._parse(column, parse)
        return numbers[codes]

    def flags(self, column: str) -> np.ndarray:
        """A column of true and false, yes and no, or 1 and 0, as booleans."""
        codes, flags = self._parse(column, parse_flags)
        return flags[codes]

    def dates(self, column: str) -> np.ndarray:
        """A column as ``datetime64[us]``."""
        if (dates := plain_dates(self._cells(column))) is not None:
            return dates
        codes, dates = self._parse(column, partial(parse_dates, order=self._dialect.dates))
        return dates[codes]

    def take(self, rows: ArrayLike) -> "Sheet":
        """The rows that a mask or indices pick. Errors still cite their original places."""
        rows = np.asarray(rows)
        current = np.arange(len(self)) if self._rows is None else self._rows
        return replace(self, _rows=current[rows] if rows.size else current[:0])

    def row_number(self, row: int) -> int:
        """What a person calls the row at this index: its number in the file, or its position."""
        return int(self._grid.row_numbers[row if self._rows is None else self._rows[row]])

    def error(
        self, problem: str, *, row: int | None = None, column: str | None = None
    ) -> InputError:
        """An error that says where. `row` is an index from 0 into this sheet."""
        place = [self.name]
        if row is not None:
            place.append(f"{self._grid.unit} {self.row_number(row)}")
        if column is not None:
            place.append(f'column "{column}"' if column else "first column")
        return InputError(f"{', '.join(place)}: {problem}")

    def _position(self, column: str) -> int:
        return self._grid.headers.index(self.require(column))

    def _cells(self, column: str) -> Cells:
        cells = self._grid.fetch(self._position(column))
        return cells if self._rows is None else cells.take(self._rows)

    def _parse(self, column: str, parse: Callable[[list[Any]], T]) -> tuple[np.ndarray, T]:
        """Parse a column's distinct values, and place a failure at the first row that holds it."""
        position = self._position(column)
        if position not in self._cache:
            try:
                self._cache[position] = distinct(self._grid.fetch(position))
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                raise self.error(f"it cannot be read ({error}).", column=column) from error
        whole = self._cache[position]
        codes, values = whole if self._rows is None else whole.take(self._rows)
        try:
            return codes, parse(values)
        except BadValue as bad:
            row = int(np.argmax(codes == bad.index))
            raise self.error(str(bad), row=row, column=self.columns[position]) from None

    def _decimal_marks(self) -> set[str]:
        """The decimal marks that the top of the whole table proves."""
        tops = (
            self._grid.fetch(position)[:_EVIDENCE_ROWS] for position in range(len(self.columns))
        )
        return set().union(*map(marks_in, tops))

    def _map(self, function: Callable[[Any], T], columns: Sequence[Any]) -> list[T]:
        """Work on long columns side by side: Arrow and NumPy release the GIL."""
        if len(self) < _THREADED_ROWS or len(columns) < 2:
            return [function(column) for column in columns]
        with ThreadPoolExecutor() as pool:
            return list(pool.map(function, columns))
