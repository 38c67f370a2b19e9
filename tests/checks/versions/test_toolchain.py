import pytest

from driftgate.checks.versions.toolchain.rules import RULES
from tests.support import brief

CHECK = "versions.toolchain"
CI = ".github/workflows/ci.yml"
PYTHON = {"pyproject.toml": '[project]\nname = "shop"\nrequires-python = ">=3.12"\n'}
NODE = {"package.json": {"engines": {"node": ">=22"}}}
GO = {"go.mod": "module shop\n\ngo 1.25.0\n"}
RUST = {"Cargo.toml": '[package]\nname = "shop"\nrust-version = "1.85"\n'}
RUBY = {"shop.gemspec": 'Gem::Specification.new do |s|\n  s.required_ruby_version = ">= 3.3"\nend\n'}
JAVA_21 = "<properties><java.version>21</java.version></properties>"
JAVA = {"pom.xml": f"<project>{JAVA_21}</project>"}
FRAMEWORKS = "<TargetFrameworks>net9.0;net8.0</TargetFrameworks>"
DOTNET = {"src/Shop/Shop.csproj": f"<Project><PropertyGroup>{FRAMEWORKS}</PropertyGroup></Project>"}
DOTNET_IMAGES = "FROM mcr.microsoft.com/dotnet/sdk:{}\nFROM mcr.microsoft.com/dotnet/aspnet:9.0\n"


def job(language, version, run, name="test", more=""):
    setup = f"- uses: actions/setup-{language}@v5\n        with:\n          {language}-version: {version}"
    return f"  {name}:\n{more}    steps:\n      {setup}\n      - run: {run}\n"


def workflow(*jobs, head=""):
    return f"on: push\n{head}jobs:\n" + "".join(jobs)


def node_ci(*versions, names=("test", "lint", "e2e")):
    return workflow(*(job("node", version, "npm ci", name) for version, name in zip(versions, names, strict=False)))


def places(repo, *words):
    return brief(repo.findings(CHECK, *words), "path", "line")


