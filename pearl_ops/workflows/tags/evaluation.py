"""Score stored tags against labels."""

from collections.abc import Mapping
from typing import Annotated

import fiftyone as fo
import numpy as np
from fiftyone.utils.eval.classification import ClassificationResults, SimpleEvaluationConfig

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Option, declared
from pearl_ops.objects.held_out import exclusions
from pearl_ops.objects.labels import TruthFields, as_labelled, no_labels, read_labels, truth_fields
from pearl_ops.objects.taggings import StoredTags
from pearl_ops.store import runs
from pearl_ops.tagging.metrics import LEFT_OUT, Labelled, TagScores, encode, score_tags
from pearl_ops.tagging.seen import describe_excluded, only_excluded, remedy_for
from pearl_ops.workflows.options import AssumeHeldOut, FieldOrImages, MinClassSize, ObjectClass, Prefix, Samples, Truth


@declared
def evaluate_tags(
    samples: Samples,
    field: FieldOrImages = None,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    truth: Truth = None,
    prefix: Prefix = defaults.TAG_PREFIX,
    min_class_size: MinClassSize = 1,
    eval_key: Annotated[
        str | None,
        Option("Each dimension is also stored as a FiftyOne evaluation whose key starts with this, except on video."),
    ] = "quality",
    assume_held_out: AssumeHeldOut = False,
) -> TagScores:
    """Score each tagged dimension against ``reviewed_*`` values or, where there are none, ``label_*``.

    Those who trained or calibrated the tagger are left out, and counted in each dimension's ``left_out``.
    """
    tagged = StoredTags.of(samples, field, prefix, objects)
    labelled = gather_labelled(tagged, truth, assume_held_out)
    scores = score_tags(labelled, tagged.objects.groups.tolist(), min_class_size=min_class_size)
    if scores is None:
        if excluded := count_excluded(labelled):
            raise PearlOpsError(f"No crop is left to measure on. {describe_excluded(excluded)} {remedy_for(excluded)}")
        raise no_labels(tagged.objects, tagged.dimensions)
    if eval_key is not None and not tagged.objects.scope.is_video:
        for name in scores.dimensions:
            _register(tagged, name, labelled[name], truth, runs.run_key(eval_key, prefix + name))
        dataset = tagged.objects.scope.dataset
        for name in scores.unmeasured:
            if dataset.has_evaluation(key := runs.run_key(eval_key, prefix + name)):
                dataset.delete_evaluation(key)  # it is of earlier tags, and would pass for these
        dataset.reload()
    return scores


def gather_labelled(tagged: StoredTags, truth: TruthFields, assume_held_out: bool = False) -> dict[str, Labelled]:
    if unknown := [name for name in truth or {} if name not in tagged.dimensions]:
        raise PearlOpsError(f"{unknown[0]!r} is not a tagged dimension; choose from {', '.join(tagged.dimensions)}.")
    labelled: dict[str, Labelled] = {}
    reasons = exclusions(tagged.objects, tagged.dimensions, tagged.prefix, truth=truth, assume_held_out=assume_held_out)
    for name, dimension in tagged.dimensions.items():
        parts = as_labelled(dimension, read_labels(tagged.objects, name, truth), tagged.tags(name).tolist())
        labelled |= {part: item._replace(excluded=reasons[name]) for part, item in parts.items()}
    return labelled


def count_excluded(labelled: Mapping[str, Labelled]) -> dict[str, dict[str, int]]:
    """For each dimension, the labelled crops that the tagger learned from, by reason."""
    left_out = {name: encode(item)[2] for name, item in labelled.items()}
    return {name: counts for name, all_counts in left_out.items() if (counts := only_excluded(all_counts))}


def _register(tagged: StoredTags, name: str, item: Labelled, truth: TruthFields, key: str) -> None:
    objects = tagged.objects
    dataset = tagged.objects.scope.dataset
    if dataset.has_evaluation(key):
        dataset.delete_evaluation(key)
    if dataset.has_field(key):
        raise PearlOpsError(f"Dataset {dataset.name!r} already has a field {key!r}; choose another eval_key.")
    labels, tags, _ = encode(item)
    rows = labels != LEFT_OUT
    classes = np.array([*item.values, defaults.NOT_APPLICABLE])
    ids = objects.ids[rows].tolist()
    scored = objects.scope.all_frames.select(objects.table["sample_id"][rows].unique().tolist())
    dimension = name.split()[0]
    sources = [path for path in truth_fields(objects, dimension, truth) if dataset.has_field(path)]
    single_labels = dataset.get_field_schema(embedded_doc_type=fo.Classification)
    is_native = (
        objects.box_field is None and len(sources) == 1 and {sources[0], tagged.prefix + name} <= set(single_labels)
    )
    if is_native and np.array_equal(np.array(item.truth, dtype=object)[rows], classes[labels[rows]]):
        scored.evaluate_classifications(
            tagged.prefix + name, gt_field=sources[0], eval_key=key, classes=list(item.values), progress=False
        )
        return
    # FiftyOne evaluates only whole label fields, so attributes and merged labels get their results directly.
    holder = objects.box_field or tagged.prefix + dimension
    backend = SimpleEvaluationConfig(holder, holder).build()
    backend.register_run(scored, key)
    dataset.add_sample_field(key, fo.BooleanField)  # deleting an evaluation expects its field
    results = ClassificationResults(
        scored,
        backend.config,
        key,
        classes[labels[rows]],
        classes[tags[rows]],
        ytrue_ids=ids,
        ypred_ids=ids,
        backend=backend,
    )
    backend.save_run_results(scored, key, results)
