import pytest


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cellule été (2).tif"
