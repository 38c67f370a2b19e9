"""Options, dependency groups, the package manager, and the task runners for which only history is proof."""

import pytest

from tests.checks.refs.changes import blocked, fixed

PROJECT = '[project]\nname = "shop"\n'


@pytest.mark.parametrize(
    ("command", "path", "code"),
    [
        ("python tools/sync.py --dry-run", "tools/sync.py", 'parser.add_argument("-n", "--dry-run", help="no")'),
        (
            "uv run python -m tools.sync --dry-run=1",
            "tools/sync.py",
            '@click.option(\n    "--dry-run",\n    is_flag=True,\n)',
        ),
        ("node sync.js --dry-run", "sync.js", "program.option('-n, --dry-run <why>')"),
        ("./sync.sh --dry-run", "sync.sh", 'case "$1" in\n  -n|--dry-run) dry=1 ;;\nesac'),
        ("shop sync --dry-run", "cmd/shop/main.go", 'flag.BoolVar(&dry, "dry-run", false, "no")'),
    ],
)
def test_an_option_that_goes_blocks_and_a_rename_is_followed(repo, command, path, code):
    first = {"AGENTS.md": f"Run `{command}`.\n", path: code + "\n"}
    assert blocked(repo, first, {path: code.replace("dry-run", "dry-mode") + "\n"}) == [
        ("refs.command", 1, "--dry-run")
    ]
    assert fixed(repo, "AGENTS.md") == f"Run `{command.replace('dry-run', 'dry-mode')}`.\n"


@pytest.mark.parametrize(("detail", "result"), [('action="store_true"', "--dry-run"), ('help="Only say it"', "--peek")])
def test_an_unlike_name_needs_the_same_help_to_be_a_rename(repo, detail, result):
    first = {"AGENTS.md": "Run `python a.py --dry-run`.\n", "a.py": f'parser.add_argument("--dry-run", {detail})\n'}
    assert len(blocked(repo, first, {"a.py": first["a.py"].replace("dry-run", "peek")})) == 1
    assert fixed(repo, "AGENTS.md") == f"Run `python a.py {result}`.\n"


@pytest.mark.parametrize(
    ("command", "then"),
    [
        ("python sync.py --dry-run", "def main(dry_run: bool): ...\n"),
        ("pytest sync.py --dry-run", "\n"),
        ("git clean --dry-run", "\n"),
    ],
)
def test_an_option_that_lives_on_or_is_another_programs_does_not_block(repo, command, then):
    first = {"AGENTS.md": f"Run `{command}`.\n", "sync.py": 'parser.add_argument("--dry-run")\n'}
    assert blocked(repo, first, {"sync.py": then}) == []


@pytest.mark.parametrize(
    ("command", "path", "text"),
    [
        ("mise run lint", "mise.toml", '[tasks.lint]\nrun = "ruff check"'),
        ("uv run poe lint", "pyproject.toml", '[tool.poe.tasks]\nlint = "ruff check"'),
        ("uv sync --group lint", "pyproject.toml", '[dependency-groups]\nlint = ["ruff"]'),
        ("uv run --extra lint ruff check", "pyproject.toml", '[project.optional-dependencies]\nlint = ["ruff"]'),
        ("pip install -e '.[lint]'", "pyproject.toml", '[project.optional-dependencies]\nlint = ["ruff"]'),
        ("poetry install --with main,lint", "pyproject.toml", '[tool.poetry.group.lint.dependencies]\nruff = "*"'),
    ],
)
def test_a_renamed_task_or_group_is_followed(repo, command, path, text):
    first = {"AGENTS.md": f"Run `{command}`.\n", path: text + "\n"}
    assert blocked(repo, first, {path: text.replace("lint", "style") + "\n"}) == [("refs.command", 1, "lint")]
    assert fixed(repo, "AGENTS.md") == f"Run `{command.replace('lint', 'style')}`.\n"


def test_a_task_of_mise_may_be_a_file(repo):
    first = {"AGENTS.md": "Run `mise run db:seed`.\n", "mise.toml": '[tasks."db:seed"]\nrun = "a"\n'}
    assert blocked(repo, first, {"mise.toml": "", "mise-tasks/db/seed": "a\n"}) == []
    assert blocked(repo, {}, {"mise-tasks/db/seed": None}) == [("refs.command", 1, "db:seed")]


def test_a_task_or_a_group_that_never_was_is_no_proof(repo):
    repo.commit(
        {"AGENTS.md": "Run `mise run a` and `uv sync --group b`.\n", "mise.toml": "", "pyproject.toml": PROJECT}
    )
    assert repo.findings("refs.command") == []


@pytest.mark.parametrize(
    ("command", "old", "new"),
    [("npm ci", "package-lock.json", "pnpm-lock.yaml"), ("poetry run pytest", "poetry.lock", "uv.lock")],
)
def test_another_managers_lock_blocks_without_a_fix(repo, command, old, new):
    text = f"```sh\n{command}\nnpm install -g corepack\n```\n"
    assert blocked(repo, {"AGENTS.md": text, old: "a\n"}, {old: None, new: "b\n"}) == [
        ("refs.command", 2, command.split()[0])
    ]
    assert fixed(repo, "AGENTS.md") == text


@pytest.mark.parametrize("then", [{}, {"yarn.lock": "b\n", "web/package-lock.json": "{}\n"}])
def test_a_lock_that_only_goes_or_moves_changes_no_manager(repo, then):
    first = {"AGENTS.md": "Run `npm ci`.\n", "package-lock.json": "{}\n"}
    assert blocked(repo, first, {"package-lock.json": None, **then}) == []
