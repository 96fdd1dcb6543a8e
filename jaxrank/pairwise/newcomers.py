"""Eigenvector ratings for the items outside a core, which leave the core's own as they are.

Each such item gets one added draw against an average item of the core.
"""

from collections.abc import Callable

import jax.numpy as jnp
from jaxtyping import Array

from jaxrank.pairwise.points import Points
from jaxrank.solvers.arrays import matmul, ratio
from jaxrank.solvers.contraction import fixed_point
from jaxrank.solvers.derivatives import Vector
from jaxrank.solvers.loop import Stop

# From all the results, those within the core, and the core's ratings, to every rating.
Rule = Callable[[Points, Points, Vector], Vector]


def by_bets(points: Points, core: Points, ratings: Vector) -> Vector:
    """Give each the stake at which it wins as much as it loses."""
    return _extended(points, core, ratings, points.losses + 0.5)


def by_influence(points: Points, core: Points, ratings: Vector) -> Vector:
    """Give each its stake times the points that it lost, as the invariant method does."""
    stakes = by_bets(points, core, ratio(ratings, core.losses))
    return jnp.where(core.present, ratings, stakes * (points.losses + 0.5))


def by_keener(points: Points, core: Points, ratings: Vector) -> Vector:
    """Give each twice the rating that it takes per game. No eigenvalue exceeds ½."""
    return _extended(points, core, ratings, (points.games + 1) / 2)


def _extended(points: Points, core: Points, ratings: Vector, divisor: Vector) -> Array:
    """Solve ``r[i] * divisor[i] = sum_j A[i, j] * r[j] + average / 2`` outside the core."""
    average = matmul(core.ones, ratings) / core.ones.sum()

    def update(others: Vector) -> Vector:
        taken = points.won_from(jnp.where(core.present, ratings, others)) + average / 2
        return jnp.where(core.present, 0, taken / divisor) * points.ones

    stop = Stop.of(points.dtype, None, 1000)
    run = fixed_point(update, jnp.zeros_like(ratings), stop)
    return jnp.where(core.present, ratings, jnp.where(run.converged(stop), run.value, jnp.nan))
