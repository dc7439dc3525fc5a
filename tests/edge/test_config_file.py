import pytest

from edge.config_file import read_config
from edge.lock.config import RelaySettings


@pytest.mark.parametrize(("mode", "warned"), [(0o600, False), (0o640, False), (0o644, True)])
def test_a_config_that_everyone_can_read_is_pointed_out(mode, warned, tmp_path, caplog):
    (path := tmp_path / "lock.toml").write_text("\ufeffpin = 4")
    path.chmod(mode)
    assert read_config(path, RelaySettings).pin == 4
    assert ("chmod 600" in caplog.text) == warned
