"""From the first violation found to one that a reader can check by hand."""

import numpy as np
from jaxtyping import Int
from numpy.random import Generator

from jaxrank.analysis.axioms.family import Family
from jaxrank.analysis.axioms.judge import Judge

Case = Int[np.ndarray, " parts"]

_JUMPS = 512  # random candidates in each round


def shrink(judge: Judge, family: Family, case: Case, rng: Generator) -> Case:
    """Take points away for as long as the axiom stays broken."""
    merit = 1.0  # every violation has more
    while True:
        candidates = np.maximum(_smaller(case, rng), family.least)
        merits = judge(family, candidates).merit
        if merits.max() <= merit:
            return case
        case, merit = candidates[merits.argmax()], merits.max()


def _smaller(case: Case, rng: Generator) -> Int[np.ndarray, "candidates parts"]:
    """Lower each amount alone, and all at once: a narrow violation survives only the second."""
    alone = [case - np.diag(cut) for cut in (case, case // 2, np.sign(case))]
    scaled = case * rng.random((_JUMPS, 1)) ** 0.5
    jitter = rng.normal(size=scaled.shape) * rng.random((_JUMPS, 1))
    return np.concatenate([[case], *alone, np.rint(scaled + jitter).astype(int)])
