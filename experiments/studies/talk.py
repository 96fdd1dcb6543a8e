"""González-Díaz's talk on ranking in tournaments: its three examples, and its three claims."""

import functools
from dataclasses import dataclass
from pathlib import Path

import jax
import numpy as np
import pandas as pd

import jaxrank
from experiments.config import require
from experiments.methods import disorder, resolve
from experiments.output import dots, estimate, panels, save, show
from jaxrank.analysis import schedules

# The entries a, b, c, d of each tournament, and its scores as printed, to three decimals.
ENTRIES = (1, 1, 0.9, 0.1), (1, 1, 90, 10), (0.9, 1.1, 90, 10)
PUBLISHED = {
    "average-score": [[0.7, 0.633, 0.1, 0.1], [0.892, 0.633, 0.1, 0.1], [0.891, 0.667, 0.1, 0.1]],
    "recursive-performance": [
        [1.010, 1.037, -1.017, -1.031],
        [1.127, 0.971, -1.049, -1.048],
        [1.087, 1.082, -1.085, -1.084],
    ],
    "bradley-terry": [*2 * [[1.099, 1.099, -1.099, -1.099]], [1.055, 1.227, -1.140, -1.142]],
    "fair-bets": [*2 * [[0.703, 0.703, 0.078, 0.078]], [0.637, 0.764, 0.071, 0.070]],
}
ROUNDING = 1e-8  # what a solver's error can explain


@dataclass(frozen=True)
class Config:
    """The claims are tested on simulated Swiss events.

    Attributes:
        events, players, rounds: their number and size.
        spread: the standard deviation of the true ratings, in log odds.
        ties: the chance of a draw between equals.
        iterations: the steps of the recursion.
    """

    events: int = 500
    players: int = 40
    rounds: int = 9
    spread: float = 1.0
    ties: float = 0.4
    iterations: int = 120
    seed: int = 0

    def __post_init__(self) -> None:
        sizes = self.events, self.players, self.rounds, self.iterations
        require(min(sizes) >= 2, "events, players, rounds and iterations must be at least 2.")
        require(0 <= self.ties <= 1, "ties must be between 0 and 1.")


def run(config: Config, output: Path) -> None:
    examples = _examples()
    save(examples, output / "examples.csv")
    long = examples.melt(["tournament", "item", "method"], ["published", "ours"], var_name="source")
    wide = long.pivot(index=["tournament", "item"], columns=["method", "source"], values="value")
    show("The talk's tournaments", wide.sort_index(axis=1))
    print(f"The largest difference is {examples['difference'].abs().max():.5f}.")

    rng = np.random.default_rng(config.seed)
    points = _events(config, rng)
    solution = jax.vmap(jaxrank.recursive_performance)(points)
    ok = np.asarray(solution.ok)
    require(ok.sum() > 1, "Too few events have ratings. Raise events, rounds or ties.")
    starts = rng.normal(0, 3, points.shape[:2])
    seeded = jax.vmap(lambda a, start: jaxrank.recursive_performance(a, initial=start).scores)
    ratings, from_starts = np.asarray(solution.scores)[ok], np.asarray(seeded(points, starts))[ok]

    distances = _recursion(points[ok], starts[ok], ratings, config.iterations)
    excess = _performance(points[ok], ratings) - ratings
    links = _links(points, ok, ratings)
    save(links, output / "links.csv")
    show(f"Against the logistic link, in the {ok.sum()} events with no perfect score", links)

    start, link = "The starting ratings do not matter", "The link matters little"
    claims = pd.DataFrame(
        [
            (
                start,
                "largest change in a gap, given initial=",
                _span(from_starts - ratings),
                ROUNDING,
            ),
            (start, "largest error in a gap, after the recursion", distances[-1].max(), ROUNDING),
            (link, "% of pairs reordered, by the worst link", links["reordered"].max(), 5),
            ("Performance is rating plus a constant", "largest range", _span(excess), ROUNDING),
        ],
        columns=["claim", "measure", "value", "limit"],
    )
    claims["holds"] = claims["value"] <= claims["limit"]
    save(claims, output / "claims.csv")
    show("The claims about recursive performance", claims.set_index("claim"))
    _draw(output / "claims.png", distances, links, ratings[0], (ratings + excess)[0])


