import json

import pytest

from tests.support import ROOT, brief

CI = ".github/workflows/ci.yml"
WORKFLOW = """\
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ inputs.ref }}
      - name: Test
        run: |
          # ruff check
          pytest \\
            --cov
      - run: ./ci/build.sh && make docs
      - if: false
        run: deploy
"""
FILES = {
    CI: WORKFLOW,
    "ci/build.sh": "#!/bin/sh\n# strip app\ncargo build\n",
    "Makefile": "docs:\n\tmkdocs build\n",
    "package.json": '{\n"private": true,\n"files": ["a", "b"],\n"a.b": {"c": 1}\n}\n',
    "pyproject.toml": '[tool.ruff]\n# fix = true\ntarget = "3.10"\n',
    "a.csproj": '<Project>\n<!-- <Old>1</Old> -->\n<Item Name="x">True</Item>\n</Project>\n',
    "README.md": "<!-- secret -->\n",
    "broken.json": "{",
    "node_modules/x/left.pad": "",
    "sub/uv.lock": "",
}


def config(**check):
    return {".driftgate.yml": json.dumps({"checks": [{"id": "x", **check}]})}


@pytest.mark.parametrize(
    ("condition", "status"),
    [
        ({"file": "**/uv.lock"}, "pass"),
        ({"file": "**/left.pad"}, "fail"),
        ({"file": "package.json", "has": {"private": True, "files": "b", "a.b.c": 1}}, "pass"),
        ({"file": "package.json", "has": {"private": {"not": "*"}}}, "fail"),
        ({"file": "pyproject.toml", "has": {"**.target": ["3.9", "3.10"]}}, "pass"),
        ({"file": "pyproject.toml", "contains": "fix"}, "fail"),
        ({"file": "README.md", "contains": "secret"}, "fail"),
        ({"file": CI, "contains": "ruff"}, "fail"),
        ({"file": "*.csproj", "has": {"Project.Item": True, "Project.Item.@Name": "/^x/"}}, "pass"),
        ({"file": "*.csproj", "contains": "Old"}, "fail"),
        ({"file": "*.none", "every": {"a": 1}}, "pass"),
        ({"file": "broken.json", "has": {"a": 1}}, "unverified"),
        ({"not": {"file": "broken.json", "has": {"a": 1}}}, "unverified"),
        ({"any": [{"file": "broken.json", "has": {"a": 1}}, {"file": "Makefile"}]}, "pass"),
        ({"all": [{"file": "broken.json", "has": {"a": 1}}, {"file": "absent"}]}, "fail"),
        ({"workflow": {"on.push": "*"}, "every": {"concurrency": "*"}}, "fail"),
        ({"job": {"step": {"run": "/pytest/"}, "workflow": {"permissions.contents": "read"}}}, "pass"),
        ({"step": {"run": "/pytest +--cov/"}}, "pass"),
        ({"step": {"run": "/ruff/"}}, "fail"),
        ({"step": {"run": "/deploy/"}}, "fail"),
        ({"step": {"run": "/cargo build/"}}, "pass"),
        ({"step": {"run": "/strip/"}}, "fail"),
        ({"step": {"run": "/mkdocs/"}}, "unverified"),
        ({"step": {"with.ref": "main"}}, "unverified"),
        ({"type": "python"}, "unverified"),
    ],
)
def test_conditions(repo, condition, status):
    repo.commit(FILES | config(letter=condition))
    assert repo.status("hub.x") == status


@pytest.mark.parametrize(
    ("check", "status", "levels"),
    [
        ({"letter": {"file": "a"}, "intent": {"file": "none"}}, "pass", []),
        ({"letter": {"file": "none"}, "intent": {"file": "a"}}, "fail", ["drift"]),
        ({"letter": {"file": "none"}, "intent": {"file": "none"}}, "fail", ["defect"]),
        ({"letter": {"file": "none"}, "intent": {"type": "x"}}, "fail", ["drift", "unverified"]),
        ({"letter": {"file": "none"}}, "fail", ["drift"]),
        ({"intent": {"file": "none"}}, "fail", ["defect"]),
        ({"when": {"file": "none"}, "letter": {"file": "none"}}, "n/a", []),
        ({"partial": True, "letter": {"file": "a"}}, "manual", []),
        ({"partial": True, "letter": {"file": "none"}}, "fail", ["drift"]),
        ({"title": "Be kind"}, "manual", []),
        ({"covered-by": ["text.ascii"]}, "manual", []),
    ],
)
def test_verdicts(repo, check, status, levels):
    repo.commit({"a": "a\n"} | config(**check))
    assert repo.status("hub.x") == status
    assert [finding["level"] for finding in repo.findings("hub.x")] == levels


PINS = {"title": "Actions must be pinned", "letter": {"step": {"uses": "*"}, "every": {"uses": "/@[0-9a-f]{40}$/"}}}


def test_a_miss_names_its_line_and_value(repo):
    repo.commit({CI: WORKFLOW} | config(**PINS))
    message = "Actions must be pinned, but step `actions/checkout@v4` has `uses` set to `actions/checkout@v4`"
    assert brief(repo.findings("hub"), "path", "line", "message") == [(CI, 7, message)]


