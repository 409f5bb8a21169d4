"""The dataset formats, and the recognition of which one a folder holds."""

from pathlib import Path

from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.readers import attributes, scenes
from pearl_ops.readers.declarations import Format, find_declared
from pearl_ops.readers.scenes import plain_images, plain_videos
from pearl_ops.readers.source import Source

FORMATS = find_declared(Format, scenes, attributes)
UNLABELLED_FORMATS = ("images", "videos")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
ALIASES = {alias: name for name, format in FORMATS.items() for alias in format.aliases}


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
        if name not in UNLABELLED_FORMATS and (files := candidate.find(source)):
            return name, files

    unknown = f"{source.path} holds no annotations in a layout that is known"
    if source.path.is_file() and source.path.suffix.lower() in ARCHIVE_SUFFIXES:
        raise PearlOpsError(f"{source.path} is an archive; unpack it, and give the folder.")
    images = plain_images.find(source)
    videos = plain_videos.find(source)
    name = "images" if images else "videos"
    if not (images or videos) or source.images or source.class_id is not None:
        raise PearlOpsError(f"{unknown}; give the top folder of a dataset in one of: {', '.join(FORMATS)}.")
    if others := plain_images.possible_labels(source):
        raise PearlOpsError(
            f"{unknown}, though {others[0].name} may hold some; convert them to one of {', '.join(FORMATS)}, "
            f"or import only the {name} (format={name!r})."
        )
    if images and videos:
        source.log.notes.append(f"{len(videos):,} videos were left out; import them on their own (format='videos').")
    return name, images or videos
