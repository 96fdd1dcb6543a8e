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
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Key, PyTree

from jaxrank.analysis.sweeps import sweep
from jaxrank.pairwise.points import Comparisons, Pairings, PointsList, as_points, listed
from jaxrank.solvers.arrays import matmul, ratio


class Noise(NamedTuple):
    """How a resample departs from the data.

    Attributes:
        spread: the variance of each pairing's own multiplier, whose mean is 1.
        first_share, second_share: the pairing's share of all that each of its items played.
        luck: the mean points that are added to each item's wins, and to its losses.
    """

    spread: Pairings
    first_share: Pairings
    second_share: Pairings
    luck: Float[Array, "2 n"]

    @classmethod
    def of(cls, points: PointsList, variance: Pairings) -> Self:
        """Take the variance that each pairing's weight should have."""
        weight, games = points.won + points.lost, points.games
        shares = (ratio(weight, games[side]) for side in (points.first, points.second))
        first_share, second_share = shares
        # What a record lacks altogether gets a whole point, as in Clopper and Pearson's interval.
        luck = jnp.where(jnp.stack([points.wins, points.losses]) > 0, 0.25, 1).astype(points.dtype)
        return cls(ratio(variance, weight**2), first_share, second_share, luck)

    def resample(
        self, key: Key[Array, ""], points: PointsList, factor: Array | float
    ) -> PointsList:
        """Draw a resample. ``factor`` is any further multiplier, such as that of a cluster."""
        own_key, luck_key = jax.random.split(key)
        factor = factor * multipliers(own_key, self.spread)
        # XLA stores a matrix product. Anything elementwise it would compute again for each pairing.
        luck = self.luck * _normal(luck_key, self.luck.shape, points.dtype) ** 2
        good, bad = matmul(jnp.eye(2, dtype=points.dtype), luck)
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


def _pair_by_pair(matrix: Float[ArrayLike, "n n"]) -> Comparisons:
    wins = as_points(matrix).matrix()
    first, second = jnp.indices(wins.shape).reshape(2, -1)
    return Comparisons(first, second, jnp.ones(wins.size, wins.dtype), len(wins), wins.ravel())


def bootstrap(
    key: Key[Array, ""],
    method: Callable[[Comparisons], PyTree],
    data: Comparisons | Float[ArrayLike, "n n"],
    *,
    resamples: int = 1000,
    mesh: Mesh | None = None,
) -> PyTree:
    """Apply a method to resamples of independent games, whose weights are counts.

    The method is given ``Comparisons``, also for a points matrix. Each part of its result gains a
    first axis of length ``resamples``, which is static.

    Example:
        >>> data = Comparisons(jnp.array([0, 0]), jnp.array([1, 1]), jnp.array([1.0, 0.0]), 2,
        ...                    weight=jnp.array([700.0, 300.0]))
        >>> scores = bootstrap(jax.random.key(0), jaxrank.average_score, data).scores
        >>> round(float(scores[:, 0].mean()), 2)
        0.7
    """
    points = listed(data if isinstance(data, Comparisons) else _pair_by_pair(data))
    noise = Noise.of(points, points.won + points.lost)
    void = jnp.where(points.valid, 1, jnp.nan).astype(points.dtype)
    keys = jax.random.split(key, resamples)
    return sweep(
        lambda key: method(as_comparisons(noise.resample(key, points, void))), keys, mesh=mesh
    )
