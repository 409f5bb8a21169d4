"""Make whatever a user gives as a detector ready to run: a name, a folder, or a model object."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from fiftyone import zoo
from fiftyone.core.models import Model

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.vision.model_names import check_detector_name

if TYPE_CHECKING:
    from pearl_ops.vision.detector import Detector
    from pearl_ops.workflows.ingest.fiftyone_detector import FiftyOneDetector

DetectorLike: TypeAlias = str | Path | Model | object
"""A hub name, a folder, a zoo model's name, a FiftyOne model, or a model of Ultralytics or transformers."""


def check_detector(text: str) -> None:
    """Refuse text that names no detector, without loading one."""
    if not _is_zoo_name(text):
        check_detector_name(text)
        return
    tags = set(zoo.get_zoo_model(text).tags or [])
    if "classification" in tags and not tags & {"detection", "instances"}:
        raise PearlOpsError(f"The zoo's {text!r} is a classifier, and gives no boxes; give an object detector.")


@contextmanager
def open_detector(model: DetectorLike, device: str | None) -> Iterator["Detector | FiftyOneDetector"]:
    # Imported here, because torch takes seconds to load.
    from pearl_ops.vision.detector import Detector
    from pearl_ops.workflows.ingest.fiftyone_detector import FiftyOneDetector

    if isinstance(model, Detector):
        yield model
    elif isinstance(model, str) and _is_zoo_name(model):
        with FiftyOneDetector(_load_from_zoo(model, device), zoo_name=model) as detector:
            yield detector
    elif isinstance(model, str | Path):
        yield Detector(str(model), device=device)
    else:
        with FiftyOneDetector(model if isinstance(model, Model) else _convert(model)) as detector:
            yield detector


def _is_zoo_name(text: str) -> bool:
    """A folder of that name comes first."""
    is_listed = any(text in (name, name.partition("@")[0]) for name in zoo.list_zoo_models())
    return is_listed and not Path(text).exists()


def _load_from_zoo(name: str, device: str | None) -> Model:
    from pearl_ops.vision.loading import choose_device, loading

    check_detector(name)
    settings = {} if device is None else {"device": str(choose_device(device))}
    with loading(name, "a model that fiftyone.zoo.load_zoo_model can load here"):
        return zoo.load_zoo_model(name, cache=False, **settings)


def _convert(model: Any) -> Model:
    """Of a copy, because FiftyOne's wrappers move a model, change its mode and replace its predictor."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    try:
        if "ultralytics" in libraries:
            from fiftyone.utils.ultralytics import convert_ultralytics_model

            unused = copy.copy(model)
            unused.predictor = None  # it holds a lock, and the settings of its last call
            return convert_ultralytics_model(copy.deepcopy(unused))
        if "transformers" in libraries:
            from fiftyone.utils.transformers import convert_transformers_model

            return convert_transformers_model(copy.deepcopy(model))
    except Exception as error:
        raise PearlOpsError(
            f"FiftyOne cannot run this {type(model).__name__} ({one_line(error)}); wrap it in a FiftyOne Model."
        ) from error
    raise PearlOpsError(
        f"A {type(model).__name__} is not a detector; give a hub name, a folder, a zoo model's name, "
        "a FiftyOne Model, or a model of Ultralytics or transformers."
    )
