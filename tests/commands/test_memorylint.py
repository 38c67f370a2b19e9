import hashlib
import json
import re

import pytest

CONSTITUTION = ".specify/memory/constitution.md"
BUILD = "- Compile with warnings as errors.\n- Run the unit tests before a release.\n"
GIT = "- Never push directly to the main branch.\n- Squash each pull request on merge.\n"
AGENTS = f"# Agents\n\n## Build\n\n{BUILD}\n## Git\n\n{GIT}"
PRINCIPLES = "# Principles\n\n## Design\n\n- Modules must not share mutable state.\n"
DESIGN = [
    "- Follow MVC in every screen.\n",
    "- Use Redux for state management.\n",
    "- Endpoints must be RESTful.\n",
    "- Prefer composition to inheritance.\n",
    "- Every public interface needs doc comments.\n",
]
CLEAN = {"AGENTS.md": AGENTS, CONSTITUTION: PRINCIPLES}
MOVE_IN, MOVE_OUT = ("boundary", "warning", "move", CONSTITUTION), ("boundary", "warning", "move", "AGENTS.md")
MANIFEST = """\
extension: {id: notes}
provides:
  commands:
    - name: speckit.notes.check
hooks:
  before_plan:
    command: speckit.notes.scan
"""
SITUATIONS = {
    "clean": (CLEAN, []),
    "bloated": ({**CLEAN, "AGENTS.md": AGENTS + "\n## Architecture\n\n" + "".join(DESIGN)}, [MOVE_IN] * 5),
    "conflicting": (
        {
            "AGENTS.md": "## Git\n\n- Always use Conventional Commits.\n",
            CONSTITUTION: "## Commits\n\n- Start each commit with a ticket id.\n- Never use Conventional Commits.\n",
        },
        [MOVE_OUT] * 2,
    ),
    "redundant": (
        {
            "AGENTS.md": "## Extensions\n\n- Extension commands must be named `speckit.<id>.<verb>`.\n",
            CONSTITUTION: "## Extensions\n\n- Command names follow the pattern `speckit.<id>.<verb>`.\n",
        },
        [MOVE_IN, ("redundancy", "info", "merge", CONSTITUTION)],
    ),
    "no constitution": ({"AGENTS.md": AGENTS}, []),
    "monorepo": (
        {
            "AGENTS.md": AGENTS,
            CONSTITUTION: PRINCIPLES + "\n## Style\n\n- Prefer short names.\n",
            "web/AGENTS.md": f"## Git\n\n{GIT}\n## Build\n\n- Run `npm run bundle` first.\n",
            "web/package.json": {"scripts": {"bundle": "true"}},
        },
        [MOVE_OUT, ("redundancy", "info", "merge", "AGENTS.md")],
    ),
    "many sources": (
        {"AGENTS.md": AGENTS, "CLAUDE.md": BUILD, ".cursor/rules/app.md": "## Design\n\n" + "".join(DESIGN[:3])},
        [*[MOVE_IN] * 3, ("reality", "info", "keep", "N/A"), ("redundancy", "info", "merge", "AGENTS.md")],
    ),
    "retired command": ({**CLEAN, "notes/extension.yml": MANIFEST}, [("reality", "warning", "rewrite", "N/A")]),
}


def audit(repo, select="rules.duplicate,rules.boundary,refs,imports"):
    run = repo.driftgate("audit", "--format", "memorylint", "--fail-on", "never", "--select", select)
    assert run.status == 0, run.err
    return run.out, json.loads(run.out.split("```memorylint-report.json\n")[1].split("```")[0])


def outline(data):
    keys = "drift_type", "severity", "suggested_action", "recommended_destination"
    return [tuple(finding[key] for key in keys) for finding in data["findings"]]


@pytest.mark.parametrize("name", SITUATIONS)
def test_situations(repo, name):
    files, expected = SITUATIONS[name]
    repo.commit(files)
    assert outline(audit(repo)[1]) == expected


