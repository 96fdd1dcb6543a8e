"""The schedules against their rules, replayed in plain Python."""

import collections
import functools
import itertools

import jax
import numpy as np
import pytest

import jaxrank
from jaxrank.analysis import schedules

KEY = jax.random.key(0)


def chances(n):
    strengths = np.linspace(1, -1, n)
    return 1 / (1 + np.exp(strengths[None] - strengths[:, None]))


def rows(data):
    return list(zip(data.first.tolist(), data.second.tolist(), data.outcome.tolist(), strict=True))


def test_win_chances_follow_the_link():
    np.testing.assert_allclose(schedules.win_chances(np.linspace(1, -1, 5)), chances(5))


@pytest.mark.parametrize("n", [2, 5, 6])
def test_a_round_robin_pairs_everyone_once_a_cycle(n):
    games = [sorted(row[:2]) for row in rows(schedules.round_robin(KEY, chances(n), cycles=2))]
    assert sorted(games) == sorted(2 * list(map(list, itertools.combinations(range(n), 2))))
    for one_round in np.reshape(games, (-1, n // 2 * 2)):
        assert len(set(one_round)) == len(one_round)


@pytest.mark.parametrize("n", [9, 16])
def test_a_swiss_pairs_the_leader_with_the_best_it_has_not_met(n):
    games = iter(rows(schedules.swiss(KEY, chances(n), rounds=5, ties=0.3)))
    points, met, byes = np.zeros(n), np.zeros((n, n)), []
    for _ in range(5):
        one_round = list(itertools.islice(games, n // 2))
        free = {item for game in one_round for item in game[:2]}
        assert len(free) == n // 2 * 2
        for bye in set(range(n)) - free:
            assert bye not in byes
            assert points[bye] == np.delete(points, byes).min()
            byes.append(bye)
        for first, second, outcome in one_round:
            assert points[first] == max(points[item] for item in free)
            free.remove(first)
            best = max((-met[first, item], points[item]) for item in free)
            assert (-met[first, second], points[second]) == best
            free.remove(second)
            points[[first, second]] += outcome, 1 - outcome
            met[[first, second], [second, first]] += 1


@pytest.mark.parametrize(("n", "champion_games"), [(8, {3}), (11, {3, 4})])
def test_a_knockout_leaves_one_unbeaten(n, champion_games):
    still_in, played = set(range(n)), collections.Counter()
    for first, second, outcome in rows(schedules.knockout(KEY, chances(n))):
        assert len({first, second} & still_in) == 2
        still_in.remove(second if outcome == 1 else first)
        played.update([first, second])
    (champion,) = still_in
    assert played[champion] in champion_games


def test_random_pairs_are_even_and_results_follow_the_chances():
    data = schedules.random_pairs(KEY, chances(4), games=120_000, ties=0.4)
    games, points, draws = np.zeros((3, 4, 4))
    for total, value in ((games, 1), (points, data.outcome), (draws, data.outcome == 0.5)):
        np.add.at(total, (data.first, data.second), np.asarray(value))
    pairs, expected = ~np.eye(4, dtype=bool), chances(4)
    assert games.trace() == 0
    # Each bound is four standard errors.
    np.testing.assert_allclose(games[pairs], 10_000, atol=400)
    np.testing.assert_allclose(points[pairs] / games[pairs], expected[pairs], atol=0.02)
    tied = 0.8 * np.minimum(expected, 1 - expected)
    np.testing.assert_allclose(draws[pairs] / games[pairs], tied[pairs], atol=0.02)


def test_an_arena_favours_close_contests_and_popular_items():
    play = functools.partial(schedules.arena, KEY, chances(4), games=120_000)
    close, games = play(skew=0.0, focus=2.0), np.zeros((4, 4))
    np.add.at(games, (close.first, close.second), 1)
    odds = (4 * chances(4) * chances(4).T) ** 2 * (1 - np.eye(4))
    np.testing.assert_allclose(games / games.sum(), odds / odds.sum(), atol=0.004)
    counts = np.bincount(play(skew=2.0, focus=0.0).first)
    assert counts.max() > 2 * counts.min()


def test_an_arena_links_every_item_at_once():
    batch = jax.vmap(lambda key: schedules.arena(key, chances(8), games=7))
    assert jax.vmap(jaxrank.least_squares)(batch(jax.random.split(KEY, 50))).ok.all()


def test_bad_input_gives_no_plausible_games():
    assert not jaxrank.total_points(schedules.knockout(KEY, 1 + chances(8))).ok
    with pytest.raises(ValueError, match="square"):
        schedules.knockout(KEY, np.zeros(4))
    with pytest.raises(ValueError, match="rounds must be at least 1"):
        schedules.swiss(KEY, chances(4), rounds=0)
