"""Counting the places that items take in many rankings."""

from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from jaxrank.solvers.ranks import count_above, places

Scores = Float[Array, "rankings n"]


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
        n = scores.shape[1]
        item, above = (
            jnp.arange(n, dtype=jnp.int32)[None, :],
            jax.vmap(count_above)(_coarse(scores)),
        )
        strict = counted & (above.sum(1, jnp.int32) == n * (n - 1) // 2)
        tied = counted & ~strict

        def add_ties(turn: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
            edges, first = state
            # XLA would move work that does not depend on the turn out of the loop.
            start, end = places(_rounded(jnp.where(turn == 0, scores, 0)))
            share = jnp.where(tied[:, None], 1 / (end - start).astype(scores.dtype), 0)
            edges = edges.at[item, start].add(share).at[item, end].add(-share, mode="drop")
            return edges, first + jnp.where(start == 0, share, 0)

        first = ((above == 0) & strict[:, None]).astype(scores.dtype)
        # A loop of one turn or none updates in place, which a `cond` does not.
        edges, first = lax.fori_loop(0, tied.any().astype(int), add_ties, (self.edges, first))
        cells = self.strict.ravel().at[item * n + above]
        ones = jnp.broadcast_to(strict[:, None], above.shape).astype(jnp.int32)
        counts = cells.add(ones, mode="promise_in_bounds", wrap_negative_indices=False)
        return Places(counts.reshape(n, n), edges), first


def _coarse(scores: Scores) -> Int[Array, "rankings n"]:
    """Map scores to 32 bits, which compare faster. This may make ties, but reverses no order."""
    unit = scores * (1 / jnp.abs(scores).max(1, keepdims=True))
    return (unit * 2**30 + 0.3).astype(jnp.int32)


def _rounded(scores: Scores) -> Scores:
    """Drop the last bits, in which items that are the same can differ."""
    kind = jnp.finfo(scores.dtype)
    return lax.reduce_precision(scores, kind.nexp, kind.nmant * 5 // 6 if kind.bits > 32 else 21)
