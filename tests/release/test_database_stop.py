"""The database is really killed, as the command commits its predictions, and started again."""

import json
import os
import subprocess
import sys

from scripts.sandbox import private_fiftyone

COMMAND = """
import os, signal, sys
from pymongo.collection import Collection
from pearl_ops.cli import main

def kill_then_write(collection, *given, write=Collection.insert_one, **named):
    if collection.name == "pearl_ops.journal":
        collection.database.client.admin.command("fsync")  # the import is to be on disk, and the predictions not
        os.kill(collection.database.command("serverStatus")["pid"], signal.SIGKILL)
    return write(collection, *given, **named)

if sys.argv.pop(1) == "kill":
    Collection.insert_one = kill_then_write
main()
"""


def test_a_stopped_database_is_named_and_a_rerun_finishes(street, tmp_path):
    labels = json.loads((street / "instances.json").read_text())
    (tmp_path / "data").mkdir()
    (tmp_path / "data/instances.json").write_text(json.dumps(labels))
    (tmp_path / "found.json").write_text(json.dumps([item | {"score": 0.9} for item in labels["annotations"][:3]]))

    def audit(mode):
        with private_fiftyone(tmp_path / "database") as variables:
            variables["FIFTYONE_DATABASE_URI"] += "/?serverSelectionTimeoutMS=2000"
            command = [sys.executable, "-c", COMMAND, mode, "audit", "data", "--predictions", "found.json"]
            return subprocess.run(command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True)

    stopped = audit("kill")
    assert stopped.returncode == 1 and stopped.stderr.startswith("Error: The database failed (")
    assert stopped.stderr.count("\n") == 1
    again = audit("spare")
    assert "already holds them" in again.stdout and "missed 6 of 9" in again.stdout
