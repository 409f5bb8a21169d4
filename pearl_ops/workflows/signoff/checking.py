"""Check a detector against stated requirements, to gate a release."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.attributes import with_stored_attributes
from pearl_ops.objects.baselines import Baseline
from pearl_ops.objects.clustering import cluster, cluster_images
from pearl_ops.objects.measuring import measure
from pearl_ops.objects.origin import describe_origin, tagging_notes
from pearl_ops.objects.outcomes import Outcomes, find_outcomes
from pearl_ops.objects.question import Question
from pearl_ops.objects.table import Objects
from pearl_ops.report.requirements import (
    FalsePositiveLimit,
    MissLimit,
    NoRegression,
    Requirement,
    RequirementsLike,
    load_requirements,
)
from pearl_ops.report.verdicts import MET, TOO_LITTLE_DATA, Checked, CheckResult, judge, worst
from pearl_ops.report.wording import describe, describe_false_positives, describe_interval, describe_points
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.intervals import Members, mean_interval, rate_interval
from pearl_ops.slices.parsing import parse_slice
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.options import (
    Confidence,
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
    confidence: Confidence = defaults.CONFIDENCE,
    person_labels: ObjectLabels = None,
    group_by: GroupBy = None,
    progress: ShowProgress = True,
) -> CheckResult:
    """Judge each requirement by its 95% interval. Nothing is stored."""
    scope = Scope.of(samples)
    wanted = load_requirements(requirements)
    question = Question(pred_field, gt_field, iou, confidence, Kind.of(objects, person_labels))
    outcomes = find_outcomes(scope, question)
    counted = measure(outcomes.objects, progress)
    clustering = cluster(counted, group_by)
    gate = _Gate(question, outcomes, counted, clustering.clusters)
    items = []
    for requirement in wanted:
        try:
            items.append(gate.check(requirement))
        except PearlOpsError as error:
            raise PearlOpsError(f"{requirement.place}: {error}") from None

    false_positives = describe_false_positives(outcomes.false_positives.sum(), len(counted.images))
    missed = f"{outcomes.errors.sum():,} of {len(counted):,} {counted.kind.noun}"
    summary = f"{pred_field} missed {missed}, and made {false_positives}."
    of_baselines = [note for baseline in gate.baselines.values() for note in baseline.before.notes]
    notes = [*outcomes.notes, *of_baselines, *counted.notes, *tagging_notes(counted), *clustering.notes]
    about = describe_origin(counted, [pred_field, *gate.baselines])
    return CheckResult(items, list(dict.fromkeys(notes)), summary, about)


@dataclass
class _Gate:
    question: Question
    outcomes: Outcomes
    objects: Objects
    clusters: Clusters
    baselines: dict[str, Baseline] = field(default_factory=dict)

    def check(self, requirement: Requirement) -> Checked:
        terms = parse_slice(requirement.slice, self.objects.attributes, self.objects.choices)
        if isinstance(requirement, FalsePositiveLimit):
            return Checked(describe(terms, noun="images"), *self._false_positives(requirement, terms))
        membership = find_members(self.objects, self.clusters, terms)
        if isinstance(requirement, MissLimit):
            verdicts = [self._misses(requirement, membership)]
        else:
            baseline = self._baseline(requirement.baseline)
            verdicts = [
                self._rise_in_misses(requirement, membership, baseline),
                self._rise_in_false_positives(requirement, terms, baseline),
            ]
        statuses, evidence = zip(*verdicts, strict=True)
        return Checked(
            describe(terms, self.objects.tagged, self.objects.kind.noun), worst(statuses), ". ".join(evidence)
        )

    def _misses(self, requirement: MissLimit, membership: Membership) -> Verdict:
        rows = membership.weights > 0
        if not (rows & ~membership.is_unsure).any():
            return TOO_LITTLE_DATA, _nobody(membership)
        members = self._members(membership, rows)
        errors = self.outcomes.errors[rows]
        interval = _allow_for_doubt(rate_interval(errors, members), membership.doubt)
        found = f"{_mean(errors, members):.1%} missed ({describe_interval(interval, digits=1)})"
        allowed = f"at most {requirement.limit:.1%} is allowed"
        return judge(interval, requirement.limit), f"{found}; {allowed}. {_basis(membership, members)}"

    def _rise_in_misses(self, requirement: NoRegression, membership: Membership, baseline: Baseline) -> Verdict:
        rows = (membership.weights > 0) & baseline.is_shared
        if not (rows & ~membership.is_unsure).any():
            return TOO_LITTLE_DATA, _nobody(membership)
        members = self._members(membership, rows)
        before = baseline.errors[rows]
        after = self.outcomes.errors[rows]
        rates = f"{_mean(before, members):.1%} missed before and {_mean(after, members):.1%} after"
        # Who is in the slice, and how many, does not matter where the detector is the baseline and more.
        if not (self.outcomes.errors & ~baseline.errors)[baseline.is_shared].any() and baseline.keeps_every_box():
            return MET, f"{rates}, with every box of {requirement.baseline} kept"
        interval = _allow_for_doubt(mean_interval(after.astype(int) - before, members, (-1, 1)), membership.doubt)
        allowed = f"{100 * requirement.tolerance:g} points above {requirement.baseline} are tolerated"
        evidence = f"{rates} ({describe_points(interval)}); {allowed}. {_basis(membership, members)}"
        return judge(interval, requirement.tolerance), evidence

    def _false_positives(self, requirement: FalsePositiveLimit, terms: Sequence[Condition]) -> Verdict:
        if wrong := [term.column for term in terms if not self._describes_images(term)]:
            raise PearlOpsError(
                f"A false positive has no {wrong[0]!r}; limit false positives for all images, or "
                "for a slice of the images' own fields."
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

    def _baseline(self, name: str) -> Baseline:
        if name == self.question.pred_field:
            raise PearlOpsError(f"{name!r} cannot be its own baseline; name the field of the earlier predictions.")
        if name not in self.baselines:
            self.baselines[name] = Baseline.of(replace(self.question, pred_field=name), self.outcomes)
        return self.baselines[name]

    def _members(self, membership: Membership, rows: np.ndarray) -> Members:
        return Members(self.clusters.subset(rows), membership.weights[rows], membership.is_unsure[rows])

    def _describes_images(self, term: Condition) -> bool:
        column = self.objects.stored[term.column]
        return column.level == "sample" and not column.is_tag

    def _images(self, terms: Sequence[Condition]) -> pd.Index:
        """Those that meet the conditions, with people in them or without."""
        columns = {term.column: self.objects.stored[term.column] for term in terms}
        images = with_stored_attributes(self.objects.each_image(), columns)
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


def _basis(membership: Membership, members: Members) -> str:
    sure = int((~members.is_unsure).sum())
    basis = f"That rests on {sure:,} boxes"
    if membership.reviews:
        basis += f" that belong, among {membership.reviews:,} reviewed at random"
    if (clusters := members.clusters.subset(~members.is_unsure)).count < sure:
        basis += f", in {clusters.count:,} tracks or images"
    if clusters.has_many_videos:
        basis += f", from {clusters.chains[0][0].max() + 1:,} of the videos"
    if unsure := int(members.is_unsure.sum()):
        basis += f". The interval allows for {unsure:,} more, of whom nobody can tell whether they belong"
    if membership.doubt > 1:
        basis += (
            f". Wrong tags could hide {membership.doubt:.1f} times the rate; a review of the slice removes that doubt"
        )
    return basis
