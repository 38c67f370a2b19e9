import json

import pytest

from tests.fake_github.live import add_ruleset
from tests.fake_github.repos import MERGE_SETTINGS

MAIN = {
    "name": "main",
    "conditions": {"ref_name": {"include": ["refs/heads/main", "refs/heads/next"], "exclude": []}},
    "rules": [{"type": "deletion"}, {"type": "pull_request", "parameters": {"required_approving_review_count": 2}}],
    "bypass_actors": [{"actor_type": "RepositoryRole", "actor_id": 5}],
}


@pytest.fixture
def shop(github, repo):
    repo.commit({".driftgate.yml": "hub: .\n"})
    github.repo.fields.update(
        {key: "PR_TITLE" if "_commit_" in key else True for key in MERGE_SETTINGS},
        temp_clone_token="do-not-write",
        topics=["b", "a"],
        security_and_analysis={"secret_scanning": {"status": "enabled"}},
    )
    return github.repo


def exported(repo):
    return {path.name: json.loads(path.read_text()) for path in (repo.path / "repo-config").iterdir()}


def test_export_then_audit_finds_no_drift(repo, shop, admin):
    for name in "main", "Main", "../up", "settings", "CON", "\u65e5":
        add_ruleset(shop, {**MAIN, "name": name})
    add_ruleset(shop, {"name": "bare"})
    add_ruleset(shop, {"name": "inherited"}, organization="acme")
    assert repo.driftgate("export").status == 0
    files = exported(repo)
    stems = ["actions", "bare", "con-2", "main-2", "main", "ruleset", "settings-2", "settings", "up"]
    assert sorted(files) == [f"{stem}.json" for stem in stems]
    assert list(files["up.json"]) == ["name", "target", "enforcement", "conditions", "rules", "bypass_actors"]
    assert not {"id", "name", "owner", "temp_clone_token"} & files["settings.json"].keys()
    assert [repo.status(check, "--live") for check in ("live.settings", "live.ruleset")] == ["pass", "pass"]
    assert repo.driftgate("export")[:2] == (0, "There is nothing new to write.\n")


def test_hidden_fields_are_named_and_other_keys_are_kept(repo, shop):
    add_ruleset(shop, MAIN)
    old = {"note": "ours", "name": "main", "rules": [], "bypass_actors": MAIN["bypass_actors"]}
    repo.write({"repo-config/trunk.json": old, "repo-config/old.json": {"rules": []}})
    out = repo.driftgate("export").out
    files = exported(repo)
    assert sorted(files) == ["old.json", "settings.json", "trunk.json"]
    assert {**files["trunk.json"], "rules": []}.items() >= old.items()
    assert len(files["trunk.json"]["rules"]) == 2
    assert "security_and_analysis" not in files["settings.json"]
    assert "Left out security_and_analysis: " in out and "Left out bypass_actors of the ruleset main: " in out
    assert "Kept in repo-config/trunk.json, and not taken from GitHub: note, bypass_actors\n" in out
    assert "Kept repo-config/old.json, though GitHub has no ruleset named old\n" in out


@pytest.mark.parametrize(("name", "text"), [("settings.yml", "has_wiki: true\n"), ("settings.json", "// why\n{}\n")])
def test_a_file_that_json_would_spoil_stops_the_export(repo, shop, name, text):
    add_ruleset(shop, MAIN)
    run = repo.write({f"repo-config/{name}": text}).driftgate("export")
    assert (run.status, f"repo-config/{name}: it is YAML or has comments" in run.err) == (2, True)
    assert [path.name for path in (repo.path / "repo-config").iterdir()] == [name]


@pytest.mark.parametrize(
    ("files", "is_written"),
    [({}, True), ({"registry/repos.yml": "repos: []"}, False), ({".driftgate.yml": None}, False)],
)
def test_one_repositorys_own_settings_are_not_written_for_a_hub(repo, shop, files, is_written):
    out = repo.write(files).driftgate("export").out
    settings = exported(repo)["settings.json"]
    assert ("topics" in settings, "has_issues" in settings) == (is_written, True)
    assert ("Left out default_branch, visibility, topics" in out) != is_written
