"""Long, thin schedules. On a chain, each link alone settles the gap across it."""

import jax
import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph
from scipy.special import expit

import jaxrank
from jaxrank.pairwise.depths import depths
from jaxrank.solvers.arrays import largest

N = 6000
rng = np.random.default_rng(0)
ORDER, STRENGTH = rng.permutation(N), rng.normal(size=N)
FIRST, SECOND = ORDER[:-1], ORDER[1:]
OUTCOME = expit(STRENGTH[FIRST] - STRENGTH[SECOND])


def chain(outcome=OUTCOME, weight=None):
    weight = np.ones(N - 1) if weight is None else weight
    return jaxrank.Comparisons(FIRST, SECOND, outcome, N, weight)


def test_the_likelihood_and_fair_bets_recover_the_strengths():
    scores = jaxrank.bradley_terry(chain()).scores
    np.testing.assert_allclose(scores, STRENGTH - STRENGTH.mean(), atol=1e-7)
    stakes = np.exp(STRENGTH)
    np.testing.assert_allclose(jaxrank.fair_bets(chain()).scores, stakes / stakes.sum(), rtol=1e-7)


def test_least_squares_fits_every_margin_in_few_steps_and_has_its_gradient():
    def span(outcome):
        result = jaxrank.least_squares(chain(outcome))
        return result.scores[ORDER[0]] - result.scores[ORDER[-1]], result

    gradient, result = jax.grad(span, has_aux=True)(OUTCOME)
    np.testing.assert_allclose(
        result.scores[FIRST] - result.scores[SECOND], 2 * OUTCOME - 1, atol=1e-8
    )
    np.testing.assert_allclose(gradient, 2, rtol=1e-7)
    assert result.steps < 100


@pytest.mark.parametrize(
    ("outcome", "weight", "status"), [(0.5, 0, "UNLINKED"), (0, 1, "ONE_WAY"), (1, 1, "ONE_WAY")]
)
def test_one_bad_link_far_along_is_found(outcome, weight, status):
    outcomes, weights = OUTCOME.copy(), np.ones(N - 1)
    outcomes[-3], weights[-3] = outcome, weight
    assert jaxrank.bradley_terry(chain(outcomes, weights)).status == jaxrank.Status[status]


def test_depths_on_ladders_are_scipys_also_in_a_batch():
    winners = rng.integers(N - 9, size=(2, 8 * N)) + 4
    losers = winners + rng.integers(-4, 5, winners.shape)

    @jax.jit
    @jax.vmap
    def search(winners, losers):
        points = jaxrank.as_points(jaxrank.Comparisons(winners, losers, np.ones(8 * N), N))
        return depths(points, "won_from", np.arange(N) == 100)

    for found, heads, tails in zip(search(winners, losers), winners, losers, strict=True):
        graph = coo_array((np.ones(heads.size), (tails, heads)), (N, N))
        expected = csgraph.dijkstra(graph, indices=100, unweighted=True)
        np.testing.assert_array_equal(found, np.nan_to_num(expected, posinf=-1))
        assert found.max() > 200


def test_one_nan_in_a_long_vector_is_not_taken_for_a_small_error():
    assert np.isnan(jax.jit(largest)(np.append(np.zeros(N), np.nan)))
