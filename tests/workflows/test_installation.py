from pathlib import Path

import fiftyone as fo
import fiftyone.plugins as fop
import pytest
from click.testing import CliRunner
from fiftyone.core.config import FiftyOneConfigError

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.setup.installation import NAME, check_plugin, ensure_plugin


def test_doctor_names_the_remedy_and_install_plugin_is_it(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(fo.config, "plugins_dir", str(tmp_path))
    before = CliRunner().invoke(cli, ["doctor", "--model", str(tmp_path), "--device", "abacus"])
    assert before.exit_code == 1 and before.output.count("FAILED") == 3
    assert "run `pearl-ops install-plugin`" in before.output and "try 'cpu'" in before.output

    assert po.install_plugin() == po.install_plugin() == tmp_path / "@pearl-ops/pearl-ops"
    after = CliRunner().invoke(cli, ["doctor", "--model", tiny_model])
    assert after.exit_code == 0 and "operators and the panel load" in after.output


@pytest.mark.parametrize("command", [["audit", "."], ["demo"], ["app"], ["doctor", "--model", "."]])
def test_without_a_mongod_each_command_names_the_remedy(command, monkeypatch):
    def absent():
        raise FiftyOneConfigError("MongoDB could not be installed on your system.")

    monkeypatch.setattr(fo.core.odm, "get_db_client", absent)
    result = CliRunner().invoke(cli, command)
    assert "run `pearl-ops install-database`" in f"{result.output} {result.exception}"


def test_an_upgrade_is_noticed_and_the_app_command_renews_the_panel(tmp_path, monkeypatch):
    monkeypatch.setattr(fo.config, "plugins_dir", str(tmp_path))
    ensure_plugin()
    served = Path(fop.get_plugin(NAME).js_bundle_path)
    assert served.read_bytes() == (Path(__file__).parents[2] / "plugin/bundle/panel.js").read_bytes()
    served.write_text("// of the release before")
    with pytest.raises(po.PearlOpsError, match="another release; run `pearl-ops install-plugin`"):
        check_plugin()
    ensure_plugin()
    assert "the panel load" in check_plugin()


def test_another_copy_of_the_plugin_is_left_alone():
    ensure_plugin()
    with pytest.raises(po.PearlOpsError, match="already holds a copy"):
        po.install_plugin()
