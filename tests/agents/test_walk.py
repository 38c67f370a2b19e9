from driftgate.agents.files import instruction_files
from driftgate.agents.loaders import CLAUDE, COPILOT, GEMINI, Mount, resolve
from driftgate.agents.walk import ImportGraph, claude_starts
from driftgate.repo.disk import FolderTree


def tree_of(repo, files):
    return FolderTree(str(repo.write(files)))


def test_walk_is_depth_first_and_loads_each_file_once(repo):
    tree = tree_of(repo, {"CLAUDE.md": "@a.md @b.md @gone.md", "a.md": "@c.md", "b.md": "@c.md", "c.md": ""})
    assert [(step.outcome, step.chain) for step in ImportGraph(tree, CLAUDE).walk(["CLAUDE.md"])] == [
        ("loaded", ["CLAUDE.md"]),
        ("loaded", ["CLAUDE.md", "a.md"]),
        ("loaded", ["CLAUDE.md", "a.md", "c.md"]),
        ("loaded", ["CLAUDE.md", "b.md"]),
        ("repeat", ["CLAUDE.md", "b.md", "c.md"]),
    ]


def test_home_and_absolute_targets_need_a_mount(repo):
    tree = tree_of(repo, {"me/notes.md": ""})
    mount = Mount(root="/users", home="/users/me")

    def statuses(target, mount):
        return [resolve(tree, loader, "", target, mount).status for loader in (CLAUDE, GEMINI, COPILOT)]

    assert statuses("~/notes.md", mount) == ["file", "outside", "outside"]
    assert statuses("/users/me/notes.md", mount) == ["file", "file", "outside"]
    assert statuses("/etc/notes.md", mount) == statuses("~/notes.md", None) == ["outside"] * 3


def test_claude_load_order_and_hidden_agents_files(repo):
    names = ["a/CLAUDE.local.md", "a/.claude/rules/x.md", "a/.claude/CLAUDE.md", "a/CLAUDE.md", "a/b/AGENTS.md"]
    tree = tree_of(repo, dict.fromkeys([*names, "AGENTS.md"], ""))
    assert claude_starts(instruction_files(tree)) == {"": ["AGENTS.md"], "a": names[3::-1]}
