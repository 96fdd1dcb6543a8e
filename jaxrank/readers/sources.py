"""From a path, standard input or a frame to a `Sheet`. A file's contents decide its format."""

import os
import re
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from jaxrank.readers.delimited import read_delimited
from jaxrank.readers.dialect import Dialect
from jaxrank.readers.encoding import encoding_of, not_text
from jaxrank.readers.files import magic, unpacked
from jaxrank.readers.frames import read_frame
from jaxrank.readers.records import read_json
from jaxrank.readers.sheet import Grid, Sheet


class Frame(Protocol):
    """A pandas, Polars or Arrow data frame, or anything else that exports Arrow data."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | Frame

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[][{])')
# Going by the name too lets JSON that is broken at its start be refused as JSON.
_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)
_START_CHARACTERS = 2**18


def read(source: Source, dialect: Dialect = Dialect()) -> Sheet:  # noqa: B008 (it is frozen)
    """Read a table from a path, from standard input (``"-"``) or from a data frame.

    Example:
        >>> import pyarrow as pa
        >>> sheet = read(pa.table({"Price ": ["€1.200,50", "€980"]}))
        >>> sheet.numbers("price").tolist()
        [1200.5, 980.0]
    """
    if isinstance(source, str | os.PathLike):
        path = None if os.fspath(source) == "-" else Path(os.path.expanduser(source))  # noqa: PTH111
        name = "standard input" if path is None else os.fspath(source)
        with unpacked(name, path) as file:
            sheet = Sheet(name, path, _read_file(name, file, dialect), dialect)
    else:
        sheet = Sheet("the data frame", None, read_frame(source), dialect)
    if not len(sheet) or not sheet.columns:
        raise sheet.error("there are no rows of data.\nExpected a header, and rows below it.")
    return sheet


def _read_file(name: str, file: Path, dialect: Dialect) -> Grid:
    signature = magic(file)
    if signature == _PARQUET:
        from jaxrank.readers.parquet import read_parquet

        return read_parquet(name, file)
    if signature in _WORKBOOKS:
        from jaxrank.readers.workbooks import read_workbook

        return read_workbook(name, file, dialect.sheet)

    encoding = encoding_of(name, file)
    try:
        with file.open(encoding=encoding, newline="") as text:
            start = text.read(_START_CHARACTERS)
        if _JSON.match(start) or _JSON_NAME.search(name):
            return read_json(name, file, encoding)
        return read_delimited(name, file, encoding, start)
    except UnicodeError as error:
        raise not_text(name) from error
