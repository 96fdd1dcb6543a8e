"""Links: the maps from a gap in rating to an expected score."""

import math
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy import special
from jaxtyping import Array

from jaxrank.solvers.derivatives import detached, implicit

Curve = Callable[[Array], Array]
Pair = tuple[Array, Array]
Sides = Callable[[Array], Pair]

ELO_POINTS = 400 / math.log(10)  # to a unit of log odds
ELO_DEVIATION = 200 * math.sqrt(2)  # of the gap between two players' form, in the normal model


class Link(NamedTuple):
    """An increasing function ``F``, in the two forms that methods use.

    Attributes:
        log_scores: ``log F(±gap)``, or None if ``F`` is not smooth enough for a likelihood.
        gap: ``F⁻¹(score)``.
    """

    log_scores: Sides | None
    gap: Curve


@jax.custom_jvp
def log_sigmoids(x: Array) -> Pair:
    """Give ``log(sigmoid(±x))``. They share an exponential, and their derivatives do not cancel."""
    shared = jnp.log1p(jnp.exp(-jnp.abs(x)))
    return jnp.where(x > 0, -shared, x - shared), jnp.where(x > 0, -x - shared, -shared)


@log_sigmoids.defjvp
def _(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Pair, Pair]:
    (up, down), (tangent,) = _sigmoids(*primals), tangents
    return log_sigmoids(*primals), (tangent * down, -tangent * up)


@jax.custom_jvp
def _sigmoids(x: Array) -> Pair:
    odds = jnp.exp(-jnp.abs(x))
    larger = 1 / (1 + odds)
    return jnp.where(x > 0, 1, odds) * larger, jnp.where(x > 0, odds, 1) * larger


@_sigmoids.defjvp
def _(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Pair, Pair]:
    up, down = _sigmoids(*primals)
    change = tangents[0] * (up * down)
    return (up, down), (change, -change)


def _both_ways(log_score: Curve) -> Sides:
    return lambda gap: (log_score(gap), log_score(-gap))


# FIDE's rating differences for a score of 50%, 51%, ... 100%.
_FIDE = (
    *(0, 7, 14, 21, 29, 36, 43, 50, 57, 65, 72, 80, 87, 95, 102, 110, 117, 125, 133, 141, 149),
    *(158, 166, 175, 184, 193, 202, 211, 220, 230, 240, 251, 262, 273, 284, 296, 309, 322, 336),
    *(351, 366, 383, 401, 422, 444, 470, 501, 538, 589, 677, 800),
)


def _fide_gap(score: Array) -> Array:
    # Halves round up, also those that the division left a hair short.
    slack = 400 * float(jnp.finfo(score.dtype).eps)
    lead = jnp.floor(100 * score + 0.5 + slack).astype(jnp.int32) - 50
    return (jnp.sign(lead) * jnp.array(_FIDE, jnp.int32)[jnp.abs(lead)]).astype(score.dtype)


LINKS = {
    "logistic": Link(log_sigmoids, special.logit),
    "normal": Link(_both_ways(special.log_ndtr), special.ndtri),
    "fide": Link(None, _fide_gap),
}


def as_link(link: str | Curve) -> Link:
    """Take a link's name, or any increasing elementwise function into (0, 1)."""
    if not isinstance(link, str):
        return Link(_both_ways(lambda gap: jnp.log(link(gap))), lambda score: _invert(link, score))
    if link not in LINKS:
        raise ValueError(f"link must be a function or one of {list(LINKS)}; got {link!r}.")
    return LINKS[link]


def _invert(curve: Curve, score: Array) -> Array:
    """Bisect on ``asinh(gap)``, which spans every scale. Scores out of reach give NaN."""

    def halve(_: Array, bracket: tuple[Array, Array]) -> tuple[Array, Array]:
        low, high = bracket
        middle = (low + high) / 2
        short = curve(jnp.sinh(middle)) < score
        return jnp.where(short, middle, low), jnp.where(short, high, middle)

    reach = jnp.full_like(score, 20)
    low, high = detached(lambda: lax.fori_loop(0, 64, halve, (-reach, reach)))
    found = (low > -reach) & (high < reach) & (score > 0) & (score < 1)
    return implicit(
        lambda gap: curve(gap) - score,
        jnp.where(found, jnp.sinh(high), jnp.nan),
        lambda slope, b: b / slope(jnp.ones_like(b)),
        symmetric=True,
    )
