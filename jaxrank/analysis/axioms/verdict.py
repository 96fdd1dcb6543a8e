"""What a search found."""

import dataclasses
import textwrap
from collections.abc import Mapping

import numpy as np
from jaxtyping import Float, Int


@dataclasses.dataclass(frozen=True, eq=False)
class Counterexample:
    """Whole-number tournaments on which a method breaks an axiom.

    Attributes:
        tournaments: the points matrices that the axiom relates, by name.
        scores: the method's float64 scores for each.
        pair: two items, numbered as in the first tournament, that are in the wrong order.
        reason: what is wrong with their order.
        found_by: "random" or "descent".
    """

    tournaments: Mapping[str, Int[np.ndarray, "n n"]]
    scores: Mapping[str, Float[np.ndarray, " n"]]
    pair: tuple[int, int]
    reason: str
    found_by: str

    def __str__(self) -> str:
        lines = [self.reason]
        for name, matrix in self.tournaments.items():
            scores = " ".join(f"{score:.6g}" for score in self.scores[name])
            lines += [f"{name}: {matrix.tolist()}", f"  scores: {scores}"]
        return "\n".join(lines)


@dataclasses.dataclass(frozen=True, eq=False)
class Verdict:
    """The outcome of the search for one axiom. Finding nothing is evidence, not proof.

    Attributes:
        axiom: its name.
        tried: the distinct cases that met the axiom's premises and that the method could score.
        counterexample: the smallest violation found, or None.
    """

    axiom: str
    tried: int
    counterexample: Counterexample | None

    @property
    def summary(self) -> str:
        """The outcome in a few words."""
        if self.counterexample:
            return "broken"
        return f"none found in {self.tried:,}" if self.tried else "no case applied"

    def __str__(self) -> str:
        details = textwrap.indent(f"\n{self.counterexample}", "  ") if self.counterexample else ""
        return f"{self.axiom}: {self.summary}{details}"