# `{}` is the version: one that the project refuses, and what `fix` makes of it.
@pytest.mark.parametrize(
    ("project", "path", "template", "old", "new"),
    [
        (PYTHON, ".python-version", "{}\n", "3.9", "3.12"),
        (PYTHON, ".python-version", "# for pyenv\npypy{}\n", "3.10", "3.12"),
        (PYTHON, ".tool-versions", "nodejs 22\npython {} # ours\n", "3.11", "3.12"),
        (PYTHON, "mise.toml", '[tools]\npython = "{}"\n', "3.11", "3.12"),
        (PYTHON, ".config/mise/config.toml", '[tools]\npython = {{ version = "{}" }}\n', "3.11", "3.12"),
        (PYTHON, "Pipfile", '[requires]\npython_version = "{}"\n', "3.11", "3.12"),
        (PYTHON, ".readthedocs.yaml", 'build:\n  tools:\n    python: "{}"\n', "3.11", "3.12"),
        (PYTHON, "ruff.toml", 'target-version = "py{}"\n', "39", "312"),
        (PYTHON, "mypy.ini", "[mypy]\nstrict = True\npython_version = {}\n", "3.10", "3.12"),
        (PYTHON, "pyrightconfig.json", '{{"pythonVersion": "{}"}}\n', "3.10", "3.12"),
        (PYTHON, "Dockerfile", "FROM --platform=linux/amd64 python:{}-slim-bookworm AS base\n", "3.11", "3.12"),
        (PYTHON, "docker/api.Dockerfile", "ARG PY={}\nARG TAG=${{PY}}-slim\nFROM python:$TAG\n", "3.11", "3.12"),
        (PYTHON, "Dockerfile.dev", "FROM ghcr.io/astral-sh/uv:python{}-alpine\n", "3.11", "3.12"),
        (PYTHON, "Containerfile", "from docker.io/library/python:${{PY:-{}}}\n", "3.11", "3.12"),
        (PYTHON, ".devcontainer.json", '{{"image": "mcr.microsoft.com/devcontainers/python:1-{}"}}', "3.11", "3.12"),
        (PYTHON, CI, workflow(job("python", "{}", "pip install .")), "3.10", "3.12"),
        (PYTHON, ".gitlab-ci.yml", "test:\n  image: python:{}\n", "3.10", "3.12"),
        (NODE, ".nvmrc", "v{}\n", "20", "22"),
        (NODE, ".node-version", "{}", "20", "22"),
        (NODE, "compose.yaml", 'services:\n  web:\n    image: "node:{}-alpine"\n    volumes: [.:/app]\n', "20", "22"),
        (
            NODE,
            ".gitlab-ci.yml",
            "a:\n  image:\n    name: &i node:{}\n  script: [!reference [b, c], npm ci]\n",
            "20",
            "22",
        ),
        (NODE, ".gitlab-ci.yml", "image: node:{}\n", "20", "22"),
        (
            NODE,
            ".circleci/config.yml",
            "jobs:\n  a:\n    docker:\n    - image: cimg/node:{}\n    steps: [run: yarn]\n",
            "20",
            "22",
        ),
        (NODE, "Dockerfile", "FROM --platform=linux/amd64 \\\n  node:{}\n", "20", "22"),
        (NODE, CI, workflow(job("node", "{}.x", "npm ci")), "20", "22"),
        (NODE, CI, workflow(job("node", "${{{{ env.NODE }}}}", "yarn"), head="env:\n  NODE: {}\n"), "20", "22"),
        (NODE, CI, "jobs:\n  test:\n    container: node:{}\n    steps:\n      - run: npm test\n", "20", "22"),
        (
            NODE,
            ".github/actions/setup/action.yml",
            "inputs:\n  node:\n    default: {}\nruns:\n  steps:\n    - uses: actions/setup-node@v4\n"
            "      with:\n        node-version: ${{{{ inputs.node }}}}\n",
            "20",
            "22",
        ),
        (
            NODE,
            ".devcontainer/devcontainer.json",
            '// ours\n{{"features": {{"ghcr.io/devcontainers/features/node:1": {{"version": "{}"}}}}}}',
            "20",
            "22",
        ),
        (GO, "Dockerfile", "FROM golang:{}-alpine\n", "1.24.2", "1.25.0"),
        (GO, ".devcontainer.json", '{{"image": "mcr.microsoft.com/devcontainers/go:{}"}}', "1.24", "1.25"),
        (GO, ".tool-versions", "golang {}\n", "1.24.2", "1.25.0"),
        (GO, CI, workflow(job("go", "'{}'", "go test ./...")), "1.24", "1.25"),
        (RUST, "rust-toolchain.toml", '[toolchain]\nchannel = "{}"\n', "1.80", "1.85"),
        (RUST, "rust-toolchain", "{}\n", "1.80", "1.85"),
        (RUST, CI, "jobs:\n  a:\n    steps:\n    - uses: dtolnay/rust-toolchain@{}\n", "1.80", "1.85"),
        (RUBY, ".ruby-version", "ruby-{}\n", "3.1", "3.3"),
        (JAVA, "Dockerfile", "FROM maven:3.9-eclipse-temurin-{}\n", "17", "21"),
        ({"build.gradle": "sourceCompatibility = JavaVersion.VERSION_21"}, ".java-version", "{}", "17", "21"),
        ({"build.gradle": "sourceCompatibility '21'"}, ".java-version", "{}", "17", "21"),
        (JAVA, ".java-version", "temurin-{}\n", "17", "21"),
        (JAVA, CI, workflow(job("java", "{}", "./mvnw verify")), "8", "21"),
        (DOTNET, "Dockerfile", "FROM mcr.microsoft.com/dotnet/aspnet:{}\n", "8.0", "9.0"),
        (DOTNET, CI, workflow(job("dotnet", "{}.x", "dotnet test")), "8.0", "9.0"),
    ],
)
def test_a_pin_below_the_range_is_raised_and_keeps_its_form(repo, project, path, template, old, new):
    repo.commit(project)
    repo.stage({path: template.format(old)})
    assert [found.partition(":")[0] for found in repo.hook("version-sync").verdict[1]] == [path]
    assert repo.driftgate("fix", "--write", "--select", CHECK).status == 0
    assert repo.read(path) == template.format(new)
    assert repo.status(CHECK) == "pass"


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        (
            {**NODE, "Dockerfile": "FROM node:20-slim@sha256:" + "a" * 64},
            "change it to 22-slim, with the digest that `docker buildx imagetools inspect node:22-slim` prints",
        ),
        ({**PYTHON, "uv.lock": 'version = 1\nrequires-python = ">=3.10"\n'}, "run `uv lock`"),
        ({**PYTHON, "poetry.lock": '# x\n[metadata]\npython-versions = "^3.10"\n'}, "run `poetry lock`"),
        ({**NODE, ".nvmrc": "20.11.0\n"}, "change it to a release of Node.js 22"),
        ({**DOTNET, "global.json": {"sdk": {"version": "8.0.100"}}}, "change it to a release of .NET 9.0"),
        (
            {".nvmrc": "24", "package.json": {"engines": {"node": "^22"}}},
            "use a version in that range, or widen the range in package.json",
        ),
        (
            {"setup.py": 'setup(python_requires=">=3.9",\n  classifiers=["Programming Language :: Python :: 3.8"])'},
            "remove it from the list, or allow it in setup.py",
        ),
    ],
)
def test_what_no_edit_can_mend_gets_a_remedy_alone(repo, files, remedy):
    repo.commit(files)
    assert brief(repo.findings(CHECK), "remedy") == [(remedy,)]
    repo.driftgate("fix", "--write")
    assert repo.git("status", "--porcelain") == ""


