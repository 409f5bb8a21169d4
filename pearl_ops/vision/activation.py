"""Whether a CLIP checkpoint was trained with QuickGELU.

Plain GELU loads the same weights without complaint and gives other embeddings, so the file is asked before the name.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import open_clip
import torch

from pearl_ops.core.files import read_json, read_text

# OpenAI's files repeat these settings beside the weights.
OPENAI_SETTINGS = ("input_resolution", "context_length", "vocab_size")
FIRST_BLOCK = "transformer.resblocks.0."
CHECKSUM_DIGITS = 8


def uses_quick_gelu(path: Path, state: Mapping[str, torch.Tensor]) -> bool | None:
    """``None`` where neither the weights nor the files beside them tell."""
    if any(key in state for key in OPENAI_SETTINGS):
        return True

    # open_clip's exports have a configuration beside them.
    config = path.with_name("open_clip_config.json")
    if config.is_file():
        return bool(read_json(config)["model_cfg"].get("quick_gelu"))

    stated = _from_training_options(path)
    if stated is None:
        stated = _from_published_files(path)
    if stated is not None:
        return stated

    if _has_openai_order(state) or _has_openai_precision(state):
        return True
    return None


def _from_training_options(path: Path) -> bool | None:
    """open_clip's training writes RUN/params.txt and RUN/checkpoints/epoch_N.pt."""
    params = path.absolute().parent.parent / "params.txt"
    if not params.is_file():
        return None
    lines = [line.partition(": ") for line in read_text(params).splitlines()]
    options = {name: value for name, _, value in lines}
    model = options.get("model", "")
    if options.get("force_quick_gelu") == "True" or "quickgelu" in model:
        return True
    # A hub model brings its own activation. So did OpenAI's weights, but only before open_clip 2.29.
    if "force_quick_gelu" not in options or ":" in model or options.get("pretrained") == "openai":
        return None
    return False


def _from_published_files(path: Path) -> bool | None:
    """open_clip's list of downloads has each file's activation. LAION's names end in the start of their checksum."""
    with path.open("rb") as stream:
        checksum = hashlib.file_digest(stream, "sha256").hexdigest()[:CHECKSUM_DIGITS]
    for architecture, tag in open_clip.list_pretrained():
        published = open_clip.get_pretrained_cfg(architecture, tag)
        file = PurePosixPath(published.get("url", ""))
        # Anyone might name a file ViT-B-32.pt, as OpenAI does.
        has_its_name = file.name == path.name and tag != "openai"
        if has_its_name or file.stem.endswith(f"-{checksum}"):
            return bool(published.get("quick_gelu"))
    return None


def _has_openai_order(state: Mapping[str, torch.Tensor]) -> bool:
    """OpenAI's code, which has only QuickGELU, saves a block's layers in this order.

    So did open_clip 1, with either activation. Its published files are recognised before this is asked.
    """
    layers = [key.removeprefix(FIRST_BLOCK).partition(".")[0] for key in state if key.startswith(FIRST_BLOCK)]
    return list(dict.fromkeys(layers)) == ["attn", "ln_1", "mlp", "ln_2"]


def _has_openai_precision(state: Mapping[str, torch.Tensor]) -> bool:
    """OpenAI released its matrices in 16 bits and its embeddings in 32. That shows whichever library saved them."""
    matrix = state.get(FIRST_BLOCK + "mlp.c_fc.weight")
    embedding = state.get("positional_embedding")
    if matrix is None or embedding is None:
        return False
    return _fits_float16(matrix) and not _fits_float16(embedding)


def _fits_float16(weights: torch.Tensor) -> bool:
    return torch.equal(weights.half().float(), weights.float())
