import jax
import numpy as np
import pytest
from numpyro import diagnostics
from scipy.signal import lfilter

from jaxrank.weights.diagnostics import effective_sample_size, have_mixed, split_r_hat


@pytest.fixture(scope="module")
def draws():
    """Autoregressive chains, from antithetic to sticky. In the last, one chain stands apart."""
    noise = np.random.default_rng(0).normal(size=(4, 4, 1000))
    series = [lfilter([1], [1, -rho], x) for rho, x in zip([-0.3, 0, 0.9, 0.5], noise, strict=True)]
    series[-1][0] += 1
    return np.stack(series, axis=-1)


def test_r_hat_is_numpyros(draws):
    np.testing.assert_allclose(jax.jit(split_r_hat)(draws), diagnostics.split_gelman_rubin(draws))


def test_the_effective_sample_size_is_numpyros_on_the_half_chains(draws):
    expected = diagnostics.effective_sample_size(np.concatenate(np.split(draws, 2, axis=1)))
    np.testing.assert_allclose(jax.jit(effective_sample_size)(draws), expected)


@pytest.mark.parametrize(
    ("length", "r_hat", "ess", "divergences", "mixed"),
    [
        (3000, 1.009, 400, 12, True),
        (3000, 1.011, 400, 0, False),
        (3000, 1.0, 399, 0, False),
        (3000, 1.0, 400, 13, False),
        (3000, np.nan, np.nan, 0, False),
        (200, 1.05, 100, 0, True),
        (50, 1.11, 100, 0, False),
        (50, 1.0, 99, 0, False),
    ],
)
def test_each_diagnostic_can_fail_a_run(length, r_hat, ess, divergences, mixed):
    assert have_mixed(r_hat, ess, divergences, chains=4, draws=length) == mixed
