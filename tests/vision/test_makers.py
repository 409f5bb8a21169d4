"""Image-text models run as their makers trained them, however they are named."""

import hashlib
import json
from pathlib import Path

import fiftyone as fo
import numpy as np
import open_clip
import pytest
import torch
from fiftyone.utils.clip.model import CLIP as OpenAiClip
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer

import pearl_ops as po
from pearl_ops import PearlOpsError, PearlOpsWarning, Tagger
from pearl_ops.vision import backbone as backbones
from pearl_ops.vision import open_clip_loading
from pearl_ops.vision.activation import uses_quick_gelu
from pearl_ops.vision.backbone import load_backbone, load_revision
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource, encode_sources, encode_texts
from pearl_ops.vision.interface import Backbone
from tests.helpers import SHIRTS, figure, write
from tests.vision.tiny import save_tiny_model

TINY = {
    "embed_dim": 16,
    "vision_cfg": {"image_size": 64, "layers": 1, "width": 64, "patch_size": 32},
    "text_cfg": {"vocab_size": 49408, "layers": 1, "width": 64, "heads": 1},
}


@pytest.fixture
def state(monkeypatch):
    """Weights of "Tiny", an architecture with both activations, which stands in for one of OpenAI's."""
    monkeypatch.setitem(open_clip.factory._MODEL_CONFIGS, "Tiny", TINY)
    monkeypatch.setitem(open_clip.factory._MODEL_CONFIGS, "Tiny-quickgelu", TINY | {"quick_gelu": True})
    monkeypatch.setitem(open_clip_loading.OPENAI_ARCHITECTURES, ((64, 3, 32, 32), 16), "Tiny")
    return open_clip.CLIP(**TINY).state_dict()


def is_quick(backbone):
    return "QuickGELU" in str(backbone.model)


def with_settings(state, folder):
    return state | {"input_resolution": torch.tensor(64)}


def saved_by_openais_code(state, folder):
    return OpenAiClip(16, 64, 1, 64, 32, 77, 49408, 64, 1, 1).state_dict()


def as_openai_released_it(state, folder):
    return {key: values.half().float() if "c_fc" in key else values for key, values in state.items()}


def trained_with(options):
    def prepare(state, folder):
        write(folder.parent, {"params.txt": options})
        return {"epoch": 1, "state_dict": state}

    return prepare


def exported_with(quick_gelu):
    def prepare(state, folder):
        write(folder, {"open_clip_config.json": {"model_cfg": TINY | {"quick_gelu": quick_gelu}}})
        return state

    return prepare


@pytest.mark.parametrize(
    ("prepare", "expected"),
    [
        (with_settings, True),
        (saved_by_openais_code, True),
        (as_openai_released_it, True),
        (trained_with("force_quick_gelu: True\nmodel: Tiny\n"), True),
        (trained_with("force_quick_gelu: False\nmodel: Tiny\n"), False),
        (exported_with(quick_gelu=True), True),
        (exported_with(quick_gelu=False), False),
    ],
)
def test_the_file_decides_the_activation_under_either_name(state, tmp_path, prepare, expected):
    path = tmp_path / "checkpoints/clip.pt"
    path.parent.mkdir()
    torch.save(prepare(state, path.parent), path)
    bare, named = (load_backbone(name, precision="float32") for name in (path, f"Tiny:{path}"))
    assert is_quick(bare) == is_quick(named) == expected
    assert bare.identity == named.identity


def test_a_published_file_is_known_by_its_name_or_checksum(state, tmp_path, monkeypatch):
    """open_clip 1 saved LAION's GELU weights in the same order as OpenAI's code does."""
    old_layout = saved_by_openais_code(state, tmp_path)
    for name, weights, expected in [
        ("vit_b_16-laion400m_e32-55e67d44.pt", old_layout, False),
        ("b32_400m.pt", state, True),
    ]:
        torch.save(weights, tmp_path / name)
        assert is_quick(load_backbone(f"Tiny:{tmp_path / name}")) == expected

    torch.save(old_layout, renamed := tmp_path / "renamed.pt")
    checksum = hashlib.sha256(renamed.read_bytes()).hexdigest()[:8]
    monkeypatch.setitem(open_clip.pretrained._PRETRAINED, "Tiny", {"laion": {"url": f"tiny-laion-{checksum}.pt"}})
    assert not is_quick(load_backbone(renamed))


def test_a_run_from_openais_weights_may_have_had_either_activation(state, tmp_path):
    path = tmp_path / "checkpoints/epoch_1.pt"
    write(tmp_path, {"params.txt": "force_quick_gelu: False\nmodel: Tiny\npretrained: openai\n"})
    path.parent.mkdir()
    torch.save(state, path)
    assert uses_quick_gelu(path, state) is None


def test_a_file_that_does_not_tell_runs_as_it_is_named(state, tmp_path):
    torch.save(state, path := tmp_path / "clip.pt")
    with pytest.warns(PearlOpsWarning, match="does not show its activation"):
        assert not is_quick(load_backbone(f"Tiny:{path}"))
    assert is_quick(load_backbone(f"Tiny-quickgelu:{path}"))


