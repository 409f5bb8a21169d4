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
    signs = _signs_by_region(phrases, backbone.pools_regions)
    scores = np.full((len(sources), len(phrases)), np.nan, np.float16)
    for start in range(0, len(sources), CHUNK):
        encoded = encode_sources(sources[start : start + CHUNK], backbone, list(signs), progress=progress)
        if encoded.rows:
            by_region = [own * (encoded.vectors[region] @ directions.T) for region, own in signs.items()]
            scores[start + np.array(encoded.rows)] = np.sum(by_region, axis=0)
    return scores


def _signs_by_region(phrases: Sequence[Phrase], pools_regions: bool) -> dict[str, np.ndarray]:
    """For each phrase, whether a region's match counts for it (1), against it (−1) or not at all."""
    if not pools_regions:  # each region would cost another pass through the model
        return {"whole": np.ones(len(phrases), np.float32)}
    regions = sorted({region for phrase in phrases for region in (phrase.region, phrase.unlike) if region})
    return {
        region: np.array([(phrase.region == region) - (phrase.unlike == region) for phrase in phrases], np.float32)
        for region in regions
    }


def _directions(tagger: Tagger, phrases: Sequence[Phrase], subject: str, progress: Progress) -> np.ndarray:
    """Each phrase less the bare subject, or every clear picture of a person would match every phrase."""
    prompts = [
        f"a photo of a place with {phrase.text}." if phrase.about == SCENE else f"a photo of {subject} {phrase.text}."
        for phrase in phrases
    ]
    bare = ["a photo of a place." if phrase.about == SCENE else f"a photo of {subject}." for phrase in phrases]
    return encode_texts(prompts, tagger.backbone, progress=progress) - encode_texts(bare, tagger.backbone)
