"""Each walk-through's commands run, and print what its page shows."""

import re

import pytest

from tests.fake_github.pulls import pulls_of
from tests.manual.reader import Reader, blocks_of, needs_bash
from tests.support import GitRepo

pytestmark = needs_bash


def test_one_repository(newcomer, tmp_path):
    newcomer.follow(blocks_of("docs/first-repository.md"))
    shop = GitRepo(newcomer.here, init=False)
    assert shop.git("log", "--format=%s").splitlines()[:3] == [
        "Accept the old link",
        "Rename the cart",
        "Add driftgate",
    ]
    assert "`src/basket.py`" in shop.git("show", "HEAD:AGENTS.md")
    assert str(tmp_path / "driftgate") in shop.read(".pre-commit-config.yaml"), "the installed copy should have run"


def test_a_family_under_one_hub(member, account):
    for name in "standards", "blog", "shop", "wiki":
        account.create(f"acme/{name}")
    member.follow(blocks_of("docs/family.md"))
    assert [len(pulls_of(repo)) for repo in account.github.repos] == [0, 1, 1, 1]
    shop = GitRepo(member.here, init=False)
    assert shop.read(".gitignore") == "__pycache__/\ndist/\n.ruff_cache/\nmedia/\n"
    assert shop.read("pyproject.toml").endswith('line-length = 100\n\n[tool.ruff.lint]\nselect = ["E", "F"]\n')
    shop.commit()
    assert shop.stage({".gitignore": "media/\n"}).hook("driftgate").status == 1


def test_the_action_with_live_state(member, account):
    *until_filed, mending = blocks_of("docs/on-github.md")
    member.follow(until_filed)
    [issue] = account.repo("site").issues
    assert re.findall(r"driftgate:found (\S+ defect)", issue["body"]) == [
        "live.settings defect",
        "live.reference defect",
    ]
    assert (issue["state"], "Must fix" in issue["body"]) == ("open", True)
    member.follow([mending])
    assert [issue["state"] for issue in account.repo("site").issues] == ["closed"]


@pytest.mark.parametrize("block", [(["false"], None), (["echo a; exit 2"], ["a"]), (["echo a; echo b"], ["b", "a"])])
def test_a_page_that_is_wrong_would_be_noticed(block, tmp_path):
    with pytest.raises(AssertionError):
        Reader(tmp_path / "home", {}).follow([block])
