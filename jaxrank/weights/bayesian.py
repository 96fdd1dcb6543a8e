"""The Bayesian best–worst method of Mohammadi and Rezaei."""

import dataclasses
import functools

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from jaxrank.solvers.solution import Outcome, Status, first_failure, void_unless_ok
from jaxrank.weights.answers import as_answers
from jaxrank.weights.diagnostics import effective_sample_size, have_mixed, split_r_hat
from jaxrank.weights.hamiltonian import sample
from jaxrank.weights.panel import Panel, Parameters, Priors


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Posterior(Outcome):
    """A group's weights. Unless ``ok``, all is NaN but the three diagnostics.

    Attributes:
        weights: draws of the group's weights.
        concentration: draws of ``γ``, which is large when the experts agree.
        expert_weights: the posterior mean of each expert's own weights.
        sensitivity: if asked for, ``[v, k, e, j]`` is the derivative of ``mean[k]`` with respect
            to expert e's answer on criterion j, in ``best_to_others`` (v = 0) or
            ``others_to_worst`` (v = 1).
        r_hat: split R-hat of each weight, and last of ``log γ``.
        ess: the effective sample size of the same.
        divergences: how many trajectories diverged after warm-up.
    """

    weights: Float[Array, "... chains draws n"]
    concentration: Float[Array, "... chains draws"]
    expert_weights: Float[Array, "... experts n"]
    sensitivity: Float[Array, "... 2 n experts n"] | None
    r_hat: Float[Array, "... n+1"]
    ess: Float[Array, "... n+1"]
    divergences: Int[Array, "..."]

    @property
    def mean(self) -> Float[Array, "... n"]:
        """The group's weights: the mean of the draws."""
        return self.weights.mean(axis=(-3, -2))

    @property
    def credal(self) -> Float[Array, "... n n"]:
        """The credal ranking of the group's weights."""
        return credal_ranking(self.weights)


@jax.jit
def credal_ranking(weights: Float[Array, "... chains draws n"]) -> Float[Array, "... n n"]:
    """Give the share of draws in which ``w[i] > w[j]``; NaN where the draws are.

    Example:
        >>> credal_ranking(jnp.array([[[0.7, 0.3], [0.6, 0.4], [0.8, 0.2], [0.1, 0.9]]])).tolist()
        [[0.0, 0.75], [0.25, 0.0]]
    """

    def row(weight: Float[Array, "... chains draws"]) -> Float[Array, "... n"]:
        return jnp.heaviside(weight[..., None] - weights, 0).mean(axis=(-3, -2))

    return jnp.moveaxis(jax.lax.map(row, jnp.moveaxis(weights, -1, 0)), 0, -2)


