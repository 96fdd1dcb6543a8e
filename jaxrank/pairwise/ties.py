"""Models of a game's outcome, given the gap in rating."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxrank.pairwise.links import log_sigmoids


class TieModel(NamedTuple):
    """A model with a third outcome. Its one parameter is fitted on an unbounded scale.

    Attributes:
        log_chances: from the gap and the parameter to the log chances of a win, a tie and a loss.
        published: from the parameter to its usual form.
        symbol: the name of that form.
    """

    log_chances: Callable[[Array, Array], tuple[Array, Array, Array]]
    published: Callable[[Array], Array]
    symbol: str


def _davidson(gap: Array, log_nu: Array) -> tuple[Array, Array, Array]:
    """A win, a tie and a loss are in proportion to ``πi``, ``ν √(πi πj)`` and ``πj``."""
    win, loss = log_sigmoids(gap)
    tie, decisive = log_sigmoids(log_nu + (win + loss) / 2)
    return decisive + win, tie, decisive + loss


def _rao_kupper(gap: Array, log_excess: Array) -> tuple[Array, Array, Array]:
    """A win has the chance ``πi / (πi + θ πj)``, where ``θ² = 1 + exp(log_excess)``."""
    log_theta = jax.nn.softplus(log_excess) / 2
    win, loss = log_sigmoids(gap - log_theta)[0], log_sigmoids(gap + log_theta)[1]
    return win, log_excess + win + loss, loss


TIE_MODELS = {
    "davidson": TieModel(_davidson, jnp.exp, "nu"),
    "rao-kupper": TieModel(
        _rao_kupper, lambda log_excess: jnp.sqrt(1 + jnp.exp(log_excess)), "theta"
    ),
}
