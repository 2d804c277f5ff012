import pytest

from bot.config import load_settings


@pytest.fixture
def load(tmp_path):
    def load(source):
        (path := tmp_path / "prbot.yml").write_bytes(source.encode() if isinstance(source, str) else source)
        return load_settings(path)

    return load
