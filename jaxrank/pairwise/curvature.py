"""The Hessian of a likelihood, held in a form that grows only with the number of pairings."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxrank.pairwise.layers import for_laplacian
from jaxrank.pairwise.points import Pairings, Points, PointsList, add_at
from jaxrank.solvers.arrays import in_blocks, matmul
from jaxrank.solvers.derivatives import Vector
from jaxrank.solvers.linear import Operator


class Curvature(NamedTuple):
    """The Hessian of the loss: a weighted Laplacian, bordered by the shared parameters."""

    schedule: Points
    ridge: Vector  # on the ratings' diagonal
    gauge: Vector  # the ratings' block also holds its outer product
    border: Float[Array, "shared parameters"]
    free: Bool[Array, " parameters"]  # the Hessian is the identity elsewhere

    def operator(self) -> Operator:
        n, laplacian = self.ridge.size, self.schedule.laplacian()

        def product(vector: Vector) -> Vector:
            moved = jnp.where(self.free, vector, 0)
            ratings, shared = moved[:n], moved[n:]
            top = laplacian(ratings) + self.ridge * ratings + matmul(shared, self.border[:, :n])
            top += self.gauge * matmul(self.gauge, ratings)
            return jnp.where(self.free, jnp.append(top, matmul(self.border, moved)), vector)

        own = self.schedule.games + self.ridge + self.gauge**2
        diagonal = jnp.abs(jnp.append(own, jnp.diagonal(self.border[:, n:])))
        diagonal = jnp.where(self.free & (diagonal > 0), diagonal, 1)
        return Operator(product, diagonal, for_laplacian(self.schedule, self.ridge, self.free[:n]))

    def matrix(self) -> Float[Array, "parameters parameters"]:
        n, weights = self.ridge.size, self.schedule.matrix()
        block = jnp.diag(self.schedule.games + self.ridge) - weights - weights.T
        top = jnp.hstack([block + jnp.outer(self.gauge, self.gauge), self.border[:, :n].T])
        both_free = self.free[:, None] & self.free[None, :]
        identity = jnp.eye(self.free.size, dtype=block.dtype)
        return jnp.where(both_free, jnp.vstack([top, self.border]), identity)


def covariate_rows(
    points: PointsList, weights: Pairings, covariates: Float[Array, "rows k"]
) -> Float[Array, "k n+k"]:
    """Give the coefficients' rows of the Hessian, from each pairing's curvature in its gap."""
    n, k = points.n_items, covariates.shape[1]

    def add(
        totals: tuple[Array, ...], first: Array, second: Array, weight: Array, block: Array
    ) -> tuple:
        as_first, as_second, products = totals
        weighted = weight[:, None] * block
        products += matmul(weighted.T, block)
        return add_at(as_first, first, weighted), add_at(as_second, second, weighted), products

    start = tuple(jnp.zeros((size, k), weights.dtype) for size in (n, n, k))
    columns = points.first, points.second, weights, covariates
    as_first, as_second, products = in_blocks(add, start, *columns)
    return jnp.vstack([as_first - as_second, products]).T
