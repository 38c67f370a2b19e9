import pytest

from tests.support import brief

WORKSPACE = {
    "package.json": {"name": "shop", "scripts": {"build": "tsc -b"}, "devDependencies": {"vitest": "1"}},
    "apps/web/package.json": {"name": "@shop/web", "scripts": {"test:node": "vitest"}},
    "apps/api/package.json": {"name": "api", "scripts": {"serve": "node ."}},
    "apps/api/server.js": "",
}
MAKE = {
    "Makefile": """\
        include mk/lint.mk
        -include .env
        APP := shop
        BIN ?= $(shell pwd)/bin
        .PHONY: gone
        build $(APP)-image: deps
        \techo hidden: yes
        test-%:
        \tpytest $*
        $(BIN)/tool:
        define TEXT
        inside: no
        endef
        """,
    "mk/lint.mk": "lint:\n\truff\n",
    "docs/Makefile": "html:\n",
    "notes.txt": "",
}
JUST = {
    "justfile": 'import "ci.just"\nmod db\nalias b := build\nurl := "a:b"\n@build mode="x:y":\n  cargo build\n',
    "ci.just": "[private]\nlint:\n  ruff\n",
    "db/mod.just": "reset:\n  true\n",
}
TASK = {
    "Taskfile.yml": "includes: {docs: {taskfile: ./site, aliases: [d]}}\ntasks: {build: {aliases: [b]}, 'run:*': x}\n",
    "site/Taskfile.yml": "tasks: {serve: x}\n",
}
TOX = "[tox]\nenvlist = py3{11,12}-django{40-42}\n[testenv]\ndeps =\n  cov: coverage\n[testenv:{lint, docs}]\n"
NOX = """\
    import nox
    @nox.session(python=["3.12"])
    @nox.parametrize("db", ["pg"])
    def tests(session, db): ...
    @nox.session(name="type-check")
    def types(session): ...
    """
PYTHON = {"pyproject.toml": "", "src/shop/__init__.py": "", "src/shop/cli.py": "", "src/google/mine/__init__.py": ""}


def dead(repo, files, text, name="AGENTS.md"):
    repo.commit({**files, name: text})
    return [finding["subject"] for finding in repo.findings("refs.command") if finding["confidence"] == "high"]


def block(lines, language="bash"):
    return f"```{language}\n{lines}\n```\n"


def blocks(commands):
    return "\n".join(block(command) for command in commands.split("; "))


@pytest.mark.parametrize(
    ("files", "alive", "stale", "subjects"),
    [
        (
            WORKSPACE,
            "npm run build; pnpm test:node; yarn vitest; pnpm tsx a.ts; pnpm install; bun test; bun run a.ts; npm ci"
            "; npm run maybe --if-present; pnpm -r serve; npm run <script>; npm run my-script; pnpm test:*",
            "npm run compile; pnpm db:seed; yarn lint; bun run e2e; npm test",
            ["compile", "db:seed", "lint", "e2e", "test"],
        ),
        (
            WORKSPACE,
            "pnpm --filter @shop/web test:node; pnpm -F web test:node; npm run serve -w apps/api; yarn workspace api"
            " serve; pnpm --filter '@shop/*' test:node; pnpm --filter <name> build; cd apps/api && npm start"
            "; cd elsewhere && npm run other; pnpm -w build",
            "pnpm --filter=api test:node; pnpm --filter @shop/admin add zod; cd apps/web && npm run serve"
            "; npm --prefix apps/web run build; pnpm -C apps/web start",
            ["test:node", "@shop/admin", "serve", "build", "start"],
        ),
        (
            MAKE,
            "make; make -j 4 build lint V=1; make shop-image; make test-api; make -C docs html; make notes.txt",
            "make build deploy; make gone; make hidden; make inside; make -C docs lint; make -f mk/lint.mk build",
            ["deploy", "gone", "hidden", "inside", "lint", "build"],
        ),
        (
            JUST,
            "just b; just build fast; just lint; just db reset; just db::reset",
            "just url; just db::up",
            ["url", "db::up"],
        ),
        (TASK, "task b; task run:api; task docs:serve; task d:serve; task -g mine", "task docs:pdf", ["docs:pdf"]),
        ({"tox.ini": TOX}, "tox -e py313; tox -e py312-django41-cov,docs", "tox run -e lint,mypy", ["mypy"]),
        ({"setup.cfg": TOX.replace("[tox]", "[tox:tox]")}, "tox -e lint", "python -m tox -e mypy", ["mypy"]),
        ({"tox.toml": "env_list = ['a']\n[env.lint]\n"}, "tox -e a,lint,3.12", "uvx tox -e mypy", ["mypy"]),
        ({"pyproject.toml": "[tool.tox.env.lint]\n"}, "tox -e lint", "tox -emypy", ["mypy"]),
        ({"noxfile.py": NOX}, "nox -s tests-3.12 type-check; nox -s \"tests(db='pg')\"", "nox -s types", ["types"]),
        (
            PYTHON,
            "python -m shop.cli; python -m pytest; python -m http.server; python -m google.other"
            "; python a.py -m shop.b",
            "uv run python3 -m shop.serve",
            ["shop.serve"],
        ),
    ],
)
def test_each_kind_of_command(repo, files, alive, stale, subjects):
    assert dead(repo, files, blocks(alive)) == []
    assert dead(repo, files, blocks(stale)) == subjects


