import pytest

from tests.commands.agent_hook.events import BREAKING, SHOP


@pytest.fixture
def shop(repo):
    repo.commit(SHOP)
    return repo


@pytest.fixture
def broken(shop):
    return shop.write(BREAKING)
