"""Write docs/reference.md from the docstrings and the presets: ``python -m scripts.reference``."""

import inspect
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pearl_ops as po
from pearl_ops.core.options import REQUIRED, Parameter, parameters_of
from pearl_ops.ontology.loading import PRESETS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
OPENING = """# Reference

Every name in `import pearl_ops as po`, and the [preset ontologies](#presets). This page is made from the code by
`python -m scripts.reference`. A command takes the same options as flags: `min_size=` is `--min-size`."""


def reference() -> str:
    names = sorted(dir(po), key=str.lower)
    index = " · ".join(f"[`{name}`](#{name.lower()})" for name in names)
    sections = ["\n".join(_describe(name, getattr(po, name))) for name in names]
    return "\n\n".join([OPENING, index, *sections, "\n".join(_presets())]) + "\n"


def _describe(name: str, item: Any) -> Iterator[str]:
    parameters = parameters_of(item.__init__ if inspect.isclass(item) else item)
    yield f"## {name}\n"
    text = inspect.getdoc(item) or ""
    yield (text.partition("\n\nArgs:")[0] if parameters else text).replace("``", "`")
    if parameters:
        yield "\n| parameter | default | meaning |\n|---|---|---|"
        yield from map(_row, parameters.values())


def _row(parameter: Parameter) -> str:
    default = "" if parameter.default is REQUIRED else f"`{parameter.default!r}`"
    meaning = parameter.help
    if parameter.option.choices:
        meaning += f" One of {', '.join(parameter.option.choices)}."
    return f"| `{parameter.name}` | {default} | {_as_cell(meaning)} |"


def _as_cell(text: str) -> str:
    return text.replace("``", "`").replace("|", "\\|")


def _presets() -> Iterator[str]:
    yield "## Presets\n\nEach dimension is a [column](columns.md) once it is tagged."
    for name in PRESETS:
        yield f"\n### `{name}`\n\n| dimension | values |\n|---|---|"
        for dimension in po.load_ontology(name).dimensions.values():
            yield f"| `{dimension.name}` | {', '.join(dimension.values)} |"


if __name__ == "__main__":
    os.environ["FIFTYONE_DISABLE_SERVICES"] = "1"  # docstrings need no database
    PAGE.write_text(reference(), encoding="utf-8")
