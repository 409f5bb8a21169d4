"""Run a Hugging Face object detector on pictures."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from PIL import Image

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.matching.boxes import match
from pearl_ops.vision.cached_padding import reference_crops
from pearl_ops.vision.crops import PADDING_RGB
from pearl_ops.vision.loading import at_home, choose_device, hub_revision, loading, require_all_weights

PROBE_CONFIDENCE = 0.1
MIN_FIGURES_FOUND = 3
Input = TypeVar("Input")


class Prediction(NamedTuple):
    label: str
    relative_xywh: list[float]
    confidence: float | None


class _Prepared(NamedTuple):
    """A picture as the model takes it."""

    tensors: dict[str, torch.Tensor]
    box_scale_xy: tuple[float, float]


def predict_by_shape(
    inputs: Sequence[Input],
    shape_of: Callable[[Input], Hashable],
    predict: Callable[[list[Input]], list[list[Prediction]]],
) -> list[list[Prediction]]:
    """One pass for each shape, because padding pictures to a common size changes what DETR finds."""
    positions_of = defaultdict(list)
    for position, item in enumerate(inputs):
        positions_of[shape_of(item)].append(position)
    found: dict[int, list[Prediction]] = {}
    for positions in positions_of.values():
        found.update(zip(positions, predict([inputs[position] for position in positions]), strict=True))
    return [found[position] for position in range(len(inputs))]


class Detector:
    """A detector in float32 with its own preprocessing, so that its misses are its own and not ours."""

    device = torch.device("cpu")
    undoes_padding = False

    def __init__(self, model: str, *, device: str | None = None) -> None:
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        self.name = model = at_home(model)
        self.device = choose_device(device)
        with loading(model, "the hub name or folder of a Hugging Face object detector"):
            self._model, info = AutoModelForObjectDetection.from_pretrained(
                model, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
            )
            require_all_weights(model, info)
            self._processor = AutoImageProcessor.from_pretrained(model, trust_remote_code=False)
            self.revision = hub_revision(model)
        self._model.to(self.device, memory_format=torch.channels_last).eval()
        self.undoes_padding = self._boxes_span_padding()

    @property
    def origin(self) -> dict[str, Any]:
        """What tells its boxes from another detector's."""
        origin = {"model": self.name, "revision": self.revision}
        if self.undoes_padding:
            origin["padding"] = "undone"  # so that a rerun does not resume from boxes that were stored squashed
        return origin

    @property
    def is_on_gpu(self) -> bool:
        return self.device.type != "cpu"

    def predict(self, image: Image.Image, *, min_confidence: float) -> list[Prediction]:
        return self._run([self._prepare(image, self.undoes_padding)], min_confidence)[0]

    def predict_all(self, images: Sequence[Image.Image], *, min_confidence: float) -> list[list[Prediction]]:
        """The same boxes as ``predict`` gives, in fewer passes."""
        if len(images) == 1:
            return [self.predict(images[0], min_confidence=min_confidence)]
        return predict_by_shape(
            [self._prepare(image, self.undoes_padding) for image in images],
            shape_of=lambda prepared: prepared.tensors["pixel_values"].shape,
            predict=lambda batch: self._run(batch, min_confidence),
        )

    def _prepare(self, image: Image.Image, undo_padding: bool) -> _Prepared:
        try:
            tensors = dict(self._processor(images=image, return_tensors="pt"))
        except ValueError as error:
            raise PearlOpsError(
                f"Model {self.name!r} cannot prepare a picture of {image.width}×{image.height} ({one_line(error)}); "
                "check size and pad_size in its preprocessor_config.json."
            ) from error
        if not undo_padding:
            return _Prepared(tensors, (1.0, 1.0))
        # The picture fills the top left of the padded input.
        padded_height, padded_width = tensors["pixel_values"].shape[-2:]
        height, width = self._processor(images=image, do_pad=False, return_tensors="pt")["pixel_values"].shape[-2:]
        return _Prepared(tensors, (padded_width / width, padded_height / height))

    @torch.inference_mode()
    def _run(self, batch: list[_Prepared], min_confidence: float) -> list[list[Prediction]]:
        try:
            inputs = {name: torch.cat([item.tensors[name] for item in batch]) for name in batch[0].tensors}
            outputs = self._model(**{name: tensor.to(self.device) for name, tensor in inputs.items()})
        except torch.OutOfMemoryError as error:
            raise PearlOpsError(
                f"{self.device} has too little memory for {len(batch)} pictures at once; "
                "give a smaller batch_size or another device."
            ) from error
        if outputs.logits.isnan().any() or not outputs.pred_boxes.isfinite().all():
            raise PearlOpsError(f"Model {self.name!r} gives numbers that are not finite; download or train it again.")
        results = self._processor.post_process_object_detection(outputs, threshold=min_confidence)
        return [self._as_predictions(found, item.box_scale_xy) for found, item in zip(results, batch, strict=True)]

    def _as_predictions(self, found: dict[str, torch.Tensor], scale_xy: tuple[float, float]) -> list[Prediction]:
        corners = found["boxes"] * found["boxes"].new_tensor(scale_xy * 2)
        return [
            Prediction(self._model.config.id2label[label], [x1, y1, x2 - x1, y2 - y1], score)
            for label, (x1, y1, x2, y2), score in zip(
                found["labels"].tolist(), corners.tolist(), found["scores"].tolist(), strict=True
            )
        ]

    def _boxes_span_padding(self) -> bool:
        """Whether its boxes are fractions of the padded input, and not of the picture.

        transformers trains a detector that way when its processor has a ``pad_size``. But the original DETR weights
        look past padding, and no setting tells the two apart. So the detector is shown figures at known places.
        """
        if not (getattr(self._processor, "do_pad", False) and getattr(self._processor, "pad_size", None)):
            return False
        picture, boxes = _figures_in_wide_picture()
        try:
            (as_given,) = self._run([self._prepare(picture, undo_padding=False)], PROBE_CONFIDENCE)
            (rescaled,) = self._run([self._prepare(picture, undo_padding=True)], PROBE_CONFIDENCE)
        except PearlOpsError:  # its pad_size is for pictures of another shape
            return True
        found_as_given = _count_found(boxes, as_given)
        looks_past_padding = found_as_given >= MIN_FIGURES_FOUND and found_as_given > _count_found(boxes, rescaled)
        return not looks_past_padding


def _figures_in_wide_picture() -> tuple[Image.Image, np.ndarray]:
    """A row of drawn people, and their relative boxes."""
    figures = reference_crops(aspect_ratio=0.5)
    picture = Image.new("RGB", (64 * len(figures), 192), PADDING_RGB)
    boxes = []
    for position, figure in enumerate(figures):
        picture.paste(figure, (64 * position, 56))
        boxes.append([64 * position + 10, 58, 44, 122])
    return picture, np.array(boxes) / (picture.size * 2)


def _count_found(boxes: np.ndarray, predictions: list[Prediction]) -> int:
    predicted = np.array([prediction.relative_xywh for prediction in predictions]).reshape(-1, 4)
    return int(match(boxes, np.empty((0, 4)), predicted, np.ones(len(predicted)), iou=0.5).person_found.sum())
