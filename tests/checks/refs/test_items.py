"""Names that are paths only by their place in a list, and short forms that once resolved."""

import pytest

from tests.checks.refs.changes import blocked, fixed

CODE = "".join(f"line({number})\n" for number in range(9))
FILES = {
    "lib/core/models/a.py": "a\n",
    "lib/core/views/a.py": "b\n",
    "lib/core/network/a.py": CODE,
    "web/network/b": "",
}


@pytest.mark.parametrize(
    "text",
    [
        "Under `lib/core/`:\n\n- **models**: data\n- **network**: calls",
        "## Parts\n\n- `models`: data\n- `views`: pages\n- `network`: calls",
        "- lib/\n  - core/\n    - network/ - calls",
        "- **lib/core**\n  - **network**: calls",
        "In `core`:\n\n| Part | Job |\n|-|-|\n| `models` | data |\n| `network` | calls |",
    ],
)
def test_a_listed_folder_follows_its_rename(repo, text):
    then = {"lib/core/network/a.py": None, "lib/core/client/a.py": CODE}
    assert [row[0] for row in blocked(repo, {"AGENTS.md": text + "\n", **FILES}, then)] == ["refs.path"]
    assert fixed(repo, "AGENTS.md") == text.replace("network", "client") + "\n"


def test_a_word_with_no_folder_around_it_is_no_path(repo):
    text = "- **speed**: be quick\n- **network**: assume none\n"
    assert blocked(repo, {"AGENTS.md": text, **FILES}, {"lib/core/network/a.py": None}) == []


def test_a_script_that_became_typescript_is_followed(repo):
    first = {"AGENTS.md": "Rules are in `eslint.config.js`.\n", "eslint.config.js": CODE}
    assert len(blocked(repo, first, {"eslint.config.js": None, "eslint.config.ts": CODE})) == 1
    assert fixed(repo, "AGENTS.md") == "Rules are in `eslint.config.ts`.\n"


def test_the_folder_that_a_clone_makes_is_not_the_repositorys(repo):
    text = "```sh\ngit clone https://example.com/acme/core.git\ncd core\n```\n"
    assert blocked(repo, {"AGENTS.md": text, "core/a.py": ""}, {"core/a.py": None}) == []


def test_a_deleted_note_that_is_named_without_its_folder_is_only_advice(repo):
    assert (
        blocked(repo, {"AGENTS.md": "Keep `todo.md` current.\n", "docs/todo.md": "a\n"}, {"docs/todo.md": None}) == []
    )
    assert [finding["rule"] for finding in repo.findings("refs.path")] == ["once-there"]
