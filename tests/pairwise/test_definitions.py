"""Each method against its definition in dense NumPy, published values, and other libraries."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from scipy import optimize, special

import jaxrank
from jaxrank import Comparisons, Status

rng = np.random.default_rng(0)
N = 12
FIRST = rng.integers(0, N, 400)
SECOND = (FIRST + rng.integers(1, N, 400)) % N
OUTCOME = rng.choice([0, 0.5, 1], 400)
GAMES = Comparisons(FIRST, SECOND, OUTCOME, N)

A = np.zeros((N, N))
np.add.at(A, (FIRST, SECOND), OUTCOME)
np.add.at(A, (SECOND, FIRST), 1 - OUTCOME)
M, I = A + A.T, np.eye(N)  # noqa: E741
m, margin = M.sum(1), (A - A.T).sum(1)
L, s = np.diag(m) - M, A.sum(1) / m


def perron(matrix):
    values, vectors = np.linalg.eig(matrix)
    vector = vectors[:, values.real.argmax()].real
    return vector / vector.sum()


def performance():
    c = special.logit(s)
    return np.linalg.pinv(L) @ (m * (c - m @ c / m.sum()))


EPSILON = 1 / (M.max() * (N - 2))
DEFINITIONS = {
    "average_score": s,
    "invariant": perron(A / A.sum(0)),
    "fair_bets": perron(A / A.sum(0)[:, None]),
    "pagerank": perron(0.85 * A / A.sum(0) + 0.15 / N),
    "keener": perron(A / m[:, None]),
    "recursive_performance": performance(),
    "arpo": M @ performance() / m,
    "total_points": A.sum(1),
    "buchholz": M @ A.sum(1),
    "neustadtl": A @ A.sum(1),
    "recursive_buchholz": np.linalg.pinv(I - M / m[:, None]) @ (s - 0.5),
    "least_squares": np.linalg.pinv(L) @ margin,
    "colley": np.linalg.solve(2 * I + L, 1 + margin / 2),
    "generalised_row_sum": np.linalg.solve(I + EPSILON * L, (1 + EPSILON * M.max() * N) * margin),
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_method_meets_its_definition(name):
    np.testing.assert_allclose(getattr(jaxrank, name)(GAMES).scores, DEFINITIONS[name], atol=1e-9)


def test_arpo_cuts_the_best_and_the_worst_opponents():
    met = [np.sort(np.repeat(performance(), row.astype(int)))[2:-1].mean() for row in M]
    np.testing.assert_allclose(jaxrank.arpo(GAMES, cut_best=1, cut_worst=2).scores, met, atol=1e-9)


TALK = [
    ((1, 1, 0.9, 0.1), [0.7, 0.633, 0.1, 0.1], [1.010, 1.037, -1.017, -1.031],
     [1.099, 1.099, -1.099, -1.099], [0.703, 0.703, 0.078, 0.078]),
    ((1, 1, 90, 10), [0.892, 0.633, 0.1, 0.1], [1.127, 0.971, -1.049, -1.048],
     [1.099, 1.099, -1.099, -1.099], [0.703, 0.703, 0.078, 0.078]),
    ((0.9, 1.1, 90, 10), [0.891, 0.667, 0.1, 0.1], [1.087, 1.082, -1.085, -1.084],
     [1.055, 1.227, -1.140, -1.142], [0.637, 0.764, 0.071, 0.070]),
]  # fmt: skip


@pytest.mark.parametrize("tournament", TALK)
def test_the_tournaments_of_gonzalez_diaz(tournament):
    (a, b, c, d), *published = tournament
    points = np.array([[0, a, c, 0.9], [b, 0, 0.9, 0], [d, 0.1, 0, 0], [0.1, 0, 0, 0]])
    methods = jaxrank.average_score, jaxrank.recursive_performance, jaxrank.bradley_terry
    bets = np.asarray(jaxrank.fair_bets(points).scores)
    ours = [method(points).scores for method in methods] + [bets / np.linalg.norm(bets)]
    np.testing.assert_allclose(ours, published, atol=1e-3)


def chances(gap, tie, ties):
    worth = np.exp(gap)
    if ties == "davidson":
        return np.array([worth, tie * np.sqrt(worth), np.ones_like(gap)]) / (
            worth + tie * np.sqrt(worth) + 1
        )
    win, loss = worth / (worth + tie), 1 / (1 + tie * worth)
    return np.array([win, 1 - win - loss, loss])


@pytest.mark.parametrize("ties", ["davidson", "rao-kupper"])
def test_ties_and_covariates_agree_with_scipy_on_the_likelihood_as_written(ties):
    x = np.column_stack([np.ones(400), 1000 * np.random.default_rng(1).normal(size=400)])

    def loss(p):
        r = np.append(p[: N - 1], -p[: N - 1].sum())
        gap = r[FIRST] - r[SECOND] + x @ (p[N - 1 : -1] / [1, 1000])
        return -np.log(chances(gap, p[-1], ties)[(2 - 2 * OUTCOME).astype(int), range(400)]).sum()

    bounds = [(-3, 3)] * (N + 1) + [(0.1 if ties == "davidson" else 1.1, 9)]
    best = optimize.minimize(loss, np.r_[np.zeros(N + 1), 2], bounds=bounds, tol=1e-14).x
    fit = jaxrank.bradley_terry(GAMES, ties=ties, covariates=x)
    ours = np.r_[fit.scores[:-1], fit.coefficients * np.array([1, 1000]), fit.tie_parameter]
    np.testing.assert_allclose(ours, best, atol=1e-4)
    np.testing.assert_allclose(fit.log_loss, loss(best) / 400, rtol=1e-8)

    steps = 1e-3 * np.eye(N + 2)
    hessian = [
        [
            loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)
            for a in steps
        ]
        for b in steps
    ]
    variances = np.diagonal(jaxrank.bradley_terry_covariance(GAMES, ties=ties, covariates=x))
    variances = np.delete(variances, N - 1) * np.r_[np.ones(N), 1e6, 1]
    np.testing.assert_allclose(
        variances, np.diagonal(np.linalg.inv(np.array(hessian) / 4e-6)), 1e-3
    )


def test_the_normal_link_is_stationary():
    r = np.asarray(jaxrank.bradley_terry(GAMES, link="normal").scores)
    gap = r[:, None] - r
    pull = A * np.exp(-(gap**2) / 2) / special.ndtr(gap)
    np.testing.assert_allclose(pull.sum(1), pull.sum(0), atol=1e-8)


@pytest.mark.parametrize("optimizer", [optax.lbfgs(), optax.sgd(10.0)], ids=["lbfgs", "sgd"])
def test_any_optax_optimiser_reaches_the_same_maximum(optimizer):
    fit = jaxrank.bradley_terry(GAMES, optimizer=optimizer, tolerance=1e-8)
    np.testing.assert_allclose(fit.scores, jaxrank.bradley_terry(GAMES).scores, atol=1e-6)


def test_newton_serves_other_losses():
    def loss(p):
        return jnp.cosh(p["x"] - 2) + (p["y"] - p["x"]) ** 2

    @jax.jit
    def step(p, state):
        value, grad = jax.value_and_grad(loss)(p)
        update, state = solver.update(grad, state, p, value=value, grad=grad, value_fn=loss)
        return optax.apply_updates(p, update), state

    solver, p = jaxrank.newton(), {"x": np.zeros(()), "y": np.zeros(())}
    state = solver.init(p)
    for _ in range(8):
        p, state = step(p, state)
    np.testing.assert_allclose([p["x"], p["y"]], 2, atol=1e-6)


def test_agreement_with_choix():
    choix = pytest.importorskip("choix")
    np.testing.assert_allclose(
        jaxrank.bradley_terry(GAMES).scores, choix.ilsr_pairwise_dense(A, tol=1e-12), atol=1e-8
    )
    spectral = np.exp(choix.lsr_pairwise_dense(A))
    np.testing.assert_allclose(jaxrank.fair_bets(GAMES).scores, spectral / spectral.sum())


def test_agreement_with_igraph():
    igraph = pytest.importorskip("igraph")
    winner, loser = np.random.default_rng(2).integers(0, 300, (2, 600))
    winner, loser = winner[winner != loser], loser[winner != loser]
    graph = igraph.Graph(300, np.column_stack([loser, winner]).tolist(), directed=True)
    ours = jaxrank.pagerank(Comparisons(winner, loser, np.ones(winner.size), 300))
    np.testing.assert_allclose(ours.scores, graph.pagerank(), atol=1e-10)


def test_agreement_with_evalica():
    evalica = pytest.importorskip("evalica")
    kinds = {1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}
    votes = FIRST.tolist(), SECOND.tolist(), [kinds[outcome] for outcome in OUTCOME]
    worths = np.log(evalica.bradley_terry(*votes, tolerance=1e-12).scores.sort_index())
    np.testing.assert_allclose(
        jaxrank.bradley_terry(GAMES).scores, worths - worths.mean(), atol=1e-6
    )
    np.testing.assert_allclose(jaxrank.elo(GAMES).scores, evalica.elo(*votes).scores.sort_index())


@pytest.mark.parametrize(
    ("points", "status"),
    [
        ([[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]], Status.ONE_WAY),
        ([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]], Status.UNLINKED),
        ([[0, 1, 1, 1], [1, 0, 1, 1], [1, 1, 0, -1], [1, 1, 1, 0]], Status.INVALID_INPUT),
    ],
)
@pytest.mark.parametrize("method", [jaxrank.bradley_terry, jaxrank.fair_bets])
def test_data_with_no_answer_is_not_ok(method, points, status):
    solution = method(np.array(points, float))
    assert solution.status == status
    assert np.isnan(solution.scores).all()
    assert solution.message == status.message


def test_too_few_steps_is_not_ok():
    assert jaxrank.fair_bets(GAMES, max_steps=2).status == Status.NOT_CONVERGED
    assert jaxrank.bradley_terry(GAMES, max_steps=1).status == Status.NOT_CONVERGED


def test_a_perfect_score_has_no_performance():
    points = np.triu(np.ones((4, 4)))
    assert jaxrank.recursive_performance(points).status == Status.PERFECT_SCORE


@pytest.mark.parametrize("name", [*DEFINITIONS, "bradley_terry"])
def test_team_matches_converge_with_finite_gradients_at_ties_and_empty_pairs(name):
    def total(points):
        solution = getattr(jaxrank, name)(points)
        return solution.scores[0] - solution.scores[1], solution.ok

    across = np.kron([[0, 1], [1, 0]], np.ones((2, 2)))
    uneven = across * np.arange(1, 17).reshape(4, 4)
    gradients, ok = jax.jit(jax.vmap(jax.grad(total, has_aux=True)))(np.stack([across, uneven]))
    assert ok.all()
    assert np.isfinite(gradients).all()


def test_pagerank_does_not_stop_early_among_many_items():
    data = Comparisons(np.array([1, 2]), np.array([0, 1]), np.ones(2), 2000)
    assert jaxrank.pagerank(data).scores[2] == pytest.approx(0.0012847, abs=5e-8)


def test_a_long_chain_converges():
    n, step = 400, np.arange(399)
    data = Comparisons(step, step + 1, np.full(n - 1, 0.501), n)
    gap = special.logit(0.501)
    np.testing.assert_allclose(-np.diff(jaxrank.bradley_terry(data).scores), gap, atol=1e-8)
    np.testing.assert_allclose(-np.diff(np.log(jaxrank.fair_bets(data).scores)), gap, atol=1e-7)
    np.testing.assert_allclose(-np.diff(jaxrank.least_squares(data).scores), 0.002, atol=1e-8)


def test_the_fide_table_rounds_halves_up():
    points = np.array([[0.0, 5], [3, 0]])
    gap = -np.diff(jaxrank.recursive_performance(points, link="fide").scores)
    assert gap == pytest.approx((95 + 87) / 2)


def test_the_bootstrap_has_the_spread_of_a_proportion():
    data = Comparisons(
        np.zeros(2, int), np.ones(2, int), np.array([1.0, 0]), 2, np.array([70.0, 30])
    )
    scores = jaxrank.bootstrap(
        jax.random.key(0), jaxrank.average_score, data, resamples=4000
    ).scores
    assert scores[:, 0].std() == pytest.approx(np.sqrt(0.7 * 0.3 / 100), rel=0.05)
