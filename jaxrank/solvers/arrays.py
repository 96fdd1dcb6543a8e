"""Array operations that keep their accuracy on every device and a finite gradient everywhere."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import ArrayLike, DTypeLike
from jaxtyping import Array, Float, PyTree

# GPUs round the factors of a float32 product to ten bits unless told otherwise.
matmul = functools.partial(jnp.matmul, precision="highest")

_BLOCK = 4096


def as_floats(*values: ArrayLike) -> list[Array]:
    """Convert values to arrays of their common floating-point type."""
    arrays = [jnp.asarray(value) for value in values]
    with jax.numpy_dtype_promotion("standard"):
        dtype = jnp.result_type(*arrays, float)
    return [array.astype(dtype) for array in arrays]


def one_each(value: ArrayLike, n: int, dtype: DTypeLike, name: str) -> Array:
    """Give an option that is a scalar or a vector as a vector of length ``n``."""
    array = jnp.asarray(value, dtype)
    if array.shape not in ((), (n,)):
        raise ValueError(f"{name} must be a scalar or have shape ({n},), not {array.shape}.")
    return jnp.broadcast_to(array, (n,))


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: ArrayLike = 0) -> Array:
    """Divide, giving ``otherwise`` where ``bottom`` is 0."""
    zero = jnp.equal(bottom, 0)
    return jnp.where(zero, otherwise, jnp.divide(top, jnp.where(zero, 1, bottom)))


def root(square: Float[Array, "..."]) -> Float[Array, "..."]:
    """Take a square root whose derivative at 0 is 0, not infinite."""
    zero = square == 0
    return jnp.where(zero, 0, jnp.sqrt(jnp.where(zero, 1, square)))


def largest(values: Float[Array, "..."]) -> Float[Array, ""]:
    """Take the max norm, or NaN unless every value is finite."""
    # On a CPU, jaxlib 0.10 passes over NaN in the maximum of a long array.
    norm = jnp.max(jnp.where(jnp.isnan(values), jnp.inf, jnp.abs(values)), initial=0)
    return jnp.where(norm < jnp.inf, norm, jnp.nan)


def non_negative(values: Float[Array, "..."]) -> Array:
    """Say whether every value is finite and at least 0."""
    return jnp.all((values >= 0) & (values < jnp.inf))


def in_blocks(add: Callable[..., PyTree], totals: PyTree, *columns: Array) -> PyTree:
    """Fold long columns into ``totals = add(totals, *block)``, a block of rows at a time.

    What ``add`` computes on the way then stays in the cache.
    """
    count = len(columns[0]) // _BLOCK
    blocks = [x[: count * _BLOCK].reshape(count, _BLOCK, *x.shape[1:]) for x in columns]
    if count:
        totals, _ = lax.scan(lambda totals, block: (add(totals, *block), None), totals, blocks)
    rest = [x[count * _BLOCK :] for x in columns]
    return add(totals, *rest) if len(rest[0]) else totals
