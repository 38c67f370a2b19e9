import pytest

from tests.checks.refs.changes import blocked, fixed
from tests.support import brief

SCRIPT = "".join(f"echo {number}\n" for number in range(9))
WORKFLOW = ".github/workflows/ci.yml"
STEPS = "jobs:\n  test:\n    steps:\n"
MOVED = {"tools/check.sh": None, "bin/check.sh": SCRIPT}


def hook(command):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (WORKFLOW, STEPS + "      - run: ./tools/check.sh --all\n"),
        (WORKFLOW, STEPS + "      - run: |\n          set -e\n          bash tools/check.sh ${{ matrix.os }}\n"),
        (WORKFLOW, STEPS + "      - run: >-\n          bash\n          ${{ github.workspace }}/tools/check.sh\n"),
        (WORKFLOW, STEPS + "      - working-directory: tools\n        run: make\n"),
        (WORKFLOW, STEPS + "      - uses: ./tools\n"),
        (WORKFLOW, STEPS + "      - uses: acme/setup@v1\n        with: {tool-version-file: tools/check.sh}\n"),
        (WORKFLOW, "on:\n  push:\n    paths: ['tools/**/*.sh']\n"),
        (".github/actions/a/action.yml", "runs:\n  steps:\n    - run: tools/check.sh\n"),
        (".github/CODEOWNERS", "# owners\n/tools/ @acme/ci\n"),
        ("Makefile", "check:\n\t@$(SHELL) \\\n\t  tools/check.sh\n"),
        ("Makefile", "check: tools/check.sh\n\tsh $<\n"),
        ("justfile", "check:\n    sh tools/check.sh {{ flags }}\n"),
        ("package.json", {"scripts": {"check": 'tsc && sh "tools/check.sh"'}}),
        ("docker/Dockerfile", "FROM a\nCOPY --chmod=755 Makefile tools/check.sh /app/\n"),
        (".pre-commit-config.yaml", "repos:\n- repo: local\n  hooks:\n  - {id: a, entry: tools/check.sh}\n"),
        (".devcontainer/devcontainer.json", '{\n// after the build\n"postCreateCommand": "bash tools/check.sh"}'),
        (".claude/settings.json", hook('"$CLAUDE_PROJECT_DIR"/tools/check.sh')),
        (".claude/settings.json", hook('bash "${CLAUDE_PROJECT_DIR}/tools/check.sh"')),
        (".codex/hooks.json", hook('sh "$(git rev-parse --show-toplevel)/tools/check.sh"')),
        (".codex/config.toml", '[mcp_servers.a]\ncommand = "sh"\nargs = ["tools/check.sh"]\n'),
        (".github/hooks/a.json", {"hooks": {"agentStop": [{"bash": "./tools/check.sh"}]}}),
        (".vscode/mcp.json", {"servers": {"a": {"command": "sh", "args": ["${workspaceFolder}/tools/check.sh"]}}}),
        (".claude-plugin/plugin.json", {"name": "a", "commands": ["./tools/"]}),
        (".claude-plugin/marketplace.json", {"plugins": [{"name": "a", "source": "./tools"}]}),
        ("hooks/hooks.json", hook("${CLAUDE_PLUGIN_ROOT}/tools/check.sh")),
        (".claude/agents/a.md", "---\nname: a\ndescription: b\nhooks:\n  Stop:\n  - command: tools/check.sh\n---\n"),
        (".claude/commands/check.md", "Run `tools/check.sh`.\n"),
    ],
)
def test_a_moved_script_blocks_and_is_followed(repo, path, content):
    assert [row[0] for row in blocked(repo, {path: content, "tools/check.sh": SCRIPT}, MOVED)] == ["refs.path"]
    before = repo.read(path)
    assert fixed(repo, path) == before.replace("tools", "bin")


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (WORKFLOW, STEPS + "      - run: echo tools/check.sh\n"),
        (WORKFLOW, STEPS + "      - run: |\n          # tools/check.sh\n          make\n"),
        (WORKFLOW, STEPS + "      - run: curl -o tools/check.sh $URL && sh tools/check.sh\n"),
        (WORKFLOW, STEPS + "      - run: '[ -x tools/check.sh ] && tools/check.sh'\n"),
        (
            WORKFLOW,
            STEPS + "      - {uses: actions/download-artifact@v4, with: {path: tools}}\n      - run: tools/check.sh\n",
        ),
        (
            WORKFLOW,
            STEPS + "      - {uses: actions/checkout@v5, with: {repository: a/b}}\n      - run: tools/check.sh\n",
        ),
        (WORKFLOW, STEPS + "      - {uses: actions/checkout@v5, with: {ref: gh-pages}}\n      - run: tools/check.sh\n"),
        (WORKFLOW, STEPS + "      - working-directory: ${{ matrix.folder }}\n        run: tools/check.sh\n"),
        (WORKFLOW, STEPS + "      - run: docker run shop tools/check.sh\n"),
        (WORKFLOW, STEPS + "      - run: mkdir -p tools/api && ls tools/\n"),
        ("web/.github/workflows/ci.yml", STEPS + "      - run: tools/check.sh\n"),
        ("Dockerfile", "COPY --from=build tools/check.sh /app/\nCOPY Dockerfile tools/check.sh\n"),
        ("Makefile", "clean:\n\trm -f tools/check.sh\n\t-tools/check.sh\n"),
        ("CODEOWNERS", "check.sh @acme/ci\n"),
        ("web/package.json", {"scripts": {"check": "tools/check.sh"}}),
    ],
)
def test_what_a_step_makes_tests_or_finds_elsewhere_does_not_block(repo, path, content):
    assert blocked(repo, {path: content, "tools/check.sh": SCRIPT}, MOVED) == []


