"""Commands that train taggers and compare them."""

from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli import options as shared
from pearl_ops.cli.quality import assume_held_out, echo_accuracies

settings = shared.stacked(
    click.option("--out-dir", required=True, help="The run's folder. An unfinished run in it is resumed."),
    click.option("--preset", help="paper-rn50 or paper-vit-b32."),
    click.option("--model", help="The base model. By default the preset's, or the default tagger."),
    click.option("--depth", help="head, adapters or full."),
    click.option("--balance/--no-balance", default=None, help="Weight classes by inverse frequency. On by default."),
    click.option("--train-text/--no-train-text", default=None, help="With depth full, train the text tower too."),
    click.option("--mixed-precision/--no-mixed-precision", default=None),
    *(
        click.option(f"--{name}", type=int)
        for name in ("epochs", "patience", "batch-size", "accumulate", "rank", "seed")
    ),
    *(click.option(f"--{name}", type=float) for name in ("learning-rate", "weight-decay", "validation")),
    shared.people_field,
    shared.ontology,
    shared.truth,
    shared.device,
)


@click.command()
@shared.on_dataset
@settings
@click.option("--captions", help="FP, RP or CP.")
@click.option("--attribute-loss/--no-attribute-loss", default=None, help="The paper's L_ar. On by default.")
@shared.overwrite
def train(**options: Any) -> None:
    """Train a tagger on labelled or reviewed people."""
    from pearl_ops.training.trainer import is_main_process

    run = po.train(shared.with_people(options), **options)
    if is_main_process():
        click.echo(run)


@click.command("compare-models")
@shared.on_dataset
@click.argument("models", nargs=-1, required=True)
@shared.people_field
@shared.ontology
@shared.truth
@shared.device
@click.option("--min-class-size", default=10, help="Leave smaller classes out of balanced accuracy.")
@assume_held_out
def compare_models(**options: Any) -> None:
    """Score models and checkpoints on labelled crops, attribute by attribute."""
    echo_accuracies(po.compare_models(shared.with_people(options), **options))


@click.command("compare-captions")
@shared.on_dataset
@click.option("--test-dataset", help="By default the same dataset.")
@click.option("--test-split", default="test", help="Test on the images with this tag.")
@settings
@assume_held_out
def compare_captions(test_dataset: str | None, test_split: str, **options: Any) -> None:
    """Train with FP, RP and CP captions, without and with L_ar, and print the test scores."""
    test = shared.samples_of({"dataset": test_dataset or options["dataset"], "split": test_split, "view": None})
    options["split"] = options["split"] or (None if test_dataset else "train")
    echo_accuracies(po.compare_captions(shared.with_people(options), test, **options))


COMMANDS = [train, compare_models, compare_captions]
