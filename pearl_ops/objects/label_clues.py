"""What the boxes alone say about each label: the detector's opinion, its shape, its neighbours and its track."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from pearl_ops.core import defaults
from pearl_ops.matching.fault_scores import TWIN_IOU
from pearl_ops.matching.faults import examine_image
from pearl_ops.matching.linking import link_surely
from pearl_ops.matching.roles import Kind, Role
from pearl_ops.matching.visibility import ATTRIBUTES, visible_shares
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.question import Question
from pearl_ops.objects.table import Objects, in_pixels, read_truth, shows_nothing, with_roles
from pearl_ops.objects.thresholds import has_probabilities, on_images, with_threshold
from pearl_ops.objects.tracks import sure_tracks
from pearl_ops.store.boxes import XYWH, read_boxes
from pearl_ops.store.images import FOOTAGE, read_images
from pearl_ops.store.scope import Scope

TRUST_OF_UNSCORED = 0.9
UPRIGHT_SHAPE = np.log(2 / 3)
NEARBY_BOXES = 31
"""Along a track."""


@dataclass(frozen=True)
class Clues:
    scope: Scope
    question: Question
    images: pd.DataFrame
    truth: pd.DataFrame
    """Every label and ignore region of those images, also those that a view hides."""
    labels: pd.DataFrame
    """Those to examine, with the columns that ``matching.fault_scores`` describes."""
    strays: pd.DataFrame
    """The confident predictions that no label accounts for."""
    notes: list[str]
    has_looks: bool = False
    """Whether the image-text model has seen them."""

    @classmethod
    def read(cls, scope: Scope, question: Question) -> "Clues":
        """As labelled, so that a reviewed suspect stays a suspect."""
        fields = question.pred_field, question.gt_field
        truth = read_truth(scope, question.gt_field, question.kind)
        images = read_images(scope.images)
        if question.pred_field == defaults.PRED_FIELD and question.pred_field not in scope.box_fields():
            note = "There are no predictions, so unlabelled objects and most badly drawn boxes could not be found."
            none = truth.iloc[:0]
            pairs = Pairs(images.iloc[:0], none, none, none, [note])
        else:
            pairs = on_images(Pairs.as_labelled(scope, *fields, question.kind), images.index)
            pairs = replace(pairs, notes=_about_unseen(truth, images, pairs))
        question = with_threshold(scope, pairs, question) if len(pairs.predictions) else replace(question, confidence=0)

        # An object whose label a view has filtered out is not unlabelled.
        chosen = truth.index[truth["is_chosen"]]
        if not scope.is_whole:
            truth = with_roles(read_boxes(scope.all_frames, question.gt_field), question.kind)
        truth = truth[truth["sample_id"].isin(images.index) & (truth["role"] != Role.OTHER.value)]
        everything = replace(pairs, images=images, truth=truth.assign(is_chosen=truth.index.isin(chosen)))
        return cls.of(scope, question, everything, pairs.images.index)

    @classmethod
    def of(cls, scope: Scope, question: Question, pairs: Pairs, seen: pd.Index) -> "Clues":
        """``seen`` are the images that the detector was given."""
        predictions = pairs.predictions.assign(
            trust=_trust(scope, pairs, question), shape=_shapes(pairs.predictions, pairs.images)
        )
        found, covered = _examine(replace(pairs, predictions=predictions), question.threshold)
        objects = Objects.from_boxes(scope, question.gt_field, question.kind, pairs.images, pairs.truth)
        is_chosen = objects.table["is_chosen"].to_numpy()
        labels = objects.table.join(found).assign(
            track=_track_names(objects, is_chosen),
            is_seen=objects.table["sample_id"].isin(seen),
            is_outside=shows_nothing(objects.table),
            shape=_shapes(objects.table, pairs.images),
            visibility=visible_shares(objects.read(ATTRIBUTES)),
        )
        labels = labels.assign(**_of_partners(labels, predictions), **_of_twins(labels))
        labels = labels.join(_of_photos(labels, question.kind))[is_chosen]
        labels = labels.assign(nearby_support=_nearby_support(labels))
        strays = (
            predictions.assign(covered=covered).dropna(subset="covered").join(pairs.images[FOOTAGE], on="sample_id")
        )
        return cls(scope, question, pairs.images, pairs.truth, labels, _linked(strays), pairs.notes)


def _about_unseen(truth: pd.DataFrame, images: pd.DataFrame, pairs: Pairs) -> list[str]:
    owners = truth.loc[truth["is_chosen"], "sample_id"]
    if unseen := int((owners.isin(images.index) & ~owners.isin(pairs.images.index)).sum()):
        return [f"The detector has not seen the images of {unseen:,} labels, so those were judged without it."]
    return []


def _trust(scope: Scope, pairs: Pairs, question: Question) -> np.ndarray:
    """Each prediction's score as a probability. A raw score at the threshold gives .5."""
    scores = pairs.predictions["confidence"].to_numpy()
    if len(np.unique(scores)) <= 1 and (scores >= 1).all():
        return np.full(len(scores), TRUST_OF_UNSCORED)
    if has_probabilities(scope, pairs, question.pred_field):
        return scores.clip(0, 1)
    return expit(2 * (scores - question.threshold) / (scores.std() or 1))