def test_else_words_the_miss(repo):
    repo.commit({"a.txt": "a\n"} | config(letter={"file": "a.txt", "contains": "b", "else": "it has no b"}))
    assert brief(repo.findings("hub"), "path", "line", "message") == [("a.txt", 1, "it has no b")]


def test_the_hook_blocks_only_a_new_miss(repo):
    repo.commit({CI: WORKFLOW} | config(**PINS))
    assert repo.stage({CI: WORKFLOW + "      - run: ls\n"}).hook("driftgate").status == 0
    run = repo.stage({CI: WORKFLOW + "      - uses: acme/act@v1\n"}).hook("driftgate")
    assert (run.status, "acme/act@v1" in run.out, "checkout" in run.out) == (1, True, False)


def test_the_markdown_report_cites_a_pass_and_lists_what_is_manual_once(repo):
    checks = [{"id": "ci.tests", "letter": {"step": {"run": "/pytest/"}}}, {"id": "tone.kind", "title": "Be kind"}]
    repo.commit({CI: WORKFLOW, ".driftgate.yml": {"checks": checks}})
    run = repo.driftgate("audit", "--select", "hub", "--format", "markdown")
    assert run.status == 0
    assert f"| ci | pass | pass | pass | `{CI}:13` |" in run.out
    assert "| tone | manual | manual | manual | 1 to judge by hand |" in run.out
    assert run.out.count("Be kind") == 1


@pytest.mark.parametrize(
    ("lines", "error"),
    [
        ("leter: {file: a}", "3: unknown key `leter` in a check (did you mean letter?)"),
        ("letter:\n      file: a\n      contains: '('", "5: `contains` is not a valid regular expression"),
        ("letter: {file: a, step: {}}", "3: a condition needs exactly one of"),
        ("letter: {all: []}", "3: `all` must be a list that is not empty"),
        ("letter: {step: {with: {a: b}}}", "3: `with` takes a value, a list, `not`, `some`, `every` or `all`; write"),
        ("letter: {file: a, has: {v: 3.10}}", "3: quote the value of `v`"),
        ("letter: {file: ../a}", "3: ../a is not a path from the repository's root"),
        ("covered-by: [nope]", "3: no check or group is named nope"),
        ("title: a\n  - id: x", "4: two checks have the id x"),
    ],
)
def test_a_mistake_names_its_line(repo, lines, error):
    repo.commit({".driftgate.yml": f"checks:\n  - id: x\n    {lines}\n"})
    run = repo.driftgate("audit")
    assert run.status == 2
    assert f".driftgate.yml:{error}" in run.err


@pytest.mark.parametrize(
    ("settings", "messages"),
    [
        ({}, ["this change drops hub.x from `checks`"]),
        ({"checks": [{"id": "x", "letter": {"file": "*"}}]}, ["this change redefines hub.x"]),
        ({"checks": [{"id": "x", "letter": {"file": "a"}}], "ignore": ["hub.x"]}, ["this change switches off hub.x"]),
        ({"checks": [{"id": "x", "letter": {"file": "a"}, "title": "New"}, {"id": "y"}]}, []),
    ],
)
def test_weakening(repo, settings, messages):
    base = repo.commit({"a": "a\n"} | config(letter={"file": "a"}))
    repo.commit({".driftgate.yml": settings})
    assert [finding["message"] for finding in repo.findings("policy", "--since", base)] == messages


def test_the_manual_s_examples_run(repo):
    blocks = (ROOT / "docs/reference/hub.md").read_text(encoding="utf-8").split("```yaml\n")[1:]
    configs = [block.partition("```")[0] for block in blocks if not block.startswith("# spec/")]
    checks = "".join(config.partition("checks:\n")[2] for config in configs)
    repo.commit({CI: WORKFLOW, ".driftgate.yml": "checks:\n" + checks})
    assert brief(repo.findings("hub"), "check", "level", "line") == [
        ("hub.ci.concurrency", "drift", 1),
        ("hub.ci.pins", "drift", 7),
    ]


HOOKS = "repos:\n- {repo: a, rev: v1, hooks: [{id: x}, {id: y}]}\n- {repo: b, rev: v2}\nnone: []\n"


@pytest.mark.parametrize(
    ("has", "miss"),
    [
        ({"repos.repo": "a", "repos.rev": "v2"}, None),
        ({"repos": {"some": {"repo": "b", "rev": "v2"}}}, None),
        ({"repos": {"some": {"repo": "b", "rev": "v1"}}}, (3, "the file has `repos.rev` set to `v2`")),
        ({"repos": {"some": {"any": [{"repo": "c"}, {"rev": "v1"}], "hooks.id": {"all": ["x", "y"]}}}}, None),
        ({"repos.hooks.id": {"all": ["x", "z"]}}, (2, "the file has no `z` in `repos.hooks.id`")),
        ({"repos.rev": {"every": "/^v/"}, "none": {"every": "x"}}, None),
        ({"repos": {"every": {"rev": "v1"}}}, (3, "the file has `repos.rev` set to `v2`")),
        ({"none": {"some": "*"}}, (1, "the file has no `none`")),
    ],
)
def test_one_member_of_a_list_or_all_of_them(repo, has, miss):
    repo.commit({"hooks.yml": HOOKS} | config(letter={"file": "hooks.yml", "has": has}))
    assert brief(repo.findings("hub.x"), "line", "message") == [miss] * bool(miss)
