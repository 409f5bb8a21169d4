"""Commands that tag, measure tags and train taggers."""

from pathlib import Path
from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli.derived import step


@step("tag")
def tag(**options: Any) -> None:
    """Tag each person, or other object."""
    click.echo(po.tag(**options))


@step("preview-dimension")
@click.option("--export", help="Write each value's likeliest crops in this folder.")
def preview_dimension(export: str | None, **options: Any) -> None:
    """Try an attribute of your own: its prompts, each value's count, and its likeliest crops."""
    preview = po.preview_dimension(**options)
    click.echo(preview)
    if export:
        preview.export(export)
        click.echo(f"The likeliest crops are in {export}.")


@step("next-to-label")
@click.option("--export", type=click.Path(path_type=Path), help="Write the crops and answers.csv in this folder.")
@click.option("--answers", type=click.Path(path_type=Path), help="First store the values of a filled-in answers.csv.")
def next_to_label(export: Path | None, answers: Path | None, **options: Any) -> None:
    """Offer the crops that teach a head most, and store their labels for train."""
    from pearl_ops.workflows.tags.labelling import store_labels
    from pearl_ops.workflows.tags.labelling_files import export_batch, read_answers

    if answers:
        place = {name: options[name] for name in options.keys() & {"samples", "field", "ontology", "objects"}}
        given = read_answers(answers, options["dimension"])
        click.echo(f"Stored {store_labels(dimension=options['dimension'], answers=given, **place):,} labels.")
    if answers and not export:
        return
    batch = po.next_to_label(**options)
    click.echo(batch)
    if export and batch.crops:
        click.echo(f"Look at the crops in {export}, fill in {export_batch(batch, export)}, and pass it to --answers.")
    elif batch.crops:
        click.echo("\n".join(f"{crop.id}  {crop.path}" for crop in batch.crops))


@step("label-distribution")
def label_distribution(**options: Any) -> None:
    """Count each category's labels."""
    from pearl_ops.workflows.tags.distribution import with_unlabelled

    for name, counts in with_unlabelled(options["samples"], po.label_distribution(**options)).items():
        click.echo(f"{name}: " + ", ".join(f"{value} {count:,}" for value, count in counts.items()))


@step("evaluate-tags")
def evaluate_tags(**options: Any) -> None:
    """Score tags against labels."""
    scores = po.evaluate_tags(**options)
    for name, item in scores.dimensions.items():
        left_out = "".join(f"; {count:,} {reason}" for reason, count in item.left_out.items())
        click.echo(f"{name} ({item.scored:,} scored{left_out})\n{item.by_class().to_string()}\n")
    click.echo(scores)


@step("diagnose-tags")
@click.option("--figures", help="Save the figures in this folder.")
def diagnose_tags(figures: str | None, **options: Any) -> None:
    """Tell poor prompts from what the model cannot see."""
    diagnosis = po.diagnose_tags(**options)
    click.echo(diagnosis)
    if figures:
        click.echo(f"Saved {len(diagnosis.save_figures(figures))} figures in {figures}.")


@step("calibrate")
@click.option("--out", required=True, help="The JSON file to write, for tag --calibration.")
def calibrate(out: str, **options: Any) -> None:
    """Make the confidences true to labelled crops."""
    calibration = po.calibrate(**options)
    calibration.save(out)
    click.echo(calibration)


@step("inspect-crop")
@click.option("--figure", help="Draw the bars into this .png, .svg or .pdf.")
def inspect_crop(figure: str | None, **options: Any) -> None:
    """Print one crop's probabilities, with several models side by side."""
    tables = po.inspect_crop(**options)
    for name, table in tables.items():
        click.echo(f"{name}\n{table.to_string(float_format='{:.3f}'.format)}\n")
    if figure:
        from pearl_ops.report.figures import save_inspection

        save_inspection(tables, Path(figure).expanduser())


@step("train")
def train(**options: Any) -> None:
    """Train a tagger on labelled or reviewed crops."""
    from pearl_ops.training.trainer import is_main_process

    run = po.train(**options)
    if is_main_process():
        click.echo(run)


@step("compare-scoring")
def compare_scoring(**options: Any) -> None:
    """Compare the naive, linear, non-linear and region rules on labelled crops."""
    _echo_accuracies(po.compare_scoring(**options))


@step("compare-models")
def compare_models(**options: Any) -> None:
    """Score models and checkpoints on labelled crops, attribute by attribute."""
    _echo_accuracies(po.compare_models(**options))


@step("compare-captions", without=["captions", "attribute_loss", "keep_zero_shot"])
@click.option("--test-dataset", help="By default the same dataset.")
@click.option("--test-split", default="test", help="Test on the images with this tag.")
def compare_captions(training: Any, test_dataset: str | None, test_split: str, **options: Any) -> None:
    """Train with FP, RP and CP captions, without and with L_ar, and print the test scores."""
    from pearl_ops.store.scope import load_samples

    given = click.get_current_context().params
    if not (given["split"] or test_dataset):
        training = load_samples(given["dataset"], "train", given["view"])
    test = load_samples(test_dataset or given["dataset"], test_split)
    _echo_accuracies(po.compare_captions(training, test, **options))


def _echo_accuracies(table: Any) -> None:
    click.echo(table.to_string(float_format="{:.3f}".format))
    if note := table.attrs.get("note"):
        click.echo(note)


COMMANDS = [
    *(tag, label_distribution, evaluate_tags, diagnose_tags, calibrate, inspect_crop),
    *(preview_dimension, next_to_label, train, compare_scoring, compare_models, compare_captions),
]
