"""Run a FiftyOne model as a detector, and leave it as it was."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import fiftyone as fo
import numpy as np
from fiftyone.core.models import Model, TorchModelMixin
from fiftyone.core.utils import SetAttributes
from PIL import Image

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.vision.detector import Prediction, predict_by_shape
from pearl_ops.vision.model_digest import model_digest

_revision_before_run: dict[tuple[int, str], str] = {}
"""By a model's id and its digest after a run. A count or a cache that running changes does not make it another."""


class FiftyOneDetector:
    """Use it in a ``with`` block, in which the model may hold a session or a device."""

    def __init__(self, model: Model, zoo_name: str | None = None) -> None:
        self._model = model
        self._config = getattr(model, "config", None)
        self.name = zoo_name or self._readable_name()
        if _stated(model, "media_type", "image") != "image":
            raise PearlOpsError(f"Model {self.name!r} does not take images; give an object detector for images.")
        digest = model_digest(model)
        self._revision = _revision_before_run.get((id(model), digest), digest)
        self.origin: dict[str, Any] = {"model": self.name, "revision": self._revision}
        if zoo_name is None:
            self.origin["is_object"] = True
        self.is_on_gpu = bool(_stated(model, "using_gpu", False))

    def __enter__(self) -> Self:
        self._model.__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._model.__exit__(*error)
        _revision_before_run[id(self._model), model_digest(self._model)] = self._revision

    def predict_all(self, images: Sequence[Image.Image], *, min_confidence: float) -> list[list[Prediction]]:
        with self._settings(min_confidence):
            found = predict_by_shape(images, shape_of=lambda image: image.size, predict=self._run)
        # A model without a threshold of its own gives every box.
        return [[box for box in boxes if box.confidence is None or box.confidence >= min_confidence] for boxes in found]

    @contextmanager
    def _settings(self, min_confidence: float) -> Iterator[None]:
        with ExitStack() as changes:
            for holder in (self._config, self._model):
                if hasattr(holder, "confidence_thresh"):
                    changes.enter_context(SetAttributes(holder, confidence_thresh=min_confidence))
            # FiftyOne copies the threshold into an Ultralytics predictor, and leaves it there.
            for network in vars(self._model).values():
                arguments = getattr(getattr(network, "predictor", None), "args", None)
                if hasattr(arguments, "conf"):
                    changes.enter_context(SetAttributes(arguments, conf=min_confidence))
            if isinstance(self._model, TorchModelMixin) and not _stated(self._model, "preprocess", True):
                changes.enter_context(SetAttributes(self._model, preprocess=True))
            yield

    def _run(self, images: list[Image.Image]) -> list[list[Prediction]]:
        # As apply_model gives them: PIL images to torch models, and RGB arrays to the others.
        inputs = images if isinstance(self._model, TorchModelMixin) else [np.array(image) for image in images]
        is_batch = len(inputs) > 1 and not _stated(self._model, "ragged_batches", True)
        try:
            outputs = self._model.predict_all(inputs) if is_batch else [self._model.predict(item) for item in inputs]
        except Exception as error:
            remedy = "try a smaller batch_size" if is_batch else "check that it works in FiftyOne's apply_model"
            raise PearlOpsError(f"Model {self.name!r} failed ({one_line(error)}); {remedy}.") from error
        return [self._as_predictions(output) for output in outputs]

    def _as_predictions(self, output: Any) -> list[Prediction]:
        # A classifier also gives None, when it is unsure.
        if output is None and not _stated(self._model, "has_logits", False):
            return []
        labels = output.values() if isinstance(output, dict) else [output]
        fields = [label for label in labels if isinstance(label, fo.Detections)]
        if not fields:
            given = "classes" if output is None else type(output).__name__
            raise PearlOpsError(f"Model {self.name!r} gives {given} and no boxes; give an object detector.")
        predictions = []
        for box in (box for field in fields for box in field.detections):
            confidence = None if box.confidence is None else float(box.confidence)
            xywh = [float(number) for number in box.bounding_box or []]
            if len(xywh) != 4 or not np.isfinite([*xywh, confidence or 0]).all():
                raise PearlOpsError(
                    f"Model {self.name!r} gives the box {xywh} with confidence {confidence}; "
                    "a box needs four finite numbers, so check its weights and its output."
                )
            predictions.append(Prediction(box.label, xywh, confidence))
        return predictions

    def _readable_name(self) -> str:
        kind = type(self._model).__name__
        for setting in ("name_or_path", "model_name", "model_path"):
            if source := getattr(self._config, setting, None):
                path = Path(str(source))
                return f"{path.name if path.is_absolute() else source} ({kind})"
        return kind


def _stated(model: Model, name: str, default: Any) -> Any:
    """A model of a user's own often leaves FiftyOne's abstract properties out."""
    try:
        return getattr(model, name, default)
    except NotImplementedError:
        return default
