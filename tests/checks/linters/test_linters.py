import json

import pytest

from tests.support import brief

RUFF = {"pyproject.toml": "[tool.ruff]\n"}


def workflow(job):
    return {".github/workflows/ci.yml": f"on: push\njobs:\n  lint: {job}\n"}


@pytest.mark.parametrize(
    ("job", "files", "expected"),
    [
        ("{steps: [{run: uvx ruff@0.15 check}]}", {}, []),
        ("{steps: [{uses: astral-sh/ruff-action@v3}]}", {}, []),
        ("{steps: [{run: make lint}]}", {"Makefile": "lint:\n\t./tools/lint.sh\n", "tools/lint.sh": "ruff check"}, []),
        ("{steps: [{run: task lint}]}", {"Taskfile.dist.yml": "tasks: {lint: {cmds: [ruff check]}}"}, []),
        ("{steps: [{uses: ./lint}]}", {"lint/action.yml": "runs: {steps: [{run: ruff check}]}"}, []),
        ("{steps: [{name: ruff, run: pip install ruff}]}", {}, [("drift", "high")]),
        ("{steps: [{run: make}]}", {"Makefile": "# ruff\n"}, [("drift", "medium")]),
        ("{uses: acme/ci/.github/workflows/lint.yml@v1}", {}, [("unverified", "high")]),
        ("{", {}, [("unverified", "high")]),
    ],
)
def test_ci_runs_each_linter(repo, job, files, expected):
    repo.commit({**RUFF, **workflow(job), **files})
    assert brief(repo.findings("linters.ci"), "level", "confidence") == expected


def test_the_hubs_workflow_is_read_at_the_pinned_commit(repo, hub):
    pinned = hub.commit(workflow("{steps: [{run: ruff check}]}"))
    hub.commit(workflow("{steps: [{run: mypy}]}"))
    repo.commit({**RUFF, "mypy.ini": "", **workflow(f"{{uses: acme/standards/.github/workflows/ci.yml@{pinned}}}")})
    assert brief(repo.findings("linters.ci", "--hub", hub), "subject", "level") == [("mypy", "drift")]


def test_an_indented_table_is_a_config(repo):
    repo.commit({"pyproject.toml": "[tool]\n  [ tool.ruff ]\n", "ruff.toml": ""})
    assert brief(repo.findings("linters.config"), "subject") == [("ruff",)]


def test_rules_live_in_one_place(repo):
    repo.commit(
        {
            **RUFF,
            "ruff.toml": "",
            ".markdownlint-cli2.jsonc": {"ignores": ["out"]},
            ".markdownlint.json": {"MD013": False},
            ".vscode/settings.json": {"markdownlint.config": {"MD001": False}, "ruff.importStrategy": "useBundled"},
        }
    )
    assert brief(repo.findings("linters.config"), "path", "line", "subject") == [
        (".vscode/settings.json", 2, "markdownlint.config"),
        ("pyproject.toml", 1, "ruff"),
    ]


def test_a_second_word_list(repo):
    repo.commit(
        {
            "cspell.json": {"words": ["Acme"]},
            ".vscode/settings.json": '{\n// "cSpell.words": ["old"]\n"cSpell.words": [],\n}',
            "shop.code-workspace": {"settings": {"cSpell.words": ["acme", "frob"]}},
            ".devcontainer.json": {"customizations": {"vscode": {"settings": {"cSpell.ignoreWords": ["acme"]}}}},
        }
    )
    assert brief(repo.findings("linters.words"), "path", "evidence") == [
        (".devcontainer.json", "cspell.json has every one of its words"),
        ("shop.code-workspace", "only here: frob"),
    ]


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("", {"extend-select": ["linters.ci", "linters.config", "text.ascii"]}),
        ("ignore: [linters]", {"ignore": ["linters"], "extend-select": ["text.ascii"]}),
        ("select: [refs]", {"select": ["refs"]}),
    ],
)
def test_a_hub_asks_for_house_style_by_listing_it(repo, hub, stated, expected):
    dimensions = {
        "style": {"appliesTo": "*", "checks": [{"id": "recurring.charset"}, {"id": "parity.lang"}, {"id": "novel"}]},
        "prose": {"appliesTo": "docs", "checks": [{"id": "recurring.spelling"}]},
    }
    hub.commit({"spec/project-types.json": {"crossCutting": dimensions}, "spec/driftgate.yml": stated})
    repo.commit({".driftgate.yml": "hub: ../standards\n"})
    assert repo.driftgate("lock").status == 0
    assert json.loads(repo.read(".driftgate.lock"))["defaults"] == expected
