"""The outcomes of a gate's detector and baselines, at the threshold that each requirement gives them."""

from dataclasses import dataclass, field, replace

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects import thresholds
from pearl_ops.objects.baselines import Baseline, ask_baseline, on_shared_images
from pearl_ops.objects.outcomes import Outcomes, find_outcomes
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.question import Question
from pearl_ops.report.requirements import NoRegression, Requirement
from pearl_ops.store.paths import frame_field
from pearl_ops.store.scope import Scope


@dataclass
class OperatingPoints:
    scope: Scope
    question: Question
    """As the user asked it, so perhaps without a threshold."""
    baseline_confidence: float | None
    baselines: dict[tuple[Question, Question], Baseline] = field(default_factory=dict)
    _pairs: dict[str, Pairs] = field(default_factory=dict)
    _outcomes: dict[Question, Outcomes] = field(default_factory=dict)

    def question_for(self, requirement: Requirement) -> Question:
        if requirement.confidence is None and requirement.fppi is None:
            return self.question
        return replace(self.question, confidence=requirement.confidence, fppi=requirement.fppi)

    def outcomes(self, question: Question) -> Outcomes:
        if question not in self._outcomes:
            self._outcomes[question] = find_outcomes(self.scope, question, self.pairs(question.pred_field))
        return self._outcomes[question]

    def pairs(self, pred_field: str) -> Pairs:
        if pred_field not in self._pairs:
            self._pairs[pred_field] = thresholds.read_pairs(self.scope, replace(self.question, pred_field=pred_field))
        return self._pairs[pred_field]

    def is_fitted(self, outcomes: Outcomes) -> bool:
        """Whether false positives have cost the detector any box. One more of them could then remove others."""
        question = outcomes.asked
        scores = self.pairs(question.pred_field).predictions["confidence"]
        return question.fppi is not None and bool((scores < question.threshold).any())

    def baseline(self, requirement: NoRegression) -> Baseline:
        question = self.question_for(requirement)
        name = frame_field(requirement.baseline)
        if name == question.pred_field:
            raise PearlOpsError(f"{name!r} cannot be its own baseline; name the field of the earlier predictions.")
        own = self.baseline_confidence if requirement.baseline_confidence is None else requirement.baseline_confidence
        baseline = ask_baseline(self.scope, self.pairs(name), question, name, own)
        if (question, baseline) not in self.baselines:
            self.baselines[question, baseline] = self._side_by_side(question, baseline)
        return self.baselines[question, baseline]

    def _side_by_side(self, question: Question, baseline: Question) -> Baseline:
        """The baseline's threshold never depends on the detector, whose errors could otherwise lower the bar."""
        earlier, later = on_shared_images(self.pairs(baseline.pred_field), self.pairs(question.pred_field), baseline)
        before = self.outcomes(thresholds.with_threshold(self.scope, earlier, baseline))
        after = self.outcomes(question)
        if (fppi := after.asked.fppi) is None:
            return Baseline.of(before, after)

        # Unless the user chose one rate for both, the detector may make no more false positives than the baseline.
        if baseline.fppi is None:
            fppi = min(fppi, float(before.false_positives[later.images.index].mean()))
        return Baseline.of(before, self.outcomes(thresholds.fit_threshold(later, question, fppi)))
