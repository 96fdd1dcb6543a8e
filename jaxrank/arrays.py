"""The functions of arrays that ``jaxrank`` offers."""

from jaxrank.analysis.fitting import fit_weights
from jaxrank.analysis.resampling import bootstrap
from jaxrank.analysis.shares import RankTally, acceptability, smaa
from jaxrank.analysis.sweeps import sweep
from jaxrank.criteria.additive import weighted_product, weighted_sum
from jaxrank.criteria.aspiration import topsis_al
from jaxrank.criteria.compromise import Compromise, vikor
from jaxrank.criteria.cuts import thresholds
from jaxrank.criteria.dominance import tiers
from jaxrank.criteria.family import drape
from jaxrank.criteria.ideal import topsis
from jaxrank.criteria.objective import critic_weights, entropy_weights
from jaxrank.criteria.outranking import promethee2
from jaxrank.criteria.power import pwr
from jaxrank.criteria.tournament import tournament_table
from jaxrank.pairwise.average import average_score
from jaxrank.pairwise.bets import fair_bets
from jaxrank.pairwise.direct import keener
from jaxrank.pairwise.influence import invariant
from jaxrank.pairwise.likelihood import Fit, bradley_terry, bradley_terry_covariance
from jaxrank.pairwise.opposition import arpo
from jaxrank.pairwise.performance import recursive_performance
from jaxrank.pairwise.points import Comparisons, Points, as_points
from jaxrank.pairwise.regression import (
    colley,
    generalised_row_sum,
    least_squares,
    recursive_buchholz,
)
from jaxrank.pairwise.sequential import elo
from jaxrank.pairwise.surfer import pagerank
from jaxrank.pairwise.tiebreaks import buchholz, neustadtl, total_points
from jaxrank.solvers.descent import newton
from jaxrank.solvers.ranks import to_ranks, top_k
from jaxrank.solvers.solution import Solution, Status
from jaxrank.weights.bayesian import Posterior, bayesian_bwm, credal_ranking
from jaxrank.weights.classic import Weighting, bwm
from jaxrank.weights.consistency import best_to_worst, consistency_ratio, consistency_threshold
from jaxrank.weights.schemes import (
    grid_schemes,
    leave_one_out,
    ordered_schemes,
    schemes_around,
    schemes_within,
    uniform_schemes,
)

__all__ = [
    "Comparisons",
    "Compromise",
    "Fit",
    "Points",
    "Posterior",
    "RankTally",
    "Solution",
    "Status",
    "Weighting",
    "acceptability",
    "arpo",
    "as_points",
    "average_score",
    "bayesian_bwm",
    "best_to_worst",
    "bootstrap",
    "bradley_terry",
    "bradley_terry_covariance",
    "buchholz",
    "bwm",
    "colley",
    "consistency_ratio",
    "consistency_threshold",
    "credal_ranking",
    "critic_weights",
    "drape",
    "elo",
    "entropy_weights",
    "fair_bets",
    "fit_weights",
    "generalised_row_sum",
    "grid_schemes",
    "invariant",
    "keener",
    "least_squares",
    "leave_one_out",
    "neustadtl",
    "newton",
    "ordered_schemes",
    "pagerank",
    "promethee2",
    "pwr",
    "recursive_buchholz",
    "recursive_performance",
    "schemes_around",
    "schemes_within",
    "smaa",
    "sweep",
    "thresholds",
    "tiers",
    "to_ranks",
    "top_k",
    "topsis",
    "topsis_al",
    "total_points",
    "tournament_table",
    "uniform_schemes",
    "vikor",
    "weighted_product",
    "weighted_sum",
]
