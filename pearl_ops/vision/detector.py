"""Run a Hugging Face object detector on one picture."""

from typing import NamedTuple

import torch
from PIL import Image

from pearl_ops.vision.loading import at_home, choose_device, hub_revision, loading, require_all_weights


class Prediction(NamedTuple):
    label: str
    relative_xywh: list[float]
    confidence: float


class Detector:
    """A detector in float32 with its own preprocessing, so that its misses are its own and not ours."""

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

    @property
    def labels(self) -> list[str]:
        return list(self._model.config.id2label.values())

    @torch.inference_mode()
    def predict(self, image: Image.Image, *, min_confidence: float) -> list[Prediction]:
        # One picture a pass: padding pictures to a common size changes what DETR finds.
        outputs = self._model(**self._processor(images=image, return_tensors="pt").to(self.device))
        (found,) = self._processor.post_process_object_detection(outputs, threshold=min_confidence)
        return [
            Prediction(self._model.config.id2label[label], [x1, y1, x2 - x1, y2 - y1], score)
            for label, (x1, y1, x2, y2), score in zip(
                found["labels"].tolist(), found["boxes"].tolist(), found["scores"].tolist(), strict=True
            )
        ]
