"""Which tracks go over a limit on the wait until they are found, or on their longest gap."""

from typing import NamedTuple

import numpy as np

from pearl_ops.objects.timelines import Tracks
from pearl_ops.report.requirements import TimeLimit, WaitLimit
from pearl_ops.report.tracks import Duration
from pearl_ops.workflows.signoff.membership import Membership


class Fates(NamedTuple):
    """For each track. Each ``may_`` includes the sure ones."""

    belongs: np.ndarray
    may_belong: np.ndarray
    fails: np.ndarray
    may_fail: np.ndarray


def follow_tracks(tracks: Tracks, missed: np.ndarray, membership: Membership, requirement: TimeLimit) -> Fates:
    """Where some boxes may or may not be in the slice, a track's fate is sure only if it is the same both ways."""
    possible = membership.weights > 0
    belongs = tracks.has_any(possible & ~membership.is_unsure)
    sure = possible & ~(membership.is_unsure & tracks.per_box(belongs, False).astype(bool))
    follow = _waits if isinstance(requirement, WaitLimit) else _gaps
    fails, passes = zip(*(follow(tracks, missed, rows, requirement.limit) for rows in (sure, possible)), strict=True)
    return Fates(belongs, tracks.has_any(possible), np.all(fails, axis=0), ~np.all(passes, axis=0))


def _waits(tracks: Tracks, missed: np.ndarray, rows: np.ndarray, limit: Duration) -> tuple[np.ndarray, np.ndarray]:
    """Who fails, and who passes. Whoever leaves unfound before the time is up does neither."""
    passes = tracks.waits(missed, limit.unit, rows) <= limit.amount
    return ~passes & (tracks.stays(limit.unit, rows) >= limit.amount), passes


def _gaps(tracks: Tracks, missed: np.ndarray, rows: np.ndarray, limit: Duration) -> tuple[np.ndarray, np.ndarray]:
    """As ``_waits``."""
    fails = tracks.longest_gaps(missed, limit.unit, rows) > limit.amount
    return fails, ~fails & tracks.has_any(~missed)
