"""The true links and the schedules that a config can name."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from scipy import special

from jaxrank import Comparisons
from jaxrank.analysis import schedules

# All have the logistic's slope at 0, so they differ only in how often a clear favourite loses.
LINKS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "logistic": special.expit,
    "normal": lambda gap: special.ndtr(gap * np.sqrt(np.pi / 8)),
    "cauchy": lambda gap: 0.5 + np.arctan(gap * np.pi / 4) / np.pi,
}

SCHEDULES: dict[str, Callable[[int, int], Callable[..., Comparisons]]] = {
    "round-robin": lambda games, rounds: schedules.round_robin,
    "swiss": lambda games, rounds: functools.partial(schedules.swiss, rounds=rounds),
    "knockout": lambda games, rounds: schedules.knockout,
    "random": lambda games, rounds: functools.partial(schedules.random_pairs, games=games),
    "arena": lambda games, rounds: functools.partial(schedules.arena, games=games),
}


@functools.partial(jax.jit, static_argnames=("schedule", "games", "rounds"))
def seasons(
    keys: jax.Array, chances: jax.Array, *, schedule: str, games: int, rounds: int
) -> Comparisons:
    """For each key, hold event after event until there are enough games."""
    event = SCHEDULES[schedule](games, rounds)

    def season(key: jax.Array, chances: jax.Array) -> Comparisons:
        count = -(-games // jax.eval_shape(event, key, chances).outcome.size)
        events = jax.vmap(event, (0, None))(jax.random.split(key, count), chances)
        return jax.tree.map(lambda column: jnp.ravel(column)[:games], events)

    return jax.vmap(season)(keys, chances)
