"""Counting the places that items take in many rankings, without sorting any.

XLA sorts slowly on a CPU. Comparing every pair is faster, as long as the scores are narrow
integers and the rankings lie along the last axis.
"""

from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from jaxrank.solvers.ranks import places

_COMPARED = 4096  # past this many items, sorting wins after all
_UNROLL = 25

Scores = Float[Array, "n rankings"]


class Places(NamedTuple):
    """Items by ranks, counted so far.

    Attributes:
        strict: the counts from rankings with no ties.
        edges: the rest, as differences along the ranks, so that a tie of any width is two entries.
    """

    strict: Int[Array, "n n"]
    edges: Float[Array, "n n"]

    @classmethod
    def empty(cls, n: int, dtype: DTypeLike) -> Self:
        return cls(jnp.zeros((n, n), jnp.int32), jnp.zeros((n, n), dtype))

    @property
    def counts(self) -> Float[Array, "n n"]:
        tied = jnp.cumsum(self.edges, 1)
        # A true count is at least 1/n; anything well below that is rounding error.
        return self.strict.astype(tied.dtype) + jnp.where(tied > 0.25 / len(tied), tied, 0)

    def add(self, scores: Scores, counted: Bool[Array, " rankings"]) -> tuple["Places", Scores]:
        """Count the marked rankings. Also give each item's share of first place in each."""
        n, item = len(scores), jnp.arange(len(scores), dtype=jnp.int32)[:, None]
        above = _count_above(_coarse(scores))
        strict = counted & (above.sum(0, jnp.int32) == n * (n - 1) // 2)
        tied = counted & ~strict

        def add_ties(_: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
            edges, first = state
            start, end = (bound.T for bound in places(_rounded(scores).T))
            share = jnp.where(tied[None, :], 1 / (end - start).astype(scores.dtype), 0)
            edges = edges.at[item, start].add(share).at[item, end].add(-share, mode="drop")
            return edges, first + jnp.where(start == 0, share, 0)

        first = ((above == 0) & strict[None, :]).astype(scores.dtype)
        # A loop of one turn or none updates in place, which a `cond` does not.
        edges, first = lax.fori_loop(0, tied.any().astype(int), add_ties, (self.edges, first))
        cells = self.strict.ravel().at[item * n + above]
        ones = jnp.broadcast_to(strict[None, :], above.shape).astype(jnp.int32)
        counts = cells.add(ones, mode="promise_in_bounds", wrap_negative_indices=False)
        return Places(counts.reshape(n, n), edges), first


def _coarse(scores: Scores) -> Int[Array, "n rankings"]:
    """Map scores to 32 bits. This may make ties, but never reverses an order."""
    unit = scores * (1 / jnp.abs(scores).max(0, keepdims=True))
    return (unit * 2**30 + 0.3).astype(jnp.int32)


def _rounded(scores: Scores) -> Scores:
    """Drop the last bits, in which items that are the same can differ."""
    kind = jnp.finfo(scores.dtype)
    return lax.reduce_precision(scores, kind.nexp, kind.nmant * 5 // 6 if kind.bits > 32 else 21)


def _count_above(scores: Int[Array, "n rankings"]) -> Int[Array, "n rankings"]:
    if len(scores) > _COMPARED:
        return jax.vmap(places, 1, 1)(scores)[0]

    def compare(above: Array, rivals: Array) -> tuple[Array, None]:
        return sum(((rival[None, :] > scores).astype(jnp.int32) for rival in rivals), above), None

    width = min(_UNROLL, len(scores))
    lowest = jnp.iinfo(jnp.int32).min
    rivals = jnp.pad(scores, ((0, -len(scores) % width), (0, 0)), constant_values=lowest)
    return lax.scan(compare, jnp.zeros_like(scores), rivals.reshape(-1, width, scores.shape[1]))[0]
