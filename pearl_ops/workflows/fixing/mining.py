"""Pick training images that hold a weak slice."""

from typing import Annotated

from fiftyone.core.collections import SampleCollection

from pearl_ops.core.errors import PearlOpsError, warn
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.ontology.vocabulary import PERSON, SCENE
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import counted
from pearl_ops.tagging.options import Device
from pearl_ops.workflows.fixing.picked import LIKELY, Picked
from pearl_ops.workflows.fixing.pool import Pool
from pearl_ops.workflows.fixing.scoring import score_candidates
from pearl_ops.workflows.fixing.target import Target
from pearl_ops.workflows.fixing.variety import best_of_each_image, choose
from pearl_ops.workflows.options import ShowProgress

WHICH = Option(
    "A slice of the report, its rank from 1, a condition such as “height < 50”, or a phrase such as “carrying a box”.",
    "Slice",
    "--slice",
    Offered.FORM,
)


@declared
def mine(
    pool: Annotated[
        SampleCollection, Option("A dataset or view of images or video, with or without boxes.", offered=Offered.PYTHON)
    ],
    which: Annotated[ReportSlice | int | str, WHICH],
    count: Annotated[int, Option("How many images to pick.", offered=Offered.FORM, least=1)] = 200,
    *,
    report: Annotated[
        Report | None,
        Option("The report whose images stay out. A slice knows its own.", offered=Offered.PYTHON),
    ] = None,
    about: Annotated[str, Option("What a typed phrase describes.", choices=(PERSON, SCENE))] = PERSON,
    field: Annotated[
        str | None,
        Option(
            "The pool's field of labelled boxes, or “images” where each image is one object. By default as in the "
            "report, else the one field that holds such objects.",
            "The pool's boxes",
        ),
    ] = None,
    model: Annotated[
        str | None, Option("The image-text model. By default the one that tagged the report's objects.")
    ] = None,
    device: Device = None,
    progress: ShowProgress = True,
) -> Picked:
    """Pick varied images that hold a slice, and none that its report was measured on. No field of the pool changes."""
    target = Target.of(which, report, about, model, device)
    allowed = Pool.of(pool, field, target, progress)
    if allowed.images.empty:
        raise PearlOpsError(
            f"No image of {allowed.scope.dataset.name!r} can be picked ({allowed.why_left_out}); "
            "give a pool of other images."
        )

    searched = allowed.thinned()
    boxes, judge = score_candidates(searched, target, count, progress)
    best = best_of_each_image(searched, boxes)
    rows = choose(searched, best, judge.embeddings, int(count))

    picked = Picked.of(searched, target, boxes, best, rows)
    for caveat in _caveats(picked, target, count):
        picked.notes.append(caveat)
        warn(caveat)
    return picked


def _caveats(picked: Picked, target: Target, count: int) -> list[str]:
    caveats = list(target.notes)
    if len(picked) < count:
        caveats.append(f"The pool gives only {counted(len(picked), 'image')} without near-duplicates.")
    likely = int((picked.table["score"] >= LIKELY).sum())
    if likely < len(picked) and not target.phrase:
        caveats.append(
            f"Only {likely:,} of the {len(picked):,} probably hold the slice, and the others fill the count; "
            "give a larger pool, or ask for fewer (count=)."
        )
    return caveats
