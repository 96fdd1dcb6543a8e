"""TOPSIS with aspiration levels, scored by Kuo's index."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from jaxrank.criteria.ideal import distance
from jaxrank.criteria.problem import Matrix, Problem, Weights
from jaxrank.solvers.arrays import ratio
from jaxrank.solvers.solution import Solution


@jax.jit
def topsis_al(
    matrix: Matrix,
    weights: Weights,
    aspiration: ArrayLike,
    *,
    worst: ArrayLike = 0.0,
    emphasis: ArrayLike = 0.5,
) -> Solution:
    """Score items by how far they are from the worst, less how far they are from the aspiration.

    With ``S⁻`` and ``S⁺`` those two weighted distances, the score is
    ``emphasis * S⁻ / sum(S⁻) - (1 - emphasis) * S⁺ / sum(S⁺)``. By default the scores sum to 0.

    Args:
        matrix: items by criteria.
        weights: one per criterion, on any scale.
        aspiration: the level that is good enough, for all criteria or for each.
        worst: the level that is worth nothing. Put it above the aspiration to minimise.
        emphasis: Kuo's ``w⁺``, between 0 and 1.

    Example:
        >>> topsis_al(jnp.array([[8.0], [2.0]]), jnp.ones(1), 10.0).scores.round(2).tolist()
        [0.3, -0.3]
    """
    problem = Problem.of(matrix, weights)
    aspiration, worst = problem.each(aspiration, "aspiration"), problem.each(worst, "worst")
    emphasis = jnp.asarray(emphasis, problem.matrix.dtype)
    valid = jnp.all(jnp.isfinite(aspiration - worst) & (aspiration != worst))
    valid &= (emphasis >= 0) & (emphasis <= 1)

    reached = attainment(problem.matrix, aspiration, worst)
    gained, missing = distance(reached, problem.weights), distance(1 - reached, problem.weights)
    return problem.solution(emphasis * _shares(gained) - (1 - emphasis) * _shares(missing), valid)


def attainment(
    matrix: Float[Array, "items k"], aspiration: Float[Array, " k"], worst: Float[Array, " k"]
) -> Float[Array, "items k"]:
    """Give how much of the way from the worst to the aspiration each cell has come, in [0, 1]."""
    return jnp.clip(ratio(matrix - worst[None, :], (aspiration - worst)[None, :]), 0, 1)


def _shares(distances: Float[Array, " items"]) -> Float[Array, " items"]:
    return ratio(distances, distances.sum(), 1 / distances.size)
