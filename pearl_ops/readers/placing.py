"""Put labelled frames on the frames of video files, where they have no images."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.video import Video, frame_path, probe
from pearl_ops.readers.records import Clip, Frame, ReadLog
from pearl_ops.readers.repeats import without_repeated_images
from pearl_ops.readers.source import Source
from pearl_ops.readers.video_files import find_videos, given_video, only_video, read_video_file

SAME_SHAPE = 0.01
MOST_OUTSIDE = 0.1
SAME_RATE = 0.02
MOST_DRIFT_SECONDS = 0.05
"""Between a label's time and its frame's. Over 40 s, 29.97 frames a second fall 0.04 s behind 30."""
SPARE_SAMPLES = 2
"""Tools that take frames from a video at a lower rate can write this many more than its length gives."""


def place_on_videos(frames: list[Frame], source: Source) -> list[Frame]:
    """The same frames if they have images, or no videos. An unlabelled video is its first frame alone."""
    clips: dict[Clip, list[Frame]] = defaultdict(list)
    for frame in frames:
        if frame.clip is None:
            return frames
        clips[frame.clip].append(frame)
    given = given_video(source)
    found = {clip: [given] if given and len(clips) == 1 else find_videos(source, clip) for clip in clips}
    if not any(found[clip] and not any(frame.path.exists() for frame in clips[clip]) for clip in clips):
        return frames

    placed = []
    steps = {}
    for clip, own_frames in clips.items():
        with source.log.record(clip.origin):
            path = only_video(found[clip], clip)
            step = _step(clip, own_frames, path)
            placed += _place(clip, own_frames, path, step, source.log)
            steps[step] = path
    if not placed:
        raise PearlOpsError(source.log.skipped[0])
    _record_numbering(list(clips), steps, source)
    return without_repeated_images(placed, source.log)


def _record_numbering(clips: list[Clip], steps: dict[int, Path], source: Source) -> None:
    if len(steps) > 1:
        raise PearlOpsError(
            f"The videos {some(steps.values())} have different frame rates, so their labels are {some(steps)} frames "
            "apart; import them separately, or convert them to one rate."
        )
    (source.frame_step,) = steps
    source.first_frame = 0 if any(clip.first == 0 for clip in clips) else None
    if source.frame_step > 1:
        source.log.notes.append(
            f"The labels were put on the frames 1, {1 + source.frame_step}, {1 + 2 * source.frame_step} and so on. "
            "The frames between them are left out of rates."
        )


def _position(frame: Frame, clip: Clip) -> int:
    position = int(frame.attributes["frame"]) - clip.first
    if position < 0:
        raise PearlOpsError(f"it has a frame {frame.attributes['frame']}, before the first; count from {clip.first}")
    return position


def _step(clip: Clip, frames: list[Frame], path: Path) -> int:
    """How many frames of the video lie between two of the labels' numbers."""
    video = probe(path)
    count = max(_position(frame, clip) for frame in frames) + 1
    if not (clip.is_sampled and clip.rate and video.frame_rate) or count == video.frames:
        return 1
    step = max(round(video.frame_rate / clip.rate), 1)
    drifts = [abs(second - position / clip.rate) for position, second in enumerate(video.seconds[::step][:count])]
    if max(drifts) > MOST_DRIFT_SECONDS:
        raise PearlOpsError(
            f"its labels are {clip.rate:g} a second, which fall on no regular frames of {path}, whose frame rate "
            f"varies or is no multiple of that ({video.frame_rate:.2f} on average); convert it to a constant 30 a "
            "second, or give the labelled images (images=)"
        )
    return step


def _place(clip: Clip, frames: list[Frame], path: Path, step: int, log: ReadLog) -> list[Frame]:
    file = read_video_file(path)
    video = probe(path)
    by_number = {_position(frame, clip) * step + 1: frame for frame in frames}
    _check_length(clip, max(by_number), path, video, step)
    size_wh = _drawn_on(clip, path, video)
    if clip.size_wh is None:
        _check_boxes_fit(frames, path, size_wh)
    _note_timing(clip, path, video, log)

    model = frames[0]
    if not any(frame.is_labelled for frame in frames):
        by_number = {1: model}
    elif clip.is_dense:
        for number in range(1, video.frames + 1):
            if number not in by_number:
                by_number[number] = replace(model, boxes=[], attributes=dict(model.attributes))
    placed = []
    for number, frame in sorted(by_number.items()):
        if number > video.frames:
            log.counts["labelled frames fall just after their video's end, and were left out."] += 1
            continue
        frame.path = Path(frame_path(path, number))
        frame.size_wh = size_wh
        frame.attributes["frame"] = number
        frame.video_file = file
        placed.append(frame)
    return placed


def _check_length(clip: Clip, last: int, path: Path, video: Video, step: int) -> None:
    remedy = "it may be cut short, or converted to another frame rate; give the video that was labelled"
    if clip.length and clip.length != video.frames:
        raise PearlOpsError(f"the labels are for {clip.length:,} frames, but {path} has {video.frames:,}: {remedy}")
    spare = SPARE_SAMPLES * step if step > 1 else 0
    if last > video.frames + spare:
        raise PearlOpsError(f"the labels need {last:,} frames, but {path} has {video.frames:,}: {remedy}")


def _drawn_on(clip: Clip, path: Path, video: Video) -> tuple[int, int]:
    """The size that the boxes' pixels refer to."""
    if clip.size_wh is None:
        return video.size_wh
    width, height = video.size_wh
    stated_width, stated_height = clip.size_wh
    if (width, height) == (stated_width + stated_width % 2, stated_height + stated_height % 2):
        return video.size_wh  # encoders pad an odd side
    if abs(stated_width * height - stated_height * width) <= SAME_SHAPE * stated_height * width:
        return clip.size_wh
    if (stated_height, stated_width) == video.size_wh:
        remedy = "they may have been drawn without its rotation; turn the video as it was labelled"
    else:
        remedy = "it may be cropped; give the video that was labelled, or correct the stated size"
    raise PearlOpsError(
        f"the labels are for frames of {stated_width}×{stated_height}, but {path} is {width}×{height} when "
        f"upright: {remedy}"
    )


def _check_boxes_fit(frames: list[Frame], path: Path, size_wh: tuple[int, int]) -> None:
    """Where the labels state no size, only their boxes can show that the video was shrunk or turned."""
    width, height = size_wh
    corners = [box.xywh[:2] for frame in frames for box in frame.boxes or []]
    outside = sum(x >= width or y >= height for x, y in corners)
    if outside > MOST_OUTSIDE * len(corners):
        raise PearlOpsError(
            f"{outside:,} of its {len(corners):,} boxes lie outside the {width}×{height} frames of {path}, which may "
            "be shrunk or turned; give the video that was labelled"
        )


def _note_timing(clip: Clip, path: Path, video: Video, log: ReadLog) -> None:
    if clip.is_sampled or not video.frame_rate:
        return
    longest = max(later - earlier for earlier, later in pairwise(video.seconds))
    if longest * video.frame_rate > 1.5:
        log.notes.append(f"The frame rate of {path.name} varies; the labels were taken to count the frames it holds.")
    elif clip.rate and abs(video.frame_rate / clip.rate - 1) > SAME_RATE:
        log.notes.append(
            f"{path.name} plays at {video.frame_rate:.4g} frames a second, but its labels are for {clip.rate:g}; "
            "for true times, encode it at that rate."
        )
