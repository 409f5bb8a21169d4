"""Make the App list the plugin of an installed pearl-ops."""

import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import fiftyone as fo
import fiftyone.operators as foo
import fiftyone.plugins as fop
import yaml
from fiftyone.plugins.context import build_plugin_contexts

from pearl_ops import __version__
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.store import connect

NAME = "@pearl-ops/pearl-ops"
PACKAGE = "pearl_ops_plugin"
"""What ``plugin/`` is installed as."""
STUB = f"from {PACKAGE} import register\n"
BUNDLE = "panel.js"
"""The panel's built script. The App serves only what is in the plugins folder, so the stub has a copy."""


def install_plugin() -> Path:
    """Put a stub in FiftyOne's plugins folder, which is the only place where it looks. Run it again after upgrading."""
    folder = Path(fo.config.plugins_dir, NAME)
    if NAME in fop.list_downloaded_plugins():
        folder = Path(fop.find_plugin(NAME))
    if any(folder.glob("*")) and not _is_stub(folder):
        raise PearlOpsError(f"{folder} already holds a copy of the plugin; use that one, or remove it first.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "__init__.py").write_text(STUB)
    shutil.copyfile(_installed_bundle(), folder / BUNDLE)
    (folder / "fiftyone.yml").write_text(yaml.safe_dump(manifest(), sort_keys=False))
    return folder


def ensure_plugin() -> None:
    """Install the stub or renew it, unless the user has a whole copy of the plugin there."""
    if NAME not in fop.list_downloaded_plugins() or _is_stub(Path(fop.find_plugin(NAME))):
        install_plugin()


def _is_stub(folder: Path) -> bool:
    entry = folder / "__init__.py"
    return entry.is_file() and entry.read_text() == STUB


def _installed_bundle() -> Path:
    package = find_spec(PACKAGE)
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "bundle" / BUNDLE


def check_bundle() -> None:
    """An upgrade leaves the stub with the script of the release before, or with none."""
    folder = Path(fop.find_plugin(NAME))
    if not _is_stub(folder):
        return
    copy = folder / BUNDLE
    if not copy.is_file() or copy.read_bytes() != _installed_bundle().read_bytes():
        raise PearlOpsError("The panel is of another release; run `pearl-ops install-plugin` again.")


def manifest() -> dict:
    classes: list[type] = []
    import_module(PACKAGE).register(SimpleNamespace(register=classes.append))
    names: dict[str, list[str]] = {"operators": [], "panels": []}
    for kind in classes:
        names["panels" if issubclass(kind, foo.Panel) else "operators"].append(kind().config.name)
    return {"name": NAME, "type": "plugin", "version": __version__, "js_bundle": BUNDLE, **names}


def check_plugin() -> str:
    if NAME not in fop.list_downloaded_plugins():
        raise PearlOpsError(f"It is not in {fo.config.plugins_dir}; run `pearl-ops install-plugin`.")
    if NAME in fop.list_disabled_plugins():
        raise PearlOpsError(f"It is disabled; run `fiftyone plugins enable {NAME}`.")
    (context,) = [item for item in build_plugin_contexts() if item.name == NAME]
    if context.errors:
        cause = context.errors[0].strip().splitlines()[-1].strip().rstrip(".:")
        raise PearlOpsError(f"It does not load ({cause}); install pearl-ops where FiftyOne is installed.")
    wanted = manifest()
    if missing := {*wanted["operators"], *wanted["panels"]} - {item.name for item in context.instances}:
        raise PearlOpsError(f"It lacks {some(sorted(missing))}; run `pearl-ops install-plugin` again.")
    check_bundle()
    return f"{len(wanted['operators'])} operators and the panel load."


def check_database() -> str:
    connect()
    version = fo.core.odm.get_db_client().server_info()["version"]
    return f"MongoDB {version} holds {len(fo.list_datasets())} datasets."
