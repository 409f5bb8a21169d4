"""Give FiftyOne a ``mongod`` where its install brought none: from PATH, or else from conda-forge."""

import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError

LEAST_VERSION = 6
MISSING = (
    f"FiftyOne needs MongoDB {LEAST_VERSION} or later, and none could be found or installed: "
    "put mongod on PATH, or install micromamba (or conda) so that it can be fetched from conda-forge."
)


def ensure_mongod() -> Path:
    """The mongod that FiftyOne uses. It looks only in its own folder, so any other is linked there."""
    spec = find_spec("fiftyone")
    if spec is None or spec.origin is None:
        raise PearlOpsError("FiftyOne is not installed; run `pip install fiftyone`.")
    own = Path(spec.origin).parent / "db" / "bin" / ("mongod.exe" if sys.platform == "win32" else "mongod")
    if not _works(own):
        on_path = shutil.which("mongod")
        found = Path(on_path) if on_path and _works(Path(on_path)) else _from_conda_forge()
        own.parent.mkdir(parents=True, exist_ok=True)
        own.unlink(missing_ok=True)
        own.symlink_to(found)
    return own


def _works(mongod: Path) -> bool:
    if not mongod.exists():
        return False
    version = re.search(r"v(\d+)", subprocess.run([mongod, "--version"], capture_output=True, text=True).stdout)
    return version is not None and int(version[1]) >= LEAST_VERSION


def _from_conda_forge() -> Path:
    prefix = Path(sys.prefix) / "mongodb"
    mongod = prefix / "bin" / "mongod"
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer and not _works(mongod):
        print("Installing MongoDB from conda-forge.", flush=True)
        subprocess.run(
            [installer, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", "mongodb=7"]
        )
    if not _works(mongod):
        raise PearlOpsError(MISSING)
    return mongod
