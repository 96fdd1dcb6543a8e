"""The Perron vector of a non-negative matrix, by power iteration."""

from collections.abc import Callable

import jax.numpy as jnp
from jax import lax

from jaxrank.solvers.arrays import largest
from jaxrank.solvers.contraction import fixed_point
from jaxrank.solvers.derivatives import Map, Vector
from jaxrank.solvers.loop import Run, Stop

# From the product with a matrix, and about its diagonal, to a rough inverse for smooth vectors.
RoughInverse = Callable[[Map, Vector], Map]


def perron_vector(
    matvec: Map,
    start: Vector,
    stop: Stop,
    *,
    shift: float = 0.25,
    inverse: RoughInverse | None = None,
) -> Run:
    """Find the dominant eigenvector, scaled to sum to 1, with derivatives.

    Args:
        matvec: the product with a non-negative matrix whose largest eigenvalue is simple. It may
            be periodic or reducible.
        start: a non-negative vector.
        stop: when to stop.
        shift: the share of the old vector that each step keeps. This damps the oscillation of a
            periodic matrix; pass 0 for one that cannot be periodic.
        inverse: speeds up Newton's method, which takes over where power iteration is slow.
    """

    def update(x: Vector) -> Vector:
        image = matvec(x)
        return (1 - shift) * image / image.sum() + shift * x

    def precondition(x: Vector) -> Map:
        assert inverse
        # Errors are smooth as shares of the vector itself.
        root, x = matvec(x).sum(), jnp.abs(x)
        rough = inverse(lambda shares: x * shares - matvec(x * shares) / root, x)
        return lambda residual: residual + x * rough(residual)

    return held_non_negative(
        fixed_point(update, start / start.sum(), stop, inverse and precondition)
    )


def held_non_negative(run: Run) -> Run:
    """Count negative entries as error, since they mark another eigenvector, and lift them to 0."""
    x = lax.stop_gradient(run.value)
    deficit = jnp.maximum(-x, 0)
    return Run(run.value + deficit, run.steps, jnp.maximum(run.error, deficit.max() / largest(x)))
