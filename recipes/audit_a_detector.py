"""Which people does a detector miss?  python audit_a_detector.py FOLDER [RESULTS.json]"""

import sys

import pearl_ops as po

dataset = po.import_dataset(sys.argv[1])
if len(sys.argv) > 2:
    po.import_predictions(dataset, sys.argv[2], "predictions")
else:
    po.detect(dataset, "predictions")
po.tag(dataset, "ground_truth")

report = po.find_weaknesses(dataset, "predictions")
print(report)
report.save("report.html")
for weak in report.slices:
    print("Saved the view:", po.save_slice_view(dataset, weak, "missed"))
