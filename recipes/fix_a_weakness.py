"""Audit, mine, fine-tune and verify, on a CPU.  python fix_a_weakness.py FOLDER [AUDITED [COUNT]]

AUDITED random images are measured, and the others are the pool. DETR's two heads are trained once on COUNT mined
images and once on as many random ones. The rest of DETR is frozen, so it sees each image only once.
Its features are kept in the folder detr_features; delete that if an image changes.
"""

import copy
import random
import sys

import fiftyone as fo
import joblib
import torch
import transformers
from PIL import Image

import pearl_ops as po

DETR = "facebook/detr-resnet-50"
STEPS = 300
audited_count = int(sys.argv[2]) if len(sys.argv) > 2 else 200
count = int(sys.argv[3]) if len(sys.argv) > 3 else 60

detr = transformers.DetrForObjectDetection.from_pretrained(DETR).eval()
detr.model.requires_grad_(False)
processor = transformers.AutoImageProcessor.from_pretrained(DETR)
PERSON = detr.config.label2id["person"]


@joblib.Memory("detr_features", verbose=0).cache
def features(path):
    """What the heads see: a vector for each of DETR's 100 queries."""
    image = Image.open(path).convert("RGB")
    inputs = processor(images=image, size={"shortest_edge": 256, "longest_edge": 427}, return_tensors="pt")
    return detr.model(**inputs).last_hidden_state[0]


def run_heads(heads, paths):
    queries = torch.stack([features(path) for path in paths])
    return heads["class"](queries), heads["box"](queries).sigmoid()


@torch.no_grad()
def predict(heads, samples, field):
    values = []
    for path in samples.values("filepath"):
        (logits,), (boxes,) = run_heads(heads, [path])
        scores = logits.softmax(dim=1)[:, PERSON]
        found = [
            fo.Detection(label="person", bounding_box=[x - w / 2, y - h / 2, w, h], confidence=score)
            for score, (x, y, w, h) in zip(scores.tolist(), boxes.tolist(), strict=True)
            if score > 0.05
        ]
        values.append(fo.Detections(detections=found))
    samples.set_values(field, values)


def fine_tune(heads, samples):
    people = po.pedestrians(samples).values(["filepath", "ground_truth.bounding_box"])
    boxes = {path: [] for path in sorted(samples.values("filepath"))}
    for path, (x, y, w, h) in zip(*people, strict=True):
        boxes[path].append([x + w / 2, y + h / 2, w, h])

    heads = copy.deepcopy(heads)
    optimizer = torch.optim.AdamW(heads.parameters(), lr=1e-4)
    rng = random.Random(0)
    for _ in range(STEPS):
        paths = rng.choices(list(boxes), k=8)
        truth = [torch.tensor(boxes[path]).reshape(-1, 4) for path in paths]
        labels = [{"boxes": own, "class_labels": torch.full([len(own)], PERSON)} for own in truth]
        logits, predicted = run_heads(heads, paths)
        loss, *_ = detr.loss_function(logits, labels, "cpu", predicted, detr.config)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return heads


# Audit. po.audit would also tag everyone and search their looks, which takes as long again.
dataset = po.import_dataset(sys.argv[1]).clone()  # a temporary copy takes the predictions
ids = dataset.sort_by("filepath").values("id")
random.Random(0).shuffle(ids)
audited = dataset.select(ids[:audited_count])
pool = dataset.select(ids[audited_count:])
original = torch.nn.ModuleDict({"class": detr.class_labels_classifier, "box": detr.bbox_predictor})
predict(original, audited, "predictions")
report = po.find_weaknesses(audited, "predictions")
print(report)
if not report.slices:
    sys.exit("There is no weak slice to fix; audit more images.")

# Mine. The random images, too, must be no copies of the audited ones.
picked = po.mine(pool, report.slices[0], count=count)
print(picked)
allowed = [image for image in ids[audited_count:] if image not in picked.left_out]
training_sets = {"mined": picked.view(), "random": pool.select(allowed[: len(picked)])}

# Fine-tune and verify. At the same false positives, so that a lower threshold cannot pass for a fix.
for name, samples in training_sets.items():
    predict(fine_tune(original, samples), audited, name)
    print(f"\nTrained on {len(samples)} {name} images:")
    print(po.verify_fix(report, name, fppi=report.false_positives / report.images))