@functools.partial(jax.jit, static_argnames=("draws", "chains", "warmup", "sensitivity"))
def bayesian_bwm(
    key: PRNGKeyArray,
    best_to_others: Float[ArrayLike, "experts n"],
    others_to_worst: Float[ArrayLike, "experts n"],
    *,
    draws: int | None = None,
    chains: int = 4,
    warmup: int = 500,
    concentration_shape: ArrayLike = 0.01,
    concentration_rate: ArrayLike = 0.01,
    weight_prior: ArrayLike = 1.0,
    sensitivity: bool = False,
    expert_mask: Bool[ArrayLike, " experts"] | None = None,
    criterion_mask: Bool[ArrayLike, " n"] | None = None,
) -> Posterior:
    """Draw a group's weights from their posterior, given each expert's answers.

    ::

        others_to_worst[e] ~ Multinomial(w[e])
        best_to_others[e]  ~ Multinomial(1 / w[e], normalised)
        w[e] ~ Dirichlet(γ w)
        γ    ~ Gamma(concentration_shape, concentration_rate)
        w    ~ Dirichlet(weight_prior)

    Answers are counts, so any that are not negative will do. ``weight_prior`` is one number, or
    one per criterion. ``draws`` and ``warmup`` are per chain. A larger panel has a narrower
    posterior, so by default ``draws`` is ``45000 // experts``, held between 500 and 10,000.

    Experts and criteria that a mask marks False are padding, which lets panels of different sizes
    share a program. Their answers are ignored, their weights are 0 and their diagnostics NaN.

    No derivative passes through the sampler. ``sensitivity=True`` estimates that of the mean
    weights, as their posterior covariance with the derivative of the log likelihood.

    Example:
        >>> best_to_others = jnp.array([[1, 3, 8], [1, 2, 6], [2, 1, 7]])
        >>> others_to_worst = jnp.array([[8, 3, 1], [6, 4, 1], [4, 7, 1]])
        >>> posterior = bayesian_bwm(jax.random.key(0), best_to_others, others_to_worst)
        >>> [round(weight, 1) for weight in posterior.mean.tolist()]
        [0.5, 0.4, 0.1]
    """
    answers = as_answers(best_to_others, others_to_worst, "experts", "criteria")
    _, experts, n = answers.shape
    if n < 2:
        raise ValueError("bayesian_bwm needs at least 2 criteria. A lone criterion has weight 1.")
    if draws is None:
        draws = default_draws(experts)
    if draws < 4 or chains < 1 or warmup < 1:
        raise ValueError("draws must be at least 4, and chains and warmup at least 1.")
    shapes = jnp.shape(concentration_shape), jnp.shape(concentration_rate), jnp.shape(weight_prior)
    if shapes not in [((), (), ()), ((), (), (n,))]:
        raise ValueError(
            "concentration_shape and concentration_rate must be scalars, and weight_prior a scalar "
            f"or one for each of the {n} criteria, but their shapes are {shapes}."
        )
    priors = Priors(
        jnp.asarray(concentration_shape, answers.dtype),
        jnp.asarray(concentration_rate, answers.dtype),
        jnp.broadcast_to(jnp.asarray(weight_prior, answers.dtype), (n,)),
    )
    present, asked = _mask(expert_mask, experts), _mask(criterion_mask, n)
    answers = jnp.where(present[:, None] & asked, answers, 0)
    answers, priors = jax.lax.stop_gradient((answers, priors))
    hyperparameters = jnp.hstack(priors)
    valid = jnp.all(jnp.isfinite(answers) & (answers >= 0)) & present.any() & (asked.sum() > 1)
    valid &= jnp.all(jnp.isfinite(hyperparameters) & (hyperparameters > 0))

    panel = Panel.of(answers, priors, present, asked)
    run = sample(
        key,
        panel.log_density,
        functools.partial(_observe, panel, sensitivity),
        panel.scales(),
        draws=draws,
        chains=chains,
        warmup=warmup,
    )
    r_hat, ess = split_r_hat(run.draws), effective_sample_size(run.draws)
    watched = jnp.append(asked, True)
    worst = jnp.where(watched, r_hat, 1), jnp.where(watched, ess, jnp.inf)
    mixed = have_mixed(*worst, run.divergences, chains=chains, draws=draws)
    status = first_failure((valid, Status.INVALID_INPUT), (mixed, Status.NOT_MIXED))

    expert_weights, moments = run.means
    return Posterior(
        status=status,
        weights=void_unless_ok(run.draws[..., :n], status),
        concentration=void_unless_ok(jnp.exp(run.draws[..., n]), status),
        expert_weights=void_unless_ok(expert_weights, status),
        sensitivity=void_unless_ok(_covariance(*moments), status) if sensitivity else None,
        r_hat=jnp.where(watched, r_hat, jnp.nan),
        ess=jnp.where(watched, ess, jnp.nan),
        divergences=run.divergences,
    )


def default_draws(experts: int) -> int:
    """Give the draws per chain that a panel takes unless told otherwise."""
    return min(max(45_000 // experts, 500), 10_000)


def _mask(mask: ArrayLike | None, size: int) -> Bool[Array, " size"]:
    if mask is not None and jnp.shape(mask) != (size,):
        raise ValueError(
            f"A mask must have the shape of its axis, ({size},), not {jnp.shape(mask)}."
        )
    return jnp.ones(size, bool) if mask is None else jnp.asarray(mask, bool)


def _observe(
    panel: Panel, sensitivity: bool, parameters: Parameters, gradient: Array
) -> tuple[Array, tuple]:
    """Give what is kept of a draw, and what is only averaged."""
    concentration, log_weights, departures = parameters
    weights, own = panel.asked * jnp.exp(log_weights), log_weights + departures
    asked, present = panel.asked > 0, panel.present[:, None]
    moments = ()
    if sensitivity:
        # Both factors are measured from rough guesses, lest their means swamp their covariance.
        shift = weights - jax.nn.softmax(panel.centre, where=asked)
        # A control variate cancels most of the noise in each expert's own weights.
        guess, step = panel.control(parameters, gradient)
        _, control = jax.jvp(functools.partial(_score, asked=asked), (guess,), (step,))
        score = present * (_score(own, asked) + control - _score(panel.rough, asked))
        moments = shift, score, _outer(shift, score)
    shares = present * jax.nn.softmax(own, where=asked)
    return jnp.append(weights, jnp.log(concentration)), (shares, moments)


def _score(
    log_weights: Float[Array, "experts n"], asked: Bool[Array, " n"]
) -> Float[Array, "2 experts n"]:
    """The derivative of the log likelihood with respect to each answer, up to a constant."""
    logits = jnp.stack([-log_weights, log_weights])
    return jnp.where(asked, jax.nn.log_softmax(logits, where=asked), 0)


def _outer(weights: Float[Array, " n"], score: Float[Array, "2 experts n"]) -> Array:
    return weights[:, None, None] * score[:, None]


def _covariance(weights: Array, score: Array, product: Array) -> Float[Array, "2 n experts n"]:
    return product - _outer(weights, score)
