"""The density of the Bayesian best–worst model, in coordinates where it is nearly standard normal.

As written the model is a funnel: the larger the concentration, the closer each expert is held to
the group. So each vector of log weights is measured from a Gaussian guess at its conditional
posterior, in that guess's standard deviations. The change of variables is exact; the quality of the
guess bears on speed alone.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.scipy.special import gammaln
from jaxtyping import Array, Float


class Priors(NamedTuple):
    """``γ ~ Gamma(shape, rate)`` and ``w ~ Dirichlet(weights)``."""

    shape: Float[Array, ""]
    rate: Float[Array, ""]
    weights: Float[Array, " n"]


class Parameters(NamedTuple):
    """A point of the model, and the log density that the change of variables adds there."""

    concentration: Float[Array, ""]
    log_weights: Float[Array, " n"]
    departures: Float[Array, "experts n"]  # of experts' log weights from these, up to a shift each
    log_volume: Float[Array, ""]


class Panel(NamedTuple):
    """The answers and priors, with each expert's rough log weights and their information."""

    answers: Float[Array, "2 experts n"]
    priors: Priors
    rough: Float[Array, "experts n"]
    information: Float[Array, "experts n"]

    @classmethod
    def of(cls, answers: Float[Array, "2 experts n"], priors: Priors) -> "Panel":
        # Each vector estimates the log weights. Align the two, and weigh them by their counts.
        best, worst = answers + 0.25
        from_best, from_worst = -jnp.log(best), jnp.log(worst)
        gap = _centred(from_best - from_worst, best * worst / (best + worst))
        rough = from_worst + gap * best / (best + worst)
        return cls(answers, priors, jax.nn.log_softmax(rough), best + worst)

    def scales(self) -> Float[Array, " d"]:
        """Guess the spread of the coordinates: the concentration, the group, then each expert."""
        size = self.rough.size
        scales = jnp.ones(1 + self.rough.shape[1] + size, self.rough.dtype)
        return scales.at[0].set(min(0.5, 3 * size**-0.5))

    def parameters(self, position: Float[Array, " d"]) -> Parameters:
        """Map the sampler's coordinates to the model's."""
        experts, n = self.rough.shape
        x, z_group, z_experts = jnp.split(position, [1, n + 1])

        # Like log γ when γ is small and like √γ when large, where the prior's wall is steep.
        root = jax.nn.softplus(x[0])
        concentration = root**2 * (1 + self.priors.shape) / self.priors.rate
        log_slope = x[0] - root - jnp.log(root)  # of log γ against x

        centre = self.rough.mean(axis=0)
        typical = 1 + concentration * jnp.exp(centre)
        precision = self.priors.weights + experts / (1 / typical + 1 / self.information.mean(0))
        offset, group_volume = _unstandardise(z_group, precision)
        log_weights = _log_normalise(centre + offset)

        alpha = concentration * jnp.exp(log_weights)
        precision = alpha + self.information
        own_share = self.information / precision
        pull = own_share * _centred(self.rough - log_weights, alpha * own_share)
        offsets, experts_volume = _unstandardise(z_experts.reshape(experts, n), precision)
        volume = log_slope + group_volume + experts_volume
        return Parameters(concentration, log_weights, pull + offsets, volume)

    def log_density(self, position: Float[Array, " d"]) -> Float[Array, ""]:
        """The log posterior, up to a constant, arranged so that large terms do not cancel."""
        concentration, log_weights, departures, log_volume = self.parameters(position)
        (best, worst), (shape, rate, prior_weights) = self.answers, self.priors
        weights = jnp.exp(log_weights)
        alpha = concentration * weights

        prior = shape * jnp.log(concentration) - rate * concentration
        prior += (prior_weights * log_weights).sum()

        growth = jnp.expm1(departures)
        log_total = jnp.log1p((weights * growth).sum(axis=1))
        remainders = _log_gamma_remainder(jnp.append(alpha, concentration))
        dirichlet = (alpha * departures).sum(axis=1) - concentration * log_total
        dirichlet += remainders[-1] - remainders[:-1].sum()

        log_inverse_total = jnp.log((1 / (weights * (1 + growth))).sum(axis=1))
        likelihood = ((worst - best) * (log_weights + departures - self.rough)).sum(axis=1)
        likelihood -= worst.sum(axis=1) * log_total
        likelihood -= best.sum(axis=1) * (log_inverse_total - jax.nn.logsumexp(-self.rough, axis=1))
        return prior + (dirichlet + likelihood).sum() + log_volume


def _centred(values: Float[Array, "... n"], weights: Float[Array, "... n"]) -> Array:
    return values - (weights * values).sum(-1, keepdims=True) / weights.sum(-1, keepdims=True)


def _log_normalise(logits: Float[Array, " n"]) -> Float[Array, " n"]:
    return logits - jnp.log(jnp.exp(logits).sum())


def _unstandardise(
    z: Float[Array, "... n"], precision: Float[Array, "... n"]
) -> tuple[Float[Array, "... n"], Float[Array, ""]]:
    """Scale standard coordinates to log weights, and give the log density that this adds.

    That is the Jacobian, and a normal density for the common shift, which the model leaves free.
    """
    root, total = jnp.sqrt(precision), precision.sum(axis=-1)
    gauge = jnp.log(total) - (root * z).sum(axis=-1) ** 2 / total
    return z / root, (gauge - jnp.log(precision).sum(axis=-1)).sum() / 2


def _log_gamma_remainder(x: Array) -> Array:
    """``log Γ(x) - x log x + x``, by Stirling's series where the three terms would cancel."""
    small, large = jnp.minimum(x, 30), jnp.maximum(x, 30)
    series = jnp.log(2 * jnp.pi / large) / 2 + (1 / 12 - 1 / (360 * large**2)) / large
    return jnp.where(x < 30, gammaln(small) - small * jnp.log(small) + small, series)
