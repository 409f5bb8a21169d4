"""Why a dimension's tags are as good or as bad as they are: the prompts, or the model's eyes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats.contingency import association, crosstab
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve
from sklearn.model_selection import StratifiedGroupKFold

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE

FOLDS = 5
MIN_GROUPS_A_CLASS = 10
MAX_PROBE_CROPS = 5000
RECALLS = np.linspace(0, 1, 51)
BLIND_SKILL = 0.2
WORTHWHILE_GAIN = 0.05

TOO_FEW = f"too few labels to tell: two values need {MIN_GROUPS_A_CLASS} people each"
NOT_HELD_OUT = "not measured, because the tagger may have learned from these people"
BLIND = "the model can't see this"
IMPROVABLE = "better prompts or training would help"
AT_CEILING = "the prompts do as well as training on these labels"


@dataclass(frozen=True)
class Curve:
    """One value against the rest: the precision at each of ``RECALLS``, and the average precision."""

    zero_shot: list[float]
    probe: list[float]
    zero_shot_ap: float
    probe_ap: float
    prevalence: float


def probe_curves(
    embeddings: np.ndarray, probabilities: pd.DataFrame, truth: np.ndarray, groups: np.ndarray
) -> dict[str, Curve]:
    """Zero-shot beside a cross-validated linear probe, for each value with enough labels.

    ``truth`` holds column positions, or −1. As in the paper, the probe has no intercept and no penalty.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(truth >= 0))[:MAX_PROBE_CROPS]
    common = [at for at in np.unique(truth[rows]) if len(set(groups[rows][truth[rows] == at])) >= MIN_GROUPS_A_CLASS]
    if len(common) < 2:
        return {}
    rows = rows[np.isin(truth[rows], common)]
    features = embeddings[rows]
    labels = truth[rows]
    probed = np.zeros((len(rows), probabilities.shape[1]))
    for train, test in StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0).split(features, labels, groups[rows]):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # without a penalty, separable data never converges
            probe = LogisticRegression(C=np.inf, fit_intercept=False, max_iter=200).fit(features[train], labels[train])
        probed[np.ix_(test, probe.classes_)] = probe.predict_proba(features[test].astype(float))
    curves = {}
    for at in common:
        is_member = labels == at
        scores = (probabilities.to_numpy()[rows, at], probed[:, at])
        zero_shot_ap, probe_ap = (float(average_precision_score(is_member, score)) for score in scores)
        zero_shot, trained = (_precisions(is_member, score) for score in scores)
        curves[str(probabilities.columns[at])] = Curve(
            zero_shot, trained, zero_shot_ap, probe_ap, float(is_member.mean())
        )
    return curves


def _precisions(is_member: np.ndarray, scores: np.ndarray) -> list[float]:
    precision, recall, _ = precision_recall_curve(is_member, scores)
    return [float(precision[:-1][recall[:-1] >= level - 1e-9].max()) for level in RECALLS]


def verdict(curves: Mapping[str, Curve]) -> str:
    """Skill is average precision rescaled so that guessing is 0 and perfection 1, averaged over the values."""
    if not curves:
        return TOO_FEW
    skills = [(np.array([c.zero_shot_ap, c.probe_ap]) - c.prevalence) / (1 - c.prevalence) for c in curves.values()]
    zero_shot, probe = np.mean(skills, axis=0)
    if max(zero_shot, probe) < BLIND_SKILL:
        return BLIND
    return IMPROVABLE if probe - zero_shot > WORTHWHILE_GAIN else AT_CEILING


def correlations(tags: Mapping[str, Sequence[str | None]]) -> pd.DataFrame:
    """Cramér's V between each two dimensions: 0 for independent, 1 where one determines the other."""
    table = pd.DataFrame(tags, dtype=object)
    table = table.mask(table.isin([NOT_OBSERVABLE, NOT_APPLICABLE]))
    result = pd.DataFrame(np.eye(len(tags)), list(tags), list(tags))
    for first, second in combinations(tags, 2):
        both = table[[first, second]].dropna().to_numpy(str)
        counts = crosstab(*both.T).count if len(both) else np.empty((0, 0))
        result.loc[first, second] = result.loc[second, first] = association(counts) if min(counts.shape) > 1 else 0.0
    return result
