"""Load a backbone by name or path, through the backend that reads it."""

import re
from functools import lru_cache, partial
from pathlib import Path

import torch
from safetensors.torch import load_file

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.vision.interface import Backbone
from pearl_ops.vision.loading import (
    GELU,
    QUICK_GELU,
    at_home,
    choose_device,
    choose_precision,
    files_digest,
    loading,
)

OPENAI_NAME = re.compile(r"ViT-[BL]/\d+(@336px)?(-quickgelu)?", re.IGNORECASE)


def load_backbone(
    model: str | Path, *, device: str | None = None, precision: str = "auto", tuned: Path | None = None
) -> Backbone:
    """Load a model by name or path. ``docs/tagging.md`` lists the spellings. The last two loaded are kept.

    Args:
        tuned: a safetensors file of weights that replace some of the model's.
    """
    model = at_home(model)
    chosen = choose_device(device)
    local = Path(model.rpartition(":")[2])
    files = ([local, *local.glob("*.*")] if local.exists() else []) + ([tuned] if tuned else [])
    modified_ns = tuple(file.stat().st_mtime_ns for file in files)
    resolved = choose_precision(chosen, precision, model)
    may_widen = precision == "auto" and resolved == "float16"
    return _load(model, chosen, resolved, may_widen, tuned, modified_ns)


def load_revision(model: str, revision: str, *, device: str | None, precision: str) -> Backbone:
    """The very weights that a checkpoint was trained on, even if the hub's have moved on."""
    backbone = load_backbone(model, device=device, precision=precision)
    if backbone.revision != revision and _is_hub_name(model) and not Path(model).exists():
        backbone = load_backbone(f"{model.partition('@')[0]}@{revision}", device=device, precision=precision)
    if backbone.revision != revision and (restated := _with_recorded_activation(model, revision, backbone.revision)):
        backbone = load_backbone(restated, device=device, precision=precision)
    if backbone.revision != revision:
        raise PearlOpsError(
            f"Model {model!r} has changed since the checkpoint was trained; restore it, or train again."
        )
    return backbone


def _with_recorded_activation(model: str, recorded: str, loaded: str) -> str | None:
    """A name that runs an open_clip file as it ran when a checkpoint was trained on its embeddings."""
    architecture, _, digest = recorded.partition("@")
    if not digest or digest != loaded.partition("@")[2]:
        return None
    path = model if Path(model).is_file() else model.partition(":")[2]
    if architecture.endswith(QUICK_GELU):
        return f"{architecture}:{path}"
    return f"{architecture}{GELU}:{path}"


def _is_hub_name(name: str) -> bool:
    if OPENAI_NAME.fullmatch(name):
        return False
    return "/" in name and ":" not in name and Path(name).suffix not in (".pt", ".pth", ".bin", ".safetensors")


@lru_cache(maxsize=2)
def _load(
    name: str, device: torch.device, precision: str, may_widen: bool, tuned: Path | None, _modified_ns: tuple
) -> Backbone:
    backbone = create_backbone(name, device, precision)
    if tuned:
        with loading(str(tuned), "a checkpoint as train wrote it"):
            if unknown := backbone.model.load_state_dict(load_file(tuned), strict=False).unexpected_keys:
                raise ValueError(f"{name} has no {unknown[0]}")
        backbone.revision += f"+{files_digest(tuned)}"
    if precision == "int8":
        from pearl_ops.vision import int8  # it needs llvmlite, which a GPU worker may lack

        int8.quantize_blocks(backbone.tower)
        backbone.tower_version = f"|int8 version {int8.VERSION}"
    if may_widen:
        backbone.load_float32 = partial(load_backbone, name, device=str(device), precision="float32", tuned=tuned)
    return backbone


def create_backbone(name: str, device: torch.device, precision: str) -> Backbone:
    """A copy of the model that nothing else uses."""
    # Each backend is imported only when asked for: GPU workers often have just one of the two libraries.
    path = Path(name)
    if (path / "open_clip_config.json").is_file() or not (_is_hub_name(name) or path.is_dir()):
        from pearl_ops.vision.open_clip_backend import OpenClipBackbone

        return OpenClipBackbone(name, device, precision)
    from pearl_ops.vision.transformers_backend import TransformersBackbone

    return TransformersBackbone(name, device, precision)
