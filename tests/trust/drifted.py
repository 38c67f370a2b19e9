"""A hub, and a member of it in which nearly every offline check has something to find."""

import json
import shutil
import textwrap
from typing import NamedTuple

import pytest

from tests.support import GitRepo

CI = ".github/workflows/ci.yml"


class Drifted(NamedTuple):
    repo: GitRepo
    hub: GitRepo
    report: dict


def _texts(files):
    return {
        path: textwrap.dedent(content) if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        for path, content in files.items()
    }


_WORKFLOW = """\
name: CI
on:
  pull_request:
    branches: [main]
  push:
    tags: ["v*"]
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.12"]
    steps:
      - uses: actions/checkout@v4
      - run: make test
  release:
    needs: test
    if: success()
    runs-on: ubuntu-latest
    steps:
      - run: make release
"""
_OLD_RUFF = "line-length = 100\n"

HUB = _texts(
    {
        "spec/files.json": {
            "baseline": [
                {"path": "README.md"},
                {"path": "SECURITY.md", "fidelity": "verbatim"},
                {
                    "path": "ruff.toml",
                    "fidelity": "verbatim",
                    "reference": "templates/ruff.toml",
                    "appliesTo": "python",
                },
                {
                    "path": "AGENTS.md",
                    "reference": "templates/rules.md",
                    "sections": ["Build", {"name": "Releases", "fidelity": "verbatim"}],
                },
                {
                    "path": CI,
                    "fidelity": "interface",
                    "reference": "templates/ci.yml",
                    "contract": {"requiredJobKeys": ["test", "gate"], "verbatimJobs": ["release"]},
                },
            ],
            "trees": [{"source": "guides", "target": "guides", "include": ["**/*.md"], "prune": True}],
        },
        "registry/repos.json": {
            "defaults": {"groundTruthBranch": "main"},
            "repos": [
                {"name": "shop", "types": ["python", "go"], "hasDevelop": True, "description": "Sells things."},
            ],
        },
        "spec/project-types.yml": """\
            types:
              python:
                detect: [pyproject.toml]
                requiredFiles: [uv.lock]
                checks:
                  - id: python.floor
                    title: The project must state its Python versions
                    letter: {file: pyproject.toml, contains: '^requires-python'}
              go: {detect: [go.mod]}
              node: {detect: [package.json]}
            """,
        "spec/scenarios.yml": """\
            scenarios:
              - id: pull-request-releases-nothing
                event: pull_request
                base: main
                expect:
                  ci.yml: {test: runs, release: skips}
            """,
        "spec/readme-sections.json": {
            "sections": [
                {"name": "Overview", "ordinal": 1, "required": "always", "retiredNames": ["About"]},
                {"name": "License", "ordinal": 2, "required": "always", "last": True},
            ],
            "shieldClasses": [
                {
                    "trigger": {"kind": "always"},
                    "shields": [{"label": "license", "match": "/license/", "in": "License"}],
                }
            ],
            "linkNaming": [{"kind": "external", "suffix": "-link"}],
        },
        "spec/divergences.json": {"gaps": [{"path": "configure.sh", "disposition": "retire", "reason": "Hub's own"}]},
        "spec/driftgate.yml": "extend-select: [text, linters, dependabot, context, rules]\n",
        "repo-config/main.json": {
            "name": "main",
            "target": "branch",
            "enforcement": "active",
            "conditions": {"ref_name": {"include": ["refs/heads/main"], "exclude": []}},
            "rules": [
                {
                    "type": "required_status_checks",
                    "parameters": {"required_status_checks": [{"context": "gate", "integration_id": 15368}]},
                }
            ],
        },
        "templates/ruff.toml": "line-length = 120\n",
        "templates/rules.md": "# Rules\n\n## Build\n\nSay how.\n\n## Releases\n\nA release is a tag.\n",
        "templates/ci.yml": _WORKFLOW,
        "guides/review.md": "# Review\n\nRead the tests first.\n",
        "SECURITY.md": "# Security\n\nReport in private.\n",
        "configure.sh": "echo configured\n",
    }
)

