"""Make the App list the plugin of an installed pearl-ops."""

from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import fiftyone as fo
import fiftyone.operators as foo
import fiftyone.plugins as fop
import yaml
from fiftyone.plugins.context import build_plugin_contexts

from pearl_ops import __version__
from pearl_ops.core.errors import PearlOpsError, some

NAME = "@pearl-ops/pearl-ops"
PACKAGE = "pearl_ops_plugin"
"""What ``plugin/`` is installed as."""
STUB = f"from {PACKAGE} import register\n"


def install_plugin() -> Path:
    """Put a stub in FiftyOne's plugins folder, which is the only place where it looks. Run it again after upgrading."""
    folder = Path(fo.config.plugins_dir, NAME)
    if NAME in fop.list_downloaded_plugins():
        folder = Path(fop.find_plugin(NAME))
    entry = folder / "__init__.py"
    if any(folder.glob("*")) and not (entry.is_file() and entry.read_text() == STUB):
        raise PearlOpsError(f"{folder} already holds a copy of the plugin; use that one, or remove it first.")
    folder.mkdir(parents=True, exist_ok=True)
    entry.write_text(STUB)
    (folder / "fiftyone.yml").write_text(yaml.safe_dump(manifest(), sort_keys=False))
    return folder


def manifest() -> dict:
    classes: list[type] = []
    import_module(PACKAGE).register(SimpleNamespace(register=classes.append))
    names: dict[str, list[str]] = {"operators": [], "panels": []}
    for kind in classes:
        names["panels" if issubclass(kind, foo.Panel) else "operators"].append(kind().config.name)
    return {"name": NAME, "type": "plugin", "version": __version__, **names}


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
    return f"{len(wanted['operators'])} operators and {len(wanted['panels'])} panels load."


def check_database() -> str:
    version = fo.core.odm.get_db_client().server_info()["version"]
    return f"MongoDB {version} holds {len(fo.list_datasets())} datasets."
