import pytest

from driftgate.checks.hub.declared import built_in
from driftgate.checks.hub.form import validate
from tests.support import brief

CI = ".github/workflows/ci.yml"
CACHE = "docker.cache.registry"
GOOD_CACHE = "{uses: docker/build-push-action@v6, with: {push: true, cache-to: 'type=registry,ref=a:buildcache-main'}}"
BAD_CACHE = "{uses: docker/build-push-action@v6, with: {cache-to: type=gha}}"


def workflow(*steps, job=""):
    return f"on: push\njobs:\n  build:\n    {job}\n    steps:\n" + "".join(f"      - {step}\n" for step in steps)


def calling(target):
    return f"on: push\njobs:\n  build:\n    uses: {target}\n"


def manifests(*checks, **entry):
    return {
        "registry/repos.json": {"repos": [{"name": "shop", "types": ["kind"], **entry}]},
        "spec/project-types.json": {"types": {"kind": {"checks": list(checks)}}},
    }


def verdict(repo, hub, name):
    report = repo.report("--select", f"hub.{name}", "--hub", hub, "--repo", "shop")
    status = next(check["status"] for check in report["checks"] if check["id"] == f"hub.{name}")
    return report["findings"][0]["level"] if status == "fail" else status


@pytest.mark.parametrize("name", built_in())
def test_built_in_checks_are_in_the_form(name):
    assert validate(built_in()[name]) is None


def props(body):
    return f"<Project><PropertyGroup>{body}</PropertyGroup></Project>"


STRICT = {"Directory.Build.props": props("<TreatWarningsAsErrors>true</TreatWarningsAsErrors>")}
CENTRAL = {"Directory.Packages.props": props("<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>")}
VERSIONED = {"a/a.csproj": '<Project><ItemGroup><PackageReference Include="xunit" Version="2"/></ItemGroup></Project>'}
PROJECT = {"pyproject.toml": "[project]\nname = 'a'\n"}
PUBLISH = "{uses: pypa/gh-action-pypi-publish@v1, with: {skip-existing: true}}"
LF = {"uv.lock": "", ".gitattributes": "* text=auto eol=lf\n"}
HUGO_DOWNLOAD = "run: curl -O https://github.com/gohugoio/hugo/releases/download/v1/h.deb"


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("csharp.analyzers.zerowarnings", STRICT, "pass"),
        ("csharp.analyzers.zerowarnings", VERSIONED, "defect"),
        ("csharp.centralconfig.props", STRICT | CENTRAL, "pass"),
        ("csharp.centralconfig.props", STRICT | CENTRAL | VERSIONED, "drift"),
        ("csharp.coverage.codecov", STRICT, "n/a"),
        ("csharp.coverage.codecov", VERSIONED, "defect"),
        ("nuget.publish.oidc", {CI: workflow("run: dotnet nuget push -k ${{ secrets.NUGET_API_KEY }}")}, "defect"),
        ("nuget.publish.skipduplicate", {CI: workflow("run: dotnet nuget push --skip-duplicate")}, "pass"),
        ("nuget.publish.skipduplicate", {CI: workflow("run: dotnet nuget push # --skip-duplicate")}, "defect"),
        ("pypi.publish.oidc", {CI: workflow(PUBLISH)}, "pass"),
        ("pypi.publish.oidc", {CI: workflow("{uses: pypa/gh-action-pypi-publish@v1, with: {password: x}}")}, "defect"),
        ("pypi.publish.environment", {CI: workflow(PUBLISH, job="environment: release")}, "drift"),
        ("python.profile.detect", PROJECT | LF, "pass"),
        ("python.profile.detect", PROJECT, "drift"),
        ("python.profile.detect", LF, "drift"),
        ("python.pyright.config", {"pyproject.toml": "[tool.ruff]\n"}, "n/a"),
        ("python.pyright.config", PROJECT, "defect"),
        ("python.uvlock.pinned", LF | {".editorconfig": "[*]\nend_of_line = lf\n"}, "pass"),
        ("python.uvlock.pinned", LF | {".editorconfig": "[*]\n[*.sh]\nend_of_line = lf\n"}, "drift"),
        ("python.scripts.uvx", {CI: workflow("run: uvx ruff@0.1.0 check")}, "drift"),
        ("dotnet-publish.smoke.subset", {CI: workflow("run: dotnet publish")}, "drift"),
        (CACHE, {CI: workflow(GOOD_CACHE)}, "pass"),
        (CACHE, {CI: workflow(BAD_CACHE)}, "defect"),
        ("docker.always.repush", {CI: workflow(GOOD_CACHE, job="if: needs.a.outputs.exists == 'false'")}, "drift"),
        ("hugo.build.strict", {CI: workflow("run: hugo --minify --gc --panicOnWarning", "run: hugo version")}, "pass"),
        ("hugo.build.strict", {CI: workflow("run: hugo --gc --minify --panicOnWarning", "run: hugo")}, "drift"),
        ("hugo.generator.pinned", {CI: workflow(HUGO_DOWNLOAD, "run: sha256sum -c sums")}, "pass"),
        ("hugo.generator.pinned", {CI: workflow(HUGO_DOWNLOAD)}, "drift"),
        ("hugo.output.uncommitted", {"public/index.html": "a"}, "defect"),
        ("hugo.output.uncommitted", {".gitignore": "public/\n"}, "manual"),
        ("hugo.deploy.atomic", {}, "manual"),
        ("ha.typecheck.mypy", {CI: workflow("run: mypy src")}, "drift"),
    ],
)
def test_built_in_checks(repo, hub, name, files, expected):
    hub.commit(manifests({"id": name, "assert": "As the hub words it."}))
    repo.commit(files)
    assert verdict(repo, hub, name) == expected


