"""Find the phrases whose best matches are missed too often: chosen on half of the clusters, tested on the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.contrasts import ClusterTest
from pearl_ops.slices.statistics import log_binomial_tail
from pearl_ops.slices.weakness import fit_expected

SHARES = (0.05, 0.1, 0.2, 0.35)
"""A slice is such a share of the rows: those that match its phrase best."""
NOMINEES = 5
MOST_FOUND = 5
LARGEST_GROUP = 0.8
BEYOND_KNOWN_P = 0.01


@dataclass(frozen=True)
class Discovery:
    phrase: int
    """Its column among the likenesses."""
    rows: np.ndarray
    expected: np.ndarray
    p_adjusted: float
    """On the half that did not choose it, doubled because each half has a turn."""


def discover(
    likeness: np.ndarray,
    errors: np.ndarray,
    clusters: Clusters,
    design: np.ndarray,
    known: Sequence[np.ndarray] = (),
    *,
    min_size: int,
    alpha: float,
) -> list[Discovery]:
    """Without a weakness beyond the covariates in ``design``, at most ``alpha`` of runs find anything.

    Args:
        likeness: (rows, phrases), higher for a better match, and NaN where a row cannot be judged.
        known: the rows of slices that are already reported. A phrase that one of them explains is left out. They are
            no covariates, since together they could hide their common cause: orange tops, yellow tops, a safety vest.
    """
    first = split_in_half(clusters)
    if min(first.sum(), (~first).sum()) < min_size or errors.all() or not errors.any():
        return []
    candidates = _Candidates.of(likeness, min_size)
    found: list[Discovery] = []
    for _ in range(MOST_FOUND):
        halves = [_Part.fit(rows, errors, clusters, design) for rows in (first, ~first)]
        strengths = [candidates.strengths(half) for half in halves]
        confirmed: dict[tuple[int, int], float] = {}
        for chosen_by, tested_on in zip(strengths, reversed(halves), strict=True):
            for candidate, p in _confirm(candidates, chosen_by, tested_on, alpha / 2):
                confirmed[candidate] = min(2 * p, confirmed.get(candidate, 1.0))
        if not confirmed:
            break

        # Each has passed its test, so all the rows may now say which phrase fits best.
        together = np.sum(strengths, axis=0)
        best = max(confirmed, key=lambda candidate: (together[:, candidate[1]].mean(), together[candidate]))
        rows = candidates.rows(best)
        if not any(_is_explained(rows, errors, clusters, np.column_stack([design, other])) for other in known):
            expected = np.where(first, halves[0].expected, halves[1].expected)
            found.append(Discovery(best[1], rows, expected, confirmed[best]))
        design = np.column_stack([design, *candidates.as_covariates(best)])
    return found


def _is_explained(rows: np.ndarray, errors: np.ndarray, clusters: Clusters, design: np.ndarray) -> bool:
    everyone = _Part.fit(np.ones(len(errors), bool), errors, clusters, design)
    return everyone.p_value(rows) > BEYOND_KNOWN_P


def split_in_half(clusters: Clusters) -> np.ndarray:
    """Which rows lie in the first half. No video, track or image is parted, unless one holds nearly all the rows."""
    groups = _linked_groups(clusters)
    order = np.random.default_rng(0).permutation(groups.max() + 1)
    if np.bincount(groups).max() > LARGEST_GROUP * len(groups):
        groups = clusters.chains[0][-1]
        order = np.argsort(np.bincount(groups, clusters.times) / np.bincount(groups))  # early tracks, then late ones
    sizes = np.bincount(groups)[order]
    middles = np.cumsum(sizes) - sizes / 2
    return np.isin(groups, order[middles < len(groups) / 2])


def _linked_groups(clusters: Clusters) -> np.ndarray:
    """Rows belong together if any chain puts them in one outermost cluster, as an identity joins its videos."""
    rows = np.arange(len(clusters.times))
    firsts = [np.unique(chain[0], return_index=True)[1][chain[0]] for chain in clusters.chains]
    pairs = np.tile(rows, len(firsts)), np.concatenate(firsts)
    links = coo_array((np.ones(len(pairs[0]), bool), pairs), shape=(len(rows), len(rows)))
    return connected_components(links, directed=False)[1]


@dataclass(frozen=True)
class _Part:
    rows: np.ndarray
    errors: np.ndarray
    expected: np.ndarray
    by_clusters: ClusterTest

    @classmethod
    def fit(cls, rows: np.ndarray, errors: np.ndarray, clusters: Clusters, design: np.ndarray) -> "_Part":
        return cls(rows, errors, *fit_expected(design, errors, clusters, rows))

    @property
    def weights(self) -> np.ndarray:
        """How many independent rows each is worth, so that one long track does not choose the phrase."""
        weights = self.rows.astype(float)
        for whole_table, *_ in self.by_clusters.contrasts:
            weights[self.rows] = np.minimum(weights[self.rows], whole_table.variation.weights)
        return weights

    def p_value(self, members: np.ndarray) -> float:
        inside = members & self.rows
        misses = self.errors[inside].sum()
        expected = self.expected[inside].sum()
        if misses <= expected:
            return 1.0
        # Either the slice's size or the half's misses may be taken as given. Both are cautious, so the lesser serves.
        sizes = np.array([inside.sum(), self.errors[self.rows].sum()])
        by_rows = log_binomial_tail(np.full(2, misses), sizes, expected / sizes).min()
        return float(np.exp(max(by_rows, self.by_clusters.log_p(members[self.rows]))))


@dataclass(frozen=True)
class _Candidates:
    """Each is a (share, phrase) position. The outcomes play no part in making them."""

    likeness: np.ndarray
    cuts: np.ndarray
    """(shares, phrases), with infinity where the slice would be too small."""

    @classmethod
    def of(cls, likeness: np.ndarray, min_size: int) -> "_Candidates":
        cuts = np.full((len(SHARES), likeness.shape[1]), np.inf)
        for phrase, values in enumerate(likeness.T):
            known = values[np.isfinite(values)].astype(float)
            if len(known):
                edges = np.quantile(known, 1 - np.array(SHARES))
                sizes = (known[:, None] > edges).sum(axis=0)
                cuts[:, phrase] = np.where(sizes >= min_size, edges, np.inf)
        return cls(likeness, cuts)

    def rows(self, candidate: tuple[int, int]) -> np.ndarray:
        return self.likeness[:, candidate[1]] > self.cuts[candidate]

    def as_covariates(self, candidate: tuple[int, int]) -> Iterator[np.ndarray]:
        """At every share, or a wider cut of the same weakness would be found next under a like phrase."""
        return (self.rows((share, candidate[1])) for share in range(len(SHARES)))

    def strengths(self, half: _Part) -> np.ndarray:
        """(shares, phrases): z = Σ w (error − expected) / √(v (1 − v / V)), where a slice has v of the variance V."""
        weights = half.weights
        excess = weights * (half.errors - half.expected)
        excess -= weights * excess.sum() / weights.sum()
        variances = weights * half.expected * (1 - half.expected) + 1e-12
        strengths = np.empty(self.cuts.shape)
        for phrase, values in enumerate(self.likeness.T):
            inside = values > self.cuts[:, phrase, None]
            own = inside @ variances
            strengths[:, phrase] = inside @ excess / np.sqrt(own * (1 - own / variances.sum()) + 1e-12)
        return strengths


def _confirm(
    candidates: _Candidates, strengths: np.ndarray, other: _Part, level: float
) -> Iterator[tuple[tuple[int, int], float]]:
    """Test the strongest phrases in order, and stop at the first that fails. That needs no further correction.

    A true weakness shows at several shares and luck mostly at one, so phrases are ranked by their mean.
    """
    p = 0.0
    for phrase in np.argsort(-strengths.mean(axis=0), kind="stable")[:NOMINEES]:
        candidate = int(strengths[:, phrase].argmax()), int(phrase)
        p = max(p, other.p_value(candidates.rows(candidate)))
        if strengths[candidate] <= 0 or p > level:
            return
        yield candidate, p
