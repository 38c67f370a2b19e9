import pytest

from tests.support import brief

DESIGN = "## Architecture\n\n- Keep the service layer free of HTTP types.\n"
CONSTITUTION = ".specify/memory/constitution.md"


def statuses(repo, *words):
    return [check["status"] for check in repo.report(*words)["checks"] if check["id"] == "rules.boundary"]


def test_outside_spec_kit_it_waits_to_be_named(repo):
    repo.commit({"AGENTS.md": DESIGN})
    assert statuses(repo) == statuses(repo, "--select", "rules") == ["n/a"]
    assert statuses(repo, "--select", "rules.boundary") == ["fail"]
    repo.commit({".driftgate.yml": "extend-select: [rules.boundary]\n"})
    assert statuses(repo) == ["fail"]


def test_a_guess_never_fails_a_run(repo):
    repo.commit({"AGENTS.md": DESIGN, CONSTITUTION: "# Principles\n"})
    assert repo.findings("rules") == []
    repo.commit({".driftgate.yml": "extend-select: [rules.boundary]\n"})
    assert brief(repo.findings("rules"), "check", "line", "confidence", "edits") == [
        ("rules.boundary", 3, "medium", [])
    ]
    assert repo.driftgate("audit", "--select", "rules").status == 0


def test_a_package_keeps_its_own_design_rules_and_a_map_is_no_rule(repo):
    tour = "## Architecture\n\n- `api/` holds the service layer.\n"
    repo.commit({"AGENTS.md": tour, "web/AGENTS.md": DESIGN, CONSTITUTION: "# Principles\n"})
    assert repo.findings("rules.boundary") == []


def test_a_constitution_keeps_its_governance_and_testing_principles(repo):
    principles = "## Core Principles\n\n### Test first\n\nTests must come before code.\n"
    repo.commit({CONSTITUTION: principles + "\n## Governance\n\nEach pull request must pass review.\n"})
    assert repo.findings("rules.boundary") == []


@pytest.mark.parametrize(
    ("guide", "lines"),
    [("Be brief.\n", [(4,)]), ("Use `make a` and `make b`.\n", []), ("Read the constitution.\n", [])],
)
def test_unasked_it_reports_only_a_command_that_agents_never_hear_of(repo, guide, lines):
    rules = "## Workflow\n\n- Always squash commits.\n- Run `make a` first.\n- Run `make b` last.\n"
    repo.commit({"AGENTS.md": guide, CONSTITUTION: rules})
    assert brief(repo.findings("rules"), "line") == lines
