"""Commands that open the App and look after the installation."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import click

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.setup.mongod import ensure_mongod


@click.command()
@click.argument("dataset", required=False)
@click.option("--port", type=click.IntRange(1, 65535), help="The App's port. By default FiftyOne's, which is 5151.")
def app(dataset: str | None, port: int | None) -> None:
    """Open the App on a dataset, by default the newest, with the panel showing and a worker for Schedule."""
    click.echo("Opening the App. Press Ctrl-C to stop.")
    _setup("app").show_report(dataset, port)


@click.command()
def install_plugin() -> None:
    """Make the FiftyOne App list the operators and the panel."""
    click.echo(f"Installed in {_setup('installation').install_plugin()}. Restart the App to see it.")


@click.command()
def install_database() -> None:
    """Give FiftyOne a mongod if its install brought none: from PATH, or else from conda-forge."""
    click.echo(f"FiftyOne's database runs on {ensure_mongod().resolve()}.")


@click.command()
def clear_cache() -> None:
    """Delete the cached embeddings. Tags and reports stay."""
    click.echo(f"Freed {po.clear_cache() / 1e6:,.0f} MB.")


@click.command()
@click.option("--model", default=defaults.TAGGER, help="The tagging model to try.")
@click.option("--device", help="The device to try. By default the GPU, if there is one.")
def doctor(model: str, device: str | None) -> None:
    """Check the database, device, model, plugin and worker. Exits with 1 if one of the first four fails."""
    has_database = _report("database", lambda: _setup("installation").check_database())
    has_device = _report("device", partial(_check_device, device, model))
    has_model = _report("model", partial(_check_model, model, device if has_device else "cpu"))
    has_plugin = has_database and _report("plugin", _setup("installation").check_plugin)
    if has_database:
        _report("worker", _setup("workers").check_worker, failure="absent")
    else:
        click.echo("The plugin and the worker cannot be checked without the database.")
    sys.exit(0 if has_device and has_model and has_plugin else 1)


def _setup(name: str) -> Any:
    import_module("pearl_ops.store")  # first, for its message where FiftyOne cannot start
    return import_module(f"pearl_ops.setup.{name}")


def _report(part: str, check: Callable[[], str], failure: str = "FAILED") -> bool:
    try:
        status = "ok"
        message = check()
    except PearlOpsError as error:
        status = failure
        message = str(error)
    click.echo(f"{part:9}{status:8}{message}")
    return status == "ok"


def _check_device(name: str | None, model: str) -> str:
    from pearl_ops.vision.loading import choose_device, choose_precision

    device = choose_device(name)
    advice = " For a GPU, install a build of torch that supports it." if device.type == "cpu" and not name else ""
    return f"Tagging runs on {device} in {choose_precision(device, model=model)}.{advice}"


def _check_model(model: str, device: str | None) -> str:
    from PIL import Image

    backbone = po.Tagger(model=model, device=device).backbone
    backbone.encode_crops([Image.new("RGB", (64, 64))], ["whole"])
    return f"{model} loads and runs."


COMMANDS = [app, install_database, install_plugin, doctor, clear_cache]
