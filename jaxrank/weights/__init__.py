"""Weights for criteria."""

from jaxrank.weights.bayesian import Posterior, bayesian_bwm, credal_ranking

__all__ = ["Posterior", "bayesian_bwm", "credal_ranking"]
