"""The three ways to install. Each clean environment takes minutes and gigabytes, so they run with CLEAN_INSTALL=1."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
import yaml

from tests.helpers import SHIRTS, write

ROOT = Path(__file__).parents[2]
MANIFEST = yaml.safe_load((ROOT / "fiftyone.yml").read_text())
LIST_AND_AUDIT = """
import sys, fiftyone as fo, fiftyone.operators as foo, fiftyone.plugins as fop
assert "PearlOpsPanel" in open(fop.get_plugin("@pearl-ops/pearl-ops").js_bundle_path).read()
print(*(item.uri for item in foo.list_operators(builtin=False)))
params = {"source": sys.argv[1], "name": "by the operator", "ontology": "shirts.yaml", "report": "out.json"}
foo.execute_operator("@pearl-ops/pearl-ops/audit", {"dataset": fo.Dataset(), "params": params})
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout without what it ignores."""
    folder = tmp_path_factory.mktemp("source") / "pearl-ops"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "node_modules")
    shutil.copytree(ROOT, folder, ignore=ignored)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(source, folder / "source")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "./source", cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file(source, wheel):
    files = {
        f"{package}/{file.relative_to(source / folder).as_posix()}"
        for folder, package in {"pearl_ops": "pearl_ops", "plugin": "pearl_ops_plugin"}.items()
        for file in (source / folder).rglob("*.*")
        if not file.is_relative_to(source / "plugin/panel")  # the panel's source, whose bundle is among the others
    }
    assert "pearl_ops_plugin/bundle/panel.js" in files
    assert {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name} == files


def test_git_ignores_no_part_of_the_plugin_and_the_lock_file_names_no_registry():
    assert subprocess.run(["git", "check-ignore", "--no-index", MANIFEST["js_bundle"]], cwd=ROOT).returncode != 0
    assert (ROOT / MANIFEST["js_bundle"]).is_file()
    assert '"resolved"' not in (ROOT / "plugin/panel/package-lock.json").read_text()


@pytest.mark.skipif(not os.environ.get("CLEAN_INSTALL"), reason="needs CLEAN_INSTALL=1")
@pytest.mark.parametrize("way", ["wheel", "git", "download"])
def test_the_main_job_runs_in_a_clean_environment(way, source, wheel, street, tmp_path, request):
    venv.create(tmp_path / "env", with_pip=True)
    request.addfinalizer(lambda: shutil.rmtree(tmp_path / "env"))
    variables = {"FIFTYONE_PLUGINS_DIR": str(tmp_path / "plugins"), "FIFTYONE_DATABASE_NAME": way}
    variables |= {"PATH": f"{tmp_path / 'env/bin'}{os.pathsep}{os.environ['PATH']}", "PIP_NO_COMPILE": "0"}  # 0 is on

    def there(*command):
        return run(tmp_path / "env/bin" / command[0], *command[1:], cwd=tmp_path, env=os.environ | variables)

    write(tmp_path, {"shirts.yaml": SHIRTS})
    if way == "download":
        there("pip", "install", "fiftyone")
        shutil.copytree(source, tmp_path / "plugins" / MANIFEST["name"])
        there("fiftyone", "plugins", "requirements", MANIFEST["name"], "--install")
    else:
        if way == "git":
            repository = shutil.copytree(source, tmp_path / "repository")
            for command in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit -m test"):
                run("git", *command.split(), cwd=repository)
        there("pip", "install", wheel if way == "wheel" else f"git+{repository.as_uri()}")
        there("pearl-ops", "install-plugin")
        assert "FAILED" not in there("pearl-ops", "doctor")
        assert "of 9 people" in there("pearl-ops", "audit", street, "--ontology", "shirts.yaml")
    listed = there("python", "-c", LIST_AND_AUDIT, street).split()
    assert {f"{MANIFEST['name']}/{name}" for name in MANIFEST["operators"] + MANIFEST["panels"]} <= set(listed)
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["people"] == 9 and "shirt" in report["columns"]
