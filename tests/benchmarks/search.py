"""False reports and power of the search and of the paired comparison, in seeded simulations."""

from pearl_ops import find_changes, find_slices
from tests.slices import simulations

RUNS = 200


def found_in(runs, conditions):
    return f"{sum(conditions in [item.conditions for item in slices] for slices in runs)} of {RUNS} runs"


if __name__ == "__main__":
    for name in ("independent", "tracks", "confounded", "everything_together"):
        false_reports = sum(bool(find_slices(**getattr(simulations, name)(seed)).slices) for seed in range(RUNS))
        print(f"{name}: a false report in {false_reports} of {RUNS} runs", flush=True)
    for is_video in (False, True):
        runs = [find_changes(**simulations.two_detectors(seed, is_video=is_video)) for seed in range(RUNS)]
        print(f"paired, {is_video=}: a false report in {sum(bool(run.worse or run.better) for run in runs)} of {RUNS}")
    runs = [find_changes(**simulations.two_detectors(seed, 0.3)).worse for seed in range(RUNS)]
    print(f"paired: the regression found exactly in {found_in(runs, simulations.PLANTED)}", flush=True)
    runs = [find_slices(**simulations.planted(seed)).slices for seed in range(RUNS)]
    print(f"planted: found exactly in {found_in(runs, simulations.PLANTED)}", flush=True)
    runs = [find_slices(**simulations.three_planted(seed)).slices for seed in range(RUNS)]
    for conditions in simulations.THREE_PLANTED:
        print(f"of three, {conditions}: found exactly in {found_in(runs, conditions)}")
