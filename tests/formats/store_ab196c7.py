"""How ``ab196c7/`` was made. It runs only against that release's code:

    git archive ab196c7 | tar -x -C OLD
    cd OLD && PYTHONPATH=. python -m scripts.sandbox EMPTY python CHECKOUT/tests/formats/store_ab196c7.py OUT

The database is dumped as it is, because FiftyOne's export gives new ids and times, and leaves out a view's state.
"""

import gzip
import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from bson import json_util
from fiftyone.core.odm import get_db_conn
from gridfs import GridFS
from PIL import Image

import pearl_ops as po
from pearl_ops.workflows import importing
from tests.helpers import SHIRTS, coco, figure, write

FOLDER = "/stored"
"""Stands for the folder that the files are in."""
SEARCH = {"depth": 2, "min_size": 15, "exclude": ["brightness", "contrast", "blur"]}


def draw(folder):
    """30 images of four people. The detector misses most red shirts, and its baseline does not. Gives the shirts."""
    rng = np.random.default_rng(0)
    shirts = rng.choice(["red", "blue"], (30, 4), p=[0.35, 0.65])
    images = {}
    truth = []
    results = {"predictions": [], "baseline": []}
    for number, row in enumerate(shirts):
        name = f"{number:02d}.png"
        images[name] = Image.fromarray(np.hstack([figure(shirt) for shirt in row]))
        for position, shirt in enumerate(row):
            box = {"image_id": number, "category_id": 1, "bbox": [64 * position, 0, 64, 128]}
            truth.append(box)
            for field, miss_rate in (("predictions", 0.75 if shirt == "red" else 0.05), ("baseline", 0.05)):
                if rng.random() > miss_rate:
                    results[field].append(box | {"score": 0.9})
    write(folder / "walkers", images | {"labels.json": coco(truth, list(images), (256, 128), first_id=0)})
    write(folder, {f"{field}.json": boxes for field, boxes in results.items()})
    return shirts


def import_walkers(folder):
    """Also gives the text that the import's digest is of. It holds paths, so a moved copy needs a digest of its own."""
    frames = []
    digest_of = importing._digest
    importing._digest = lambda reading: frames.extend(reading.frames) or digest_of(reading)
    dataset = po.import_dataset(folder / "walkers", name="stored by ab196c7")
    hashed = "".join(repr(vars(frame) | {"origin": None}) for frame in frames)
    assert hashlib.sha256(hashed.encode()).hexdigest() == importing.import_settings(dataset)["digest"]
    return dataset, {"text": hashed, "digest": importing.import_settings(dataset)["digest"]}


def people_in(view):
    return sorted(view.values("id"))


def use_every_step(dataset, folder, shirts):
    """Gives the figures that the release showed."""
    for field in ("predictions", "baseline"):
        po.import_predictions(dataset, folder / f"{field}.json", field)
    ontology = po.load_ontology(SHIRTS).select(["shirt"])
    po.tag(dataset, "ground_truth", ontology)
    report = po.find_weaknesses(dataset, **SEARCH)
    comparison = po.compare_detectors(dataset, "baseline", **SEARCH)
    saved_view = po.save_slice_view(dataset, report.slices[0], "missed")

    shirt_of = {}
    for path, ids in zip(*dataset.values(["filepath", "ground_truth.detections.id"]), strict=True):
        shirt_of |= dict(zip(ids, shirts[int(Path(path).stem)].tolist(), strict=True))
    review = po.review(dataset, 1, budget=60)
    answers = {item.id: {"shirt": shirt_of[item.id]} for item in review.page(60)}
    result = review.answer(answers)
    trained = po.train(dataset, "ground_truth", ontology, out_dir=folder / "training")
    shutil.copytree(trained.checkpoint, folder / "checkpoint")
    shutil.rmtree(folder / "training")
    assert not po.load_report(dataset).out_of_date

    def figures(item, names, outcome):
        views = {"all": people_in(item.view("all")), outcome: people_in(item.view(outcome))}
        return {"figures": {name: getattr(item, name) for name in names}, "views": views}

    return {
        "name": dataset.name,
        "search": SEARCH,
        "runs": {key: dataset.get_run_info(key).config.fields for key in dataset.list_runs()},
        "boxes": {field: dataset.count(f"{field}.detections") for field in ("ground_truth", "predictions", "baseline")},
        "tags": dataset.count_values("ground_truth.detections.tag_shirt"),
        "report": {name: getattr(report, name) for name in ("key", "people", "misses", "images", "interval")},
        "slices": [figures(item, ["conditions", "size", "misses", "p_adjusted"], "missed") for item in report.slices],
        "comparison": comparison.key,
        "worse": [figures(item, ["conditions", "size", "p_adjusted"], "newly missed") for item in comparison.worse],
        "saved_view": {"name": saved_view, "people": people_in(dataset.load_saved_view(saved_view))},
        "review": {
            "key": review.key,
            "answers": answers,
            "result": {name: getattr(result, name) for name in ("reviewed", "verdict", "rate")},
            "next_page": [item.id for item in review.page(10)],
        },
    }


def dump(dataset):
    """Without the copies that patches views make, so that a saved view has to select its people again."""
    database = get_db_conn()
    own = {"_dataset_id": dataset._doc.id}
    documents = {
        "datasets": list(database.datasets.find({"_id": dataset._doc.id})),
        "runs": list(database.runs.find(own)),
        "views": list(database.views.find(own)),
        dataset._sample_collection_name: list(dataset._sample_collection.find()),
    }
    file_ids = [run["results"] for run in documents["runs"] if run.get("results")]
    files = [{"_id": file_id, "text": GridFS(database).get(file_id).read().decode()} for file_id in file_ids]
    return {"documents": documents, "files": files}


def main(out, folder):
    shirts = draw(folder)
    dataset, imported = import_walkers(folder)
    expected = use_every_step(dataset, folder, shirts)
    shutil.copytree(folder, out)
    (out / "expected.json").write_text(json.dumps(expected))
    for file in out.rglob("*.json"):
        file.write_text(file.read_text().replace(str(folder), FOLDER))
    text = json_util.dumps(dump(dataset) | {"import": imported}, json_options=json_util.CANONICAL_JSON_OPTIONS)
    (out / "database.json.gz").write_bytes(gzip.compress(text.replace(str(folder), FOLDER).encode(), mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
