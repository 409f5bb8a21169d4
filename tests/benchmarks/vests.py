"""High-visibility clothing and helmets, each also within the other's values. Prompts were chosen on the even photos."""

from pearl_ops import Tagger
from tests.benchmarks import labelled

NAMES = ("high_visibility", "helmet")


def main():
    crops = labelled.vests("odd")
    tagger = Tagger("odd", dimensions=NAMES)
    for name, other in (NAMES, NAMES[::-1]):
        parts = {"everyone": crops}
        parts |= {
            f"{other} {value}": [crop for crop in crops if crop.labels[other] == value] for value in ("yes", "no")
        }
        for title, part in parts.items():
            scores = labelled.scores(tagger, part, [name], min_class_size=1).dimensions[name]
            figures = f"balanced accuracy {scores.balanced_accuracy}, precision {scores.precision_of_yes}"
            print(f"{name}, {title}: {figures}; {scores.confusion}")


if __name__ == "__main__":
    main()
