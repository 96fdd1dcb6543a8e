"""Simulated tournaments, for studying methods where the truth is known.

Each generator takes a key and ``chances``, the row's expected score against the column, and returns
the games in the order played. Sizes are static; ``vmap`` over keys or chances gives a batch.
``ties`` is the chance of a draw between equals. It falls as they differ, and changes no expected
score.
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int, Key

from jaxrank.pairwise.links import Curve
from jaxrank.pairwise.points import Comparisons
from jaxrank.solvers.arrays import as_floats

Chances = Float[ArrayLike, "n n"]
Items = Int[Array, " games"]


def win_chances(strengths: Float[ArrayLike, " n"], link: Curve = jax.nn.sigmoid) -> Array:
    """Give ``link(strengths[i] - strengths[j])``, the chances that the generators take.

    Example:
        >>> win_chances(jnp.log(jnp.array([3.0, 1.0]))).round(2).tolist()
        [[0.5, 0.75], [0.25, 0.5]]
    """
    (strengths,) = as_floats(strengths)
    return link(strengths[:, None] - strengths[None, :])


@functools.partial(jax.jit, static_argnames="cycles")
def round_robin(
    key: Key[Array, ""], chances: Chances, *, cycles: int = 1, ties: ArrayLike = 0.0
) -> Comparisons:
    """Let every pair meet once in each cycle, in rounds where no item plays twice.

    Example:
        >>> round_robin(jax.random.key(0), win_chances(jnp.zeros(4)), cycles=2).outcome.shape
        (12,)
    """
    chances = _checked(chances, cycles=cycles)
    n, (seat_key, luck_key) = len(chances), jax.random.split(key)
    # The circle method: one seat stays, the rest turn. With n odd, the seat that stays is empty.
    turning = n - 1 + n % 2
    turn, table = np.mgrid[:turning, n % 2 : (turning + 1) // 2]
    sides = np.where(table == 0, turning, (turn + table) % turning), (turn - table) % turning
    seats = jax.random.permutation(seat_key, n)
    first, second = (seats[np.tile(side.ravel(), cycles)] for side in sides)
    return _played(luck_key, chances, first, second, ties)


@functools.partial(jax.jit, static_argnames="rounds")
def swiss(
    key: Key[Array, ""], chances: Chances, *, rounds: int, ties: ArrayLike = 0.0
) -> Comparisons:
    """Pair items that have like points, round by round.

    From the top of the standings, each item takes the next that it has met least, so the last
    pairs of a round may be rematches. With an odd number, the lowest of those with the fewest byes
    sits out, and gets no point.
    """
    chances = _checked(chances, rounds=rounds)
    n = len(chances)

    def play_round(state: tuple[Array, Array], luck: Array) -> tuple[tuple, tuple]:
        points, met = state
        standing = points + luck[0] / 4  # lots order those who are level
        free = jnp.ones(n, bool)
        if n % 2:
            free = free.at[jnp.argmin(standing - (rounds + 1) * met.sum(1))].set(False)

        def pair(free: Array, _: None) -> tuple[Array, tuple[Array, Array]]:
            first = jnp.argmax(jnp.where(free, standing, -jnp.inf))
            free = free.at[first].set(False)
            second = jnp.argmax(jnp.where(free, standing - (rounds + 1) * met[first], -jnp.inf))
            return free.at[second].set(False), (first, second)

        _, (first, second) = lax.scan(pair, free, length=n // 2)
        outcome = _outcome(chances[first, second], luck[1, : n // 2], ties)
        points = points.at[first].add(outcome).at[second].add(1 - outcome)
        met = met.at[first, second].add(1).at[second, first].add(1)
        return (points, met), (first, second, outcome)

    start = jnp.zeros(n, chances.dtype), jnp.zeros_like(chances)
    _, games = lax.scan(play_round, start, jax.random.uniform(key, (rounds, 2, n), chances.dtype))
    first, second, outcome = (column.ravel() for column in games)
    return Comparisons(first, second, outcome, n)


@jax.jit
def knockout(key: Key[Array, ""], chances: Chances) -> Comparisons:
    """Play an unseeded cup of ``n - 1`` games, with no draws. Any byes are in the first round."""
    chances = _checked(chances)
    n, (seat_key, luck_key) = len(chances), jax.random.split(key)

    def play(queue: Array, turn: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array, Array]]:
        """The two at the front meet, and the winner goes to the back of those still in."""
        game, luck = turn
        first, second = queue[2 * game], queue[2 * game + 1]
        outcome = _outcome(chances[first, second], luck, 0)
        queue = queue.at[n + game].set(jnp.where(outcome == 1, first, second))
        return queue, (first, second, outcome)

    queue = jnp.pad(jax.random.permutation(seat_key, n), (0, n - 1))
    luck = jax.random.uniform(luck_key, (n - 1,), chances.dtype)
    _, (first, second, outcome) = lax.scan(play, queue, (jnp.arange(n - 1), luck))
    return Comparisons(first, second, outcome, n)


@functools.partial(jax.jit, static_argnames="games")
def random_pairs(
    key: Key[Array, ""], chances: Chances, *, games: int, ties: ArrayLike = 0.0
) -> Comparisons:
    """Draw each game's pair uniformly. With few games, some items may not be linked."""
    chances = _checked(chances, games=games)
    n, (pair_key, luck_key) = len(chances), jax.random.split(key)
    first, offset = jnp.divmod(jax.random.randint(pair_key, (games,), 0, n * (n - 1)), n - 1)
    return _played(luck_key, chances, first, (first + offset + 1) % n, ties)


