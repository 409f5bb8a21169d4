import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from scripts.sandbox import private_fiftyone

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Importing FiftyOne connects to a database, so the private one must be up before tests are collected."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pearl-ops-")))
    os.environ.update(stack.enter_context(private_fiftyone(folder)))
    os.environ["FIFTYONE_ALLOW_LEGACY_ORCHESTRATORS"] = "true"
    os.environ.setdefault("PEARL_OPS_CACHE", str(folder / "cache"))


@pytest.fixture
def real_data():
    """Gives a public copy's folder. docs/development.md lists them."""

    def find(name):
        path = Path(os.environ.get("PEARL_OPS_DATA", "absent"), name)
        if not path.exists():
            pytest.skip(f"needs {name} under PEARL_OPS_DATA")
        return path

    return find


@pytest.fixture(scope="session")
def street(tmp_path_factory):
    from pearl_ops.setup.street import generate_street

    return generate_street(tmp_path_factory.mktemp("drawn") / "street", images=1)


@pytest.fixture(scope="session")
def labelled_crops(tmp_path_factory):
    """22 drawn people, tagged. The last has a red shirt, but is labelled blue."""
    import pearl_ops as po
    from tests.helpers import SHIRTS, figure, write

    shirts = ["red"] * 11 + ["blue"] * 10 + ["red"]
    images = {f"{n:02d}.png": figure(shirt, size=(64, 110 + n)) for n, shirt in enumerate(shirts)}
    rows = "".join(f"{name},{'red' if n < 11 else 'blue'}\n" for n, name in enumerate(images))
    crops = po.import_dataset(write(tmp_path_factory.mktemp("crops"), images | {"labels.csv": "file,shirt\n" + rows}))
    po.tag(crops, ontology=SHIRTS)
    return crops


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tests.vision.tiny import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def teams(tmp_path_factory):
    """60 drawn people and an ontology's file. Team b wears blue, which no prompt says."""
    import pearl_ops as po
    from tests.helpers import SHIRTS, figure, write

    images = {f"{n:02d}.png": figure("red" if n % 3 else "blue", size=(40, 70 + n)) for n in range(60)}
    rows = "".join(f"{name},{'a' if n % 3 else 'b'},{n % 30}\n" for n, name in enumerate(images))
    folder = write(tmp_path_factory.mktemp("teams"), images | {"labels.csv": "file,team,identity\n" + rows})
    team = {"values": {"a": "in blue", "b": "in red"}, "prompts": ["a person {}"], "region": "upper"}
    ontology = {"name": "teams", "dimensions": {"team": team, "trousers": SHIRTS["dimensions"]["trousers"]}}
    return po.import_dataset(folder), str(write(tmp_path_factory.mktemp("ontology"), {"o.yaml": ontology}) / "o.yaml")
