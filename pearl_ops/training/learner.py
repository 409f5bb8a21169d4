"""The model under fine-tuning: which of its weights train, and a batch's loss."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from accelerate import Accelerator
from PIL import Image
from torch.nn.functional import normalize

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.tagging.scores import class_means
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.training.examples import loss_weights
from pearl_ops.training.losses import attribute_loss, contrastive_loss
from pearl_ops.training.settings import Settings
from pearl_ops.vision.backbone import create_backbone
from pearl_ops.vision.encoder import encode_texts
from pearl_ops.vision.loading import has_bfloat16


class Learner(torch.nn.Module):
    """It stays in evaluation mode: dropout and batch statistics would make a result depend on the processes."""

    def __init__(
        self, zero_shot: Tagger, counts: Mapping[str, np.ndarray], settings: Settings, accelerator: Accelerator
    ) -> None:
        super().__init__()
        self.zero_shot = zero_shot
        self.settings = settings
        self.accelerator = accelerator
        self.device = zero_shot.backbone.device
        self.backbone = create_backbone(zero_shot.backbone.name, self.device, "exact")
        self.model = self.backbone.model.requires_grad_(settings.train_text)
        self.model.logit_scale.requires_grad_(False)
        self.dimensions = {name: zero_shot.ontology.dimensions[name] for name in counts}
        self.regions = {name: zero_shot.region_of(dimension) for name, dimension in self.dimensions.items()}
        self.weights = {name: self._tensor(loss_weights(counts[name], settings.balance)) for name in counts}
        self.frozen_classes = {
            name: self._tensor(class_means(zero_shot.prompt_embeddings(item))) for name, item in self.dimensions.items()
        }
        if settings.depth == "full":
            self.backbone.tower.requires_grad_(True)
            for name, weights in self.model.named_parameters():
                weights.requires_grad_(weights.requires_grad or name.startswith("visual_projection"))
        else:
            self._add_adapters()

    def _add_adapters(self) -> None:
        """LoRA on the later half of the tower, so that the backward pass skips the earlier half."""
        from peft import LoraConfig, inject_adapter_in_model

        layers = dict(self.backbone.tower.named_modules())
        names = [name for name, layer in layers.items() if type(layer) is torch.nn.Linear]
        names = [name for name in names if "layers." in name or "blocks." in name]
        names = names or [name for name, layer in layers.items() if type(layer) is torch.nn.Conv2d]
        rank = self.settings.rank
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names[len(names) // 2 :])
        inject_adapter_in_model(config, self.backbone.tower)

    def trainable(self) -> dict[str, torch.nn.Parameter]:
        return {name: weights for name, weights in self.model.named_parameters() if weights.requires_grad}

    def forward(
        self, crops: Sequence[Image.Image], captions: Sequence[str], labels: Mapping[str, np.ndarray]
    ) -> torch.Tensor:
        """The loss of a whole batch, of whose ``crops`` this process has only its own share."""
        start = self.accelerator.process_index * len(crops)
        features = {name: self._gather(values) for name, values in self._image_features(crops).items()}
        texts = self._gather(self._text_features(captions[start : start + len(crops)]))
        scale = self.backbone.logit_scale
        loss = contrastive_loss(scale * features["whole"] @ texts.T, captions)
        if self.settings.attribute_loss:
            logits = {name: scale * features[self.regions[name]] @ means.T for name, means in self.classes().items()}
            targets = {name: torch.as_tensor(labels[name], device=self.device) for name in logits}
            loss = loss + attribute_loss(logits, targets, self.weights)
        if not loss.isfinite():
            raise PearlOpsError(
                f"The loss is not finite; train again with a learning_rate under {self.settings.rate:g}."
            )
        return loss

    def classes(self) -> dict[str, torch.Tensor]:
        """Each dimension's class embeddings, a row for each value."""
        if not self.settings.train_text:
            return self.frozen_classes
        means = {}
        for name, dimension in self.dimensions.items():
            prompts = self.zero_shot.prompts_of(dimension)
            blocks = self._text_features([text for texts in prompts for text in texts]).split(list(map(len, prompts)))
            means[name] = normalize(torch.stack([block.mean(dim=0) for block in blocks]), dim=-1)
        return means

    @torch.no_grad()
    def embed(self, crops: Sequence[Image.Image]) -> dict[str, np.ndarray]:
        return {name: values.cpu().numpy() for name, values in self._image_features(crops).items()}

    @torch.no_grad()
    def tower_weights(self) -> dict[str, np.ndarray]:
        """The image side's changed weights, with adapters merged in, so that loading them needs no peft."""
        if self.settings.depth == "full":
            weights = {name: values for name, values in self.trainable().items() if name.startswith("vis")}
        else:
            weights = {
                f"{name}.weight": layer.get_base_layer().weight + layer.get_delta_weight("default")
                for name, layer in self.model.named_modules()
                if hasattr(layer, "lora_A")
            }
        return {name: values.contiguous().cpu().numpy() for name, values in weights.items()}

    def _image_features(self, crops: Sequence[Image.Image]) -> dict[str, torch.Tensor]:
        with self._autocast():
            return self.backbone.region_features(crops, sorted({"whole", *self.regions.values()}))

    def _text_features(self, texts: Sequence[str]) -> torch.Tensor:
        if not self.settings.train_text:
            return self._tensor(encode_texts(texts, self.zero_shot.backbone))
        with self._autocast():
            return normalize(self.backbone.text_features(list(texts)).float(), dim=-1)

    def _gather(self, own: torch.Tensor) -> torch.Tensor:
        """Every process's rows. The gradient of our own is scaled up, because the processes' gradients are averaged."""
        count = self.accelerator.num_processes
        shares = list(self.accelerator.gather(own.detach()).chunk(count))
        shares[self.accelerator.process_index] = own.detach() + (own - own.detach()) * count
        return torch.cat(shares)

    def _autocast(self) -> torch.autocast:
        is_mixed = self.settings.mixed_precision and has_bfloat16(self.device)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=is_mixed)

    def _tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)
