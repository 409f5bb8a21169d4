import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops import PearlOpsError, load_ontology
from pearl_ops.core.options import parameters_of
from pearl_ops.training.captions import contextual, draw_caption, listed, split_to_fit
from pearl_ops.training.examples import Examples, class_weights
from pearl_ops.training.losses import attribute_loss, contrastive_loss
from pearl_ops.training.settings import Settings

DIMENSIONS = load_ontology("pedestrian").dimensions
PERSON = [(DIMENSIONS["gender"], "female"), (DIMENSIONS["hair_length"], "long"), (DIMENSIONS["upper_color"], "red")]


@pytest.mark.parametrize(
    ("counts", "weights"),
    [([90, 10], [0.2, 1.8]), ([60, 30, 10], [1 / 3, 2 / 3, 2]), ([90, 0, 10], [0.2, 0, 1.8]), ([0, 0], [0, 0])],
)
def test_class_weights(counts, weights):
    assert class_weights(np.array(counts)).tolist() == pytest.approx(weights)


def test_the_contrastive_loss():
    logits = torch.tensor([[3.0, 1], [2, 6]]).log()
    assert contrastive_loss(logits, "ab").item() == pytest.approx(-math.log(3 / 4 * 6 / 8 * 3 / 5 * 6 / 7) / 4)


def test_equal_captions_are_not_each_others_negatives():
    assert contrastive_loss(torch.zeros(2, 2), "aa").item() == 0
    assert contrastive_loss(torch.zeros(3, 3), "aab").item() == pytest.approx(math.log(2 * 2 * 3) / 3)


def test_the_attribute_loss_weights_classes_and_masks_what_is_unlabelled():
    logits = dict.fromkeys(["hat", "bag"], torch.tensor([[3.0, 1], [3, 1], [1, 99]]).log())
    labels = {"hat": torch.tensor([0, 1, -1]), "bag": torch.tensor([-1, -1, -1])}
    loss = attribute_loss(logits, labels, dict.fromkeys(logits, torch.tensor([0.2, 1.8])))
    assert loss.item() == pytest.approx(-(0.2 * math.log(3 / 4) + 1.8 * math.log(1 / 4)) / 2)


def test_the_three_caption_settings():
    rng = np.random.default_rng(0)
    assert listed(PERSON) == "A photo of a person with Gender Female, Hair Length Long and Upper Color Red."
    assert contextual(PERSON) == "A photo of a person: a woman, with long hair and wearing a red shirt."
    assert len({draw_caption(PERSON, "RP", lambda text: True, rng) for _ in range(100)}) == 7


@given(limit=st.integers(46, 90))
def test_a_long_caption_is_split_and_loses_nothing(limit):
    parts = split_to_fit(PERSON, listed, lambda text: len(text) <= limit)
    assert max(map(len, parts)) <= limit
    assert all(" ".join(parts).count(word) == 1 for word in ("Female", "Long", "Red"))


@given(seed=st.integers(0, 100))
def test_nobody_is_on_both_sides_of_a_split(seed):
    groups = np.random.default_rng(seed).integers(12, size=60)
    for training, validation in Examples([None] * 60, {}, groups).folds(0.2, seed):
        assert not set(groups[training]) & set(groups[validation])


def test_presets_and_bad_settings():
    paper = Settings.of("paper-vit-b32", epochs=2)
    assert (paper.model, paper.depth, paper.batch_size, paper.epochs) == ("ViT-B-32:openai", "full", 128, 2)
    for given_settings in ({"depth": "deep"}, {"epoch": 3}, {"batch_size": 1}, {"captions": "XP"}, {"validation": 1}):
        with pytest.raises(PearlOpsError):
            Settings.of(**given_settings)


def test_every_setting_is_declared():
    assert {name: item.default for name, item in parameters_of(Settings).items()} == vars(Settings())


def test_a_setting_of_the_wrong_type_is_named():
    with pytest.raises(PearlOpsError, match=r"epochs: 2\.5 cannot be used; give a whole number"):
        Settings.of(epochs=2.5)


def test_settings_keep_the_text_that_resume_files_hash():
    assert repr(Settings.of(model="m", depth="Adapters", captions="fp", weight_decay=0, betas=[0.8, 0.9])) == (
        "Settings(model='m', depth='adapters', scoring='region', balance=True, validation=0.2, keep_zero_shot=True, "
        "seed=0, captions='FP', attribute_loss=True, train_text=False, epochs=10, patience=3, batch_size=16, "
        "accumulate=1, learning_rate=0.0003, weight_decay=0, betas=(0.8, 0.9), epsilon=1e-08, rank=8, "
        "mixed_precision=True)"
    )
