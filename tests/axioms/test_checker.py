"""The checker's verdicts against what is known, and its counterexamples against plain NumPy."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import jaxrank
from jaxrank.analysis.axioms import AXIOMS, check_axioms

RANDOM = {"samples": 512, "descents": 0}


def broken(verdicts):
    return {name for name, verdict in verdicts.items() if verdict.counterexample}


def share(points):
    return points.sum(1) / (points + points.T).sum(1)


def stakes(points):
    """Fair bets, as the null vector of a dense matrix."""
    vector = np.linalg.svd(points - np.diag(points.sum(0)))[2][-1]
    return vector / vector.sum()


def performance(points):
    games, played = points + points.T, (points + points.T).sum(1)
    implied = np.log(points.sum(1) / points.sum(0))
    surplus = played * (implied - played @ implied / played.sum())
    return np.linalg.pinv(np.diag(played) - games) @ surplus


def order(scores):
    return np.sign(np.subtract.outer(scores, scores).round(9))


@pytest.fixture(scope="module")
def fair_bets():
    return check_axioms(jaxrank.fair_bets, **RANDOM)


def test_fair_bets_keep_the_axioms_that_characterise_them(fair_bets):
    for name in ("anonymity", "quasi-flatness", "losses"):
        assert fair_bets[name].counterexample is None
        assert fair_bets[name].tried > 100


def test_fair_bets_break_inversion(fair_bets):
    found = fair_bets["inversion"].counterexample
    before, after = found.tournaments.values()
    np.testing.assert_array_equal(after, before.T)
    assert order(stakes(before))[found.pair] != -order(stakes(after))[found.pair]
    np.testing.assert_allclose(found.scores["A"], stakes(before), atol=1e-9)


def test_fair_bets_break_score_consistency(fair_bets):
    found = fair_bets["score-consistency"].counterexample
    points = found.tournaments["A"]
    assert len(set((points + points.T)[np.triu_indices(4, 1)])) == 1
    assert order(stakes(points))[found.pair] != order(points.sum(1))[found.pair]


def test_fair_bets_heed_irrelevant_matches(fair_bets):
    found = fair_bets["irrelevant-matches"].counterexample
    before, after = found.tournaments.values()
    assert set(np.argwhere(before != after).ravel()).isdisjoint(found.pair)
    assert order(stakes(before))[found.pair] != order(stakes(after))[found.pair]


def test_counterexamples_are_small_whole_numbers(fair_bets):
    for name in broken(fair_bets):
        for points in fair_bets[name].counterexample.tournaments.values():
            assert points.dtype.kind == "i"
            assert points.min() == points.trace() == 0
            assert points.sum() <= 24


def test_neustadtl_breaks_inversion_and_score_consistency():
    assert broken(check_axioms(jaxrank.neustadtl, **RANDOM)) >= {"inversion", "score-consistency"}


def test_recursive_performance_can_punish_a_better_result():
    verdicts = check_axioms(jaxrank.recursive_performance, samples=4096, descents=0)
    found = verdicts["monotonicity"].counterexample
    before, after = found.tournaments.values()
    np.testing.assert_array_equal(before + before.T, after + after.T)
    assert np.argwhere(after > before)[:, 0].tolist() == [found.pair[0]]
    assert order(performance(before))[found.pair] > order(performance(after))[found.pair]
    assert broken(verdicts).isdisjoint({"anonymity", "inversion", "score-consistency"})


@pytest.mark.parametrize(
    "disguise",
    [
        lambda scores: scores,
        lambda scores: 1e-12 * scores,
        lambda scores: 1e6 + scores,
        lambda scores: jnp.exp(60 * scores),
        lambda scores: scores - scores.mean() + 1e-13 * jnp.arange(scores.size),
    ],
    ids=["plain", "tiny", "offset", "steep", "noisy"],
)
def test_rounding_and_scale_make_no_violations(disguise):
    verdicts = check_axioms(lambda points: disguise(share(points)), **RANDOM)
    assert broken(verdicts) == {"losses", "bridge"}


@pytest.mark.parametrize(
    ("axiom", "method"),
    [
        ("anonymity", lambda a: share(a).at[3].add(0.01)),
        ("responsiveness", lambda a: jnp.minimum(share(a), 0.6)),
        ("monotonicity", lambda a: -abs(share(a) - 0.6)),
        ("irrelevant-matches", lambda a: share(a) + 0.1 * a @ share(a)),
        ("quasi-flatness", lambda a: share(a) + (a.sum(1) > 20)),
        ("inversion", lambda a: share(a) + 0.01 * a.sum(1)),
        ("score-consistency", lambda a: (a > a.T).sum(1)),
    ],
)
def test_an_average_broken_on_purpose_is_caught(axiom, method):
    assert check_axioms(method, axiom, **RANDOM)[axiom].counterexample


def test_descent_finds_what_random_search_misses():
    def method(points):  # rises with an item's points, up to 400 of them
        return points.sum(1) - points.sum(1) ** 2 / 800

    (missed,) = check_axioms(method, "monotonicity", samples=1024 * 30, descents=0).values()
    assert missed.counterexample is None
    (found,) = check_axioms(method, "monotonicity", samples=0, descents=1024, steps=30).values()
    assert found.counterexample.found_by == "descent"
    assert max(points.sum(1).max() for points in found.counterexample.tournaments.values()) > 400


@pytest.mark.parametrize("axiom", ["anonymity", "losses", "score-consistency", "quasi-flatness"])
def test_the_gradient_through_a_family_matches_finite_differences(axiom):
    rng = np.random.default_rng(0)
    family = AXIOMS[axiom](rng, 4)
    amounts, step = rng.uniform(1, 2, (2, 1, len(family.parts)))
    directions = rng.normal(size=(2, 1, 4))

    def value(amounts):
        scores = (family.tournaments(amounts) ** 2).sum(-1)
        return np.sum(directions * family.compared(amounts, scores))

    gradient = family.pull_back(
        *directions, lambda slopes: 2 * slopes[..., None] * family.tournaments(amounts)
    )
    difference = (value(amounts + 1e-4 * step) - value(amounts - 1e-4 * step)) / 2e-4
    assert np.sum(gradient * step) == pytest.approx(difference)


def test_a_failure_is_not_a_violation():
    def fails_where_wrong(points):
        wrong = points.sum() > 20
        scores = jnp.where(wrong, jnp.arange(4.0), share(points))
        status = jnp.where(wrong, jaxrank.Status.NOT_CONVERGED, jaxrank.Status.OK)
        return jaxrank.Solution(status, scores, jnp.int32(0), jnp.zeros(()))

    assert broken(check_axioms(fails_where_wrong)) == {"losses", "bridge"}


def test_a_method_that_always_fails_passes_nothing():
    verdicts = check_axioms(lambda points: share(points) * jnp.nan, samples=64, steps=2)
    assert {verdict.summary for verdict in verdicts.values()} == {"no case applied"}


def test_one_trace_serves_every_axiom():
    traces = []
    verdicts = check_axioms(lambda points: traces.append(1) or share(points), n_items=5, steps=2)
    assert list(verdicts) == list(AXIOMS)
    assert len(traces) == 1


def test_a_list_of_comparisons_gives_what_the_matrix_does():
    def from_list(data):
        won = jnp.zeros(data.n_items).at[data.first].add(data.weight * data.outcome)
        return won / won.at[data.second].add(data.weight * data.outcome)

    listed, plain = check_axioms(from_list, listed=True, **RANDOM), check_axioms(share, **RANDOM)
    assert list(map(str, listed.values())) == list(map(str, plain.values()))


def test_a_numpy_method_is_checked_through_a_callback():
    def method(points):
        like = jax.ShapeDtypeStruct((4,), points.dtype)
        return jax.pure_callback(
            lambda a: np.asarray(a).sum(-1), like, points, vmap_method="expand_dims"
        )

    verdicts = check_axioms(method, ["anonymity", "inversion"], **RANDOM)
    assert broken(verdicts) == {"inversion"}


def test_the_search_is_in_float64_whatever_the_caller_uses():
    with jax.enable_x64(False):
        found = check_axioms(share, "bridge", **RANDOM)["bridge"].counterexample
    np.testing.assert_allclose(found.scores["A"], share(found.tournaments["A"]), rtol=1e-15)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (share, {"axioms": "inverson"}, 'Did you mean "inversion"'),
        (share, {"n_items": 3}, "from 4 to 16"),
        (share, {"samples": -1}, "negative"),
        (share, {"tolerance": 0}, "tolerance"),
        (lambda a: a, {}, "one per item"),
        (lambda a: share(a).astype("float32"), {}, "float32"),
    ],
)
def test_refusals(method, options, message):
    with pytest.raises(jaxrank.InputError, match=message):
        check_axioms(method, **options)
