"""Spare items, which fill an array to a size that is already compiled and change no score."""

from typing import NamedTuple

import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Bool, Float


class Padded(NamedTuple):
    """Accepted in place of a decision matrix or a tournament table.

    The first item must be present. The scores of absent items mean nothing. Spare criteria need no
    mask: give them a constant column and weight 0.
    """

    values: Float[ArrayLike, "items columns"]
    present: Bool[ArrayLike, " items"]


def presence(data: ArrayLike | Padded) -> Bool[Array, " items"]:
    """Say which items exist."""
    if isinstance(data, Padded):
        return jnp.asarray(data.present)
    return jnp.ones(jnp.asarray(data).shape[:1], bool)
