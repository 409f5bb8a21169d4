"""Defaults and reserved values that Python, the shell and the operators share."""

EACH_IMAGE = "images"
"""In place of a field of boxes: each image is one person."""
GT_FIELD = "ground_truth"
PRED_FIELD = "predictions"
DETECTOR = "facebook/detr-resnet-50"
TAGGER = "google/siglip2-base-patch16-224"
OBJECTS = "person"
ONTOLOGY = "pedestrian"
SCORING = "region"
SCORINGS = ("region", "nonlinear", "linear", "naive")
PRECISIONS = ("auto", "exact", "float32", "bfloat16", "float16", "int8")
IOU = 0.5
CONFIDENCE = 0.5
MIN_SIZE = 30
REVIEW_BUDGET = 200

# Predicted, imported and reviewed values never share a field.
TAG_PREFIX = "tag_"
LABEL_PREFIX = "label_"
REVIEW_PREFIX = "reviewed_"
ORIGINAL_PREFIX = "original_"
MEASURED_PREFIX = "measured_"

NOT_OBSERVABLE = "not observable"
NOT_APPLICABLE = "not applicable"
UNLABELLED_TAG = "unlabelled"
