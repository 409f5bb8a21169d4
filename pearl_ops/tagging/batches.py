"""Tag any number of boxes, holding the embeddings of only a few thousand at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from pearl_ops.core.progress import Progress, counting
from pearl_ops.tagging.decisions import Tags
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.encoder import CropSource

CHUNK_CROPS = 4096


@dataclass
class Tagged:
    """A row for each source. One that could not be cropped has ``None``."""

    tags: dict[str, Tags]
    pixels: np.ndarray
    failures: dict[int, str]
    precision: str

    @classmethod
    def joined(cls, parts: Sequence["Tagged"]) -> "Tagged":
        starts = np.cumsum([0, *(len(part.pixels) for part in parts[:-1])]).tolist()
        return cls(
            {name: _joined_tags(part.tags[name] for part in parts) for name in parts[0].tags},
            np.concatenate([part.pixels for part in parts]),
            {start + row: why for start, part in zip(starts, parts, strict=True) for row, why in part.failures.items()},
            ", ".join(sorted({part.precision for part in parts})),
        )


def tag_sources(
    tagger: Tagger, sources: Sequence[CropSource], visibility: np.ndarray, *, abstain: bool, progress: Progress
) -> Tagged:
    tagger.encode_prompts(progress)
    with counting("Tagging", len(sources), progress) as part_of:
        chunks = [slice(start, start + CHUNK_CROPS) for start in range(0, len(sources), CHUNK_CROPS)]
        return Tagged.joined([_tag(tagger, sources[at], visibility[at], abstain, part_of(at)) for at in chunks])


def _tag(
    tagger: Tagger, sources: Sequence[CropSource], visibility: np.ndarray, abstain: bool, progress: Progress
) -> Tagged:
    encoded = tagger.embed_files(sources, progress=progress)
    count = len(sources)
    tags = {name: Tags([None] * count, [None] * count) for name in tagger.ontology.dimensions}
    if encoded.rows:
        for name, decided in tagger.decide(encoded.vectors, visibility[encoded.rows], abstain=abstain).items():
            for row, value, confidence in zip(encoded.rows, *decided, strict=True):
                tags[name].values[row] = value
                tags[name].confidences[row] = confidence
    return Tagged(tags, encoded.pixels_by_source(), encoded.failures, tagger.backbone.precision)


def _joined_tags(parts: Iterable[Tags]) -> Tags:
    return Tags(*(list(chain.from_iterable(column)) for column in zip(*parts, strict=True)))
