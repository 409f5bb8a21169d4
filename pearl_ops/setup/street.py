"""A drawn street for the demo. No miss is staged: the detector really struggles with some of its figures."""

import json
import random
from functools import partial
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter

SIZE_WH = (800, 400)
HORIZON = 150
SUPERSAMPLING = 2
PEOPLE_PER_IMAGE = 9
CLOTHES = [(25, 25, 28), (235, 235, 230), (200, 35, 35), (235, 205, 40), (35, 140, 60), (35, 70, 180), (120, 120, 125)]
SKIN = [(240, 200, 170), (205, 155, 115), (140, 95, 65), (90, 60, 45)]
HAIR = [(30, 22, 18), (95, 60, 30), (205, 170, 90)]
ONTOLOGY = {
    "name": "street",
    "extends": "pedestrian",
    "dimensions": {"poncho": {"values": ["yes", "no"], "min_height": 32}},
}
"""No label says who wears a poncho, so only the tagger can tell."""


def generate_street(folder: Path, *, images: int = 28, seed: int = 0) -> Path:
    """Write synthetic pictures and their boxes in COCO format. Files that are already right are left untouched."""
    rng = random.Random(seed)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    records = []
    annotations = []
    for number in range(1, images + 1):
        name = f"street_{seed}_{number:03d}.png"
        is_night = number % 4 == 0
        picture, people = _draw_scene(rng, is_night)
        if not (folder / "images" / name).exists():  # rewriting it would empty the embedding cache
            picture.save(folder / "images" / name)
        record = {"id": number, "file_name": name, "width": SIZE_WH[0], "height": SIZE_WH[1]}
        records.append(record | {"timeofday": "night" if is_night else "day", "synthetic": True})
        annotations += [person | {"image_id": number, "category_id": 1} for person in people]
    content = {"images": records, "annotations": annotations, "categories": [{"id": 1, "name": "person"}]}
    (folder / "instances.json").write_text(json.dumps(content), encoding="utf-8")
    return folder


def _draw_scene(rng: random.Random, is_night: bool) -> tuple[Image.Image, list[dict]]:
    width, height, horizon = (SUPERSAMPLING * value for value in (*SIZE_WH, HORIZON))
    picture = Image.new("RGB", (width, height), (175, 200, 225))
    draw = ImageDraw.Draw(picture)
    _draw_background(draw, rng, width, height, horizon)
    people = []
    slot = width / PEOPLE_PER_IMAGE
    for position in range(PEOPLE_PER_IMAGE):
        tall = SUPERSAMPLING * (rng.uniform(14, 30) if rng.random() < 0.1 else rng.uniform(50, 95))
        centre = slot * (position + rng.uniform(0.42, 0.58))
        top = horizon + 1.1 * tall * rng.uniform(0.6, 1)
        hidden = rng.uniform(0.5, 0.75) if rng.random() < 0.1 else 0.0
        _draw_person(draw, rng, centre, top, tall)
        if rng.random() < 0.3:
            _draw_poncho(draw, rng, centre, top, tall)
        if hidden:
            edge = top + (1 - hidden) * tall
            draw.rounded_rectangle(
                (centre - 0.26 * tall, edge, centre + 0.26 * tall, top + 1.02 * tall), 4, (60, 95, 60)
            )
        box = [round(value / SUPERSAMPLING, 1) for value in (centre - 0.19 * tall, top, 0.38 * tall, tall)]
        people.append({"bbox": box, "occluded": bool(hidden)})
    picture = picture.resize(SIZE_WH, Image.Resampling.LANCZOS).filter(ImageFilter.GaussianBlur(0.5))
    if is_night:
        picture = Image.blend(picture, Image.new("RGB", SIZE_WH, (5, 8, 25)), 0.72)
    ImageDraw.Draw(picture).text((6, SIZE_WH[1] - 16), "synthetic", fill=(255, 255, 255))
    return picture, people


def _draw_background(draw: ImageDraw.ImageDraw, rng: random.Random, width: int, height: int, horizon: int) -> None:
    left = 0
    while left < width:
        right = left + rng.randint(160, 300)
        roof = rng.randint(20, 150)
        draw.rectangle((left, roof, right, horizon), tuple(rng.randint(130, 190) - shade for shade in (0, 10, 20)))
        for x in range(left + 20, right - 35, 50):
            for y in range(roof + 20, horizon - 45, 55):
                draw.rectangle((x, y, x + 26, y + 32), (85, 105, 130))
        left = right + rng.randint(0, 20)
    draw.rectangle((0, horizon, width, height), (150, 148, 145))
    draw.rectangle((0, height - 70, width, height), (80, 80, 85))
    for x in range(20, width, 160):
        draw.rectangle((x, height - 32, x + 80, height - 24), (225, 225, 220))


def _draw_poncho(draw: ImageDraw.ImageDraw, rng: random.Random, centre: float, top: float, tall: float) -> None:
    at = partial(_on_figure, centre, top, tall)
    color = rng.choice(CLOTHES[2:6])
    draw.polygon(at((-0.06, 0.12), (0.06, 0.12), (0.16, 0.2), (0.23, 0.75), (-0.23, 0.75), (-0.16, 0.2)), color)
    draw.ellipse(at((-0.07, -0.01), (0.07, 0.17)), color)


def _on_figure(centre: float, top: float, tall: float, *points: tuple[float, float]) -> list[tuple[float, float]]:
    """From fractions of a figure's height, measured from the top of its head, to pixels."""
    return [(centre + x * tall, top + y * tall) for x, y in points]


def _draw_person(draw: ImageDraw.ImageDraw, rng: random.Random, centre: float, top: float, tall: float) -> None:
    at = partial(_on_figure, centre, top, tall)
    shirt = rng.choice(CLOTHES)
    trousers = rng.choice(CLOTHES[::5] + CLOTHES[5:])
    skin = rng.choice(SKIN)
    hair = rng.choice(HAIR)
    stride = rng.uniform(0.06, 0.14)
    for side in (-1, 1):
        draw.line(
            at((side * 0.05, 0.5), (side * stride * 0.8, 0.75), (side * stride, 0.97)),
            trousers,
            round(0.085 * tall),
            "curve",
        )
        draw.ellipse(at((side * stride - 0.05, 0.955), (side * stride + 0.05, 1)), CLOTHES[0])
        draw.line(
            at((side * 0.11, 0.19), (side * 0.15, 0.35), (side * 0.16, 0.48)), shirt, round(0.058 * tall), "curve"
        )
        draw.ellipse(at((side * 0.16 - 0.027, 0.47), (side * 0.16 + 0.027, 0.535)), skin)
    draw.rectangle(at((-0.025, 0.12), (0.025, 0.18)), skin)
    draw.polygon(at((-0.125, 0.175), (0.125, 0.175), (0.098, 0.53), (-0.098, 0.53)), shirt)
    draw.ellipse(at((-0.058, 0), (0.058, 0.11)), hair)
    draw.ellipse(at((-0.05, 0.035), (0.05, 0.145)), skin)
