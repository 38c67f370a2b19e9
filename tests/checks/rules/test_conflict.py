import pytest

from tests.support import brief

CHECK = "rules.conflict"
JS, PY = "JavaScript package manager", "Python package manager"
PNPM = {"package.json": {"packageManager": "pnpm@9.1.0"}}


def judged(repo, files):
    return brief(repo.stage(files).findings(CHECK), "subject", "confidence")


def pair(first, second):
    return {"AGENTS.md": f"# Guide\n\n- {first}\n", "CLAUDE.md": f"# Guide\n\n- {second}\n"}


@pytest.mark.parametrize(
    ("first", "second", "subject"),
    [
        ("Always use pnpm", "Package manager: yarn", JS),
        ("Use `pnpm`, not npm or yarn.", "Install dependencies with npm.", JS),
        ("Never use npm, yarn, or bun", "**Package Manager:** Yarn 4", JS),
        ("Use pnpm instead of npm because it is faster.", "Use npm for all package management.", JS),
        ("We use uv.", "Use Poetry for dependency management.", PY),
        ("Use Jest for tests.", "Write tests with Vitest.", "JavaScript test runner"),
        ("Run tests with pytest.", "Use unittest for all tests.", "Python test runner"),
        ("Format with Black.", "Use `ruff format` for formatting.", "Python formatter"),
        ("Formatter: Prettier", "Use Biome for linting and formatting.", "JavaScript formatter"),
        ("Indent with tabs", "Use 4 spaces for indentation", "indentation"),
        ("2-space indentation", "Indent with four spaces", "indent width"),
        ("No semicolons, single quotes", "Use double quotes for strings.", "quote style"),
        ("Use Conventional Commits.", "Do not use conventional commit prefixes.", "commit style"),
        ("Follow Conventional Commits", "Commit messages must start with a ticket ID.", "commit style"),
        ("Never squash", "Always squash-merge PRs.", "merge method"),
        ("Squash and merge pull requests.", "Use merge commits.", "merge method"),
        ("Use rebase and merge for PRs.", "Merge strategy: squash", "merge method"),
        ("The default branch is `main`.", "Default branch: master", "default branch"),
        ("Open PRs against `develop`.", "PRs must target main.", "base branch of pull requests"),
        ("Max line length is 100", "Keep lines under 80 characters.", "line length"),
        ("Line length: 88", "Lines must not exceed 120 characters.", "line length"),
        ("Maintain at least 80% test coverage.", "Coverage must be >= 90%", "minimum coverage"),
        ("Use Node 18.", "Requires Node.js 20+", "Node.js version"),
        ("Python 3.9 or later", "Minimum Python version: 3.11", "Python version"),
        ("Don't write docstrings", "Always write docstrings", "use docstring"),
        ("Type hints are required.", "Do not add type hints.", "use type hint"),
        ("Always run the tests before committing.", "Never run tests before committing.", "run test before commit"),
        ("Use named exports, not default exports.", "Always use default exports.", "use default export"),
        ("Never commit lock files.", "Always commit the lockfile.", "commit lockfile"),
        ("Avoid the `any` type.", "Use `any`.", "use any"),
        (
            "Follow Conventional Commits: `type(scope): summary`.",
            "Commits must start with the ticket ID (e.g. SHOP-12) and must not use type prefixes like `feat:`.",
            "commit style",
        ),
        ("No default exports.", "Use default exports.", "use default export"),
    ],
)
def test_rules_that_exclude_each_other(repo, first, second, subject):
    assert judged(repo, pair(first, second)) == [(subject, "high")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use npm.", "Use uv."),
        ("Node.js version 20, 22, or 24", "Use Node 22."),
        ("Use Vitest.", "`tools/` uses Jest."),
        ("Use Conventional Commits.", "Issue titles are descriptions, not Conventional Commits."),
        ("Use Conventional Commits.", "PR titles must not use conventional commit prefixes."),
        ("Never use Conventional Commits.", "Conventional Commit prefixes such as `feat:` are not required."),
        ("Indent with spaces.", "User names are lower case; no spaces."),
        ("Squash-merge PRs.", "develop PRs squash-merge, main PRs merge-commit."),
        ("Use yarn.", "Do not mix npm and yarn."),
        ("Use pnpm.", "Always check advisories (ecosystem: npm)."),
        ("Use pnpm.", "Use npm (docs site)."),
        ("Use uv.", "Never use `python -m`, `pip install`, or `conda`."),
        ("Feature PRs squash-merge.", "Release PRs use merge commits."),
        ("Use pnpm, not npm", "Never use npm"),
        ("Use npm or yarn.", "Use yarn."),
        ("Use pnpm.", "Use npm for the docs site."),
        ("Use pnpm.", "In `legacy/`, use npm."),
        ("Use pnpm.", "If pnpm is missing, use npm."),
        ("Use pnpm, except in the website.", "Use npm."),
        ("Use npm.", "Never use `npm install`."),
        ("Use uv.", "Use `uv pip install`."),
        ("Use Black for formatting.", "Use ruff for linting."),
        ("Python: 4 spaces", "TypeScript: 2 spaces"),
        ("Use spaces for indentation.", "Use tabs in Makefiles."),
        ("Max line length is 100", "Keep commit subject lines under 72 characters."),
        ("Max line length is 100", "Keep files under 300 lines."),
        ("Python 3.10+", "Use Python 3.12."),
        ("Keep at least 80% coverage.", "Run the suite (29 tests, 40% coverage)."),
        ("Minimum coverage: 80%", "Coverage target: 90%"),
        ("Max line length is 88", "Keep to 80\u2013100 character lines."),
        ("Max line length is 88", "Line length: ~100 characters"),
        ("Use Node 20.", "Node 20.11"),
        ("Never push to main.", "Always push to a feature branch."),
        ("Never rebase.", "Squash merge PRs."),
    ],
)
def test_rules_that_can_both_be_obeyed(repo, first, second):
    assert judged(repo, pair(first, second)) == []


