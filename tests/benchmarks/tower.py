"""Tagging against the same model in stock float32. It needs no FiftyOne, and with --random-weights no network."""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel

from pearl_ops.core.defaults import TAGGER
from pearl_ops.core.regions import BODY_REGIONS
from pearl_ops.vision.backbone import load_backbone
from pearl_ops.vision.cached_padding import reference_crops
from pearl_ops.vision.crops import pad_to_square
from pearl_ops.vision.encoder import CropSource, encode_sources
from tests.vision.tiny import save_tiny_model

ASPECT_RATIO = 0.41
"""Of a walking person's box, as CityPersons fixes it."""
STOCK_FLOPS = 35e9
"""For one crop through ViT-B/16 at 224 px."""


def seconds(work, repeats=1, clock=time.perf_counter):
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


def street_frames(folder, count):
    """JPEG files of 1280 × 720, and the boxes of the people in them."""
    frame, sources = Image.new("RGB", (1280, 720), "gray"), []
    for position, crop in enumerate(reference_crops(ASPECT_RATIO)):
        frame.paste(crop, (150 * position, 300))
    for number in range(count):
        frame.save(path := Path(folder, f"{number}.jpg"))
        sources += [CropSource(str(path), (150 * at / 1280, 300 / 720, 52 / 1280, 128 / 720)) for at in range(8)]
    return sources


@torch.inference_mode()
def stock_embeddings(model, crops):
    squares = np.stack([np.asarray(pad_to_square(crop, 224, Image.Resampling.BILINEAR)) for crop in crops])
    pixels = torch.from_numpy(squares).to(model.device).permute(0, 3, 1, 2) / 127.5 - 1
    return model.get_image_features(pixel_values=pixels).pooler_output.cpu().numpy()


def rates(stock, backbone, crops, clock):
    """The best of three each, in turns, so that a busy moment does not fall on one side."""
    sides = (lambda: stock_embeddings(stock, crops)), (lambda: backbone.encode_crops(crops, list(BODY_REGIONS)))
    return len(crops) / np.min([[seconds(side, clock=clock) for side in sides] for _ in range(3)], axis=0)


def main(folder, model=TAGGER, peak_tflops=None, clock=time.perf_counter):
    os.environ["PEARL_OPS_CACHE"] = str(Path(folder, "cache"))
    backbone = load_backbone(model)
    batch_size = 32 if backbone.device.type == "cpu" else 256
    stock = AutoModel.from_pretrained(model).to(backbone.device, torch.float32)
    for aspect_ratio in (0.5, ASPECT_RATIO):
        baseline, rate = rates(stock, backbone, reference_crops(aspect_ratio) * (batch_size // 8), clock)
        setting = f"{backbone.device} in {backbone.precision}, width {aspect_ratio} of height"
        print(f"tagging, {setting}: {rate / baseline:.1f}× ({rate:.1f} crops/s)", flush=True)
    if peak_tflops:
        print(f"the stock model's work at that rate: {rate * STOCK_FLOPS / peak_tflops / 1e12:.0%} of the card's peak")
    if backbone.device.type != "cpu":
        sources = street_frames(folder, 1024)
        taken = seconds(lambda: encode_sources(sources, backbone, list(BODY_REGIONS), batch_size=batch_size))
        print(f"from JPEG files: {len(sources) / taken:.0f} crops/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument("--peak-tflops", type=float, help="the card's dense float16 peak, from its data sheet")
    parser.add_argument("--one-thread", action="store_true", help="and count processor time: for a busy machine")
    options = parser.parse_args()
    if options.one_thread:
        torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        name = save_tiny_model(Path(scratch, "model"), vision={}) if options.random_weights else TAGGER
        main(scratch, name, options.peak_tflops, time.process_time if options.one_thread else time.perf_counter)
