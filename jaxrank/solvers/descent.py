"""Minimisation by any optax optimiser, and Newton's method as one of them."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import lax
from jax.flatten_util import ravel_pytree
from jaxtyping import Array, Float, PyTree

from jaxrank.solvers.arrays import largest, matmul
from jaxrank.solvers.derivatives import Vector, detached, implicit
from jaxrank.solvers.linear import Operator, conjugate_gradients, enough_steps, inverse_times
from jaxrank.solvers.loop import Run, Stop, iterate

Loss = Callable[[Vector], Float[Array, ""]]
Hessian = Callable[[Vector], Operator]


def newton(hessian: Hessian | None = None) -> optax.GradientTransformationExtraArgs:
    """Build Newton's method with a line search, for use wherever ``optax.lbfgs`` would be.

    Its ``update`` takes ``value``, ``grad`` and ``value_fn`` by keyword.

    Args:
        hessian: gives the Hessian at the flattened parameters. By default its products come from
            differentiating ``value_fn`` twice.
    """

    def update(
        updates: PyTree, state: optax.OptState, params: PyTree = None, **extra: Any
    ) -> tuple[PyTree, optax.OptState]:
        gradient, unflatten = ravel_pytree(updates)
        x, _ = ravel_pytree(params)
        if hessian is None:
            _, product = jax.linearize(jax.grad(lambda x: extra["value_fn"](unflatten(x))), x)
            operator = Operator(product, jnp.ones_like(x))
        else:
            operator = hessian(x)
        return unflatten(-_newton_direction(operator, gradient)), state

    return optax.chain(
        optax.GradientTransformationExtraArgs(optax.init_empty_state, update),
        optax.scale_by_zoom_linesearch(max_linesearch_steps=20, initial_guess_strategy="one"),
    )


def _newton_direction(hessian: Operator, gradient: Vector) -> Vector:
    """Solve for the step, only as exactly as the distance from the optimum warrants."""
    steepest = gradient / hessian.diagonal
    accuracy = jnp.clip(largest(steepest), 1e-6, 0.1)
    stop = Stop.of(gradient.dtype, accuracy, enough_steps(gradient.size))
    direction = conjugate_gradients(hessian, gradient, stop).value
    # Where the loss is not convex, Newton's direction may lead uphill.
    return jnp.where(matmul(direction, gradient) > 0, direction, steepest)


def minimum(
    loss: Loss,
    hessian: Hessian,
    scale: Vector,
    start: Vector,
    stop: Stop,
    optimizer: optax.GradientTransformation | None = None,
) -> Run:
    """Minimise a loss, with derivatives that do not depend on the optimiser.

    The error is the larger of the gradient over ``scale``, which is the Hessian's diagonal or
    near it, and the square of the last update.
    """
    solver = newton(hessian) if optimizer is None else optax.with_extra_args_support(optimizer)

    def step(carry: tuple[PyTree, ...], _: Array) -> tuple[tuple[PyTree, ...], Array]:
        x, state, value, gradient = carry
        update, state = solver.update(gradient, state, x, value=value, grad=gradient, value_fn=loss)
        x += update
        # A line search has evaluated the new point already.
        value, gradient = optax.tree.get(state, "value"), optax.tree.get(state, "grad")
        if value is None or gradient is None:
            value, gradient = jax.value_and_grad(loss)(x)
        error = jnp.maximum(largest(gradient / scale), largest(jnp.asarray(update)) ** 2)
        return (x, state, value, gradient), error

    def descend() -> Run:
        run = iterate(step, (start, solver.init(start), *jax.value_and_grad(loss)(start)), stop)
        return run._replace(value=run.value[0])

    run = detached(descend)
    found = lax.stop_gradient(run.value)
    solution = implicit(
        jax.grad(loss),
        found,
        lambda _, tangent: inverse_times(hessian(found), tangent, stop.tolerance),
        symmetric=True,
    )
    return run._replace(value=solution)
