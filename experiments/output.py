"""Tables and figures, as every study writes them."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_MARKERS = "osD^vP*X<>ph"


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format)}")


def save(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path, index=False, float_format="%.6g")


def estimate(name: str, samples: np.ndarray) -> dict[str, Any]:
    """Give the mean of independent samples and its standard error, as two cells of a row."""
    series = pd.Series(samples, dtype=float)
    return {name: series.mean(), f"{name}_error": series.sem()}


def grid(table: pd.DataFrame, rows: str, columns: str, name: str, decimals: int) -> pd.DataFrame:
    """Lay estimates out as ``mean ± standard error``, keeping the order of rows and columns."""
    digits = f"{{:.{decimals}f}}".format
    cells = table.assign(cell=table[name].map(digits) + " ± " + table[f"{name}_error"].map(digits))
    wide = cells.pivot(index=rows, columns=columns, values="cell").fillna("")
    return wide.loc[table[rows].unique(), table[columns].unique()]


@contextlib.contextmanager
def panels(
    path: Path, title: str, shape: tuple[int, int], size: Sequence[float], **options: Any
) -> Iterator[np.ndarray]:
    """Give a grid of axes, then save the figure with the first one's legend at its side."""
    figure = Figure(figsize=(size[0], size[1]), layout="constrained")
    axes = figure.subplots(*shape, squeeze=False, **options)
    yield axes
    for ax in axes.flat:
        ax.spines[["top", "right"]].set_visible(False)
    handles, labels = axes[0, 0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside right center", frameon=False)
    figure.suptitle(title, weight="bold")
    figure.savefig(path, dpi=110)


def curves(ax: Axes, table: pd.DataFrame, x: str, name: str, by: str) -> None:
    """Draw a line of estimates for each group, with bars of two standard errors."""
    for index, (label, rows) in enumerate(table.groupby(by, sort=False)):
        style = {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 4, "linewidth": 1}
        ax.errorbar(rows[x], rows[name], 2 * rows[f"{name}_error"], label=str(label), **style)


def dots(ax: Axes, table: pd.DataFrame, y: str, name: str) -> None:
    """Draw a row for each estimate, with a bar of two standard errors."""
    ax.errorbar(table[name], table[y], xerr=2 * table[f"{name}_error"], fmt="o", markersize=4)
    ax.axvline(0, color="grey", linewidth=1)
    ax.locator_params("x", nbins=5)
    ax.yaxis.set_inverted(True)
    ax.grid(axis="y", alpha=0.3)
