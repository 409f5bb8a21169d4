"""Commands that look for wrong labels, and review them."""

from pathlib import Path
from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli.derived import step


@step("suspect-labels")
def suspect_labels(**options: Any) -> None:
    """Rank the labels that look wrong, and the objects that nobody labelled."""
    click.echo(po.suspect_labels(**options))


@step("review-labels", "load_suspects")
@click.option(
    "--export", type=click.Path(path_type=Path), help="Write the next suspects and answers.csv in this folder."
)
@click.option("--kind", help="Export only this kind of suspect.")
@click.option("--count", type=click.IntRange(min=1), default=50, help="Export this many.")
@click.option("--answers", type=click.Path(path_type=Path), help="Store the values of a filled-in answers.csv.")
@click.option("--error", multiple=True, metavar="ID", help="This suspect is a label error. Repeatable.")
@click.option("--no-error", multiple=True, metavar="ID", help="This suspect is no label error. Repeatable.")
@click.option("--reopen", multiple=True, metavar="ID", help="Take back the answer on this suspect. Repeatable.")
@click.option("--whole-track", is_flag=True, help="An answer holds for the same kind of suspect all along its track.")
@click.option("--undo", is_flag=True, help="Take back the answers that were stored last.")
def review_labels(export: Path | None, kind: str | None, count: int, undo: bool, **options: Any) -> None:
    """Print the stored suspects, and say which of them are label errors. Those leave the rates."""
    from pearl_ops.workflows.findings.suspect_files import export_page

    suspects = po.load_suspects(options["samples"], options.get("key"))
    answers = _given_answers(options)
    if undo:
        click.echo(f"Answers taken back: {suspects.undo():,}.")
    if answers:
        click.echo(f"Answers stored: {suspects.answer_each(answers, whole_track=options['whole_track']):,}.")
    click.echo(suspects)
    if export:
        path = export_page(suspects, export, count, kind)
        click.echo(f"Look at the yellow boxes in {export}, write yes or no in {path}, and pass it to --answers.")


def _given_answers(options: dict[str, Any]) -> dict[str, bool | None]:
    from pearl_ops.workflows.findings.suspect_files import read_answers

    answers: dict[str, bool | None] = dict(read_answers(options["answers"])) if options["answers"] else {}
    for name, is_error in {"error": True, "no_error": False, "reopen": None}.items():
        for label_id in options[name]:
            if answers.setdefault(label_id, is_error) is not is_error:
                raise click.UsageError(f"{label_id} has two answers; give it one.")
    return answers


COMMANDS = [suspect_labels, review_labels]
