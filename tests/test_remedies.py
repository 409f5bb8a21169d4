"""Python, the command line and the forms each name their own remedy."""

import ast
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.core.remedies import reword
from tests.helpers import make_dataset, write

OTHER_PROGRAMS = ("ray start --head",)


def messages():
    """Each piece of text in the library that is not a docstring."""
    for path in Path(po.__file__).parent.rglob("*.py"):
        if path.parent.name == "cli" or path.name == "remedies.py":
            continue
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield node.value


def test_every_option_in_a_message_can_be_reworded():
    for message in messages():
        if " " in message and not any(program in message for program in OTHER_PROGRAMS):
            assert not re.search(r"[ (]--\w", message), message
            assert not re.search(r"(?: | \()[a-z_]+=(True|False|'|[ ,.)])", reword(message, lambda _: "it")), message


def test_an_option_that_a_surface_lacks_is_left_out_or_placed_in_python():
    message = "Choose another prefix (prefix=), or replace it (overwrite=True)."
    assert reword(message, lambda option: None) == "Choose another prefix (prefix= in Python)."
    call = "Use to_frames(sample_frames=True), not 'a=b'."
    assert reword(call, lambda option: "it") == call


def test_python_names_the_keyword_and_a_command_its_flag(tmp_path):
    dataset = make_dataset([([{}], None)])
    path = write(tmp_path, {"boxes.csv": "image,x,y,w,h,score\n0.jpg,one,1,9,9,1\n"}) / "boxes.csv"
    with pytest.raises(po.PearlOpsError, match=r"skip bad records \(skip_bad=True\)\.$"):
        po.import_predictions(dataset, path, "new")
    failed = CliRunner().invoke(cli, ["import-predictions", dataset.name, str(path), "--field", "new"])
    assert str(failed.exception).endswith("skip bad records (--skip-bad).")


def test_a_commands_notes_name_its_flags_too(tmp_path):
    write(tmp_path, {"images/a.jpg": (20, 20), "labels/a.txt": "0 0.5 0.5 0.2 0.2"})
    assert "(--class-names changes that)" in CliRunner().invoke(cli, ["import", str(tmp_path)]).output
