"""The options that several steps share."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from fiftyone.core.collections import SampleCollection

from pearl_ops.core.options import Offered, Option, Picks
from pearl_ops.core.progress import Progress
from pearl_ops.core.saving import check_writable_file
from pearl_ops.store.paths import frame_field

Samples = Annotated[SampleCollection, Option("A dataset, any view of it, or a patches view.", offered=Offered.PYTHON)]
ShowProgress = Annotated[
    Progress, Option("Show a bar, or call this with the step, the count done and the total.", offered=Offered.PYTHON)
]

# What is counted
ObjectClass = Annotated[
    str,
    Option(
        "What to count: person, cyclist, vehicle, or any one label, such as “traffic light”.",
        offered=Offered.FORM,
        suggestions=("person", "cyclist", "vehicle"),
    ),
]
ObjectLabels = Annotated[
    Collection[str] | None,
    Option(
        "The labels that mean a person, or one of the chosen objects, in place of the usual ones.",
        label="Labels that count",
        flag="--person-label",
    ),
]
TruthField = Annotated[
    str,
    Option(
        "The field of labelled boxes.",
        label="The labelled boxes",
        offered=Offered.FORM,
        picks=Picks.LABEL_FIELD,
        convert=frame_field,
    ),
]
PredictionField = Annotated[
    str,
    Option(
        "The field of the detector's boxes.",
        label="The detector's boxes",
        offered=Offered.FORM,
        picks=Picks.PREDICTION_FIELD,
        convert=frame_field,
    ),
]
NewField = Annotated[
    str,
    Option("The field that takes them.", label="Store the predictions in", offered=Offered.FORM, convert=frame_field),
]
FieldOrImages = Annotated[
    str | None,
    Option(
        "The field of boxes, or “images” where each image is one object. By default ground_truth, else the one field "
        "of labels that holds such objects, else the images.",
        label="Boxes",
        offered=Offered.FORM,
        picks=Picks.FIELD_OR_IMAGES,
    ),
]

# Matching and searching
Iou = Annotated[
    float, Option("The overlap that a hit needs.", label="Overlap (IoU)", offered=Offered.FORM, least=0.0, most=1.0)
]
Confidence = Annotated[
    float | None,
    Option(
        "The score that a hit needs. By default .5, or where the scores are not probabilities, the lowest that makes "
        "at most one false positive an image.",
        offered=Offered.FORM,
    ),
]
Fppi = Annotated[
    float | None,
    Option(
        "In place of a confidence: take the lowest that makes at most this many false positives an image.",
        label="False positives an image",
        least=0.0,
    ),
]
BaselineConfidence = Annotated[
    float | None, Option("If it differs from the other's.", "The baseline's confidence", offered=Offered.FORM)
]
GroupBy = Annotated[
    str | None, Option("An attribute whose objects are not independent, in place of tracks, videos and images.")
]
Exclude = Annotated[
    Collection[str], Option("Columns to leave out of the search.", label="Leave out", offered=Offered.FORM)
]
NewKey = Annotated[
    str | None,
    Option("The name to store it under. By default it replaces only one of the same objects and settings.", "Name"),
]
ReportKey = Annotated[str | None, Option("The report. By default the newest.")]

# Tags and labels
Prefix = Annotated[str, Option("What the tags' fields start with. Another keeps a second model's beside the first's.")]
Truth = Annotated[
    Mapping[str, str] | None,
    Option("For a dimension, a field of your own that holds its labels: gender=sex.", offered=Offered.SHELL),
]
MinClassSize = Annotated[int, Option("Balanced accuracy and mA leave out classes with fewer labels.")]
AssumeHeldOut = Annotated[
    bool,
    Option(
        "State that an older checkpoint or calibration, which kept no record of its crops, saw none of these people.",
        label="The tagger kept no record of its crops, but it learned from none of these people",
    ),
]

# Files
ClassNames = Annotated[
    Mapping[int, str] | Sequence[str] | None,
    Option("Names for the class ids in the files, in order from 0, if nothing else lists them.", is_joined=True),
]
Partial = Annotated[
    bool,
    Option(
        "Leave the other videos and splits out of the rates, in place of counting everyone there as missed.",
        label="The detector saw only the videos and splits that its results mention",
        offered=Offered.FORM,
    ),
]
SkipBad = Annotated[
    bool, Option("Go on, instead of stopping at the first.", label="Skip and list bad records", offered=Offered.FORM)
]
DatasetName = Annotated[str | None, Option("The dataset's name. By default the folder's.", offered=Offered.FORM)]
MaxSamples = Annotated[
    int | None,
    Option("Import a seeded random choice of labelled images.", "At most this many images", offered=Offered.FORM),
]
Figure = Annotated[
    str | Path | None,
    Option(
        "Also draw the result into this .png, .svg or .pdf file.",
        offered=Offered.FORM,
        picks=Picks.FILE,
        check=check_writable_file,
    ),
]
