"""The labelled crops that tags are measured on.

``streets.csv`` holds 460 crops of Penn-Fudan, the MOT sequences, the hazy set and Clothing Co-Parsing. Its labels are
model-labelled: a vision-language model read them from the full-size crops, and left blank what was unclear. They
serve to compare settings across cameras. Only human labels give the accuracies that the ontology keeps.
"""

import csv
import os
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.io import loadmat

from pearl_ops.core.images import load_rgb
from pearl_ops.readers.dataset import read_dataset
from pearl_ops.readers.source import Source
from pearl_ops.tagging.comparison import best_labelled_value, label_positions
from pearl_ops.tagging.metrics import Labelled, score_tags
from pearl_ops.vision.cache import cache_path
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource
from tests.benchmarks.market import one_crop_each

LAST_VEST_PHOTO = 799


class Crop(NamedTuple):
    source: CropSource
    labels: dict
    group: str
    """Crops of one person or photo are one piece of evidence."""


def data(*parts):
    return Path(os.environ["PEARL_OPS_DATA"], *parts)


def whole(path, labels):
    return Crop(CropSource(str(path), WHOLE_IMAGE), labels, str(path))


def kept(name, make):
    """A derived picture, written once, so that its embeddings stay cached."""
    path = cache_path().parent / "benchmarks" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make().save(path, quality=80)
    return path


def scores(tagger, crops, names, min_class_size=10):
    """Every crop gets a guess, among the values that the labels use."""
    encoded = tagger.embed_files([crop.source for crop in crops], progress=False)
    crops = [crops[row] for row in encoded.rows]  # the vest set lacks two of its photos
    labelled = {}
    for name, table in tagger.score(encoded.vectors).items():
        truth = [crop.labels.get(name) for crop in crops]
        if name in names and any(truth):
            best = best_labelled_value(table, label_positions(list(table), truth))
            labelled[name] = Labelled(list(table), truth, list(table.columns[best]))
    return score_tags(labelled, [crop.group for crop in crops], min_class_size=min_class_size)


def market(split):
    return [whole(frame.path, frame.labels) for frame in one_crop_each(split)]


def market_ages():
    """Children and old people are so few that both splits give theirs. Age's prompts were chosen on neither."""
    rare = [crop for crop in market("train") if crop.labels.get("age") in ("child", "old")]
    return [crop for crop in market("test") if "age" in crop.labels] + rare


def day_and_night():
    return [whole(path, {"time_of_day": path.parent.name}) for path in sorted(data("day_night").glob("test/*/*.jpg"))]


def vests(half):
    """The people of the "even" photos, on which settings are chosen, or of the "odd" ones."""
    source = Source(data("vests/train-images-annotations-new"), images=data("vests/train-images-data"))
    crops = []
    for frame in read_dataset(source, "voc").frames:
        number = int(frame.path.stem)
        if number <= LAST_VEST_PHOTO and ("even", "odd")[number % 2] == half:
            for box in frame.boxes:
                if box.label.startswith("person") and (labels := _equipment(box, frame.boxes)):
                    crops.append(Crop(CropSource(str(frame.path), tuple(box.xywh)), labels, frame.path.stem))
    return crops


def _equipment(person, boxes):
    """A person's class says whether they wear both, one or none. Which one follows from the boxes inside theirs."""
    has_vest = has_helmet = "full" in person.label
    if "partial" in person.label:
        has_vest = any(box.label == "safety vest" and _inside(box, person) > 0.8 for box in boxes)
        has_helmet = any(box.label == "helmet" and _inside(box, person) > 0.6 for box in boxes)
        if has_vest == has_helmet:
            return None
    return {"high_visibility": "yes" if has_vest else "no", "helmet": "yes" if has_helmet else "no"}


def _inside(box, other):
    corner, size = np.reshape(box.xywh, (2, 2))
    other_corner, other_size = np.reshape(other.xywh, (2, 2))
    shared = np.minimum(corner + size, other_corner + other_size) - np.maximum(corner, other_corner)
    return shared.clip(min=0).prod() / size.prod()


def streets(*sets):
    """Shrunk to 80–150 px and compressed, as a street camera would show them."""
    with Path(__file__).with_name("streets.csv").open() as file:
        rows = [(number, row) for number, row in enumerate(csv.DictReader(file)) if row["set"] in sets]
    return [_street_crop(number, row) for number, row in rows]


def _street_crop(number, row):
    image = data(row.pop("set"), row.pop("image"))
    bounds = [int(edge) for edge in row.pop("bounds").split()]
    height = int(row.pop("height"))

    def shrunk():
        crop = load_rgb(image).crop(bounds)
        return crop.resize((round(crop.width * height / crop.height), height), Image.Resampling.BILINEAR)

    labels = {name: value for name, value in row.items() if value}
    if image.parent.name == "photos":
        labels |= _garments(image)
    return whole(kept(f"street-{number}.jpg", shrunk), labels)


def _garments(photo):
    """From the human-drawn masks of Clothing Co-Parsing (Yang et al., 2014)."""
    names = [str(name[0]) for name in loadmat(data("fashion/label_list.mat"))["label_list"][0]]
    mask = loadmat(data("fashion/annotations/pixel-level", f"{photo.stem}.mat"))["groundtruth"]
    worn = {names[at] for at in np.flatnonzero(np.bincount(mask.ravel()))}
    has_trousers = bool(worn & {"pants", "jeans", "shorts"})
    has_skirt = bool(worn & {"skirt", "dress"})
    labels = {"hat": "yes" if "hat" in worn else "no"}
    if has_trousers != has_skirt:
        labels["lower_type"] = "trousers" if has_trousers else "skirt"
    if has_trousers and not has_skirt:
        labels["lower_length"] = "short" if "shorts" in worn else "long"
    return labels


def spoiled():
    """By what was done to them: street crops that are cut off, half hidden, or share their box with a neighbour."""
    rng = random.Random(1)
    crops = [crop for crop in streets("pennfudan", "fashion") if {"upper_color", "lower_color"} <= crop.labels.keys()]
    scenes = sorted(data("kitti").rglob("*.png"))[:12]

    def rows(top, bottom):
        return lambda crop, _: crop.crop((0, round(top * crop.height), crop.width, round(bottom * crop.height)))

    def hidden(crop, own):
        left = own.randint(200, 900)
        top = round(0.45 * crop.height)
        obstacle = load_rgb(own.choice(scenes)).crop((left, 190, left + 100, 320))
        crop.paste(obstacle.resize((crop.width, crop.height - top)), (0, top))
        return crop

    def with_neighbour(crop, own):
        other = load_rgb(own.choice(crops).source.path).resize(crop.size)
        width = round(0.5 * crop.width)
        pair = crop.crop((0, 0, crop.width + width // 2, crop.height))
        pair.paste(other.crop((width // 4, 0, width // 4 + width, crop.height)), (pair.width - width, 0))
        return pair

    changes = {
        "chest up": rows(0, 0.4),
        "knees up": rows(0, 0.68),
        "legs only": rows(0.52, 1),
        "legs hidden": hidden,
        "neighbour": with_neighbour,
    }
    return {name: [_changed(crop, name, change) for crop in rng.sample(crops, 44)] for name, change in changes.items()}


def _changed(crop, name, change):
    stem = f"{Path(crop.source.path).stem}-{name.replace(' ', '-')}"
    path = kept(f"{stem}.png", lambda: change(load_rgb(crop.source.path), random.Random(stem)))
    return Crop(CropSource(str(path), WHOLE_IMAGE), crop.labels, crop.group)
