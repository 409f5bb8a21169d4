"""How well a dataset covers an operational design domain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.attributes import Columns, gather_columns
from pearl_ops.objects.field_choice import people_field
from pearl_ops.objects.measuring import measure_geometry
from pearl_ops.objects.origin import describe_origin
from pearl_ops.objects.slice_views import crops_view
from pearl_ops.objects.table import Subjects
from pearl_ops.report.coverage import IMPOSSIBLE, Combination, Coverage
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.coverage import categories, count_pairs
from pearl_ops.slices.parsing import SliceLike, parse_slice
from pearl_ops.store import runs
from pearl_ops.store.scope import Scope

STEP = "coverage"
MAX_SHOWN = 2000


def coverage(
    samples: SampleCollection,
    field: str | None = None,
    *,
    required: Sequence[SliceLike] | None = None,
    min_size: int = defaults.MIN_SIZE,
) -> Coverage:
    """Count the people with each value and each pair of values. Someone in many frames counts once.

    Args:
        field: the field of boxes. By default ``ground_truth``, or else each image is one person.
        required: combinations such as ``"age = child and timeofday = night"``. They are kept with the dataset,
            and later calls and reports count them too.
        min_size: the fewest people that a combination can be judged on.
    """
    if min_size < 1:
        raise PearlOpsError(f"min_size is {min_size}, but it must be at least 1.")
    subjects, columns = _read(samples, field)
    if required is not None:
        required = [required] if isinstance(required, str | dict) else list(required)
        for combination in required:
            parse_slice(combination, columns.table, columns.choices)
        runs.save_run(subjects.scope.dataset, _key(subjects.field), STEP, [], {}, {"required": required})
    return replace(count_coverage(subjects, columns, min_size), about=describe_origin(subjects))


def required_combinations(samples: SampleCollection, field: str | None) -> list[SliceLike]:
    dataset = samples._root_dataset
    return (runs.load_results(dataset, _key(field)) or {}).get("required", []) if dataset.has_run(_key(field)) else []


def count_coverage(subjects: Subjects, columns: Columns, min_size: int) -> Coverage:
    table = columns.table
    tracks = subjects.tracks()
    individuals = pd.factorize(tracks.fillna(table.index.to_series()))[0]
    own_labels = [name for name in table if name.startswith(defaults.ORIGINAL_PREFIX)]
    values = categories(table.drop(columns=own_labels), columns.choices)
    counts = count_pairs(table, values, individuals)
    for row, first in enumerate(values):
        for column, second in enumerate(values):
            if row != column and _excludes(first, second, columns):
                counts[row, column] = counts[column, row] = IMPOSSIBLE
    required = []
    for combination in required_combinations(subjects.scope.dataset, subjects.field):
        try:
            terms = parse_slice(combination, table, columns.choices)
        except PearlOpsError as error:
            required.append(Combination(f"{combination} (not counted. {error})", 0, min_size))
            continue
        people = len(np.unique(individuals[rows_meeting(table, terms)]))
        required.append(Combination(describe(terms, columns.tagged), people, max(min_size - people, 0)))
    return Coverage(values, counts.tolist(), min_size, columns.tagged, required)


def combination_view(samples: SampleCollection, field: str | None, terms: Sequence[Condition]) -> SampleCollection:
    """The first 2,000 people who meet the conditions."""
    subjects, columns = _read(samples, field)
    ids = subjects.table.index[rows_meeting(columns.table, terms)][:MAX_SHOWN]
    return crops_view(samples, subjects.field, ids.tolist())


def _read(samples: SampleCollection, field: str | None) -> tuple[Subjects, Columns]:
    scope = Scope.of(samples)
    field = people_field(scope, field)
    subjects = Subjects.of(scope, field)
    return subjects, gather_columns(subjects, measure_geometry(subjects, None) if field else subjects.table[[]])


def _key(field: str | None) -> str:
    return runs.run_key(STEP, field or "images")


def _excludes(first: Condition, second: Condition, columns: Columns) -> bool:
    if first.column == second.column or (dimension := columns.dimensions.get(first.column)) is None:
        return first.column == second.column
    requirements = dimension.requires, dimension.value_requires.get(first.value, {})
    return any(second.value not in needs.get(second.column, [second.value]) for needs in requirements)
