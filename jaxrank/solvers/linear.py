"""Symmetric positive definite systems, by preconditioned conjugate gradients."""

from typing import NamedTuple

import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array

from jaxrank.solvers.arrays import largest, matmul, ratio
from jaxrank.solvers.derivatives import Map, Vector, detached, implicit
from jaxrank.solvers.loop import Run, Stop, iterate


class Operator(NamedTuple):
    """A symmetric positive definite matrix, known by its product and its diagonal."""

    matvec: Map
    diagonal: Vector


def conjugate_gradients(operator: Operator, b: Vector, stop: Stop) -> Run:
    """Solve ``operator @ x = b``. The error is the preconditioned residual, relative to ``b``."""
    scale = largest(b / operator.diagonal)

    def step(state: tuple[Array, ...], _: Array) -> tuple[tuple[Array, ...], Array]:
        x, residual, direction, energy = state
        image = operator.matvec(direction)
        length = energy / matmul(direction, image)
        residual -= length * image
        correction = residual / operator.diagonal
        next_energy = matmul(residual, correction)
        next_direction = correction + next_energy / energy * direction
        return (x + length * direction, residual, next_direction, next_energy), largest(correction)

    # Working at unit scale keeps the squares clear of underflow.
    unit = ratio(b, scale)
    first = unit / operator.diagonal
    start = (jnp.zeros_like(b), unit, first, matmul(unit, first))
    run = iterate(step, start, stop, error=largest(first))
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
