import pytest

from growtwin.greenhouse.wageningen import load_runs


@pytest.fixture(scope="session")
def runs(data):
    return load_runs(data / "wur")
