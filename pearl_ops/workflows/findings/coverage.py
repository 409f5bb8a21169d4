"""How well a dataset covers an operational design domain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import fiftyone as fo
import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.attributes import with_attributes
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.measuring import measure_geometry
from pearl_ops.objects.origin import describe_origin
from pearl_ops.objects.table import Objects
from pearl_ops.report.coverage import IMPOSSIBLE, Combination, Coverage
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.coverage import categories, count_pairs
from pearl_ops.slices.parsing import SliceLike, parse_slice
from pearl_ops.store import runs
from pearl_ops.store.scope import Scope
from pearl_ops.store.views import crops_view
from pearl_ops.workflows.options import FieldOrImages, ObjectClass, Samples

STEP = "coverage"
MAX_SHOWN = 2000


@declared
def coverage(
    samples: Samples,
    field: FieldOrImages = None,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    required: Annotated[
        Sequence[SliceLike] | None,
        Option(
            "Such as “age = child and timeofday = night”. They are kept with the dataset, and reports count them too.",
            "Required combinations",
            "--require",
            Offered.FORM,
            separator="|",
        ),
    ] = None,
    min_size: Annotated[
        int,
        Option("The fewest that a combination can be judged on.", "Fewest to judge by", offered=Offered.FORM, least=1),
    ] = defaults.MIN_SIZE,
) -> Coverage:
    """Count the objects with each value and each pair of values. Someone in many frames counts once."""
    counted = _read(samples, field, Kind.of(objects))
    if required is not None:
        required = [required] if isinstance(required, str | dict) else list(required)
        for combination in required:
            parse_slice(combination, counted.attributes, counted.choices)
        runs.save_run(
            counted.scope.dataset, _key(counted.box_field, counted.kind), STEP, [], {}, {"required": required}
        )
    return replace(count_coverage(counted, min_size), about=describe_origin(counted))


def required_combinations(dataset: fo.Dataset, field: str | None, kind: Kind) -> list[SliceLike]:
    key = _key(field, kind)
    return (runs.load_results(dataset, key) or {}).get("required", []) if dataset.has_run(key) else []


def count_coverage(objects: Objects, min_size: int) -> Coverage:
    table = objects.attributes
    tracks = objects.table["track"]
    individuals = pd.factorize(tracks.fillna(table.index.to_series()))[0]
    own_labels = [name for name in table if name.startswith(defaults.ORIGINAL_PREFIX)]
    values = categories(table.drop(columns=own_labels), objects.choices)
    counts = count_pairs(table, values, individuals)
    for row, first in enumerate(values):
        for column, second in enumerate(values):
            if row != column and _excludes(first, second, objects):
                counts[row, column] = counts[column, row] = IMPOSSIBLE
    required = []
    for combination in required_combinations(objects.scope.dataset, objects.box_field, objects.kind):
        try:
            terms = parse_slice(combination, table, objects.choices)
        except PearlOpsError as error:
            required.append(Combination(f"{combination} (not counted. {error})", 0, min_size))
            continue
        people = len(np.unique(individuals[rows_meeting(table, terms)]))
        required.append(
            Combination(describe(terms, objects.tagged, objects.kind.noun), people, max(min_size - people, 0))
        )
    return Coverage(values, counts.tolist(), min_size, objects.tagged, required, noun=objects.kind.noun)


def combination_view(dataset: fo.Dataset, kind: Kind, terms: Sequence[Condition]) -> fo.DatasetView:
    """The first 2,000 who meet the conditions."""
    objects = _read(dataset, None, kind)
    ids = objects.ids[rows_meeting(objects.attributes, terms)][:MAX_SHOWN]
    return crops_view(dataset, objects.box_field, ids.tolist())


def _read(samples: SampleCollection, field: str | None, kind: Kind) -> Objects:
    scope = Scope.of(samples)
    objects = Objects.of(scope, choose_field(scope, field, kind), kind)
    return with_attributes(objects, measure_geometry(objects) if objects.box_field else objects.attributes)


def _key(field: str | None, kind: Kind) -> str:
    key = runs.run_key(STEP, field or "images")
    return key if kind.name == defaults.OBJECTS else runs.run_key(key, kind.name)


def _excludes(first: Condition, second: Condition, objects: Objects) -> bool:
    if first.column == second.column or (dimension := objects.dimensions.get(first.column)) is None:
        return first.column == second.column
    requirements = dimension.requires, dimension.value_requires.get(first.value, {})
    return any(second.value not in needs.get(second.column, [second.value]) for needs in requirements)
