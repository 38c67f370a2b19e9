"""A hub and its members, as a git server and the fake API would host them."""

import json
import re

from driftgate import __version__
from tests.support import GitRepo

OLD, CANONICAL, EDITED = "strict = false\n", "strict = true\n", "edited\n"


class Fleet:
    def __init__(self, folder, server, github):
        self.folder, self.server, self.github = folder, server, github
        self.entries = []
        self.hub = GitRepo(folder / "acme/standards")
        self.hub.commit({"lint.toml": OLD})
        baseline = [{"path": "lint.toml", "fidelity": "verbatim"}]
        self.hub.commit({"lint.toml": CANONICAL, "spec/files.json": {"baseline": baseline}})
        self.cache, self.reports = folder / "cache", folder / "acme/standards/reports"

    def register(self, name, **entry):
        self.entries.append({"name": name, **entry})
        self.hub.write({"registry/repos.json": {"owner": "acme", "repos": self.entries}}).git("add", "registry")
        self.hub.git("commit", "--quiet", "-m", "register")

    def add(self, name, files=None, **entry):
        """A member that is in line with the hub, but for `files`."""
        self.register(name, **entry)
        if not any(repo.slug == f"acme/{name}" for repo in self.github.repos):
            self.github.add_repo(f"acme/{name}")
        member = GitRepo(self.folder / "acme" / name)
        member.commit({"lint.toml": CANONICAL, **(files or {})})
        return member

    def add_one_of_each(self):
        """Members in every state that a sweep tells apart."""
        guide = "Read [the loader](src/load.py).\n\nThen test [it](src/load.py).\n"
        shop = self.add("shop", {"lint.toml": OLD, "AGENTS.md": guide, "src/load.py": "pass\n"})
        shop.commit({"src/load.py": None, "src/io/load.py": "pass\n"})
        self.add("api", {"lint.toml": EDITED, ".driftgate.yml": "ignore: [carried.modified]\n"})
        self.add("blog", {"lint.toml": OLD})
        self.add("murky", {".claude/settings.json": b"\xff\x00"})
        self.add("tidy")
        self.register("empty")
        self.github.add_repo("acme/empty")
        GitRepo(self.folder / "acme/empty")
        self.register("later", status="backlog")

    def run(self, *words):
        return self.hub.driftgate("fleet", "--cache", self.cache, "--jobs", 2, *words)

    def sweep(self, *words):
        run = self.run("--format", "json", *words)
        assert run.out, run.err
        return json.loads(run.out)

    def steady(self, text):
        """Without what differs from one run of a test to the next."""
        text = text.replace(self.server.url, "https://github.example").replace(__version__, "VERSION")
        return re.sub(r"\b[0-9a-f]{7}\b", "COMMIT", text).replace("\\NAME\\", "/NAME/")

    def outcomes(self, *words):
        return outcomes(self.sweep(*words))


def outcomes(sweep):
    """By name: the error, or the checks that found something."""
    return {
        entry["name"]: entry.get("error") or [finding["check"] for finding in entry["report"]["findings"]]
        for entry in sweep["repositories"]
    }
