"""A folder of videos without labels."""

from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.video import frame_path
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.paths import distinct_names, is_video
from pearl_ops.readers.records import Frame
from pearl_ops.readers.source import Source
from pearl_ops.readers.video_files import read_video_file


def find(source: Source) -> list[Path]:
    return [path for path in source.files if is_video(path)]


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    """A video's first frame stands for it."""
    for path, name in distinct_names({path: path.stem for path in files}).items():
        with source.log.record(path):
            frame = Frame(Path(frame_path(path, 1)), str(path), split=source.split_of(path))
            frame.attributes = {"video": name, "frame": 1}
            frame.video_file = read_video_file(path)
            yield frame


FORMAT = Format("videos", find, read, order=230, has_boxes=False)
