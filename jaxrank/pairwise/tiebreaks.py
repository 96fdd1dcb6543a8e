"""Points, and the tie-breaks of chess that weigh them by the opposition."""

import jax
from jax.typing import ArrayLike

from jaxrank.pairwise.points import Points, Results, as_points
from jaxrank.solvers.derivatives import Vector
from jaxrank.solvers.solution import Solution, Status, first_failure


@jax.jit
def total_points(data: Results, *, bonus: ArrayLike = 0.0) -> Solution:
    """Score items by the points that they took, plus any ``bonus``, as for byes and forfeits."""
    points, bonus = as_points(data).with_option(bonus, "bonus")
    return _solution(points, points.wins + bonus)


@jax.jit
def buchholz(data: Results) -> Solution:
    """Score items by the points of their opponents, summed game by game.

    Example:
        >>> buchholz(jnp.array([[0.0, 3.0], [1.0, 0.0]])).scores.tolist()
        [4.0, 12.0]
    """
    points = as_points(data)
    return _solution(points, points.met(points.wins))


@jax.jit
def neustadtl(data: Results) -> Solution:
    """Score items by the points of those they beat, and half those of whom they drew with.

    This is the Sonneborn–Berger score, ``A @ A @ 1``.

    Example:
        >>> neustadtl(jnp.array([[0.0, 3.0], [1.0, 0.0]])).scores.tolist()
        [3.0, 3.0]
    """
    points = as_points(data)
    return _solution(points, points.won_from(points.wins))


def _solution(points: Points, scores: Vector) -> Solution:
    return Solution.of(scores, first_failure((points.valid, Status.INVALID_INPUT)))
