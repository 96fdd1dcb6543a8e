"""The likelihood of pairwise results: its value and its curvature.

Parameters are one vector: the ratings, a coefficient per covariate, then any tie parameter.
"""

import dataclasses
from typing import Self

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float

from jaxrank.pairwise.curvature import Curvature, covariate_rows
from jaxrank.pairwise.links import Curve, Sides, as_link
from jaxrank.pairwise.points import (
    Comparisons,
    Pairings,
    Points,
    PointsList,
    Results,
    as_points,
    listed,
)
from jaxrank.pairwise.ties import TIE_MODELS, TieModel
from jaxrank.solvers.arrays import in_blocks, matmul, one_each, ratio
from jaxrank.solvers.derivatives import Vector


@dataclasses.dataclass(frozen=True)
class Model:
    """A likelihood, with the data that it is fitted to.

    Attributes:
        points: the results.
        covariates: what adds to each pairing's gap.
        units: each covariate's root mean square. A parameter is a coefficient times this, so that
            one tolerance suits them all.
        prior: each item's added draws against an opponent rated 0.
        held: the parameters that are not fitted, with NaN for those that are.
        gauge: where nothing else sets the ratings' zero, the loss adds ``(gauge @ r)² / 2``.
        total: the number of games, by which the loss is divided.
    """

    points: Points
    covariates: Float[Array, "*pairings k"]
    units: Float[Array, " k"]
    prior: Vector
    held: Float[Array, " parameters"]
    gauge: Vector
    total: Float[Array, ""]
    log_scores: Sides
    ties: TieModel | None

    @classmethod
    def of(
        cls,
        data: Results,
        link: str | Curve,
        prior: ArrayLike,
        ties: str,
        covariates: Float[ArrayLike, "rows k"] | None,
        held: Float[ArrayLike, " parameters"] | None = None,
    ) -> Self:
        """Check the options of ``bradley_terry`` and set up its model."""
        log_scores = as_link(link).log_scores
        if log_scores is None:
            raise ValueError(f"The {link} link serves recursive performance only.")
        if ties != "half" and (ties not in TIE_MODELS or link != "logistic"):
            raise ValueError(f'ties must be "half" or, if logistic, one of {list(TIE_MODELS)}.')
        if ties == "half" and covariates is None:
            points = as_points(data)
        elif isinstance(data, Comparisons | PointsList):
            points = listed(data)
        else:
            raise ValueError("Tie models and covariates need Comparisons, not a points matrix.")

        points, prior = points.with_option(prior, "prior")
        n, dtype, played = points.n_items, points.dtype, points.won + points.lost
        covariates, units = _with_units(covariates, played, clean=isinstance(data, PointsList))
        size = n + units.size + (ties != "half")
        held = one_each(jnp.nan if held is None else held, size, dtype, "held")
        held = held.at[:n].set(jnp.where(points.present, held[:n], 0))
        held = held.at[n : n + units.size].multiply(units)
        points = points.provided(jnp.isfinite(units).all())

        total = lax.stop_gradient(played.sum() + prior.sum())
        total = jnp.where(total > 0, total, 1)
        anchored = points.present & ((prior > 0) | ~jnp.isnan(held[:n]))
        games = lax.stop_gradient(points.games)
        gauge = jnp.where(anchored.any(), 0, ratio(games, games.sum(), points.ones) / 2)
        tie_model = TIE_MODELS.get(ties)
        return cls(points, covariates, units, prior, held, gauge, total, log_scores, tie_model)

    @property
    def free(self) -> Bool[Array, " parameters"]:
        return jnp.isnan(self.held)

    @property
    def anchored(self) -> Bool[Array, " n"]:
        """The items whose rating is tied to the zero of the scale."""
        return self.points.present & ((self.prior > 0) | ~self.free[: self.points.n_items])

    @property
    def stretch(self) -> Float[Array, " parameters"]:
        """What turns parameters in the covariates' own units into the model's."""
        n = self.points.n_items
        return jnp.ones_like(self.held).at[n : n + self.units.size].set(self.units)

    def split(self, parameters: Vector) -> tuple[Vector, Vector, Vector]:
        """Give the ratings, the coefficients, and the tie parameter as a vector of one or none."""
        n, k = self.points.n_items, self.units.size
        return parameters[:n], parameters[n : n + k], parameters[n + k :]

    def gaps(self, parameters: Vector) -> Pairings:
        ratings, coefficients, _ = self.split(parameters)
        gaps = self.points.gaps(ratings)
        if not coefficients.size:
            return gaps
        return gaps + matmul(self.covariates, coefficients / self.units)

    def surprise(self, gaps: Pairings, tie: Vector) -> Pairings:
        """Give each pairing's negative log likelihood."""
        won, lost = self.points.won, self.points.lost
        if self.ties is None:
            win, loss = self.log_scores(gaps)
            return -won * win - lost * loss
        win, draw, loss = self.ties.log_chances(gaps, tie[0])
        shared = jnp.minimum(won, lost)
        return -(won - shared) * win - 2 * shared * draw - (lost - shared) * loss

    def _prior_surprise(self, ratings: Vector) -> Vector:
        return -self.prior / 2 * jnp.add(*self.log_scores(ratings))

    def loss(self, parameters: Vector) -> Float[Array, ""]:
        """Give the negative log likelihood per game, with one minimum."""
        settled = jnp.where(self.free, parameters, self.held)
        ratings, _, tie = self.split(settled)
        surprise = (
            self.surprise(self.gaps(settled), tie).sum() + self._prior_surprise(ratings).sum()
        )
        ties_down = jnp.sum((parameters - settled) ** 2) + matmul(self.gauge, ratings) ** 2
        return surprise / self.total + ties_down / 2

    def curvature(self, parameters: Vector) -> Curvature:
        """Give the Hessian of ``loss``, in time that grows with the number of pairings."""
        ratings, _, tie = self.split(parameters)
        gaps = self.gaps(parameters)
        slopes = jax.grad(lambda gaps, tie: self.surprise(gaps, tie).sum() / self.total, (0, 1))

        def bend(of_gaps: Pairings, of_tie: Vector) -> tuple[Pairings, Vector]:
            return jax.jvp(slopes, (gaps, tie), (of_gaps, of_tie))[1]

        # A pairing's slope depends on its own gap alone, so one product gives every second
        # derivative.
        weights, _ = bend(jnp.ones_like(gaps), jnp.zeros_like(tie))
        border = jnp.zeros((0, parameters.size), gaps.dtype)
        if parameters.size > ratings.size:
            assert isinstance(self.points, PointsList)
            border = covariate_rows(self.points, weights, self.covariates)
            if tie.size:
                with_tie, own = bend(jnp.zeros_like(gaps), jnp.ones_like(tie))
                with_rest = self.points.net(with_tie)
                with_covariates = matmul(with_tie, self.covariates)
                last = jnp.concatenate([with_rest, with_covariates, own])
                border = jnp.vstack([jnp.column_stack([border, with_covariates]), last])
            border /= jnp.outer(self.stretch[ratings.size :], self.stretch)

        prior_slopes = jax.grad(lambda ratings: self._prior_surprise(ratings).sum() / self.total)
        _, ridge = jax.jvp(prior_slopes, (ratings,), (jnp.ones_like(ratings),))
        schedule = self.points.weighted(weights).compact()
        return Curvature(schedule, ridge, self.gauge, border, self.free)


def _with_units(
    covariates: ArrayLike | None, played: Pairings, clean: bool
) -> tuple[Array, Vector]:
    """Give the covariates as a matrix, and the root mean square of each.

    Unless they are known to be ``clean``, rows of padding may hold anything.
    """
    if covariates is None:
        return jnp.zeros((*played.shape, 0), played.dtype), jnp.zeros(0, played.dtype)
    columns = jnp.asarray(covariates, played.dtype)
    if columns.ndim not in (1, 2) or len(columns) != played.size:
        raise ValueError(f"covariates must have shape ({played.size}, k), not {columns.shape}.")
    columns = columns[:, None] if columns.ndim == 1 else columns
    if not clean:
        columns = jnp.where((played[:, None] == 0) & ~jnp.isfinite(columns), 0, columns)
    squares = jnp.zeros(columns.shape[1], played.dtype)
    squares = in_blocks(
        lambda total, weight, block: total + matmul(weight, block**2),
        squares,
        *lax.stop_gradient((played, columns)),
    )
    units = jnp.sqrt(ratio(squares, lax.stop_gradient(played.sum())))
    return columns, jnp.where(units == 0, 1, units)
