"""The power–weakness ratio of Ramanujacharyulu, as DRAPE uses it."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float

from jaxrank.criteria.bracketing import bracketed_shares
from jaxrank.criteria.dominance import Tiered, tiers
from jaxrank.criteria.padding import Padded, presence
from jaxrank.criteria.tournament import Table, TableLike, as_table, rounding
from jaxrank.solvers.arrays import largest, matmul, non_negative
from jaxrank.solvers.contraction import as_fixed_point
from jaxrank.solvers.derivatives import Vector, detached, same_as
from jaxrank.solvers.lanczos import perron_pair
from jaxrank.solvers.loop import Run, Stop, rarely
from jaxrank.solvers.solution import Solution, Status, first_failure

Pair = Float[Array, "2 n"]
Present = Bool[Array, " n"]


@jax.jit
def pwr(
    table: TableLike,
    *,
    tolerance: ArrayLike | None = None,
    max_steps: ArrayLike = 1000,
) -> Solution:
    """Score items by ``(α + L) / (α + L*)``, with ``α = 1/n``.

    ``L``, the power, and ``L*``, the weakness, are the Perron vectors of the table and of its
    transpose, each of length 1. Where dominance makes the table reducible, they are the limits of
    power iteration.

    Example:
        >>> in_order = jnp.triu(jnp.ones((4, 4))) - jnp.eye(4) / 2
        >>> pwr(in_order).scores.round(2).tolist()
        [5.0, 1.0, 1.0, 0.2]
    """
    table, present = as_table(table), presence(table)
    status = first_failure((non_negative(table), Status.INVALID_INPUT))
    stop = Stop.of(table.dtype, tolerance, max_steps)
    run = ratios(table, present, stop.unless(status == Status.OK))
    return Solution.reached(run.value, run, stop, status)


def ratios(table: Table, present: Present, stop: Stop) -> Run:
    """Find the ratios of one table, with derivatives."""

    def first_try() -> Run:
        def skew(q: Vector) -> Vector:
            return jnp.where(present, matmul(table, q) - q.sum() / 2, 0)

        run = perron_pair(skew, present.astype(table.dtype), stop)
        return run._replace(error=jnp.where(complementary(table), run.error, jnp.inf))

    return finish(lambda: table, present, detached(first_try), stop)


def complementary(table: Table) -> Bool[Array, ""]:
    """Say whether each pair's two entries sum to 1, as ``perron_pair`` assumes."""
    return largest(table + table.T - 1) <= rounding(table.dtype)


def finish(table: Callable[[], Table], present: Present, first_try: Run, stop: Stop) -> Run:
    """Go from a try at both Perron vectors to the ratio, with derivatives.

    The table is built only where the try failed or a derivative is taken.
    """
    n = first_try.value.shape[1]
    failed = ~first_try.converged(stop)

    def tier_by_tier() -> tuple[Run, Array, Pair]:
        tier = tiers(Padded(table(), present)) - 1

        def one_side(side: Tiered) -> tuple[Run, Vector]:
            run = bracketed_shares(side, stop)
            return run._replace(value=side.vector(run.value)), run.value

        runs, shares = lax.map(one_side, _sides(table(), tier, present))
        return Run(runs.value, runs.steps.max(), runs.error.max()), tier, shares

    def solve() -> tuple[Run, Array, Pair]:
        vectors = first_try.value / first_try.value.sum(1, keepdims=True)
        spare = 1 / jnp.maximum(jnp.sum(~present, dtype=vectors.dtype), 1)
        shares, one_tier = jnp.where(present[None, :], vectors, spare), jnp.zeros(n, jnp.int32)
        return rarely(failed, tier_by_tier, (first_try._replace(value=vectors), one_tier, shares))

    run, tier, shares = detached(solve)

    def differentiable(side: Tiered, shares: Vector) -> Vector:
        return side.vector(as_fixed_point(side.update, shares, stop))

    vectors = same_as(run.value, jax.vmap(differentiable)(_sides(table(), tier, present), shares))
    alpha = 1 / present.sum(dtype=vectors.dtype)
    power, weakness = alpha + vectors / jnp.linalg.norm(vectors, axis=1, keepdims=True)
    return run._replace(value=power / weakness)


def _sides(table: Table, tier: Array, present: Present) -> Tiered:
    """Stack the problems of the power and of the weakness."""
    tables, orders = jnp.stack([table, table.T]), jnp.stack([tier, tier.max() - tier])
    return jax.vmap(Tiered.of, (0, 0, None))(tables, orders, present)
