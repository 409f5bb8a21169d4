"""Run a Hugging Face object detector on one picture."""

from typing import NamedTuple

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


class Prediction(NamedTuple):
    label: str
    relative_xywh: list[float]
    confidence: float


class Detector:
    """A detector in float32 with its own preprocessing, so that its misses are its own and not ours."""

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
    def labels(self) -> list[str]:
        return list(self._model.config.id2label.values())

    def predict(self, image: Image.Image, *, min_confidence: float) -> list[Prediction]:
        return self._predict(image, min_confidence, self.undoes_padding)

    @torch.inference_mode()
    def _predict(self, image: Image.Image, min_confidence: float, undo_padding: bool) -> list[Prediction]:
        # One picture a pass: padding pictures to a common size changes what DETR finds.
        try:
            inputs = self._processor(images=image, return_tensors="pt").to(self.device)
        except ValueError as error:
            raise PearlOpsError(
                f"Model {self.name!r} cannot prepare a picture of {image.width}×{image.height} ({one_line(error)}); "
                "check size and pad_size in its preprocessor_config.json."
            ) from error
        outputs = self._model(**inputs)
        if outputs.logits.isnan().any() or not outputs.pred_boxes.isfinite().all():
            raise PearlOpsError(f"Model {self.name!r} gives numbers that are not finite; download or train it again.")

        (found,) = self._processor.post_process_object_detection(outputs, threshold=min_confidence)
        corners = found["boxes"]
        if undo_padding:
            # The picture fills the top left of the padded input.
            padded_height, padded_width = inputs["pixel_values"].shape[-2:]
            height, width = self._processor(images=image, do_pad=False, return_tensors="pt")["pixel_values"].shape[-2:]
            corners = corners * corners.new_tensor([padded_width / width, padded_height / height] * 2)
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
            as_given = self._predict(picture, PROBE_CONFIDENCE, undo_padding=False)
            rescaled = self._predict(picture, PROBE_CONFIDENCE, undo_padding=True)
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
