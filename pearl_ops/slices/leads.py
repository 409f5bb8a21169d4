"""What a slice shows before any review, and what its clusters and its choice among many slices must cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Column
from pearl_ops.slices.contrasts import ClusterTest
from pearl_ops.slices.intervals import rate_interval
from pearl_ops.slices.statistics import wilson_interval
from pearl_ops.slices.weakness import WeaknessRound, fit_expected
from pearl_ops.slices.work import slices_by_length

FAMILIES = 4
"""As in a search with the default settings: three depths, and the covariates."""


@dataclass(frozen=True)
class Lead:
    tests: int
    """How many slices it could have been picked from."""
    p_adjusted: float
    """As tagged, corrected for those."""
    rate_inflation: float
    """How much its clusters multiply the variance of its rate."""
    excess_inflation: float
    """The same for its excess over the others, from which a hard video drops out if the slice cuts across it."""


def assess_lead(
    rows: np.ndarray, errors: np.ndarray, design: np.ndarray, clusters: Clusters, tests: int
) -> tuple[Lead, np.ndarray]:
    """The lead that ``rows`` make, and everyone's expected rate."""
    expected, by_clusters = fit_expected(design, errors, clusters, np.ones(len(errors), bool))
    excess_inflation = _excess_inflation(rows, clusters, by_clusters)
    if not rows.any():
        return Lead(tests, 1.0, excess_inflation, excess_inflation), expected

    test = WeaknessRound([], by_clusters, errors, expected)
    p = float(np.exp(max(test.log_p_by_rows(rows), test.log_p_by_clusters(rows))))
    clustered = np.ptp(rate_interval(errors[rows], clusters.subset(rows)))
    independent = np.ptp(wilson_interval(float(errors[rows].mean()), rows.sum()))
    rate_inflation = max(float(clustered / independent) ** 2, excess_inflation)
    return Lead(tests, min(p * tests, 1.0), rate_inflation, excess_inflation), expected


def count_rivals(columns: Sequence[Column], conditions: int) -> int:
    """How many slices of so many conditions the columns offer, times the families that share the error rate."""
    return FAMILIES * max(slices_by_length(columns, conditions)[-1], 1)


def _excess_inflation(rows: np.ndarray, clusters: Clusters, by_clusters: ClusterTest) -> float:
    """Tags that flicker hide how a true slice consists of whole tracks, so a random half of the tracks is tried too."""
    half = (np.random.default_rng(0).random(clusters.count) < 0.5)[clusters.chains[0][-1]]
    ratios = [1.0]
    for whole_table, *_ in by_clusters.contrasts:
        for inside in (rows, half):
            loads = inside - inside.mean()
            if independent := (loads @ loads) * np.mean(whole_table.residuals**2):
                ratios.append(whole_table.variation.moments(loads)[0] / independent)
    return float(max(ratios))
