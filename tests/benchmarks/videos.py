"""False reports, power and false passes of the gate on video, in seeded simulations."""

from pearl_ops import find_changes, find_slices
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.intervals import rate_interval
from tests.slices import videos

RUNS = 200
POWER_RUNS = 40
GATE_RUNS = 1000
LIMIT = 0.1


def first_slice(boxes, groups):
    slices = find_slices(videos.searched(boxes), boxes["missed"], boxes[groups], max_slices=1).slices
    return slices[0].conditions if slices else None


def has_false_change(boxes, seed):
    before, after = videos.two_equal_detectors(boxes, seed)
    found = find_changes(videos.searched(boxes), before, after, boxes[["video", "track"]], max_slices=1)
    return bool(found.worse or found.better)


def passes_over_the_limit(seed, count):
    errors, levels = videos.at_a_known_rate(seed, count, 200, 1.01 * LIMIT)
    return rate_interval(errors, Clusters.of(levels))[1] <= LIMIT


def measure(count):
    tables = [videos.filmed(seed, count) for seed in range(RUNS)]
    for groups in (["video", "track"], ["video"]):
        false_reports = sum(first_slice(boxes, groups) is not None for boxes in tables)
        yield f"a false report in {false_reports} of {RUNS} runs, with groups {groups}"
    yield f"a false change in {sum(map(has_false_change, tables, range(RUNS)))} of {RUNS} runs"

    for weakness, conditions in (({"weak_tracks": 1.5}, {"a1": "v0"}), ({"weak_videos": 1.5}, {"weather": "v0"})):
        found = [first_slice(videos.filmed(seed, count, **weakness), ["video", "track"]) for seed in range(POWER_RUNS)]
        yield f"{weakness} found exactly in {found.count(conditions)} of {POWER_RUNS} runs"

    passes = sum(passes_over_the_limit(seed, count) for seed in range(GATE_RUNS))
    yield f"a detector just over its limit passed in {passes} of {GATE_RUNS} runs"


if __name__ == "__main__":
    for count in videos.VIDEO_COUNTS:
        for line in measure(count):
            print(f"{count} videos: {line}", flush=True)
