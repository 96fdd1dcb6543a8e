"""Which encoding a text file is in."""

from pathlib import Path

from charset_normalizer import from_bytes

from jaxrank.errors import InputError

_SAMPLE_BYTES = 64 * 2**20


def encoding_of(name: str, file: Path) -> str:
    """UTF-16 by its byte-order mark, UTF-8 if the text is valid as that, or else Windows-1252."""
    with file.open("rb") as stream:
        sample = stream.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        # End between characters: at a line break, and on an even byte for UTF-16.
        sample = sample[: (max(sample.rfind(b"\n"), sample.rfind(b"\r")) + 1) // 2 * 2]
    # The detector scores text by how much it looks like prose, which a table of names does not.
    # Given a single byte to score, it takes the first candidate that decodes the whole sample.
    match = from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise not_text(name)
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def not_text(name: str) -> InputError:
    """The refusal of bytes that are in no known format."""
    return InputError(
        f"{name} is not a workbook, a Parquet file, or text in one encoding.\n"
        'Save it as "CSV UTF-8".'
    )