@pytest.mark.parametrize("entry", [{"types": ["other"]}, {"profiles": {"kind": "lint-only"}}])
def test_the_gate(repo, hub, entry):
    hub.commit(manifests({"id": CACHE, "minProfile": "build"}, **entry))
    repo.commit({CI: workflow(BAD_CACHE)})
    assert verdict(repo, hub, CACHE) == "n/a"


def test_each_layer_replaces_the_one_below(repo, hub):
    hub.commit(manifests({"id": CACHE, "letter": {"file": "a"}}))
    repo.commit({"a": "a\n"})
    assert verdict(repo, hub, CACHE) == "pass"
    hub.commit({"spec/driftgate.yml": {"checks": [{"id": CACHE, "intent": {"file": "b"}}]}})
    assert verdict(repo, hub, CACHE) == "defect"
    repo.commit({".driftgate.yml": {"checks": [{"id": CACHE, "letter": {"file": "b"}}]}})
    assert verdict(repo, hub, CACHE) == "drift"


def test_a_mistake_in_the_hub_names_its_line(repo, hub):
    hub.commit(
        {"spec/project-types.yml": "crossCutting:\n  ci:\n    checks:\n      - id: a\n        leter: {file: a}\n"}
    )
    hub.commit({"spec/files.json": {}})
    repo.commit()
    run = repo.driftgate("audit", "--hub", hub)
    assert run.status == 2
    assert "the hub's spec/project-types.yml:5: unknown key `leter`" in run.err


def test_a_covered_check_takes_the_status_of_the_built_in_one(repo, hub):
    hub.commit(manifests({"id": "plain", "covered-by": ["text.ascii"]}))
    repo.commit({"README.md": "a \u2014 b\n"})
    report = repo.report("--select", "hub,text.ascii", "--hub", hub, "--repo", "shop")
    assert [check["id"] for check in report["checks"] if check["status"] == "fail"] == ["text.ascii", "hub.plain"]
    assert brief(report["findings"], "check") == [("text.ascii",)]


def test_a_hub_workflow_is_read_at_its_pin(repo, hub):
    task = ".github/workflows/task.yml"
    action = {".github/actions/image/action.yml": f"runs:\n  steps:\n    - {BAD_CACHE}\n"}
    old = hub.commit(manifests({"id": CACHE}) | action | {task: workflow("uses: $/.github/actions/image")})
    new = hub.commit({task: workflow("{uses: ./.github/actions/optional, if: inputs.hook}", GOOD_CACHE)})
    for pin, expected in (new, "pass"), ("0" * 40, "unverified"), (old, "defect"):
        repo.commit({CI: calling(f"acme/standards/{task}@{pin}")})
        assert verdict(repo, hub, CACHE) == expected
    findings = repo.findings("hub", "--hub", hub, "--repo", "shop")
    assert set(brief(findings, "path", "line")) == {(CI, 4)}
    assert any("the hub's .github/actions/image/action.yml:3" in finding["message"] for finding in findings)


def test_calls_that_loop_end(repo, hub):
    hub.commit(manifests({"id": CACHE}))
    action = f"runs:\n  steps:\n    - uses: ./image\n    - {GOOD_CACHE}\n"
    repo.commit(
        {CI: calling(f"./{CI}"), ".github/workflows/b.yml": workflow("uses: ./image"), "image/action.yml": action}
    )
    assert verdict(repo, hub, CACHE) == "pass"
