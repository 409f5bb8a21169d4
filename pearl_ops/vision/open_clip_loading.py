"""From a model's name or file to an open_clip model, with the activation and preprocessing that it was trained with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import open_clip
import torch

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.vision.activation import OPENAI_SETTINGS, uses_quick_gelu
from pearl_ops.vision.loading import GELU, QUICK_GELU

# OpenAI's state dicts, by the shape of the first convolution and the width of the embedding.
OPENAI_ARCHITECTURES: dict[tuple[tuple[int, ...], int], str] = {
    ((768, 3, 32, 32), 512): "ViT-B-32",
    ((768, 3, 16, 16), 512): "ViT-B-16",
    ((1024, 3, 14, 14), 768): "ViT-L-14",
    ((32, 3, 3, 3), 1024): "RN50",
    ((32, 3, 3, 3), 512): "RN101",
    ((40, 3, 3, 3), 640): "RN50x4",
    ((48, 3, 3, 3), 768): "RN50x16",
    ((64, 3, 3, 3), 1024): "RN50x64",
}
TOKENS_AT_336_PX = 577


class Loaded(NamedTuple):
    model: Any
    architecture: str
    """The name under which open_clip knows it."""
    caveat: str = ""


def create_model(name: str) -> Loaded:
    if Path(name).is_dir():
        name = f"local-dir:{name}"
    if name.startswith(("hf-hub:", "local-dir:")):
        return Loaded(open_clip.create_model(name, require_pretrained=True), name)
    if Path(name).is_file():
        return _from_openai_layout(Path(name))

    spelled, _, weights = name.partition(":")
    is_plain_gelu = spelled.lower().endswith(GELU)
    architecture = _architecture(spelled.lower().removesuffix(GELU))
    published = open_clip.list_pretrained_tags_by_model(architecture)
    if weights not in published and Path(weights).is_file():
        return _from_checkpoint(architecture, Path(weights), is_plain_gelu)

    tag = weights.lower() or next(iter(published), "")
    if tag not in published:
        raise ValueError(f"{weights!r} is neither a file nor one of {', '.join(published)}")
    is_quick = open_clip.get_pretrained_cfg(architecture, tag).get("quick_gelu", False)
    if is_quick and is_plain_gelu:
        raise PearlOpsError(f"The weights {tag!r} were trained with QuickGELU; name them as {architecture}:{tag}.")
    model = open_clip.create_model(architecture, pretrained=tag, require_pretrained=True, force_quick_gelu=is_quick)
    return Loaded(model, architecture)


def _architecture(lower_case: str) -> str:
    """OpenAI writes ViT-B/32 and ViT-L/14@336px for open_clip's ViT-B-32 and ViT-L-14-336."""
    wanted = lower_case.replace("/", "-").replace("@336px", "-336")
    for architecture in open_clip.list_models():
        if architecture.lower() == wanted:
            return architecture
    raise ValueError("no file, folder or open_clip architecture has that name")


def _from_checkpoint(architecture: str, path: Path, is_plain_gelu: bool) -> Loaded:
    state = _read_state(path)
    caveat = ""
    # A name that states the activation is believed. Otherwise the file decides, where there are two to choose from.
    if not is_plain_gelu and open_clip.get_model_config(architecture + QUICK_GELU):
        is_quick = uses_quick_gelu(path, state)
        if is_quick:
            architecture += QUICK_GELU
        elif is_quick is None:
            caveat = (
                f"{path} does not show its activation, so it runs as open_clip's {architecture} does, with GELU. "
                f"If it was trained with QuickGELU, as OpenAI's weights were, name it {architecture}{QUICK_GELU}:FILE."
            )
    if any(key in state for key in OPENAI_SETTINGS):  # open_clip refuses these extra keys
        return Loaded(_with_openai_preprocessing(architecture, state), architecture)

    # A bare checkpoint says nothing of its preprocessing, so it gets that of the architecture's first weights.
    first_tag = next(iter(open_clip.list_pretrained_tags_by_model(architecture)), "")
    known = open_clip.get_pretrained_cfg(architecture, first_tag)
    del state  # open_clip reads the file itself, and converts other layouts
    model = open_clip.create_model(
        architecture,
        pretrained=str(path),
        require_pretrained=True,
        force_preprocess_cfg={key: known[key] for key in ("mean", "std", "interpolation") if key in known},
    )
    return Loaded(model, architecture, caveat)


def _from_openai_layout(path: Path) -> Loaded:
    state = _read_state(path)
    architecture = None
    if "visual.conv1.weight" in state and "text_projection" in state:
        shapes = tuple(state["visual.conv1.weight"].shape), state["text_projection"].shape[-1]
        architecture = OPENAI_ARCHITECTURES.get(shapes)
    if architecture is None:
        raise PearlOpsError(f"Model {str(path)!r} is not one of OpenAI's CLIP models; name it as ARCHITECTURE:{path}.")
    if architecture == "ViT-L-14" and len(state["visual.positional_embedding"]) == TOKENS_AT_336_PX:
        architecture = "ViT-L-14-336"
    if uses_quick_gelu(path, state) is not False:
        architecture += QUICK_GELU
    return Loaded(_with_openai_preprocessing(architecture, state), architecture)


def _with_openai_preprocessing(architecture: str, state: Mapping[str, torch.Tensor]) -> Any:
    model = open_clip.CLIP(**open_clip.get_model_config(architecture))
    model.load_state_dict({key: value for key, value in state.items() if key not in OPENAI_SETTINGS})
    preprocessing = open_clip.transform.PreprocessCfg(size=model.visual.image_size)
    open_clip.set_model_preprocess_cfg(model, vars(preprocessing))
    return model


def _read_state(path: Path) -> Mapping[str, torch.Tensor]:
    if path.suffix in (".npz", ".npy"):  # big_vision's arrays, which only open_clip's converter reads
        return {}
    try:
        return open_clip.factory.load_state_dict(str(path), weights_only=True)
    except Exception as error:
        raise PearlOpsError(
            f"Model {str(path)!r} is not a plain state dict, and a file that could run code is never loaded; "
            "save it with torch.save(model.state_dict(), path)."
        ) from error
