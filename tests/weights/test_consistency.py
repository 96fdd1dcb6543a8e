import jax
import numpy as np

from jaxrank.weights import best_to_worst, consistency_ratio, consistency_threshold


def test_the_ratio_is_the_gap_in_the_product_over_its_largest_value():
    ratios = consistency_ratio(np.array([2, 1, 4, 3, 8]), np.array([4, 8, 4, 2, 1]))
    np.testing.assert_allclose(ratios, np.array([0, 0, 8, 2, 0]) / 56)


def test_an_indifferent_expert_is_consistent_with_finite_gradients():
    ones = np.ones(3)
    assert consistency_ratio(ones, ones).tolist() == [0, 0, 0]
    assert np.isfinite(jax.jacrev(consistency_ratio)(ones, ones)).all()


def test_vectors_that_disagree_on_best_against_worst_take_the_larger():
    best, worst = np.array([1.0, 9, 5]), np.array([6.0, 1, 1])
    assert best_to_worst(best, worst) == best_to_worst(worst, best) == 9
    np.testing.assert_allclose(consistency_ratio(best, worst), np.array([3, 0, 4]) / 72)


def test_an_answer_that_is_no_ratio_gives_nan():
    assert np.isnan(consistency_ratio(np.array([1.0, 0, 5]), np.array([5.0, 2, 1]))).all()


def test_the_thresholds_are_the_published_ones(reference):
    table = np.loadtxt(reference / "surveys/consistency_thresholds.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(
        consistency_threshold(table[:, :1], np.arange(3, 10)), table[:, 1:]
    )


def test_there_is_no_threshold_outside_the_table():
    spans, criteria = np.array([2, 10, 4.5, np.nan, 9, 9]), np.array([5, 5, 5, 5, 2, 10])
    assert np.isnan(consistency_threshold(spans, criteria)).all()
