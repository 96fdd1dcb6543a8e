"""The search for counterexamples."""

from collections.abc import Iterable, Iterator

import jax
import numpy as np
from numpy.random import Generator

from jaxrank.analysis.axioms.descent import MOST, descend
from jaxrank.analysis.axioms.family import Amounts, Family
from jaxrank.analysis.axioms.judge import CLEAR, Findings, Judge
from jaxrank.analysis.axioms.scorer import BATCH, Method, Scorer
from jaxrank.analysis.axioms.shrinking import Case, shrink
from jaxrank.analysis.axioms.statements import AXIOMS
from jaxrank.analysis.axioms.verdict import Counterexample, Verdict
from jaxrank.errors import InputError, suggestion

_CASES = BATCH // 2  # to a family: most cases are two tournaments
_ITEMS = range(4, 17)
_PLACES = {1: "above", 0: "level with", -1: "below"}


def check_axioms(
    method: Method,
    axioms: str | Iterable[str] = tuple(AXIOMS),
    *,
    n_items: int = 4,
    samples: int = 2048,
    descents: int = 64,
    steps: int = 30,
    tolerance: float = 1e-9,
    listed: bool = False,
    seed: int = 0,
) -> dict[str, Verdict]:
    """Search for tournaments on which a method breaks each axiom, and shrink those found.

    Every tournament has whole-number points, links all its items, and is scored in float64. A case
    on which the method fails, or whose order is too close to call, is never a violation.

    Args:
        method: a JAX function from a points matrix to scores or a ``Solution``.
        axioms: names from ``AXIOMS``.
        n_items: the size of the tournaments, from 4 to 16.
        samples: random cases for each axiom, rounded up to a multiple of 64.
        descents: further cases, rounded likewise, from which to descend the gradient of the margin.
            Pass 0 for a method that has no reverse derivative.
        steps: the length of each descent.
        tolerance: the method's accuracy, relative to the spread of its scores. Items closer than
            this are level, and they are apart at 10,000 times this.
        listed: give the method ``Comparisons``, a row for each winner and loser, not a matrix.
        seed: fixes the search.

    Example:
        >>> wins = lambda points: points.sum(1)
        >>> verdicts = check_axioms(wins, ["inversion", "score-consistency"], descents=0)
        >>> [verdict.counterexample is None for verdict in verdicts.values()]
        [False, True]
    """
    names = [axioms] if isinstance(axioms, str) else list(axioms)
    for name in names:
        if name not in AXIOMS:
            raise InputError(f'"{name}" is not an axiom. {suggestion(name, AXIOMS)}')
    if n_items not in _ITEMS:
        raise InputError(f"n_items must be from {_ITEMS[0]} to {_ITEMS[-1]}; got {n_items}.")
    if min(samples, descents, steps, seed) < 0:
        raise InputError("samples, descents, steps and seed must not be negative.")
    if not 0 < tolerance < 1 / CLEAR:
        raise InputError(f"tolerance must be above 0 and below {1 / CLEAR}; got {tolerance}.")

    def batches(name: str, rng: Generator) -> Iterator[tuple[str, Family, Amounts, Findings]]:
        for _ in range(0, samples, _CASES):
            family = AXIOMS[name](rng, n_items)
            amounts = _draw(family, rng)
            yield "random", family, amounts, judge(family, amounts)
        for _ in range(0, descents, _CASES):
            family = AXIOMS[name](rng, n_items)
            for amounts, findings in descend(judge, family, _draw(family, rng), steps):
                yield "descent", family, amounts, findings

    def search(name: str) -> Verdict:
        rng, seen = np.random.default_rng([seed, *name.encode()]), set()
        for found_by, family, amounts, findings in batches(name, rng):
            seen.update(hash(case.tobytes()) for case in findings.tournaments[findings.fair])
            if findings.breaches.any():
                case = shrink(judge, family, amounts[findings.merit.argmax()], rng)
                if counterexample := _confirmed(judge, family, case, found_by):
                    return Verdict(name, len(seen), counterexample)
        return Verdict(name, len(seen), None)

    with jax.enable_x64(True):
        scorer = Scorer(method, listed=listed, differentiable=descents > 0)
        judge = Judge.calibrated(scorer, n_items, tolerance)
        return {name: search(name) for name in names}


def _draw(family: Family, rng: Generator) -> Amounts:
    """Draw cases from sparse to full, and from single games to very uneven numbers of them."""
    shape = _CASES, len(family.parts)
    used = rng.random(shape) < rng.uniform(0.5, 1, (_CASES, 1))
    sizes = np.rint(MOST ** (rng.random((_CASES, 1)) * rng.random(shape))).astype(int)
    return np.maximum(sizes * used, family.least)


def _confirmed(judge: Judge, family: Family, case: Case, found_by: str) -> Counterexample | None:
    """Score the case afresh and alone, and put what is wrong into words."""
    findings = judge(family, case[None])
    tournaments, scores, _, before, after, breaches = (each[0] for each in findings)
    if not breaches.any():
        return None
    i, j = divmod(int(findings.severity.argmax()), len(breaches))
    was, now = _PLACES[before[i, j]], _PLACES[after[i, j]]
    reason = family.complaint.format(i=i, j=j, was=was, now=now, opposite=_PLACES[-after[i, j]])
    matrices = dict(zip(family.names, tournaments.astype(int), strict=True))
    return Counterexample(
        matrices, dict(zip(family.names, scores, strict=True)), (i, j), reason, found_by
    )
