"""Any open_clip architecture, from published weights or a local checkpoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import open_clip
import torch
from PIL import Image

from pearl_ops.errors import PearlOpsError
from pearl_ops.vision.backbone import Backbone
from pearl_ops.vision.loading import loading, weights_digest

# OpenAI's state dicts, by the shape of the first convolution and the width of the embedding.
OPENAI_ARCHITECTURES = {
    ((768, 3, 32, 32), 512): "ViT-B-32",
    ((768, 3, 16, 16), 512): "ViT-B-16",
    ((1024, 3, 14, 14), 768): "ViT-L-14",
    ((32, 3, 3, 3), 1024): "RN50",
    ((32, 3, 3, 3), 512): "RN101",
}
# OpenAI's files repeat these settings beside the weights.
OPENAI_SETTINGS = ("input_resolution", "context_length", "vocab_size")


class OpenClipBackbone(Backbone):
    def __init__(self, name: str, device: torch.device, precision: str) -> None:
        super().__init__(name, device, precision)
        with loading(name, "a hub name, ARCHITECTURE:WEIGHTS such as ViT-B-32:openai, or a CLIP state dict"):
            model, architecture = _create(name)
            self._tokenizer = open_clip.get_tokenizer(architecture)
        self.revision = f"{architecture.partition(':')[0]}@{weights_digest(model)}"
        self.model, self.tower = model.to(device, self.dtype).eval(), model.visual
        settings = open_clip.get_model_preprocess_cfg(model)
        self.input_side = settings["size"] if isinstance(settings["size"], int) else settings["size"][0]
        self.mean_rgb, self.std_rgb = tuple(settings["mean"]), tuple(settings["std"])
        self.resample = Image.Resampling[settings["interpolation"].upper()]
        trunk: Any = getattr(model.visual, "trunk", None)
        self.pools_regions = getattr(trunk, "attn_pool", None) is not None and not trunk.num_prefix_tokens

    def fits(self, text: str) -> bool:
        # These tokenizers cut a long text silently. With one place more, a text that fits ends in padding.
        length = self._tokenizer.context_length + 1
        return bool(self._tokenizer([text, ""], context_length=length)[:, -1].diff() == 0)

    def text_features(self, texts: list[str]) -> torch.Tensor:
        return self.model.encode_text(self._tokenizer(texts).to(self.device))

    def image_features(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        return self.model.encode_image(self.pixels(crops))

    def patch_tokens(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        return self.model.visual.trunk.forward_features(self.pixels(crops))

    def pool(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model.visual.head(self.model.visual.trunk.forward_head(tokens))


def _create(name: str) -> tuple[Any, str]:
    """The model, and the name under which open_clip knows its tokenizer."""
    if Path(name).is_dir():
        name = f"local-dir:{name}"
    if name.startswith(("hf-hub:", "local-dir:")):
        return open_clip.create_model(name, require_pretrained=True), name
    if Path(name).is_file():
        return _from_openai_state_dict(Path(name))
    architecture, _, weights = name.partition(":")
    architecture = architecture.replace("/", "-")  # OpenAI writes ViT-B/32
    if open_clip.get_model_config(architecture) is None:
        raise ValueError("no file, folder or open_clip architecture has that name")
    published = open_clip.list_pretrained_tags_by_model(architecture)
    weights = weights or next(iter(published), "")
    if weights not in published and not Path(weights).is_file():
        raise ValueError(f"{weights!r} is neither a file nor one of {', '.join(published)}")
    # A bare checkpoint says nothing of its preprocessing, so it gets that of the architecture's first weights.
    known = open_clip.get_pretrained_cfg(architecture, weights if weights in published else next(iter(published), ""))
    model = open_clip.create_model(
        architecture,
        pretrained=weights,
        require_pretrained=True,
        force_quick_gelu=weights in published and known.get("quick_gelu", False),
        force_preprocess_cfg={key: known[key] for key in ("mean", "std", "interpolation") if key in known},
    )
    return model, architecture


def _from_openai_state_dict(path: Path) -> tuple[torch.nn.Module, str]:
    try:
        state = open_clip.factory.load_state_dict(str(path), weights_only=True)
    except Exception as error:
        raise PearlOpsError(
            f"Model {str(path)!r} is not a plain state dict, and a file that could run code is never loaded; "
            "save it with torch.save(model.state_dict(), path)."
        ) from error
    shapes = [tuple(state[key].shape) if key in state else (0,) for key in ("visual.conv1.weight", "text_projection")]
    if (base := OPENAI_ARCHITECTURES.get((shapes[0], shapes[1][-1]))) is None:
        raise PearlOpsError(f"Model {str(path)!r} is not one of OpenAI's CLIP models; name it as ARCHITECTURE:{path}.")
    # OpenAI trained with QuickGELU. Plain GELU loads the same weights without complaint, and is less accurate.
    architecture = f"{base}-quickgelu"
    model = open_clip.CLIP(**open_clip.get_model_config(architecture))
    model.load_state_dict({key: value for key, value in state.items() if key not in OPENAI_SETTINGS})
    preprocessing = open_clip.transform.PreprocessCfg(size=model.visual.image_size)
    open_clip.set_model_preprocess_cfg(model, vars(preprocessing))
    return model, architecture
