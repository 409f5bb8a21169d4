"""Try a dimension of your own on a sample of crops, before anything is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute, as_names, check_choice
from pearl_ops.core.errors import some
from pearl_ops.core.files import snake_case
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.core.regions import REGIONS
from pearl_ops.core.saving import check_empty_folder
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.labels import best_of_each, example_numbers
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import ontology_subject
from pearl_ops.objects.tracks import in_decoding_order, visibility_of
from pearl_ops.ontology.loading import load_ontology
from pearl_ops.ontology.model import Dimension, Ontology
from pearl_ops.store.scope import Scope
from pearl_ops.store.views import crops_view
from pearl_ops.tagging.options import Device, TaggingModel
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.options import FieldOrImages, ObjectClass, Samples, ShowProgress
from pearl_ops.workflows.tags.crops import Crop, at_most, crops_at, save_crops

YES_OR_NO = ("yes", "no")
NEARLY_ALL = 0.99
FEWEST_TO_JUDGE = 20

DimensionName = Annotated[
    str, Option("A noun or a phrase, such as: glasses, pushing a bicycle, posture", offered=Offered.FORM)
]
Values = Annotated[
    Sequence[str] | Mapping[str, Any] | str,
    Option("Such as: standing, sitting. By default yes and no.", offered=Offered.FORM, is_joined=True),
]
Prompts = Annotated[
    Sequence[str],
    Option(
        "With {} for the value: a photo of a person {}. By default they are made from the name.",
        offered=Offered.FORM,
        flag="--prompt",
        separator=";",
    ),
]
Region = Annotated[
    str | None,
    Option(
        "Where to look. By default the part that the name speaks of.",
        "Part of the body",
        offered=Offered.FORM,
        choices=list(REGIONS),
    ),
]
MultiLabel = Annotated[
    bool, Option("Each is then a yes or a no.", "Several values can hold at once", offered=Offered.FORM)
]


@dataclass(frozen=True)
class Preview:
    ontology: Ontology
    """With only this dimension. Give it to ``tag`` to store the tags."""
    counts: dict[str, int]
    """Of each tag, among the ``scored`` crops."""
    likeliest: dict[str, list[Crop]]
    """For each value, the crops with its highest probabilities, whether or not they get that tag."""
    scored: int
    total: int
    """In a video, a track counts once."""
    warnings: list[str]
    dataset: fo.Dataset
    field: str | None

    @property
    def dimension(self) -> Dimension:
        (dimension,) = self.ontology.dimensions.values()
        return dimension

    @property
    def name(self) -> str:
        return self.dimension.name

    @property
    def region(self) -> str:
        return self.dimension.region

    @property
    def prompts(self) -> dict[str, list[str]]:
        return {value: list(prompts) for value, prompts in self.dimension.prompts.items()}

    @property
    def headline(self) -> str:
        counts = ", ".join(f"{value} {count:,}" for value, count in self.counts.items())
        return f"{self.name}, on {self.scored:,} of {self.total:,} crops (region: {self.region}): {counts}."

    def view(self, value: str) -> fo.DatasetView:
        """A value's likeliest crops."""
        check_choice("value", value, self.likeliest)
        return crops_view(self.dataset, self.field, [crop.id for crop in self.likeliest[value]])

    def export(self, folder: str | Path) -> None:
        """Write each value's likeliest crops into a new folder."""
        check_empty_folder(folder := absolute(folder))
        for value, crops in self.likeliest.items():
            files = {f"{snake_case(value)}_{rank:02d}_{crop.id}.jpg": crop for rank, crop in enumerate(crops, 1)}
            save_crops(files, folder)

    def __str__(self) -> str:
        lines = [self.headline]
        for value, prompts in self.prompts.items():
            likeliest = [f"{Path(crop.path).name} ({crop.probability:.2f})" for crop in self.likeliest[value]]
            lines.append(f"{value}\n  prompts: {' | '.join(prompts)}\n  likeliest in: {some(likeliest, 8)}")
        return "\n".join(lines + self.warnings)


@declared
def preview_dimension(
    samples: Samples,
    name: DimensionName,
    values: Values = YES_OR_NO,
    field: FieldOrImages = None,
    model: TaggingModel = defaults.TAGGER,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    prompts: Prompts = (),
    region: Region = None,
    multi_label: MultiLabel = False,
    sample_size: Annotated[int, Option("Score a seeded random choice of so many crops.", least=1)] = 200,
    examples: Annotated[int, Option("The likeliest crops to give for each value.", least=1)] = 8,
    device: Device = None,
    progress: ShowProgress = True,
) -> Preview:
    """The prompts that a dimension of your own gets, each value's count, and its likeliest crops. Nothing is stored."""
    scope = Scope.of(samples)
    kind = Kind.of(objects)
    ontology = own_ontology(name, values, kind, prompts=prompts, region=region, multi_label=multi_label)
    (dimension,) = ontology.dimensions.values()
    everyone = Objects.of(scope, choose_field(scope, field, kind), kind)
    views = best_of_each(everyone, example_numbers(everyone, dimension))
    drawn = everyone.subset(in_decoding_order(everyone, at_most(views, sample_size)))

    tagger = Tagger(ontology, model, device)
    encoded = drawn.embed(tagger, progress)
    drawn = drawn.subset(np.array(encoded.rows))
    probabilities = tagger.score(encoded.vectors)[dimension.name]
    tags = pd.Series(tagger.decide(encoded.vectors, visibility_of(drawn))[dimension.name].values).explode()

    counts = dict.fromkeys(dimension.values, 0) | tags.value_counts().to_dict()
    observable = probabilities.drop(tags.index[tags == defaults.NOT_OBSERVABLE])
    likeliest = {}
    for value in dimension.values:
        highest = observable[value].nlargest(examples)
        likeliest[value] = crops_at(drawn, highest.index.to_numpy(), highest.tolist())
    warnings = _doubts(dimension, counts, len(observable))
    if encoded.failures:
        warnings.append(f"{len(encoded.failures):,} crops were left out. {some(set(encoded.failures.values()))}")
    return Preview(ontology, counts, likeliest, len(drawn), len(views), warnings, scope.dataset, everyone.box_field)


def own_ontology(name: str, values: Any, kind: Kind, *, prompts: Sequence[str] = (), **settings: Any) -> Ontology:
    """One dimension, worded for such objects. Settings that are ``None`` keep their defaults."""
    written = {"values": values, "prompts": as_names(prompts)} | settings
    subject = ontology_subject(kind)
    return load_ontology({"name": f"custom_{snake_case(name)}", "subject": subject, "dimensions": {name: written}})


def _doubts(dimension: Dimension, counts: Mapping[str, int], judged: int) -> list[str]:
    commonest = max(dimension.values, key=counts.__getitem__)
    if dimension.multi_label or judged < FEWEST_TO_JUDGE or counts[commonest] < NEARLY_ALL * judged:
        return []
    return [
        f"{counts[commonest]:,} of {judged:,} crops are “{commonest}”. Look at the likeliest crops of the other "
        "values. If they do show those values, label a few and train; if not, reword the name, or few here have them."
    ]
