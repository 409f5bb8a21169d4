"""Write the default model's real weights in open_clip's layout, since no open_clip weights download everywhere."""

import json
import re
import shutil
from pathlib import Path

import open_clip
import torch
from safetensors.torch import load_file, save_file
from transformers.utils import cached_file

from pearl_ops.core.defaults import TAGGER

VISION, TEXT = "visual.trunk.", "text."
RENAMES = [
    (r"vision_model\.embeddings\.patch_embedding", VISION + "patch_embed.proj"),
    (r"vision_model\.embeddings\.position_embedding\.weight", VISION + "pos_embed"),
    (r"vision_model\.post_layernorm", VISION + "norm"),
    (r"vision_model\.encoder\.layers\.(\d+)\.layer_norm", VISION + r"blocks.\1.norm"),
    (r"vision_model\.encoder\.layers\.(\d+)\.self_attn\.out_proj", VISION + r"blocks.\1.attn.proj"),
    (r"vision_model\.encoder\.layers\.(\d+)\.self_attn\.qkv", VISION + r"blocks.\1.attn.qkv"),
    (r"vision_model\.encoder\.layers", VISION + "blocks"),
    (r"vision_model\.head\.probe", VISION + "attn_pool.latent"),
    (r"vision_model\.head\.attention\.out_proj", VISION + "attn_pool.proj"),
    (r"vision_model\.head\.layernorm", VISION + "attn_pool.norm"),
    (r"vision_model\.head", VISION + "attn_pool"),
    (r"text_model\.embeddings\.position_embedding\.weight", TEXT + "positional_embedding"),
    (r"text_model\.embeddings\.", TEXT),
    (r"text_model\.final_layer_norm", TEXT + "ln_final"),
    (r"text_model\.head", TEXT + "text_projection"),
    (r"text_model\.encoder\.layers", TEXT + "transformer.resblocks"),
    (r"(resblocks\.\d+)\.layer_norm", r"\1.ln_"),
    (r"(resblocks\.\d+)\.self_attn\.qkv\.", r"\1.attn.in_proj_"),
    (r"(resblocks\.\d+)\.self_attn", r"\1.attn"),
    (r"(resblocks\.\d+)\.mlp\.fc1", r"\1.mlp.c_fc"),
    (r"(resblocks\.\d+)\.mlp\.fc2", r"\1.mlp.c_proj"),
]


def convert_default_model(folder):
    weights = load_file(cached_file(TAGGER, "model.safetensors"))
    for name in [name for name in weights if ".q_proj." in name]:
        weights[name.replace("q_proj", "qkv")] = torch.cat(
            [weights.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        )
    for kind in ("weight", "bias"):
        joined = weights.pop(f"vision_model.head.attention.in_proj_{kind}")
        weights[f"vision_model.head.q.{kind}"], weights[f"vision_model.head.kv.{kind}"] = (
            part.clone() for part in joined.split([768, 1536])
        )
    converted = {}
    for name, tensor in weights.items():
        for pattern, replacement in RENAMES:
            name = re.sub(pattern, replacement, name)
        converted[name] = tensor[None] if name.endswith("pos_embed") else tensor
    save_file(converted, folder / "open_clip_model.safetensors")

    architecture = open_clip.get_model_config("ViT-B-16-SigLIP2")
    # timm's default is the exact GELU, and the model was trained with the tanh form.
    architecture["vision_cfg"]["timm_model_kwargs"] = {"act_layer": "gelu_tanh"}
    preprocessing = {"mean": [0.5] * 3, "std": [0.5] * 3, "interpolation": "bilinear", "resize_mode": "squash"}
    (folder / "open_clip_config.json").write_text(
        json.dumps({"model_cfg": architecture, "preprocess_cfg": preprocessing})
    )
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(Path(cached_file(TAGGER, name)), folder)
    return folder
