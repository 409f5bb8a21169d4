"""Audit the hazy-person set, then search it again with its misses shuffled among the people."""

import os
from pathlib import Path
from unittest.mock import patch

import numpy as np

import pearl_ops as po
from pearl_ops.workflows.findings import weaknesses

SHUFFLES = 40


def main(source):
    with patch.object(weaknesses, "find_slices", wraps=po.find_slices) as search:
        print(po.audit(source))
    (table, errors, *others), settings = search.call_args
    runs = [
        po.find_slices(table, np.random.default_rng(seed).permutation(errors), *others, **settings)
        for seed in range(SHUFFLES)
    ]
    print(f"Shuffled: a report in {sum(bool(run.slices or run.covariate_slices) for run in runs)} of {SHUFFLES} runs")


if __name__ == "__main__":
    main(Path(os.environ["PEARL_OPS_DATA"], "hazy"))
