"""Run npm in the panel's folder, with the Node.js on PATH or else conda-forge's. It needs nothing installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
OWN_NODE = CHECKOUT / ".node"
LEAST_VERSION = 20


def has_node(path: str) -> bool:
    node = shutil.which("node", path=path)
    if node is None or shutil.which("npm", path=path) is None:
        return False
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
    return int(version.removeprefix("v").partition(".")[0] or 0) >= LEAST_VERSION


def install_node() -> None:
    if installer := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None):
        print("Installing Node.js from conda-forge.", flush=True)
        channel = ["--override-channels", "-c", "conda-forge"]
        subprocess.run([installer, "create", "-qy", "-p", str(OWN_NODE), *channel, f"nodejs>={LEAST_VERSION}"])


if __name__ == "__main__":
    path = f"{OWN_NODE / 'bin'}{os.pathsep}{os.environ['PATH']}"
    if not has_node(path):
        install_node()
    if not has_node(path):
        sys.exit(f"The panel is built with Node.js {LEAST_VERSION} or later; put it on PATH, or install micromamba.")
    command = [str(shutil.which("npm", path=path)), *sys.argv[1:]]
    sys.exit(subprocess.run(command, cwd=CHECKOUT / "plugin" / "panel", env=os.environ | {"PATH": path}).returncode)
