"""Weights taken from the table itself, for when nobody will state them."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxrank.criteria.normalisation import minmax
from jaxrank.criteria.problem import Directions, Matrix, Problem
from jaxrank.solvers.arrays import matmul, non_negative, ratio


@jax.jit
def entropy_weights(matrix: Matrix) -> Float[Array, " criteria"]:
    """Weigh each criterion by how unevenly its total is shared among the items.

    The weights are NaN if a value is negative.

    Example:
        >>> entropy_weights(jnp.array([[1.0, 5.0], [3.0, 5.0]])).tolist()
        [1.0, 0.0]
    """
    problem = Problem.unweighted(matrix)
    matrix = problem.matrix
    relative = ratio(matrix, problem.total(matrix)[None, :] / problem.count, 1)
    unevenness = problem.total(relative * jnp.log(jnp.where(relative > 0, relative, 1)))
    constant = jnp.all(matrix == matrix[:1], 0)
    return _shares(jnp.where(constant, 0, jnp.maximum(unevenness, 0)), non_negative(matrix))


@jax.jit
def critic_weights(matrix: Matrix, *, minimize: Directions = None) -> Float[Array, " criteria"]:
    """Weigh each criterion by its spread, times how little it correlates with the others.

    Example:
        >>> critic_weights(jnp.array([[1.0, 2.0], [2.0, 1.0]])).tolist()
        [0.5, 0.5]
    """
    problem = Problem.unweighted(matrix, minimize)
    values = minmax(problem)
    z = jnp.where(problem.present[:, None], problem.standardised(values), 0)
    varies = jnp.any(z != 0, 0)
    conflict = jnp.where(varies[None, :], 1 - matmul(z.T, z) / problem.count, 0).sum(1)
    conflict = jnp.where(conflict > 64 * jnp.finfo(z.dtype).eps * conflict.size, conflict, 0)
    return _shares(problem.total(values * z) * conflict, problem.valid)


def _shares(amounts: Float[Array, " k"], valid: Array) -> Float[Array, " k"]:
    return jnp.where(valid, ratio(amounts, amounts.sum(), 1 / amounts.size), jnp.nan)
