"""The demo: the main job on a drawn street or on real photos, then the App."""

import os
from pathlib import Path

import click

import pearl_ops as po


@click.command()
@click.option("--data", help="A dataset's folder. By default a synthetic street is drawn.")
@click.option("--max-samples", type=int, help="Use a seeded random choice of this many images.")
@click.option("--work-dir", default=".demo", type=click.Path(path_type=Path), help="For the street and the report.")
def demo(data: str | None, max_samples: int | None, work_dir: Path) -> None:
    """Run the main job and open the App on its findings. With CI=true, end before the App."""
    from pearl_ops.store import connect

    connect()
    ontology = None
    if not data:
        from pearl_ops.setup.street import ONTOLOGY, generate_street

        click.echo("Drawing a synthetic street. The detector and the tagger are real, and the people are not.")
        data = str(generate_street(work_dir / "rainy-street"))
        ontology = ONTOLOGY
    report = po.audit(data, ontology=ontology, max_samples=max_samples)
    click.echo(f"\n{report}\nSaved {report.save(work_dir / 'report.html')}.")
    if os.environ.get("CI", "").lower() not in ("true", "1"):
        from pearl_ops.setup.app import show_report

        click.echo("Opening the App. Press Ctrl-C to stop.")
        show_report(report.dataset)
