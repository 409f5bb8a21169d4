"""The classes by which FiftyOne opens and deletes our runs. Datasets store their import path, so they stay here."""

from fiftyone.core.collections import SampleCollection
from fiftyone.core.runs import Run, RunConfig

from pearl_ops.store.runs import delete_run_fields


class StepRunConfig(RunConfig):
    """Has ``format_version``, ``fields`` (the paths that the run made) and ``settings``."""


class StepRun(Run):
    def cleanup(self, samples: SampleCollection, key: str) -> None:
        delete_run_fields(samples, key, self.config.fields)
