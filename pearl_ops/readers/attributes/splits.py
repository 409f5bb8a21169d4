"""A split for datasets that come without one."""

import hashlib
from collections import defaultdict

from scipy.cluster.hierarchy import DisjointSet

from pearl_ops.readers.records import Frame

TEST_SHARE = 0.2


def make_split(frames: list[Frame]) -> None:
    """Put about a fifth of the images in ``test``. An identity or a video stays on one side."""
    groups = _linked_groups(frames)
    in_test = 0
    # Ordering by a hash gives the same split on every machine, whatever the order of the rows.
    ordered = sorted(groups, key=lambda name: hashlib.sha256(name.encode()).digest())
    for name in ordered:
        is_test = in_test < TEST_SHARE * len(frames) and name != ordered[-1]
        if is_test:
            in_test += len(groups[name])
        for frame in groups[name]:
            frame.split = "test" if is_test else "train"


def _linked_groups(frames: list[Frame]) -> dict[str, list[Frame]]:
    links = [
        [f"{key} {frame.attributes[key]}" for key in ("identity", "video") if key in frame.attributes]
        or [frame.path.name]
        for frame in frames
    ]
    sets = DisjointSet(sorted({name for names in links for name in names}))
    for names in sorted(links):
        sets.merge(names[0], names[-1])
    groups = defaultdict(list)
    for frame, names in zip(frames, links, strict=True):
        groups[sets[names[0]]].append(frame)
    return groups
