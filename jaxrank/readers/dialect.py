"""The options that settle what a file leaves open."""

from dataclasses import dataclass

from jaxrank.errors import InputError


@dataclass(frozen=True)
class Dialect:
    """How to read an ambiguous file. A field left as None is worked out from the file.

    Attributes:
        decimal: The decimal mark, ``"."`` or ``","``.
        dates: ``"dmy"`` if 01/02/2024 is in February, ``"mdy"`` if it is in January.
        sheet: The name of a workbook's worksheet.
    """

    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f'--decimal must be "." or ",", not "{self.decimal}".')
        if self.dates not in (None, "dmy", "mdy"):
            raise InputError(f'--dates must be "dmy" or "mdy", not "{self.dates}".')
