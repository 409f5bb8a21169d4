"""Match the image names in annotation files to files, and read splits off paths."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from pearl_ops.core.files import plain_text
from pearl_ops.core.images import IMAGE_SUFFIXES
from pearl_ops.core.video import VIDEO_SUFFIXES

SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def walk(folder: Path) -> list[Path]:
    """Every file below a folder, in order, through links, without hidden files and archive leftovers."""
    files = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))]
    return files


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def distinct_names(names: Mapping[Path, str]) -> dict[Path, str]:
    """A name that several files give is told apart by their folders, as in ``set01/video_0001``."""
    namesakes = defaultdict(list)
    for path, name in names.items():
        namesakes[name].append(path)
    distinct = dict(names)
    for name, paths in namesakes.items():
        if len(paths) == 1:
            continue
        top = os.path.commonpath([path.parent for path in paths])
        has_own_folders = len({path.parent for path in paths}) == len(paths)
        for path in paths:
            distinct[path] = (path.parent.relative_to(top) / (name if has_own_folders else path.name)).as_posix()
    return distinct


def name_parts(name: object) -> list[str]:
    """A path's folders and stem, whatever its separators, letter case, blanks, accent encoding and image suffix."""
    *folders, last = re.split(r"[\\/]+", plain_text(str(name)).casefold())
    while (suffix := last[last.rfind(".") :]) in IMAGE_SUFFIXES:  # Market-1501 has names that end in .jpg.jpg
        last = last.removesuffix(suffix)
    return [*folders, last]


def shared_length(first: Iterable[str], second: Iterable[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, first, second))))


class NameIndex:
    """Finds paths by a name that may lack folders or a suffix, or come from another machine."""

    def __init__(self, paths: Sequence[object]) -> None:
        self._paths = paths
        self._by_stem: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for position, path in enumerate(paths):
            parts = name_parts(path)
            self._by_stem[parts[-1]].append((position, parts))

    def find(self, name: object, near: Path | None = None) -> list[int]:
        """The positions of the best matches: most shared folders at the end, then closest to ``near``."""
        wanted = name_parts(name)
        candidates = self._by_stem.get(wanted[-1], [])
        if len(candidates) < 2:
            return [position for position, _ in candidates]
        nearby = name_parts(near) if near else []

        def fit(position: int, parts: list[str]) -> tuple[int, ...]:
            path = str(self._paths[position])
            return (
                shared_length(reversed(parts), reversed(wanted)),
                shared_length(parts, nearby),
                len(set(parts) & set(nearby)),
                near is not None and split_of(parts[:-1]) == split_of(nearby),
                -bool(re.search(r"seg|mask|depth|image_3|prev|label", parts[-2] if len(parts) > 1 else "")),
                path.endswith(re.split(r"[\\/]", str(name))[-1]),
            )

        fits = {position: fit(position, parts) for position, parts in candidates}
        return [position for position, value in fits.items() if value == max(fits.values())]


def split_of(names: Sequence[str]) -> str | None:
    """The split that the innermost of some folder or file names speaks of, as in ``instances_val2017``."""
    for name in reversed(names):
        splits = {SPLIT_WORDS[word] for word in re.findall("[a-z]+", name.lower()) if word in SPLIT_WORDS}
        if len(splits) == 1:
            return splits.pop()
    return None
