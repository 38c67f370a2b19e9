"""Whole runs against a GitHub that gives a malformed reply to each request in turn."""

import copy
import json
import re

import pytest

from driftgate.commands.issue import TITLE, sync_issue
from driftgate.core.errors import DriftgateError
from driftgate.github import client
from driftgate.reports.issue import MARKER
from tests.commands.converge.conftest import site  # noqa: F401
from tests.commands.converge.site import TEXT
from tests.commands.converge.test_branches import rule_all_branches
from tests.fake_github import Reply
from tests.github.reports import fault, report

pytestmark = pytest.mark.slow

ONE, TWO, CLEAN = report(fault()), report(fault(), fault("quote")), report()


def mistyped(value):
    """Its keys stay, and every plain value has another type."""
    if isinstance(value, dict):
        return {key: mistyped(member) for key, member in value.items()}
    return list(map(mistyped, value)) if isinstance(value, list) else [value]


def malformed_replies(github):
    """Yields with each in place. The requests are those in the log, and each takes effect as usual."""
    clean = list(github.log)
    sent = [(request.method, request.path) for request in clean]
    for position, request in enumerate(clean):
        for data in [None], {}, [{}], mistyped(json.loads(request.answer)):
            github.log.clear()
            print(request, data)  # shown if the test fails
            earlier = sent[:position].count(sent[position])
            path = f"^{re.escape(request.path)}$"
            github.fail(request.method, path, Reply(request.status, data), skip=earlier, after=True)
            yield
            github.recover()
            assert github.log[position].answer == json.dumps(data).encode()


@pytest.fixture
def origin(site):  # noqa: F811
    site.push({"a.md": "the colour \u00e9\n", ".driftgate.yml": "select: [text.spelling]\nconverge: {teams: [core]}\n"})
    return site


@pytest.mark.parametrize(("history", "now"), [([], ONE), ([ONE], TWO), ([ONE], CLEAN), ([ONE, CLEAN], ONE)])
def test_issue(github, history, now):
    github.repo.roles["quiet"] = "write"
    github.repo.add_issue("stranger", TITLE, MARKER)
    for earlier in history:
        sync_issue(earlier, "acme/shop", client.Client(github.add_token("own", "quiet", issues="write")))
    before, personal = copy.deepcopy(github.repo.issues), github.add_token("other", "admin", issues="write")
    github.repo.members.add("admin")
    github.log.clear()
    clean = sync_issue(now, "acme/shop", client.Client(personal))
    for _ in malformed_replies(github):
        github.repo.issues[:] = copy.deepcopy(before)
        try:
            outcome = sync_issue(now, "acme/shop", client.Client(personal))
        except DriftgateError as error:
            outcome = str(error)
        assert outcome == clean or "no usable answer from GitHub" in outcome
        assert len(github.repo.issues) <= 2
        assert github.repo.issues[0] == before[0]


@pytest.mark.parametrize("action", ["opened", "updated"])
def test_converge(origin, github, action):
    tip = None
    if action == "updated":
        origin.converge()
        tip = origin.origin.git("rev-parse", TEXT)
        origin.push({"b.md": "a colour\n"})
    before = copy.deepcopy(github.repo.issues)
    assert origin.actions() == {"text": action}
    for _ in malformed_replies(github):
        github.repo.issues[:] = copy.deepcopy(before)
        origin.origin.git("update-ref", *([f"refs/heads/{TEXT}", tip] if tip else ["-d", f"refs/heads/{TEXT}"]))
        run = origin.converge()
        assert run.status == 0 or (run.status == 2 and "no usable answer from GitHub" in run.err)
        assert len(origin.pulls) == 1 or (run.status and not origin.pulls)


class OnlyNamedKeys(dict):
    def __init__(self, data, shape):
        self.named = shape.get("properties", {})
        super().__init__({key: guarded(data[key], self.named[key]) for key in self.named if key in data})

    def __missing__(self, key):
        pytest.fail(f"`{key}` is read, and its reply's shape does not name it")

    def get(self, key, default=None):
        return super().get(key, default) if key in self.named else self[key]


def guarded(value, shape):
    if isinstance(value, list):
        return [guarded(member, shape.get("items", {})) for member in value]
    return OnlyNamedKeys(value, shape) if isinstance(value, dict) else value


def test_every_key_that_is_read_is_in_a_shape(origin, github, monkeypatch):
    """So the sweeps need not spoil each key alone."""
    request = client.Client._shaped

    def shaped(self, method, url, shape, body=None):
        answer = request(self, method, url, shape, body)
        return answer._replace(data=guarded(answer.data, shape))

    monkeypatch.setattr(client.Client, "_shaped", shaped)
    github.repo.add_issue("stranger", TITLE, MARKER)
    github.fail("POST", "/git/refs$", "drop", after=True)
    github.fail("POST", "/requested_reviewers$", "drop", after=True)
    assert [sync_issue(now, "acme/shop").action for now in (ONE, CLEAN, TWO)] == ["created", "closed", "reopened"]
    assert origin.actions() == {"text": "opened"}
    for rule, outcome in ("deletion", "updated"), ("update", "opened"), ("creation", "failed"):
        rule_all_branches(github, rule)
        origin.push({f"{rule}.md": "a colour\n"})
        run = origin.converge()
        assert f"text: {outcome} " in run.out + run.err
