"""Run a command against a private database and plugins folder: ``python -m scripts.sandbox FOLDER COMMAND...``.

FIFTYONE_DATABASE_DIR alone would not do: FiftyOne joins any database that it already has running for this user.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pearl_ops.setup.mongod import ensure_mongod

CHECKOUT = Path(__file__).resolve().parents[1]
START_SECONDS = 120


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for_port(port: int, process: subprocess.Popen) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.2)
    return False


@contextmanager
def private_fiftyone(folder: Path) -> Iterator[dict[str, str]]:
    """Start a database in ``folder``, and give the environment variables that point FiftyOne at it alone."""
    data = folder / "database"
    log = folder / "mongod.log"
    port = free_port()
    data.mkdir(parents=True, exist_ok=True)
    options = [f"--dbpath={data}", f"--logpath={log}", "--bind_ip=127.0.0.1", f"--port={port}", "--nounixsocket"]
    with tempfile.TemporaryDirectory() as plugins:
        Path(plugins, "pearl-ops").symlink_to(CHECKOUT)
        # In its own process group, so that Ctrl-C stops its clients first.
        mongod = subprocess.Popen([ensure_mongod(), *options], stdout=subprocess.DEVNULL, start_new_session=True)
        try:
            if not wait_for_port(port, mongod):
                sys.exit(f"The database did not start; stop any other run that uses {folder}, or see {log}.")
            yield {
                "FIFTYONE_DATABASE_URI": f"mongodb://127.0.0.1:{port}",
                "FIFTYONE_DATABASE_NAME": "fiftyone",
                "FIFTYONE_CONFIG_PATH": str(folder / "config.json"),
                "FIFTYONE_APP_CONFIG_PATH": str(folder / "app_config.json"),
                "FIFTYONE_PLUGINS_DIR": plugins,
                "FIFTYONE_DEFAULT_APP_PORT": os.environ.get("APP_PORT", str(free_port())),
                "FIFTYONE_DEFAULT_APP_ADDRESS": os.environ.get("APP_ADDRESS", "127.0.0.1"),
                "FIFTYONE_DO_NOT_TRACK": "true",
            }
        finally:
            mongod.terminate()
            mongod.wait()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with private_fiftyone(Path(sys.argv[1]).resolve()) as variables:
        try:
            sys.exit(subprocess.run(sys.argv[2:], env=os.environ | variables).returncode)
        except KeyboardInterrupt:
            sys.exit(130)
