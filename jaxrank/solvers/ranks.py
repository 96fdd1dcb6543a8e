"""From scores to ranks, hard and soft."""

import functools

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int

from jaxrank.solvers.arrays import as_floats

_COUNTED = 1024  # up to this many items, comparing every pair beats XLA's sort


@jax.jit
def to_ranks(
    scores: Float[ArrayLike, "... n"], *, temperature: ArrayLike | None = None
) -> Float[Array, "... n"]:
    """Rank along the last axis: 1 is the highest score, and tied items average their places.

    With a ``temperature``, in the units of the scores, the rank of ``i`` is the differentiable
    ``½ + sum_j sigmoid((scores[j] - scores[i]) / temperature)``. One NaN voids its whole ranking.

    Example:
        >>> to_ranks(jnp.array([0.2, 0.9, 0.2])).tolist()
        [2.5, 1.0, 2.5]
    """
    (scores,) = as_floats(scores)
    if temperature is not None:
        gaps = scores[..., None, :] - scores[..., :, None]
        return 0.5 + jax.nn.sigmoid(gaps / jnp.asarray(temperature, scores.dtype)).sum(-1)
    above, level_or_above = places(scores)
    ranks = (above + level_or_above + 1).astype(scores.dtype) / 2
    return jnp.where(jnp.isnan(scores).any(-1, keepdims=True), jnp.nan, ranks)


@functools.partial(jnp.vectorize, signature="(n)->(n),(n)")
def places(scores: Float[Array, " n"]) -> tuple[Int[Array, " n"], Int[Array, " n"]]:
    """Count for each item those that score higher, and those that score at least as high."""
    if scores.size <= _COUNTED:
        others = scores[:, None]
        return (others > scores).sum(0, jnp.int32), (others >= scores).sum(0, jnp.int32)
    order = jnp.sort(-scores)
    return jnp.searchsorted(order, -scores, "left"), jnp.searchsorted(order, -scores, "right")
