"""Half a million items and five million results, from index arrays."""

from typing import Any

import numpy as np

from experiments.benchmarks.inputs import results
from experiments.benchmarks.worker import Job

_PRIOR = 1.0  # without one, an item that lost every game has no rating


def _games(scale: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    items = int(scale * 500_000)
    return *results(10 * items, items), items


def _edges(scale: float) -> tuple[np.ndarray, np.ndarray, int]:
    """Give the winners, the losers and the number of items."""
    first, second, won, items = _games(scale)
    return np.where(won, first, second), np.where(won, second, first), items


def pagerank(scale: float) -> Job:
    import jaxrank

    data = jaxrank.Comparisons(*_games(scale))
    return lambda: jaxrank.pagerank(data).scores


def igraph(scale: float) -> Job:
    """Build the graph beforehand, which takes several times as long as ranking it."""
    from igraph import Graph

    winners, losers, items = _edges(scale)
    return Graph(items, np.column_stack([losers, winners]), directed=True).pagerank


def csr_loop(scale: float) -> Job:
    from scipy.sparse import csr_array

    winners, losers, items = _edges(scale)

    def job() -> np.ndarray:
        shares = 0.85 / np.bincount(losers, minlength=items)[losers]
        matrix, new = csr_array((shares, (winners, losers)), (items, items)), np.ones(items) / items
        while True:
            old, new = new, matrix @ new
            new += (1 - new.sum()) / items
            if np.abs(new - old).max() < 1e-10 * new.max():
                return new

    return job


def likelihood(scale: float) -> Job:
    import jaxrank

    data = jaxrank.Comparisons(*_games(scale))
    return lambda: jaxrank.bradley_terry(data, prior=_PRIOR).scores


def lbfgs(scale: float) -> Job:
    from scipy.optimize import minimize
    from scipy.special import expit

    winners, losers, items = _edges(scale)

    def loss(ratings: np.ndarray) -> tuple[Any, np.ndarray]:
        gaps = ratings[losers] - ratings[winners]
        upsets = expit(gaps)
        value = np.logaddexp(0, gaps).sum() + _PRIOR * np.logaddexp(ratings / 2, -ratings / 2).sum()
        slope = np.bincount(losers, upsets, items) - np.bincount(winners, upsets, items)
        return value, slope + _PRIOR * (expit(ratings) - 0.5)

    options = {"ftol": 0, "gtol": 1e-5}
    return lambda: minimize(loss, np.zeros(items), jac=True, method="L-BFGS-B", options=options).x
