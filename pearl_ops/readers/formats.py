"""The dataset formats, and the recognition of which one a folder holds."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.readers.attributes import celeba, market, matrices, peta, table
from pearl_ops.readers.records import Frame
from pearl_ops.readers.scenes import (
    bdd,
    citypersons,
    cityscapes,
    coco,
    kitti,
    masks,
    mot,
    nuimages,
    pennfudan,
    plain_images,
    voc,
    yolo,
)
from pearl_ops.readers.source import Source


class Format(NamedTuple):
    find: Callable[[Source], list[Path]]
    """The annotation files of this format in a source."""
    read: Callable[[Source, list[Path]], Iterator[Frame]]
    has_boxes: bool = True
    lists_withheld_images: bool = False
    """Whether a test split without labels is still written out, as images with no objects."""


# The first that finds files wins, so the specific layouts stand before the general ones.
FORMATS = {
    "citypersons": Format(citypersons.find, citypersons.read, lists_withheld_images=True),
    "nuimages": Format(nuimages.find, nuimages.read, lists_withheld_images=True),
    "cityscapes": Format(cityscapes.find, cityscapes.read),
    "railsem19": Format(masks.find_railsem, masks.read_railsem),
    "mot": Format(mot.find, mot.read, lists_withheld_images=True),
    "upar": Format(table.find_upar, table.read, has_boxes=False),
    "market1501": Format(market.find, market.read, has_boxes=False),
    "peta": Format(peta.find, peta.read, has_boxes=False),
    "pa100k": Format(matrices.find_pa100k, matrices.read_pa100k, has_boxes=False),
    "rap": Format(matrices.find_rap, matrices.read_rap, has_boxes=False),
    "celeba": Format(celeba.find, celeba.read, has_boxes=False),
    "pennfudan": Format(pennfudan.find, pennfudan.read),
    "voc": Format(voc.find, voc.read),
    "coco": Format(coco.find, coco.read, lists_withheld_images=True),
    "bdd100k": Format(bdd.find, bdd.read, lists_withheld_images=True),
    "kitti": Format(kitti.find, kitti.read),
    "yolo": Format(yolo.find, yolo.read),
    "pearl": Format(table.find_pearl, table.read_pearl, has_boxes=False),
    "table": Format(table.find, table.read, has_boxes=False),
    "carla": Format(masks.find_carla, masks.read_carla),
    "masks": Format(masks.find_semantic, masks.read_semantic),
    "images": Format(plain_images.find, plain_images.read, has_boxes=False),
}
ARCHIVE_SUFFIXES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
ALIASES = {"bdd": "bdd100k", "market": "market1501", "railsem": "railsem19", "csv": "table", "pascalvoc": "voc"}


def recognise(source: Source, format: str | None) -> tuple[str, list[Path]]:
    """The format's name and its annotation files."""
    if format is not None:
        name = "".join(filter(str.isalnum, format.lower()))
        name = ALIASES.get(name, name)
        check_choice("format", name, FORMATS)
        if files := FORMATS[name].find(source):
            return name, files
        raise PearlOpsError(f"{source.path} holds no {name} annotations; check the path, or leave the format out.")
    for name, candidate in FORMATS.items():
        if name != "images" and (files := candidate.find(source)):
            return name, files

    unknown = f"{source.path} holds no annotations in a layout that is known"
    if source.path.is_file() and source.path.suffix.lower() in ARCHIVE_SUFFIXES:
        raise PearlOpsError(f"{source.path} is an archive; unpack it, and give the folder.")
    images = plain_images.find(source)
    if not images or source.images or source.class_id is not None:
        raise PearlOpsError(f"{unknown}; give the top folder of a dataset in one of: {', '.join(FORMATS)}.")
    if others := plain_images.possible_labels(source):
        raise PearlOpsError(
            f"{unknown}, though {others[0].name} may hold some; convert them to one of {', '.join(FORMATS)}, "
            "or import only the images (format='images', --format images)."
        )
    return "images", images
