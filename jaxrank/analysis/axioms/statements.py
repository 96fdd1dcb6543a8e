"""The axioms. Each draws a family of cases on ``n`` items; its docstring is its statement."""

import dataclasses
from collections.abc import Callable

import numpy as np
from jaxtyping import Float, Int
from numpy.random import Generator

from jaxrank.analysis.axioms.family import Family, Pairs, not_ahead, one_is_flat, set_back

Parts = Float[np.ndarray, "parts n n"]


def anonymity(rng: Generator, n: int) -> Family:
    """Relabelling the items relabels the ranking."""
    order, wins = rng.permutation(n), _wins(_among(np.arange(n), n))
    names = "A", f"A with its items in the order {order.tolist()}"
    parts = np.stack([wins, wins[:, order][:, :, order]], 1)
    return Family(names, parts, mirror=np.eye(n)[order])


def responsiveness(rng: Generator, n: int) -> Family:
    """An item level with or above another is above it once it takes more from the same games."""
    item, opponent = rng.choice(n, 2, replace=False)
    gain, wins = np.zeros((n, n)), _wins(_among(np.arange(n), n))
    gain[item, opponent] = 1
    parts = np.concatenate([[[gain.T, gain]], np.stack([wins, wins], 1)])
    names = "A", f"A with item {item} taking more from item {opponent}"
    rivals = np.outer(np.arange(n) == item, np.arange(n) != item)
    least = np.eye(len(parts), dtype=int)[0]
    return Family(names, parts, breach=not_ahead, watched=rivals, least=least)


def monotonicity(rng: Generator, n: int) -> Family:
    """An item never loses ground to another in the order by taking more from the same games."""
    return dataclasses.replace(responsiveness(rng, n), breach=set_back)


def irrelevant_matches(rng: Generator, n: int) -> Family:
    """Games between two other items never change the order of a pair."""
    items = rng.permutation(n)
    return _replayed(items[:2], kept=_among(items, n) & ~_among(items[:2], n), watched=items[2:])


def quasi_flatness(rng: Generator, n: int) -> Family:
    """If A is ranked flat, A + B is flat exactly when B is."""
    first, second = _circuits(rng, n), _circuits(rng, n)
    if rng.random() < 0.25:
        second = _wins(_among(np.arange(n), n))
    parts = [np.stack([first, 0 * first, first], 1), np.stack([0 * second, second, second], 1)]
    complaint = "A is flat, yet item {i} is {was} item {j} in B and {now} it in A + B."
    return Family(
        ("A", "B", "A + B"), np.concatenate(parts), complaint, one_is_flat, starts_flat=True
    )


def losses(rng: Generator, n: int) -> Family:
    """If A is ranked flat and each item's losses are multiplied by λ, the order is that of 1/λ."""
    circuits, factors = _circuits(rng, n), rng.integers(1, rng.integers(3, 7), n)
    names = "A", f"A with losses multiplied by {factors.tolist()}"
    parts = np.stack([circuits, circuits * factors], 1)
    complaint = "A is flat, so the change should put item {i} {was} item {j}, not {now} it."
    yardstick = np.tile(-1.0 * factors, (len(parts), 1))
    return Family(names, parts, complaint, yardstick=yardstick, starts_flat=True)


def inversion(rng: Generator, n: int) -> Family:
    """Reversing every result reverses the order."""
    wins = _wins(_among(np.arange(n), n))
    complaint = "Item {i} is {was} item {j} in A, and {opposite} it in A reversed."
    return Family(("A", "A reversed"), np.stack([wins, wins.mT], 1), complaint, mirror=-np.eye(n))


def score_consistency(rng: Generator, n: int) -> Family:
    """A round robin is ranked as by average score."""
    first_won = rng.integers(2, size=(2 * n, n, n)).astype(float)
    cycles = np.triu(first_won, 1) + np.triu(1 - first_won, 1).mT
    complaint = "Item {i} is {was} item {j} on points, but is ranked {now} it."
    return Family(("A",), cycles[:, None], complaint, yardstick=cycles.sum(2))


def bridge(rng: Generator, n: int) -> Family:
    """If one item alone joins two parts, games in one never change the order within the other."""
    items, cut = rng.permutation(n), rng.integers(1, n - 1)
    return _replayed(items[cut:], kept=_among(items[: cut + 1], n), watched=items[: cut + 1])


AXIOMS: dict[str, Callable[[Generator, int], Family]] = {
    "anonymity": anonymity,
    "responsiveness": responsiveness,
    "monotonicity": monotonicity,
    "irrelevant-matches": irrelevant_matches,
    "quasi-flatness": quasi_flatness,
    "losses": losses,
    "inversion": inversion,
    "score-consistency": score_consistency,
    "bridge": bridge,
}


def _replayed(
    items: Int[np.ndarray, " some"], *, kept: Pairs, watched: Int[np.ndarray, " others"]
) -> Family:
    """Let two tournaments share the games that are kept, and differ in those among ``items``."""
    n = len(kept)
    same, other = _wins(kept), _wins(_among(items, n))
    sides = (same, same), (other, 0 * other), (0 * other, other)
    names = "A", f"A with other games among items {sorted(items.tolist())}"
    parts = np.concatenate([np.stack(side, 1) for side in sides])
    return Family(names, parts, watched=_among(watched, n))


def _among(items: Int[np.ndarray, " some"], n: int) -> Pairs:
    inside = np.isin(np.arange(n), items)
    return np.outer(inside, inside) & ~np.eye(n, dtype=bool)


def _wins(pairs: Pairs) -> Parts:
    """Give one part for each pair: a single win of its first item over its second."""
    return np.eye(pairs.size)[pairs.ravel()].reshape(-1, *pairs.shape)


def _circuits(rng: Generator, n: int) -> Parts:
    """Give parts in which each item wins as often as it loses, which most methods rank flat.

    Some methods also need all to play equally often, so half the time no item sits a part out.
    """
    everyone, circuits = rng.random() < 0.5, []
    while len(circuits) < n:
        beaten = rng.permutation(n)
        plays = beaten != np.arange(n)
        if plays.all() if everyone else plays.any():
            circuits.append(np.eye(n)[beaten] * plays)
    return np.array(circuits)
