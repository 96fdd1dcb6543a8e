"""A rival for each method: a peer library's version, or else one in NumPy and SciPy."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from experiments.benchmarks.cases import KINDS, VERBS, Games, Panel, Problem
from experiments.benchmarks.interfaces import ASPIRATION
from experiments.benchmarks.tables import power_weakness
from experiments.benchmarks.worker import Job


def _totals(games: Games, of_first: Any, of_second: Any) -> np.ndarray:
    sides = (games.first, of_first), (games.second, of_second)
    return np.add(*(np.bincount(side, values, games.items) for side, values in sides))


def _wins(games: Games) -> np.ndarray:
    return _totals(games, games.outcome, 1 - games.outcome)


def _buchholz(games: Games) -> np.ndarray:
    wins = _wins(games)
    return _totals(games, wins[games.second], wins[games.first])


def _neustadtl(games: Games) -> np.ndarray:
    wins, won = _wins(games), games.outcome
    return _totals(games, won * wins[games.second], (1 - won) * wins[games.first])


def _points(games: Games) -> Any:
    from scipy.sparse import csr_array

    places = np.r_[games.first, games.second], np.r_[games.second, games.first]
    return csr_array((np.r_[games.outcome, 1 - games.outcome], places), (games.items,) * 2)


def _linear(games: Games, ridge: float, target: Callable[[Any, Any], np.ndarray]) -> np.ndarray:
    """Solve ``(ridge + L) r = target(wins, games)`` by conjugate gradients."""
    from scipy.sparse import diags_array, linalg

    points = _points(games)
    played = points.sum(0) + points.sum(1)
    system, jacobi = (
        diags_array(played + ridge) - points - points.T,
        diags_array(1 / (played + ridge)),
    )
    ratings, _ = linalg.cg(system, target(points.sum(1), played), rtol=1e-12, M=jacobi)
    return ratings if ridge else ratings - ratings.mean()


def _performance(wins: np.ndarray, played: np.ndarray) -> np.ndarray:
    gaps = np.log(wins / (played - wins))
    return played * (gaps - played @ gaps / played.sum())


def _perron(games: Games, step: Callable[[Any], Callable[[np.ndarray], np.ndarray]]) -> np.ndarray:
    from scipy.sparse import linalg

    product = linalg.LinearOperator((games.items,) * 2, step(_points(games)), dtype=float)
    vector = linalg.eigs(product, 1, which="LR", v0=np.ones(games.items), tol=1e-11, maxiter=300)[1]
    return vector.real[:, 0] / vector.real.sum()


def _pagerank(points: Any) -> Callable[[np.ndarray], np.ndarray]:
    shares = points.multiply(0.85 / points.sum(0)).tocsr()
    return lambda ratings: shares @ ratings + 0.15 * ratings.mean()


def _evalica(games: Games, method: str, **options: Any) -> np.ndarray:
    import evalica
    import pandas as pd

    kinds = np.array([evalica.Winner.Y, evalica.Winner.Draw, evalica.Winner.X], object)
    winners, index = kinds[(2 * games.outcome).astype(int)].tolist(), pd.RangeIndex(games.items)
    result = getattr(evalica, method)(games.first, games.second, winners, index, **options)
    return result.scores.sort_index().to_numpy()


def _bradley_terry(games: Games) -> np.ndarray:
    ratings = np.log(_evalica(games, "bradley_terry"))
    return ratings - ratings.mean()


def _pymcdm(name: str, *options: str, normalization: str = "", sign: int = 1) -> Callable:
    def score(problem: Problem) -> np.ndarray:
        from pymcdm import methods, normalizations

        scaling = (
            [getattr(normalizations, f"{normalization}_normalization")] if normalization else []
        )
        method = getattr(methods, name)(*options, *scaling)
        return sign * method(*problem, np.ones(problem.weights.size), validation=False)

    return score


def _topsis_al(problem: Problem) -> np.ndarray:
    attained = problem.matrix / ASPIRATION
    gained, missing = (
        np.linalg.norm(x * problem.weights, axis=1) for x in (attained, 1 - attained)
    )
    return (gained / gained.sum() - missing / missing.sum()) / 2


def _bwm(panel: Panel) -> list[np.ndarray]:
    from scipy.optimize import linprog

    def expert(best: np.ndarray, worst: np.ndarray) -> np.ndarray:
        unit = np.eye(best.size)
        misses = [top - best[:, None] * unit for top in unit[best == 1]]
        misses = np.vstack(misses + [unit - worst[:, None] * last for last in unit[worst == 1]])
        bounds = np.column_stack([np.vstack([misses, -misses]), -np.ones(2 * len(misses))])
        cost = np.append(0 * best, 1)
        return linprog(cost, bounds, np.zeros(len(bounds)), [1 - cost], [1]).x[:-1]

    return list(map(expert, *panel))


RIVALS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "bradley-terry": ("evalica", _bradley_terry),
    "elo": ("evalica", functools.partial(_evalica, method="elo")),
    "total-points": ("NumPy", _wins),
    "average-score": ("NumPy", lambda games: _wins(games) / _totals(games, None, None)),
    "buchholz": ("NumPy", _buchholz),
    "neustadtl": ("NumPy", _neustadtl),
    "recursive-performance": ("SciPy", lambda games: _linear(games, 0, _performance)),
    "least-squares": ("SciPy", lambda games: _linear(games, 0, lambda w, n: 2 * w - n)),
    "recursive-buchholz": ("SciPy", lambda games: _linear(games, 0, lambda w, n: w - n / 2)),
    "colley": ("SciPy", lambda games: _linear(games, 2, lambda w, n: 1 + w - n / 2)),
    "pagerank": ("SciPy", lambda games: _perron(games, _pagerank)),
    "invariant": ("SciPy", lambda games: _perron(games, lambda a: (a / a.sum(0)).tocsr().dot)),
    "fair-bets": ("SciPy", lambda games: _perron(games, lambda a: (a.T / a.sum(0)).T.tocsr().dot)),
    "keener": ("SciPy", lambda g: _perron(g, lambda a: (a.T / (a + a.T).sum(0)).T.tocsr().dot)),
    "drape": ("NumPy", lambda problem: power_weakness(*problem)),
    "topsis-al": ("NumPy", _topsis_al),
    "topsis": ("pymcdm", _pymcdm("TOPSIS", normalization="vector")),
    "vikor": ("pymcdm", _pymcdm("VIKOR", sign=-1)),
    "promethee2": ("pymcdm", _pymcdm("PROMETHEE_II", "usual")),
    "weighted-sum": ("pymcdm", _pymcdm("WSM", normalization="minmax")),
    "weighted-product": ("pymcdm", _pymcdm("WPM", normalization="linear")),
    "bwm": ("SciPy", _bwm),
}


def arrays(method: str, size: str, shape: str) -> Job:
    return functools.partial(RIVALS[method][1], KINDS[VERBS[method]].make(size, shape))


def frame(method: str, size: str, shape: str) -> Job:
    """Go from a frame of votes to a sorted table, with no checks and no intervals."""
    import pandas as pd

    votes = KINDS["rank"].make(size, shape).frame()

    def job() -> Any:
        codes, labels = pd.concat([votes["first"], votes["second"]]).factorize(sort=True)
        outcome = votes["winner"].map({"first": 1, "tie": 0.5, "second": 0}).to_numpy(float)
        scores = RIVALS[method][1](Games(*codes.reshape(2, -1), outcome, len(labels)))
        table = pd.DataFrame({"item": labels, "score": scores}).sort_values("score")
        return table.sort_values("item")["score"]

    return job
