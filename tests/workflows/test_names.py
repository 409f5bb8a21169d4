"""A name that a user gives is never an expression to the database."""

import pytest

import pearl_ops as po
from pearl_ops.objects.table import Objects
from pearl_ops.store.scope import Scope, load_samples
from tests.helpers import SHIRTS, tagged_dataset

CALLS = {
    "error": lambda dataset, name: po.find_weaknesses(dataset, error=name),
    "group_by": lambda dataset, name: po.find_weaknesses(dataset, group_by=name),
    "exclude": lambda dataset, name: po.find_weaknesses(dataset, exclude=name),
    "adjust_for": lambda dataset, name: po.find_weaknesses(dataset, adjust_for=name),
    "key": lambda dataset, name: po.find_weaknesses(dataset, key=name),
    "pred_field": lambda dataset, name: po.find_weaknesses(dataset, name),
    "gt_field": lambda dataset, name: po.log_average_miss_rate(dataset, gt_field=name),
    "truth": lambda dataset, name: po.evaluate_tags(dataset, "ground_truth", truth={"shirt": name}),
    "prefix": lambda dataset, name: po.evaluate_tags(dataset, "ground_truth", prefix=name),
    "field": lambda dataset, name: po.tag(dataset, name, ontology=SHIRTS),
    "baseline": lambda dataset, name: po.check(dataset, [{"no_regression_from": name}]),
    "view": lambda dataset, name: load_samples(dataset.name, view=name),
    "split": lambda dataset, name: load_samples(dataset.name, split=name),
}


@pytest.fixture(scope="module")
def dataset():
    return tagged_dataset(images=3)[0]


@pytest.mark.parametrize("argument", CALLS)
def test_a_name_with_a_dollar_is_refused(dataset, argument):
    with pytest.raises(po.PearlOpsError, match=r"\$label"):
        CALLS[argument](dataset, "$label")


@pytest.mark.parametrize("field", ["ground_truth", None])
def test_what_is_no_path_is_nobodys_attribute(dataset, field):
    names = ["$$ROOT", "$", "label.$x", "ground_truth.$x", "", ".", "a..b", "label.", "a\0", "a." * 300 + "a"]
    assert Objects.of(Scope.of(dataset), field).read(names).isna().all(axis=None)
