"""Seeded tables with a known truth, shared by the tests and the benchmark."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

from pearl_ops import find_slices
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import encode_column
from pearl_ops.slices.leads import assess_lead, count_rivals
from pearl_ops.slices.review import estimate, plan_review

CARDINALITIES = [2, 3, 2, 11, 11, 2, 2, 2, 2, 4, 5, 3]
PLANTED = {"a9": "v0", "a10": "v0"}  # a twentieth of the rows


def attributes(rng, count):
    return pd.DataFrame({f"a{i}": rng.integers(size, size=count) for i, size in enumerate(CARDINALITIES)})


def named(codes):
    return "v" + codes.astype(str)


def independent(seed, count=5000):
    rng = np.random.default_rng(seed)
    return {"table": named(attributes(rng, count)), "errors": rng.random(count) < 0.1}


def tracks(seed, count=300):
    """Each person appears in 1 to 300 frames, and is mostly missed or mostly found."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), np.exp(rng.uniform(0, np.log(300), count)).astype(int))
    errors = rng.random(len(groups)) < rng.beta(0.2, 0.8, count)[groups]
    return {"table": named(attributes(rng, count)).iloc[groups], "errors": errors, "groups": groups}


def confounded(seed, count=20_000):
    """Misses depend on height alone, and the people with a1 = v0 are shorter."""
    rng = np.random.default_rng(seed)
    codes = attributes(rng, count)
    height = np.exp(rng.normal(4.3, 0.6, count)) * np.where(codes["a1"] == 0, 0.6, 1)
    errors = rng.random(count) < 0.03 + 0.95 * expit(-3 * np.log(height / 45))
    return {"table": named(codes), "errors": errors, "adjust_for": pd.DataFrame({"height": height})}


def planted(seed, count=5000, accuracy=0.7):
    """The planted slice is missed 40% of the time and the rest 10%. A wrong tag is any other value."""
    rng = np.random.default_rng(seed)
    codes = attributes(rng, count)
    errors = rng.random(count) < np.where((codes["a9"] == 0) & (codes["a10"] == 0), 0.4, 0.1)
    for name, size in zip(codes, CARDINALITIES, strict=True):
        codes[name] = (codes[name] + (rng.random(count) > accuracy) * rng.integers(1, size, count)) % size
    return {"table": named(codes), "errors": errors}


def mistagged(rng, codes, accuracy):
    sizes = np.array(CARDINALITIES)
    is_wrong = rng.random(codes.shape) > np.reshape(accuracy, (-1, 1))
    return (codes + is_wrong * rng.integers(1, sizes, codes.shape)) % sizes


