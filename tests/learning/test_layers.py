"""What training needs of a method, beyond the examples that the docs run."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import rax
from scipy.stats import kendalltau

import jaxrank


def test_a_linear_layer_learns_directions_through_pwr():
    features = np.random.default_rng(0).normal(size=(2, 12, 3))
    directions, weights = np.array([1.0, -1.0, 1.0]), np.array([0.5, 0.3, 0.2])

    def scores(layer, items):
        return jaxrank.pwr(jaxrank.tournament_table(items @ layer, weights, temperature=0.5)).scores

    seen, unseen = (scores(np.diag(directions), items) for items in features)
    slope = jax.jit(jax.grad(lambda w: rax.listmle_loss(20 * scores(w, features[0]), seen)))
    optimizer, layer = optax.adam(0.1), jnp.eye(3)
    state, update = optimizer.init(layer), jax.jit(optimizer.update)
    before = kendalltau(scores(layer, features[1]), unseen).statistic
    for _ in range(60):
        step, state = update(slope(layer), state)
        layer = layer + step
    assert before < 0.7 < 0.8 < kendalltau(scores(layer, features[1]), unseen).statistic


def test_the_worth_of_a_game_between_strangers_has_its_closed_form():
    """A game adds ``p(1 - p) x xᵀ`` to the information, so the covariance falls along ``C x``."""
    points = np.array([[0, 3, 0, 0], [1, 0, 2, 0], [0, 2, 0, 4], [0, 0, 1, 0]], float)
    p = 12 / 13  # on a chain the odds multiply: 3 x 1 x 4
    game = np.zeros((4, 4))
    game[0, 3], game[3, 0] = p, 1 - p
    covariance, change = jax.jvp(jaxrank.bradley_terry_covariance, (points,), (game,))
    along = covariance @ np.array([1, 0, 0, -1])
    np.testing.assert_allclose(change, -p * (1 - p) * np.outer(along, along), atol=1e-9)
