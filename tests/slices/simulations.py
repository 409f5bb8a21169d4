"""Seeded tables with a known truth, shared by the tests and the benchmark."""

import numpy as np
import pandas as pd
from scipy.special import expit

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
