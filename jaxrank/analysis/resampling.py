"""The bootstrap, for any pairwise method.

A resample multiplies counts by positive random numbers, so its cost does not grow with the counts,
and whatever linked the items still does. It also gives each item about one game of random outcome,
as Jeffreys' prior does. Without that, a record of wins alone would seem certain.
"""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
from jax.sharding import Mesh
from jaxtyping import Array, Float, Key, PyTree

from jaxrank.analysis.sweeps import sweep
from jaxrank.pairwise.points import Comparisons, Pairings, PointsList, listed
from jaxrank.solvers.arrays import matmul, ratio


class Noise(NamedTuple):
    """How a resample departs from the data.

    Attributes:
        spread: the variance of each pairing's own multiplier, whose mean is 1.
        first_share, second_share: the pairing's share of all that each of its items played.
    """

    spread: Pairings
    first_share: Pairings
    second_share: Pairings

    @classmethod
    def of(cls, points: PointsList, variance: Pairings) -> Self:
        """Take the variance that each pairing's weight should have."""
        weight, games = points.won + points.lost, points.games
        shares = (ratio(weight, games[side]) for side in (points.first, points.second))
        return cls(ratio(variance, weight**2), *shares)

    def resample(
        self, key: Key[Array, ""], points: PointsList, factor: Array | float
    ) -> PointsList:
        """Draw a resample. ``factor`` is any further multiplier, such as that of a cluster."""
        own_key, luck_key = jax.random.split(key)
        factor = factor * multipliers(own_key, self.spread)
        # XLA stores a matrix product. Anything elementwise it would compute again for each pairing.
        luck = _normal(luck_key, (2, points.n_items), points.dtype) ** 2
        good, bad = matmul(jnp.eye(2, dtype=points.dtype) / 4, luck)
        first, second = points.first, points.second
        won = factor * points.won + self.first_share * good[first] + self.second_share * bad[second]
        lost = (
            factor * points.lost + self.first_share * bad[first] + self.second_share * good[second]
        )
        # The added games take the place of real ones, so that totals keep their mean.
        weight = points.won + points.lost
        kept = ratio(weight, weight + (self.first_share + self.second_share) / 2)
        return dataclasses.replace(points, won=kept * won, lost=kept * lost)


def multipliers(key: Key[Array, ""], variance: Float[Array, " n"]) -> Float[Array, " n"]:
    """Draw positive numbers with mean 1 and the given variance, or 2 if that is less.

    The square of a shifted normal is close to a gamma variate, and far cheaper.
    """
    noise = 1 - jnp.sqrt(1 - jnp.minimum(variance, 2) / 2)
    normal = _normal(key, variance.shape, variance.dtype)
    return (jnp.sqrt(1 - noise) + jnp.sqrt(noise) * normal) ** 2 + 1e-6


def _normal(key: Key[Array, ""], shape: tuple[int, ...], dtype: jnp.dtype) -> Array:
    return jax.random.normal(key, shape, jnp.float32).astype(dtype)


def as_comparisons(points: PointsList) -> Comparisons:
    """Restate pairings in the form that users' functions take."""
    weight = points.won + points.lost
    outcome = ratio(points.won, weight, 0.5)
    return Comparisons(points.first, points.second, outcome, points.n_items, weight)


def bootstrap(
    key: Key[Array, ""],
    method: Callable[[Comparisons], PyTree],
    data: Comparisons,
    *,
    resamples: int = 1000,
    mesh: Mesh | None = None,
) -> PyTree:
    """Apply a method to resamples of independent games, whose weights are counts.

    Each part of the result gains a first axis of length ``resamples``, which is static.

    Example:
        >>> data = Comparisons(jnp.array([0, 0]), jnp.array([1, 1]), jnp.array([1.0, 0.0]), 2,
        ...                    weight=jnp.array([700.0, 300.0]))
        >>> scores = bootstrap(jax.random.key(0), jaxrank.average_score, data).scores
        >>> round(float(scores[:, 0].mean()), 2)
        0.7
    """
    points = listed(data)
    noise = Noise.of(points, points.won + points.lost)
    void = jnp.where(points.valid, 1, jnp.nan).astype(points.dtype)
    keys = jax.random.split(key, resamples)
    return sweep(
        lambda key: method(as_comparisons(noise.resample(key, points, void))), keys, mesh=mesh
    )
