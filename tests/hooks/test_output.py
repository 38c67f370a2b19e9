"""What a hook prints, held whole. `pytest --snapshot-update` rewrites the snapshots."""

import pytest

from tests.cli.test_audit_output import ARROWS, NO_SCRIPT, RENAME, SOUND, UNREADABLE

DASH = {"notes.md": "One \u2014 two \u2192 three.\n"}


@pytest.fixture
def shop(repo):
    repo.commit(SOUND)
    return repo


@pytest.mark.parametrize(
    "staged",
    [
        pytest.param({"notes.md": "Plain.\n"}, id="clean"),
        pytest.param(NO_SCRIPT, id="one problem"),
        pytest.param(RENAME, id="a rename"),
        pytest.param(ARROWS, id="one fault many times"),
        pytest.param(UNREADABLE, id="unverified"),
        pytest.param({"a.md": b"\0\0\0", "b.md": b"\0\0\0"}, id="unverified twice"),
        pytest.param(DASH | UNREADABLE, id="failing and unverified"),
    ],
)
def test_output(shop, snapshot, staged):
    assert shop.stage(staged).hook("driftgate").transcript == snapshot


def test_output_with_fix(shop, snapshot):
    assert shop.stage(RENAME | NO_SCRIPT).hook("driftgate", "--fix").transcript == snapshot


@pytest.mark.parametrize(("hook_id", "staged"), [("dead-references", RENAME), ("ascii", DASH)])
def test_the_named_command_mends_the_commit_and_leaves_old_faults(shop, tmp_path, hook_id, staged):
    shop.commit({".driftgate.yml": f"hub: {(tmp_path / 'unreachable').as_uri()}\n", **ARROWS})
    assert shop.driftgate(*shop.stage(staged).hook(hook_id).offered).status == 0
    assert shop.stage().hook(hook_id).status == 0
    assert shop.read("README.md") == ARROWS["README.md"]


def test_the_named_command_works_before_the_first_commit(repo):
    assert repo.driftgate(*repo.stage(DASH).hook("ascii").offered).status == 0


def test_the_named_command_works_for_a_range_that_ends_at_head(shop, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", shop.git("rev-parse", "HEAD"))
    monkeypatch.setenv("PRE_COMMIT_TO_REF", shop.commit(DASH))
    assert shop.driftgate(*shop.hook("ascii", "notes.md").offered).status == 0
    shop.commit()
    assert shop.hook("ascii", "notes.md").offered is None


def test_a_submodule_in_the_commit_does_not_stand_in_the_way(shop):
    (shop.stage(DASH).path / "library").mkdir()
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{shop.git('rev-parse', 'HEAD')},library")
    assert shop.driftgate(*shop.hook("ascii", "notes.md").offered).status == 0


def test_no_command_is_named_where_the_working_tree_differs(shop):
    run = shop.stage(DASH).write({"notes.md": "Rewritten.\n"}).hook("ascii")
    assert (run.status, run.offered) == (1, None)


def test_no_command_is_named_where_the_fix_needs_approval(shop):
    run = shop.stage({"a.py": 'DASH = "\u2014"\n'}).hook("ascii")
    assert (run.status, run.offered) == (1, None)


@pytest.mark.parametrize(
    ("path", "way"),
    [
        ("load.py", "in a comment on its line"),
        (".gitignore", "in a comment above its line"),
        ("Dockerfile", "in a comment above its line"),
        (".nvmrc", "under `per-file-ignores`"),
        ("data.json", "under `per-file-ignores`"),
    ],
)
def test_a_comment_is_offered_only_where_it_does_no_harm(repo, path, way):
    assert way in repo.stage({path: "a \u2014 b\n"}).hook("ascii").out


def test_no_comment_is_offered_in_a_shared_file(shop, hub):
    hub.commit(
        {"lint.toml": "a = 1\nb = 2\n", "spec/files.json": {"baseline": [{"path": "lint.toml", "fidelity": "subset"}]}}
    )
    shop.write({"lint.toml": "a = 1\nb = 2\n", ".driftgate.yml": "hub: ../standards\n"}).driftgate("lock")
    shop.commit()
    assert "under `per-file-ignores`" in shop.stage({"lint.toml": "a = 1\n"}).hook("driftgate").out
