import pytest

from tests.checks.specs.livespec import FEATURE, FRAMEWORK, MAP, PROJECT, agents, result, spec


@pytest.fixture
def project(repo):
    repo.commit({**PROJECT, **FRAMEWORK})
    return repo


@pytest.mark.parametrize(
    ("mode", "verdict"),
    [
        ("status", "GREEN 100%"),
        ("health", "GREEN 100%"),
        ("validate", "7/7 checks passed"),
        ("msl", "6/6 specs minimal"),
        ("scope", "PASS"),
        ("coverage", "1/1 code files specified"),
        ("context", "CURRENT"),
    ],
)
def test_a_sound_project_passes_in_each_format(project, mode, verdict):
    assert result(project, mode)["verdict"] == verdict
    assert project.driftgate("specs", mode).out.split("\n")[0].endswith(f": {verdict}")
    assert f"- **Result:** {verdict}\n" in project.driftgate("specs", mode, "--format", "markdown", ".").out


def test_status_lists_issues_and_stale_context(project):
    project.commit({FEATURE: spec("satisfies: gone.md\n"), "PURPOSE.md": "# New\n"})
    assert result(project, fails=True)["data"] == {"color": "YELLOW", "percent": 88, "issues": 1, "context": "STALE"}


def test_health_is_red_where_little_is_sound(repo):
    repo.commit({FEATURE: "---\ncriticality: CRITICAL\nsatisfies: gone.md\n---\n"})
    assert result(repo, "health", fails=True)["verdict"] == "RED 14%"


def test_provenance(project):
    report = project.driftgate("specs", "health", "--format", "markdown").out
    assert "do not remove -->\n**LiveSpec version:** 5.8.0  \n**Report generated:** 2026-03-02 09:15 UTC" in report
    assert f"**Git HEAD:** {project.git('rev-parse', 'HEAD')[:7]}\n<!-- End provenance -->" in report


def test_validate_fails_each_check(project):
    project.commit(
        {
            "specs/misc/a.spec.md": "---\nsatisfies: gone.md\n---\n",
            "PURPOSE.md": "# New\n",
            "project.yaml": "livespec:\n  version: 5.7.0\n",
            "skills/go/SKILL.md": None,
            "registries/debt.md": None,
        }
    )
    assert [(s["status"], s["summary"]) for s in result(project, "validate", fails=True)["sections"][:7]] == [
        ("FAIL", "3/4 valid, 0 in cycles"),
        ("FAIL", "AGENTS.md stale"),
        ("FAIL", "6/7 specs complete"),
        ("FAIL", "6/7 specs in place"),
        ("FAIL", "3/4 files at 5.8.0"),
        ("FAIL", "0/1 commands route correctly"),
        ("FAIL", "2/3 registries sound"),
    ]
    assert result(project, "validate", "--branch", "HEAD~")["verdict"] == "7/7 checks passed"


def test_msl_advises(project):
    project.write({FEATURE: spec(requirements="- [!] Use the requests library\n- Export is fast\n" + "- a\n" * 200)})
    assert result(project, "msl")["data"] == {"over_100_lines": 1, "over_200_lines": 1, "detail": 1, "vague": 1}


def test_scope_accepts_a_folder_that_the_taxonomy_names(project):
    project.write({"specs/processes/a.spec.md": spec()})
    assert result(project, "scope", fails=True)["verdict"] == "FAIL"
    project.write({"specs/workspace/taxonomy.spec.md": spec(requirements="- [!] `specs/processes/` holds runbooks")})
    assert result(project, "scope")["verdict"] == "PASS"


def test_coverage_by_link_and_by_name(project):
    project.write(
        {
            "specs/features/export.spec.md": spec("specifies: src/out/\n"),
            "specs/features/search.spec.md": spec(),
            "src/out/csv.py": "",
            "src/tax.ts": f"// Implements: {FEATURE}\n",
            "src/orphan.py": "",
            "tests/test_tax.py": "",
        }
    )
    data = result(project, "coverage")["data"]
    assert (data["unspecified"], data["without_code"]) == (["src/orphan.py"], ["specs/features/search.spec.md"])


@pytest.mark.parametrize(
    ("name", "verdict", "scope", "targets"),
    [
        ("naming", "STALE", "MINOR", ["AGENTS.md", "ctxt/design.md"]),
        ("vendors", "CURRENT", "MINOR", []),
        ("layout", "STALE", "FULL", []),
        ("context-architecture", "STALE", "FULL", []),
        ("new", "STALE", "FULL", []),
    ],
)
def test_context_scope(project, name, verdict, scope, targets):
    project.write({f"specs/workspace/{name}.spec.md": spec(requirements=MAP) + "- More\n"})
    context = result(project, "context", fails=verdict == "STALE")
    assert (context["verdict"], context["data"]["scope"], context["data"]["targets"]) == (verdict, scope, targets)
    project.commit({"AGENTS.md": agents("Regenerated.")})
    assert result(project, "context")["verdict"] == "CURRENT"


def test_full_is_an_option_of_context_alone(project):
    assert result(project, "context", "--full")["data"]["scope"] == "FULL"
    run = project.driftgate("specs", "health", "--full")
    assert run.status == 2
    assert "--full is an option of `driftgate specs context`" in run.err


def test_a_shallow_clone_is_unverified(project, tmp_path):
    project.commit({"PURPOSE.md": "# New\n"})
    assert result(project.clone(tmp_path / "shallow", "--depth=1"), "context")["verdict"] == "UNVERIFIED"


def test_a_project_inside_a_repository(repo):
    repo.commit({f"examples/shop/{FEATURE}": spec()})
    assert result(repo, "validate")["verdict"] == "N/A"
    assert result(repo, "validate", "examples/shop")["verdict"] == "3/3 checks passed, 4 n/a"


@pytest.mark.parametrize("mode", ["health", "msl", "coverage"])
def test_nothing_is_scored_if_no_spec_can_be_read(repo, mode):
    repo.commit({".livespec-version": "5.8.0\n", "specs/features/pay.spec.md": b"\0"})
    run = repo.driftgate("specs", mode)
    assert (run.status, run.out, "specs/features/pay.spec.md: " in run.err) == (2, "", True)
