"""Store an example of every format in a new folder.

``python -m scripts.sandbox .demo python -m tests.formats.store DIR``
Run it when a format's version rises, and leave the earlier folders as they are.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import fiftyone as fo
import numpy as np

import pearl_ops as po
from pearl_ops.vision.cache import VectorCache, make_key
from tests.helpers import SHIRTS, tagged_dataset


def main(out, scratch):
    dataset, shirts = tagged_dataset(images=25, path=f"{scratch}/{{}}.png")
    po.tag(dataset, "ground_truth", ontology := po.load_ontology(SHIRTS).select(["shirt"]))
    dataset.clone_sample_field("ground_truth", "baseline")
    po.find_weaknesses(dataset, depth=1, min_size=15, exclude=["brightness", "contrast", "blur"], key="report")
    review = po.review(dataset, "shirt = red", budget=100)
    review.answer({item.id: {"shirt": shirts[item.id]} for item in review.page(100)})
    po.compare_detectors(dataset, "baseline", depth=1, min_size=15, key="comparison")
    po.coverage(dataset, "ground_truth", required=["shirt = red and timeofday = night"])
    po.diagnose_tags(dataset, "ground_truth")
    po.calibrate(dataset, "ground_truth", ontology).save(out / "calibration.json")
    po.train(dataset.clone(), "ground_truth", ontology, out_dir=out)
    po.load_report(dataset).save(out / "report.json")
    (out / "ontology.yaml").write_text(json.dumps(ontology.to_dict(), indent=1))
    dataset.export(str(out / "dataset"), fo.types.FiftyOneDataset, export_media=False, rel_dir=scratch)
    for file in out.rglob("*.json"):
        file.write_text(file.read_text().replace(scratch, "/images"))
    os.environ["PEARL_OPS_CACHE"] = str(out / "cache")
    VectorCache().put({make_key("example"): np.arange(3.0)})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), folder)
