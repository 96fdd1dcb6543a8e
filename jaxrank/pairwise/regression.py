"""Ratings that are linear in the results: each is one system in the schedule's Laplacian ``L``."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from jaxrank.pairwise.balance import balanced, damped
from jaxrank.pairwise.points import Results, as_points
from jaxrank.solvers.arrays import non_negative, ratio
from jaxrank.solvers.solution import Solution


@jax.jit
def least_squares(
    data: Results, *, tolerance: ArrayLike | None = None, max_steps: ArrayLike | None = None
) -> Solution:
    """Fit gaps in rating to each game's margin, as Massey does: ``L r = wins - losses``, mean 0.

    Example:
        >>> least_squares(jnp.array([[0.0, 3.0], [1.0, 0.0]])).scores.round(2).tolist()
        [0.25, -0.25]
    """
    points = as_points(data)
    return balanced(points, points.wins - points.losses, (tolerance, max_steps))


@jax.jit
def recursive_buchholz(
    data: Results, *, tolerance: ArrayLike | None = None, max_steps: ArrayLike | None = None
) -> Solution:
    """Rate each item at its opponents' mean rating, plus its average score, less ½; mean 0.

    These ratings are half those of ``least_squares``.
    """
    points = as_points(data)
    return balanced(points, (points.wins - points.losses) / 2, (tolerance, max_steps))


@jax.jit
def colley(
    data: Results, *, tolerance: ArrayLike | None = None, max_steps: ArrayLike | None = None
) -> Solution:
    """Solve Colley's ``(2I + L) r = 1 + (wins - losses) / 2``. The ratings have mean ½.

    Example:
        >>> colley(jnp.array([[0.0, 3.0], [1.0, 0.0]])).scores.round(2).tolist()
        [0.6, 0.4]
    """
    points = as_points(data)
    return damped(points, 0.5, 0.5 + (points.wins - points.losses) / 4, (tolerance, max_steps))


@jax.jit
def generalised_row_sum(
    data: Results,
    *,
    epsilon: ArrayLike | None = None,
    tolerance: ArrayLike | None = None,
    max_steps: ArrayLike | None = None,
) -> Solution:
    """Solve Chebotarev's ``(I + ε L) x = (1 + ε k n) (wins - losses)``.

    ``k`` is the most games that any pair played. ``epsilon`` runs from the plain margin, at 0,
    toward least squares; its default is ``1 / (k (n - 2))``.

    Example:
        >>> generalised_row_sum(jnp.array([[0.0, 3.0], [1.0, 0.0]])).scores.round(2).tolist()
        [2.0, -2.0]
    """
    points = as_points(data)
    n, k = points.ones.sum(), points.most_games()
    if epsilon is None:
        epsilon = ratio(1, k * jnp.maximum(n - 2, 1))
    epsilon = jnp.asarray(epsilon, points.dtype)
    margin = (1 + epsilon * k * n) * (points.wins - points.losses)
    return damped(points.provided(non_negative(epsilon)), epsilon, margin, (tolerance, max_steps))
