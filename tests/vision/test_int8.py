import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from open_clip.transformer import VisionTransformer
from PIL import Image
from torch.nn.functional import cosine_similarity, scaled_dot_product_attention

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.vision.backbone import load_backbone
from pearl_ops.vision.cached_padding import Cached, attend
from pearl_ops.vision.loading import choose_precision, has_int8
from tests.helpers import figure
from tests.vision.tiny import save_tiny_model

CPU = torch.device("cpu")
if not has_int8(CPU):
    pytest.skip("needs an x86 processor with AVX2", allow_module_level=True)

from pearl_ops.vision.attention_kernel import fast_attend  # noqa: E402
from pearl_ops.vision.byte_sums import AVX2, fastest_sums  # noqa: E402
from pearl_ops.vision.int8 import Int8Linear, quantize_blocks  # noqa: E402
from pearl_ops.vision.lean_tower import LeanTower, merge_keys  # noqa: E402


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def relative_error(result, expected):
    return ((result - expected).norm(dim=-1) / expected.norm(dim=-1)).max()


@pytest.mark.parametrize("is_extreme", [False, True])
def test_int8_is_close_and_its_sums_do_not_overflow(is_extreme):
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(256, 32), torch.randn(2, 5, 256) * torch.logspace(-2, 3, 5)[:, None]
    if is_extreme:
        linear.weight.data.fill_(1)
        inputs = inputs[..., :1].expand_as(inputs)
    with torch.no_grad():
        error = (Int8Linear(linear, sums=AVX2)(inputs) - linear(inputs)).norm(dim=-1) / linear(inputs).norm(dim=-1)
    assert error.max() < 0.02


@pytest.mark.parametrize(("inputs", "outputs", "bias"), [(130, 33, False), (24, 50, True)])
def test_int8_takes_any_size_and_layout(inputs, outputs, bias):
    linear = torch.nn.Linear(inputs, outputs, bias)
    tokens = (torch.randn(2, 5, inputs) * torch.logspace(-2, 3, 5)[:, None]).transpose(0, 1)
    assert relative_error(Int8Linear(linear)(tokens), linear(tokens)) < 0.03


@pytest.mark.parametrize("nonzero", [1, 2, 8, 16, 64, 100, 256])
def test_int8_sums_do_not_overflow_where_inputs_line_up_with_weights(nonzero):
    patterns = torch.cat([torch.ones(1, 256), torch.randn(7, 256).sign(), torch.rand(8, 256) + 1])
    patterns[:, nonzero:] = 0
    linear = torch.nn.Linear(256, 16, bias=False)
    linear.weight.copy_(patterns)
    tokens = torch.cat([patterns, -patterns])
    assert relative_error(Int8Linear(linear, sums=AVX2)(tokens), linear(tokens)) < 0.03


@pytest.mark.skipif(fastest_sums() is AVX2, reason="needs a processor with VNNI")
@pytest.mark.parametrize(("inputs", "outputs"), [(768, 96), (130, 33)])
def test_int8_gives_the_same_bits_with_and_without_vnni(inputs, outputs):
    linear = torch.nn.Linear(inputs, outputs)
    tokens = torch.cat([torch.randn(13, inputs) ** 3, linear.weight, -linear.weight.sign()])
    assert torch.equal(Int8Linear(linear)(tokens), Int8Linear(linear, sums=AVX2)(tokens))


def test_int8s_gelu_is_the_models():
    linear = torch.nn.Linear(1, 1, bias=False)
    linear.weight.fill_(1)
    values = torch.cat([torch.linspace(-12, 12, 999), torch.tensor([-1e6, -300, 300, 1e6])])[:, None]
    expected = torch.nn.functional.gelu(values, approximate="tanh")
    assert torch.allclose(Int8Linear(linear, gelu=True)(values), expected, rtol=1e-5, atol=2e-3)


def test_an_int8_row_is_the_same_whatever_its_batch_and_threads(threads):
    layer = Int8Linear(torch.nn.Linear(256, 48))
    tokens = torch.randn(13, 256)
    threads(1)
    alone = torch.stack([layer(token) for token in tokens])
    threads(3)
    assert torch.equal(layer(tokens), alone)
    assert layer(tokens[:0]).shape == (0, 48)


@pytest.mark.parametrize("gelu", [False, True])
@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_int8_does_not_hide_a_number_that_is_not_finite(value, gelu):
    tokens = torch.randn(2, 256)
    tokens[0, 7] = value
    outputs = Int8Linear(torch.nn.Linear(256, 16), gelu=gelu)(tokens)
    assert outputs.isfinite().any(dim=1).tolist() == [False, True]


@pytest.mark.parametrize("tokens", [torch.zeros(4, 64), torch.zeros(4, 128, dtype=torch.float16)])
def test_int8_refuses_what_its_kernels_cannot_read(tokens):
    with pytest.raises(ValueError, match="rows of 128"):
        Int8Linear(torch.nn.Linear(128, 16))(tokens)


@pytest.mark.parametrize(("has_amx", "chosen"), [(False, "int8"), (True, "bfloat16")])
def test_bfloat16_goes_before_int8_only_with_amx(monkeypatch, has_amx, chosen):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: has_amx)
    assert choose_precision(CPU) == chosen
    assert choose_precision(CPU, "auto", "another/model") == "bfloat16"


