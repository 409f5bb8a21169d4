"""CLIP and SigLIP models through Hugging Face transformers."""

import torch
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModel, AutoTokenizer

from pearl_ops.errors import PearlOpsError
from pearl_ops.vision.backbone import Backbone
from pearl_ops.vision.loading import hub_revision, loading, require_all_weights


class TransformersBackbone(Backbone):
    def __init__(self, name: str, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__(name, device, dtype)
        with loading(name, "the hub name or folder of a CLIP or SigLIP model"):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.model_type not in ("clip", "siglip"):
                raise PearlOpsError(
                    f"Model {name!r} is of type {config.model_type}; give a fixed-resolution CLIP or SigLIP model."
                )
            model, info = AutoModel.from_pretrained(name, dtype=dtype, output_loading_info=True)
            require_all_weights(name, info)
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
            self.revision = hub_revision(name)
        self.model = model.to(device).eval()
        self.input_side = config.vision_config.image_size
        self.mean_rgb, self.std_rgb = tuple(processor.image_mean), tuple(processor.image_std)
        self.resample = Image.Resampling(int(processor.resample))
        self.logit_scale = model.logit_scale.detach().float().exp().item()
        self.pools_regions = config.model_type == "siglip"

    def text_features(self, texts: list[str]) -> torch.Tensor:
        # SigLIP was trained on lower-case text, padded to full length and unmasked. CLIP is indifferent to all three.
        tokens = self._tokenizer(
            [text.lower() for text in texts],
            padding="max_length" if self.pools_regions else True,
            max_length=self.model.config.text_config.max_position_embeddings,
            truncation=True,
            return_tensors="pt",
        )
        return self.model.get_text_features(input_ids=tokens["input_ids"].to(self.device)).pooler_output

    def image_features(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model.get_image_features(pixel_values=pixels).pooler_output

    def patch_tokens(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model.vision_model(pixel_values=pixels).last_hidden_state

    def pool(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model.vision_model.head(tokens)
