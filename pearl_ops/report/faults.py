"""Faults of the labels, in plain words."""

from collections.abc import Mapping
from typing import Any

from pearl_ops.matching.faults import Fault

WORDS: dict[str, str] = {
    Fault.EMPTY: "empty",
    Fault.UNLABELLED: "unlabelled",
    Fault.DUPLICATE: "labelled twice",
    Fault.BADLY_DRAWN: "badly drawn",
    Fault.SIDEWAYS: "in sideways photos",
}


def titles(name: str, noun: str) -> dict[str, str]:
    """For objects that are called so in the singular and in the plural."""
    return {
        Fault.EMPTY.value: f"boxes that hold no {name}",
        Fault.UNLABELLED.value: f"{noun} that nobody labelled",
        Fault.DUPLICATE.value: "boxes that repeat another",
        Fault.BADLY_DRAWN.value: "boxes that are loose, tight or off their mark",
        Fault.SIDEWAYS.value: "boxes in photos that are turned on their side",
    }


def describe_suspect(clues: Mapping[str, Any]) -> str:
    """Why a box is suspected of its ``kind``, from the clues that ``matching.fault_scores`` weighs."""
    match clues["kind"]:
        case Fault.EMPTY if clues["is_outside"]:
            return "it has no size, or lies outside its image"
        case Fault.EMPTY:
            return "it looks like background"
        case Fault.UNLABELLED:
            return f"the detector gives it {clues['confidence']:.3g}, and no label fits it"
        case Fault.DUPLICATE:
            return f"it overlaps another label at IoU {clues['twin_iou']:.2f}"
        case Fault.SIDEWAYS:
            return "everyone in the photo is wider than tall, so it is sideways or they are lying down"
        case _ if clues["partner_iou"] > 0:
            ratio = clues["w"] * clues["h"] / (clues["partner_w"] * clues["partner_h"])
            return f"it has {ratio:.1f} times the area of the detector's box, at IoU {clues['partner_iou']:.2f}"
    return "its outline does not fit it"


def describe_counts(counts: Mapping[str, int]) -> str:
    ranked = sorted((item for item in counts.items() if item[1]), key=lambda item: -item[1])
    return ", ".join(f"{count:,} {WORDS[kind]}" for kind, count in ranked)


def describe_reviewed(labels: Mapping[str, int], predictions: int) -> str:
    sentences = []
    if total := sum(labels.values()):
        errors = "label error" if total == 1 else "label errors"
        sentences.append(f"{total:,} reviewed {errors} left the rates ({describe_counts(labels)}).")
    if predictions:
        subject = "1 prediction is" if predictions == 1 else f"{predictions:,} predictions are"
        sentences.append(f"{subject} neither right nor false, since a review found the label missing or badly drawn.")
    return " ".join(sentences)


def describe_mostly_suspects(counts: Mapping[str, int], errors: int, has_seen_images: bool) -> str:
    """Nothing, unless over half of a slice's errors are suspects."""
    if 2 * (total := sum(counts.values())) <= errors:
        return ""
    opening = f"This slice is mostly suspects: {total:,} of its {errors:,} errors look like faults of the data"
    remedy = "Review them (suspect_labels) before you retrain."
    if not has_seen_images:
        remedy = f"That is judged by the boxes alone. {remedy}"
    if counts.get(Fault.SIDEWAYS):
        remedy = f"People who are lying down look the same, and missing them is the detector's fault. {remedy}"
    return f"{opening}, not of the detector ({describe_counts(counts)}). {remedy}"
