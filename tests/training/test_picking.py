import numpy as np
import pytest
from scipy.special import softmax

import pearl_ops as po
from pearl_ops.tagging.checkpoint import Head
from pearl_ops.training import trainer
from pearl_ops.training.picking import most_informative, rebalanced
from pearl_ops.workflows.tags.labelling import store_labels


def test_picks_are_doubtful_typical_and_varied():
    """Four kinds of crop: two common doubtful ones, a lone doubtful one, and many that are sure."""
    kinds = np.repeat([0, 1, 2, 3], [30, 20, 1, 100])
    yes = np.where(kinds == 3, 0.001, 0.5)
    design = 3.0 * np.eye(4)[kinds]
    probabilities = np.column_stack([yes, 1 - yes])
    nobody = np.zeros(len(kinds), bool)
    assert kinds[most_informative(design, probabilities, nobody, ~nobody, 2)].tolist() == [0, 1]

    is_labelled = np.arange(len(kinds)) < 5
    picked = most_informative(design, probabilities, is_labelled, ~is_labelled, 999)
    assert kinds[picked[0]] == 1
    assert sorted(picked) == list(range(5, len(kinds)))


@pytest.mark.parametrize("label_counts", [(500, 500), (900, 100), (100, 900)])
def test_the_balanced_boundary_is_found_whatever_the_labels_shares(label_counts):
    """A tenth lie about +1 and the rest about −1, so balanced accuracy is highest with the boundary at 0."""
    rng = np.random.default_rng(0)
    features = rng.normal(np.where(rng.random(20_000) < 0.1, 1, -1))[:, None]
    # Picking by the features alone leaves the true log odds, 2x + log(1/9). Class weights take the labels' off them.
    bias = np.log([0.9, 0.1]) - np.log(label_counts)
    head = Head(["no", "yes"], "whole", np.array([[0.0, 2.0]]), bias)
    head = rebalanced(head, np.array(label_counts), softmax(features @ head.weights + bias, axis=1))
    assert head.bias[1] - head.bias[0] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(("trained", "kept"), [(0.8, "trained"), (0.6, "zero-shot")])
def test_on_picked_crops_only_a_clear_loss_keeps_zero_shot(teams, tiny_model, tmp_path, monkeypatch, trained, kept):
    crops = teams[0].clone()
    ids, values = crops.limit(45).values(["id", "label_team.label"])
    crops.delete_sample_field("label_team")
    store_labels(crops, "team", dict(zip(ids, values, strict=True)), ontology=teams[1])
    judge = trainer.judge
    monkeypatch.setattr(trainer, "judge", lambda *given: judge(*given) | {"zero_shot": 0.9, "trained": trained})
    run = po.train(crops, ontology=teams[1], model=tiny_model, out_dir=tmp_path)
    assert run.comparison["kept"].tolist() == [kept]
