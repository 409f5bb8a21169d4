"""Of the images that score best, choose those that differ most."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import logit

from pearl_ops.objects.table import Objects
from pearl_ops.vision.copies import Pictures
from pearl_ops.workflows.fixing.candidates import Source
from pearl_ops.workflows.fixing.pool import Pool

SHORTLIST = 4
"""Times the count."""
SURE = 0.99
VARIETY = 3.0
"""The log-odds of its score that an image unlike all picked so far is worth, over one just like them."""
SAME_VIDEO = 0.7
"""What is left of an image's novelty for each pick from its video."""


def best_of_each_image(pool: Pool, boxes: pd.DataFrame) -> pd.DataFrame:
    """By image id, in the pool's order: its best candidate, with that one's index as ``box``. Without any, score 0."""
    best = boxes.assign(box=boxes.index).sort_values("score", ascending=False, kind="stable")
    best = best.drop_duplicates("sample_id").set_index("sample_id").reindex(pool.images.index)
    return best.assign(score=best["score"].fillna(0))


def choose(pool: Pool, best: pd.DataFrame, embeddings: Mapping[object, np.ndarray], count: int) -> np.ndarray:
    """Positions in the pool, in the order of choice. No two are copies, so there may be fewer than ``count``."""
    # Among equals, go at random, and through the videos in turn.
    order = pd.DataFrame({"score": best["score"].to_numpy(), "video": pool.images["video"].to_numpy()})
    order = order.sample(frac=1, random_state=0)
    order["turn"] = order.groupby(["score", "video"]).cumcount().fillna(0)
    ranked = order.sort_values(["score", "turn"], ascending=[False, True], kind="stable").index.to_numpy()

    # A turned copy is another input to a detector, so it is not barred, but it brings no novelty.
    pictures = Pictures(pool.pixels)
    rows = pictures.distinct(ranked, SHORTLIST * count, turned=False)
    novelty = np.isin(rows, pictures.distinct(rows, len(rows))).astype(float)
    shortlist = best.iloc[rows]
    looks = _looks(pictures.outlines[rows], [embeddings.get(box) for box in shortlist["box"]])
    tracks = pd.factorize(_tracks(pool, shortlist))[0]
    videos = pd.factorize(pool.images["video"].iloc[rows])[0]

    merit = logit(shortlist["score"].to_numpy().clip(1e-9, SURE))
    discount = np.ones(len(rows))
    chosen = []
    for _ in range(min(count, len(rows))):
        pick = int((merit + VARIETY * novelty * discount).argmax())
        chosen.append(pick)
        merit[pick] = -np.inf
        novelty = np.minimum(novelty, 1 - looks @ looks[pick])
        novelty[(tracks == tracks[pick]) & (tracks >= 0)] = 0
        discount[(videos == videos[pick]) & (videos >= 0)] *= SAME_VIDEO
    return rows[chosen]


def _looks(outlines: np.ndarray, embeddings: list[np.ndarray | None]) -> np.ndarray:
    """Unit vectors of the image's layout and, where the model saw it, of the object. What all share is taken away."""
    parts = [_unit(outlines - outlines.mean(axis=0))]
    if seen := [vector for vector in embeddings if vector is not None]:
        seen = [vector for vector in seen if len(vector) == len(seen[0])]  # two tags may come from two models
        mean = np.mean(seen, axis=0)
        filled = [vector if vector is not None and len(vector) == len(mean) else mean for vector in embeddings]
        parts.append(_unit(np.array(filled) - mean))
    return _unit(np.hstack(parts))


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _tracks(pool: Pool, shortlist: pd.DataFrame) -> pd.Series:
    """The track or identity of each labelled box, or else of its image."""
    table = pd.DataFrame({"sample_id": shortlist.index}, shortlist.index)
    tracks = Objects.from_boxes(pool.scope, None, pool.kind, pool.images, table).table["track"]
    if (is_labelled := (shortlist["source"] == Source.LABEL).to_numpy()).any():
        table = table[is_labelled].set_axis(pd.Index(shortlist["box"][is_labelled].to_numpy(), dtype=object))
        own = Objects.from_boxes(pool.scope, pool.field, pool.kind, pool.images, table).table["track"]
        tracks = own.set_axis(table["sample_id"]).reindex(tracks.index).fillna(tracks)
    return tracks
