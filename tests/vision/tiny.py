"""A SigLIP with random weights that is small enough to train in a test."""

import string

import torch
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast, SiglipConfig, SiglipImageProcessor, SiglipModel


def save_tiny_model(folder, vision=None):
    """With ``vision={}``, its image tower has the default model's size."""
    torch.manual_seed(0)
    tower = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    text = {"vocab_size": 128, "max_position_embeddings": 64, "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    vision = tower | {"image_size": 96} if vision is None else vision
    model = SiglipModel(SiglipConfig(text_config=tower | text, vision_config=vision))
    model.logit_scale.data.fill_(3)
    letters = Tokenizer(models.BPE({letter: at for at, letter in enumerate("\0" + string.printable)}, []))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=letters, pad_token="\0")
    for part in (model, tokenizer, SiglipImageProcessor(size={"height": 96, "width": 96})):
        part.save_pretrained(folder)
    return str(folder)