def test_a_finding_names_both_places(repo):
    (finding,) = repo.stage(pair("Always use pnpm", "Package manager: yarn")).findings(CHECK)
    assert brief([finding], "level", "path", "line") == [("defect", "CLAUDE.md", 3)]
    assert finding["message"] == "JavaScript package manager is yarn here, but pnpm in AGENTS.md:3"
    assert finding["related"] == [{"path": "AGENTS.md", "line": 3, "message": 'says "Always use pnpm"'}]


def test_a_title_holds_no_rule_to_a_part(repo):
    files = {"AGENTS.md": "# Shop server\n\n- Use pnpm.\n", "CLAUDE.md": "- Use npm.\n"}
    assert judged(repo, files) == [(JS, "high")]


def test_a_possible_exception_is_a_guess(repo):
    files = pair("Never write docstrings.", "Always write docstrings for classes.")
    assert judged(repo, files) == [("use docstring", "medium")]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "- Use pnpm.\n", "web/AGENTS.md": "- Use npm.\n"},
        {"AGENTS.md": "# Guide\n## Runtimes\n- Node.js 20.x\n- Node.js 22.x\n"},
        {"a/AGENTS.md": "- Use pnpm.\n", "b/AGENTS.md": "- Use npm.\n"},
        {"AGENTS.md": "- Use pnpm.\n", ".cursor/rules/web.mdc": "---\nglobs: web/**\n---\n- Use npm.\n"},
        {"AGENTS.md": "# Guide\n## Frontend\n- Use pnpm.\n## Backend\n- Use npm.\n"},
        {"AGENTS.md": "# Guide\n## Python\n- Use double quotes.\n## TypeScript\n- Use single quotes.\n"},
        {"AGENTS.md": "# Guide\n- Use pnpm.\n## Examples\n- Use npm.\n"},
        {"AGENTS.md": "# Guide\n- Use pnpm.\n## Don't\n- Use npm.\n"},
        {"AGENTS.md": "- Use pnpm.\n\n```\n- Use npm.\n```\n"},
        {"web/AGENTS.md": "- Use npm.\n", "web/package-lock.json": {}, **PNPM},
        {"AGENTS.md": "- Node 18+\n", ".nvmrc": "22\n"},
        {"AGENTS.md": "- Python: line length 88\n", ".prettierrc": {"printWidth": 100}},
    ],
)
def test_rules_that_are_not_in_force_together(repo, files):
    assert judged(repo, files) == []


