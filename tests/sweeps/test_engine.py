import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.stats import rankdata

import jaxrank
from jaxrank.analysis import batches

rng = np.random.default_rng(0)
MATRIX, SCHEMES = rng.random((7, 3)), rng.dirichlet(np.ones(3), 101)


def shares_by_sorting(scores):
    low, high = (rankdata(-scores, method, axis=1) for method in ("min", "max"))
    rank = np.arange(1, scores.shape[1] + 1)
    held = (low[..., None] <= rank) & (rank <= high[..., None])
    return (held / held.sum(-1, keepdims=True)).mean(0)


@pytest.fixture(params=["one block", "several blocks"])
def blocks(request, monkeypatch):
    if request.param == "several blocks":
        monkeypatch.setattr(batches, "_CPU_BYTES", (2**9, 2**10))
        monkeypatch.setattr(batches, "_ACCELERATOR_BYTES", (2**9, 2**10))


def test_a_sweep_is_a_vmap(blocks):
    def fn(member):
        return jaxrank.topsis(MATRIX * member["scale"], member["weights"])

    batch = {"weights": SCHEMES, "scale": np.arange(1.0, 102)}
    swept, mapped = jaxrank.sweep(fn, batch), jax.vmap(fn)(batch)
    np.testing.assert_allclose(swept.scores, mapped.scores, rtol=1e-12)
    assert swept.ok.shape == (101,)


def test_a_sweep_has_the_gradient_of_a_vmap():
    def total(mapper):
        def loss(matrix, schemes):
            return jnp.sum(mapper(lambda w: jaxrank.topsis(matrix, w).scores, schemes) ** 2)

        return jax.jit(jax.grad(loss, (0, 1)))(MATRIX, SCHEMES)

    swept = total(lambda fn, batch: jaxrank.sweep(fn, batch, batch_size=8))
    for ours, theirs in zip(swept, total(lambda fn, batch: jax.vmap(fn)(batch)), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_a_batch_may_be_random_keys():
    keys = jax.random.split(jax.random.key(0), 50)
    shares = jaxrank.acceptability(lambda key: jax.random.normal(key, (3,)), keys, batch_size=16)
    scores = jax.vmap(lambda key: jax.random.normal(key, (3,)))(keys)
    np.testing.assert_allclose(shares, shares_by_sorting(np.asarray(scores)))


@pytest.mark.parametrize(
    "scores",
    [
        rng.normal(size=(101, 30)),
        rng.integers(0, 5, (101, 30)).astype(float),
        np.zeros((101, 30)),
        10.0 ** rng.integers(-200, 200, (101, 30)),
        1e6 + rng.random((101, 30)) / 10,
        np.where(rng.random((101, 30)) < 0.1, -np.inf, rng.random((101, 30))),
    ],
    ids=["distinct", "ties", "flat", "many scales", "large offset", "infinite"],
)
def test_acceptability_agrees_with_sorting(scores, blocks):
    shares = jaxrank.acceptability(lambda row: row, scores)
    np.testing.assert_allclose(shares, shares_by_sorting(scores), atol=1e-12)


def test_many_items_are_ranked_by_sorting():
    scores = rng.integers(3000, size=(2, 5000))
    np.testing.assert_array_equal(jaxrank.to_ranks(scores), rankdata(-scores, axis=1))


def test_rounding_error_does_not_break_a_tie():
    shares = jaxrank.acceptability(lambda row: row, np.array([[0.3, 0.1 + 0.2]]))
    np.testing.assert_array_equal(shares, np.full((2, 2), 0.5))


def test_failed_members_are_counted_and_left_out():
    schemes = np.where(np.arange(101)[:, None] % 10 == 0, np.nan, SCHEMES)
    sound = schemes[np.isfinite(schemes).all(1)]
    scores = np.array(jax.vmap(lambda w: jaxrank.topsis(MATRIX, w).scores)(sound))
    tally = jaxrank.smaa(lambda w: jaxrank.topsis(MATRIX, w), schemes, batch_size=16)

    assert (tally.succeeded, tally.failed) == (90, 11)
    np.testing.assert_allclose(tally.shares, shares_by_sorting(scores))
    np.testing.assert_allclose(tally.mean_scores, scores.mean(0))
    for item, central in enumerate(tally.central):
        won = sound[scores.argmax(1) == item]
        np.testing.assert_allclose(central, won.mean(0) if len(won) else np.nan)
    with pytest.warns(UserWarning, match="11 of 101 members failed"):
        jaxrank.acceptability(lambda w: jaxrank.topsis(MATRIX, w), schemes)


def test_a_new_lambda_over_new_data_is_not_compiled_again():
    from jaxrank.analysis.sweeps import _map

    def run(matrix):
        return jaxrank.sweep(lambda w: jaxrank.weighted_sum(matrix, w).scores, SCHEMES)

    first, compiled = run(MATRIX), _map._cache_size()
    np.testing.assert_allclose(run(MATRIX[::-1]), first[:, ::-1])
    assert _map._cache_size() == compiled


def test_a_changed_constant_is_seen():
    results = [jaxrank.sweep(lambda x, c=c: c * x, np.ones(2))[0] for c in (2.0, 3.0)]
    assert results == [2, 3]


@pytest.mark.parametrize("batch", [np.ones((0, 3)), (np.ones(2), np.ones(3)), 1.0])
def test_a_batch_needs_one_first_axis(batch):
    with pytest.raises(ValueError, match="share a first axis"):
        jaxrank.sweep(lambda x: x, batch)


def test_whole_number_members_have_a_centre():
    tally = jaxrank.smaa(lambda row: row, np.array([[3, 1], [1, 4], [2, 1]]))
    np.testing.assert_allclose(tally.central, [[2.5, 1], [1, 4]])


def test_the_bootstrap_of_a_matrix_has_the_binomial_spread():
    matrix = np.array([[0, 700], [300, 0]])
    scores = jaxrank.bootstrap(jax.random.key(0), jaxrank.average_score, matrix).scores
    assert scores[:, 0].std() == pytest.approx((0.7 * 0.3 / 1000) ** 0.5, rel=0.1)


def test_second_derivatives_through_a_sweep_are_those_through_vmap():
    matrices, direction = rng.random((2, 3, 4, 4)) + 0.2

    def loss(step, apply):
        return jnp.sum(apply(jaxrank.fair_bets, matrices + step * direction).scores ** 3)

    curvature = jax.jit(jax.hessian(loss), static_argnums=1)
    expected = curvature(0.0, lambda fn, batch: jax.vmap(fn)(batch))
    np.testing.assert_allclose(curvature(0.0, jaxrank.sweep), expected, rtol=1e-7)
