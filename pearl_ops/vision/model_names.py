"""Tell that a name is no model's, without loading a model or its library. A name that passes may still fail to load."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError

HUB_TIMEOUT_S = 3
WEIGHT_FILES = (".pt", ".pth", ".bin", ".safetensors")
TRANSFORMERS_CONFIG = "config.json"
OPEN_CLIP_CONFIG = "open_clip_config.json"


def check_detector_name(name: str) -> None:
    if _is_path(name):
        _check_folder(name, [TRANSFORMERS_CONFIG])
    else:
        _check_hub_name(name, TRANSFORMERS_CONFIG)


def check_backbone_name(name: str) -> None:
    """``docs/tagging.md`` lists the spellings."""
    before, _, after = name.partition(":")
    if Path(name).expanduser().is_file():
        return
    if before == "hf-hub":
        _check_hub_name(after, OPEN_CLIP_CONFIG)
    elif before == "local-dir":
        _check_folder(after, [OPEN_CLIP_CONFIG])
    elif _is_architecture(before):
        if _is_path(after) and not Path(after).expanduser().is_file():
            raise PearlOpsError(f"{after} is not a file; check the path.")
    elif _is_path(name):
        _check_folder(name, [TRANSFORMERS_CONFIG, OPEN_CLIP_CONFIG])
    elif "/" in name:
        _check_hub_name(name, TRANSFORMERS_CONFIG)
    else:
        raise PearlOpsError(
            f"There is no model {name!r}; give a hub name, an open_clip architecture, a file or a folder."
        )


def _is_path(name: str) -> bool:
    if not name:
        return False
    path = Path(name).expanduser()
    return path.exists() or path.is_absolute() or name.startswith(".") or path.suffix in WEIGHT_FILES


def _check_folder(name: str, configs: list[str]) -> None:
    folder = Path(name).expanduser()
    if not folder.exists():
        raise PearlOpsError(f"{folder} does not exist; check the path.")
    if not any((folder / config).is_file() for config in configs):
        raise PearlOpsError(f"{folder} holds no {' or '.join(configs)}; give a model's folder.")


def _is_architecture(name: str) -> bool:
    """By the names of open_clip's own files, because importing it takes seconds."""
    package = find_spec("open_clip")
    if package is None or package.origin is None:
        return False
    known = {path.stem.lower() for path in Path(package.origin).with_name("model_configs").glob("*.json")}
    return name.lower().removesuffix("-gelu").replace("/", "-").replace("@336px", "-336") in known


def _check_hub_name(name: str, config: str) -> None:
    if name not in (defaults.TAGGER, defaults.DETECTOR) and _hub_lacks(name, config):
        raise PearlOpsError(f"The hub has no model {name!r} that you may read; check the name, or give a folder.")


@lru_cache(maxsize=256)
def _hub_lacks(name: str, config: str) -> bool:
    import huggingface_hub as hub
    from huggingface_hub import errors

    repository, _, revision = name.partition("@")
    try:
        if not isinstance(hub.try_to_load_from_cache(repository, config, revision=revision or None), str):
            url = hub.hf_hub_url(repository, config, revision=revision or None)
            hub.get_hf_file_metadata(url, timeout=HUB_TIMEOUT_S)
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        return True
    except Exception:  # a hub that cannot be reached says nothing about the name
        return False
    return False
