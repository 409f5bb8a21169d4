"""The options of a search for slices, wherever one is run."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any

import pandas as pd

from pearl_ops.core.options import Offered, Option

Table = Annotated[
    pd.DataFrame, Option("A row for each object and a column for each attribute. Missing values meet no condition.")
]
Groups = Annotated[
    Any,
    Option(
        "The rows that belong together. An array gives each row's track or image. A table gives nested clusters, the "
        'outermost first, such as frame[["video", "track"]]. Names of columns do the same. Keep the rows of a cluster '
        "in the order of time."
    ),
]
Depth = Annotated[int, Option("The most conditions in a slice.", offered=Offered.FORM, least=1, most=4)]
MinSize = Annotated[int, Option("The fewest objects in a slice.", "Smallest slice", offered=Offered.FORM, least=1)]
Alpha = Annotated[float, Option("The share of runs that may report a slice by chance, between 0 and 1.")]
MaxSlices = Annotated[int, Option("The most slices to report.", least=1)]
Cuts = Annotated[
    Mapping[str, Sequence[float]] | None,
    Option("Thresholds for numeric columns, in place of their quantiles.", offered=Offered.PYTHON),
]
Symptoms = Annotated[
    Collection[str],
    Option(
        "Columns that other attributes may cause, as dark clothes make a dark crop. They are searched after the "
        "others, so that they cannot take an attribute's place."
    ),
]
