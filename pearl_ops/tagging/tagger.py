"""The tagger, zero-shot or trained."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, Unpack

import numpy as np
import pandas as pd
from PIL import Image

from pearl_ops.core import defaults
from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.images import to_rgb
from pearl_ops.core.options import Offered, Option, Picks, declared_with, with_defaults
from pearl_ops.core.progress import Progress
from pearl_ops.core.regions import FOUND_PARTS
from pearl_ops.ontology.loading import earlier_wordings
from pearl_ops.ontology.model import Dimension
from pearl_ops.tagging.calibration import Calibration, DimensionCalibration
from pearl_ops.tagging.checkpoint import Checkpoint, Head, ontology_for
from pearl_ops.tagging.decisions import Conditions, Tags, decide
from pearl_ops.tagging.options import SCORING, Device, OntologyChoice, TaggingModel
from pearl_ops.tagging.scores import class_probabilities
from pearl_ops.tagging.seen import CALIBRATED, Exposure
from pearl_ops.vision import part_prompts
from pearl_ops.vision.cache import make_key
from pearl_ops.vision.encoder import CLARITY, PIXELS, CropSource, Encoded, encode_sources, encode_texts, measure_crops

if TYPE_CHECKING:
    from pearl_ops.vision.interface import Backbone

TUNED = "tuned "
"""Before a region's name: its embedding by a checkpoint's fine-tuned tower."""
Vectors = Mapping[str, np.ndarray]
"""Some crops' embeddings by region, and their pixel properties."""


class TaggerOptions(TypedDict, total=False):
    """``tag``, its command and its form take each of these, and pass it on to the ``Tagger``."""

    scoring: Annotated[str, SCORING]
    dimensions: Annotated[Iterable[str] | None, Option("Tag only these.", flag="--dimension")]
    calibration: Annotated[
        Calibration | dict | str | Path | None,
        Option("A calibration, or its file.", offered=Offered.FORM, picks=Picks.FILE, check=Calibration.load),
    ]
    precision: Annotated[str, Option("The model's arithmetic.", choices=defaults.PRECISIONS, default="auto")]
    batch_size: Annotated[int, Option("The crops that are encoded at once.", least=1, default=32)]


