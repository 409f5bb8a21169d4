"""The table of suspect labels: how it is made and stored, and what it says of a report's slices."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import fiftyone as fo
import pandas as pd

from pearl_ops.core.arguments import numbered
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version
from pearl_ops.matching.fault_scores import LIKELY, score_labels, score_strays
from pearl_ops.matching.faults import Fault
from pearl_ops.objects import label_reviews, staleness
from pearl_ops.objects.label_clues import Clues
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.question import Question
from pearl_ops.objects.thresholds import read_pairs
from pearl_ops.report.faults import describe_mostly_suspects, describe_suspect
from pearl_ops.store import runs
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.locking import locked
from pearl_ops.store.scope import Scope

FORMAT_VERSION = 1
STEP = "suspects"
COLUMNS = [
    *("kind", "field", "sample_id", "label_id", "score", "reason"),
    *("frame_number", "track", "image_id", "box", "other_box"),
]
OTHER_BOX = {Fault.BADLY_DRAWN.value: "partner_", Fault.DUPLICATE.value: "twin_"}


def rank(clues: Clues, min_score: float) -> pd.DataFrame:
    """A row of ``COLUMNS`` for each suspect, the likeliest first."""
    question = clues.question
    labels = clues.labels.join(score_labels(clues.labels)).assign(field=question.gt_field)
    strays = clues.strays.assign(
        kind=Fault.UNLABELLED.value, score=score_strays(clues.strays), field=question.pred_field
    )
    videos = dict(zip(*clues.scope.frames.values(["id", "sample_id"]), strict=True)) if clues.scope.is_video else {}
    rows = [
        _row(label_id, box, videos)
        for boxes in (labels, strays)
        for label_id, box in boxes[(boxes["score"] >= min_score) & (boxes["score"] > 0)].to_dict("index").items()
    ]
    return _as_table(sorted(rows, key=lambda row: -row["score"]))


def _row(label_id: str, box: dict[str, Any], videos: dict[str, str]) -> dict[str, Any]:
    other_box = [box[OTHER_BOX[box["kind"]] + name] for name in XYWH] if box["kind"] in OTHER_BOX else [None]
    return {
        "kind": box["kind"],
        "field": box["field"],
        "sample_id": videos.get(box["sample_id"], box["sample_id"]),
        "label_id": label_id,
        "score": box["score"],
        "reason": describe_suspect(box),
        "frame_number": None if pd.isna(box["frame"]) or pd.isna(box["video"]) else int(box["frame"]),
        "track": None if pd.isna(box["track"]) else box["track"],
        "image_id": box["sample_id"],
        "box": [box[name] for name in XYWH],
        "other_box": None if pd.isna(other_box[0]) else other_box,
    }


def _as_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object).astype({"score": float})


def check_key(dataset: fo.Dataset, key: str | None) -> None:
    if key is None:
        return
    if not key.isidentifier() or key.startswith("_"):
        raise PearlOpsError(f"{key!r} cannot name a list of suspects; use letters, digits and underscores.")
    if key == label_reviews.KEY or (dataset.has_run(key) and key not in runs.list_runs(dataset, STEP)):
        raise PearlOpsError(f"{key!r} names a run of another kind; give the suspects another name (key=).")


def store(clues: Clues, table: pd.DataFrame, key: str | None, options: dict, made_from: dict[str, dict]) -> str:
    """Without a ``key``, it replaces only a list of the same images, fields and objects. Returns the key."""
    dataset = clues.scope.dataset
    subject = _subject(clues.question)
    identity = hashlib.sha256(repr((subject, sorted(clues.images.index), clues.scope.stages)).encode()).hexdigest()
    has_predictions = clues.question.pred_field in clues.scope.box_fields()
    settings = subject | options | {"confidence": clues.question.confidence}
    if not has_predictions:
        settings |= {"pred_field": None, "confidence": None}
    examined = clues.labels["sample_id"].value_counts().reindex(clues.images.index, fill_value=0)
    results = {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "rows": table.to_dict("records"),
        "labels": examined.to_dict(),
        "notes": clues.notes,
        "made_from": made_from,
    }
    with locked(dataset):
        key = key or _choose_key(dataset, identity)
        runs.save_run(
            dataset, key, STEP, [], settings | {"subject": subject, "identity": identity, "is_complete": True}, results
        )
    staleness.mark_current(dataset, key, made_from)
    return key


def load(dataset: fo.Dataset, key: str | None) -> tuple[str, dict[str, Any]]:
    key, content = runs.load_complete(dataset, STEP, key, "suspect_labels")
    check_version(content["format_version"], FORMAT_VERSION, f"The list of suspects {key!r}")
    return key, content


def table_of(content: dict[str, Any]) -> pd.DataFrame:
    return _as_table(content["rows"])


def _subject(question: Question) -> dict[str, Any]:
    return {"gt_field": question.gt_field, "pred_field": question.pred_field, **question.kind.settings}


def _choose_key(dataset: fo.Dataset, identity: str) -> str:
    for key, run in runs.list_runs(dataset, STEP).items():
        if run.settings["identity"] == identity:
            return key
    return next(name for name in numbered(STEP) if not dataset.has_run(name))


@dataclass
class Suspicion:
    """Which of a report's errors are likely faults of the labels. Nothing is read until it is asked."""

    scope: Scope
    question: Question
    """With its threshold."""
    pairs: Pairs | None = None
    """Spares reading them again."""

    def count(self, ids: pd.Index) -> dict[str, int]:
        """Of these boxes, the likely suspects by kind, the commonest first. One that a reviewer cleared is none."""
        kinds = self._likely[0].reindex(ids).dropna()
        return {str(kind): int(number) for kind, number in kinds.value_counts().items()}

    def describe(self, ids: pd.Index) -> str:
        """A sentence if most of these boxes, a slice's errors, are suspects. Else nothing."""
        return describe_mostly_suspects(self.count(ids), len(ids), self._likely[1])

    @cached_property
    def _likely(self) -> tuple[pd.Series, bool]:
        """Their kinds by id, and whether the images were looked at."""
        pairs = self.pairs or read_pairs(self.scope, self.question)
        content = self._stored(pairs)
        if content is None:
            table = rank(Clues.of(self.scope, self.question, pairs, pairs.images.index), LIKELY)
        else:
            table = table_of(content)
        is_open = label_reviews.verdicts_on(self.scope.dataset, table).isna()
        field = self.question.pred_field if self.question.error == "false_positive" else self.question.gt_field
        kinds = table[(table["score"] >= LIKELY) & is_open & (table["field"] == field)].set_index("label_id")["kind"]
        return kinds, content is not None and content["settings"]["model"] is not None

    def _stored(self, pairs: Pairs) -> dict[str, Any] | None:
        """The newest list that is up to date, and that examined as many labels on each of these images."""
        dataset = self.scope.dataset
        subject = _subject(self.question)
        counted = pairs.truth.loc[pairs.truth["is_chosen"], "sample_id"].value_counts()
        for key, run in reversed(runs.list_runs(dataset, STEP).items()):
            if run.settings["subject"] != subject or run.settings["min_score"] > LIKELY:
                continue
            content = load(dataset, key)[1]
            examined = pd.Series(content["labels"], dtype=int).reindex(counted.index, fill_value=0)
            if (examined >= counted).all() and not staleness.changed_parts(dataset, key, None, content):
                return content
        return None
