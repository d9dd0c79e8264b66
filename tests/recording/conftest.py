import pytest
from ranges import play


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """The path of a recorded match, and its game, which knows what happened."""
    path = tmp_path_factory.mktemp("played") / "match.twr"
    return path, play(path, 8)
