"""Whether a case breaks its axiom, beyond any doubt from rounding."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Bool, Float

from jaxrank.analysis.axioms.family import (
    Amounts,
    Family,
    Order,
    Pairs,
    Ratings,
    Scores,
    Tournaments,
    flat,
)
from jaxrank.analysis.axioms.scorer import BATCH, Scorer

CLEAR = 1e4  # a gap must be this many times the noise to count as one


class Findings(NamedTuple):
    """How a batch of cases came out. A case is ``fair`` if the axiom applies to it."""

    tournaments: Tournaments
    scores: Scores
    fair: Bool[np.ndarray, " cases"]
    before: Order
    after: Order
    breaches: Pairs

    @property
    def severity(self) -> Float[np.ndarray, "cases n n"]:
        """2 for a pair that wrongly changes sides, 1 for a breach that involves a tie, else 0."""
        return self.breaches * np.where(self.before * self.after < 0, 2, 1)

    @property
    def merit(self) -> Float[np.ndarray, " cases"]:
        """How telling each case is: by its severity, and then by how few points it holds."""
        return self.severity.max((1, 2)) + 1 / (2 + self.tournaments.sum((1, 2, 3)))


@dataclasses.dataclass(frozen=True)
class Judge:
    """Scores cases and reads their orders.

    Attributes:
        scorer: the method.
        tolerance: the relative accuracy of its scores.
        unit: their usual spread. A flat ranking's own spread is all noise, and so no guide.
        ratios: whether they keep to one sign. If so, 1e-12 and 1e-15 may be far from level.
    """

    scorer: Scorer
    tolerance: float
    unit: float
    ratios: bool

    @classmethod
    def calibrated(cls, scorer: Scorer, n: int, tolerance: float) -> Self:
        # Some sparse and some full, so that a method that needs either scores a few.
        rng = np.random.default_rng(0)
        played = rng.random((BATCH, n, n)) < rng.uniform(0.5, 1.5, (BATCH, 1, 1))
        samples = rng.integers(1, 5, played.shape) * played * (1 - np.eye(n))
        scores = scorer.scores(samples)
        scores = scores[np.isfinite(scores).all(1)]
        unit = float(np.median(np.ptp(scores, axis=1))) if scores.size else 0.0
        return cls(scorer, tolerance, unit, bool((scores >= 0).all() or (scores <= 0).all()))

    def __call__(self, family: Family, amounts: Amounts) -> Findings:
        tournaments = family.tournaments(amounts)
        scores = self.scorer.scores(tournaments)
        fair = np.all(np.isfinite(scores).all(2) & _linked(tournaments), 1)
        scores = np.where(fair[:, None, None], scores, 0)
        if family.starts_flat:
            fair &= flat(self.order(scores[:, 0]))
        expected, found = family.compared(amounts, scores)
        before = self.order(expected) if family.yardstick is None else np.sign(_gaps(expected))
        after = self.order(found)
        breaches = family.breach(before, after) & family.watched & fair[:, None, None]
        return Findings(tournaments, scores, fair, before, after, breaches)

    def order(self, scores: Ratings) -> Order:
        gaps, sizes = _gaps(scores), abs(scores)
        spread = np.maximum(np.ptp(scores, axis=1), self.unit)[:, None, None]
        rounding = 4 * np.finfo(float).eps * sizes.max(1)[:, None, None]
        noise = self.tolerance * spread + rounding
        level = abs(gaps) <= noise
        if self.ratios:
            level &= abs(gaps) <= self.tolerance * sizes[:, None]
        return np.select([level, abs(gaps) > CLEAR * noise], [0, np.sign(gaps)], np.nan)


def _gaps(scores: Ratings) -> Float[np.ndarray, "cases n n"]:
    return scores[:, :, None] - scores[:, None, :]


def _linked(tournaments: Tournaments) -> Bool[np.ndarray, "cases tournaments"]:
    n = tournaments.shape[-1]
    steps = np.sign(tournaments + tournaments.mT + np.eye(n))
    return np.all(np.linalg.matrix_power(steps, n - 1), (2, 3))
