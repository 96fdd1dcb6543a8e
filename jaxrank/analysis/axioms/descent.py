"""Gradient descent on the margin by which cases keep their axiom."""

import functools
from collections.abc import Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from jaxrank.analysis.axioms.family import Amounts, Family
from jaxrank.analysis.axioms.judge import Findings, Judge
from jaxrank.solvers.arrays import ratio, root

MOST = 200  # the largest amount

_SOFTNESS = 0.02
_STRIDE = 0.5  # of the first step, in the logarithm of the amount that moves most


def descend(
    judge: Judge, family: Family, amounts: Amounts, steps: int
) -> Iterator[tuple[Amounts, Findings]]:
    """Move the logarithms of the amounts that are not 0, and judge the nearest whole numbers."""
    used, position = amounts > 0, np.log(np.maximum(amounts, 1))
    watched = family.watched & ~np.eye(family.parts.shape[-1], dtype=bool)
    for step in range(steps):
        amounts = np.rint(np.exp(position)).astype(int) * used
        findings = judge(family, amounts)
        yield amounts, findings
        before, after = map(
            np.asarray, _slopes(*family.compared(amounts, findings.scores), watched)
        )
        through_method = functools.partial(judge.scorer.gradients, findings.tournaments)
        gradient = amounts * family.pull_back(before, after, through_method)
        # A case with no gradient stays where it is.
        gradient = np.where(np.isfinite(gradient), gradient, 0)
        direction = gradient / abs(gradient).max(1, keepdims=True).clip(1e-12)
        position = (position - _STRIDE * (1 - step / steps) * direction).clip(0, np.log(MOST))


def margin(
    before: Float[Array, " n"], after: Float[Array, " n"], watched: Bool[Array, "n n"]
) -> Float[Array, ""]:
    """Say how far the nearest pair is from being in one order before, and in the other after."""
    ahead, still_ahead = _relative_gaps(before), _relative_gaps(after)
    distances = _SOFTNESS * jnp.logaddexp(-ahead / _SOFTNESS, still_ahead / _SOFTNESS)
    return jnp.min(distances, where=watched, initial=jnp.inf)


def _relative_gaps(scores: Float[Array, " n"]) -> Float[Array, "n n"]:
    # Without the division, the easy way down would be to make every gap small.
    return ratio(scores[:, None] - scores[None, :], root(scores.var()))


_slopes = jax.jit(jax.vmap(jax.grad(margin, (0, 1)), (0, 0, None)))
