"""How well each object, or the scene around it, matches free phrases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pearl_ops.core.progress import Progress
from pearl_ops.objects.table import Objects, in_pixels, sources_of
from pearl_ops.objects.taggings import taggings_of
from pearl_ops.objects.tracks import best_views, in_decoding_order, sure_tracks
from pearl_ops.ontology.vocabulary import SCENE, Phrase
from pearl_ops.tagging.likeness import likeness
from pearl_ops.tagging.tagger import Tagger

LEAST_SIDE_PX = 32
"""A smaller crop is a smudge, which matches phrases by accident."""
FRAMES_A_SCENE = 30


def tagger_of(objects: Objects, device: str | None = None) -> Tagger:
    """The one that tagged them last, whose embeddings are cached, or else the default."""
    taggings = taggings_of(objects.scope.dataset, objects.box_field, objects.kind).values()
    records = [settings for settings in taggings if settings["model"]]
    return Tagger.from_record(records[-1], device) if records else Tagger(device=device)


def match_phrases(objects: Objects, phrases: Sequence[Phrase], tagger: Tagger, progress: Progress) -> np.ndarray:
    """(objects, phrases), with NaN for those who cannot be judged."""
    scores = np.empty((len(objects), len(phrases)), np.float16, order="F")
    for is_scene, match in ((False, _match_crops), (True, _match_scenes)):
        columns = [column for column, phrase in enumerate(phrases) if (phrase.about == SCENE) == is_scene]
        if columns:
            scores[:, columns] = match(objects, [phrases[column] for column in columns], tagger, progress)
    return scores


def _match_crops(objects: Objects, phrases: list[Phrase], tagger: Tagger, progress: Progress) -> np.ndarray:
    """A track is judged by the views that tagging chose."""
    tracks = sure_tracks(objects)
    rows = np.arange(len(objects))
    is_footage = objects.table["video"].notna().any()
    if is_footage:
        rows = in_decoding_order(objects, np.sort(best_views(objects, tracks, progress)))
    is_small = in_pixels(objects.table, objects.images)[:, 2:].max(axis=1) < LEAST_SIDE_PX
    rows = rows[~is_small[rows]]

    subject = objects.kind.with_article
    scores = pd.DataFrame(likeness(tagger, objects.subset(rows).sources(), phrases, subject, progress), tracks[rows])
    if is_footage:
        scores = scores.astype(np.float32).groupby(level=0).mean().astype(np.float16)
    return scores.reindex(tracks).to_numpy()


def _match_scenes(objects: Objects, phrases: list[Phrase], tagger: Tagger, progress: Progress) -> np.ndarray:
    """In a video, one frame speaks for those that follow it."""
    table = objects.table
    places = pd.DataFrame({"file": table["video"].fillna(table["sample_id"]), "part": table["frame"] // FRAMES_A_SCENE})
    scenes = places.groupby(["file", "part"], sort=False, dropna=False).ngroup().to_numpy()
    rows = in_decoding_order(objects, np.unique(scenes, return_index=True)[1])
    sources = sources_of(table.iloc[rows], objects.images, whole=True)
    return likeness(tagger, sources, phrases, "", progress)[np.argsort(scenes[rows])][scenes]
