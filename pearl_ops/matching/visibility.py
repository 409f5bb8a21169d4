"""How much of a person can be seen, from whichever attribute a dataset has for it."""

import numpy as np
import pandas as pd

from pearl_ops.core.files import snake_case

ATTRIBUTES = ("visibility", "occlusion", "occluded", "Occluded")
# Each level stands for a share that puts it in the subsets that it belongs to: partly hidden people are "reasonable".
VISIBLE = 1.0
PARTLY = 0.8
LARGELY = 0.5
BARELY = 0.2
LEVELS = {0: VISIBLE, 1: PARTLY, 2: LARGELY, 3: BARELY}
"""KITTI's. Its 3, "unknown", is given to people who are too hidden to judge."""
WORDS = {
    **dict.fromkeys(["false", "no", "none", "visible", "fully_visible"], VISIBLE),
    **dict.fromkeys(["part", "partly", "partial", "partly_occluded", "partially_occluded"], PARTLY),
    **dict.fromkeys(["true", "yes", "heavy", "largely", "largely_occluded", "heavily_occluded"], LARGELY),
    **dict.fromkeys(["full", "fully_occluded"], BARELY),
}


def visible_shares(attributes: pd.DataFrame) -> np.ndarray:
    """From the first of ``ATTRIBUTES`` that each person has. Without any, they are fully visible."""
    shares = pd.to_numeric(attributes["visibility"], errors="coerce").astype(float)
    for name in ATTRIBUTES[1:]:
        shares = shares.fillna(_from_occlusion(attributes[name], may_be_flag=name != "occlusion"))
    return shares.fillna(VISIBLE).round(9).to_numpy()


def _from_occlusion(values: pd.Series, may_be_flag: bool) -> pd.Series:
    """Words, a flag, KITTI's levels, or the hidden share as a fraction or a percentage."""
    text = values.dropna().map(str)
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    numbers = numbers[numbers >= 0]
    if numbers.max() > max(LEVELS):
        shares = 1 - numbers / 100
    elif (numbers % 1 != 0).any():
        shares = 1 - numbers
    elif may_be_flag and numbers.max() <= 1:
        shares = numbers.map({0: VISIBLE, 1: LARGELY})
    else:
        shares = numbers.map(LEVELS)
    return shares.reindex(text.index).fillna(text.map(snake_case).map(WORDS).astype(float))
