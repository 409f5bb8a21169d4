"""Tag any number of boxes, holding the embeddings of only a few thousand at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.core.progress import Progress, counting
from pearl_ops.tagging.decisions import READINGS, Conditions, Tags
from pearl_ops.tagging.pooling import Views, pool_views
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.encoder import CropSource
from pearl_ops.vision.properties import PIXEL_PROPERTIES

CHUNK_CROPS = 4096


@dataclass
class Scored:
    """A row for each source. One that could not be cropped has NaN."""

    probabilities: dict[str, np.ndarray]
    """Before calibration."""
    pixels: np.ndarray
    """The tagger's ``readings``, which start with the pixel properties."""
    failures: dict[int, str]
    precision: str

    @classmethod
    def joined(cls, parts: Sequence["Scored"]) -> "Scored":
        """The parts give up their probabilities."""
        names = list(parts[0].probabilities)
        starts = np.cumsum([0, *(len(part.pixels) for part in parts[:-1])]).tolist()
        return cls(
            {name: np.concatenate([part.probabilities.pop(name) for part in parts]) for name in names},
            np.concatenate([part.pixels for part in parts]),
            {start + row: why for start, part in zip(starts, parts, strict=True) for row, why in part.failures.items()},
            ", ".join(sorted({part.precision for part in parts})),
        )


@dataclass
class Tagged:
    """A row for each box. One of which no view could be cropped has ``None``."""

    tags: dict[str, Tags]
    pixels: np.ndarray
    """NaN for a box that was not encoded."""
    failures: dict[int, str]
    precision: str
    encoded: int


def tag_sources(
    tagger: Tagger,
    sources: Sequence[CropSource],
    visibility: np.ndarray,
    views: Views | None = None,
    *,
    abstain: bool,
    progress: Progress,
) -> Tagged:
    """With ``views``, the sources and their visibility are those of its rows. Without, each is a box on its own."""
    return tag_scored(tagger, score_sources(tagger, sources, progress), visibility, views, abstain=abstain)


def score_sources(tagger: Tagger, sources: Sequence[CropSource], progress: Progress) -> Scored:
    tagger.encode_prompts(progress)
    with counting("Tagging", len(sources), progress) as part_of:
        chunks = [slice(start, start + CHUNK_CROPS) for start in range(0, len(sources), CHUNK_CROPS)]
        return Scored.joined([_score(tagger, sources[at], part_of(at)) for at in chunks])


def tag_scored(tagger: Tagger, scored: Scored, visibility: np.ndarray, views: Views | None, *, abstain: bool) -> Tagged:
    views = views or Views.each_alone(np.arange(len(visibility)))
    failures = _failures(scored, views)
    count = len(views.steady.of_box)

    # Boxes with the same pools get the same tags, so one of them is decided for all.
    rows = np.setdiff1d(np.arange(count), list(failures))
    pairs = views.steady.of_box[rows] * count + views.changing.of_box[rows]
    _, firsts, decided_by = np.unique(pairs, return_index=True, return_inverse=True)
    decided = _decide(tagger, scored, visibility, views, rows[firsts], abstain)
    position_of = np.full(count, len(firsts))  # past the last, where None stands
    position_of[rows] = decided_by
    tags = {}
    for name in list(decided):
        columns = ([*column, None] for column in decided.pop(name))
        tags[name] = Tags(*([column[position] for position in position_of] for column in columns))

    pixels = np.full((count, len(PIXEL_PROPERTIES)), np.nan)
    pixels[views.rows] = scored.pixels[:, : len(PIXEL_PROPERTIES)]
    return Tagged(tags, pixels, failures, scored.precision, len(views.rows) - len(scored.failures))


def _score(tagger: Tagger, sources: Sequence[CropSource], progress: Progress) -> Scored:
    encoded = tagger.embed_files(sources, progress=progress)
    count = len(sources)
    dimensions = tagger.ontology.dimensions
    probabilities = {name: np.full((count, len(item.values)), np.nan) for name, item in dimensions.items()}
    pixels = np.full((count, READINGS), np.nan, np.float32)
    if encoded.rows:
        pixels[encoded.rows] = tagger.readings(encoded.vectors)
        for name, table in tagger.uncalibrated(encoded.vectors).items():
            probabilities[name][encoded.rows] = table.to_numpy()
    return Scored(probabilities, pixels, encoded.failures, tagger.backbone.precision)


def _decide(
    tagger: Tagger, scored: Scored, visibility: np.ndarray, views: Views, boxes: np.ndarray, abstain: bool
) -> dict[str, Tags]:
    """It takes the probabilities out of ``scored``, so that a million boxes' are not held twice."""
    of_views = Conditions.of(scored.pixels, visibility)
    dimensions = tagger.ontology.dimensions
    pools = {name: views.changing if item.changes else views.steady for name, item in dimensions.items()}
    pooled = {
        name: pool_views(item, scored.probabilities.pop(name), of_views, pools[name].of_view)
        for name, item in dimensions.items()
    }
    decided = {name: Tags([], []) for name in dimensions}
    for start in range(0, len(boxes), CHUNK_CROPS):
        tables = {}
        conditions = {}
        for name, (probabilities, of_pools) in pooled.items():
            rows = pools[name].of_box[boxes[start : start + CHUNK_CROPS]]
            tables[name] = pd.DataFrame(probabilities[rows], columns=dimensions[name].values)
            conditions[name] = of_pools.of_rows(rows)
        for name, tags in tagger.choose(tables, conditions if abstain else None).items():
            decided[name].values.extend(tags.values)
            decided[name].confidences.extend(tags.confidences)
    return decided


def _failures(scored: Scored, views: Views) -> dict[int, str]:
    """By box, where none of a pool's views could be cropped."""
    failures = {}
    for pools in (views.steady, views.changing):
        read = set(np.delete(pools.of_view, list(scored.failures)).tolist())
        reasons = {int(pools.of_view[view]): why for view, why in scored.failures.items()}
        for row in np.flatnonzero(np.isin(pools.of_box, list(reasons.keys() - read))).tolist():
            failures[row] = reasons[pools.of_box[row]]
    return dict(sorted(failures.items()))
