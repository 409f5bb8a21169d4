"""Any open_clip architecture, from published weights or a local checkpoint."""

from collections.abc import Sequence
from typing import Any

import open_clip
import torch
from PIL import Image

from pearl_ops.core.errors import warn
from pearl_ops.vision.cache import make_key
from pearl_ops.vision.interface import Backbone
from pearl_ops.vision.loading import loading, weights_digest
from pearl_ops.vision.open_clip_loading import create_model


class OpenClipBackbone(Backbone):
    def __init__(self, name: str, device: torch.device, precision: str) -> None:
        super().__init__(name, device, precision)
        with loading(name, "a hub name, ARCHITECTURE:WEIGHTS such as ViT-B-32:openai, or a CLIP state dict"):
            model, architecture, self.caveat = create_model(name)
            self._tokenizer = open_clip.get_tokenizer(architecture)
        if self.caveat:
            warn(self.caveat)
        self.revision = f"{architecture.partition(':')[0]}@{weights_digest(model)}"
        self._layers = make_key(str(model)).hex()
        self.model = model.to(device, self.dtype).eval()
        self.tower = model.visual
        settings = open_clip.get_model_preprocess_cfg(model)
        self.input_side = settings["size"] if isinstance(settings["size"], int) else settings["size"][0]
        self.mean_rgb = tuple(settings["mean"])
        self.std_rgb = tuple(settings["std"])
        self.resample = Image.Resampling[settings["interpolation"].upper()]
        trunk: Any = getattr(model.visual, "trunk", None)
        self.pools_regions = getattr(trunk, "attn_pool", None) is not None and not trunk.num_prefix_tokens

    @property
    def identity(self) -> str:
        # The revision covers only the weights. The layers' description names the activation too.
        return f"{super().identity}|{self.std_rgb}|{self._layers}"

    def fits(self, text: str) -> bool:
        # These tokenizers cut a long text silently. With one place more, a text that fits ends in padding.
        length = self._tokenizer.context_length + 1
        return bool(self._tokenizer([text, ""], context_length=length)[:, -1].diff() == 0)

    def text_features(self, texts: list[str]) -> torch.Tensor:
        tokens = self._tokenizer(texts).to(self.device)
        if self._ignores_padding():
            return self._without_padding(tokens)
        return self.model.encode_text(tokens)

    def _ignores_padding(self) -> bool:
        """As in OpenAI's models: each token sees only earlier ones, and the end-of-text token gives the embedding."""
        model = self.model
        is_causal = type(model) is open_clip.CLIP and model.attn_mask is not None
        return is_causal and model.text_pool_type == "argmax" and isinstance(model.text_projection, torch.Tensor)

    def _without_padding(self, tokens: torch.Tensor) -> torch.Tensor:
        """``encode_text`` up to the longest text's end. A prompt fills about a sixth of the 77 places."""
        model = self.model
        ends = tokens.argmax(dim=-1)
        length = int(ends.max()) + 1
        embedded = model.token_embedding(tokens[:, :length]) + model.positional_embedding[:length]
        states = model.transformer(embedded, attn_mask=model.attn_mask[:length, :length])
        return model.ln_final(states[torch.arange(len(tokens)), ends]) @ model.text_projection

    def image_features(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        return self.model.encode_image(self.pixels(crops))

    def patch_tokens(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        return self.model.visual.trunk.forward_features(self.pixels(crops))

    def pool(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model.visual.head(self.model.visual.trunk.forward_head(tokens))
