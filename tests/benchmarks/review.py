"""How often a review's 95% interval holds the true rate, and how often it confirms, in seeded simulations."""

import numpy as np

from tests.slices.simulations import reviewed

RUNS = 300
CASES = {
    "1 condition": {"conditions": 1},
    "2 conditions": {"conditions": 2},
    "3 conditions": {"conditions": 3},
    "2, in tracks": {"conditions": 2, "is_video": True},
    "2, no weakness": {"conditions": 2, "weakness": 0},
    "after the search": {"conditions": 2, "weakness": 0.2, "is_selected": True},
}

if __name__ == "__main__":
    for name, case in CASES.items():
        for noise in "ABC":
            runs = list(filter(None, (reviewed(seed, noise, **case) for seed in range(RUNS))))
            covered = np.mean([result.interval[0] <= rate <= result.interval[1] for result, rate in runs])
            width = np.mean([np.ptp(result.interval) for result, _ in runs])
            confirmed, refuted = (
                np.mean([run.verdict == word for run, _ in runs]) for word in ("confirmed", "refuted")
            )
            print(
                f"{name}, noise {noise}: {len(runs)} runs, covered {covered:.1%}, width {width:.2f}, "
                f"confirmed {confirmed:.0%}, refuted {refuted:.0%}",
                flush=True,
            )
