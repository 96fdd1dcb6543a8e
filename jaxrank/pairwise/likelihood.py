"""Maximum likelihood ratings: Bradley–Terry and its relatives."""

import dataclasses
import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float

from jaxrank.pairwise.links import Curve
from jaxrank.pairwise.model import Model
from jaxrank.pairwise.points import Results
from jaxrank.pairwise.reach import two_way_status
from jaxrank.solvers.arrays import largest, matmul, ratio
from jaxrank.solvers.derivatives import Vector, detached
from jaxrank.solvers.descent import minimum
from jaxrank.solvers.linear import inverse_times
from jaxrank.solvers.loop import Stop, iterate
from jaxrank.solvers.solution import Solution, Status, first_failure


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Fit(Solution):
    """A ``Solution`` with the other parameters of a likelihood.

    Attributes:
        coefficients: what a unit of each covariate adds to first's side of the gap.
        tie_parameter: Davidson's ν or Rao and Kupper's θ; None when ties count as halves.
        log_loss: the negative log likelihood of the results, per game.
    """

    coefficients: Float[Array, "... k"]
    log_loss: Float[Array, "..."]
    tie_parameter: Float[Array, "..."] | None = None


@functools.partial(jax.jit, static_argnames=("link", "ties", "optimizer"))
def bradley_terry(
    data: Results,
    *,
    link: str | Curve = "logistic",
    prior: ArrayLike = 0.0,
    ties: str = "half",
    covariates: Float[ArrayLike, "rows k"] | None = None,
    optimizer: optax.GradientTransformation | None = None,
    tolerance: ArrayLike | None = None,
    max_steps: ArrayLike | None = None,
) -> Fit:
    """Rate items by maximising ``sum A[i, j] * log F(r[i] - r[j])``.

    Args:
        data: a ``Comparisons`` or a points matrix.
        link: ``F``: "logistic", "normal" (Thurstone), or an increasing function. Static.
        prior: draws against an opponent rated 0 to add to every item's record, or to each. That
            opponent then sets the zero of the scale; without it the ratings have mean 0.
        ties: "half" a win each, "davidson" or "rao-kupper". Static.
        covariates: a row per comparison, whose weighted sum adds to first's side of the gap. A
            column of ones fits a home advantage.
        optimizer: any optax optimiser, in place of Newton's method. Static: build it once.
        tolerance, max_steps: when to stop.

    Example:
        >>> bradley_terry(jnp.array([[0.0, 3.0], [1.0, 0.0]])).scores.round(3).tolist()
        [0.549, -0.549]
    """
    model = Model.of(data, link, prior, ties, covariates)
    return maximise(model, optimizer, tolerance, max_steps).fit


@functools.partial(jax.jit, static_argnames=("link", "ties"))
def bradley_terry_covariance(
    data: Results,
    *,
    link: str | Curve = "logistic",
    prior: ArrayLike = 0.0,
    ties: str = "half",
    covariates: Float[ArrayLike, "rows k"] | None = None,
) -> Float[Array, "parameters parameters"]:
    """Give the covariance of ``bradley_terry``'s estimates, from the observed information.

    Rows and columns are the scores, the coefficients, then any tie parameter. All are NaN where
    the fit fails.

    Example:
        >>> covariance = bradley_terry_covariance(jnp.array([[0.0, 7.0], [3.0, 0.0]]))
        >>> gap = jnp.array([1.0, -1.0])
        >>> round(float(gap @ covariance @ gap) ** 0.5, 4)
        0.6901
    """
    model = Model.of(data, link, prior, ties, covariates)
    fit, parameters, _ = maximise(model)
    report = jax.vmap(jax.linearize(lambda p: estimates(model, p), parameters)[1], out_axes=1)
    return report(report(inverse_information(model, parameters))) * jnp.where(fit.ok, 1, jnp.nan)


