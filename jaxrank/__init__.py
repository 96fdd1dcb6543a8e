"""Differentiable ranking in JAX."""

from jaxrank.criteria.aspiration import topsis_al
from jaxrank.criteria.cuts import thresholds
from jaxrank.criteria.dominance import tiers
from jaxrank.criteria.family import drape
from jaxrank.criteria.ideal import topsis
from jaxrank.criteria.power import pwr
from jaxrank.criteria.tournament import tournament_table
from jaxrank.errors import InputError
from jaxrank.pairwise.average import average_score
from jaxrank.pairwise.bets import fair_bets
from jaxrank.pairwise.influence import invariant
from jaxrank.pairwise.likelihood import Fit, bradley_terry, bradley_terry_covariance
from jaxrank.pairwise.performance import recursive_performance
from jaxrank.pairwise.points import Comparisons
from jaxrank.solvers.descent import newton
from jaxrank.solvers.ranks import to_ranks
from jaxrank.solvers.solution import Solution, Status
