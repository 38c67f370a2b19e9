"""Builds the hub and the member that `frozen/` describes."""

import json
import os
from pathlib import Path
from unittest import mock

import yaml

from tests.fake_github import TOKEN, live
from tests.support import GitRepo

FROZEN = Path(__file__).with_name("frozen")
CONFIG, LOCK, BASELINE = ".driftgate.yml", ".driftgate.lock", ".driftgate-baseline.json"


def text(name):
    return (FROZEN / name).read_text(encoding="utf-8")


def data(name):
    return json.loads(text(name)) if name.endswith(".json") else yaml.load(text(name), yaml.CSafeLoader)


def commit(repo, files, day):
    """On a fixed day, so that the commit has the id which the lock and the reports name."""
    repo.write(files)
    for script in repo.path.glob("*.sh"):
        script.chmod(0o755)
    date = f"2026-02-{day:02}T12:00:00Z"
    with mock.patch.dict(os.environ, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date):
        repo.commit()


def build_hub(folder):
    hub = GitRepo(folder / "standards")
    for day, files in enumerate(data("hub.yml"), 10):
        commit(hub, files, day)
    hub.git("tag", "v1", "HEAD~")
    return hub


def build_shop(folder):
    shop = GitRepo(folder / "shop")
    for day, files in enumerate(data("shop.yml"), 1):
        commit(shop, {**files, CONFIG: text("config.yml"), LOCK: text("lock.json")}, day)
    return shop


def prepare(shop, line):
    """Gives a command what it needs to fill every key of its JSON, and returns more options for it."""
    if line.startswith("context"):
        shop.write({"CLAUDE.md": shop.read("CLAUDE.md") + "More.\n" * 300, ".claude/settings.json": "{"})
    if not line.startswith("fleet"):
        return ()
    folder = shop.path.parent / "checkouts"
    shop.clone(folder / "store")
    for name in "one", "two":
        commit(GitRepo(folder / name), {}, 1)
    hub = "--hub", "../standards", "--hub-ref", "v1"
    return *hub, "--checkouts", "../checkouts", "--jobs", "1", "--select", "carried.missing,carried.stale,imports"


def fill(github):
    """The token cannot see the Dependabot store, so a live run has an obstacle."""
    state = data("github.yml")
    github.repo.fields.update(state["fields"])
    for ruleset in state["rulesets"]:
        live.add_ruleset(github.repo, ruleset)
    for store, names in state["secrets"].items():
        live.secrets(github.repo, store).extend(names)
    github.add_repo("acme/unlisted")
    github.add_repo("acme/one", has_issues=False)
    github.add_token(
        TOKEN, **dict.fromkeys(("contents", "issues", "pull_requests", "administration", "secrets"), "write")
    )


def lines(report):
    """What a report means, without its wording: one line for each finding, silenced or not."""
    return sorted(
        f"{f['id']} {f['check']} {f['path']} [{f['subject']}] {f['level']} {f['confidence']}"
        + (f", silenced by {f['suppressed_by']}" if "suppressed_by" in f else "")
        for f in report["findings"] + report["suppressed"]
    )


def statuses(report):
    """A declared check's status is its whole result. Of a built-in one, only whether it is on."""
    return {
        c["id"]: c["status"] if c["id"].startswith("hub.") or c["status"] == "off" else "on" for c in report["checks"]
    }
