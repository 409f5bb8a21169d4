import numpy as np
import psutil
import pytest

from pearl_ops import Tagger
from pearl_ops.tagging import batches, distributed
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource
from tests.helpers import SHIRTS, figure, write


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    # Even with reporting off, Ray asks cloud metadata servers who it is, unless this file tells it.
    monkeypatch.setenv("HOME", str(write(tmp_path, {"ray_bootstrap_config.yaml": "provider: {type: local}"})))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this means loopback alone
    monkeypatch.setenv("PEARL_OPS_CACHE", str(tmp_path / "cache of the workers"))
    import ray

    ray.init("local", num_cpus=2, num_gpus=0, include_dashboard=False, object_store_memory=100_000_000)
    assert ray.nodes()[0]["NodeManagerAddress"] == "127.0.0.1"
    yield ray
    ray.shutdown()


def test_a_cluster_that_loses_its_worker_tags_as_one_machine_does(cluster, tiny_model, tmp_path, monkeypatch):
    write(tmp_path, {f"{n}.png": figure("red" if n % 3 else "blue", size=(40, 70 + n % 50)) for n in range(600)})
    sources = [CropSource(str(tmp_path / f"{n}.png"), WHOLE_IMAGE) for n in range(601)]
    tagger, visibility, killed = Tagger(SHIRTS, tiny_model), np.full(len(sources), np.nan), []

    def kill_worker(_step, done, _total):
        if done == 1:
            killed.extend(child for child in psutil.Process().children(recursive=True) if _is_worker(child))
            for worker in killed:
                worker.kill()

    monkeypatch.setattr(distributed, "TASK_CROPS", 10)
    options = {"address": "auto", "abstain": True}
    remote = distributed.tag_on_ray(tagger, sources, visibility, **options, progress=kill_worker)
    assert len(killed) == 1

    monkeypatch.setenv("PEARL_OPS_CACHE", str(tmp_path / "own cache"))
    monkeypatch.setattr(batches, "CHUNK_CROPS", 250)
    local = batches.tag_sources(tagger, sources, visibility, abstain=True, progress=False)
    assert remote.failures == local.failures and list(local.failures) == [600]
    np.testing.assert_array_equal(remote.pixels, local.pixels)
    for name, tags in local.tags.items():
        assert remote.tags[name].values == tags.values
        assert remote.tags[name].confidences[:600] == pytest.approx(tags.confidences[:600], abs=0.01)


def _is_worker(process):
    try:
        return "MapWorker" in " ".join(process.cmdline())
    except psutil.Error:
        return False
