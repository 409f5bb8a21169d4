"""Seeded videos with a known truth, shared by the tests and the benchmarks."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logit

from tests.slices.simulations import attributes, named

VIDEO_COUNTS = (1, 3, 6, 12, 60)


def drifting(rng, count, frames):
    """Noise of unit variance that forgets its past in about so many frames."""
    kept = np.exp(-1 / frames)
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], rng.normal(size=count), zi=[kept * rng.normal()])[0]


def filmed(seed, videos, tracks=240, *, weak_tracks=0.0, weak_videos=0.0):
    """A row for each box, in the order of frames, with its ``video``, ``track`` and ``frame`` and its ``hardness``.

    Videos, tracks and stretches of time all differ in difficulty. Each of them has attributes too, and those have no
    effect, unless the log odds of a miss are raised for the tracks with a1 = v0 or the videos with weather = v0.
    """
    rng = np.random.default_rng(seed)
    video_of = np.sort(np.arange(tracks) % videos)
    lengths = np.exp(rng.uniform(np.log(3), np.log(80), tracks)).astype(int)
    track = np.repeat(np.arange(tracks), lengths)
    video = video_of[track]
    duration = 6 * tracks // videos + 80
    frame = rng.integers(duration - lengths)[track] + np.concatenate([np.arange(length) for length in lengths])
    moment = video * duration + frame

    table = named(attributes(rng, tracks)).iloc[track].reset_index(drop=True)
    for name in ("weather", "city", "road"):
        table[name] = named(pd.Series(rng.integers(3, size=videos)[video]))
    table["position"] = drifting(rng, len(track), 15)
    table["traffic"] = drifting(rng, videos * duration, 40)[moment]

    hardness = logit(rng.beta(1, 4, videos).clip(0.005))[video] + rng.normal(0, 1, tracks)[track]
    hardness += drifting(rng, len(track), 8) + 0.7 * drifting(rng, videos * duration, 30)[moment]
    hardness += weak_tracks * (table["a1"] == "v0") + weak_videos * (table["weather"] == "v0")
    boxes = table.assign(video=video, track=track, frame=frame, hardness=hardness)
    boxes["missed"] = rng.random(len(boxes)) < expit(boxes["hardness"])
    return boxes.sort_values(["video", "frame"], kind="stable", ignore_index=True)


def searched(boxes):
    return boxes.drop(columns=["video", "track", "frame", "hardness", "missed"])


def two_equal_detectors(boxes, seed):
    """Each has its own luck with every video and every track."""
    rng = np.random.default_rng(seed)

    def misses():
        luck = sum(rng.normal(0, 0.7, boxes[level].max() + 1)[boxes[level]] for level in ("video", "track"))
        return rng.random(len(boxes)) < expit(boxes["hardness"].to_numpy() + luck)

    return misses(), misses()


def at_a_known_rate(seed, videos, tracks, rate):
    """Errors and their clusters. Videos vary by nearly their mean, but a lone one is the whole truth."""
    rng = np.random.default_rng(seed)
    of_videos = rng.beta(1, 1 / rate - 1, videos) if videos > 1 else np.array([rate])
    video = np.arange(tracks) % videos
    of_tracks = rng.beta(of_videos[video] + 1e-9, 1 - of_videos[video] + 1e-9)
    track = np.repeat(np.arange(tracks), rng.integers(1, 30, tracks))
    return rng.random(len(track)) < of_tracks[track], pd.DataFrame({"video": video[track], "track": track})
