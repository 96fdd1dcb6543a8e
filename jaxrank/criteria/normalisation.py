"""Ways to put criteria with different units on one scale."""

from collections.abc import Callable

import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxrank.criteria.problem import Problem
from jaxrank.solvers.arrays import ratio, root

Columns = Float[Array, "items criteria"]


def minmax(problem: Problem) -> Columns:
    """Map each criterion's worst value to 0 and its best to 1. A constant one is all 1."""
    gains = problem.gains
    low, high = gains.min(0, keepdims=True), gains.max(0, keepdims=True)
    return ratio(gains - low, high - low, 1)


def _divided_by(size: Callable[[Columns], Array]) -> Callable[[Problem], Columns]:
    """Divide by a column's size, and take a criterion to minimise from 1."""

    def normalise(problem: Problem) -> Columns:
        scaled = ratio(problem.matrix, size(problem.matrix)[None, :])
        return jnp.where(problem.minimize[None, :], 1 - scaled, scaled)

    return normalise


def _inverted_and_divided_by(size: Callable[[Columns], Array]) -> Callable[[Problem], Columns]:
    """Take the reciprocal of a criterion to minimise, which must be positive, and then divide."""

    def normalise(problem: Problem) -> Columns:
        matrix = problem.matrix
        reciprocal = jnp.where(matrix > 0, ratio(1, matrix), jnp.nan)
        gains = jnp.where(problem.minimize[None, :], reciprocal, matrix)
        gains = jnp.where(jnp.all(matrix == 0, 0, keepdims=True), 1, gains)
        return ratio(gains, size(gains)[None, :])

    return normalise


NORMALIZATIONS: dict[str, Callable[[Problem], Columns]] = {
    "vector": _divided_by(lambda matrix: root(jnp.sum(matrix**2, 0))),
    "minmax": minmax,
    "max": _divided_by(lambda matrix: jnp.abs(matrix).max(0)),
    "linear": _inverted_and_divided_by(lambda matrix: jnp.abs(matrix).max(0)),
    "sum": _inverted_and_divided_by(lambda matrix: jnp.abs(matrix).sum(0)),
}


def normalised(problem: Problem, normalization: str) -> Columns:
    """Scale the criteria so that more is better in each. One that cannot be scaled is NaN."""
    if normalization not in NORMALIZATIONS:
        raise ValueError(
            f"normalization must be one of {list(NORMALIZATIONS)}; got {normalization!r}."
        )
    return NORMALIZATIONS[normalization](problem)
