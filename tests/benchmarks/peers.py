"""Our search beside pysubgroup's and sliceline's on the same tables: false reports, power and speed."""

import time

import numpy as np
import pandas as pd
import pysubgroup as ps
from sliceline.slicefinder import Slicefinder

from pearl_ops import find_slices
from tests.slices import simulations

RUNS, TOP = 20, 3


def ours(table, errors, **others):
    return [weak.conditions for weak in find_slices(table, errors, **others).slices]


def subgroups(table, errors, **_):
    """Its exact search, by a quality that ranks as a binomial test does."""
    data = table.reset_index(drop=True).assign(missed=errors)
    selectors = ps.create_selectors(data, ignore=["missed"])
    task = ps.SubgroupDiscoveryTask(
        data,
        ps.BinaryTarget("missed", True),
        selectors,
        ps.StandardQF(0.5),
        result_set_size=TOP,
        depth=3,
        constraints=[ps.MinSupportConstraint(30)],
    )
    with np.errstate(invalid="ignore"):  # it divides by the size of empty subgroups
        found = ps.DFS(ps.BitSetRepresentation).execute(task).to_descriptions()
    return [{part.attribute_name: part.attribute_value for part in group.selectors} for _, group in found]


def slicelines(table, errors, **_):
    found = Slicefinder(alpha=0.95, k=TOP, max_l=3, min_sup=30, verbose=False).fit(table, errors.astype(float))
    return [{name: value for name, value in zip(table, row, strict=True) if value} for row in found.top_slices_]


def accuracy():
    for name in ("independent", "tracks", "confounded", "planted"):
        make = getattr(simulations, name)
        tables = [make(seed, count=5000) if name == "confounded" else make(seed) for seed in range(RUNS)]
        for search in (ours, subgroups, slicelines):
            runs = [search(**table) for table in tables]
            is_planted = name == "planted"
            hits = sum(simulations.PLANTED in run[:TOP] if is_planted else bool(run) for run in runs)
            print(f"{name}, {search.__name__}: {'found' if is_planted else 'a report'} in {hits} of {RUNS}", flush=True)


def speed(rows=100_000):
    rng = np.random.default_rng(0)
    sizes = [*simulations.CARDINALITIES, 2, 3, 2, 4, 2, 5, 3, 2]
    table = simulations.named(pd.DataFrame({f"a{at}": rng.integers(size, size=rows) for at, size in enumerate(sizes)}))
    weak = [(table[list(conditions)] == pd.Series(conditions)).all(axis=1) for conditions in simulations.THREE_PLANTED]
    errors, seconds, tops = rng.random(rows) < np.where(np.any(weak, axis=0), 0.4, 0.1), {}, {}
    for search in (ours, subgroups) * 3:
        started = time.perf_counter()
        tops[search] = {frozenset(conditions.items()) for conditions in search(table, errors)[:TOP]}
        seconds[search] = min(time.perf_counter() - started, seconds.get(search, np.inf))
    ratio, shared = seconds[subgroups] / seconds[ours], len(tops[ours] & tops[subgroups])
    print(
        f"search: {ratio:.1f}× ({seconds[ours]:.2f} s, {seconds[subgroups]:.2f} s); {shared} of {TOP} top slices agree"
    )


if __name__ == "__main__":
    speed()
    accuracy()
