"""Tag on a Ray cluster, with a worker for each GPU."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.progress import Progress, track
from pearl_ops.tagging.batches import Scored, Tagged, score_sources, tag_scored
from pearl_ops.tagging.pooling import Views
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.encoder import CropSource

TASK_CROPS = 512
"""What a lost worker costs at most."""


class Worker:
    """Ray starts it again if it dies, and gives it its unfinished task."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.tagger: Tagger | None = None

    def __call__(self, task: dict[str, Any]) -> dict[str, Any]:
        try:
            result = self._score(json.loads(task["work"]))
        except PearlOpsError as error:  # as data, because Ray wraps an exception in pages of its own
            result = {"error": str(error)}
        return {"start": task["start"], "result": json.dumps(result)}

    def _score(self, sources: list) -> dict[str, Any]:
        self.tagger = self.tagger or Tagger.from_record(self.settings)
        if self.tagger.revision != self.settings["revision"]:
            raise PearlOpsError(f"It has another revision of {self.tagger.name!r}; give every machine the same.")
        crops = [CropSource(path, tuple(box)) for path, box in sources]
        scored = score_sources(self.tagger, crops, progress=False)
        return vars(scored) | {
            "probabilities": {name: table.tolist() for name, table in scored.probabilities.items()},
            "pixels": scored.pixels.tolist(),
            "failures": list(scored.failures.items()),
        }


def tag_on_ray(
    tagger: Tagger,
    sources: Sequence[CropSource],
    visibility: np.ndarray,
    views: Views | None = None,
    *,
    address: str,
    abstain: bool,
    progress: Progress,
) -> Tagged:
    """As ``tag_sources``. Every machine must see the images, and a local model, at the same paths."""
    ray = _connect(address)
    gpus = int(ray.cluster_resources().get("GPU", 0))
    cores = [int(node["Resources"]["CPU"]) for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    if not (gpus or cores):
        raise PearlOpsError(f"The Ray cluster at {address!r} has no processors or GPUs; add a worker node.")
    # Without GPUs, a worker for each machine, which leaves a core to the tasks that feed it.
    resources = {"num_gpus": 1, "num_cpus": 0} if gpus else {"num_cpus": min(cores) - 1}
    chunks = [slice(start, start + TASK_CROPS) for start in range(0, len(sources), TASK_CROPS)]
    tasks = [{"start": at.start, "work": json.dumps(sources[at])} for at in chunks]
    results = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map(
        Worker,
        fn_constructor_args=(tagger.record,),
        compute=ray.data.ActorPoolStrategy(size=gpus or len(cores)),
        **resources,
    )
    rows = track(results.iter_rows(), f"Tagging, {TASK_CROPS} at a time", len(tasks), progress)
    parts = {row["start"]: _read(json.loads(row["result"])) for row in rows}
    # Pooled here, because a track's views may have gone to several workers.
    return tag_scored(tagger, Scored.joined([parts[at.start] for at in chunks]), visibility, views, abstain=abstain)


def _connect(address: str) -> Any:
    try:
        import ray.data
    except ImportError:
        raise PearlOpsError("Ray is not installed; run `pip install 'pearl-ops[ray]'`.") from None
    if not ray.is_initialized():
        try:
            ray.init(address)
        except (ConnectionError, ValueError) as error:
            raise PearlOpsError(
                f"No Ray cluster answers at {address!r} ({one_line(error)}); start one with `ray start --head`."
            ) from error
    return ray


def _read(result: dict[str, Any]) -> Scored:
    if "error" in result:
        raise PearlOpsError(f"A Ray worker cannot tag: {result['error']}")
    probabilities = {name: np.array(table) for name, table in result["probabilities"].items()}
    return Scored(probabilities, np.array(result["pixels"], np.float32), dict(result["failures"]), result["precision"])