@pytest.mark.parametrize(
    ("path", "text", "target", "result"),
    [
        ("Makefile", "a:\n\ttools/check.sh\n", "check.sh", "a:\n\t./check.sh\n"),
        ("Makefile", "a:\n\ttools/check.sh\n", "archive/check.sh", None),
        ("Makefile", "a:\n\tsh tools/check.sh\n", "tools/check.py", None),
        ("Dockerfile", "COPY tools/check.sh .\nRUN ./check.sh\n", "tools/verify.sh", None),
        ("tools/Dockerfile", "COPY check.sh .\n", "bin/check.sh", None),
    ],
)
def test_a_move_is_followed_only_where_the_step_then_does_the_same(repo, path, text, target, result):
    assert len(blocked(repo, {path: text, "tools/check.sh": SCRIPT}, {"tools/check.sh": None, target: SCRIPT})) == 1
    assert fixed(repo, path) == (result or text)


def test_a_workflow_that_was_renamed_keeps_its_dead_step(repo):
    workflow = STEPS + "      - run: tools/check.sh\n"
    repo.commit({WORKFLOW: workflow, "tools/check.sh": SCRIPT})
    repo.commit({"tools/check.sh": None})
    repo.commit({WORKFLOW: None, ".github/workflows/test.yml": workflow})
    assert brief(repo.findings("refs.path"), "path", "rule") == [(".github/workflows/test.yml", "outlived")]


def test_a_filter_that_leaves_out_a_folder_blocks_only_if_the_folder_lives_on(repo):
    first = {
        WORKFLOW: "on:\n  push:\n    paths-ignore: ['docs/**', 'tools/**']\n",
        "docs/a": "",
        "tools/check.sh": SCRIPT,
    }
    assert blocked(repo, first, {"docs/a": None, **MOVED}) == [("refs.path", 3, "tools/")]


def test_a_step_runs_in_its_working_directory(repo):
    workflow = "defaults:\n  run:\n    working-directory: web\n" + STEPS + "      - run: node build.js\n"
    first = {WORKFLOW: workflow, "web/build.js": "a()\n", "web/b.js": "b()\n", "build.js": "c()\n"}
    assert blocked(repo, first, {"web/build.js": None}) == [("refs.path", 7, "build.js")]


def test_an_action_runs_its_own_script(repo):
    action = "runs:\n  steps:\n    - run: ${{ github.action_path }}/main.sh\n"
    first = {"ci/action.yml": action, "ci/main.sh": SCRIPT}
    assert blocked(repo, first, {"ci/main.sh": None}) == [("refs.path", 3, "main.sh")]


def test_a_step_follows_a_renamed_target(repo):
    first = {WORKFLOW: STEPS + "      - run: make lint\n", "Makefile": "lint:\n\truff check\n"}
    assert blocked(repo, first, {"Makefile": "check:\n\truff check\n"}) == [("refs.command", 4, "lint")]
    assert fixed(repo, WORKFLOW).endswith("run: make check\n")


def test_a_file_that_does_not_parse_is_unverified(repo):
    repo.commit({".mcp.json": "{"})
    assert brief(repo.findings("refs.path"), "path", "level") == [(".mcp.json", "unverified")]


@pytest.mark.parametrize("fetch", ["curl -O https://example.com/install.sh", 'wget -q "$ADDRESS"'])
def test_a_script_that_is_now_downloaded_is_not_dead(repo, fetch):
    first = {WORKFLOW: STEPS + "      - run: sh install.sh\n", "install.sh": SCRIPT}
    workflow = STEPS + f"      - run: {fetch}\n      - run: sh install.sh\n"
    assert blocked(repo, first, {WORKFLOW: workflow, "install.sh": None}) == []