def _shapes(boxes: pd.DataFrame, images: pd.DataFrame) -> np.ndarray:
    """The logarithm of width over height. NaN for a box without a size."""
    sides = in_pixels(boxes, images)[:, 2:]
    width, height = np.log(np.where(sides > 0, sides, np.nan)).T
    return width - height


def _examine(pairs: Pairs, threshold: float) -> tuple[pd.DataFrame, np.ndarray]:
    """As ``examine_image``, for all labels and predictions. Partners and twins are positions among those."""
    truth = pairs.truth[XYWH].to_numpy()
    boxes = pairs.predictions[XYWH].to_numpy()
    trust = pairs.predictions["trust"].to_numpy()
    is_confident = (pairs.predictions["confidence"] >= threshold).to_numpy()
    usual = {"is_found": False, "support": 0.0, "partner": -1, "partner_iou": 0.0, "twin": -1, "twin_iou": 0.0}
    columns = {name: np.full(len(truth), value) for name, value in usual.items()}
    covered = np.full(len(boxes), np.nan)
    for counted, ignored, rows in pairs.by_image():
        found, covered[rows] = examine_image(
            truth[counted], truth[ignored], boxes[rows], trust[rows], is_confident[rows]
        )
        found = found._replace(partner=np.append(rows, -1)[found.partner], twin=np.append(counted, -1)[found.twin])
        for name, values in found._asdict().items():
            columns[name][counted] = values
    return pd.DataFrame(columns, pairs.truth.index), covered


def _at(boxes: pd.DataFrame, positions: pd.Series) -> pd.DataFrame:
    """With NaN for −1."""
    return boxes.reset_index(drop=True).reindex(positions).set_axis(positions.index)


def _of_partners(labels: pd.DataFrame, predictions: pd.DataFrame) -> dict[str, pd.Series]:
    partners = _at(predictions[[*XYWH, "trust", "shape"]], labels["partner"])
    return {f"partner_{name}": partners[name] for name in partners}


def _of_twins(labels: pd.DataFrame) -> dict[str, pd.Series]:
    twins = _at(labels[[*XYWH, "visibility", "track"]], labels["twin"])
    columns = {f"twin_{name}": twins[name] for name in (*XYWH, "visibility")}

    # Two people who pass each other overlap for a moment. Two tracks of one person do whenever both are labelled.
    close = pd.DataFrame({"own": labels["track"], "other": twins["track"]})[labels["twin_iou"] >= TWIN_IOU].dropna()
    both = pd.Series([frozenset(pair) for pair in close.to_numpy()], close.index, object)
    frames = labels[labels["track"].isin(close.to_numpy().ravel())].groupby("track")["sample_id"].agg(set)
    shares = {pair: count / len(set.intersection(*frames[list(pair)])) for pair, count in both.value_counts().items()}
    return columns | {"twin_share": both.map(shares.get).astype(float).reindex(labels.index, fill_value=1.0)}


def _of_photos(labels: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    """The shapes of all people in each one's photo or video. Other objects have no one way to stand."""
    if kind.name != "person":
        return pd.DataFrame()
    people = labels[labels["role"] == Role.COUNTED.value]
    photos = people["video"].where(people["video"].notna(), people["sample_id"])
    return pd.DataFrame(
        {
            "photo_people": people["shape"].groupby(photos).transform("count"),
            "photo_shape": people["shape"].groupby(photos).transform("median"),
            "photo_upright": (people["shape"] < UPRIGHT_SHAPE).groupby(photos).transform("mean"),
        }
    )


def _track_names(objects: Objects, is_chosen: np.ndarray) -> pd.Series:
    """The id of the first box of each one's track, or ``None`` outside videos."""
    names = pd.Series([None] * len(objects), objects.ids, dtype=object)
    if (filmed := objects.subset(is_chosen & objects.table["video"].notna().to_numpy())).table.size:
        names[filmed.ids] = filmed.ids.to_series().groupby(sure_tracks(filmed)).transform("first")
    return names


def _nearby_support(labels: pd.DataFrame) -> pd.Series:
    """The detector's mean support around the same time in the track, or 0."""
    tracked = labels.dropna(subset="track").sort_values("time")
    means = tracked.groupby("track")["support"].rolling(NEARBY_BOXES, min_periods=1, center=True).mean()
    return pd.Series(means.to_numpy(), means.index.get_level_values(-1)).reindex(labels.index, fill_value=0.0)


def _linked(strays: pd.DataFrame) -> pd.DataFrame:
    boxes = strays[XYWH].to_numpy()
    frames = strays["frame"].to_numpy()
    tracks = np.full(len(strays), None, object)
    for rows in strays.groupby("video").indices.values():
        tracks[rows] = strays.index[rows[link_surely(boxes[rows], frames[rows])]]
    return strays.assign(track=pd.Series(tracks, strays.index, object))
