"""What there is to show of a result, whatever the medium."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Plot(Protocol):
    """A picture not yet drawn. Without axes it makes a figure of the size that it needs."""

    def __call__(self, *, ax: "Axes | None" = None) -> "Axes": ...


@dataclass(frozen=True, kw_only=True)
class Document:
    """A result, laid out for reading.

    Attributes:
        title: the method and the source.
        answer: a sentence or two that give the finding.
        table: the main table, best first.
        sections: further tables, by heading.
        notes: what a reader must know to trust the table.
        plots: by name, the main one first.
        recipe: how to reproduce the result, by heading: a command, a call, the versions.
    """

    title: str
    answer: str
    table: pd.DataFrame
    sections: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    plots: Mapping[str, Plot] = field(default_factory=dict)
    recipe: Mapping[str, str] = field(default_factory=dict)
