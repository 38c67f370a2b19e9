"""What the tests of pushes, moves and unfinished merges share."""

from tests.support import GitRepo

DASH = "\u2014"
CONFIG = {".driftgate.yml": "# driftgate\nextend-select: [text.ascii]\n"}
BASELINE = ".driftgate-baseline.json"
RULES = "".join(f"Rule number {number} holds everywhere.\n" for number in range(12))
SECTION = f"## Releases\n\nRead [the plan](docs/plan.md) first.\n\nTag it {DASH} then wait.\n"
NOTES = f"# Shop\n\n{RULES}\n{SECTION}"
CUT_OFF = {".codex/config.toml": "project_doc_max_bytes = 100\n", "AGENTS.md": RULES}


def with_remote(repo, name="origin"):
    """Gives the repository an empty remote, and returns that."""
    remote = GitRepo(repo.path.with_name(f"{name}.git"), init=False)
    remote.git("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
    repo.git("remote", "add", name, remote.path.as_uri())
    return remote


def commit_on(repo, branch, files):
    """The branch starts here if it is new. What is checked out stays."""
    current = repo.git("branch", "--show-current")
    repo.git("switch", "--quiet", *([] if repo.git("branch", "--list", branch) else ["--create"]), branch)
    commit = repo.commit(files)
    repo.git("switch", "--quiet", current)
    return commit


def publish(repo, *refs, remote="origin"):
    repo.git("push", "--quiet", "--no-verify", "--force", remote, *refs)
