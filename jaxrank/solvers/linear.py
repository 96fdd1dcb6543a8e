"""Symmetric positive definite systems, by preconditioned conjugate gradients."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array

from jaxrank.solvers.arrays import largest, matmul, ratio
from jaxrank.solvers.derivatives import Map, Vector, detached, implicit
from jaxrank.solvers.loop import Run, Stop, iterate, rarely

_PATIENCE = 60  # steps with the diagonal alone, before a stronger preconditioner is built


class Operator(NamedTuple):
    """A symmetric positive definite matrix, known by its product and its diagonal.

    Attributes:
        coarse: builds a rough inverse for the smooth errors that the diagonal barely reduces.
    """

    matvec: Map
    diagonal: Vector
    coarse: Callable[[], Map] | None = None


def conjugate_gradients(operator: Operator, b: Vector, stop: Stop) -> Run:
    """Solve ``operator @ x = b``. The error is the scaled residual, relative to ``b``."""
    if (coarse := operator.coarse) is None:
        return _preconditioned(operator, jnp.zeros_like, b, stop)
    run = _preconditioned(operator, jnp.zeros_like, b, stop.after(_PATIENCE))
    too_slow = (run.error > stop.tolerance) & (run.steps < stop.max_steps)
    return rarely(too_slow, lambda: _preconditioned(operator, coarse(), b, stop), run)


def _preconditioned(operator: Operator, coarse: Map, b: Vector, stop: Stop) -> Run:
    scale = largest(b / operator.diagonal)

    def step(state: tuple[Array, ...], _: Array) -> tuple[tuple[Array, ...], Array]:
        x, residual, direction, energy = state
        image = operator.matvec(direction)
        length = energy / matmul(direction, image)
        residual -= length * image
        local = residual / operator.diagonal
        correction = local + coarse(residual)
        next_energy = matmul(residual, correction)
        next_direction = correction + next_energy / energy * direction
        return (x + length * direction, residual, next_direction, next_energy), largest(local)

    # Working at unit scale keeps the squares clear of underflow.
    unit = ratio(b, scale)
    first = unit / operator.diagonal + coarse(unit)
    start = (jnp.zeros_like(b), unit, first, matmul(unit, first))
    run = iterate(step, start, stop, error=largest(unit / operator.diagonal))
    return run._replace(value=run.value[0] * scale)


def enough_steps(n: int) -> int:
    """Bound the steps of a Krylov method. In exact arithmetic ``n`` would do."""
    return 10 * n + 100


def inverse_times(operator: Operator, b: Vector, tolerance: ArrayLike) -> Vector:
    """Give ``operator⁻¹ @ b``, or NaN if it cannot be had to the tolerance."""
    stop = Stop.of(b.dtype, tolerance, enough_steps(b.size))
    run = conjugate_gradients(operator, b, stop)
    return jnp.where(run.converged(stop), run.value, jnp.nan)


def solve_positive(operator: Operator, b: Vector, stop: Stop) -> Run:
    """Solve ``operator @ x = b``, with derivatives."""
    # The error exceeds the residual by up to the condition number, so leave a margin.
    strict = stop._replace(tolerance=stop.tolerance / 100)
    run = detached(lambda: conjugate_gradients(operator, b, strict))
    solution = implicit(
        lambda x: operator.matvec(x) - b,
        run.value,
        lambda _, tangent: inverse_times(operator, tangent, strict.tolerance),
        symmetric=True,
    )
    return run._replace(value=solution)
