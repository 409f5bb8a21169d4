"""Stored reports and comparisons, as a user chooses among them and makes them again."""

from collections.abc import Callable
from typing import Any

import fiftyone as fo

from pearl_ops.core.options import parameters_of
from pearl_ops.store import runs


def list_results(dataset: fo.Dataset, step: str, title: Callable[[dict[str, Any]], str]) -> list[dict[str, Any]]:
    """The newest first. A key is part of the title only where the user chose it."""
    results = []
    for key in reversed(runs.list_complete(dataset, step)):
        run = dataset.get_run_info(key)
        words = title(run.config.settings)
        if not key.startswith(step):
            words = f"{key} ({words})"
        results.append({"key": key, "title": words, "made": f"{run.timestamp:%Y-%m-%dT%H:%M:%S}Z"})
    return results


def chosen_key(results: list[dict[str, Any]], key: str | None) -> str | None:
    """The newest, where none was chosen or the chosen one is gone."""
    keys = [result["key"] for result in results]
    return key if key in keys else next(iter(keys), None)


def params_to_repeat(dataset: fo.Dataset, key: str, step: Callable) -> dict[str, Any]:
    """What to fill the step's form with."""
    settings = dict(dataset.get_run_info(key).config.settings)
    if settings.get("fppi") is not None:  # it set the thresholds
        settings |= {"confidence": None, "baseline_confidence": None}
    return {name: settings[name] for name in parameters_of(step) if settings.get(name) not in (None, [])}