def test_a_bare_number_in_yaml_is_text_and_gets_quotes_when_it_needs_them(repo):
    floor = {"pyproject.toml": '[project]\nrequires-python = ">=3.10"\n'}
    repo.commit({**floor, CI: workflow(job("python", "3.10", "pytest"), job("python", "3.9", "pytest", "other"))})
    assert places(repo) == [(CI, 13)]
    repo.driftgate("fix", "--write")
    assert repo.read(CI).splitlines()[12] == '          python-version: "3.10"'


def test_each_version_of_a_matrix_must_be_in_the_range(repo):
    matrix = "    strategy:\n      matrix:\n        py: ['3.11', '3.13']\n        include:\n          - py: '3.10'\n"
    repo.commit({**PYTHON, CI: workflow(job("python", "${{ matrix.py }}", "pytest", more=matrix))})
    assert brief(repo.findings(CHECK), "line", "subject") == [(6, "Python 3.11"), (8, "Python 3.10")]


@pytest.mark.parametrize(
    "files",
    [
        {**NODE, ".nvmrc": "lts/hydrogen\n", "Dockerfile": "FROM node:lts-alpine\n"},
        {**RUST, "rust-toolchain.toml": '[toolchain]\nchannel = "nightly-2020-01-01"\n'},
        {**RUBY, ".ruby-version": "jruby-1.7.0\n"},
        {**PYTHON, CI: workflow(job("python", "3.x", "pytest"), job("python", "'>=3.9'", "pytest", "other"))},
        {**PYTHON, ".python-version": "3.13\n3.9\n"},
        {**PYTHON, CI: workflow(job("python", "3.9", "python scripts/label.py"))},
        {**NODE, CI: workflow(job("node", "18", "npm install --global netlify-cli"))},
        {**NODE, "Dockerfile": "FROM acme/node:1.2\nFROM node:${UNSET}\n", "examples/Dockerfile": "FROM node:16\n"},
        {**GO, "Dockerfile": "FROM golang:1.25\n", "go.mod": "module shop\n\ngo 1.25.3\n"},
        {**DOTNET, CI: workflow(job("dotnet", "|\n            8.0.x\n            9.0.x", "dotnet test"))},
        {**DOTNET, CI: workflow(job("dotnet", "|\n            8.0.x\n            9.0.x ", "dotnet test"))},
        {**DOTNET, "global.json": {"sdk": {"version": "6.0.100", "rollForward": "latestMajor"}}},
        {**PYTHON, CI: workflow(job("python", "3.9", "pip install --ignore-requires-python ."))},
        {**RUST, "Dockerfile": "FROM rust:1.60\nRUN cargo build --ignore-rust-version\n"},
        {**RUST, CI: "jobs:\n  licenses:\n    steps:\n    - uses: acme/deny@v2\n      with: {rust-version: '1.60'}\n"},
        {**JAVA, CI: workflow(job("java", "11", "./mvnw verify -Djava.version=11"))},
        {**PYTHON, "compose.yml": "services:\n  client:\n    image: python:3.8\n"},
        {**PYTHON, ".gitlab-ci.yml": "deploy:\n  image: python:3.9\n  script: [pip install awscli]\n"},
        {
            "a.csproj": f"<Project><PropertyGroup><!-- {FRAMEWORKS} --></PropertyGroup></Project>",
            "Dockerfile": "FROM mcr.microsoft.com/dotnet/sdk:8.0\n",
        },
        {"pom.xml": f"<project><profiles><profile>{JAVA_21}</profile></profiles></project>", ".java-version": "17"},
        {"build.gradle": "languageVersion = JavaLanguageVersion.of(21)\n", ".java-version": "17"},
        {**RUST, ".devcontainer.json": {"image": "mcr.microsoft.com/devcontainers/rust:1.0.9-bookworm"}},
        {**NODE, ".devcontainer.json": {"image": "mcr.microsoft.com/devcontainers/javascript-node:4-bookworm"}},
        {**JAVA, ".sdkmanrc": "java=20.3.0.r11-grl\n"},
    ],
)
def test_what_claims_nothing_of_the_project(repo, files):
    repo.commit(files)
    assert repo.status(CHECK) == "pass"


