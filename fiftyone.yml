name: "@pearl-ops/pearl-ops"
type: plugin
version: 0.1.0
description: Find out which people your detector misses, and whether to trust that finding.
license: Apache-2.0
py_entry: plugin/__init__.py
js_bundle: plugin/bundle/panel.js
fiftyone:
  version: ">=1.22"
operators:
  - audit
  - import_dataset
  - import_predictions
  - detect
  - pedestrians
  - tag
  - add_dimension
  - find_weaknesses
  - make_dimension
  - miss_rate
  - show_findings
  - evaluate_tags
  - calibrate
  - train
  - compare_detectors
  - check
  - suspect_labels
  - mine
  - verify_fix
  - coverage
panels:
  - weak_slices