@functools.partial(jax.jit, static_argnames="games")
def arena(
    key: Key[Array, ""],
    chances: Chances,
    *,
    games: int,
    skew: ArrayLike = 1.0,
    focus: ArrayLike = 2.0,
    ties: ArrayLike = 0.0,
) -> Comparisons:
    """Favour popular items and close contests, as an arena of models does.

    A pair's odds of being drawn are the product of its two popularities and ``(4p(1 - p))**focus``.
    Popularity is log-normal, with ``skew`` as its σ, and unrelated to strength. The first ``n - 1``
    games each bring in a new item against an earlier one, so that all are linked.
    """
    chances = _checked(chances, games=games)
    n, keys = len(chances), jax.random.split(key, 5)
    popularity = jnp.exp(skew * jax.random.normal(keys[0], (n,), chances.dtype))
    closeness = jnp.maximum(4 * chances * (1 - chances), 1e-6) ** focus
    odds = jnp.where(jnp.eye(n, dtype=bool), 0, jnp.outer(popularity, popularity) * closeness)
    drawn = jnp.divmod(jax.random.choice(keys[1], n * n, (games,), p=odds.ravel() / odds.sum()), n)

    arrivals = jax.random.permutation(keys[2], n)
    debuts = arrivals[1:], arrivals[jax.random.randint(keys[3], (n - 1,), 0, jnp.arange(1, n))]
    first, second = (jnp.concatenate(side)[:games] for side in zip(debuts, drawn, strict=True))
    return _played(keys[4], chances, first, second, ties)


def _checked(chances: Chances, **counts: int) -> Float[Array, "n n"]:
    (chances,) = as_floats(chances)
    if chances.ndim != 2 or chances.shape[0] != chances.shape[1] or len(chances) < 2:
        raise ValueError(f"chances must be square, for 2 items or more; got {chances.shape}.")
    for name, count in counts.items():
        if count < 1:
            raise ValueError(f"{name} must be at least 1; got {count}.")
    return chances


def _played(
    key: Key[Array, ""], chances: Array, first: Items, second: Items, ties: ArrayLike
) -> Comparisons:
    luck = jax.random.uniform(key, first.shape, chances.dtype)
    return Comparisons(first, second, _outcome(chances[first, second], luck, ties), len(chances))


def _outcome(chance: Array, luck: Array, ties: ArrayLike) -> Array:
    """Decide games by uniform draws. A value outside [0, 1] gives NaN, which no method accepts."""
    ties = jnp.asarray(ties, chance.dtype)
    band = ties * jnp.minimum(chance, 1 - chance)
    outcome = jnp.where(luck < chance - band, 1, jnp.where(luck < chance + band, 0.5, 0))
    valid = (chance >= 0) & (chance <= 1) & (ties >= 0) & (ties <= 1)
    return jnp.where(valid, outcome, jnp.nan).astype(chance.dtype)