def test_a_command_with_no_manifest_may_be_for_a_project_that_is_not_begun(repo):
    repo.commit({"AGENTS.md": blocks("make build; just test; tox -e lint; npm run pack")})
    assert repo.findings("refs.command") == []


@pytest.mark.parametrize("line", ["include $(SDK)/rules.mk", "$(eval $(RULES))", "%:", ".DEFAULT:", "$(shell ls):"])
def test_a_makefile_that_cannot_be_followed_proves_nothing(repo, line):
    assert dead(repo, {"Makefile": f"all:\n{line}\n"}, "Run `make deploy`.\n") == []


@pytest.mark.parametrize(
    "text",
    [
        block("make sure it passes\njust works\nmake tests pass for the build", ""),
        block("npm run deploy", "python"),
        "Never run `npm run deploy`.\n",
        "Name it well, e.g. `npm run deploy`.\n",
        "In the upstream repository, run `make deploy`.\n",
        "Planned: `npm run deploy`.\n",
    ],
)
def test_what_is_no_instruction_to_run_it_here(repo, text):
    assert dead(repo, {**WORKSPACE, **MAKE, **JUST}, text) == []


def test_what_a_command_makes_is_no_excuse(repo):
    assert dead(repo, WORKSPACE, block("# Generate the client\nnpm run codegen")) == ["codegen"]


def test_guidance_for_any_language_needs_no_package_json(repo):
    assert dead(repo, {}, "Build first (`go build`, `npm run build`).\n") == []


def test_a_skill_may_speak_of_any_project(repo):
    assert dead(repo, WORKSPACE, "Run `npm run deploy`.\n", "skills/ship/SKILL.md") == []


def test_a_nested_file_sees_its_own_package_those_above_and_those_it_names(repo):
    text = "Run `npm run build`, `npm run test:node` and `npm run serve`.\n\n# Api\n\nRun `npm run serve`.\n"
    assert dead(repo, WORKSPACE, text, "apps/web/AGENTS.md") == ["serve"]


def test_the_finding_is_on_the_name(repo):
    repo.commit({"package.json": {"scripts": {"build": "tsc"}}, "AGENTS.md": "Run `npm run biuld`.\n"})
    assert brief(repo.findings("refs.command"), "line", "column", "message", "evidence") == [
        (1, 14, "the script biuld does not exist", "package.json has no such script (did you mean build?)")
    ]


def test_a_broken_manifest_is_unverified(repo):
    repo.commit({"package.json": "{", "AGENTS.md": "Run `npm run build`.\n"})
    assert brief(repo.findings("refs.command"), "path", "level") == [("package.json", "unverified")]


def test_a_fixture_or_a_catch_all_in_another_folder_hides_nothing(repo):
    files = {**WORKSPACE, "Makefile": "all:\n", "docs/Makefile": "%:\n", "test/broken/package.json": "{"}
    files["test/fixtures/a/package.json"] = {"scripts": {"deploy": "x"}}
    assert dead(repo, files, "Run `npm run deploy` or `make ship`.\n") == ["deploy", "ship"]


def test_extension_hooks_are_checked_without_an_instruction_file(repo):
    manifest = """\
        extension: {id: lint}
        provides: {commands: [{name: speckit.lint.run, aliases: [speckit.lint.go]}]}
        hooks:
          before_plan: {command: speckit.lint.go}
          after_plan: [{command: speckit.lint.run}, {command: speckit.lint.fix}]
          after_tasks: {command: speckit.git.commit}
        """
    repo.commit({"extension.yml": manifest, "other/extension.yml": "hooks: {a: {command: b}}\n"})
    assert brief(repo.findings("refs.command"), "line", "subject", "confidence") == [
        (5, "speckit.lint.fix", "high"),
        (6, "speckit.git.commit", "medium"),
    ]
