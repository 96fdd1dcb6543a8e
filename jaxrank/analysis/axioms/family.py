"""A family of test cases, in the one form to which every axiom reduces.

A case is a vector of whole-number amounts. It mixes the family's parts into a few related
tournaments, and any amounts will do: the relation that the axiom needs is built into the parts.
The axiom then compares two orders, ``before`` and ``after``.
"""

import dataclasses
from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float, Int

Amounts = Int[np.ndarray, "cases parts"]
Tournaments = Float[np.ndarray, "cases tournaments n n"]
Scores = Float[np.ndarray, "cases tournaments n"]
Ratings = Float[np.ndarray, "cases n"]
# 1 where the row's item is above the column's, -1 below, 0 level, and NaN if too close to call.
Order = Float[np.ndarray, "*cases n n"]
Pairs = Bool[np.ndarray, "*cases n n"]


def reordered(before: Order, after: Order) -> Pairs:
    return abs(before - after) > 0


def not_ahead(before: Order, after: Order) -> Pairs:
    return (before >= 0) & (after <= 0)


def set_back(before: Order, after: Order) -> Pairs:
    return before > after


def one_is_flat(before: Order, after: Order) -> Pairs:
    return reordered(before, after) & (flat(before) | flat(after))[..., None, None]


def flat(order: Order) -> Bool[np.ndarray, "*cases"]:
    return np.all(order == 0, (-2, -1))


@dataclasses.dataclass(frozen=True)
class Family:
    """Related tournaments, and what an axiom demands of their scores.

    Attributes:
        names: what to call each tournament.
        parts: the points that a unit of each amount adds to each tournament.
        complaint: describes items ``i`` and ``j``, whose order ``was`` one thing and ``now`` is
            another, or the ``opposite`` of that.
        breach: the pairs whose places in the two orders break the axiom.
        watched: the pairs that the axiom speaks of.
        least: the smallest value of each amount.
        mirror: ``after`` is the last tournament's scores times this; by default the identity.
        yardstick: ``before`` is the amounts times this; by default, the last scores but one.
        starts_flat: whether a case counts only if its first tournament is ranked flat.
    """

    names: tuple[str, ...]
    parts: Float[np.ndarray, "parts tournaments n n"]
    complaint: str = "Item {i} is {was} item {j} in A, and {now} it after the change."
    breach: Callable[[Order, Order], Pairs] = reordered
    watched: Pairs | bool = True
    least: Int[np.ndarray, " parts"] | int = 0
    mirror: Float[np.ndarray, "n n"] | None = None
    yardstick: Float[np.ndarray, "parts n"] | None = None
    starts_flat: bool = False

    def tournaments(self, amounts: Amounts) -> Tournaments:
        return np.tensordot(amounts, self.parts, 1)

    def compared(self, amounts: Amounts, scores: Scores) -> tuple[Ratings, Ratings]:
        """Give the ratings that make the two orders."""
        before = scores[:, -2] if self.yardstick is None else amounts @ self.yardstick
        return before, scores[:, -1] if self.mirror is None else scores[:, -1] @ self.mirror

    def pull_back(
        self, before: Ratings, after: Ratings, through_method: Callable[[Scores], Tournaments]
    ) -> Float[np.ndarray, "cases parts"]:
        """Turn gradients with respect to ``compared`` into one with respect to the amounts."""
        scores = np.zeros((len(after), len(self.names), after.shape[-1]))
        scores[:, -1] = after if self.mirror is None else after @ self.mirror.T
        if self.yardstick is None:
            scores[:, -2] = before
        direct = 0 if self.yardstick is None else before @ self.yardstick.T
        return direct + np.tensordot(through_method(scores), self.parts, ((1, 2, 3), (1, 2, 3)))
