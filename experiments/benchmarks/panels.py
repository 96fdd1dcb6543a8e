"""Bayesian best–worst weights, until the worst of them has 10,000 effective draws."""

import numpy as np

from experiments.benchmarks.inputs import survey
from experiments.benchmarks.worker import Job

_EFFECTIVE = 10_000


def bayesian(scale: float) -> Job:
    import jax

    from jaxrank import bayesian_bwm

    answers = survey(15, 8)

    def job() -> np.ndarray:
        runs, effective = [], 0
        while effective < scale * _EFFECTIVE:
            runs.append(jax.device_get(bayesian_bwm(jax.random.key(len(runs)), *answers)))
            effective = np.sum([run.ess[:-1] for run in runs], 0).min()
        return np.mean([run.mean for run in runs], 0)

    return job


def numpyro(scale: float) -> Job:
    import jax
    from numpyro import diagnostics, infer, sample
    from numpyro.distributions import Dirichlet, Gamma, Multinomial

    best, worst = survey(15, 8)

    def model() -> None:
        weights = sample("weights", Dirichlet(np.ones(best.shape[1])))
        concentration = sample("concentration", Gamma(0.01, 0.01))
        own = sample("own", Dirichlet(concentration * weights).expand([len(best)]))
        inverse = 1 / own / (1 / own).sum(axis=1, keepdims=True)
        sample("worst", Multinomial(worst.sum(axis=1), own), obs=worst)
        sample("best", Multinomial(best.sum(axis=1), inverse), obs=best)

    def job() -> np.ndarray:
        chains = {"num_chains": 4, "chain_method": "vectorized", "progress_bar": False}
        draws = int(scale * 5000)
        mcmc = infer.MCMC(infer.NUTS(model), num_warmup=500, num_samples=draws, **chains)
        runs, effective = [], 0
        while effective < scale * _EFFECTIVE:
            mcmc.run(jax.random.key(len(runs)))
            mcmc.post_warmup_state = mcmc.last_state
            runs.append(np.asarray(mcmc.get_samples(group_by_chain=True)["weights"]))
            effective = diagnostics.effective_sample_size(np.concatenate(runs, 1)).min()
        return np.mean(runs, (0, 1, 2))

    return job
