"""May the new detector ship?  python gate_a_release.py FOLDER BASELINE_RESULTS NEW_RESULTS"""

import sys

import pearl_ops as po

REQUIREMENTS = [
    {"no_regression_from": "baseline"},
    {"slice": "height < 75", "no_regression_from": "baseline", "tolerance": 0.05},
    {"slice": "height >= 75", "max_miss_rate": 0.2},
]

dataset = po.import_dataset(sys.argv[1])
po.import_predictions(dataset, sys.argv[2], "baseline")
po.import_predictions(dataset, sys.argv[3], "candidate")
print(po.compare_detectors(dataset, "baseline", "candidate"))

result = po.check(dataset, REQUIREMENTS, "candidate")
print(result)
sys.exit(result.exit_code)  # 0 if all are met, 3 if one is violated, 4 for too little data
