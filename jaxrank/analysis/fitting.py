"""The criterion weights that best explain an observed ranking."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import ArrayLike
from jaxtyping import Array, Float, PyTree

from jaxrank.analysis.program import Program
from jaxrank.solvers.arrays import as_floats, ratio, root
from jaxrank.solvers.solution import Solution

# The loss starts broad and ends as nearly a count of the pairs in the wrong order.
_TEMPERATURES = 1.0, 0.003  # in standard deviations of the scores
_RATES = 0.2, 0.01


class FittedWeights(NamedTuple):
    """The result of ``fit_weights``.

    Attributes:
        weights: on the simplex; NaN if the function never gave scores or no pair is ordered.
        agreement: the share of the observed ranking's ordered pairs that they put in that order.
    """

    weights: Float[Array, " criteria"]
    agreement: Float[Array, ""]


def fit_weights(
    fn: Callable[[Float[Array, " criteria"]], Float[Array, " items"] | Solution],
    ranks: Float[ArrayLike, " items"],
    initial: Float[ArrayLike, " criteria"],
    *,
    loss: Callable[..., Array] | None = None,
    steps: int = 500,
) -> FittedWeights:
    """Find weights under which ``fn`` ranks the items most nearly as observed.

    Adam descends a ranking loss of the standardised scores, which sharpens as it goes. The result
    is the last step of those that put the most pairs in order. A ranking seldom fixes the weights:
    others may explain it as well.

    Args:
        fn: gives scores or a ``Solution`` for weights that sum to 1.
        ranks: 1 is best. Items may tie, and NaN leaves one out.
        initial: positive weights to start from.
        loss: a Rax loss, by default ``rax.pairwise_logistic_loss``. Static.
        steps: how many steps to take. Static.

    Example:
        >>> matrix = jnp.array([[3.0, 0.0], [2.0, 5.0], [1.0, 9.0]])
        >>> fit = fit_weights(lambda w: matrix @ w, jnp.array([1, 2, 3]), jnp.ones(2))
        >>> float(fit.agreement), bool(fit.weights[0] > 5 / 6)
        (1.0, True)
    """
    import rax

    def scores(weights: Array) -> Array:
        result = fn(weights)
        return result.scores if isinstance(result, Solution) else result

    ranks, initial = as_floats(ranks, initial)
    program, closure = Program.trace(scores, initial)
    if program.result.shape != ranks.shape or ranks.ndim != 1:
        raise ValueError(f"fn gives shape {program.result.shape}, and ranks has {ranks.shape}.")
    return _fit(program, loss or rax.pairwise_logistic_loss, steps, closure, ranks, initial)


@functools.partial(jax.jit, static_argnames=("program", "loss", "steps"))
def _fit(
    program: Program,
    loss: Callable[..., Array],
    steps: int,
    closure: list[Array],
    ranks: Array,
    initial: Array,
) -> FittedWeights:
    import optax

    ranked, above = ~jnp.isnan(ranks), ranks[:, None] < ranks[None, :]
    labels = jnp.where(ranked, jnp.nanmax(ranks) - ranks, 0)
    optimizer = optax.adam(optax.exponential_decay(_RATES[0], steps, _RATES[1] / _RATES[0]), b2=0.9)

    def objective(logits: Array, temperature: Array) -> tuple[Array, FittedWeights]:
        weights = jax.nn.softmax(logits)
        scores = jnp.where(ranked, program(closure, weights), 0)
        sharpened = ratio(scores, temperature * root(scores.var(where=ranked)))
        agreement = (scores[:, None] > scores[None, :]).mean(where=above, dtype=weights.dtype)
        agreement = jnp.where(jnp.isfinite(scores).all(), agreement, jnp.nan)
        return temperature * loss(sharpened, labels, where=ranked), FittedWeights(
            weights, agreement
        )

    def step(state: PyTree, temperature: Array) -> tuple[PyTree, None]:
        logits, moments, best = state
        slope, here = jax.grad(objective, has_aux=True)(logits, temperature)
        updates, moments = optimizer.update(slope, moments)
        better = here.agreement >= best.agreement
        best = jax.tree.map(functools.partial(jnp.where, better), here, best)
        return (optax.apply_updates(logits, updates), moments, best), None

    logits = jnp.log(initial)
    nothing = FittedWeights(jnp.full_like(initial, jnp.nan), jnp.zeros((), initial.dtype))
    temperatures = jnp.geomspace(*_TEMPERATURES, steps, dtype=initial.dtype)
    return lax.scan(step, (logits, optimizer.init(logits), nothing), temperatures)[0][2]
