"""How well crops match free phrases."""

from collections.abc import Sequence

import numpy as np

from pearl_ops.core.progress import Progress
from pearl_ops.ontology.vocabulary import SCENE, Phrase
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.encoder import CropSource, encode_sources, encode_texts

CHUNK = 4096


def likeness(
    tagger: Tagger, sources: Sequence[CropSource], phrases: Sequence[Phrase], subject: str, progress: Progress
) -> np.ndarray:
    """(sources, phrases), with NaN where no crop could be made. Only the order within a column has a meaning.

    Args:
        subject: what the crops show, such as "a person".
    """
    backbone = tagger.backbone
    directions = _directions(tagger, phrases, subject, progress)
    # Without a pooling head, each region would cost another pass through the model.
    regions = np.array([phrase.region if backbone.pools_regions else "whole" for phrase in phrases])
    scores = np.full((len(sources), len(phrases)), np.nan, np.float16)
    for start in range(0, len(sources), CHUNK):
        encoded = encode_sources(sources[start : start + CHUNK], backbone, sorted(set(regions)), progress=progress)
        rows = start + np.array(encoded.rows, int)
        for region in set(regions) if encoded.rows else ():
            own = np.flatnonzero(regions == region)
            scores[np.ix_(rows, own)] = encoded.vectors[region] @ directions[own].T
    return scores


def _directions(tagger: Tagger, phrases: Sequence[Phrase], subject: str, progress: Progress) -> np.ndarray:
    """Each phrase less the bare subject, or every clear picture of a person would match every phrase."""
    prompts = [
        f"a photo of a place with {phrase.text}." if phrase.about == SCENE else f"a photo of {subject} {phrase.text}."
        for phrase in phrases
    ]
    bare = ["a photo of a place." if phrase.about == SCENE else f"a photo of {subject}." for phrase in phrases]
    return encode_texts(prompts, tagger.backbone, progress=progress) - encode_texts(bare, tagger.backbone)
