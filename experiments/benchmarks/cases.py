"""Inputs of three sizes and several awkward shapes, for each kind of method."""

from typing import Any, NamedTuple

import numpy as np

from experiments.benchmarks.inputs import survey

SIZES = ("small", "usual", "large")


class Games(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    outcome: np.ndarray
    items: int

    def frame(self) -> Any:
        import pandas as pd

        names = pd.Series([f"item {index:06}" for index in range(self.items)]).array
        winner = pd.Series(["second", "tie", "first"]).array.take((2 * self.outcome).astype(int))
        sides = {"first": names.take(self.first), "second": names.take(self.second)}
        return pd.DataFrame(sides | {"winner": winner})


class Problem(NamedTuple):
    matrix: np.ndarray
    weights: np.ndarray

    def frame(self) -> Any:
        import pandas as pd

        labels = ["weight", *(f"item {index:06}" for index in range(len(self.matrix)))]
        cells = pd.DataFrame(np.vstack([self.weights, self.matrix]), pd.Index(labels, name="item"))
        return cells.add_prefix("criterion ").reset_index()


class Panel(NamedTuple):
    best_to_others: np.ndarray
    others_to_worst: np.ndarray

    def frame(self) -> Any:
        import pandas as pd

        experts = [f"expert {index}" for index in range(len(self.best_to_others))]
        rows = pd.MultiIndex.from_product([self._fields, experts], names=["vector", "expert"])
        return pd.DataFrame(np.vstack(self), rows).add_prefix("criterion ").reset_index()


def games(size: str, shape: str) -> Games:
    """Make 100 games for each item. A first tie between neighbours lets every rating exist."""
    rng, items = np.random.default_rng(1), (20, 1000, 10_000)[SIZES.index(size)]
    popularity = 1 / np.arange(1, items + 1) if shape == "skewed" else np.ones(items)
    first, second = rng.choice(items, (2, 100 * items), p=popularity / popularity.sum())
    first[: items - 1], second[: items - 1] = np.arange(items - 1), np.arange(1, items)
    if shape == "chain":
        first = np.minimum(first, items - 2)
        second = first + 1
    second = np.where(first == second, (first + 1) % items, second)
    strength = rng.normal(0, 0.001 if shape == "near-ties" else 1, items)
    outcome = 1.0 * (rng.logistic(size=first.size) < strength[first] - strength[second])
    outcome[: items - 1] = 0.5
    return Games(first.astype(np.int32), second.astype(np.int32), outcome, items)


def problem(size: str, shape: str) -> Problem:
    rng, items = np.random.default_rng(1), (10, 100, 1000)[SIZES.index(size)]
    matrix = rng.uniform(1, 10, (10, items) if shape == "wide" else (items, 10))
    if shape == "dominance":
        matrix += np.arange(len(matrix))[:, None]
    if shape == "near-ties":
        matrix = matrix.round() // 4 + 1
    return Problem(matrix, rng.dirichlet(np.full(matrix.shape[1], 3.0)))


def panel(size: str, shape: str) -> Panel:
    experts = (3, 15, 150)[SIZES.index(size)]
    return Panel(*survey(experts, 24 if shape == "wide" else 8))


class Kind(NamedTuple):
    """The methods of a verb, and their inputs. The first shape is the ordinary one."""

    make: Any
    shapes: tuple[str, ...]
    methods: tuple[str, ...]


KINDS = {
    "rank": Kind(
        games,
        ("skewed", "chain", "near-ties"),
        (
            *("bradley-terry", "recursive-performance", "fair-bets", "invariant", "keener"),
            *("pagerank", "average-score", "total-points", "buchholz", "neustadtl", "arpo"),
            *("least-squares", "recursive-buchholz", "generalised-row-sum", "colley", "elo"),
        ),
    ),
    "decide": Kind(
        problem,
        ("random", "dominance", "near-ties", "wide"),
        ("drape", "topsis-al", "topsis", "vikor", "promethee2", "weighted-sum", "weighted-product"),
    ),
    "weigh": Kind(panel, ("random", "wide"), ("bwm", "bayesian-bwm")),
}
VERBS = {method: verb for verb, kind in KINDS.items() for method in kind.methods}
