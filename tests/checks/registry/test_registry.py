import pytest

from tests.support import brief

ENTRY = "in the entry for shop in the hub's registry/repos.json"
TYPES = {
    "rust": {"detect": ["Cargo.toml"], "requiredFiles": ["Cargo.lock"], "checks": [{"id": "rust.lock.kept"}]},
    "crate": {"detect": ["cargo publish"], "checks": [{"id": "crate.publish.trusted"}]},
    "shader": {"detect": ["*.{wgsl,glsl}"]},
    "notes": {"detect": ["a repo with only prose"]},
}
SECRETS = {
    "mechanisms": {"trusted": {"workflowNeeds": ["id-token: write", "environment: crates"]}},
    "targetMechanisms": {"crates": "trusted", "zip": None},
}
CI = ".github/workflows/ci.yml"


def workflow(job):
    return f"on: push\njobs:\n  ship:\n    {job}\n"


@pytest.fixture
def audit(repo, hub):
    def run(select, files, *words, **entry):
        registry = {"owner": "acme", "repos": [{"name": "shop", "status": "cataloged", **entry}]}
        manifests = {"registry/repos.json": registry, "spec/project-types.json": {"types": TYPES}}
        hub.commit({**manifests, "spec/secrets.json": SECRETS})
        repo.commit(files)
        return repo.findings(select, "--hub", hub, *words)

    return run


def test_a_declared_type_needs_a_sign(audit):
    files = {"a/Cargo.toml": "", CI: workflow("steps: [{name: cargo publish, run: '# cargo publish'}]")}
    findings = audit("registry.type", files, types=["rust", "crate", "shader", "notes"])
    assert brief(findings, "subject", "confidence", "remedy") == [
        ("crate", "medium", f'{ENTRY}, set `"types": ["rust", "shader", "notes"]`'),
        ("shader", "high", f'{ENTRY}, set `"types": ["rust", "crate", "notes"]`'),
    ]


def test_a_type_in_prose_is_left_to_a_person(audit, repo, hub):
    assert audit("registry.type", {}, types=["notes"]) == []
    assert repo.status("registry.type", "--hub", hub) == "manual"


def test_a_broken_workflow_proves_nothing(audit):
    findings = audit("registry.type", {CI: "jobs: ["}, types=["crate"])
    assert brief(findings, "level", "path") == [("unverified", CI)]


def test_an_undeclared_type_is_advice_that_a_note_settles(audit):
    files = {"Cargo.toml": "", "vendor/a.wgsl": "", "tests/fixtures/b.glsl": ""}
    assert brief(audit("registry", files), "check", "level", "subject") == [
        ("registry.undeclared-type", "note", "rust")
    ]
    assert audit("registry", {}, driftNotes=["The rust sample is not built."]) == []


def test_types_are_proposed_and_not_applied(audit):
    files = {"Cargo.toml": "", CI: workflow("steps: [{run: cargo  publish}]")}
    (finding,) = audit("registry", files, status="backlog", classificationPending=True)
    assert finding["evidence"] == f"rust: Cargo.toml; crate: `cargo publish` at {CI}:4; to judge by hand: notes"
    assert finding["remedy"] == (
        f'{ENTRY}, set `"status": "cataloged"` and `"types": ["rust", "crate"]`, and remove `classificationPending`'
    )


def test_an_unlisted_repository_gets_a_whole_entry(audit):
    (finding,) = audit("registry.classification", {"a.glsl": ""}, name="other")
    assert finding["remedy"] == (
        'add `{"name": "shop", "status": "cataloged", "types": ["shader"]}` '
        "to `repos` in the hub's registry/repos.json"
    )


def test_required_files_are_reported_once(audit, hub):
    assert brief(audit("registry.required-file", {}, types=["rust"]), "level", "path") == [("defect", "Cargo.lock")]
    hub.write({"spec/files.json": {"baseline": [{"path": "Cargo.lock"}]}})
    assert audit("registry.required-file", {}, types=["rust"]) == []


def test_ground_truth(audit):
    assert audit("registry", {}, groundTruthBranch="trunk") == []
    findings = audit("registry", {}, groundTruthBranch="develop")
    assert brief(findings, "remedy") == [(f'{ENTRY}, set `"groundTruthBranch": "main"`',)]


def test_citations_resolve_against_the_catalog_and_the_types(audit):
    notes = ["(rust.lock.kep)", "(crate.publish.trusted)", "(rust.lock.kept)", "(rust.toml) (1.2.3) (docs.example.com)"]
    assert brief(audit("registry.note", {}, types=["rust"], driftNotes=notes), "message") == [
        ("a drift note cites crate.publish.trusted, a check of the type crate, which the entry does not declare",),
        ("a drift note cites rust.lock.kep, which the hub lacks (did you mean rust.lock.kept?)",),
    ]


