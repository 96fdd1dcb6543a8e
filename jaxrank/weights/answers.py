"""An expert's two vectors of answers, and the comparisons that they make."""

import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float


def as_answers(
    best_to_others: ArrayLike, others_to_worst: ArrayLike, *axes: str
) -> Float[Array, "2 ... n"]:
    """Stack the two vectors as floats, having checked that each has the named axes."""
    best, worst = jnp.asarray(best_to_others), jnp.asarray(others_to_worst)
    if best.shape != worst.shape or best.ndim != len(axes) or best.size == 0:
        raise ValueError(
            f"best_to_others and others_to_worst must both have shape ({', '.join(axes)}) and "
            f"not be empty, but have shapes {best.shape} and {worst.shape}."
        )
    dtype = jnp.promote_types(jnp.result_type(best, worst, float), jnp.float32)
    return jnp.stack([best.astype(dtype), worst.astype(dtype)])


def are_ratios(answers: Float[Array, "2 n"]) -> Bool[Array, ""]:
    """Whether every answer can be a ratio of two weights."""
    return jnp.all(jnp.isfinite(answers) & (answers > 0))


def extremes(answers: Float[Array, "2 n"]) -> Bool[Array, "2 n"]:
    """Mark the best criteria, then the worst: those with the smallest answer in each vector."""
    return answers == answers.min(axis=1, keepdims=True)


def comparisons(answers: Float[Array, "2 n"]) -> tuple[Float[Array, "2 n n"], Bool[Array, "2 n n"]]:
    """Give what each vector says that ``w[i] / w[j]`` is, and the pairs of which it says so."""

    def spread(rows: Array, columns: Array) -> Array:
        return jnp.stack(jnp.broadcast_arrays(rows[None, :], columns[:, None]))

    best, worst = extremes(answers)
    return spread(answers[0], answers[1]), spread(worst, best)[::-1]
