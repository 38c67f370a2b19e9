"""examples/hub, used as its README says."""

import shutil

import pytest

from tests.support import ROOT, GitRepo, brief

EXAMPLE = ROOT / "examples" / "hub"
CI = ".github/workflows/ci.yml"


def template(name):
    return (EXAMPLE / "templates" / name).read_text(encoding="utf-8")


OWN_FILES = {
    "network": {
        ".tflint.hcl": template("tflint.hcl"),
        "versions.tf": 'terraform {\n  required_version = ">= 1.9"\n}\n',
    },
    "billing": {
        ".golangci.yml": template("golangci.yml"),
        "go.mod": "module example.com/billing\n",
        "Dockerfile": "FROM gcr.io/distroless/static\nUSER nonroot\n",
    },
}
DRIFT = {
    "AGENTS.md": template("agent-rules.md").replace("Never apply", "Seldom apply"),
    "Dockerfile": "FROM gcr.io/distroless/static\nUSER root\n",
    CI: template("ci.yml")
    .replace("permissions:\n  contents: read\n", "")
    .replace(" -race", "")
    .replace("github.ref_type == 'tag'", "success()"),
}


@pytest.fixture
def member(hub, tmp_path):
    shutil.copytree(EXAMPLE, hub.path, dirs_exist_ok=True)
    hub.commit()

    def stand_up(name):
        repo = GitRepo(tmp_path / name)
        shared = {"README.md": f"# {name}\n", "AGENTS.md": template("agent-rules.md"), CI: template("ci.yml")}
        repo.commit({".driftgate.yml": "hub: ../standards\n", **shared, **OWN_FILES[name]})
        assert repo.driftgate("lock").status == 0
        repo.commit()
        return repo

    return stand_up


def declared(report):
    return {check["id"]: check["status"] for check in report["checks"] if check["id"].startswith("hub.")}


@pytest.mark.parametrize(("name", "module", "service"), [("network", "pass", "n/a"), ("billing", "n/a", "pass")])
def test_a_conforming_member(member, name, module, service):
    repo = member(name)
    report = repo.report()
    assert brief(report["findings"], "check", "path", "message") == []
    assert declared(report) == {
        "hub.declared": "pass",
        "hub.ci.permissions": "pass",
        "hub.terraform.no-backend": module,
        "hub.terraform.version": module,
        "hub.go.nonroot": service,
        "hub.go.race": service,
        "hub.go.rollback": "manual" if service == "pass" else "n/a",
    }
    assert repo.status("workflows.scenario") == "pass"
    assert repo.hook("driftgate", *repo.git("ls-files").split()) == (0, "", "")


def test_the_audit_of_a_drifted_service(member):
    repo = member("billing")
    repo.commit(DRIFT)
    assert sorted(brief(repo.report()["findings"], "check", "level", "path", "line")) == [
        ("carried.modified", "drift", "AGENTS.md", 9),
        ("hub.ci.permissions", "drift", CI, 7),
        ("hub.go.nonroot", "defect", "Dockerfile", 1),
        ("hub.go.race", "drift", CI, 12),
        ("workflows.scenario", "defect", CI, 19),
    ]


def test_the_hook_stops_the_drift_without_the_hub(member, hub):
    repo = member("billing")
    hub.path.rename(hub.path.with_name("gone"))
    run = repo.stage(DRIFT).hook("driftgate")
    assert run.status == 1
    for check in "carried.modified", "hub.ci.permissions", "hub.go.nonroot":
        assert check in run.out


def test_a_module_with_a_backend_and_a_misplaced_version(member):
    repo = member("network")
    main = 'terraform {\n  required_version = ">= 1.9"\n  backend "s3" {}\n}\n'
    repo.stage({"versions.tf": "terraform {}\n", "main.tf": main})
    assert brief(repo.report()["findings"], "check", "level", "path", "line") == [
        ("hub.terraform.no-backend", "defect", "main.tf", 3),
        ("hub.terraform.version", "drift", "versions.tf", 1),
    ]
    assert "hub.terraform.no-backend" in repo.hook("driftgate").out


def test_the_manifests_agree(member, hub):
    assert hub.status("registry.manifests", "--hub", ".") == "pass"
