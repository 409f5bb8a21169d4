"""What the docs show, which programs may rely on. Record an addition with ``UPDATE_SURFACE=1``."""

import inspect
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated

import pytest
import yaml
from click.testing import CliRunner
from fiftyone.operators import ExecutionContext
from pearl_ops_plugin.operators.base import Step

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.cli.derived import step
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.setup.installation import manifest
from pearl_ops.workflows.options import Samples
from tests.helpers import make_dataset

ROOT = Path(__file__).parents[1]
RECORD = Path(__file__).with_name("surface.txt")


def arguments(function):
    for position, item in enumerate(inspect.signature(function).parameters.values()):
        place = "" if item.kind in (item.KEYWORD_ONLY, item.VAR_KEYWORD) else f"{position}:"
        yield item.name, place + item.name + ("" if item.default is item.empty else f"={item.default!r}")


def surface():
    """Each line, with the text by which the docs would show it."""
    for name in po.__all__:
        item = getattr(po, name)
        yield f"python {name}", name
        if not (inspect.isclass(item) and issubclass(item, BaseException)):
            for keyword, argument in arguments(item):
                yield f"python {name} {argument}", name if ":" in argument.partition("=")[0] else f"{keyword}="
    for name, command in cli.commands.items():
        yield f"shell {name}", name
        for flag in (flag for option in command.params for flag in option.opts + option.secondary_opts):
            yield f"shell {name} {flag}", flag if flag.startswith("--") else name
    yield from ((f"operator {name}", "") for name in set(manifest()["operators"]) - {"show_findings"})


def test_the_surface_is_what_the_docs_show():
    docs = "".join(
        path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("recipes/*.py")]
    )
    present = dict(surface())
    shown = {line for line, text in present.items() if text in docs or f"`{text.rstrip('=')}`" in docs}
    recorded = set(RECORD.read_text().splitlines())
    if os.environ.get("UPDATE_SURFACE"):
        recorded |= shown
        RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded)))
    assert not recorded - present.keys(), "this breaks programs written against a release"
    assert not shown - recorded


def test_every_public_parameter_is_documented():
    for item in (getattr(po, name) for name in po.__all__ if not name.startswith("PearlOps")):
        docs = f"{item.__doc__} {item.__init__.__doc__}"
        assert [name for name in inspect.signature(item).parameters if name not in docs] == [], item


def test_one_declaration_gives_the_check_the_docs_the_flag_and_the_input(monkeypatch):
    @declared
    def count(samples: Samples, *, most: Annotated[int, Option("Stop there.", offered=Offered.FORM, least=1)] = 3):
        return min(len(samples), most)

    class Count(Step):
        step_name = title = summary = "count"
        sources = (count,)

    dataset = make_dataset([([], [])] * 5)
    monkeypatch.setattr(po, "count", count, raising=False)
    command = step("count")(lambda **options: print(count(**options)))
    context = ExecutionContext({"dataset_name": dataset.name, "params": {"most": 4}})
    most = Count().resolve_input(context).type.properties["most"]
    assert (most.default, most.type.min, most.view.description) == (3, 1, "Stop there.")
    assert Count().execute(context) == {"message": "4"}
    assert CliRunner().invoke(command, [dataset.name, "--most", "2"]).output == "2\n"
    assert "most: Stop there." in count.__doc__
    with pytest.raises(po.PearlOpsError, match="most is 0, but it must be at least 1"):
        count(dataset, most=0)


def test_only_the_store_spells_a_path_or_uses_private_names():
    for path in [*ROOT.glob("pearl_ops/**/*.py"), *ROOT.glob("plugin/**/*.py")]:
        if path.parent.name != "store":
            assert not re.search(r"\.detections\b[.\"]", path.read_text()), path
        if path.parent.name != "store" and "fiftyone" in path.read_text():
            assert not re.search(r"(?<!self)\._(?!_|replace|find_changes)", path.read_text()), path


def test_the_packaging_files_agree_with_the_code():
    project, written = tomllib.loads((ROOT / "pyproject.toml").read_text()), (ROOT / "fiftyone.yml").read_text()
    folders = [file.parent for top in ("pearl_ops", "plugin") for file in (ROOT / top).rglob("__init__.py")]
    packages = {".".join(folder.relative_to(ROOT).parts).replace("plugin", "pearl_ops_plugin") for folder in folders}
    assert packages == set(project["tool"]["setuptools"]["packages"])
    assert (ROOT / "requirements.txt").read_text().splitlines()[1:] == project["project"]["dependencies"]
    assert project["project"]["version"] == po.__version__
    for kind in ("operators", "panels"):
        assert sorted(yaml.safe_load(written)[kind]) == sorted(manifest()[kind])
