"""Parquet, decoded a column at a time."""

from functools import cache
from pathlib import Path
from threading import Lock

import pyarrow as pa
import pyarrow.parquet as pq

from jaxrank.errors import InputError
from jaxrank.readers import limits
from jaxrank.readers.cells import Cells
from jaxrank.readers.frames import arrow_cells, stored_columns
from jaxrank.readers.sheet import Grid

_DAMAGE = (pa.ArrowException, OSError, ValueError, KeyError)


def read_parquet(name: str, file: Path) -> Grid:
    """Open a Parquet file. Its rows are cited from 1."""
    damaged = InputError(f"{name} is a damaged or incomplete Parquet file.\nWrite it again.")
    # Held in memory, because columns are fetched after the file may have gone.
    packed = pa.py_buffer(file.read_bytes())
    try:
        metadata = pq.read_metadata(pa.BufferReader(packed))
        schema = metadata.schema.to_arrow_schema()
        columns = stored_columns(schema)
        texts = [each.name for each in schema if each.type in (pa.string(), pa.large_string())]
        parquet = pq.ParquetFile(pa.BufferReader(packed), read_dictionary=texts, pre_buffer=False)
        size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    except _DAMAGE as error:
        raise damaged from error
    limits.check(name, metadata.num_rows, limits.ROWS, "rows")
    limits.check(name, len(columns), limits.COLUMNS, "columns")
    limits.check(name, size, limits.FILE_BYTES, "bytes once decompressed")
    one_at_a_time = Lock()

    @cache
    def fetch(position: int) -> Cells:
        field = schema.names[columns[position][0]]
        try:
            with one_at_a_time:
                cells = parquet.read([field]).column(field)
            cells.validate(full=True)
        except _DAMAGE as error:
            raise damaged from error
        if len(cells) != metadata.num_rows:
            raise damaged
        return arrow_cells(cells)

    return Grid([header for _, header in columns], fetch, range(1, metadata.num_rows + 1))