def test_without_llvmlite_int8_is_passed_over_or_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    assert choose_precision(CPU) in ("bfloat16", "float32")
    with pytest.raises(PearlOpsError, match="pip install llvmlite"):
        choose_precision(CPU, "int8")


@pytest.mark.parametrize(
    ("size", "columns", "narrowed"),
    [
        ((1, 500), 6, False),
        ((52, 128), 6, False),
        ((64, 128), 6, True),
        ((65, 128), 8, False),
        ((80, 128), 8, True),
        ((128, 128), 14, False),
        ((500, 1), 14, False),
    ],
)
def test_a_crop_is_narrowed_only_where_it_barely_overhangs_its_columns(size, columns, narrowed):
    tower = LeanTower(SimpleNamespace(config=SimpleNamespace(image_size=224, patch_size=16)), None)
    crop = Image.new("RGB", size)
    assert tower.columns_of(crop) == columns
    assert tower.narrowed(crop).size == ((16 * columns, 224) if narrowed else size)


@pytest.mark.parametrize(("tokens", "cached_tokens", "width"), [(90, 22, 64), (7, 3, 16), (1, 0, 16), (20, 5, 24)])
def test_the_attention_kernel_agrees_with_torchs(tokens, cached_tokens, width):
    queries, keys, values = torch.randn(3, 2, 3, tokens, width)
    queries[0, 0, 0] *= 100
    cached = None
    if cached_tokens:
        cached = Cached(*torch.randn(2, 1, 3, cached_tokens, width), torch.randn(1, 3, 1, tokens + cached_tokens))
    assert torch.allclose(fast_attend(queries, keys, values, cached), attend(queries, keys, values, cached), atol=5e-3)


def test_a_merged_key_draws_the_attention_of_those_that_it_stands_for():
    torch.manual_seed(0)
    queries, keys, values = torch.randn(3, 2, 60, 8)
    keys[:, 20:] = 0  # alike, so merging them loses nothing
    values[:, 20:] = 3
    queries[..., 0] = 1
    keys[:, :20, 0] = 6  # so that these are kept
    is_computed = torch.arange(60) < 10
    cached = merge_keys(queries[None], keys, values, is_computed)
    fewer_keys = torch.cat([keys[None, :, :10], cached.keys], dim=2)
    fewer_values = torch.cat([values[None, :, :10], cached.values], dim=2)
    merged = scaled_dot_product_attention(queries[None, :, :10], fewer_keys, fewer_values, cached.bias)
    assert fewer_keys.shape[2] < 40
    assert torch.allclose(merged[0], scaled_dot_product_attention(queries[:, :10], keys, values), atol=1e-4)


def test_int8_tokens_keep_their_order_whatever_the_widths_and_threads(tmp_path, threads):
    vision = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = save_tiny_model(tmp_path, vision)
    fast = load_backbone(model, device="cpu", precision="int8")
    exact = load_backbone(model, device="cpu", precision="exact")
    crops = [figure("red", size=(width, 128)) for width in (200, 40, 70, 64, 200, 50, 30, 45)]
    with torch.inference_mode():
        threads(1)
        alone = torch.cat([fast.patch_tokens([crop]) for crop in crops])
        threads(3)
        assert torch.equal(fast.patch_tokens(crops), alone)
        assert torch.get_num_threads() == 3
        expected = exact.patch_tokens(crops[:3])
    assert relative_error(alone[0], expected[0]) < 0.05  # a wide crop has no padding to reuse
    centre = torch.arange(196).view(14, 14)[:, 6:8].flatten()
    assert cosine_similarity(alone[1:3, centre], expected[1:, centre], dim=-1).min() > 0.9


def test_int8_has_new_keys_for_its_crops_and_the_old_ones_for_its_prompts(tiny_model):
    fast, usual = (load_backbone(tiny_model, device="cpu", precision=name) for name in ("int8", "float32"))
    assert fast.identity == usual.identity.replace("|float32|", "|int8|")
    assert fast.crop_identity != usual.crop_identity.replace("|float32|", "|int8|")


def test_int8_stays_near_float32_whatever_the_batch():
    crops = [figure("red", "blue"), figure("blue", "red"), figure(size=(40, 128))]
    fast, usual = (
        load_backbone("google/siglip2-base-patch16-224", device="cpu", precision=name) for name in ("int8", "float32")
    )
    together = fast.encode_crops(crops, [])["upper"]
    assert (together * usual.encode_crops(crops, [])["upper"]).sum(axis=1).min() > 0.96
    assert np.allclose(together[1], fast.encode_crops(crops[1:2], [])["upper"][0], atol=1e-5)


def test_int8_runs_a_tower_of_open_clips():
    tower = VisionTransformer(image_size=32, patch_size=8, width=48, layers=2, heads=2, mlp_ratio=2).eval()
    pixels = torch.randn(3, 3, 32, 32)
    expected = tower(pixels)
    quantize_blocks(tower)
    assert any(isinstance(module, Int8Linear) for module in tower.modules())
    assert relative_error(tower(pixels), expected) < 0.05
