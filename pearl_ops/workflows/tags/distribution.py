"""How a dataset's labels are spread."""

from collections import Counter

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops.core.arguments import absolute
from pearl_ops.core.defaults import LABEL_PREFIX
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import declared
from pearl_ops.store.paths import value_path
from pearl_ops.store.scope import Scope, dataset_of
from pearl_ops.store.views import crops_view, images_view
from pearl_ops.workflows.options import Figure, Samples

CONTEXT_FIELDS = ("weather", "country", "place", "timeofday", "scene", "city", "camera")
NO_LABEL = "(no label)"
Distribution = dict[str, dict[str, int]]


def label_paths(samples: SampleCollection) -> dict[str, str]:
    """Each imported category's path, then those of the recording conditions."""
    frames = Scope.of(samples).frames
    labels = [
        name for name in frames.get_field_schema(embedded_doc_type=fo.Classification) if name.startswith(LABEL_PREFIX)
    ]
    context = [name for name in CONTEXT_FIELDS if isinstance(frames.get_field(name), fo.StringField)]
    return {name.removeprefix(LABEL_PREFIX): value_path(name, frames.get_field(name)) for name in labels} | {
        (f"recorded {name}" if LABEL_PREFIX + name in labels else name): name for name in context
    }


@declared
def label_distribution(samples: Samples, figure: Figure = None) -> Distribution:
    """Count each category's labels, the most frequent first, and weather, country and the like."""
    scope = Scope.of(samples)
    paths = label_paths(samples)
    if not paths:
        raise PearlOpsError(
            f"Dataset {scope.dataset.name!r} has no {LABEL_PREFIX}* fields; import an attribute dataset."
        )
    distribution = {}
    for name, path in paths.items():
        counts = Counter(value for value in scope.images.values(path) if value is not None)
        distribution[name] = dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
    if figure is not None:
        from pearl_ops.report.figures import save_bars

        save_bars(with_unlabelled(samples, distribution), absolute(figure))
    return distribution


def with_unlabelled(samples: SampleCollection, distribution: Distribution) -> Distribution:
    """Each category's counts, and last that of the images which have no label for it."""
    total = len(Scope.of(samples).images)
    completed = {}
    for name, counts in distribution.items():
        unlabelled = total - sum(counts.values())
        completed[name] = counts | {NO_LABEL: unlabelled} if unlabelled else counts
    return completed


def label_view(samples: SampleCollection, category: str, value: str) -> fo.DatasetView:
    dataset = dataset_of(samples)
    path = label_paths(samples)[category]
    if value != NO_LABEL:
        return images_view(dataset, path, value)
    scope = Scope.whole(dataset)
    if not scope.is_video:
        return scope.frames.exists(path, False)
    ids, values = scope.frames.values(["id", path])
    return crops_view(dataset, None, [frame for frame, label in zip(ids, values, strict=True) if label is None])