def test_a_pin_belongs_to_its_nearest_project(repo):
    elsewhere = job("node", "18", "npm ci", "a", "    defaults:\n      run:\n        working-directory: legacy\n")
    ci = workflow(elsewhere, job("node", "18", "cd legacy && npm ci", "b"), job("node", "18", "npm ci", "c"))
    legacy = {"legacy/package.json": {}, "legacy/docker/Dockerfile": "FROM node:18\n"}
    repo.commit({**NODE, **legacy, CI: ci, "docker/Dockerfile": "FROM node:18\n"})
    assert places(repo) == [(CI, 22), ("docker/Dockerfile", 1)]


def test_a_pin_above_all_projects_must_suit_one_of_them(repo):
    repo.commit({".nvmrc": "20\n", "web/package.json": NODE["package.json"], "docs/package.json": {}})
    assert places(repo) == []
    repo.commit({"docs/package.json": {"engines": {"node": ">=24"}}})
    assert brief(repo.findings(CHECK), "message") == [("this is Node.js 20, but web/package.json:3 requires >=22",)]


def test_pins_that_a_commit_parts_block_it_and_every_later_audit(repo):
    repo.commit({".nvmrc": "v20\n", "Dockerfile": "FROM node:20.11.1-slim\n"})
    assert repo.stage({"Dockerfile": "FROM node:20.12.0-slim\n"}).hook("version-sync").status == 0
    repo.commit()
    run = repo.stage({"Dockerfile": "FROM node:22.3.0-slim\n"}).hook("version-sync")
    assert run.verdict == (1, [f".nvmrc:1 {CHECK}"])
    parted = repo.commit()
    assert repo.stage({"Dockerfile": "FROM node:24.1.0-slim\n"}).hook("version-sync").status == 0
    repo.commit()
    assert brief(repo.findings(CHECK), "path", "evidence") == [(".nvmrc", f"both had 20 until {parted[:7]}")]
    repo.driftgate("fix", "--write")
    assert repo.read(".nvmrc") == "v24\n"


def test_one_stage_of_a_dockerfile_leaves_the_other_behind(repo):
    repo.commit({"Dockerfile": "FROM node:20 AS build\nFROM node:20-slim\n"})
    repo.commit({"Dockerfile": "FROM node:22 AS build\nFROM node:20-slim\n"})
    assert places(repo) == [("Dockerfile", 2)]


def test_lowering_the_floor_leaves_the_tools_targets_behind(repo):
    text = '[project]\nrequires-python = ">={}"\n[tool.ruff]\ntarget-version = "py312"\n'
    repo.commit({"pyproject.toml": text.format("3.12"), ".python-version": "3.12\n"})
    repo.commit({"pyproject.toml": text.format("3.10")})
    assert places(repo) == [("pyproject.toml", 4)]
    repo.driftgate("fix", "--write")
    assert 'target-version = "py310"' in repo.read("pyproject.toml")


@pytest.mark.parametrize(
    "commits",
    [
        [{".nvmrc": "20", "Dockerfile": "FROM node:22"}, {"Dockerfile": "FROM node:24"}],
        [{"Dockerfile": "FROM node:20"}, {"Dockerfile": "FROM node:22"}, {".nvmrc": "20"}],
        [{".nvmrc": "20", "Dockerfile": "FROM node:20"}, {"Dockerfile": "FROM node:lts"}],
        [{".nvmrc": "20", "Dockerfile": "FROM node:20"}, {"Dockerfile": "FROM node:22\nFROM node:20"}],
        [{**DOTNET, "Dockerfile": DOTNET_IMAGES.format(version)} for version in ("9.0", "10.0")],
        [
            {".python-version": "3.12", ".readthedocs.yml": "build: {tools: {python: '3.12'}}"},
            {".python-version": "3.13"},
        ],
        [{".nvmrc": "20", CI: workflow(job("node", 20, "npm ci", more="    name: Oldest\n"))}, {".nvmrc": "22"}],
        [{".nvmrc": "20", ".gitlab-ci.yml": "test-node20:\n  image: node:20\n"}, {".nvmrc": "22"}],
        [{**NODE, ".nvmrc": "22", "api/package.json": {}, "api/.nvmrc": "22"}, {"api/.nvmrc": "24"}],
    ],
)
def test_pins_that_no_commit_parted_are_a_choice(repo, commits):
    for files in commits:
        assert repo.stage(files).hook("version-sync").status == 0
        repo.commit()
    assert places(repo) == []


