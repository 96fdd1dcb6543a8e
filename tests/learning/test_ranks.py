import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import rankdata

from jaxrank.solvers.ranks import to_ranks, top_k

RANDOM = np.random.default_rng(0)
TIED = RANDOM.integers(0, 4, (50, 7)).astype(float)
SPREAD = RANDOM.normal(size=(50, 7))


def top_three(scores, temperature):
    return top_k(scores, 3, temperature=temperature)


def ranks(scores, temperature):
    return to_ranks(scores, temperature=temperature)


soft_forms = pytest.mark.parametrize("soft", [ranks, top_three])


@pytest.mark.parametrize("scores", [TIED, RANDOM.integers(0, 300, 1500).astype(float)])
def test_hard_ranks_are_scipys(scores):
    np.testing.assert_array_equal(to_ranks(scores), rankdata(-scores, axis=-1))


@pytest.mark.parametrize("k", [0, 1, 3, 7])
def test_hard_membership_is_the_share_of_an_items_places_that_are_in_the_top(k):
    first, last = (rankdata(-TIED, method, axis=-1) for method in ("min", "max"))
    share = np.vectorize(lambda a, b: np.mean(np.arange(a, b + 1) <= k))
    np.testing.assert_allclose(top_k(TIED, k), share(first, last), atol=1e-15)


@pytest.mark.parametrize("k", [1, 3, 6])
@pytest.mark.parametrize("temperature", [0.05, 1.0, 30.0])
def test_soft_membership_matches_a_root_found_by_scipy(k, temperature):
    scores = np.where(np.arange(50)[:, None] % 2, SPREAD, TIED)
    for row, members in zip(scores, top_k(scores, k, temperature=temperature), strict=True):
        logits = row / temperature
        cut = brentq(lambda c, x=logits: expit(x - c).sum() - k, -200, 200, xtol=1e-14)
        np.testing.assert_allclose(members, expit(logits - cut), atol=1e-12)


@soft_forms
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_cooling_gives_the_hard_form_with_its_ties(soft, dtype):
    scores = (1500 + TIED).astype(dtype)
    with jax.numpy_dtype_promotion("strict"):
        cold = soft(scores, 1e-9)
    assert cold.dtype == dtype
    np.testing.assert_allclose(cold, soft(scores, None), atol=20 * np.finfo(dtype).eps)


@soft_forms
def test_units_do_not_matter_when_the_temperature_shares_them(soft):
    np.testing.assert_allclose(soft(400 * SPREAD + 1000, 200.0), soft(SPREAD, 0.5), atol=1e-12)


@soft_forms
def test_derivatives_match_finite_differences_at_ties(soft):
    scores = jnp.array([0.3, 0.3, 1.0, -0.4, 0.3, 0.0, 0.9])
    check_grads(jax.jit(soft), (scores, jnp.array(0.5)), order=2)


@soft_forms
def test_gradients_stay_finite_when_cold_or_padded(soft):
    slope = jax.jit(jax.grad(lambda s, t: soft(s, t) @ jnp.arange(7.0), (0, 1)))
    padded = np.array([1.0, 0.5, 0.7, *[-np.inf] * 4])
    for scores, temperature in [(SPREAD[0], 1e-9), (TIED[0], 1e-9), (padded, 0.1)]:
        assert all(np.isfinite(each).all() for each in slope(scores, temperature))


@soft_forms
@pytest.mark.parametrize("real", [3, 5])
def test_padding_at_minus_infinity_changes_nobody(soft, real):
    padded = np.where(np.arange(7) < real, SPREAD[0], -np.inf)
    np.testing.assert_allclose(soft(padded, 0.5)[:real], soft(padded[:real], 0.5), atol=1e-14)


@soft_forms
@pytest.mark.parametrize("temperature", [None, 1.0])
def test_a_nan_voids_its_own_ranking_only(soft, temperature):
    scores = SPREAD.copy()
    scores[0, 2] = np.nan
    result = soft(scores, temperature)
    assert np.isnan(result[0]).all()
    assert np.isfinite(result[1:]).all()


@soft_forms
@pytest.mark.parametrize("temperature", [0.0, -1.0])
def test_a_temperature_that_is_not_positive_gives_nan(soft, temperature):
    assert np.isnan(soft(SPREAD, temperature)).all()


@pytest.mark.parametrize("k", [-1, 8])
def test_k_must_fit_the_items(k):
    with pytest.raises(ValueError, match="k must be from 0"):
        top_k(SPREAD, k)
