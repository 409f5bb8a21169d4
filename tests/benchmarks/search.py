"""False reports and power of the search, in seeded simulations."""

from pearl_ops import find_slices
from tests.slices import simulations

RUNS = 200

if __name__ == "__main__":
    for simulate in (simulations.independent, simulations.tracks, simulations.confounded):
        false_reports = sum(bool(find_slices(**simulate(seed)).slices) for seed in range(RUNS))
        print(f"{simulate.__name__}: a false report in {false_reports} of {RUNS} runs", flush=True)
    found = [[item.conditions for item in find_slices(**simulations.planted(seed)).slices] for seed in range(RUNS)]
    print(f"planted: found exactly in {sum(simulations.PLANTED in slices for slices in found)} of {RUNS} runs")
