import torch

from pearl_ops.vision.backbone import load_backbone
from pearl_ops.vision.loading import choose_precision

CPU = torch.device("cpu")


def test_int8_is_never_chosen_for_an_unmeasured_model():
    assert choose_precision(CPU, "auto", "another/model") in ("bfloat16", "float32")


def test_the_short_pooling_is_the_models_own(tiny_model):
    backbone, tokens = load_backbone(tiny_model, device="cpu", precision="float32"), torch.randn(3, 12, 32)
    with torch.no_grad():
        assert torch.allclose(backbone.pool(tokens), backbone.tower.head(tokens), atol=1e-5)
