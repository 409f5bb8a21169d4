from pathlib import Path

import numpy as np
import open_clip
import pytest
import torch
from PIL import Image
from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel

from pearl_ops import PearlOpsError, Tagger
from pearl_ops.core import defaults
from pearl_ops.vision.backbone import load_backbone
from pearl_ops.vision.crops import pad_to_square
from tests.helpers import SHIRTS, figure
from tests.vision.conversion import convert_default_model

CROPS = [figure("red", "blue"), figure("blue", "red")]


def test_region_pooling_sees_where_a_colour_is():
    tagger = Tagger(SHIRTS)
    assert tagger.label(CROPS).to_dict("list") == {"shirt": ["red", "blue"], "trousers": ["blue", "red"]}
    assert tagger.predict([])["shirt"].shape == (0, 2)


def test_a_tag_does_not_depend_on_its_batch():
    tagger = Tagger(SHIRTS, precision="float32")
    alone, together = (
        tagger.predict(crops)["shirt"].iloc[0] for crops in (CROPS[:1], [CROPS[0], Image.new("L", (90, 9))])
    )
    assert alone.tolist() == pytest.approx(together.tolist(), abs=1e-4)


def test_both_backends_agree_on_real_weights(tmp_path):
    results = []
    for model in (defaults.TAGGER, convert_default_model(tmp_path)):
        backbone = load_backbone(model, precision="exact")
        regions = backbone.encode_crops(CROPS, ["whole"])
        results.append(
            (
                type(backbone),
                backbone.logit_scale,
                np.vstack([*regions.values(), backbone.encode_texts(["a red shirt"])]),
            )
        )
    (first, scale, ours), (second, other_scale, theirs) = results
    assert first is not second
    assert scale == pytest.approx(other_scale)
    assert (ours * theirs).sum(axis=1).min() > 0.9995


@pytest.mark.parametrize("architecture", ["ViT-B-32-quickgelu", "RN50-quickgelu"])
def test_an_openai_state_dict_gets_its_own_activation_and_preprocessing(tmp_path, architecture):
    torch.manual_seed(0)
    model, _, preprocess = open_clip.create_model_and_transforms(architecture)
    torch.save(model.state_dict() | {"input_resolution": torch.tensor(224)}, tmp_path / "pearl.pt")
    with torch.no_grad():
        expected = model.eval().encode_image(preprocess(pad_to_square(CROPS[0], 224))[None], normalize=True)
    tagger = Tagger(SHIRTS, tmp_path / "pearl.pt", precision="float32")
    vectors = tagger.embed(CROPS[:1])
    assert vectors["whole"] == pytest.approx(expected.numpy(), abs=1e-5)
    assert not np.array_equal(vectors["upper"], vectors["lower"])
    assert tagger.score(vectors)["shirt"].sum(axis=1).tolist() == pytest.approx([1])


def test_a_named_architecture_with_a_local_checkpoint(tmp_path):
    model = open_clip.create_model("ViT-S-32-alt")
    torch.save({"state_dict": model.state_dict()}, tmp_path / "epoch_1.pt")
    loaded = load_backbone(f"ViT-S-32-alt:{tmp_path / 'epoch_1.pt'}", precision="float32")
    assert torch.equal(loaded.model.visual.conv1.weight.cpu(), model.visual.conv1.weight)


def test_clip_through_transformers(tmp_path):
    from transformers import AutoTokenizer

    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = tower | {"vocab_size": 256_000, "bos_token_id": 2, "eos_token_id": 1, "pad_token_id": 0}
    for part in (
        CLIPModel(CLIPConfig(text_config=text, vision_config=tower)),
        CLIPImageProcessor(),
        AutoTokenizer.from_pretrained(defaults.TAGGER),
    ):
        part.save_pretrained(tmp_path)
    assert Tagger(SHIRTS, tmp_path).predict(CROPS)["shirt"].sum(axis=1).tolist() == pytest.approx([1, 1])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("spelling", ["{}", "ViT-S-32-alt:{}"])
def test_a_pickle_is_never_run(tmp_path, spelling):
    torch.save({"weights": Trap(tmp_path / "ran")}, tmp_path / "model.pt")
    with pytest.raises(PearlOpsError, match="Model"):
        load_backbone(spelling.format(tmp_path / "model.pt"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "absent.pt"}, "no file, folder or open_clip architecture"),
        ({"model": "ViT-B-32:absent"}, "neither a file nor one of openai"),
        ({"model": defaults.DETECTOR}, "is of type detr"),
        ({"device": "abacus"}, "cannot be used"),
        ({"scoring": "best"}, "Unknown scoring rule"),
    ],
)
def test_what_cannot_be_loaded(arguments, message):
    with pytest.raises(PearlOpsError, match=message):
        Tagger(SHIRTS, **arguments)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_gpu_in_half_precision_agrees_with_the_cpu():
    on_gpu, on_cpu = (
        Tagger(SHIRTS, **options).embed(CROPS)["upper"] for options in ({}, {"device": "cpu", "precision": "float32"})
    )
    assert (on_gpu * on_cpu).sum(axis=1).min() > 0.999


def test_a_model_under_the_home_folder(tiny_model, monkeypatch):
    monkeypatch.setenv("HOME", str(Path(tiny_model).parent))
    assert load_backbone(f"~/{Path(tiny_model).name}").name == tiny_model