class Maximum(NamedTuple):
    """A fit, its parameters in the model's own terms, and which shared ones the data pin down."""

    fit: Fit
    parameters: Vector
    identified: Bool[Array, " shared"]


def maximise(
    model: Model,
    optimizer: optax.GradientTransformation | None = None,
    tolerance: ArrayLike | None = None,
    max_steps: ArrayLike | None = None,
) -> Maximum:
    """Fit a model."""
    points = model.points
    status = two_way_status(points, model.anchored)
    if max_steps is None:
        max_steps = 100 if optimizer is None else 20_000
    stop = Stop.of(points.dtype, tolerance, max_steps).unless(status == Status.OK)

    start = jnp.where(model.free, 0, model.held)
    scale = (
        jnp.ones_like(start).at[: points.n_items].set((points.games + model.prior) / model.total)
    )
    scale = jnp.where(model.free & (scale > 0), scale / 4, 1)
    run = minimum(
        model.loss, lambda p: model.curvature(p).operator(), scale, start, stop, optimizer
    )
    pinned = detached(lambda: identified(model, run.value))
    status = first_failure((status == Status.OK, status), (pinned.all(), Status.UNIDENTIFIED))

    ratings, coefficients, tie = model.split(estimates(model, run.value))
    surprise = model.surprise(model.gaps(run.value), model.split(run.value)[2])
    others = {"tie_parameter": tie[0]} if tie.size else {}
    log_loss = ratio(surprise.sum(), jnp.sum(points.won + points.lost))
    fit = Fit.reached(
        ratings, run, stop, status, coefficients=coefficients, log_loss=log_loss, **others
    )
    return Maximum(fit, run.value, pinned)


def refit(model: Model, start: Vector, inverse: Float[Array, "parameters parameters"]) -> Vector:
    """Go from the maximum for similar data to this model's, by that one's inverse information.

    The result is right to a small share of a standard error, or else NaN. It has no derivatives.
    """
    errors = jnp.sqrt(jnp.diagonal(inverse))

    def step(parameters: Vector, _: Array) -> tuple[Vector, Array]:
        move = model.total * matmul(inverse, jax.grad(model.loss)(parameters))
        return parameters - move, largest(ratio(move, errors))

    stop = Stop.of(start.dtype, 0.01, 15)
    run = iterate(step, jnp.where(model.free, start, model.held), stop, lockstep=True)
    return jnp.where(run.converged(stop), run.value, jnp.nan)


def estimates(model: Model, parameters: Vector) -> Vector:
    """Restate the model's parameters as users see them."""
    ratings, coefficients, tie = model.split(parameters)
    ratings = jnp.where(model.anchored.any(), ratings, model.points.centred(ratings))
    tie = model.ties.published(tie) if model.ties else tie
    return jnp.concatenate([ratings, coefficients / model.units, tie])


def inverse_information(model: Model, parameters: Vector) -> Float[Array, "parameters parameters"]:
    """Give the covariance of the model's own parameters. Held ones have none."""
    inverse = jnp.linalg.inv(model.curvature(parameters).matrix()) / model.total
    return jnp.where(model.free[:, None] & model.free[None, :], inverse, 0)


def identified(model: Model, parameters: Vector) -> Bool[Array, " shared"]:
    """Say of each coefficient and tie parameter whether the data pin it down.

    One that repeats others, or that grows without bound, has next to no curvature of its own.
    """
    n, size = model.points.n_items, parameters.size
    if size == n:
        return jnp.ones(0, bool)
    operator = model.curvature(parameters).operator()
    accuracy = float(jnp.finfo(parameters.dtype).eps) ** 0.5

    def variance(index: Array) -> Array:
        unit = jax.nn.one_hot(index, size, dtype=parameters.dtype)
        return inverse_times(operator, unit, accuracy)[index]

    variances = lax.map(variance, jnp.arange(n, size))
    return (variances > 0) & (variances < 10 / accuracy)
