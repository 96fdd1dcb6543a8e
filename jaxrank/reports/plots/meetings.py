"""What happened when items met, against what their scores predict."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from jaxrank.reports.plots.canvas import FONT, Labels, heading, inches, literal, top
from jaxrank.reports.plots.maps import grid_axes, ink, paint, write_shares

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WRITTEN = 8  # up to this many items, the cells have room for their figures


def head_to_head(
    labels: Labels,
    observed: ArrayLike,
    predicted: ArrayLike | None,
    games: ArrayLike,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the row's share of the points against the column, for the top 20 items.

    A square has the colour of the prediction and its dot that of the results, so a dot stands out
    where the two disagree. Its area grows with the games played. With no predictions, the
    squares show the results.
    """
    ax, n, _ = grid_axes(ax, labels, None, 20)

    def corner(matrix: ArrayLike) -> np.ndarray:
        return np.where(np.eye(n), np.nan, np.asarray(matrix, float)[:n, :n])

    observed, games = corner(observed), corner(games)
    key = "the row's share of the points"
    if predicted is None or np.isnan(predicted := corner(predicted)).all():
        write_shares(ax, paint(ax, observed, "RdBu", key), observed)
        heading(ax, "Head to head", top(n, len(labels)), "Results, in %. Blank: never met.")
        return ax

    mesh = paint(ax, predicted, "RdBu", key)
    rows, columns = np.nonzero(np.isfinite(observed) & (games > 0))
    shares, played = observed[rows, columns], games[rows, columns]
    colours = mesh.to_rgba(shares)
    cell = 0.62 * 72 * inches(ax).min() / n  # points
    least = 0.6 if n <= _WRITTEN else 0.08
    areas = min(cell, 28) ** 2 * (least + (1 - least) * played / played.max(initial=1e-300))
    ax.scatter(columns, rows, areas, colours, edgecolors="#00000070", linewidths=0.5)
    if n <= _WRITTEN:
        for row, column, share, colour in zip(rows, columns, shares, ink(colours), strict=True):
            style = {"ha": "center", "va": "center", "color": colour, **literal(FONT - 1.5)}
            ax.text(int(column), int(row), f"{100 * share:.0f}", **style)
    remark = "Squares: predicted. Dots: observed, larger for more games."
    heading(ax, "Head to head", top(n, len(labels)), remark)
    return ax
