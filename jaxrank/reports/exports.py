"""A document as a file, of the kind that its suffix names."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from pandas import DataFrame

from jaxrank.errors import InputError
from jaxrank.reports.atomic import Target, check_writable, replacing, resolved
from jaxrank.reports.document import Document
from jaxrank.reports.plots.images import image
from jaxrank.reports.spreadsheets import csv_bytes, flat, workbook_bytes

TABLES = (".csv", ".parquet")


def save(document: Document, path: Target, *, inputs: Iterable[Target] = ()) -> None:
    """Write a document whole or not at all, and never over one of its ``inputs``."""
    check_target(path, inputs=inputs)
    try:
        content = _FORMATS[_suffix(path, _FORMATS)](document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    _write(content, path)


def check_target(path: Target, *, inputs: Iterable[Target] = ()) -> None:
    """Refuse, before any work is done, a path that ``save`` would refuse."""
    _suffix(path, _FORMATS)
    check_writable(path)
    target = resolved(path)
    for source in inputs:
        if target.exists() and resolved(source).exists() and target.samefile(resolved(source)):
            raise InputError(f"{path} would replace the input {source}.\nChoose another name.")


def write_table(
    frame: DataFrame, path: Target, *, metadata: Mapping[str, str] | None = None
) -> None:
    """Write one table as .csv or .parquet. Only Parquet has a place for ``metadata``."""
    csv = _suffix(path, TABLES) == ".csv"
    _write(csv_bytes(frame) if csv else _parquet_bytes(frame, metadata or {}), path)


def _write(content: bytes, path: Target) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _suffix(path: Target, known: Collection[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        what = f'"{suffix}" files cannot be written' if suffix else "the name has no suffix"
        hint = " For JSON, use --json." if suffix == ".json" else ""
        raise InputError(f"{path}: {what}.\nEnd the name in one of {', '.join(known)}.{hint}")
    return suffix


def _parquet_bytes(frame: DataFrame, metadata: Mapping[str, str]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(flat(frame), preserve_index=False)
    sink = pa.BufferOutputStream()
    pq.write_table(table.replace_schema_metadata({**table.schema.metadata, **metadata}), sink)
    return sink.getvalue().to_pybytes()


def _parquet(document: Document) -> bytes:
    about = {name: getattr(document, name) for name in ("title", "answer", "notes")}
    about["recipe"] = dict(document.recipe)
    return _parquet_bytes(document.table, {"jaxrank": json.dumps(about)})


def _html(document: Document) -> bytes:
    from jaxrank.reports.page import page

    return page(document).encode()


def _picture(document: Document, kind: str) -> bytes:
    if not document.plots:
        raise InputError("this result has no picture.\nSave it as .csv or .html.")
    return image(next(iter(document.plots.values())), kind)


_FORMATS: dict[str, Callable[[Document], bytes]] = {
    ".csv": lambda document: csv_bytes(document.table),
    ".parquet": _parquet,
    ".xlsx": workbook_bytes,
    ".html": _html,
    ".png": lambda document: _picture(document, "png"),
    ".svg": lambda document: _picture(document, "svg"),
}
