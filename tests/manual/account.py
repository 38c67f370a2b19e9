"""The reader's account on the fake GitHub, and the few commands of GitHub's CLI that the walk-throughs use."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from tests.checks.live.remedies import gh as gh_api
from tests.fake_github import BOT, TOKEN
from tests.fake_github.live import secrets
from tests.fake_github.pulls import pulls_of
from tests.fake_github.state import READS_EVERYTHING
from tests.support import GitRepo

ADMIN_TOKEN = "DRIFTGATE_ADMIN_TOKEN"
OWNER = READS_EVERYTHING | dict.fromkeys(("issues", "pull_requests", "workflows"), "write")


class Account:
    def __init__(self, github, server):
        self.github, self.server = github, server
        # The git server takes no push, so the reader's own git goes to its folder.
        self.to_folder = "-c", f"url.{server.root.as_uri()}.insteadOf={server.url}"
        self.prelude = f'git() {{ command git -c "{self.to_folder[1]}" "$@"; }}; gh() {{ echo {TOKEN}; }}'
        github.repos.clear()
        github.add_token(TOKEN, "acme", **OWNER)
        github.add_token("owner", "acme", **OWNER)  # the one that `gh_api` sends
        github.add_token(ADMIN_TOKEN, "acme", secrets="read")

    def create(self, slug):
        hosted = GitRepo(self.server.root / slug, init=False)
        hosted.git("init", "--quiet", "--bare", "--initial-branch=main")
        self.github.add_repo(slug, has_wiki=True).data["git"] = hosted.path

    def repo(self, name):
        return next(repo for repo in self.github.repos if repo.fields["name"] == name)

    def gh(self, words, folder):
        match words:
            case ["repo", "create", slug, "--public", "--source", ".", "--push"]:
                self.create(slug)
                clone = GitRepo(folder, init=False)
                clone.git("remote", "add", "origin", f"{self.server.url}/{slug}")
                clone.git(*self.to_folder, "push", "--set-upstream", "origin", "HEAD")
            case ["secret", "set", name, *_]:
                secrets(self.repo(folder.name), "actions").append(name)
            case ["workflow", "run", file]:
                self._run(self.repo(folder.name), file)
            case ["issue", "view", number]:
                return self.repo(folder.name).issues[int(number) - 1]["body"]
            case ["pr", "merge", number, "--merge"]:
                repo = self.repo(folder.name)
                pull = pulls_of(repo)[int(number) - 1]
                GitRepo(repo.data["git"], init=False).git("branch", "--force", "main", pull["head"]["sha"])
            case ["api", *_]:
                gh_api(words)
            case _:
                raise NotImplementedError(words)
        return ""

    def _run(self, repo, file):
        """The workflow's last step, with a token that has the permissions which its job asks for."""
        temp = Path(tempfile.mkdtemp(dir=self.server.root.parent))
        checkout = GitRepo(repo.data["git"], init=False).clone(temp / "checkout", "--depth=1")
        checkout.git("remote", "set-url", "origin", f"{self.server.url}/{repo.slug}")
        [job] = yaml.safe_load(checkout.read(f".github/workflows/{file}"))["jobs"].values()
        inputs, stored = job["steps"][-1]["with"], secrets(repo, "actions")
        assert inputs == {"live": True, "admin-token": f"${{{{ secrets.{ADMIN_TOKEN} }}}}"}
        (temp / "event").write_text(json.dumps({"repository": {"default_branch": "main"}}))
        environment = {
            "DRIFTGATE_INPUT_LIVE": "true",
            ADMIN_TOKEN: ADMIN_TOKEN if ADMIN_TOKEN in stored else "",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": repo.slug,
            "GITHUB_EVENT_NAME": "workflow_dispatch",
            "GITHUB_EVENT_PATH": str(temp / "event"),
            "GITHUB_REF": "refs/heads/main",
            "RUNNER_TEMP": str(temp),
        }
        self.github.add_token(TOKEN, BOT, **{name.replace("-", "_"): how for name, how in job["permissions"].items()})
        command = [sys.executable, "-m", "driftgate_action"]
        done = subprocess.run(command, cwd=checkout, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        self.github.add_token(TOKEN, "acme", **OWNER)
