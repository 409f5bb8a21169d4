"""Score candidates with the image-text model: by a tag, by a phrase, or by likeness to the report's own examples."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.progress import Progress
from pearl_ops.objects.likeness import LEAST_SIDE_PX
from pearl_ops.objects.table import in_pixels, sources_of
from pearl_ops.ontology.vocabulary import SCENE, Phrase
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition
from pearl_ops.tagging.decisions import Conditions, is_unobservable
from pearl_ops.tagging.likeness import likeness
from pearl_ops.vision.encoder import PIXELS, CropSource, encode_sources
from pearl_ops.workflows.fixing.pool import Pool
from pearl_ops.workflows.fixing.target import Target

UNOBSERVABLE = 0.1
"""What is left of the score of a crop that is too small or dark to judge."""
EXAMPLES_A_SIDE = 100
FOLDS = 3
PHRASE_SHARE = 0.1
"""A phrase has no threshold of its own, so this share of the pool scores over one half."""
PHRASE_STEEPNESS = 3


@dataclass
class Judge:
    pool: Pool
    target: Target
    progress: Progress
    embeddings: dict[object, np.ndarray] = field(default_factory=dict)
    """Of each candidate that it has seen, by its index."""

    def condition(self, boxes: pd.DataFrame, term: Condition, attribute: str) -> np.ndarray:
        column = self.target.report.columns[term.column]
        if not (column.is_tag and (tagging := self.target.tagging_of(attribute))):
            is_of_image = column.level == "sample" and self.target.report.settings["field"] is not None
            return self._by_example(boxes, term, is_of_image)

        settings, ontology, name = tagging
        dimension = ontology.dimensions[name]
        value = term.value if column.member is None else column.member
        sources = sources_of(boxes, self.pool.images, whole=ontology.subject == "frame")
        distinct = list(dict.fromkeys(sources))
        tagger = self.target.tagger(settings, ontology)
        encoded = tagger.embed_files(distinct, progress=self.progress)
        if not encoded.rows:
            return np.zeros(len(boxes))
        scores = tagger.score(encoded.vectors)[name][value].to_numpy()
        if term.value is False:
            scores = 1 - scores
        scores = np.where(is_unobservable(dimension, Conditions.of(encoded.vectors[PIXELS])), UNOBSERVABLE, 1) * scores
        rows = _rows_among(sources, distinct, encoded.rows)
        self._remember(boxes, rows, encoded.vectors["whole"])
        return np.append(scores, 0)[rows]

    def phrase(self, boxes: pd.DataFrame, phrase: Phrase) -> np.ndarray:
        """By the same likeness that discovery ranks by."""
        is_scene = phrase.about == SCENE
        vectors, rows = self._embed(boxes, self.pool.images, is_scene)
        if not len(vectors):
            return np.zeros(len(boxes))
        self._remember(boxes, rows, vectors)

        subject = self.target.kind.with_article
        sources = sources_of(boxes, self.pool.images, whole=is_scene)
        values = likeness(self.target.default_tagger, sources, [phrase], subject, self.progress)[:, 0].astype(float)
        if self.target.is_negated:
            values = -values
        lead = (values - np.nanquantile(values, 1 - PHRASE_SHARE)) / (np.nanstd(values) or 1)
        scores = np.nan_to_num(expit(PHRASE_STEEPNESS * lead))
        is_smudge = in_pixels(boxes, self.pool.images)[:, 2:].max(axis=1) < LEAST_SIDE_PX
        return scores if is_scene else np.where(is_smudge, UNOBSERVABLE, 1) * scores

    def _by_example(self, boxes: pd.DataFrame, term: Condition, is_of_image: bool) -> np.ndarray:
        """A linear classifier of embeddings, fitted on the report's objects that meet the condition and that do not."""
        counted = self.target.counted
        values = counted.attributes[term.column]
        table = counted.table.assign(holds=term.holds(values))[values.notna() | isinstance(term.value, bool)]
        if is_of_image:
            table = table.drop_duplicates("sample_id")
        examples = table.sample(frac=1, random_state=0).groupby("holds").head(EXAMPLES_A_SIDE)
        examples = examples.sort_values("sample_id")
        vectors, rows = self._embed(examples, counted.images, is_of_image)
        known = vectors[rows[rows >= 0]]
        holds = examples["holds"].to_numpy()[rows >= 0]
        if min(holds.sum(), (~holds).sum()) < FOLDS:
            raise PearlOpsError(
                f"Some of the pool has no {term.column!r}, and too few of the report's images can be read to learn "
                "what it looks like; add that field to the pool, or keep to a view that has it."
            )

        classifier = LogisticRegression(C=10, class_weight="balanced", max_iter=500)
        area = cross_val_score(classifier, known, holds, cv=FOLDS, scoring="roc_auc").mean()
        self.target.notes.append(
            f"Where the pool has no {term.column!r}, {describe([term], (), self.target.kind.noun)} were sought by "
            f"their looks. In the report's own images that ranks a pair rightly {area:.0%} of the time; chance is 50%."
        )
        vectors, rows = self._embed(boxes, self.pool.images, is_of_image)
        if not len(vectors):
            return np.zeros(len(boxes))
        self._remember(boxes, rows, vectors)
        return np.append(classifier.fit(known, holds).predict_proba(vectors)[:, 1], 0)[rows]

    def _embed(self, boxes: pd.DataFrame, images: pd.DataFrame, whole: bool) -> tuple[np.ndarray, np.ndarray]:
        """The embeddings, and each box's row among them, or −1 where it gives no crop."""
        sources = sources_of(boxes, images, whole=whole)
        distinct = list(dict.fromkeys(sources))
        encoded = encode_sources(distinct, self.target.backbone, ["whole"], progress=self.progress)
        return encoded.vectors["whole"], _rows_among(sources, distinct, encoded.rows)

    def _remember(self, boxes: pd.DataFrame, rows: np.ndarray, vectors: np.ndarray) -> None:
        self.embeddings |= {key: vectors[row] for key, row in zip(boxes.index, rows, strict=True) if row >= 0}


def _rows_among(sources: list[CropSource], distinct: list[CropSource], made: list[int]) -> np.ndarray:
    row_of = {distinct[position]: row for row, position in enumerate(made)}
    return np.array([row_of.get(source, -1) for source in sources], int)