def test_dead_commands_make_their_rules_obsolete(repo):
    rules = "- Run `scripts/ship.sh` to release.\n- Run `npm run e2e` first.\n"
    repo.commit({"AGENTS.md": rules, "scripts/ship.sh": "true\n", "package.json": {"scripts": {"e2e": "true"}}})
    repo.commit({"scripts/ship.sh": None, "package.json": None})
    _, data = audit(repo)
    assert outline(data) == [("reality", "warning", "delete", "N/A")] * 2
    assert [(rule["category"], rule["status"]) for rule in data["instruction_map"]] == [("obsolete", "obsolete")] * 2


def test_sections_families_and_hashes(repo):
    files = {
        "AGENTS.md": "Always wrap\nlong lines. Never write ` ``` ` or ##[x] | y.\n",
        ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: make all\n",
        "README.md": "A small tool.\n\nYou must install the CLI.\n",
        "notes/extension.yml": MANIFEST,
        "tests/smoke.sh": "# Tests must not need a network.\ntrue\n",
    }
    repo.commit(files)
    text, data = audit(repo, "rules.duplicate")
    titles = ["Instruction Map", "Findings", "Summary", "Metrics", "Source Metadata", "Machine-Readable Report"]
    assert re.findall("^## (.*)", text, re.MULTILINE) == titles
    assert [(rule["line_range"], rule["summary"]) for rule in data["instruction_map"]] == [
        ("1-2", "Always wrap long lines."),
        ("2", "Never write ` ``` ` or ##[x] | y."),
        ("4", "run: make all"),
        ("3", "You must install the CLI."),
        ("7", "command: speckit.notes.scan"),
        ("1", "Tests must not need a network."),
    ]
    hashes = {path: hashlib.sha256(content.encode()).hexdigest() for path, content in files.items()}
    assert {file["path"]: file["sha256"] for file in data["source_metadata"]} == hashes
    assert (data["schema_version"], data["workspace_root"]) == ("1.0", str(repo.path.resolve()))


def test_a_move_is_handed_to_a_person(repo):
    repo.commit({"AGENTS.md": "## Architecture\n\n" + DESIGN[0], CONSTITUTION: PRINCIPLES})
    (finding,) = audit(repo)[1]["findings"]
    assert "edits" not in finding
    assert finding["manual_handoff"] == {
        "target_path": CONSTITUTION,
        "target_section": "Design",
        "rule_text": "Follow MVC in every screen.",
        "merge_rationale": f'"Follow MVC in every screen." reads as architecture, which {CONSTITUTION} owns',
        "requires_human_review": True,
    }


def test_two_findings_never_edit_one_line(repo):
    repo.commit({"AGENTS.md": "- Read `docs/a.md` and `docs/b.md`.\n", "docs/a.md": "one\n", "docs/b.md": "two\n"})
    repo.git("mv", "docs", "guide")
    repo.commit()
    edits = [[edit["replacement"] for edit in f.get("edits", ())] for f in audit(repo)[1]["findings"]]
    assert edits == [[["- Read `guide/a.md` and `docs/b.md`."]], []]


def test_a_crlf_file_is_hashed_as_it_lies_and_gets_no_edits(repo):
    content = (GIT * 2).replace("\n", "\r\n").encode()
    repo.commit({".gitattributes": "* text=auto\n", "AGENTS.md": content})
    _, data = audit(repo)
    assert data["source_metadata"] == [{"path": "AGENTS.md", "sha256": hashlib.sha256(content).hexdigest()}]
    assert (len(data["findings"]), data["metrics"]["files_that_would_be_modified"]) == (1, [])


def test_what_could_not_be_read_is_said(repo):
    repo.commit({"AGENTS.md": "<!-- SPECKIT START -->\n" + GIT})
    text, data = audit(repo)
    assert "The audit is incomplete" in text
    assert (data["instruction_map"], len(data["unverified"])) == ([], 1)
