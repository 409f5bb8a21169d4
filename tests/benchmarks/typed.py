"""Market's attributes, typed as a user would and tagged zero-shot, beside prompts that take the name as it is.

The wording rules were chosen on the training identities.
"""

import numpy as np
import pandas as pd

from pearl_ops import Tagger, load_ontology
from pearl_ops.tagging.comparison import balanced_accuracy, label_positions
from tests.benchmarks.market import one_crop_each, sources

YES_OR_NO = {
    "hat": ("hat", "yes"),
    "has_backpack": ("backpack", "yes"),
    "carrying a handbag": ("handbag", "yes"),
    "shoulder bag": ("shoulder_bag", "yes"),
    "long hair": ("hair_length", "long"),
    "long sleeves": ("sleeves", "long"),
    "wearing shorts": ("lower_length", "short"),
    "wears a skirt": ("lower_type", "skirt"),
    "is_female": ("gender", "female"),
    "man": ("gender", "male"),
    "red shirt": ("upper_color", "red"),
    "wearing black pants": ("lower_color", "black"),
}
WITH_VALUES = {
    "gender": ("gender", "male, female"),
    "hair": ("hair_length", "long, short"),
    "sleeve length": ("sleeves", "long, short"),
    "shirt color": ("upper_color", "black, white, gray, red, yellow, green, blue, purple"),
    "pants color": ("lower_color", "black, white, gray, pink, green, blue, brown"),
}
UNLABELLED = ["wearing glasses", "has_umbrella", "pushing a bicycle", "barefoot"]


def values_of(name):
    return WITH_VALUES[name][1].split(", ") if name in WITH_VALUES else ["yes", "no"]


def labels_of(name, frames):
    if name in WITH_VALUES:
        return label_positions(values_of(name), [frame.labels.get(WITH_VALUES[name][0]) for frame in frames])
    dimension, value = YES_OR_NO[name]
    return np.array([int(frame.labels[dimension] != value) if dimension in frame.labels else -1 for frame in frames])


def typed(name):
    return load_ontology({"dimensions": {name: values_of(name)}})


def word_for_word(name):
    thing = name.replace("_", " ")
    values = {"yes": [f"a photo of a person with {thing}.", f"a person with a {thing}."]}
    values["no"] = ["a photo of a person.", "a person."]
    if name in WITH_VALUES:
        patterns = ["a photo of a person with {} NAME.", "a photo of a person, {}.", "a person whose NAME is {}."]
        values = {value: [text.format(value).replace("NAME", thing) for text in patterns] for value in values_of(name)}
    return load_ontology({"dimensions": {name: {"values": values}}})


def tags_of(ontology, frames):
    tagger = Tagger(ontology)
    (table,) = tagger.score(tagger.embed_files(sources(frames), progress=False).vectors).values()
    return table.to_numpy().argmax(axis=1)


def main(split="test"):
    frames = one_crop_each(split)
    rows = {}
    for name in [*YES_OR_NO, *WITH_VALUES, *UNLABELLED]:
        row = rows[name] = {}
        labels = None if name in UNLABELLED else labels_of(name, frames)
        for wording in (word_for_word, typed):
            tags = tags_of(wording(name), frames)
            if labels is not None:
                row[wording.__name__] = balanced_accuracy(labels, tags, 10)
            if name not in WITH_VALUES:
                row[f"yes, {wording.__name__}"] = np.mean(tags == 0)
        if name in YES_OR_NO:
            row["yes, labels"] = np.mean(labels[labels >= 0] == 0)
    table = pd.DataFrame.from_dict(rows, "index").loc[list(rows)]
    print(table.round(3).to_string())
    for names in (YES_OR_NO, WITH_VALUES):
        print(table.loc[list(names), ["word_for_word", "typed"]].mean().round(3).to_dict())


if __name__ == "__main__":
    main()
