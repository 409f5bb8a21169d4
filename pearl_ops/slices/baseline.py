"""The misses to expect from covariates alone, such as size and occlusion."""

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import skew
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from pearl_ops.slices.conditions import is_continuous

KNOT_QUANTILES = (0.1, 0.35, 0.65, 0.9)
WEAK_PENALTY = 100.0  # just enough to keep a perfectly separated covariate finite


def design_matrix(covariates: pd.DataFrame) -> np.ndarray:
    """A linear spline for each number and indicators for the rest. Bins would leave confounding inside each bin."""
    blocks = [np.empty((len(covariates), 0))]
    for _, values in covariates.items():
        if is_continuous(values):
            blocks.append(_spline(values.to_numpy(float, na_value=np.nan)))
        else:
            blocks.append(pd.get_dummies(values.astype(object), dummy_na=True).to_numpy(float))
    return _standardised(np.hstack(blocks))


def _standardised(matrix: np.ndarray) -> np.ndarray:
    matrix = matrix[:, np.ptp(matrix, axis=0) > 1e-12]
    return scale(matrix) if matrix.size else matrix


def _spline(values: np.ndarray) -> np.ndarray:
    known = np.isfinite(values)
    values = np.where(known, values, np.median(values[known]))
    if values.min() > 0 and np.ptp(values) and abs(skew(np.log(values))) < abs(skew(values)):
        values = np.log(values)  # sizes act by ratios
    hinges = [np.maximum(values - knot, 0) for knot in np.unique(np.quantile(values[known], KNOT_QUANTILES))]
    return np.column_stack([values, *hinges, ~known])


def expected_rates(design: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's probability of an error. Rows of weight 0 are predicted, but not fitted."""
    fitted = weights > 0
    if design.shape[1] == 0 or errors[fitted].all() or not errors[fitted].any():
        return np.full(len(errors), np.average(errors, weights=weights))
    model = LogisticRegression(C=WEAK_PENALTY, solver="newton-cholesky")
    return model.fit(design[fitted], errors[fitted], sample_weight=weights[fitted]).predict_proba(design)[:, 1]


def expected_within(design: np.ndarray, errors: np.ndarray, weights: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """As ``expected_rates``, where each stratum also has a difficulty of its own.

    One column for the difficulty and the strata's means of the covariates do the work of a column for each stratum:
    the covariates' slopes then come from within the strata (Mundlak, 1978).
    """
    expected = expected_rates(design, errors, weights)
    if not strata.any():
        return expected
    sizes = np.bincount(strata, weights)

    def log_odds(values: np.ndarray) -> np.ndarray:
        return logit((np.bincount(strata, weights * values) + 0.5) / (sizes + 1))

    means = [np.bincount(strata, weights * column) / sizes for column in design.T]
    of_strata = np.column_stack([log_odds(errors) - log_odds(expected), *means])
    return expected_rates(np.hstack([design, _standardised(of_strata[strata])]), errors, weights)