PROJECT = _texts(
    {
        ".driftgate.yml": """\
            version: 1
            hub: ../standards
            exclude: [third_party/]
            per-file-ignores: {"docs/fr/**": [text]}
            context: {fail-tokens: 50}
            text: {locale: en-US, words: [Labour]}
            versions:
              - source: {file: pyproject.toml, key: project.version}
                mirrors:
                  - {file: package.json, key: version}
                  - {file: README.md, pattern: 'rev: v(\\S+)$'}
            """,
        "README.md": """\
            # Shop

            Sells caf\xe9 things.

            ## About

            Pick a colour \u2014 any. See [Git][git].

                rev: v1.3.0

            ## License

            MIT

            [git]: https://git-scm.com
            """,
        "AGENTS.md": """\
            # Rules

            ## Build

            - The loader is in `src/load.py`.
            - Run `npm run lint`, `make check` and `make test` before you commit.
            - Always use tabs for indentation.
            - Keep every public function documented with one short sentence and an example.

            ## Releases

            A release is a branch.

            ## Notes

            - Always use spaces for indentation.
            - See [the steps](docs/guide.md#steps) and [usage](docs/guide.md#usage).
            """,
        "CLAUDE.md": """\
            # Claude

            @docs/guide.md
            @docs/absent.md
            @Docs/Guide.md

            ## Facts

            - Install path: /usr/local/shop
            - Keep every public function documented with one short sentence and an example.
            """,
        "CLAUDE.local.md": "# Mine\n\nBe brief.\n",
        "MEMORY.md": "# Memory\n\n## State\n\n- **Version:** 1.3.2\n- Install path: /opt/shop\n",
        "docs/guide.md": "# Guide\n\n## Steps\n\n@../CLAUDE.md\n@hop1.md\n",
        **{f"docs/hop{hop}.md": f"@hop{hop + 1}.md\n" for hop in range(1, 5)},
        "docs/hop5.md": "Too deep.\n",
        "docs/GEMINI.md": "../AGENTS.md",
        ".claude/rules/api.md": '---\npaths:\n  - "api/**/*.ts"\n---\n# API\n\nValidate input.\n',
        ".claude/settings.json": {"claudeMdExcludes": ["old/**"], "permissions": {"allow": ["Bash(make test)"]}},
        ".cursor/rules/style.md": "# Style\n\nName things well.\n",
        "guides/review.md": "# Review\n\nRead the tests first.\n",
        "guides/extra.md": "# Extra\n",
        "configure.sh": "echo configured\n",
        "ruff.toml": _OLD_RUFF,
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1.4.0"\n\n[tool.ruff]\nline-length = 100\n',
        "package.json": {"name": "shop", "version": "1.3.9", "scripts": {"test": "node ."}, "workspaces": ["web"]},
        "package-lock.json": {"name": "shop", "version": "1.3.8", "packages": {"": {"version": "1.3.8"}}},
        "Makefile": "test:\n\tpytest\n",
        "src/load.py": "def load():\n    return 1\n",
        "src/pay.py": "# Previously this used a list; now it uses a set.\ndef pay():\n    return 1  # \u202e\n",
        "cspell.json": {"version": "0.2", "words": ["shop"], "ignorePaths": ["old"]},
        ".vscode/settings.json": {"cSpell.words": ["pytest"]},
        ".editorconfig": "root = true\n\n[*]\nindent_style = space\n\n[*.bat]\nend_of_line = crlf\n",
        ".gitattributes": "*.png binary\n",
        ".gitignore": "build/\n",
        "run.bat": "echo one\necho two\n",
        ".pre-commit-config.yaml": "repos:\n  - repo: local\n    hooks:\n      - id: ascii\n",
        CI: _WORKFLOW,
        ".github/dependabot.yml": """\
            version: 2
            updates:
              - package-ecosystem: npm
                directory: /web
                target-branch: next
                schedule: {interval: weekly}
            """,
    }
)


def build(folder):
    """The member and its hub, side by side, with the lock committed and `src/load.py` moved away."""
    hub, repo = GitRepo(folder / "standards"), GitRepo(folder / "shop")
    hub.commit({**HUB, "templates/ruff.toml": _OLD_RUFF})
    hub.commit(HUB)
    repo.commit(PROJECT)
    locked = repo.driftgate("lock")
    assert (locked.status, locked.err) == (0, "")
    repo.git("mv", "src/load.py", "src/loader.py")
    repo.commit()
    return repo, hub


_built = []  # filled by the first test, because a session's fixture would run outside the isolated environment


@pytest.fixture(name="drifted")
def drifted_fixture(tmp_path, tmp_path_factory):
    """A copy of the member and its hub, and the audit of the member before any test touched it."""
    if not _built:
        folder = tmp_path_factory.mktemp("drifted")
        _built.extend([folder, build(folder)[0].report()])
    folder, report = _built
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return Drifted(GitRepo(tmp_path / "shop", init=False), GitRepo(tmp_path / "standards", init=False), report)
