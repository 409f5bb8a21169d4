"""The folder or file being imported: its files, its images and the user's options."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import read_text
from pearl_ops.readers.lines import first_row
from pearl_ops.readers.paths import SPLIT_WORDS, NameIndex, is_image, is_video, split_of, walk
from pearl_ops.readers.records import ReadLog

ANNOTATION_FOLDER = re.compile(r"an+o(t.*)?|labels?(_\d+)?|gt(fine|coarse|bbox.*)?|eval|rap_annotation|v1\.0-\w+", re.I)
# Files by which tools name a dataset, and which stand for their folder.
DESCRIBES_ITS_FOLDER = re.compile(r"seqinfo\.ini|.*\.data", re.I)
SNIFF_BYTES = 16_384
SNIFF_FILES = 20


@dataclass
class Source:
    path: Path
    log: ReadLog = field(default_factory=ReadLog)
    images: Path | None = None
    """Where the images are, if not with the annotations."""
    class_id: int | list[int] | None = None
    """The values that mark people in masks."""
    ignore_id: int | list[int] | None = None
    min_pixels: int = 50
    class_names: dict[int, str] = field(default_factory=dict)
    """Given by the user, or filled in by the reader."""
    class_names_by_split: dict[str, dict[int, str]] = field(default_factory=dict)
    """Filled in by a reader whose splits each have their own list."""
    first_frame: int | None = None
    """The number that the files give to a video's first frame, where that is known."""
    frame_step: int = 1
    """How many frames of a video file lie between two frame numbers of its labels."""

    def __post_init__(self) -> None:
        for path in (self.path, self.images):
            if path and not path.exists():
                raise PearlOpsError(f"{path} does not exist; check the path.")
        if self.path.is_file() and DESCRIBES_ITS_FOLDER.fullmatch(self.path.name):
            self.path = self.path.parent

    @cached_property
    def root(self) -> Path:
        """The dataset's top folder: above ``annotations/`` when the user pointed inside it."""
        folder = self.path if self.path.is_dir() else self.path.parent
        for candidate in [folder, *folder.parents[:2]][::-1]:
            if ANNOTATION_FOLDER.fullmatch(candidate.name):
                return candidate.parent
        return folder

    @cached_property
    def files(self) -> list[Path]:
        return walk(self.path) if self.path.is_dir() else [self.path]

    @cached_property
    def nearby_files(self) -> list[Path]:
        return self.files if self.root == self.path else walk(self.root)

    @cached_property
    def image_files(self) -> list[Path]:
        return [path for path in (walk(self.images) if self.images else self.nearby_files) if is_image(path)]

    @cached_property
    def image_index(self) -> NameIndex:
        return NameIndex(self.image_files)

    @cached_property
    def images_by_folder(self) -> dict[Path, list[Path]]:
        folders = defaultdict(list)
        for path in self.image_files:
            folders[path.parent].append(path)
        return dict(folders)

    @cached_property
    def folder_index(self) -> NameIndex:
        return NameIndex(list(self.images_by_folder))

    @cached_property
    def video_files(self) -> list[Path]:
        return [path for path in (walk(self.images) if self.images else self.nearby_files) if is_video(path)]

    @cached_property
    def video_index(self) -> NameIndex:
        return NameIndex([path.with_suffix("") for path in self.video_files])

    @cached_property
    def padded_stems(self) -> dict[str, str]:
        """The stem 000012 under 12, which is what a spreadsheet makes of it."""
        stems = sorted((path.stem for path in self.image_files if path.stem.isdecimal()), key=len, reverse=True)
        return {str(int(stem)): stem for stem in stems}

    def named(self, pattern: str) -> list[Path]:
        """The files whose whole name matches a regular expression, in any letter case."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        return [path for path in self.files if matches(path.name)]

    def find_image(self, name: object, near: Path) -> Path | None:
        found = [self.image_files[position] for position in self.image_index.find(name, near)]
        if len(found) > 1:
            raise PearlOpsError(f"{name} could be any of {some(found)}; give the folder of images (images=)")
        return found[0] if found else None

    def require_image(self, name: object, near: Path) -> Path:
        if found := self.find_image(name, near):
            return found
        folder = self.images or self.root
        raise PearlOpsError(f"image {str(name)!r} is not under {folder}; add it or give its folder (images=)")

    def image_or_placeholder(self, name: object, near: Path) -> Path:
        """For formats that state the image's size, whose boxes are of use without it."""
        written = Path(str(name).replace("\\", "/"))
        return self.find_image(name, near) or (self.images or near.with_suffix("")) / (
            written if is_image(written) else f"{written}.jpg"
        )

    def split_of(self, path: Path, *, by_name: bool = False) -> str | None:
        """The split that a file's folders name and, for a file that lists many images, its own name."""
        below = path.relative_to(self.root).parts if path.is_relative_to(self.root) else path.parts[-2:]
        return split_of(below if by_name else below[:-1]) or SPLIT_WORDS.get(self.root.name.lower())

    def listed_splits(self) -> dict[str, str]:
        """Splits by image stem, from the ``ImageSets`` lists of VOC and KITTI."""
        splits: dict[str, str] = {}
        for split in ("test", "val", "train"):  # KITTI's test list repeats the stems of the other two
            for path in self.nearby_files:
                if path.name.lower() == f"{split}.txt" and path.parent.name.lower() in ("imagesets", "main"):
                    splits |= dict.fromkeys(read_text(path).split(), split)
        return splits


def sniff(path: Path) -> str:
    """A file's two ends, for recognising its format without reading it all."""
    with path.open("rb") as stream:
        head = stream.read(SNIFF_BYTES)
        stream.seek(max(path.stat().st_size - SNIFF_BYTES, len(head)))
        return (head + stream.read()).replace(b"\0", b"").decode("ascii", "ignore")


def first_fields(path: Path) -> list[str]:
    return first_row(sniff(path))


def in_folders_like(files: Iterable[Path], looks_right: Callable[[Path], bool]) -> list[Path]:
    """All files of the folders in which some file looks right, so that a damaged one is reported, not passed over."""
    by_folder = defaultdict(list)
    for path in files:
        by_folder[path.parent].append(path)
    chosen = []
    for paths in by_folder.values():
        filled = (path for path in paths if path.stat().st_size)
        if any(looks_right(path) for path, _ in zip(filled, range(SNIFF_FILES), strict=False)):
            chosen += paths
    return chosen
