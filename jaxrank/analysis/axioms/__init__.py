"""Search any scoring function for tournaments on which it breaks an axiom."""

from jaxrank.analysis.axioms.search import check_axioms
from jaxrank.analysis.axioms.statements import AXIOMS
from jaxrank.analysis.axioms.verdict import Counterexample, Verdict

__all__ = ["AXIOMS", "Counterexample", "Verdict", "check_axioms"]
