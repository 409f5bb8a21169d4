"""The papers' model, with its real weights."""

import numpy as np
import open_clip
import pytest
import torch
from fiftyone.utils.clip.model import build_model

from pearl_ops import Tagger
from pearl_ops.vision.crops import pad_to_square
from tests.helpers import SHIRTS, figure

CROPS = [figure("red", "blue"), figure("blue", "red", size=(50, 140))]
TEXTS = ["a hat", "A photo of a person with Gender Female, Age Young and Hair Long."]


def test_by_name_and_as_a_pt_file_they_give_stock_open_clips_embeddings(tmp_path):
    stock, _, preprocess = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", pretrained="openai")
    with torch.no_grad():
        pixels = torch.stack([preprocess(pad_to_square(crop, 224)) for crop in CROPS])
        images, texts, scale = stock.eval()(pixels, open_clip.tokenize(TEXTS))
    # As PEARL's checkpoint was saved: the state dict of OpenAI's own class, in its half precision.
    torch.save(build_model(stock.state_dict()).state_dict(), tmp_path / "pearl.pt")
    del stock

    for model in ("ViT-B-32:openai", tmp_path / "pearl.pt"):
        tagger = Tagger(SHIRTS, model, "cpu", precision="float32", dimensions=["shirt"])
        vectors = tagger.embed(CROPS)
        assert np.abs(vectors["whole"] - images.numpy()).max() < 1e-5
        assert np.abs(tagger.backbone.encode_texts(TEXTS) - texts.numpy()).max() < 1e-5
        assert tagger.backbone.logit_scale == pytest.approx(scale.item())
        assert tagger.decide(vectors, abstain=False)["shirt"].values == ["red", "blue"]
    (tmp_path / "pearl.pt").unlink()