def test_a_tagging_says_that_its_activation_was_assumed(state, tmp_path):
    """The command line and the App show a result's text, and no warnings."""
    torch.save(state, path := tmp_path / "clip.pt")
    dataset = fo.Dataset()
    dataset.add_sample(fo.Sample(filepath=str(write(tmp_path, {"a.png": figure()}) / "a.png")))
    with pytest.warns(PearlOpsWarning):
        assert "does not show its activation" in str(po.tag(dataset, ontology=SHIRTS, model=f"Tiny:{path}"))


def test_a_checkpoint_keeps_the_activation_that_it_was_trained_on(state, tmp_path):
    torch.save(as_openai_released_it(state, tmp_path), path := tmp_path / "clip.pt")
    recorded = load_backbone(f"Tiny-gelu:{path}").revision
    assert recorded.startswith("Tiny@")  # as a checkpoint of format 1 has it for Tiny:FILE
    assert not is_quick(load_revision(f"Tiny:{path}", recorded, device=None, precision="auto"))


def test_cached_embeddings_of_one_activation_do_not_serve_the_other(state, tmp_path):
    source = CropSource(str(write(tmp_path, {"a.png": figure()}) / "a.png"), WHOLE_IMAGE)
    vectors = []
    for quick_gelu in (False, True):
        folder = tmp_path / str(quick_gelu)
        torch.save(exported_with(quick_gelu)(state, folder), folder / "open_clip_pytorch_model.bin")
        vectors.append(encode_sources([source], load_backbone(folder), ["whole"], progress=False).vectors["whole"])
    assert not np.array_equal(*vectors)


def test_openais_weights_load_under_openais_name_and_show_their_activation(tmp_path):
    tagger = Tagger(SHIRTS, "ViT-B/32", precision="float32", dimensions=["shirt"])
    assert is_quick(tagger.backbone)
    assert tagger.label([figure("red"), figure("blue")])["shirt"].tolist() == ["red", "blue"]
    (unknown := tmp_path / "clip.pt").touch()
    assert uses_quick_gelu(unknown, tagger.backbone.model.state_dict())


@pytest.mark.parametrize(
    ("name", "architecture"),
    [("vit-b/16", "ViT-B-16"), ("ViT-L/14@336px", "ViT-L-14-336"), ("RN50x4:OpenAI", "RN50x4")],
)
def test_openais_other_names(monkeypatch, name, architecture):
    def stop(asked, *, pretrained, force_quick_gelu, **_):
        raise PearlOpsError(json.dumps([asked, pretrained, force_quick_gelu]))

    monkeypatch.setattr(open_clip, "create_model", stop)
    with pytest.raises(PearlOpsError) as caught:
        load_backbone(name)
    assert json.loads(str(caught.value)) == [architecture, "openai", True]


def test_siglip_1s_tokenizer_loads_with_the_declared_dependencies():
    requirements = (Path(__file__).parents[2] / "requirements.txt").read_text()
    assert "\nsentencepiece" in requirements and "\nprotobuf" in requirements
    tokenizer = AutoTokenizer.from_pretrained("google/siglip-base-patch16-224")
    assert tokenizer.tokenize("a red shirt")[-2:] == ["▁red", "▁shirt"]


@pytest.fixture(scope="module")
def overflowing(tmp_path_factory):
    """A model whose activations fit float32 and not float16."""
    folder = tmp_path_factory.mktemp("overflowing")
    weights = load_file(f"{save_tiny_model(folder)}/model.safetensors")
    for name in weights:
        if "layers.0.mlp" in name and name.endswith("weight"):
            weights[name] = weights[name] * 3000
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


def test_an_overflow_in_a_precision_that_was_asked_for_is_refused(overflowing):
    backbone = load_backbone(overflowing, precision="float16")
    with pytest.raises(PearlOpsError, match=r"not finite in float16.*'float32'"):
        backbone.encode_crops([figure()], ["whole"])
    with pytest.raises(PearlOpsError, match="not finite in float16"):
        encode_texts(["a person"], backbone)


def test_an_overflow_in_the_automatic_precision_is_computed_in_float32(overflowing, monkeypatch):
    expected = Tagger(SHIRTS, overflowing, precision="float32").predict([figure()])["shirt"]
    monkeypatch.setattr(backbones, "choose_precision", lambda _, asked, __: "float16" if asked == "auto" else asked)
    found = Tagger(SHIRTS, overflowing).predict([figure()])["shirt"]
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.01)


def test_cached_embeddings_that_are_not_finite_are_computed_again(tiny_model, tmp_path, monkeypatch):
    sources = [CropSource(str(write(tmp_path, {"a.png": figure()}) / "a.png"), WHOLE_IMAGE)]
    backbone = load_backbone(tiny_model)
    with monkeypatch.context() as unchecked:
        unchecked.setattr(Backbone, "encode_crops", lambda *_: {"whole": np.full((1, 32), np.nan)})
        unchecked.setattr(Backbone, "encode_texts", lambda *_: np.full((1, 32), np.inf))
        encode_sources(sources, backbone, ["whole"], progress=False)
        encode_texts([str(tmp_path)], backbone)
    assert np.isfinite(encode_sources(sources, backbone, ["whole"], progress=False).vectors["whole"]).all()
    assert np.isfinite(encode_texts([str(tmp_path)], backbone)).all()
