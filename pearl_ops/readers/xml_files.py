"""Parse XML within limits, and give its text values their types."""

from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.nesting import MAX_LEVELS, too_deep
from pearl_ops.core.numbers import is_number, number
from pearl_ops.readers.records import Scalar

FLAGS = ("truncated", "occluded", "difficult", "ignore", "iscrowd")
TRUTH = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


def parse_tree(text: str, path: Path) -> Element:
    """With tags in lower case and without namespaces."""
    try:
        root = ElementTree.fromstring(text.strip())
    except DefusedXmlException:
        raise PearlOpsError(f"{path} declares XML entities, which are never expanded; remove its DOCTYPE.") from None
    except ElementTree.ParseError as error:
        raise PearlOpsError(f"{path}, line {error.position[0]}: not valid XML ({error}); repair it.") from None
    _check_depth(root, path)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def _check_depth(root: Element, path: Path) -> None:
    level = [root]
    for _ in range(MAX_LEVELS):
        level = [child for element in level for child in element]
        if not level:
            return
    raise too_deep(path)


def typed(name: str, text: str) -> Scalar:
    if (name in FLAGS and text.lower() in TRUTH) or text.lower() in ("true", "false"):
        return TRUTH[text.lower()]
    return number(text) if is_number(text) else text
