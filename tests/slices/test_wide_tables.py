"""A wide table's search is counted before it starts, and its coverage is stored small."""

import json

import numpy as np
import pandas as pd
import pytest

from pearl_ops.core.errors import PearlOpsError, PearlOpsWarning
from pearl_ops.report.coverage import IMPOSSIBLE, Coverage
from pearl_ops.slices import work
from pearl_ops.slices.conditions import encode_column
from pearl_ops.slices.coverage import categories, count_pairs
from pearl_ops.slices.paired import find_changes
from pearl_ops.slices.search import find_slices

NUMBERS = pd.DataFrame(np.random.default_rng(0).random((300, 60))).add_prefix("c")
ERRORS = np.arange(300) % 5 == 0


def test_depth_4_on_60_columns_is_refused_with_the_remedy():
    with pytest.raises(PearlOpsError, match=r"60 columns to depth 4 .* limit of 100,000,000; lower the depth"):
        find_slices(NUMBERS, ERRORS, depth=4)
    with pytest.raises(PearlOpsError, match="lower the depth"):
        find_changes(NUMBERS, ERRORS, ~ERRORS, depth=4)


def test_the_default_depth_is_announced_and_never_refused(monkeypatch):
    monkeypatch.setattr(work, "ANNOUNCED_STEPS", 100)
    monkeypatch.setattr(work, "MAX_STEPS", 100)
    with pytest.warns(PearlOpsWarning, match="4 columns to depth 3"):
        assert find_slices(NUMBERS.iloc[:, :4], ERRORS).slices_tested


def test_the_count_is_of_the_slices_that_a_scan_tests():
    table = (NUMBERS.iloc[:, :5] * [2, 2, 2, 3, 2]).astype(int)
    columns = [encode_column(name, values, 1) for name, values in table.items()]
    assert work.count_slices(columns, 4) == find_slices(table, ERRORS, depth=4, min_size=1).slices_tested


def test_too_many_cuts():
    with pytest.raises(PearlOpsError, match="'c0' has 50,000 cuts"):
        find_slices(NUMBERS, ERRORS, cuts={"c0": np.linspace(0, 1, 50_000)})


@pytest.mark.parametrize("largest", [127, 128, 40_000])
def test_a_wide_coverage_is_stored_small_and_whole(largest):
    table = (NUMBERS * 4).astype(int)
    values = categories(table, {})
    counts = count_pairs(table, values, np.arange(len(table)))
    counts[0, 0] = largest
    counts[0, 1] = counts[1, 0] = IMPOSSIBLE
    coverage = Coverage(values, counts.tolist(), 10, [], [])
    text = json.dumps(coverage.to_dict(), indent=2)
    assert len(text) < 2 * counts.size
    assert Coverage.from_dict(json.loads(text)) == coverage
    assert coverage.first_gaps(10) == coverage.gaps[:10] and coverage.gap_count == len(coverage.gaps) > 10