def _examples() -> pd.DataFrame:
    tournaments = np.array(
        [[[0, a, c, 0.9], [b, 0, 0.9, 0], [d, 0.1, 0, 0], [0.1, 0, 0, 0]] for a, b, c, d in ENTRIES]
    )
    rows = []
    for name, method in resolve(PUBLISHED, {}).items():
        ours = np.array([method(points).scores for points in tournaments])
        if name == "fair-bets":  # the talk scales them to length 1
            ours /= np.linalg.norm(ours, axis=1, keepdims=True)
        for (i, item), score in np.ndenumerate(ours):
            rows.append((i + 1, name, item + 1, PUBLISHED[name][i][item], score))
    table = pd.DataFrame(rows, columns=["tournament", "method", "item", "published", "ours"])
    return table.assign(difference=table["ours"] - table["published"])


def _events(config: Config, rng: np.random.Generator) -> np.ndarray:
    def play(key: jax.Array, strengths: jax.Array) -> jax.Array:
        chances = schedules.win_chances(strengths)
        games = schedules.swiss(key, chances, rounds=config.rounds, ties=config.ties)
        return jaxrank.as_points(games).matrix()

    keys = jax.random.split(jax.random.key(config.seed), config.events)
    strengths = rng.normal(0, config.spread, (config.events, config.players))
    return np.asarray(jax.jit(jax.vmap(play))(keys, strengths))


def _performance(points: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Give the opponents' mean rating plus the gap that the score implies, in plain NumPy."""
    games = points + points.mT
    opposition = np.einsum("eij,ej->ei", games, ratings) / games.sum(2)
    return opposition + np.log(points.sum(2) / points.sum(1))


def _recursion(
    points: np.ndarray, ratings: np.ndarray, limit: np.ndarray, steps: int
) -> np.ndarray:
    """Replace ratings by performances over and over, and follow the largest error in any gap."""
    distances = []
    for _ in range(steps):
        ratings = _performance(points, ratings)
        distances.append(np.ptp(ratings - limit, axis=1))
    return np.array(distances)


def _links(points: np.ndarray, ok: np.ndarray, logistic: np.ndarray) -> pd.DataFrame:
    rows = []
    for link in ("normal", "fide"):
        rate = jax.vmap(functools.partial(jaxrank.recursive_performance, link=link))
        rows.append(_departure(link, np.asarray(rate(points).scores)[ok], logistic))
    # Under a straight line, recursive performance is recursive Buchholz.
    linear = jax.vmap(jaxrank.recursive_buchholz)(points).scores
    return pd.DataFrame([*rows, _departure("linear", np.asarray(linear)[ok], logistic)])


def _departure(link: str, ratings: np.ndarray, logistic: np.ndarray) -> dict[str, object]:
    reordered = estimate("reordered", disorder(ratings, logistic))
    new_winner = estimate("new_winner", 100 * (ratings.argmax(1) != logistic.argmax(1)))
    return {"link": link, **reordered, **new_winner}


def _span(values: np.ndarray) -> float:
    return np.ptp(values, axis=1).max()


def _draw(
    path: Path, distances: np.ndarray, links: pd.DataFrame, rating: np.ndarray, result: np.ndarray
) -> None:
    with panels(path, "Recursive performance in simulated Swiss events", (1, 3), (12, 3.8)) as axes:
        start, link, constant = axes[0]
        start.semilogy(distances[:, :20], color="C0", alpha=0.4, linewidth=1)
        start.set(title="From random starts", xlabel="step", ylabel="largest error in a gap")
        dots(link, links, "link", "reordered")
        link.set(title="Against the logistic link", xlabel="% of pairs reordered")
        constant.axline((0, 0), slope=1, color="grey", linewidth=1)
        constant.plot(rating, result, "o", markersize=4)
        constant.set(title="The players of one event", xlabel="rating", ylabel="performance")
