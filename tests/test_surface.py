"""What programs may rely on. After an addition, record it with ``UPDATE_SURFACE=1``; a recorded line never changes."""

import inspect
import os
import tomllib
from functools import cache
from pathlib import Path

import yaml
from fiftyone.operators import ExecutionContext, get_operator

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.setup.installation import NAME, manifest
from tests.helpers import tagged_dataset

ROOT = Path(__file__).parents[1]
RECORD = Path(__file__).with_name("surface.txt")
FUNCTION_OF = {"import": "import_dataset", "report": "find_weaknesses", "miss_rate": "log_average_miss_rate"}


def arguments(function):
    for position, item in enumerate(inspect.signature(function).parameters.values()):
        place = "" if item.kind in (item.KEYWORD_ONLY, item.VAR_KEYWORD) else f"{position}:"
        yield place + item.name + ("" if item.default is item.empty else f"={item.default!r}")


@cache
def form_defaults():
    dataset, _ = tagged_dataset(images=2)
    dataset.clone_sample_field("predictions", "baseline")
    forms = {}
    for name in set(manifest()["operators"]) - {"show_findings"}:
        context = ExecutionContext({"dataset_name": dataset.name, "params": {}})
        inputs = get_operator(f"{NAME}/{name}").resolve_input(context).type.properties
        forms[name] = {key: item.default for key, item in inputs.items() if key not in ("cannot_run", "target")}
    return forms


def surface():
    for name in po.__all__:
        item = getattr(po, name)
        yield f"python {name}"
        if not (inspect.isclass(item) and issubclass(item, BaseException)):
            yield from (f"python {name} {argument}" for argument in arguments(item))
    for name, command in cli.commands.items():
        yield f"shell {name}"
        for option in command.params:
            default = f"={option.default!r}" if isinstance(option.default, str | float | int) else ""
            yield f"shell {name} {'/'.join(option.opts + option.secondary_opts)}{default}"
    for name, inputs in form_defaults().items():
        yield from (f"operators {name} {key}" + f"={value!r}" * (value is not None) for key, value in inputs.items())
    yield from (f"{kind} {name}" for kind in ("operators", "panels") for name in manifest()[kind])


def test_the_surface_is_as_recorded():
    recorded, present = set(RECORD.read_text().splitlines()), set(surface())
    assert not recorded - present, "this breaks programs written against a release"
    if os.environ.get("UPDATE_SURFACE"):
        RECORD.write_text("".join(f"{line}\n" for line in sorted(present)))
    else:
        assert not present - recorded


def test_the_shell_has_pythons_defaults():
    compared = {}
    for name, command in cli.commands.items():
        name = FUNCTION_OF.get(name := name.replace("-", "_"), name)
        parameters = inspect.signature(getattr(po, name)).parameters if name in po.__all__ else {}
        for option in command.params:
            if option.name in parameters and isinstance(option.default, str | float | int):
                compared[name, option.name] = option.default, parameters[option.name].default
    differing = {key: pair for key, pair in compared.items() if pair[1] not in (pair[0], inspect.Parameter.empty)}
    assert len(compared) > 40 and not differing


def test_the_operators_have_pythons_names_and_defaults():
    only_in_forms = {"origin", "report", "out", "out_dir", "figure", "model", "depth", "balance"}
    for name in form_defaults().keys() - {"add_dimension"}:
        parameters = inspect.signature(getattr(po, FUNCTION_OF.get(name, name))).parameters
        assert form_defaults()[name].keys() - parameters.keys() <= only_in_forms, name
        for key in form_defaults()[name].keys() & parameters.keys():
            if parameters[key].default not in (None, (), inspect.Parameter.empty):
                assert form_defaults()[name][key] == parameters[key].default, (name, key)


def test_the_packaging_files_agree_with_the_code():
    project, written = tomllib.loads((ROOT / "pyproject.toml").read_text()), (ROOT / "fiftyone.yml").read_text()
    folders = [file.parent for top in ("pearl_ops", "plugin") for file in (ROOT / top).rglob("__init__.py")]
    packages = {".".join(folder.relative_to(ROOT).parts).replace("plugin", "pearl_ops_plugin") for folder in folders}
    assert packages == set(project["tool"]["setuptools"]["packages"])
    assert (ROOT / "requirements.txt").read_text().splitlines()[1:] == project["project"]["dependencies"]
    assert project["project"]["version"] == po.__version__
    for kind in ("operators", "panels"):
        assert sorted(yaml.safe_load(written)[kind]) == sorted(manifest()[kind])
