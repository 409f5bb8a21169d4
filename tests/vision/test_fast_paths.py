import numpy as np
import pytest
import torch

from pearl_ops.vision.backbone import load_backbone
from pearl_ops.vision.int8 import Int8Linear
from pearl_ops.vision.loading import choose_precision, has_int8
from tests.helpers import figure

CPU = torch.device("cpu")
needs_int8 = pytest.mark.skipif(not has_int8(CPU), reason="needs an x86 processor with AVX2")


@needs_int8
@pytest.mark.parametrize("is_extreme", [False, True])
def test_int8_is_close_and_its_sums_do_not_overflow(is_extreme):
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(256, 32), torch.randn(2, 5, 256) * torch.logspace(-2, 3, 5)[:, None]
    if is_extreme:
        linear.weight.data.fill_(1)
        inputs = inputs[..., :1].expand_as(inputs)
    with torch.no_grad():
        error = (Int8Linear(linear)(inputs) - linear(inputs)).norm(dim=-1) / linear(inputs).norm(dim=-1)
    assert error.max() < 0.02


@needs_int8
def test_int8_stays_near_float32_whatever_the_batch():
    crops = [figure("red", "blue"), figure("blue", "red"), figure(size=(40, 128))]
    fast, usual = (
        load_backbone("google/siglip2-base-patch16-224", device="cpu", precision=name) for name in ("int8", "float32")
    )
    together = fast.encode_crops(crops, [])["upper"]
    assert (together * usual.encode_crops(crops, [])["upper"]).sum(axis=1).min() > 0.96
    assert np.allclose(together[1], fast.encode_crops(crops[1:2], [])["upper"][0], atol=1e-5)


def test_int8_is_never_chosen_for_an_unmeasured_model():
    assert choose_precision(CPU, "auto", "another/model") in ("bfloat16", "float32")


def test_the_short_pooling_is_the_models_own(tiny_model):
    backbone, tokens = load_backbone(tiny_model, device="cpu", precision="float32"), torch.randn(3, 12, 32)
    with torch.no_grad():
        assert torch.allclose(backbone.pool(tokens), backbone.tower.head(tokens), atol=1e-5)
