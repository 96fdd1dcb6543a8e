"""How far the weights must move to change a ranking.

These are searches on the host, over functions that refit exactly. They have no derivatives.
"""

import math
from collections.abc import Callable

import numpy as np
from jaxtyping import Bool, Float

Weights = Float[np.ndarray, " criteria"]
Schemes = Float[np.ndarray, "schemes criteria"]
Reverses = Callable[[Schemes], Bool[np.ndarray, " schemes"]]

_STARTS = 4  # reversing probes that the descent starts from, besides the present weights


def nearest_reversal(
    reverses: Reverses,
    lead: Callable[[Weights], tuple[float, Weights]],
    weights: Weights,
    *,
    probes: int = 512,
) -> Weights | None:
    """Seek the nearest point of the simplex, in Euclidean distance, at which a pair changes order.

    ``reverses`` has confirmed the answer. It has few decimals, unless rounding undoes the change.

    Args:
        reverses: says, by an exact refit, under which schemes the order is reversed.
        lead: gives the upper item's lead and its gradient. It only proposes, so it may be smooth.
        weights: the present weights, which sum to 1.
        probes: how many random schemes to try, for regions that the gradient does not point to.
    """
    k = weights.size
    tried = np.vstack([np.eye(k), np.random.default_rng(0).dirichlet(np.full(k, 0.5), probes)])
    starts = _nearest(tried[reverses(tried)], weights, 4 * _STARTS)
    if len(starts):
        bracket = np.zeros(len(starts)), np.ones(len(starts))
        _, past = _bisect(lambda t: ~reverses(_between(weights, starts, t)), *bracket, halvings=16)
        starts = _nearest(_between(weights, starts, past), weights, _STARTS)
    ends = np.vstack([starts, *(_descend(lead, weights, start) for start in (weights, *starts))])

    # The descent stops at a tie. Step over it, by as little as rounding allows.
    decimals = 3 + math.ceil(math.log10(k))
    away = ends - weights
    away /= np.linalg.norm(away, axis=1, keepdims=True).clip(1e-300)
    steps = 10.0**-decimals * np.array([0, 1, 2, 4, 8, 32, 128])
    proposed = _rounded((ends + steps[:, None, None] * away).reshape(-1, k), decimals)
    confirmed = proposed[reverses(proposed)]
    return next(iter(_nearest(confirmed if len(confirmed) else starts, weights, 1)), None)


def stable_ranges(
    holds: Callable[[Schemes], Bool[np.ndarray, "schemes claims"]],
    weights: Weights,
    *,
    steps: int = 50,
    halvings: int = 15,
) -> Float[np.ndarray, "claims criteria 2"]:
    """Find how low and how high each weight can go before each claim first fails.

    The other weights keep their proportions. Each way is scanned in ``steps`` and the first
    failure is then bisected, so a failure that begins and ends within one step is missed.
    """
    k = weights.size
    others = np.where(np.eye(k), 0, weights)
    others = np.where(others.any(1, keepdims=True), others, 1 - np.eye(k))
    ends = np.vstack([others / others.sum(1, keepdims=True), np.eye(k)])

    scan = np.arange(1, steps + 1) / steps
    held = np.stack([holds(_between(weights, end, scan)) for end in ends])
    reach = np.logical_and.accumulate(held, 1).sum(1) / steps
    way, claim = np.nonzero(reach < 1)
    if way.size:
        reach[way, claim], _ = _bisect(
            lambda t: holds(_between(weights, ends[way], t))[np.arange(way.size), claim],
            reach[way, claim],
            reach[way, claim] + 1 / steps,
            halvings,
        )
    down, up = reach[:k].T, reach[k:].T
    return np.stack([weights * (1 - down), 1 - (1 - weights) * (1 - up)], -1)


def _descend(
    lead: Callable[[Weights], tuple[float, Weights]], weights: Weights, start: Weights
) -> Weights:
    """Approach the present weights as closely as a lead of at most 0 allows."""
    from scipy.optimize import minimize

    scale = np.linalg.norm(lead(start)[1])
    if not scale > 0:
        return start
    behind = {
        "type": "ineq",
        "fun": lambda w: -lead(w)[0] / scale,
        "jac": lambda w: -lead(w)[1] / scale,
    }
    whole = {"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like}
    end = minimize(
        lambda w: (np.sum((w - weights) ** 2) / 2, w - weights),
        start,
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * weights.size,
        constraints=[behind, whole],
        options={"maxiter": 25, "ftol": 1e-10},
    ).x
    return end if end.sum() > 0.5 else start


def _bisect(
    holds: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray, halvings: int
) -> tuple[np.ndarray, np.ndarray]:
    """Narrow many brackets at once, each around a point at which something stops holding."""
    for _ in range(halvings):
        middle = (low + high) / 2
        held = holds(middle)
        low, high = np.where(held, middle, low), np.where(held, high, middle)
    return low, high


def _between(start: Weights, ends: Weights | Schemes, shares: np.ndarray) -> Schemes:
    return (1 - shares[:, None]) * start + shares[:, None] * ends


def _nearest(schemes: Schemes, weights: Weights, count: int) -> Schemes:
    return schemes[np.argsort(np.linalg.norm(schemes - weights, axis=1))[:count]]


def _rounded(schemes: Schemes, decimals: int) -> Schemes:
    """Round onto the simplex. Rounding the running totals keeps each sum at 1."""
    totals = np.cumsum(schemes.clip(0), 1)
    return np.diff((totals / totals[:, -1:] * 10**decimals).round(), prepend=0) / 10**decimals
