import pytest

from tests.checks.specs.livespec import FEATURE, FRAMEWORK, OUTCOMES, PROJECT, agents, registry, spec
from tests.hooks.test_reach import watched_run
from tests.support import brief


@pytest.fixture
def project(repo):
    repo.commit(PROJECT)
    return repo


def test_a_sound_project_has_no_findings(project):
    assert project.findings("specs") == []


def test_other_kinds_of_specs_are_not_judged(repo):
    repo.commit({"specs/001-login/spec.md": "# Login\n", "specs/login.spec.md": "# Test plan\n", "AGENTS.md": agents()})
    checks = repo.report("--select", "specs")["checks"]
    assert {check["status"] for check in checks if check["id"].startswith("specs.")} == {"n/a"}


@pytest.mark.parametrize(
    "value",
    [
        " ../foundation/{}.spec.md",
        " foundation/{}.spec.md # why",
        " [PURPOSE.md, 'specs/foundation/{}.spec.md (1: a, b)']",
        " [\n  PURPOSE.md,\n  specs/foundation/{}.spec.md,\n]",
        '\n- "specs/foundation/{}.spec.md"\n- all_projects\n- specs/workspace/',
        "\n  - specs/*/{}.spec.md\n  - https://example.com/a.md",
    ],
)
def test_each_form_of_relation_is_followed(project, value):
    project.write({FEATURE: spec(f"satisfies:{value.format('outcomes')}\n")})
    assert project.findings("specs.reference") == []
    project.write({FEATURE: spec(f"satisfies:{value.format('gone')}\n")})
    assert [f["subject"].rpartition("/")[2] for f in project.findings("specs.reference")] == ["gone.spec.md"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_files_read_the_same(project, encoding):
    project.write({FEATURE: spec("satisfies: gone.md\n").replace("\n", "\r\n").encode(encoding)})
    assert brief(project.findings("specs")) == [("specs.reference", FEATURE, 4, "gone.md")]


def test_a_cycle_of_upward_relations(project):
    project.write({OUTCOMES: spec(f"derives-from: {FEATURE}\n")})
    assert brief(project.findings("specs")) == [("specs.reference", OUTCOMES, 4, FEATURE)]


def test_what_cannot_be_seen_is_unverified(project):
    project.write({FEATURE: spec("governed-by: .livespec/base.spec.md\n"), "specs/features/b.spec.md": b"\0"})
    assert brief(project.findings("specs.reference"), "level", "path") == [
        ("unverified", "specs/features/b.spec.md"),
        ("unverified", FEATURE),
    ]


def test_a_heading_in_a_fence_is_no_section(project):
    project.write({FEATURE: "---\ncriticality: CRITICAL\n---\n## Requirements\n- a\n\n```\n## Validation\n```\n"})
    assert brief(project.findings("specs.format"), "level", "subject") == [
        ("drift", "## Validation"),
        ("drift", "failure_mode"),
        ("note", "[!]"),
    ]


def test_registry_faults(project):
    entries = "\n  - id: DEBT-1\n    summary: Fix exports\n  - id: DEC-2\n  - {id: DEBT-3}"
    body = "## DEBT-1: Exports\n\n## DEBT-4: Imports\n\n## UTF-8 names"
    project.write(
        {
            "registries/debt.md": registry("debt", entries, body),
            "registries/decisions.md": registry("debt", reviewed="2026-02-30"),
            "registries/security.md": None,
        }
    )
    assert [finding["message"] for finding in project.findings("specs.registry")] == [
        "DEC-2 has the wrong prefix",
        "DEBT-3 is in the index, but has no section",
        "DEBT-4 has a section, but is not in the index",
        "`type` is debt, unlike the file's name",
        "`last_reviewed` is 2026-02-30, which is not a date",
        "the required security registry is missing",
        "the summary of DEBT-1 reads like a work item",
    ]


@pytest.mark.parametrize(("reviewed", "levels"), [("2025-12-02", []), ("2025-12-01", ["note"])])
def test_a_review_is_overdue_after_90_days(project, reviewed, levels):
    project.write({"registries/debt.md": registry("debt", reviewed=reviewed)})
    assert [finding["level"] for finding in project.findings("specs")] == levels


def test_routing(project):
    project.commit({**FRAMEWORK, "commands/a.md": "# A\n", "commands/b.md": "---\nroutes-to: skills/b/SKILL.md\n---\n"})
    assert brief(project.findings("specs.routing"), "path", "subject") == [
        ("commands/a.md", "routes-to"),
        ("commands/b.md", "skills/b/SKILL.md"),
    ]


def test_a_generated_file_that_changed_alone(project):
    project.commit({"PURPOSE.md": "# New purpose\n"})
    project.commit({"AGENTS.md": agents("Regenerated.")})
    assert project.findings("specs") == []
    project.commit({"AGENTS.md": agents("By hand.")})
    assert brief(project.findings("specs"), "check", "path", "confidence") == [
        ("specs.generated", "AGENTS.md", "medium")
    ]


def test_the_hook_blocks_only_what_the_commit_broke(project):
    project.commit({"specs/features/old.spec.md": spec("satisfies: gone.md\n")})
    assert project.stage({"PURPOSE.md": "# New purpose\n"}).hook("driftgate").status == 0
    run = project.stage({OUTCOMES: None}).hook("driftgate")
    assert run.status == 1
    assert f"{OUTCOMES}, which does not exist" in run.out
    assert "gone.md" not in run.out


def test_a_project_whose_only_spec_is_unreadable_is_unverified(repo):
    repo.commit({FEATURE: b"\0"})
    assert repo.status("specs.format") == "unverified"


def test_an_unreadable_spec_may_be_the_one_that_marks_the_project(repo):
    others = {"AGENTS.md": "**Generated file**\n", "registries/debt.md": "---\nstore: registry\ntype: debt\n---\n"}
    repo.commit({FEATURE: b"\0", OUTCOMES: "# Outcomes\n", **others})
    checks = "context", "format", "generated", "layout", "reference", "registry"
    assert {repo.status(f"specs.{check}") for check in checks} == {"unverified"}
    assert brief(repo.findings("specs"), "level", "path") == [("unverified", FEATURE)]
    assert "UNVERIFIED" in repo.driftgate("specs", "validate").out


def test_a_version_file_that_is_a_dead_link_marks_the_project(repo):
    (repo.path / ".livespec-version").symlink_to("gone")
    repo.commit({OUTCOMES: "# Outcomes\n"})
    assert repo.findings("specs.format")


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"PURPOSE.md": None}, "specs.reference"),
        ({FEATURE: "---\ncriticality: CRITICAL\n---\n"}, "specs.format"),
        ({"specs/misc/tax.spec.md": spec()}, "specs.layout"),
        ({"registries/debt.md": None}, "specs.registry"),
        ({"skills/go/SKILL.md": None}, "specs.routing"),
    ],
)
def test_one_file_is_enough_to_start_a_check_in_the_hook(project, change, check):
    project.commit(FRAMEWORK)
    run = project.stage(change).hook("driftgate")
    assert (run.status, f" {check} " in run.out) == (1, True)


def test_an_edit_of_code_imports_no_check(project):
    status, _, modules = watched_run(project.stage({"src/billing.py": "def send(to): ...\n"}))
    assert (status, [name for name in modules if name.startswith("driftgate.checks.specs.")]) == (0, [])


def test_the_full_field_set_is_asked_for_where_most_specs_use_it(repo):
    full = "type: behavior\ncategory: features\nfidelity: behavioral\ngoverned-by: []\nsatisfies: []\n"
    repo.commit({FEATURE: spec(full)})
    assert brief(repo.findings("specs"), "level", "remedy") == [("note", "add `guided-by`")]
    assert repo.write({FEATURE: spec(full + "guided-by: []\n")}).findings("specs") == []