class Tagger:
    """Scores crops along an ontology's dimensions: ``Tagger().predict([crop])["hat"]["yes"]``."""

    @declared_with(TaggerOptions)
    def __init__(
        self,
        ontology: OntologyChoice = None,
        model: TaggingModel = defaults.TAGGER,
        device: Device = None,
        **given: Unpack[TaggerOptions],
    ) -> None:
        from pearl_ops.vision.backbone import load_backbone

        self.options = with_defaults(TaggerOptions, given)
        dimensions = self.options.pop("dimensions")
        calibration = self.options.pop("calibration")
        precision = self.options["precision"]
        self.batch_size = self.options["batch_size"]
        self.scoring = self.options["scoring"].lower().replace("-", "")
        check_choice("scoring rule", self.scoring, defaults.SCORINGS)
        self.ontology = ontology_for(ontology, model)
        if dimensions is not None:
            self.ontology = self.ontology.select(dimensions)
        self.calibration = Calibration.load(calibration) if calibration else Calibration({}, {})
        self.heads: dict[str, Head] = {}
        self.tuned: Backbone | None = None
        self.checkpoint = Checkpoint.find(model)
        if self.checkpoint is None:
            self.backbone = load_backbone(model, device=device, precision=precision)
            self.name = self.backbone.name
            self.revision = self.backbone.revision
        else:
            self._load(self.checkpoint, device, precision)
        for name in self.calibration.dimensions.keys() & self.ontology.dimensions.keys():
            self._word_as_calibrated(name)

    @classmethod
    def from_record(cls, record: Mapping[str, Any], device: str | None = None) -> "Tagger":
        """With the model, checkpoint, options and calibration that made a tagging."""
        options = record.get("options", {}) | {
            "scoring": record["scoring"],
            "calibration": json.loads(record["calibration"]),
            "precision": record.get("asked_precision", "auto"),  # what it came to may not suit this machine
        }
        tagger = cls(json.loads(record["ontology"]), record["model"], device, **options)
        if tagger.checkpoint and tagger.revision != record["revision"]:
            raise PearlOpsError(f"The checkpoint {tagger.name} has changed since it made these tags; tag again.")
        return tagger

    @property
    def record(self) -> dict[str, Any]:
        """Its settings as plain data. Some are JSON text, because the database does not take every value as a key."""
        return {
            "ontology": json.dumps(self.ontology.to_dict()),
            "model": self.name,
            "revision": self.revision,
            "scoring": self.scoring,
            "asked_precision": self.options["precision"],
            "calibration": json.dumps(self.calibration.without_record().to_dict()),
            "options": self.options,
        }

    def _word_as_calibrated(self, name: str) -> None:
        """A calibration that was fitted to a preset's earlier prompts brings them back, and so means the same."""
        current = self.ontology.dimensions[name]
        for dimension in (current, *earlier_wordings(current)):
            if self.calibration.fingerprints[name] == self._fingerprint(dimension):
                self.ontology = replace(self.ontology, dimensions={**self.ontology.dimensions, name: dimension})
                return
        raise PearlOpsError(f"{name!r} was calibrated with another model, rule or prompts; calibrate it again.")

    def _load(self, checkpoint: Checkpoint, device: str | None, precision: str) -> None:
        from pearl_ops.vision.backbone import load_backbone, load_revision
        from pearl_ops.vision.loading import files_digest

        self.backbone = load_revision(checkpoint.model, checkpoint.revision, device=device, precision=precision)
        self.name = str(checkpoint.folder)
        self.revision = f"{checkpoint.revision}+{files_digest(Path(self.name))}"
        single_choice = [name for name, item in self.ontology.dimensions.items() if not item.multi_label]
        self.heads = {name: head for name, head in checkpoint.heads.items() if name in single_choice}
        if self.heads and checkpoint.tower:
            self.tuned = load_backbone(self.backbone.name, device=device, precision=precision, tuned=checkpoint.tower)

    def predict(self, images: Iterable[Image.Image]) -> dict[str, pd.DataFrame]:
        """For each dimension, a row for each image and a column for each value's probability."""
        return self.score(self.embed(images))

    def label(self, images: Iterable[Image.Image], *, abstain: bool = True) -> pd.DataFrame:
        """A row for each image and a column for each dimension's tag, which may be "not observable"."""
        return pd.DataFrame(
            {name: tags.values for name, tags in self.decide(self.embed(images), abstain=abstain).items()}
        )

    def embed(self, images: Iterable[Image.Image]) -> Vectors:
        images = [images] if isinstance(images, Image.Image) else list(images)
        batches = []
        for position, image in enumerate(images):
            if not isinstance(image, Image.Image) or 0 in image.size:
                raise PearlOpsError(f"Image {position} is empty or not a PIL image; open it with PIL.Image.open.")
        for start in range(0, len(images), self.batch_size):
            crops = [to_rgb(image) for image in images[start : start + self.batch_size]]
            tuned = self.tuned.encode_crops(crops, self.regions) if self.tuned else {}
            batches.append(self.backbone.encode_crops(crops, self.regions) | _as_tuned(tuned) | measure_crops(crops))
        if not batches:
            return {PIXELS: np.empty((0, 5))}
        return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}

    def embed_files(self, sources: Sequence[CropSource], *, progress: Progress = True) -> Encoded:
        """As ``embed``, for boxes in image files, through the cache on disk."""
        self.encode_prompts(progress)
        encoded = encode_sources(sources, self.backbone, self.regions, batch_size=self.batch_size, progress=progress)
        if self.tuned:
            tuned = encode_sources(sources, self.tuned, self.regions, batch_size=self.batch_size, progress=progress)
            encoded.vectors |= _as_tuned(tuned.vectors)
        return encoded

    def encode_prompts(self, progress: Progress) -> None:
        """Ahead of scoring, which reads them from the cache and shows no progress."""
        dimensions = self.ontology.dimensions.values()
        prompts = [text for item in dimensions for texts in self.prompts_of(item) for text in texts]
        encode_texts(prompts, self.backbone, progress=progress)

    def score(self, vectors: Vectors) -> dict[str, pd.DataFrame]:
        return self.calibrated(self.uncalibrated(vectors))

    def uncalibrated(self, vectors: Vectors) -> dict[str, pd.DataFrame]:
        tables = {}
        for name, dimension in self.ontology.dimensions.items():
            table = pd.DataFrame(self._zero_shot(dimension, vectors), columns=dimension.values, dtype=float)
            if len(table) and (head := self.heads.get(name)):
                prefix = TUNED if self.tuned else ""
                table = head.revise(table, np.hstack([vectors[prefix + head.region], vectors[prefix + "whole"]]))
            tables[name] = table
        return tables

    def calibrated(self, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        result = dict(tables)
        for name, calibration in self._calibrations().items():
            if len(table := tables[name]):
                result[name] = pd.DataFrame(calibration.apply(table.to_numpy()), columns=table.columns)
        return result

    def _calibrations(self) -> dict[str, DimensionCalibration]:
        single_choice = [name for name, item in self.ontology.dimensions.items() if not item.multi_label]
        return {name: item for name, item in self.calibration.dimensions.items() if name in single_choice}

    def decide(
        self, vectors: Vectors, visibility: np.ndarray | None = None, *, abstain: bool = True
    ) -> dict[str, Tags]:
        conditions = Conditions.of(self.readings(vectors), visibility) if abstain else None
        return self.choose(self.uncalibrated(vectors), conditions)

    def readings(self, vectors: Vectors) -> np.ndarray:
        """A row of ``READINGS`` for each crop, with NaN for what was not looked for."""
        unknown = np.full(len(vectors[PIXELS]), np.nan)
        presence = dict.fromkeys(FOUND_PARTS, unknown)
        # How low presence falls where a part is missing depends on the weights, and is known for the default's.
        is_known = self.backbone.name.partition("@")[0] == defaults.TAGGER
        for part in FOUND_PARTS.keys() & self.regions & vectors.keys() if is_known else ():
            prompts = encode_texts(part_prompts.PROMPTS, self.backbone)
            presence[part] = part_prompts.presence(part, vectors[part], prompts, self.backbone.logit_scale)
        return np.column_stack([vectors[PIXELS], vectors.get(CLARITY, unknown), *presence.values()])

    def choose(
        self, tables: Mapping[str, pd.DataFrame], conditions: Conditions | Mapping[str, Conditions] | None
    ) -> dict[str, Tags]:
        """The tags, from probabilities before calibration."""
        preferences = {name: item.preferences(tables[name].to_numpy()) for name, item in self._calibrations().items()}
        return decide(self.ontology, self.calibrated(tables), conditions, preferences)

    def exposures(self) -> dict[str, list[Exposure]]:
        """For each dimension, the crops that shaped its tags, or the tags of a dimension that it requires."""
        result = {}
        for name in self.ontology.dimensions:
            shaping = self.ontology.select([name]).dimensions.keys()
            exposures = []
            # A calibration without a record is of format 1. It changes no tag, so any crop can measure it.
            if self.calibration.seen and shaping & self.calibration.dimensions.keys():
                exposures.append(Exposure(CALIBRATED, self.calibration.seen))
            if self.checkpoint:
                exposures += self.checkpoint.exposures(self.ontology, name)
            result[name] = exposures
        return result

    def score_captions(self, vectors: Vectors, captions: Sequence[str]) -> pd.DataFrame:
        """For each crop, a softmax over free-text captions."""
        prompts = list(encode_texts(captions, self.backbone)[:, None])
        scores = class_probabilities(vectors["whole"], prompts, self.backbone.logit_scale, "naive")
        return pd.DataFrame(scores, columns=list(captions))

    def region_of(self, dimension: Dimension) -> str:
        if self.scoring != "region":
            return "whole"
        if self.backbone.pools_regions:
            return dimension.region
        return FOUND_PARTS.get(dimension.region, dimension.region)

    @property
    def regions(self) -> list[str]:
        trained = [head.region for head in self.heads.values()]
        return sorted({"whole", *trained, *map(self.region_of, self.ontology.dimensions.values())})

    def prompt_embeddings(self, dimension: Dimension) -> list[np.ndarray]:
        """An array for each value and, in a multi-label dimension, a last one for their absence."""
        texts = self.prompts_of(dimension)
        encoded = encode_texts([text for same_value in texts for text in same_value], self.backbone)
        return np.split(encoded, np.cumsum([len(same_value) for same_value in texts])[:-1])

    def fingerprint(self, name: str) -> str:
        return self._fingerprint(self.ontology.dimensions[name])

    def _fingerprint(self, dimension: Dimension) -> str:
        return make_key(self.revision, self.scoring, dimension.region, list(dimension.prompts.items())).hex()

    def prompts_of(self, dimension: Dimension) -> list[tuple[str, ...]]:
        texts = [*dimension.prompts.values(), *([dimension.absent] if dimension.multi_label else [])]
        return [same_value[:1] for same_value in texts] if self.scoring == "naive" else texts

    def _zero_shot(self, dimension: Dimension, vectors: Vectors) -> np.ndarray:
        if not len(vectors[PIXELS]):
            return np.empty((0, len(dimension.values)))
        images = vectors[self.region_of(dimension)]
        scale = self.backbone.logit_scale
        prompts = self.prompt_embeddings(dimension)
        if dimension.multi_label:
            pairs = [
                class_probabilities(images, [present, prompts[-1]], scale, self.scoring) for present in prompts[:-1]
            ]
            return np.column_stack([pair[:, 0] for pair in pairs])
        return class_probabilities(images, prompts, scale, self.scoring)


def _as_tuned(vectors: Vectors) -> dict[str, np.ndarray]:
    return {TUNED + name: values for name, values in vectors.items()}