def test_a_note_is_stale_once_its_check_passes(audit):
    entry = {"types": ["rust"], "driftNotes": ["No lock file (registry.required-file)."]}
    both = "registry.stale-note,registry.required-file"
    assert brief(audit(both, {}, **entry), "check") == [("registry.required-file",)]
    assert audit(both, {".driftgate.yml": "per-file-ignores: {Cargo.lock: [registry]}\n"}, **entry) == []
    assert brief(audit(both, {"Cargo.lock": ""}, **entry), "level", "confidence", "remedy") == [
        ("drift", "high", f'{ENTRY}, delete "No lock file (registry.required-file)." from `driftNotes`')
    ]
    assert audit(both, {}, "--since", "HEAD~2", **entry) == []
    assert brief(audit("registry.stale-note", {}, **entry), "level") == [("note",)]


def test_open_work_is_contradicted_only_by_a_whole_clean_audit(audit, repo, hub):
    def stale():
        findings = repo.report("--hub", hub)["findings"]
        return brief([f for f in findings if f["check"] == "registry.stale-note"], "level", "confidence", "subject")

    notes = ["Tests are still owed.", "Follows TODO.md, as allowed."]
    assert brief(audit("registry", {"a.txt": "a\n"}, driftNotes=notes), "level") == [("note",)]
    assert stale() == [("drift", "medium", notes[0])]
    hub.commit({"spec/files.json": {"baseline": [{"path": "a.txt"}, {"path": "LICENSE"}]}})
    assert stale() == [("note", "medium", notes[0])]


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        ("{permissions: {id-token: 'write'}, environment: {name: crates}}", []),
        ("environment: crates # id-token: write", [("drift", "high", "id-token: write")]),
        (
            "{permissions: {id-token: write}, environment: '${{ vars.E }}'}",
            [("drift", "medium", "environment: crates")],
        ),
        ("{permissions: {id-token: write}, uses: acme/standards/.github/workflows/ship.yml@v1}", []),
        (
            "{permissions: {id-token: write}, uses: other/standards/.github/workflows/ship.yml@v1}",
            [("unverified", "high", "environment: crates")],
        ),
    ],
)
def test_workflow_needs(audit, hub, job, expected):
    hub.write({".github/workflows/ship.yml": workflow("environment: crates")})
    findings = audit("workflows.mechanism", {CI: workflow(job)}, publish=[{"target": "crates"}])
    assert brief(findings, "level", "confidence", "subject") == expected


def test_the_hubs_faults_fail_the_hub_and_no_member(repo, hub):
    hub.commit(
        {
            "registry/repos.yml": """\
                repos:
                  - {name: standards}
                  - {name: shop, types: [rusty], profiles: {crate: build}}
                  - {name: Shop, status: excluded, publish: [{target: zip}, {target: crate}]}
                """,
            "spec/project-types.json": {"types": TYPES},
            "spec/secrets.yml": "targetMechanisms: {zip: null, crates: trusted}\n",
            "spec/files.yml": """\
                baseline:
                  - {path: A.md, appliesTo: [rust, shadr, release], sections: [{name: Gone, fidelity: verbatim}]}
                  - {path: b.txt, fidelity: verbatim}
                """,
            "spec/divergences.yml": """\
                dispositions:
                  - {path: A.md > Gone, repos: [SHOP, blog]}
                  - {path: A.md > Other}
                gaps: [{path: A.md}]
                """,
            "A.md": "# A\n",
        }
    )
    findings = hub.findings("registry.manifests", "--hub", ".")
    assert set(brief(findings, "level", "confidence")) == {("drift", "high")}
    assert brief(findings, "path", "line", "subject") == [
        ("registry/repos.yml", 3, "rusty"),
        ("registry/repos.yml", 3, "crate"),
        ("registry/repos.yml", 4, "Shop"),
        ("registry/repos.yml", 4, "Shop"),
        ("registry/repos.yml", 4, "crate"),
        ("spec/divergences.yml", 2, "blog"),
        ("spec/divergences.yml", 3, "A.md > Other"),
        ("spec/divergences.yml", 4, "A.md"),
        ("spec/files.yml", 2, "shadr"),
        ("spec/files.yml", 2, "Gone"),
        ("spec/files.yml", 3, "b.txt"),
        ("spec/secrets.yml", 1, "trusted"),
    ]
    repo.commit()
    assert repo.status("registry.manifests", "--hub", hub) == "n/a"
