"""A preconditioner for long, thin schedules, such as chains and ladders.

A game joins items at the same depth or at neighbouring ones. For ratings that are constant at each
depth, a system that couples only opponents is therefore tridiagonal, and is solved exactly.
"""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array

from jaxrank.pairwise.depths import levels, may_be_long
from jaxrank.pairwise.points import Points
from jaxrank.solvers.derivatives import Map, Vector
from jaxrank.solvers.perron import RoughInverse


def by_layers(schedule: Points) -> RoughInverse | None:
    """Give a way to invert a schedule's systems roughly, unless it is too small to need one."""
    return functools.partial(_inverse, schedule) if may_be_long(schedule) else None


def for_laplacian(schedule: Points, ridge: Vector, free: Array) -> Callable[[], Map] | None:
    """Give ``Operator.coarse`` for ``L + diag(ridge)``, among the items that are ``free``."""
    if not (inverse := by_layers(schedule)):
        return None
    laplacian = schedule.laplacian()
    return lambda: inverse(
        lambda r: laplacian(r) + ridge * r, jnp.where(free, schedule.games + ridge, 0)
    )


def _inverse(schedule: Points, product: Map, diagonal: Vector) -> Map:
    """Items whose diagonal is 0 take no part, nor does whatever follows the items in a vector."""
    n, level = schedule.n_items, levels(schedule)
    inside, depth = (level >= 0) & (diagonal > 0), jnp.arange(n, dtype=jnp.int32)

    def totals(values: Vector) -> Vector:
        return jax.ops.segment_sum(jnp.where(inside, values, 0), level, n)

    # Depths that are three apart do not interact, so three products give every entry.
    def probe(phase: Array) -> Vector:
        return totals(product((inside & (level % 3 == phase)).astype(diagonal.dtype)))

    probes, mass = lax.map(probe, depth[:3]), totals(diagonal)
    below, own, above = (probes[(depth + step) % 3, depth] for step in (-1, 0, 1))
    # Tying down the heaviest depth, and allowing for rounding, keep the matrix from being singular.
    slack = jnp.where(
        depth == jnp.argmax(mass).astype(jnp.int32), 1, 16 * jnp.finfo(mass.dtype).eps
    )
    bands = below.at[0].set(0), jnp.where(mass > 0, own + slack * mass, 1), above.at[-1].set(0)

    def solve(residual: Vector) -> Vector:
        found = lax.linalg.tridiagonal_solve(*bands, totals(residual[:n])[:, None])
        return jnp.pad(jnp.where(inside, found[level, 0], 0), (0, residual.size - n))

    return solve
