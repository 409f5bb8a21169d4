"""Whether a slice is worse than the other rows, by more than hard tracks and hard videos explain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pearl_ops.slices.clusters import Clusters, nest
from pearl_ops.slices.variation import TINY, Variation

Baseline = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the rows' weights and strata, each row's expected value. Each stratum has a level of its own."""
Variances = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From the expected values, the residuals and the rows inside a slice, each row's variance."""


@dataclass(frozen=True)
class Contrast:
    """Sets a slice's rows against the others of the same stratum: of the whole table, or of the same video."""

    strata: np.ndarray
    expected: np.ndarray
    residuals: np.ndarray
    variation: Variation
    variances: Variances

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        parents: Sequence[np.ndarray],
        strata: np.ndarray,
        baseline: Baseline,
        variances: Variances,
    ) -> "Contrast":
        weights = Variation.fit(values - baseline(np.ones(len(values)), strata), parents).weights
        expected = baseline(weights / weights.max(), strata)
        return cls(strata, expected, values - expected, Variation.fit(values - expected, parents), variances)

    def log_p(self, inside: np.ndarray, among: np.ndarray | None = None) -> float | None:
        """``None`` where no stratum has rows on both sides. ``among`` limits the comparison to some rows."""
        spreads = self.spreads(inside)
        weights = self.variation.weights if among is None else self.variation.weights * among
        information = weights * spreads**2
        shares = np.bincount(self.strata, information * inside) / np.bincount(self.strata, information).clip(min=1e-300)
        if not ((shares > TINY) & (shares < 1 - TINY)).any():
            return None
        contrast = weights * (inside - shares[self.strata])
        return self.variation.log_p(contrast @ self.residuals, contrast * spreads)

    def spreads(self, inside: np.ndarray) -> np.ndarray:
        """Each row's standard deviation, relative to the usual one."""
        variances = self.variances(self.expected, self.residuals, inside) + TINY
        return np.sqrt(variances / np.average(variances, weights=self.variation.weights))


@dataclass(frozen=True)
class ClusterTest:
    contrasts: list[list[Contrast]]
    """For each chain of clusters: over the whole table and, where there are several videos, within them."""

    @classmethod
    def fit(cls, values: np.ndarray, clusters: Clusters, baseline: Baseline, variances: Variances) -> "ClusterTest":
        contrasts = []
        for chain in clusters.chains:
            outermost = chain[0]
            count = int(outermost.max()) + 1
            if count == len(values):
                continue
            parents = nest(chain, clusters.times)
            whole = np.zeros(len(values), int)
            own = [Contrast.fit(values, [*parents, np.zeros(count, int)], whole, baseline, variances)]
            if len(chain) > 1 and 1 < count < chain[-1].max() + 1:
                own.append(Contrast.fit(values, parents, outermost, baseline, variances))
            contrasts.append(own)
        return cls(contrasts)

    def log_p(self, inside: np.ndarray, among: np.ndarray | None = None) -> float:
        """Every chain must agree. In one chain either contrast will do, and the two share its error rate.

        A slice that cuts across videos is thus judged within them, and a set of whole videos by their number.
        """
        worst = -np.inf
        for own in self.contrasts:
            found = [log_p for contrast in own if (log_p := contrast.log_p(inside, among)) is not None]
            worst = max(worst, min(found) + np.log(len(found)) if found else 0.0)
        return float(worst)

    def effective_size(self, rows: int) -> float:
        """How many independent rows the table is worth to a slice that cuts across its videos."""
        return min((float(own[-1].variation.weights.sum()) for own in self.contrasts), default=float(rows))