@pytest.mark.parametrize(
    ("rule", "files", "subject"),
    [
        ("Use npm.", PNPM, JS),
        ("Never use yarn.", {"yarn.lock": ""}, JS),
        ("Use Poetry.", {"uv.lock": ""}, PY),
        ("Use Jest.", {"package.json": {"scripts": {"test": "vitest run"}}}, "JavaScript test runner"),
        ("Indent with tabs.", {".editorconfig": "[*]\nindent_style = space\n"}, "indentation"),
        ("Use double quotes.", {".prettierrc": "singleQuote: true\n"}, "quote style"),
        ("Line width: 80", {"biome.json": {"formatter": {"lineWidth": 120}}}, "line length"),
        ("Max line length is 100", {"pyproject.toml": "[tool.ruff]\nline-length = 88\n"}, "line length"),
        ("Python 3.9+", {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'}, "Python version"),
        ("Use Node 18.", {"package.json": {"engines": {"node": "^20 || >=22"}}}, "Node.js version"),
        ("Use Node 18.", {".nvmrc": "v22.1.0\r\n"}, "Node.js version"),
    ],
)
def test_a_rule_against_the_configuration(repo, rule, files, subject):
    assert judged(repo, {"AGENTS.md": f"- {rule}\n", **files}) == [(subject, "high")]


def test_a_broken_setting_is_unverified_and_the_rest_goes_on(repo):
    repo.stage({**pair("Use npm.", "Use yarn."), "package.json": "{"})
    assert brief(repo.findings(CHECK), "level", "path") == [("defect", "CLAUDE.md"), ("unverified", "package.json")]


def test_a_hook_blames_only_the_commit_that_makes_the_conflict(repo):
    repo.commit({"AGENTS.md": "- Use npm.\n"})
    run = repo.stage(PNPM).hook("driftgate")
    assert run.status == 1
    assert f"{JS} is npm here, but pnpm in package.json:2" in run.out
    repo.commit()
    run = repo.stage({"AGENTS.md": "- Be brief.\n- Always use npm.\n"}).hook("driftgate")
    assert (run.status, run.out) == (0, "")


def test_a_finished_sentence_above_a_list_does_not_narrow_its_rules(repo):
    repo.write({"AGENTS.md": "Start at `src/app.py`.\n\n- Always use pnpm.\n", "CLAUDE.md": "- Always use yarn.\n"})
    assert [finding["confidence"] for finding in repo.findings("rules.conflict")] == ["high"]


def test_two_conflicts_between_two_lines_are_both_reported(repo):
    files = pair("Use uv. Use pytest for tests.", "Use Poetry for dependency management. Use unittest for all tests.")
    assert sorted(judged(repo, files)) == [(PY, "high"), ("Python test runner", "high")]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("**YOU MUST DO:**", "**YOU MUST NOT DO:**"),
        ("**Always do**", "**Never do**"),
        ("What agents should do", "What agents should not do"),
        ("Tests must cover:", "Tests must not cover:"),
        ("Always follow the rules below.", "Never follow the rules below."),
        ("- Handlers must return", "- Handlers must not return"),
    ],
)
def test_the_labels_of_two_lists_are_no_rules(repo, first, second):
    text = f"# Guide\n\n{first}\n  - Plain values\n\n{second}\n  - Open sockets\n"
    assert judged(repo, {"AGENTS.md": text}) == []


@pytest.mark.parametrize(
    "label",
    ["**MUST NOT DO:**", "Never do the following:", "## What not to write", "## Pitfalls", "## Don't\n### Modules"],
)
def test_an_item_in_a_list_of_faults_is_no_order(repo, label):
    text = f"# Guide\n\n- Never use default exports.\n\n{label}\n\n- Use default exports\n"
    assert judged(repo, {"AGENTS.md": text}) == []


def test_labels_hide_no_real_conflict(repo):
    text = "# Guide\n\n- Always use mocks.\n\n**MUST NOT DO:**\n- Use mocks\n\nAlways sign tags:\n\n    git tag -s\n"
    files = {"AGENTS.md": text, "CLAUDE.md": "- Never sign tags.\n"}
    assert judged(repo, files) == [("use mock", "high"), ("sign tag", "high")]


@pytest.mark.parametrize(("gate", "expected"), [(0, []), (80, [("minimum coverage", "medium")])])
def test_a_coverage_gate_is_one_guess_and_zero_is_no_gate(repo, gate, expected):
    rules = "- Coverage must be 95%.\n- Keep at least 95% coverage.\n"
    assert (
        judged(repo, {"AGENTS.md": rules, "pyproject.toml": f"[tool.coverage.report]\nfail_under = {gate}\n"})
        == expected
    )


def test_headings_in_another_language_prove_nothing(repo):
    front, back = "## \u524d\u7aef\n\n- Use pnpm.\n", "## \u540e\u7aef\n\n- Use npm.\n"
    assert judged(repo, {"AGENTS.md": f"# Shop\n\n{front}\n{back}"}) == []
    assert judged(repo, PNPM) == [(JS, "medium")]
