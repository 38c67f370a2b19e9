import pytest

from tests.release import world


@pytest.fixture
def shop(tmp_path):
    """The member, with the released config and lock, and its hub beside it."""
    world.build_hub(tmp_path)
    return world.build_shop(tmp_path)


@pytest.fixture
def github(github):
    world.fill(github)
    return github
