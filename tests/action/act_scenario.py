"""Runs the real action.yml under act through one scenario, and writes what happened to FOLDER/results.json.

To add a scenario, write a function like those in SCENARIOS, and a test in test_act.py that plays it.
act reaches outward at every start, so this refuses to run unless loopback is the only network.
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import yaml

from tests.action.git_server import GitServer
from tests.action.hosted import CANONICAL, EDITED, Hosted
from tests.action.issue_edits import WITH_TICKS, edit_event, tick
from tests.action.issue_edits import WORKFLOW as TICKS
from tests.fake_github import TOKEN, FakeGitHub
from tests.fake_github.live import secrets

WORKFLOW = """\
on: [schedule, workflow_dispatch, pull_request, issues]
jobs:
  audit:
    if: CONDITION
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: echo "$PATH" > "$RECORD/path-before"
      - id: gate
        uses: acme/driftgate@v1
        with: INPUTS
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: |
          echo "$OUTPUTS" > "$RECORD/outputs"
          echo "$PATH" > "$RECORD/path-after"
          git status --porcelain --ignored > "$RECORD/changes"
"""
# If the Action imported from the checkout, these would end it.
DECOYS = dict.fromkeys(
    ["driftgate_action/__init__.py", "pip/__init__.py", "venv.py", "yaml.py"], "raise SystemExit(9)\n"
)
ON_MAIN = {"repository": {"default_branch": "main"}}


class Stage:
    """acme/shop and its hub on the fake GitHub. `built` holds the Action's source and the wheels that it installs."""

    def __init__(self, act, built, folder, github, server):
        self.act, self.built, self.folder, self.github, self.server = act, built, folder, github, server
        self.hosted = Hosted(folder, server.url)
        github.repo.data["git"] = self.hosted.origin.path / ".git"

    def run(self, event, payload=ON_MAIN, checkout=None, repository="acme/shop", **inputs):
        """One job, which installs the Action afresh. `issues` are acme/shop's, pull requests included."""
        checkout = checkout or self.hosted.checkout()
        record = Path(f"{checkout}-record")
        record.mkdir()
        (record / "event.json").write_text(json.dumps(payload))
        condition = yaml.safe_load(TICKS)["jobs"]["ticks"]["if"] if event == "issues" else "true"
        (record / "workflow.yml").write_text(
            WORKFLOW.replace("INPUTS", json.dumps(inputs)).replace("CONDITION", condition)
        )
        earlier = len(self.github.writes)
        done = self._act(event, checkout, record, repository)
        print(done.stdout, done.stderr)
        if not (record / "path-before").exists():
            return {"status": done.returncode, "log": done.stdout, "skipped": True, "same_path": True}
        return {
            "status": done.returncode,
            "log": done.stdout,
            "outputs": json.loads((record / "outputs").read_text()),
            "same_path": (record / "path-before").read_text() == (record / "path-after").read_text(),
            "changes": (record / "changes").read_text(),
            "writes": self.github.writes[earlier:],
            "issues": [[issue["html_url"], issue["state"]] for issue in self.github.repo.issues],
            "comments": [text for _, text in self.github.repo.data.get("comments", ())],
            "bodies": [issue["body"] for issue in self.github.repo.issues],
        }

    def _act(self, event, checkout, record, repository):
        variables = {
            "GITHUB_API_URL": self.github.url,
            "GITHUB_GRAPHQL_URL": f"{self.github.url}/graphql",
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_REPOSITORY": repository,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.built / "wheels",
            "PYTHONPATH": ".",
            "RECORD": record,
        }
        command = [
            *(self.act, event, "--eventpath", record / "event.json", "--workflows", record / "workflow.yml"),
            *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"),
            *("--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-", "-s", f"GITHUB_TOKEN={TOKEN}"),
            *("--local-repository", f"acme/driftgate@v1={self.built / 'source'}"),
            *(f"--env={name}={value}" for name, value in variables.items()),
        ]
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder / "home"),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": "tcp://127.0.0.1:9",
        }
        return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True, timeout=300)


