"""Plant label errors in the hazy set and rank them, beside compute_mistakenness. Then look at KITTI-17's loose boxes.

Name parts to run only those. DETR runs on the hazy photos first, unless DETECTIONS names a file of its saved boxes:
a line of JSON for each photo, with its "path" and its "boxes" as [label, relative xywh, score].
"""

import json
import os
import sys
import zlib
from pathlib import Path

import fiftyone as fo
import fiftyone.brain as fob
import numpy as np
from fiftyone import ViewField as F

import pearl_ops as po
from pearl_ops.matching.boxes import closest, intersections, overlaps
from pearl_ops.objects.measuring import measure_geometry
from pearl_ops.objects.question import Question
from pearl_ops.objects.suspicion import Suspicion
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.findings.reports import report_outcomes

SHARE = 0.05
TRUTH = "ground_truth.detections"


def hazy():
    dataset = po.import_dataset(Path(os.environ["PEARL_OPS_DATA"]) / "hazy", progress=False)
    if "DETECTIONS" not in os.environ:
        po.detect(dataset, min_confidence=0.05)
        return dataset
    rows = map(json.loads, Path(os.environ["DETECTIONS"]).read_text().splitlines())
    found = {
        row["path"]: fo.Detections(
            detections=[
                fo.Detection(label=label, bounding_box=box, confidence=score)
                for label, box, score in row["boxes"]
                if label == "person"
            ]
        )
        for row in rows
    }
    dataset.set_values("predictions", found, key_field="filepath")
    return dataset.exists("predictions").clone()


def moved(box, others, random):
    for _ in range(200):
        drawn = np.r_[random.random(2) * (1 - box[2:].clip(max=1)), box[2:]]
        if not intersections(drawn[None], others).any():
            return drawn
    return None


def jittered(box, random, least, most, spread):
    for _ in range(200):
        drawn = box + np.tile(box[2:], 2) * random.normal(0, spread, 4)
        is_inside = drawn[2:].min() > 0 and drawn[:2].min() >= 0 and (drawn[:2] + drawn[2:]).max() <= 1
        if is_inside and least <= overlaps(drawn[None], box[None]).item() < most:
            return drawn
    return None


REDRAW = {
    "empty": moved,
    "unlabelled": lambda box, others, random: box,
    "duplicate": lambda box, others, random: jittered(box, random, 0.7, 1, 0.05),
    "badly_drawn": lambda box, others, random: jittered(box, random, 0.25, 0.5, 0.4),
}


def plant(clean, kind, seed=0):
    """A copy with 5% of its boxes spoiled, and for each of those its sample id, box and telling label ids."""
    dataset = clean.clone()
    places = []
    for sample_id, path, boxes in zip(*dataset.values(["id", "filepath", f"{TRUTH}.bounding_box"]), strict=True):
        for position in range(len(boxes or [])):
            name = f"{seed} {kind} {Path(path).parts[-3:]} {position}"
            places.append((zlib.crc32(name.encode()), sample_id, np.array(boxes), position))
    ids = dict(zip(*dataset.values(["id", f"{TRUTH}.id"]), strict=True))

    planted = []
    for number, sample_id, boxes, position in sorted(places, key=lambda place: place[0]):
        drawn = REDRAW[kind](boxes[position], boxes, np.random.default_rng(number))
        if drawn is None:
            continue
        sample = dataset[sample_id]
        labels = sample.ground_truth.detections
        label = next(label for label in labels if label.id == ids[sample_id][position])
        telling = {label.id}
        if kind == "unlabelled":
            labels.remove(label)
        elif kind == "duplicate":
            labels.append(fo.Detection(label=label.label, bounding_box=drawn.tolist()))
            telling.add(labels[-1].id)
        else:
            label.bounding_box = drawn.tolist()
        sample.save()
        planted.append((sample_id, drawn, telling))
        if len(planted) == round(SHARE * len(places)):
            return dataset, planted
    raise AssertionError("too few boxes can be spoiled")


