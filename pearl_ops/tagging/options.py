"""The options that choose a tagger, wherever one is used."""

from pathlib import Path
from typing import Annotated

from pearl_ops.core import defaults
from pearl_ops.core.options import Offered, Option, Picks
from pearl_ops.ontology.loading import PRESETS, OntologyLike, load_ontology
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.vision.model_names import check_backbone_name


def _check_tagger(model: str) -> None:
    if Checkpoint.find(model) is None:
        check_backbone_name(model)


OntologyChoice = Annotated[
    OntologyLike | None,
    Option(
        "The dimensions to tag: a preset, a YAML file or a dict. By default a checkpoint's, or that of the objects.",
        offered=Offered.FORM,
        picks=Picks.NAME_OR_PATH,
        suggestions=list(PRESETS),
        check=load_ontology,
    ),
]
TaggingModel = Annotated[
    str | Path,
    Option(
        "A hub name, a folder, or a checkpoint from training.",
        label="Tagging model",
        offered=Offered.FORM,
        picks=Picks.NAME_OR_PATH,
        check=_check_tagger,
    ),
]
Device = Annotated[str | None, Option("Such as cpu or cuda:1. By default the GPU, if there is one.")]
SCORING = Option(
    "region, or the paper's nonlinear, linear or naive.",
    label="Scoring rule",
    suggestions=defaults.SCORINGS,
    default=defaults.SCORING,
)
