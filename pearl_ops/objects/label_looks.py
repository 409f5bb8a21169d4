"""What the pictures say about each label: by its outline, and by the image-text model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from pearl_ops.core.progress import Progress
from pearl_ops.matching import decoys
from pearl_ops.matching.fault_scores import WELL_DRAWN_IOU
from pearl_ops.objects.label_clues import Clues
from pearl_ops.objects.table import shows_nothing, sources_of
from pearl_ops.store.boxes import XYWH
from pearl_ops.tagging.probes import Examples, Probe, of_embeddings, of_outlines
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.encoder import encode_sources, encode_texts
from pearl_ops.vision.outlines import outline_boxes

OUTLINED_EXAMPLES = 1500
ENCODED_DECOYS = 256
ENCODED_HITS = 128
FRAMES_A_VIEW = 15
OBJECT_PROMPTS = (
    *("a photo of a {}.", "a blurry photo of a {}.", "a low resolution photo of a {}.", "a dark photo of a {}."),
    *("a photo of a {} far away.", "the silhouette of a {}.", "a photo of a partly hidden {}."),
)
BACKGROUND_PROMPTS = (
    *("a photo of an empty road.", "a photo of a wall.", "a photo of the sky.", "a photo of a building."),
    *("a photo of trees.", "a photo of the ground.", "a photo of a pole.", "a photo of a fence."),
    *("a blank image.", "a blurry photo of nothing.", "a plain texture."),
)
WHERE = ["sample_id", "track", *XYWH]


def with_looks(clues: Clues, model: str | Path, device: str | None, progress: Progress) -> Clues:
    """Adds the columns ``outline_*``, ``embedding_empty`` and ``prompts_empty``, if any image can be read."""
    labels = clues.labels[~shows_nothing(clues.labels)]
    views = labels[_views_of(labels) == labels.index]
    examples = views.iloc[np.argsort(decoys.seeds_of(views[XYWH].to_numpy()), kind="stable")[:OUTLINED_EXAMPLES]]
    taken = clues.truth[XYWH].to_numpy()
    by_image = clues.truth.groupby("sample_id").indices
    background = _made_from(examples, lambda box, image: decoys.moved_away(box, taken[by_image[image]]))

    outlined, can_see = _with_outlines(clues, examples, background, progress)
    if not can_see:
        return outlined
    # The fast paths reuse padding that was computed around people, which makes prompts see one in an empty box.
    # A probe learns that away. Without one, the boxes are few enough for the stock model.
    has_probe = any(boxes["outline_empty"].notna().any() for boxes in (outlined.labels, outlined.strays))
    tagger = Tagger(model=model, device=device, precision="auto" if has_probe else "exact")
    of_labels, of_strays = _judge_embeddings(outlined, examples, background, tagger, progress)
    return replace(
        outlined, labels=outlined.labels.join(of_labels), strays=outlined.strays.join(of_strays), has_looks=True
    )


def _with_outlines(
    clues: Clues, examples: pd.DataFrame, background: pd.DataFrame, progress: Progress
) -> tuple[Clues, bool]:
    """And whether any box could be seen. Labels that the detector has found closely need no look."""
    doubted = clues.labels[clues.labels["partner_iou"] < WELL_DRAWN_IOU]
    partners = doubted[doubted["partner_iou"] > 0]
    partners = partners.assign(**{name: partners[f"partner_{name}"] for name in XYWH})
    misdrawn = _made_from(examples, lambda box, _: decoys.distorted(box))
    parts = examples, background, misdrawn, doubted, partners, clues.strays
    boxes, order = _in_one_table(clues, parts)
    outlines, failures = outline_boxes(sources_of(boxes.iloc[order], clues.images), progress)
    features = outlines[np.argsort(order)]
    as_labelled, moved, distorted, of_doubted, of_partners, of_strays = _split(features, boxes, parts)

    emptiness = Probe(of_outlines, as_labelled, moved)
    drawing = Probe(of_outlines, as_labelled, distorted)
    labels = clues.labels.assign(
        outline_empty=pd.Series(emptiness.score(of_doubted), doubted.index),
        outline_misdrawn=pd.Series(drawing.score(of_doubted), doubted.index),
        partner_outline_misdrawn=pd.Series(drawing.score(of_partners), partners.index),
    )
    strays = clues.strays.assign(outline_empty=emptiness.score(of_strays), outline_misdrawn=drawing.score(of_strays))

    notes = list(clues.notes)
    can_see = bool(np.isfinite(features).any())
    if failures:
        notes.append(
            f"{len(failures):,} images could not be read, so only their boxes were judged. For one, {failures[0]}"
        )
    if can_see and not emptiness.is_complete:
        notes.append(
            "There was too little to learn this dataset's looks from, so trust the order more than the scores."
        )
    return replace(clues, labels=labels, strays=strays, notes=notes), can_see


def _judge_embeddings(
    clues: Clues, examples: pd.DataFrame, background: pd.DataFrame, tagger: Tagger, progress: Progress
) -> list[pd.DataFrame]:
    """A table for the missed labels, and one for the strays. In a video, one view speaks for a stretch of its track."""
    missed = clues.labels[~clues.labels["is_found"] & ~shows_nothing(clues.labels)]
    label_views = _views_of(missed)
    stray_views = _views_of(clues.strays)
    asked = [missed.loc[label_views.unique()], clues.strays.loc[stray_views.unique()]]
    if missed.empty and clues.strays.empty:
        return [pd.DataFrame(), pd.DataFrame()]
    parts = *asked, examples[examples["is_found"]].head(ENCODED_HITS), background.head(ENCODED_DECOYS)
    boxes, order = _in_one_table(clues, parts)

    backbone = tagger.backbone
    texts = [*BACKGROUND_PROMPTS, *(prompt.format(clues.question.kind.name) for prompt in OBJECT_PROMPTS)]
    prompts = encode_texts(texts, backbone, progress=progress)
    encoded = encode_sources(sources_of(boxes.iloc[order], clues.images), backbone, ["whole"], progress=progress)
    embeddings = np.full((len(boxes), prompts.shape[1]), np.nan, np.float32)
    embeddings[order[encoded.rows]] = encoded.vectors["whole"].reshape(-1, prompts.shape[1])
    of_missed, of_strays, of_hits, moved = _split(embeddings, boxes, parts)

    # The missed labels are examples too, or every faint person would look like background.
    probe = Probe(of_embeddings, Examples(*map(np.concatenate, zip(of_missed, of_hits, strict=True))), moved)
    tables = []
    for own, viewed, views in zip((of_missed, of_strays), asked, (label_views, stray_views), strict=True):
        of_background, of_object = np.hsplit(backbone.logit_scale * own.features @ prompts.T, [len(BACKGROUND_PROMPTS)])
        by_prompts = logsumexp(of_background, axis=1) - logsumexp(of_object, axis=1)
        table = pd.DataFrame({"embedding_empty": probe.score(own), "prompts_empty": by_prompts}, viewed.index)
        tables.append(table.loc[views].set_axis(views.index))
    return tables


def _views_of(boxes: pd.DataFrame) -> pd.Series:
    """For each box, the id of the middle one of its stretch of track. Outside videos that is its own."""
    views = boxes.index.to_series()
    tracked = boxes.dropna(subset="track").sort_values("time")
    stretches = views[tracked.index].groupby([tracked["track"], tracked["frame"] // FRAMES_A_VIEW])
    views[tracked.index] = stretches.transform(lambda ids: ids.iloc[len(ids) // 2])
    return views


def _made_from(examples: pd.DataFrame, make: Callable[[np.ndarray, str], np.ndarray | None]) -> pd.DataFrame:
    made = list(map(make, examples[XYWH].to_numpy(), examples["sample_id"]))
    boxes = examples[np.array([box is not None for box in made], bool)].copy()
    boxes[XYWH] = np.reshape([box for box in made if box is not None], (-1, 4))
    return boxes


def _in_one_table(clues: Clues, parts: Sequence[pd.DataFrame]) -> tuple[pd.DataFrame, np.ndarray]:
    """With each one's ``group``, and the order that decodes each image once and each video forwards."""
    boxes = pd.concat([part[WHERE] for part in parts], ignore_index=True)
    boxes["group"] = pd.factorize(boxes["track"].where(boxes["track"].notna(), boxes["sample_id"]))[0]
    return boxes, np.argsort(clues.images.loc[boxes["sample_id"], "time"].to_numpy(), kind="stable")


def _split(features: np.ndarray, boxes: pd.DataFrame, parts: Sequence[pd.DataFrame]) -> list[Examples]:
    ends = np.cumsum([len(part) for part in parts])[:-1]
    return list(map(Examples, np.split(features, ends), np.split(boxes["group"].to_numpy(), ends)))
