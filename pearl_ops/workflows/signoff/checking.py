"""Check a detector against stated requirements, to gate a release."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import places
from pearl_ops.objects.attributes import with_stored_attributes
from pearl_ops.objects.baselines import Baseline
from pearl_ops.objects.clustering import Clustering, cluster, cluster_images
from pearl_ops.objects.measuring import measure
from pearl_ops.objects.origin import describe_origin, tagging_notes
from pearl_ops.objects.outcomes import Outcomes
from pearl_ops.objects.question import Question, check_threshold
from pearl_ops.objects.table import Objects
from pearl_ops.objects.timelines import Tracks, extent_of
from pearl_ops.objects.track_rows import cluster_tracks, one_row_each
from pearl_ops.report.requirements import (
    FalsePositiveLimit,
    MissLimit,
    NoRegression,
    Requirement,
    RequirementsLike,
    TimeLimit,
    WaitLimit,
    load_requirements,
)
from pearl_ops.report.tracks import describe_rows
from pearl_ops.report.verdicts import MET, TOO_LITTLE_DATA, Checked, CheckResult, judge, worst
from pearl_ops.report.wording import describe, describe_false_positives, describe_interval, describe_points
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.intervals import Members, mean_interval, rate_interval
from pearl_ops.slices.parsing import parse_slice
from pearl_ops.store.paths import frame_field
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.options import (
    BaselineConfidence,
    Confidence,
    Fppi,
    GroupBy,
    Iou,
    ObjectClass,
    ObjectLabels,
    PredictionField,
    Samples,
    ShowProgress,
    TruthField,
)
from pearl_ops.workflows.signoff.membership import Membership, find_members
from pearl_ops.workflows.signoff.operating_points import OperatingPoints
from pearl_ops.workflows.signoff.time_limits import follow_tracks

Verdict = tuple[str, str]
"""A status, and the evidence for it."""


@declared
def check(
    samples: Samples,
    requirements: Annotated[
        RequirementsLike,
        Option(
            'A YAML file, or a list such as [{"slice": "age = child", "max_miss_rate": 0.2}].',
            offered=Offered.FORM,
            picks=Picks.FILE,
            check=load_requirements,
        ),
    ],
    pred_field: PredictionField = defaults.PRED_FIELD,
    gt_field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    iou: Iou = defaults.IOU,
    confidence: Confidence = None,
    baseline_confidence: BaselineConfidence = None,
    fppi: Fppi = None,
    person_labels: ObjectLabels = None,
    group_by: GroupBy = None,
    progress: ShowProgress = True,
) -> CheckResult:
    """Judge each requirement by its 95% interval. Nothing is stored."""
    scope = Scope.of(samples)
    wanted = load_requirements(requirements)
    check_threshold(confidence, fppi)
    check_threshold(baseline_confidence, name="baseline_confidence")
    group_by = group_by and frame_field(group_by)
    question = Question(pred_field, gt_field, iou, confidence, Kind.of(objects, person_labels), fppi=fppi)
    points = OperatingPoints(scope, question, baseline_confidence)
    outcomes = points.outcomes(question)
    counted = measure(outcomes.objects, progress)
    clustering = cluster(counted, group_by)
    tracks = Tracks.of(counted, clustering)
    placed = places.with_places(counted, places.name_boxes(tracks))
    gate = _Gate(points, outcomes, placed, clustering, clustering.clusters, tracks, group_by)
    items = []
    for requirement in wanted:
        try:
            items.append(gate.check(requirement))
        except PearlOpsError as error:
            raise PearlOpsError(f"{requirement.place}: {error}") from None

    false_positives = describe_false_positives(outcomes.false_positives.sum(), len(counted.images))
    size = describe_rows(len(counted), noun=counted.kind.noun, **extent_of(clustering, np.ones(len(counted), bool)))
    threshold = f", at {outcomes.asked.threshold_words}" if outcomes.asked.reason else ""
    summary = f"{pred_field} missed {outcomes.errors.sum():,} of {size}, and made {false_positives}{threshold}."
    of_baselines = [note for baseline in points.baselines.values() for note in baseline.before.notes]
    notes = [*outcomes.notes, *of_baselines, *counted.notes, *tagging_notes(counted), *clustering.notes]
    about = describe_origin(counted, [pred_field, *(baseline.pred_field for _, baseline in points.baselines)])
    return CheckResult(items, list(dict.fromkeys(notes)), summary, about)


@dataclass(frozen=True)
class _Gate:
    points: OperatingPoints
    outcomes: Outcomes
    objects: Objects
    clustering: Clustering
    clusters: Clusters
    tracks: Tracks
    group_by: str | None

    def check(self, requirement: Requirement) -> Checked:
        terms = parse_slice(requirement.slice, self.objects.attributes, places.choices_with_places(self.objects))
        own = replace(
            self,
            outcomes=self.points.outcomes(self.points.question_for(requirement)),
            clusters=places.clusters_for(self.objects, self.clusters, terms),
        )
        statuses, evidence = zip(*own._verdicts(requirement, terms), strict=True)
        if own.outcomes is not self.outcomes and not isinstance(requirement, NoRegression):
            evidence += (f"That is at {own.outcomes.asked.threshold_words}",)
        if isinstance(requirement, FalsePositiveLimit):
            description = describe(terms, noun="images")
        else:
            description = describe(terms, self.objects.tagged, self.objects.kind.noun)
        return Checked(description, worst(statuses), ". ".join(evidence))

    def _verdicts(self, requirement: Requirement, terms: Sequence[Condition]) -> list[Verdict]:
        if isinstance(requirement, FalsePositiveLimit):
            return [self._false_positives(requirement, terms)]
        if isinstance(requirement, TimeLimit):
            return [self._time(requirement, terms)]
        membership = find_members(self.objects, self.clusters, terms)
        if isinstance(requirement, MissLimit):
            return [self._misses(requirement, membership)]

        baseline = self.points.baseline(requirement)
        verdicts = [self._rise_in_misses(requirement, membership, baseline)]
        if baseline.after.asked.fppi is not None:
            # The threshold caps the false positives, so one more of them shows as more misses instead.
            verdicts.append((MET, f"{baseline.false_positives(baseline.images)}, which its threshold holds in check"))
        else:
            verdicts.append(self._rise_in_false_positives(requirement, terms, baseline))
        if {side.asked.confidence for side in (baseline.before, baseline.after)} != {defaults.CONFIDENCE}:
            verdicts.append((MET, baseline.thresholds))
        return verdicts

    def _time(self, requirement: TimeLimit, terms: Sequence[Condition]) -> Verdict:
        self.tracks.require(requirement.limit.unit)
        membership = find_members(self.objects, self.clusters, terms, use_reviews=False)
        fates = follow_tracks(self.tracks, self.outcomes.errors, membership, requirement)
        rows = fates.may_belong
        if not fates.belongs.any():
            return TOO_LITTLE_DATA, _nobody(Membership(rows.astype(float), rows))
        clustering = cluster_tracks(one_row_each(self.tracks), self.group_by)
        clusters = places.clusters_for(self.objects, clustering.clusters, terms)
        members = Members(clusters.subset(rows), np.ones(rows.sum()), ~fates.belongs[rows])
        low, _ = rate_interval(fates.fails[rows], members)
        _, high = rate_interval(fates.may_fail[rows], members)
        interval = _allow_for_doubt((low, high), membership.doubt)

        everyone = describe_rows(
            fates.belongs.sum(), noun=self.objects.kind.noun, **extent_of(clustering, fates.belongs)
        )
        if isinstance(requirement, WaitLimit):
            rule = f"not found within {requirement.limit}"
        else:
            rule = f"missed for over {requirement.limit} on end"
        evidence = (
            f"{(fates.fails & fates.belongs).sum():,} of {everyone} {rule} ({describe_interval(interval, digits=1)}); "
            f"at most {requirement.share:.1%} is allowed"
        )
        if undecided := int((fates.may_fail & ~fates.fails & fates.belongs).sum()):
            evidence += (
                f". The interval allows for {undecided:,} more either way, who left unfound before the time was up "
                "or whose time in the slice is unsure"
            )
        if stills := len(self.objects) - len(self.tracks.boxes):
            evidence += f". {stills:,} boxes are not in a video, and were left out"
        return judge(interval, requirement.share), evidence + _doubts(membership, members)

    def _misses(self, requirement: MissLimit, membership: Membership) -> Verdict:
        rows = membership.weights > 0
        if not (rows & ~membership.is_unsure).any():
            return TOO_LITTLE_DATA, _nobody(membership)
        members = self._members(membership, rows)
        errors = self.outcomes.errors[rows]
        interval = _allow_for_doubt(rate_interval(errors, members), membership.doubt)
        found = f"{_mean(errors, members):.1%} missed ({describe_interval(interval, digits=1)})"
        allowed = f"at most {requirement.limit:.1%} is allowed"
        return judge(interval, requirement.limit), f"{found}; {allowed}. {self._basis(membership, members)}"

    def _rise_in_misses(self, requirement: NoRegression, membership: Membership, baseline: Baseline) -> Verdict:
        rows = (membership.weights > 0) & baseline.is_shared
        if not (rows & ~membership.is_unsure).any():
            return TOO_LITTLE_DATA, _nobody(membership)
        members = self._members(membership, rows)
        before = baseline.errors[rows]
        after = baseline.after.errors[rows]
        rates = f"{_mean(before, members):.1%} missed before and {_mean(after, members):.1%} after"
        # Who is in the slice, and how many, does not matter where the detector is the baseline and more.
        adds_misses = (baseline.after.errors & ~baseline.errors)[baseline.is_shared].any()
        if requirement.tolerance >= 0 and not adds_misses and baseline.keeps_every_box():
            return MET, f"{rates}, with every box of {requirement.baseline} kept"
        interval = _allow_for_doubt(mean_interval(after.astype(int) - before, members, (-1, 1)), membership.doubt)
        allowed = f"{100 * requirement.tolerance:g} points above {requirement.baseline} are tolerated"
        if requirement.tolerance < 0:
            allowed = f"it must be {-100 * requirement.tolerance:g} points under {requirement.baseline}"
        evidence = f"{rates} ({describe_points(interval)}); {allowed}. {self._basis(membership, members)}"
        return judge(interval, requirement.tolerance), evidence

    def _false_positives(self, requirement: FalsePositiveLimit, terms: Sequence[Condition]) -> Verdict:
        if wrong := [term.column for term in terms if not self._describes_images(term)]:
            raise PearlOpsError(
                f"A false positive has no {wrong[0]!r}; limit false positives for all images, or "
                "for a slice of the images' own fields."
            )
        if self.points.is_fitted(self.outcomes):
            raise PearlOpsError(
                "False positives cannot be judged at a threshold that was itself set by counting them; give the "
                f"one that you will ship (confidence=). Here it came to {self.outcomes.asked.threshold_words}."
            )
        if (images := self._images(terms)).empty:
            return TOO_LITTLE_DATA, "there are none"
        counts = self.outcomes.false_positives[images].to_numpy()
        low, high = mean_interval(counts, cluster_images(self.objects, images), (0, 1))
        found = f"{describe_false_positives(counts.sum(), len(images))}, 95% interval {low:.2f}–{high:.2f} an image"
        return judge((low, high), requirement.limit), f"{found}; at most {requirement.limit:g} is allowed"

    def _rise_in_false_positives(
        self, requirement: NoRegression, terms: Sequence[Condition], baseline: Baseline
    ) -> Verdict:
        """A detector can find anyone by drawing boxes everywhere, so this counts for a slice of people too."""
        images = self._images([term for term in terms if self._describes_images(term)])
        if (images := images.intersection(baseline.images, sort=False)).empty:
            return TOO_LITTLE_DATA, "There are no images to count false positives in"
        change = baseline.false_positives(images)
        tolerance = requirement.tolerated_false_positives(change.before / change.images)
        is_same = not baseline.adds_false_positives(images) and baseline.keeps_every_box()
        return MET if is_same else judge(change.interval, tolerance), f"{change}; {tolerance:.2g} more are tolerated"

    def _basis(self, membership: Membership, members: Members) -> str:
        sure = int((~members.is_unsure).sum())
        basis = f"That rests on {sure:,} boxes"
        if membership.reviews:
            basis += f" that belong, among {membership.reviews:,} reviewed at random"
        if (clusters := members.clusters.subset(~members.is_unsure)).count < sure:
            basis += f", in {clusters.count:,} tracks or images"
        if self.clustering.clusters.has_many_videos:
            basis += f", from {clusters.chains[0][0].max() + 1:,} of the videos"
        return basis + _doubts(membership, members)

    def _members(self, membership: Membership, rows: np.ndarray) -> Members:
        return Members(self.clusters.subset(rows), membership.weights[rows], membership.is_unsure[rows])

    def _describes_images(self, term: Condition) -> bool:
        column = self.objects.stored[term.column]
        return column.level == "sample" and not column.is_tag

    def _images(self, terms: Sequence[Condition]) -> pd.Index:
        """Those that meet the conditions, with people in them or without."""
        own = [term.column for term in terms if not places.is_place(self.objects, term.column)]
        images = with_stored_attributes(self.objects.each_image(), {name: self.objects.stored[name] for name in own})
        images = places.with_places(images, pd.Series([], dtype=object))
        return images.ids[rows_meeting(images.attributes, terms)]


def _mean(values: np.ndarray, members: Members) -> float:
    return float(np.average(values, weights=members.weights * ~members.is_unsure))


def _allow_for_doubt(interval: tuple[float, float], doubt: float) -> tuple[float, float]:
    """Wrong tags mostly hide a weakness, so the end that speaks against one moves further."""
    low, high = interval
    low = low / np.sqrt(doubt) if low > 0 else low * doubt
    high = high * doubt if high > 0 else high / np.sqrt(doubt)
    return max(float(low), -1), min(float(high), 1)


def _nobody(membership: Membership) -> str:
    if unsure := int(membership.is_unsure.sum()):
        return f"nobody is known to belong, though {unsure:,} might; tag or review them"
    return "there are none"


def _doubts(membership: Membership, members: Members) -> str:
    basis = ""
    if unsure := int(members.is_unsure.sum()):
        basis += f". The interval allows for {unsure:,} more, of whom nobody can tell whether they belong"
    if membership.doubt > 1:
        basis += (
            f". Wrong tags could hide {membership.doubt:.1f} times the rate; a review of the slice removes that doubt"
        )
    return basis
