"""Which unlabelled crops would teach a head most."""

import numpy as np

from pearl_ops.ontology.model import Dimension
from pearl_ops.tagging.tagger import Tagger, Vectors


def pick_to_label(
    tagger: Tagger,
    dimension: Dimension,
    vectors: Vectors,
    labels: np.ndarray,
    groups: np.ndarray,
    can_ask: np.ndarray,
    count: int,
) -> np.ndarray:
    logs = np.sort(np.log(tagger.score(vectors)[dimension.name].to_numpy()), axis=1)
    rows = np.flatnonzero(can_ask)
    return rows[np.argsort((logs[:, -1] - logs[:, -2])[rows])[:count]]
