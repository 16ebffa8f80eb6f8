import pytest
from installed import BUILD, call


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation, moved afterwards so that nothing in it can rely on its prefix."""
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")
