"""Whether the games link the items well enough for ratings to exist."""

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Int

from jaxrank.pairwise.depths import Way, depths
from jaxrank.pairwise.points import Points
from jaxrank.solvers.loop import rarely
from jaxrank.solvers.solution import Status, first_failure


def linked(points: Points, anchored: Bool[Array, " n"] | None = None) -> Bool[Array, ""]:
    """Say whether a chain of games joins every pair of items.

    Items that are ``anchored``, by a prior or a held rating, count as joined to each other.
    """
    return _reaches_all(points, "met", anchored)


def two_way_status(points: Points, anchored: Bool[Array, " n"] | None = None) -> Int[Array, ""]:
    """Check that every item reaches every other through points taken."""
    points = lax.stop_gradient(points)
    two_way = _reaches_all(points, "won_from", anchored)
    two_way &= _reaches_all(points, "lost_to", anchored)
    any_way = rarely(~two_way, lambda: linked(points, anchored), two_way)
    return first_failure(
        (points.valid, Status.INVALID_INPUT), (any_way, Status.UNLINKED), (two_way, Status.ONE_WAY)
    )


def _reaches_all(points: Points, way: Way, anchored: Bool[Array, " n"] | None) -> Array:
    # `present` alone may be a constant, whose argmax XLA would take seconds to fold.
    seeds = jnp.arange(points.n_items) == jnp.argmax(points.present & points.valid)
    if anchored is not None:
        seeds = jnp.where(jnp.any(anchored & points.present), anchored, seeds)
    return jnp.all((depths(points, way, seeds) >= 0) | ~points.present)