def everything_together(seed, count=600):
    """Tracks, misses by height alone, shorter people with a1 = v0, and tags that are worse on small people."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), np.exp(rng.uniform(0, np.log(60), count)).astype(int))
    codes = attributes(rng, count)
    height = np.exp(rng.normal(4.3, 0.6, count)) * np.where(codes["a1"] == 0, 0.6, 1)
    height = height[groups] * np.exp(rng.normal(0, 0.1, len(groups)))
    errors = rng.random(len(groups)) < expit(-3 * np.log(height / 45) + rng.normal(0, 1.5, count)[groups])
    table = named(mistagged(rng, codes.iloc[groups], np.where(height < 50, 0.6, 0.85)))
    return {"table": table, "errors": errors, "groups": groups, "adjust_for": pd.DataFrame({"height": height})}


THREE_PLANTED = [{"a3": "v0"}, PLANTED, {"a0": "v1", "a1": "v1", "a11": "v1"}]


def three_planted(seed, count=5000, accuracy=0.8):
    rng = np.random.default_rng(seed)
    codes = attributes(rng, count)
    is_weak = np.any(
        [(named(codes)[list(terms)] == list(terms.values())).all(axis=1) for terms in THREE_PLANTED], axis=0
    )
    return {"table": named(mistagged(rng, codes, accuracy)), "errors": rng.random(count) < np.where(is_weak, 0.4, 0.1)}


def two_detectors(seed, regression=0.0, is_video=False):
    """Equally good detectors that disagree most on a1 = v0, but for ``regression`` in the planted slice."""
    rng = np.random.default_rng(seed)
    count = 400 if is_video else 5000
    groups = np.repeat(np.arange(count), np.exp(rng.uniform(0, np.log(60), count)).astype(int) if is_video else 1)
    codes = attributes(rng, count)
    hardness = rng.normal(np.where(codes["a1"] == 0, -0.5, -3), 1)
    before, after = (rng.random(len(groups)) < expit(hardness + rng.normal(0, 1.5, count))[groups] for _ in range(2))
    after |= rng.random(len(groups)) < regression * ((codes["a9"] == 0) & (codes["a10"] == 0)).to_numpy()[groups]
    return {"table": named(codes).iloc[groups], "before": before, "after": after, "groups": groups}


def one_worse_and_one_better(seed, count=600):
    """The people with a3 = v0 go from 34% missed to 70%, while those with a4 = v0 get better."""
    rng = np.random.default_rng(seed)
    codes = attributes(rng, count)
    is_worse, is_better = np.arange(count) < 47, (codes["a4"] == 0).to_numpy()
    codes["a3"] = np.where(is_worse, 0, rng.integers(1, 11, count))
    luck = rng.random(count)
    before = luck < np.select([is_worse, is_better], [0.34, 0.6], 0.2)
    luck = np.where(rng.random(count) < 0.2, rng.random(count), luck)
    after = luck < np.select([is_worse, is_better], [0.7, 0.1], 0.2)
    return {"table": named(codes), "before": before, "after": after}


REVIEWED = {1: {"a3": 0}, 2: {"a9": 0, "a10": 0}, 3: {"a0": 0, "a1": 0, "a11": 0}}


def meets(table, terms):
    return (table[list(terms)] == list(terms.values())).to_numpy()


def review_of(tags, truth, terms, errors, groups, seed, reviews=200):
    """The result of reviewing the slice ``terms`` of ``tags``, with answers from ``truth``."""
    columns = [encode_column(name, values, 1) for name, values in tags.items()]
    clusters, no_covariates = Clusters.of(pd.DataFrame(groups)), np.empty((len(errors), 0))
    rows = meets(tags, terms).all(axis=1)
    lead, expected = assess_lead(rows, errors, no_covariates, clusters, count_rivals(columns, len(terms)))
    plan = plan_review(meets(tags, terms), errors, expected, seed)
    return estimate(plan, lead, meets(truth, terms).all(axis=1)[plan.rows[:reviews]].astype(float), 200)


def picked_from_noise(seed, count=2000):
    """The review of the worst of all slices of two conditions, where there is no weakness and the tags are right."""
    rng = np.random.default_rng(seed)
    codes, errors = attributes(rng, count), rng.random(count) < 0.2
    excess = pd.Series(errors - errors.mean())
    worst = []
    for pair in combinations(codes, 2):
        cells = excess.groupby([codes[name] for name in pair]).agg(["sum", "size"]).query("size >= 30")
        if len(z := cells["sum"] / np.sqrt(cells["size"])):
            worst.append((z.max(), dict(zip(pair, z.idxmax(), strict=True))))
    return review_of(codes, codes, max(worst, key=lambda item: item[0])[1], errors, np.arange(count), seed)


def reviewed(seed, noise, conditions, *, weakness=0.3, is_selected=False, is_video=False, reviews=200):
    """A review's result and the slice's true rate, or None where the search reported nothing.

    Tag errors are A: independent, B: more frequent on hard crops, C: pulled to the slice's values on hard crops.
    """
    rng, count, terms = np.random.default_rng(seed), 1500 if is_video else 5000, REVIEWED[conditions]
    groups = np.repeat(np.arange(count), rng.integers(1, 20, count) if is_video else 1)
    codes, is_hard = attributes(rng, count).iloc[groups], (rng.random(count) < 0.25)[groups]

    planted_terms = terms
    errors = rng.random(count)[groups] < np.where(is_hard, 0.25, 0.05) + weakness * meets(codes, terms).all(axis=1)
    tags = mistagged(rng, codes, np.where(is_hard, 0.55, 0.88) if noise == "B" else 0.8)
    if noise == "C":
        for name, value in terms.items():
            tags[name] = np.where(is_hard & (rng.random(len(groups)) < 0.3), value, tags[name])
    if is_selected:
        if not (found := find_slices(named(tags), errors, groups).slices):
            return None
        terms = {name: int(value[1:]) for name, value in found[0].conditions.items()}
    result = review_of(tags, codes, terms, errors, groups, seed, reviews)
    sizes = dict(zip(codes, CARDINALITIES, strict=True))
    overlap = np.prod(
        [terms[name] == value if name in terms else 1 / sizes[name] for name, value in planted_terms.items()]
    )
    return result, 0.1 + weakness * overlap