def caught(planted, kind, ranked):
    """How many of them the first as many (sample id, label id, box) show. Each counts once."""
    top = ranked[: len(planted)]
    if kind != "unlabelled":
        return sum(bool(telling & {label_id for _, label_id, _ in top}) for _, _, telling in planted)
    return sum(
        closest(box[None], np.reshape([own for owner, _, own in top if owner == sample_id], (-1, 4)))[1][0] >= 0.5
        for sample_id, box, _ in planted
    )


def by_mistakenness(dataset, kind):
    """Its flags have no order, so missing boxes go by confidence, and spurious ones in a seeded shuffle."""
    dataset = dataset.filter_labels("predictions", F("label") == "person", only_matches=False)
    dataset = dataset.filter_labels("predictions", F("confidence") >= 0.5, only_matches=False).clone()
    fob.compute_mistakenness(dataset, "predictions", "ground_truth", progress=False)
    random = np.random.default_rng(0)
    rows = []
    for sample in dataset:
        for label in sample["predictions" if kind == "unlabelled" else "ground_truth"].detections:
            said = label.to_dict()
            if kind == "unlabelled":
                score = label.confidence if said.get("possible_missing") else None
            elif kind == "badly_drawn":
                score = said.get("mistakenness_loc")
            else:
                score = random.random() if said.get("possible_spurious") else None
            if score is not None:
                rows.append((score, sample.id, label.id, label.bounding_box))
    return [row[1:] for row in sorted(rows, key=lambda row: -row[0])]


def planted_errors(clean, seed=0):
    """Seed 1 helped to choose the weights."""
    for kind in REDRAW:
        dataset, planted = plant(clean, kind, seed)
        suspects = po.suspect_labels(dataset, progress=False)
        ours = list(suspects.of_kind(kind)[["sample_id", "label_id", "box"]].itertuples(index=False, name=None))
        theirs = by_mistakenness(dataset, kind)
        tested = set(dataset.match_tags("test").values("id"))
        for name, images in (("all", set(dataset.values("id"))), ("test folder", tested)):
            own = [item for item in planted if item[0] in images]
            counts = [caught(own, kind, [row for row in ranked if row[0] in images]) for ranked in (ours, theirs)]
            print(f"{kind}, {name}: of {len(own)} planted, ours {counts[0]}, compute_mistakenness {counts[1]}")
        print(f"    it flags {len(theirs)}; likely by ours: {suspects.counts}", flush=True)


def as_it_is(samples, wide):
    """With nothing planted. The misses in wide boxes should be suspects, and the other misses not."""
    print(po.suspect_labels(samples, progress=False))
    report = po.find_weaknesses(samples, progress=False)
    print(report)
    outcomes = report_outcomes(samples, report)
    is_wide = measure_geometry(outcomes.objects)["aspect_ratio"].to_numpy() >= wide
    suspicion = Suspicion(Scope.of(samples), Question.from_settings(report.settings))
    for name, rows in ((f"{wide} times as wide as tall, or more", is_wide), ("narrower", ~is_wide)):
        missed = outcomes.objects.ids[rows & outcomes.errors]
        print(f"{name}: {len(missed)} misses, {suspicion.count(missed)}. {suspicion.describe(missed)}", flush=True)


def hazy_part():
    dataset = hazy()
    print(f"{len(dataset):,} photos with {dataset.count(TRUTH):,} boxes")
    planted_errors(dataset)
    as_it_is(dataset, wide=1)


def mot_part():
    data = Path(os.environ["PEARL_OPS_DATA"])
    dataset = po.import_dataset(data / "mot", progress=False)
    po.import_predictions(dataset, data / "sort/data/train", partial=True, skip_bad=True)
    as_it_is(dataset.match(F("filepath").contains_str("KITTI-17")), wide=0.75)


if __name__ == "__main__":
    parts = {"hazy": hazy_part, "mot": mot_part}
    for part in sys.argv[1:] or parts:
        parts[part]()
