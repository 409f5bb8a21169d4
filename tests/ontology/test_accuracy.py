import json

import pytest

from pearl_ops import load_ontology
from pearl_ops.core.defaults import TAGGER
from pearl_ops.objects.taggings import measured_accuracies
from pearl_ops.ontology.accuracy import all_measured
from pearl_ops.ontology.loading import EARLIER, PRESETS


@pytest.fixture
def hat():
    return next(item for item in load_ontology("pedestrian").dimensions["hat"].measured if item.model == TAGGER)


def test_every_figure_is_of_a_presets_wording():
    """After a change to measured prompts, run the benchmark `accuracies` again."""
    ontologies = map(load_ontology, [*PRESETS, *EARLIER.glob("*.yaml")])
    wordings = {(name, item.wording) for ontology in ontologies for name, item in ontology.dimensions.items()}
    assert {(item.dimension, item.wording) for item in all_measured()} <= wordings
    assert all(item.low <= item.balanced_accuracy <= item.high for item in all_measured())
    assert all(item.measured for item in load_ontology("pedestrian").dimensions.values())


def test_a_figure_passes_for_nothing_else(hat):
    preset = load_ontology("pedestrian").select(["hat"]).to_dict()
    reworded = json.loads(json.dumps(preset).replace("a cap", "a beret"))
    own = load_ontology({"dimensions": {"hat": ["yes", "no"]}}).to_dict()

    def tagging(ontology=preset, **changes):
        usual = {"prefix": "tag_", "revision": hat.revision, "scoring": "region", "calibration": "{}"}
        return usual | {"ontology": json.dumps(ontology)} | changes

    def calibrated(shifts):
        return tagging(calibration=json.dumps({"dimensions": {"hat": {"shifts": shifts}}}))

    assert measured_accuracies({"a": tagging(), "b": calibrated(None)}) == {"tag_hat": hat}
    checkpoint = tagging(revision=f"{hat.revision}+heads")
    for other in (tagging(reworded), tagging(own), checkpoint, tagging(scoring="naive"), calibrated([1, 0])):
        for taggings in ({"a": other}, {"a": other, "b": tagging()}, {"a": tagging(), "b": other}):
            assert measured_accuracies(taggings) == {"tag_hat": None}
