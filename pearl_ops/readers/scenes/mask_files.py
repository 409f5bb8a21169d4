"""Which files are masks, and what their folders and names say: the image, the split, the video and the frame."""

import re
from pathlib import Path

from pearl_ops.readers.paths import SPLIT_WORDS, NameIndex, is_image, split_of, walk
from pearl_ops.readers.records import Scalar
from pearl_ops.readers.source import Source

MASK_FOLDER = re.compile(r"mask|label|seg|semantic|annot|uint8|^gt", re.IGNORECASE)
INSTANCE_FOLDER = re.compile("instance", re.IGNORECASE)
IMAGE_FOLDER = re.compile(r"(jpeg|png)?images?|imgs?|rgb|photos|jpgs|frames", re.IGNORECASE)
MASK_ENDING = re.compile(r"([_-](mask|labels?|seg|semantic|gt|gtFine|instance|label(Train)?Ids|train_?id))+$", re.I)
IMAGE_ENDINGS = ("_rgb", "", "_leftImg8bit", "_image", "_img")
PREVIEW = re.compile(r"(^|[_-])(colou?r|colormap|colormaps|vis|preview)s?$", re.IGNORECASE)
NUMBERED_FRAME = re.compile(r"(?:(.*?)[_-])??(?:frame[_-]?)?(\d+)", re.IGNORECASE)


def find_masks(source: Source, words: re.Pattern) -> list[Path]:
    """The PNG files that have one of the words in a folder's name, or at the end of their own."""
    masks = []
    for path in source.named(r".*\.png"):
        names = [*path.relative_to(source.root).parts[:-1], path.stem.split("_")[-1]]
        if any(map(words.search, names)) and not _is_a_given_image(path, source):
            masks.append(path)
    without_previews = [path for path in masks if not (PREVIEW.search(path.stem) or PREVIEW.search(path.parent.name))]
    return without_previews or masks


def find_in_own_folder(source: Source) -> list[Path]:
    """Where the user gives the masks' own folder, it may have any name."""
    if source.class_id is None or not (source.images or _is_folder_of_masks(source.path)):
        return []
    return [path for path in source.named(r".*\.png") if not _is_a_given_image(path, source)]


def _is_folder_of_masks(folder: Path) -> bool:
    return bool(MASK_FOLDER.search(folder.name) or INSTANCE_FOLDER.search(folder.name))


def _is_a_given_image(path: Path, source: Source) -> bool:
    if source.images is None or source.path.is_relative_to(source.images):
        return False
    return path.is_relative_to(source.images)


def set_images_apart(source: Source, masks: list[Path]) -> None:
    """Make the source find only photos, also in the folders beside that of the masks."""
    known = set(masks)
    photos = [path for path in source.image_files if path not in known]
    if not photos and source.images is None and _is_folder_of_masks(source.path):
        beside = [path for path in sorted(source.path.parent.iterdir()) if IMAGE_FOLDER.fullmatch(path.name)]
        photos = [path for folder in beside for path in walk(folder) if is_image(path)]
    source.image_files = photos
    source.image_index = NameIndex(photos)


def image_of(mask: Path, video: object, source: Source) -> Path:
    stem = MASK_ENDING.sub("", mask.stem)
    folder = f"{video}/" if video in mask.parts else ""
    for ending in IMAGE_ENDINGS:
        if image := source.find_image(folder + stem + ending, mask):
            return image
    return source.image_or_placeholder(folder + stem, mask)


def split_of_mask(mask: Path, source: Source) -> str | None:
    return source.split_of(mask) or split_of([mask.stem])


def videos_of(masks: list[Path], source: Source) -> dict[Path, dict[str, Scalar]]:
    """Each mask's video and frame, where the folders, or else the names, sort the masks into several videos."""
    numbered = {mask: NUMBERED_FRAME.fullmatch(MASK_ENDING.sub("", mask.stem)) for mask in masks}
    by_folder = {mask: _video_folder(mask, source) for mask in masks}
    by_name = {mask: _video_prefix(match[1] or "") if match else "" for mask, match in numbered.items()}
    if len(set(by_folder.values())) > 1:
        videos = by_folder
    elif 1 < len(set(by_name.values())) < len(masks):
        videos = by_name
    else:
        return {}
    attributes: dict[Path, dict[str, Scalar]] = {mask: {"video": video} for mask, video in videos.items() if video}
    for mask, own in attributes.items():
        if match := numbered[mask]:
            own["frame"] = int(match[2])
    return attributes


def _video_folder(mask: Path, source: Source) -> str:
    """The folders that say neither that it is a mask, nor its split."""
    folders = mask.relative_to(source.root).parts[:-1]
    plain = [name for name in folders if not _is_split(name)]
    kinds = [name for name in plain if _is_folder_of_masks(Path(name))]
    if kinds:
        plain.remove(min(kinds, key=len))
    return "/".join(plain)


def _is_split(name: str) -> bool:
    return re.sub(r"\d{4}$", "", name.lower()) in SPLIT_WORDS


def _video_prefix(prefix: str) -> str:
    return "" if _is_split(prefix) else prefix