def issue_life(stage):
    hosted = stage.hosted
    hosted.origin.commit({**DECOYS, "lint.toml": EDITED})
    yield "drift", stage.run("schedule")
    yield "again", stage.run("workflow_dispatch", mode="issue")
    proposal = hosted.pull_request({"style.toml": EDITED})
    yield "pull request", stage.run("pull_request", proposal, hosted.checkout("refs/pull/1/merge"), mode="audit")
    hosted.origin.commit(CANONICAL)
    yield "repair", stage.run("schedule")


def converge(stage):
    stage.github.add_token(TOKEN, contents="write", pull_requests="write", issues="read")
    stage.hosted.origin.commit(DECOYS)
    stage.hosted.hub.commit({"lint.toml": "strict = false\n"})
    yield "stale", stage.run("schedule", mode="converge")


def fleet(stage):
    stage.github.add_token(TOKEN, contents="write", pull_requests="write", issues="write")
    stage.github.add_repo("acme/standards")
    registry = {"owner": "acme", "repos": [{"name": "shop"}]}
    stage.hosted.hub.commit({**DECOYS, "lint.toml": "strict = false\n", "registry/repos.json": registry})
    checkout = stage.hosted.hub.clone(stage.folder / "workspace", "--depth=1")
    checkout.git("remote", "set-url", "origin", f"{stage.server.url}/acme/standards")
    yield "stale", stage.run("schedule", ON_MAIN, checkout, "acme/standards", mode="fleet", args="--issues --converge")


def misspelled_secret(stage):
    """With no config and no hub."""
    secrets(stage.github.repo, "actions").append("NPM_TOKEN")
    inputs = {"live": "true", "admin-token": stage.github.add_token("names", "admin", secrets="read")}
    release = "on: push\njobs:\n  publish:\n    env:\n      TOKEN: ${{ secrets.NPM_TOKN }}\n"
    stage.hosted.origin.commit({".driftgate.yml": None, ".github/workflows/release.yml": release})
    yield "misspelled", stage.run("schedule", **inputs)
    stage.hosted.origin.commit({".github/workflows/release.yml": release.replace("TOKN", "TOKEN")})
    yield "corrected", stage.run("schedule", **inputs)


def ticks(stage):
    hosted, repo = stage.hosted, stage.github.repo
    stage.github.add_token(TOKEN, contents="write", pull_requests="write", issues="write")
    repo.members.add("maintainer")
    hosted.origin.commit(WITH_TICKS)
    hosted.hub.commit({"lint.toml": "strict = false\n"})
    yield "filed", stage.run("schedule")
    issue = repo.issues[0]
    yield "stranger", stage.run("issues", tick(issue, "carried", "visitor"), mode="ticks")
    hosted.hub.commit({"lint.toml": "strict = 3\n"})
    yield "stale", stage.run("issues", tick(issue, "carried", "maintainer"), mode="ticks")
    event = tick(issue, "carried", "maintainer")
    yield "writer", stage.run("issues", event, mode="ticks")
    yield "own edit", stage.run("issues", edit_event(issue, event["issue"]["body"], "app[bot]"), mode="ticks")
    hosted.origin.git("merge", "--quiet", "driftgate/main/carried")
    repo.issues[1].update(state="closed", merged_at="2026-03-02T09:15:00Z")
    yield "merged", stage.run("schedule")


SCENARIOS = {scenario.__name__: scenario for scenario in (issue_life, converge, fleet, misspelled_secret, ticks)}


def main(name, act, built, folder):
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        sys.exit("this must run in a network namespace that has only loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with FakeGitHub() as github, GitServer(folder) as server:
        runs = dict(SCENARIOS[name](Stage(act, built, folder, github, server)))
    (folder / "results.json").write_text(json.dumps(runs))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
