"""Small files and datasets for the tests."""

import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from pearl_ops.readers.dataset import read_dataset
from pearl_ops.readers.records import ReadLog
from pearl_ops.readers.source import Source

COLORS = {"red": (215, 25, 25), "blue": (25, 60, 215)}
SHIRTS = {
    "name": "shirts",
    "dimensions": {
        "shirt": {"values": ["red", "blue"], "prompts": ["a {} shirt", "{} clothes"], "region": "upper"},
        "trousers": {"values": ["red", "blue"], "prompts": ["{} trousers", "{} clothes"], "region": "lower"},
    },
}


def write(folder, files):
    """Text, bytes, JSON content, a PIL image, or the (width, height) of a grey image, by relative path."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, tuple):
            content = Image.new("RGB", content, "gray")
        if isinstance(content, Image.Image):
            content.save(path)
        else:
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def read(path, format=None, *, skip_bad=False, mapping=None, **options):
    return read_dataset(Source(path, ReadLog(skip_bad=skip_bad), **options), format, mapping=mapping)


def pixel_boxes(frame):
    return [(box.label, *np.round(np.multiply(box.xywh, frame.size_wh * 2), 3).tolist()) for box in frame.boxes]


def voc(*boxes, size=(200, 100), filename="stale.jpg", extra=""):
    objects = "".join(
        f"<object><name>{label}</name>{extra}<bndbox><xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + w}</xmax>"
        f"<ymax>{y + h}</ymax></bndbox></object>\n"
        for label, x, y, w, h in boxes
    )
    sizes = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation>\n<filename>{filename}</filename>{sizes}\n{objects}</annotation>"


def coco(annotations, images=("a.jpg",), size=(200, 100), first_id=7):
    return {
        "images": [
            {"id": number, "file_name": name, "width": size[0], "height": size[1]}
            for number, name in enumerate(images, first_id)
        ],
        "categories": [{"id": 1, "name": "person"}, {"id": 3, "name": "car"}],
        "annotations": [{"image_id": first_id, "category_id": 1} | annotation for annotation in annotations],
    }


def figure(shirt="red", trousers="blue", size=(64, 128)):
    image = Image.new("RGB", (64, 128), (190, 190, 190))
    draw = ImageDraw.Draw(image)
    draw.ellipse((23, 2, 41, 22), (220, 175, 140))
    draw.rectangle((14, 23, 50, 64), COLORS[shirt])
    for left in (17, 34):
        draw.rectangle((left, 65, left + 13, 124), COLORS[trousers])
    return image.resize(size)


def make_dataset(frames, path="/absent/{}.jpg", size=(1000, 1000)):
    """A dataset as a user might build it. A frame is (truth, predictions, fields), and a box is a dict."""
    import fiftyone as fo

    def labels(boxes):
        if boxes is None:
            return None
        usual = {"label": "person", "bounding_box": [0.1, 0.1, 0.1, 0.2]}
        return fo.Detections(detections=[fo.Detection(**usual | box) for box in boxes])

    dataset = fo.Dataset()
    for name in ("ground_truth", "predictions"):
        dataset.add_sample_field(name, fo.EmbeddedDocumentField, embedded_doc_type=fo.Detections)
    metadata = {"width": size[0], "height": size[1]}
    samples = [
        fo.Sample(
            filepath=path.format(number),
            metadata=fo.ImageMetadata(**metadata),
            ground_truth=labels(truth),
            predictions=labels(predictions),
            **(fields[0] if fields else {}),
        )
        for number, (truth, predictions, *fields) in enumerate(frames)
    ]
    dataset.add_samples(samples, progress=False)
    return dataset


def planted_dataset(is_weak, images=150, path="/absent/{}.jpg"):
    """Four people an image, with random attributes. Those for whom ``is_weak`` holds are missed 85% of the time."""
    rng, frames = np.random.default_rng(0), []
    for _ in range(images):
        fields, truth, predictions = {"weather": str(rng.choice(["sun", "$rain"]))}, [], []
        for position in range(4):
            box = [0.05 + 0.23 * position, 0.1, 0.02, float(rng.uniform(0.02, 0.2))]
            person = {"coat": str(rng.choice(["<b>x</b>", "=1+1", "$a", "a.b"])), "speed": float(rng.random())}
            truth.append(person | {"bounding_box": box})
            if rng.random() > (0.85 if is_weak(person | fields | {"height": box[3] * 1000}) else 0.08):
                predictions.append({"bounding_box": box, "confidence": 0.9})
        frames.append((truth, predictions, fields))
    return make_dataset(frames, path)


def tagged_dataset(images=100, path="/absent/{}.jpg", accuracy=0.85, rates=(0.6, 0.08)):
    """Red shirts are missed 60% of the time and blue ones 8%. Gives the dataset, and each box's true shirt by id.

    The tags are stored as tagging stores them, but are drawn at random with the given accuracy.
    """
    from pearl_ops import load_ontology
    from pearl_ops.objects import tag_storage
    from pearl_ops.objects.table import Objects
    from pearl_ops.store.scope import Scope
    from pearl_ops.tagging.decisions import Tags

    rng, frames = np.random.default_rng(0), []
    shirts = rng.choice(["red", "blue"], (images, 4), p=[0.3, 0.7])
    for number, row in enumerate(shirts):
        truth = [{"bounding_box": [0.25 * position, 0, 0.25, 1]} for position in range(4)]
        found = [
            box | {"confidence": 0.9}
            for box, shirt in zip(truth, row, strict=True)
            if rng.random() > rates[shirt == "blue"]
        ]
        frames.append((truth, found, {"timeofday": "day" if number > 2 else "night"}))
        if Path(path).parent.exists():
            Image.fromarray(np.hstack([figure(shirt) for shirt in row])).save(path.format(number))
    dataset, ontology = make_dataset(frames, path, (256, 128)), load_ontology(SHIRTS).select(["shirt"])
    people, shirts = Objects.of(Scope.of(dataset), "ground_truth"), shirts.ravel().tolist()
    tags = [shirt if rng.random() < accuracy else {"red": "blue", "blue": "red"}[shirt] for shirt in shirts]
    settings = dict.fromkeys(["model", "revision", "scoring", "precision", "abstain", "person_labels"])
    settings |= {"field": "ground_truth", "prefix": "tag_", "status": "complete"}
    tag_storage.store_tags(people, ontology, {"shirt": Tags(tags, [0.9] * len(tags))}, settings, {})
    dataset.reload()
    return dataset, dict(zip(people.ids, shirts, strict=True))
