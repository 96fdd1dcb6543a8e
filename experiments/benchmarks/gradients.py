"""One score with respect to every input, and the same score alone."""

from collections.abc import Callable
from typing import Any

from experiments.benchmarks.inputs import problem, results
from experiments.benchmarks.worker import Job


def _scorer(method: str, scale: float) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    import jaxrank

    if method == "drape":

        def of_table(matrix: Any, weights: Any) -> Any:
            table = jaxrank.tournament_table(matrix, weights, temperature=0.1)
            return jaxrank.pwr(table).scores[0]

        matrix, (weights,) = problem(int(scale**0.5 * 1000), 12, 1)
        return of_table, (matrix, weights)

    rows = int(scale * 2_000_000)
    items = 200 if method == "bradley_terry" else rows // 10
    first, second, outcome = results(rows, items)

    def of_games(outcome: Any, weight: Any, first: Any, second: Any) -> Any:
        data = jaxrank.Comparisons(first, second, outcome, items, weight)
        return getattr(jaxrank, method)(data).scores[0]

    return of_games, (outcome, 1 + 0 * outcome, first, second)


def forward(scale: float, method: str) -> Job:
    import jax

    score, inputs = _scorer(method, scale)
    compiled, inputs = jax.jit(score), jax.device_put(inputs)
    return lambda: compiled(*inputs)


def gradient(scale: float, method: str) -> Job:
    import jax

    score, inputs = _scorer(method, scale)
    compiled, inputs = jax.jit(jax.value_and_grad(score, (0, 1))), jax.device_put(inputs)
    return lambda: jax.block_until_ready(compiled(*inputs))[0]
