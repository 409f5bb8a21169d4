import fiftyone as fo
import pytest
from click.testing import CliRunner

import pearl_ops as po
from pearl_ops.cli import cli


def test_doctor_names_the_remedy_and_install_plugin_is_it(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(fo.config, "plugins_dir", str(tmp_path))
    before = CliRunner().invoke(cli, ["doctor", "--model", str(tmp_path), "--device", "abacus"])
    assert before.exit_code == 1 and before.output.count("FAILED") == 3
    assert "run `pearl-ops install-plugin`" in before.output and "try 'cpu'" in before.output

    assert po.install_plugin() == po.install_plugin() == tmp_path / "@pearl-ops/pearl-ops"
    after = CliRunner().invoke(cli, ["doctor", "--model", tiny_model])
    assert after.exit_code == 0 and "operators and 8 panels load" in after.output


def test_another_copy_of_the_plugin_is_left_alone():
    with pytest.raises(po.PearlOpsError, match="already holds a copy"):
        po.install_plugin()
