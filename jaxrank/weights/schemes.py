"""Sets of plausible weights. Each function gives schemes by criteria, in rows that sum to 1."""

import functools
import itertools
import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int, Key

from jaxrank.solvers.arrays import as_floats, non_negative

Schemes = Float[Array, "schemes criteria"]

MOST_GRID_SCHEMES = 5_000_000


@functools.partial(jax.jit, static_argnames=("count", "criteria"))
def uniform_schemes(key: Key[Array, ""], count: int, criteria: int) -> Schemes:
    """Draw schemes uniformly from the simplex: nothing is known about the weights."""
    return _normalised(jax.random.exponential(key, (count, criteria)))


@functools.partial(jax.jit, static_argnames="count")
def schemes_around(
    key: Key[Array, ""],
    count: int,
    weights: Float[ArrayLike, " criteria"],
    *,
    concentration: ArrayLike = 100.0,
) -> Schemes:
    """Draw schemes from the Dirichlet distribution whose mean is ``weights``.

    A weight ``w`` varies with standard deviation ``sqrt(w (1 - w) / (concentration + 1))``.
    """
    (weights,) = as_floats(weights)
    shape = jnp.asarray(concentration, weights.dtype) * weights / weights.sum()
    draws = jax.random.loggamma(
        key, jnp.where(shape > 0, shape, 1), (count, shape.size), shape.dtype
    )
    schemes = jax.nn.softmax(jnp.where(shape[None, :] > 0, draws, -jnp.inf))
    return jnp.where(non_negative(shape), schemes, jnp.nan)


@functools.partial(jax.jit, static_argnames="count")
def schemes_within(
    key: Key[Array, ""],
    count: int,
    lower: Float[ArrayLike, " criteria"],
    upper: Float[ArrayLike, " criteria"],
) -> Schemes:
    """Draw schemes uniformly from those within bounds. All are NaN if none is.

    Rejection fails when the bounds are tight, so each scheme is the end of its own Gibbs chain,
    which shares out the sum of two weights afresh at each step.
    """
    lower, upper = jnp.broadcast_arrays(*as_floats(lower, upper))
    k, room, slack = lower.size, upper - lower, 16 * jnp.finfo(lower.dtype).eps
    feasible = non_negative(lower) & non_negative(room)
    feasible &= (lower.sum() <= 1 + slack) & (upper.sum() >= 1 - slack)
    start = lower + room * jnp.nan_to_num((1 - lower.sum()) / room.sum()).clip(0, 1)
    # A weight can move far only against one that has as much room.
    usable = jnp.minimum(room, 1 - lower.sum()).clip(0) + slack

    def exchange(weights: Array, step: tuple[Array, Array]) -> tuple[Array, None]:
        (partner_key, share_key), i = jax.random.split(step[0]), step[1] % k
        j = jax.random.choice(partner_key, k, p=usable.at[i].set(0))
        total = weights[i] + weights[j]
        low, high = jnp.maximum(lower[i], total - upper[j]), jnp.minimum(upper[i], total - lower[j])
        mine = low + (high - low) * jax.random.uniform(share_key, (count,), lower.dtype)
        return weights.at[i].set(mine).at[j].set(total - mine), None

    steps = 20 * k if k > 1 else 0
    chains = jnp.broadcast_to(start[:, None], (k, count))
    chains, _ = lax.scan(exchange, chains, (jax.random.split(key, steps), jnp.arange(steps)))
    return jnp.where(feasible, jnp.clip(chains, lower[:, None], upper[:, None]).T, jnp.nan)


@functools.partial(jax.jit, static_argnames=("count", "criteria"))
def ordered_schemes(
    key: Key[Array, ""], count: int, criteria: int, order: Int[ArrayLike, " listed"]
) -> Schemes:
    """Draw schemes uniformly from those in which the criteria in ``order`` fall in importance."""
    schemes, order = uniform_schemes(key, count, criteria), jnp.asarray(order)
    return schemes.at[:, order].set(jnp.sort(schemes[:, order], descending=True))


def grid_size(criteria: int, divisions: int) -> int:
    """Count the schemes of ``grid_schemes``."""
    return math.comb(divisions + criteria - 1, criteria - 1)


def grid_schemes(criteria: int, divisions: int) -> Schemes:
    """List every scheme whose weights are multiples of ``1 / divisions``.

    Example:
        >>> grid_schemes(2, 2).tolist()
        [[0.0, 1.0], [0.5, 0.5], [1.0, 0.0]]
    """
    size = grid_size(criteria, divisions)
    if divisions < 1 or size > MOST_GRID_SCHEMES:
        raise ValueError(f"A grid holds 1 to {MOST_GRID_SCHEMES:,} schemes; this one has {size:,}.")
    places = itertools.combinations_with_replacement(range(divisions + 1), criteria - 1)
    marks = np.fromiter(itertools.chain.from_iterable(places), np.int32).reshape(size, criteria - 1)
    return jnp.asarray(np.diff(marks, prepend=0, append=divisions) / divisions)


@jax.jit
def leave_one_out(weights: Float[ArrayLike, " criteria"]) -> Schemes:
    """Give, in row ``k``, the weights without criterion ``k``.

    Example:
        >>> leave_one_out(jnp.array([1.0, 1.0, 3.0]))[0].tolist()
        [0.0, 0.25, 0.75]
    """
    (weights,) = as_floats(weights)
    return _normalised(jnp.where(jnp.eye(weights.size, dtype=bool), 0, weights[None, :]))


def _normalised(amounts: Schemes) -> Schemes:
    return amounts / amounts.sum(1, keepdims=True)