def test_a_pin_that_followed_and_was_set_back_is_a_choice(repo):
    for nvmrc, image in (20, 20), (22, 20), (22, 22), (22, 20):
        repo.commit({".nvmrc": f"{nvmrc}\n", "Dockerfile": f"FROM node:{image}\n"})
    assert places(repo) == []


def test_catching_up_is_no_new_drift(repo):
    repo.commit({".nvmrc": "20", ".node-version": "20", "Dockerfile": "FROM node:20"})
    repo.commit({"Dockerfile": "FROM node:22"})
    assert repo.stage({".nvmrc": "22"}).hook("version-sync").status == 0
    assert places(repo) == [(".node-version", 1)]


MATRIX_JOB = job("node", "${{ matrix.v }}", "npm ci", more="    strategy: {matrix: {v: [20, 22]}}\n")
MYPY = '[project]\nrequires-python = ">=3.10"\n[tool.mypy]\npython_version = "{}"\n'
CASES = {
    "subfolder": [{**PYTHON, "scripts/ruff.toml": 'target-version = "py38"\n'}],
    "waived": [{"go.mod": "go 1.25\n", "Dockerfile": "FROM golang:1.22\nENV GOTOOLCHAIN=auto\n"}],
    "members": [
        {
            "package.json": {"private": True, "engines": {"node": ">=22"}},
            "lib/package.json": {},
            CI: workflow(MATRIX_JOB),
        }
    ],
    "outside-range": [{**NODE, ".nvmrc": "20"}],
    "other-at-fault": [{"pyproject.toml": MYPY.format("3.10")}, {"pyproject.toml": MYPY.format("3.12")}],
    "named-for-it": [{".nvmrc": "20", "Dockerfile.node20": "FROM node:20"}, {".nvmrc": "22"}],
    "release-job": [{CI: node_ci(v, 20, names=("publish", "test"))} for v in (20, 24)],
    "lowered-in-ci": [{".nvmrc": "22", CI: node_ci(22)}, {CI: node_ci(20)}],
    "in-the-matrix": [
        {"Dockerfile": "FROM node:20", CI: workflow(MATRIX_JOB, job("node", version, "npm ci", "lint"))}
        for version in (20, 22)
    ],
    "tested-images": [
        {CI: workflow(MATRIX_JOB), "Dockerfile.a": "FROM node:20", "Dockerfile.b": f"FROM node:{v}"} for v in (20, 22)
    ],
    "one-job": [{CI: node_ci(20, 20, 20)}, {CI: node_ci(20, 20, 22)}],
    "parted": [{CI: node_ci(20, 20, 20)}, {CI: node_ci(22, 20, 22)}],
}


def test_a_job_that_publishes_may_stay_behind_a_job_but_not_behind_a_pin_file(repo):
    repo.commit({CI: node_ci(20, 20, names=("publish", "test"))})
    assert repo.stage({CI: node_ci(20, 22, names=("publish", "test"))}).hook("version-sync").status == 0
    repo.commit({".nvmrc": "20", CI: node_ci(20, names=("publish",))})
    assert repo.stage({".nvmrc": "22"}).hook("version-sync").status == 1


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_each_rule_decides_its_case(repo, rule):
    for files in CASES[rule.name]:
        repo.commit(files)
    report = repo.report("--select", CHECK, "--verbose")
    verdicts = {(row["rule"], "pass") for row in report.get("let_pass", ())}
    verdicts |= {(row["rule"], "block" if row["confidence"] == "high" else "advise") for row in report["findings"]}
    assert verdicts == {(rule.name, rule.verdict)}


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("mise.toml", "[tools\n", "not valid TOML"),
        (CI, "jobs: [\n  node-version: 20", "not valid YAML"),
        (".devcontainer.json", "{", "not valid JSON"),
        ("shop.csproj", "<Project>", "not valid XML"),
        ("compose.yml", "services: [\n  image: node:20", "not valid YAML"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_unverified_and_hides_no_other(repo, path, text, cause):
    repo.commit({**NODE, ".nvmrc": "20", path: text})
    findings = repo.findings(CHECK)
    assert brief(findings, "path", "level") == [(".nvmrc", "drift"), (path, "unverified")]
    assert cause in findings[1]["message"]


def test_a_shallow_clone_cannot_tell_a_choice_from_drift(repo, tmp_path):
    repo.commit({".nvmrc": "20", "Dockerfile": "FROM node:20"})
    repo.commit({"Dockerfile": "FROM node:22"})
    assert repo.clone(tmp_path / "parted", "--depth=1").status(CHECK) == "unverified"
    repo.commit({".nvmrc": "22"})
    assert repo.clone(tmp_path / "agreeing", "--depth=1").status(CHECK) == "pass"
