"""What loading any model involves: the device, the precision, the revision and a readable failure."""

import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import torch

from pearl_ops.core.arguments import check_choice
from pearl_ops.core.defaults import PRECISIONS, TAGGER
from pearl_ops.core.errors import PearlOpsError, one_line

WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".json")
# After an open_clip architecture's name, these state its activation.
GELU = "-gelu"
QUICK_GELU = "-quickgelu"


def at_home(model: str | Path) -> str:
    """With a path's ``~`` spelled out, as no shell does it for a form or for Python."""
    return re.sub(r"(^|:)~(?=[/\\])", lambda found: f"{found[1]}{Path.home()}", str(model))


def choose_device(name: str | None) -> torch.device:
    """The named device, or else the accelerator if there is one."""
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise PearlOpsError(f"Device {name!r} cannot be used ({one_line(error)}); try 'cpu'.") from error


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cpu":
        return torch.cpu._is_avx512_bf16_supported()
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def has_avx2(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def has_int8(device: torch.device) -> bool:
    return has_avx2(device) and find_spec("llvmlite") is not None


def choose_precision(device: torch.device, precision: str = "auto", model: str = TAGGER) -> str:
    """Fewer bits only where the hardware has them: emulated, they are slower than float32."""
    check_choice("precision", precision, PRECISIONS)
    if precision == "int8" and not has_avx2(device):
        raise PearlOpsError("int8 is for x86 processors with AVX2; on this device, give precision 'auto'.")
    if precision == "int8" and not has_int8(device):
        raise PearlOpsError("int8 needs llvmlite; run `pip install llvmlite`, or give precision 'auto'.")
    if precision != "auto":
        return precision
    if device.type != "cpu":
        return "float16"
    if has_bfloat16(device) and torch.cpu._is_amx_tile_supported():
        return "bfloat16"  # AMX has a unit for whole matrices, which our int8 does not use
    # What int8 costs in accuracy depends on the weights, and is measured only for the default model's.
    if has_int8(device) and model.partition("@")[0] == TAGGER:
        return "int8"
    return "bfloat16" if has_bfloat16(device) else "float32"


def dtype_of(precision: str) -> torch.dtype:
    return torch.float32 if precision in ("exact", "int8") else getattr(torch, precision)


def files_digest(path: Path) -> str:
    """Identify a local model by the contents of its weights and settings."""
    files = [path] if path.is_file() else sorted(file for file in path.iterdir() if file.suffix in WEIGHT_SUFFIXES)
    digest = hashlib.sha1(usedforsecurity=False)
    for file in files:
        with file.open("rb") as stream:
            while block := stream.read(1 << 22):
                digest.update(block)
    return digest.hexdigest()


def weights_digest(model: torch.nn.Module) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for weights in model.state_dict().values():
        digest.update(weights.float().contiguous().numpy().data)
    return digest.hexdigest()


def hub_revision(name: str, revision: str = "main") -> str:
    """The commit of a Hugging Face model, or the digest of a local one."""
    from transformers.utils import cached_file

    if Path(name).exists():
        return files_digest(Path(name))
    return Path(cached_file(name, "config.json", revision=revision)).parent.name


@contextmanager
def loading(name: str, expected: str) -> Iterator[None]:
    """Turn whatever a model library raises into one sentence, and keep its loading chatter quiet."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    except PearlOpsError:
        raise
    except Exception as error:
        raise PearlOpsError(f"Model {name!r} cannot be loaded ({one_line(error)}); give {expected}.") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def require_all_weights(name: str, loading_info: dict) -> None:
    """transformers fills missing weights with random numbers, which would give confident nonsense."""
    if missing := sorted(loading_info["missing_keys"]):
        raise PearlOpsError(f"Model {name!r} has no weights for {missing[0]}; give a fully trained model.")
