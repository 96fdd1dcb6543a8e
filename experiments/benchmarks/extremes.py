"""The largest jobs that jaxrank is built for, where memory matters most."""

import numpy as np

from experiments.benchmarks.cases import Problem
from experiments.benchmarks.inputs import problem, results
from experiments.benchmarks.worker import Job


def million_items(scale: float, method: str) -> Job:
    import pyarrow as pa

    from jaxrank import rank

    items = int(scale * 1_000_000)
    first, second, won = results(10 * items, items)
    names = pa.array([f"p{index}" for index in range(items)])
    sides = {"winner": np.where(won, first, second), "loser": np.where(won, second, first)}
    games = pa.table({side: names.take(indices) for side, indices in sides.items()})
    return lambda: rank(games, method=method).table["score"]


def million_gradient(scale: float) -> Job:
    import jax

    from jaxrank import Comparisons, bradley_terry

    items = int(scale * 1_000_000)
    games = results(10 * items, items)

    def score(weight: jax.Array, games: tuple[jax.Array, ...]) -> jax.Array:
        first, second, outcome = games
        return bradley_terry(Comparisons(first, second, outcome, items, weight), prior=1).scores[0]

    return lambda: jax.jit(jax.grad(score))(np.ones(10 * items), games)


def decision(scale: float, items: int, criteria: int, method: str, schemes: int = 0) -> Job:
    from jaxrank import decide

    matrix, (weights,) = problem(items, criteria, 1)
    frame, count = Problem(matrix, weights).frame(), int(scale * schemes) or None
    return lambda: decide(frame, method=method, minimize=[], schemes=count).table["score"]
