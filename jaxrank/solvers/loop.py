"""The one loop under every solver."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import ArrayLike, DTypeLike
from jaxtyping import Array, Bool, Float, Int, PyTree


class Stop(NamedTuple):
    """When to stop iterating. Both limits may be traced."""

    tolerance: Float[Array, ""]
    max_steps: Int[Array, ""]

    @classmethod
    def of(cls, dtype: DTypeLike, tolerance: ArrayLike | None, max_steps: ArrayLike) -> Self:
        """Take a method's options. The default tolerance is 1e-10 in float64, 5e-6 in float32."""
        if tolerance is None:
            tolerance = max(1e-10, 42 * float(jnp.finfo(dtype).eps))
        tolerance = lax.stop_gradient(jnp.asarray(tolerance, dtype))
        return cls(tolerance, jnp.asarray(max_steps, jnp.int32))

    def after(self, steps: ArrayLike) -> Self:
        """Stop after ``steps`` at the latest."""
        return self._replace(max_steps=jnp.minimum(self.max_steps, steps))

    def unless(self, worthwhile: Bool[Array, ""]) -> Self:
        """Take no step at all unless ``worthwhile``, as when no answer exists."""
        return self._replace(max_steps=jnp.where(worthwhile, self.max_steps, 0))


class Run(NamedTuple):
    """Where an iteration stands."""

    value: Any
    steps: Int[Array, ""]
    error: Float[Array, "..."]

    def converged(self, stop: Stop) -> Bool[Array, "..."]:
        """Whether the error is within the tolerance. An error of NaN is not."""
        return self.error <= stop.tolerance


def iterate(
    step: Callable[[Any, Int[Array, ""]], tuple[Any, Float[Array, "..."]]],
    start: PyTree,
    stop: Stop,
    *,
    error: ArrayLike = jnp.inf,
    lockstep: bool = False,
) -> Run:
    """Repeat ``value, error = step(value, count)`` while any error exceeds the tolerance.

    The loop has no reverse derivative: see ``implicit``. With ``lockstep``, every member of a
    ``vmap`` takes as many steps as the slowest, which spares a masked copy of the state per step.
    """

    def unfinished(run: Run) -> Bool[Array, ""]:
        more = jnp.any(run.error > stop.tolerance) & (run.steps < stop.max_steps)
        return any_in_batch(more) if lockstep else more

    def advance(run: Run) -> Run:
        value, error = step(run.value, run.steps)
        return Run(value, run.steps + 1, error)

    first = Run(start, jnp.int32(0), jnp.asarray(error, stop.tolerance.dtype))
    return lax.while_loop(unfinished, advance, first)


def rarely(needed: Bool[Array, ""], work: Callable[[], PyTree], otherwise: PyTree) -> PyTree:
    """Give ``work() if needed else otherwise``.

    Under ``vmap``, ``lax.cond`` runs both branches. This runs ``work`` only for a batch in which
    some member needs it.
    """

    def where_needed() -> PyTree:
        return jax.tree.map(lambda new, old: jnp.where(needed, new, old), work(), otherwise)

    return lax.cond(any_in_batch(needed), where_needed, lambda: otherwise)


@jax.custom_batching.custom_vmap
def any_in_batch(flag: Bool[Array, ""]) -> Bool[Array, ""]:
    """Say whether the flag is set for any member of the enclosing ``vmap`` calls."""
    return flag


@any_in_batch.def_vmap
def _(_size: int, _batched: list[bool], flags: Bool[Array, " batch"]) -> tuple[Array, bool]:
    return any_in_batch(jnp.any(flags)), False
