"""The fake's replies and driftgate's requests, against GitHub's OpenAPI description."""

import json
import os
import re
from pathlib import Path

import pytest
import requests

from driftgate.commands.issue import convergence_issues
from driftgate.github.branch_rules import rule_in_the_way
from driftgate.github.client import ApiError, Client
from driftgate.github.live import read_conclusions, repositories_of
from driftgate.github.pulls import Pulls
from tests.checks.live import everything
from tests.checks.live.remedies import run_remedies
from tests.commands.converge.conftest import site  # noqa: F401
from tests.fake_github import TOKEN, FakeGitHub
from tests.fake_github.live import add_ruleset
from tests.fake_github.routing import ROUTES
from tests.fake_github.runs import add_run
from tests.fake_github.state import READS_EVERYTHING
from tests.github.standard import RULESET, conform
from tests.support import GitRepo

REPO = "/repos/acme/shop"
EVERY_BRANCH = {"ref_name": {"include": ["~ALL"], "exclude": []}}


class Description:
    def __init__(self, path):
        self.document = json.loads(Path(path).read_text(encoding="utf-8"))
        self.paths = {re.sub(r"\{[^}]+\}", "*", path): item for path, item in self.document["paths"].items()}

    def follow(self, node):
        while "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            node = self.document["components"][kind][name]
        return node

    def faults(self, request):
        template = request.route.template.replace("{repo}", "*/*").replace("heads/.+", "*")
        operation = self.paths[re.sub(r"\{\w+\}", "*", template)][request.method.lower()]
        parameters = {each["name"]: each["schema"] for each in map(self.follow, operation.get("parameters", ()))}
        for name, text in request.query.items():
            schema = parameters[name]
            yield from self._errors(schema, json.loads(text) if schema["type"] in ("integer", "boolean") else text)
        if request.body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            yield from self._errors(schema, request.body)
            # A schema accepts a misspelled optional key.
            yield from (f"unknown key {key}" for key in self._unknown_keys(schema, request.body))
        elif operation.get("requestBody", {}).get("required"):
            yield "no body"
        # The description leaves out many refusals, such as for a missing permission.
        unlisted = {"$ref": "#/components/responses/not_found"} if request.status in (403, 404) else None
        reply = self.follow(operation["responses"].get(str(request.status), unlisted))
        if request.status != 204 and "content" in reply:
            yield from self._errors(reply["content"]["application/json"]["schema"], json.loads(request.answer))

    def _unknown_keys(self, schema, value):
        schema = self.follow(schema)
        if isinstance(value, list):
            for member in value:
                yield from self._unknown_keys(schema.get("items", {}), member)
        elif isinstance(value, dict) and "properties" in schema:
            for key, inner in value.items():
                yield from (
                    self._unknown_keys(schema["properties"][key], inner) if key in schema["properties"] else [key]
                )

    def _errors(self, schema, value):
        from openapi_schema_validator import OAS30Validator

        validator = OAS30Validator({**schema, "components": self.document["components"]})
        for error in validator.iter_errors(value):
            if not (error.instance is None and error.schema.get("nullable")):  # its nullable enums do not list null
                yield f"{error.json_path}: {error.message[-200:]}"


@pytest.fixture(scope="module")
def description():
    if not (path := os.environ.get("OPENAPI_DESCRIPTION")):
        pytest.skip("set OPENAPI_DESCRIPTION to api.github.com.json from npm's @octokit/openapi, as .ci/run does")
    return Description(path)


def use_every_route(place, github, monkeypatch):
    def run(*words):
        assert place.person.driftgate(*words).status in (0, 1)

    conform(github, github.repo)
    github.repo.members.add("reviewer")
    github.repo.data["secrets"]["actions"] = ["OWN"]
    github.repo.data["protected_branches"] = ["main"]
    config = "select: [text.spelling]\nconverge: {teams: [core], reviewers: [reviewer]}\n"
    place.push({"a.md": "the colour \u00e9\n", ".driftgate.yml": config})
    github.fail("POST", "/git/refs$", "drop", after=True)
    github.fail("POST", "/requested_reviewers$", "drop", after=True)
    for change in {"b.md": "a colour\n"}, {"c.md": "a colour\n"}, {"a.md": None, "b.md": None, "c.md": None}:
        place.push(change)
        run("issue")
        run("converge")
    run("export")
    issues = convergence_issues("acme/shop")
    issues.comment(issues.read(1), "a comment")
    github.repo.add_issue("stranger", "forged", "<!-- driftgate:issue -->")
    run("issue")
    add_ruleset(github.repo, {"name": "all", "conditions": EVERY_BRANCH, "rules": [{"type": "update"}]})
    assert "update in ruleset" in rule_in_the_way(Client(TOKEN), "acme/shop", "driftgate/main/text")
    Pulls(Client(TOKEN), "acme/shop").create_branch("other", place.origin.git("rev-parse", "main"))
    add_run(github.repo, "ci", "a" * 40, "success")
    assert read_conclusions("acme/shop", "a" * 40) == {"ci": "success"}
    repositories_of("acme")
    github.repo.fields["owner"]["type"] = "User"
    person = github.add_token("personal", "acme", administration="write", issues="write")
    monkeypatch.setenv("GITHUB_TOKEN", person)
    repositories_of("acme")
    client = Client(person)
    client.get("/user")
    client.post(f"{REPO}/rulesets", RULESET)
    requests.put(f"{github.url}{REPO}/rulesets/1", json=RULESET, headers={"Authorization": f"Bearer {person}"})
    with pytest.raises(ApiError, match="body is too long"):
        client.post(f"{REPO}/issues", {"title": "long", "body": "x" * 65537})


def run_every_remedy(repo, hub, github, monkeypatch, folder):
    """On a repository of its own, so that the printed commands are held to the description too."""
    other = github.add_repo("acme/other")
    monkeypatch.setenv("GITHUB_REPOSITORY", other.slug)
    monkeypatch.setenv("DRIFTGATE_ADMIN_TOKEN", github.add_token("admin", "admin", **READS_EVERYTHING))
    everything.drift(other)
    other.data["secrets"] |= {"dependabot": ["OLD"], "organization": ["OLD"]}
    hub.commit({"spec/secrets.json": {"baseline": {"forbids": ["OLD"]}}})
    switches = "repository: {enable_vulnerability_alerts: false, enable_automated_security_fixes: false}"
    for text in everything.SETTINGS, everything.SETTINGS, switches:
        repo.write({".github/settings.yml": text})
        run_remedies(repo.findings("live", "--live", "--hub", hub), github, folder)


def test_every_route_keeps_to_the_description(description, site, github, monkeypatch, tmp_path):  # noqa: F811
    use_every_route(site, github, monkeypatch)
    run_every_remedy(GitRepo(tmp_path / "other"), GitRepo(tmp_path / "its-hub"), github, monkeypatch, tmp_path)
    served = [request for request in github.log if request.route and request.status]
    assert sorted({f"{request} {fault}" for request in served for fault in description.faults(request)}) == []
    answered = {request.route[:2] for request in served if request.status < 300}
    assert {route[:2] for route in ROUTES} - answered == {("GET", "/_fake/state")}


def test_a_wrong_request_and_a_wrong_reply_are_noticed(description, github):
    Client(TOKEN).post(f"{REPO}/issues", {"title": "one", "bdy": "two"})
    (request,) = github.log
    request.answer = json.dumps(json.loads(request.answer) | {"number": "1"})
    assert list(description.faults(request)) == ["unknown key bdy", "$.number: '1' is not of type 'integer'"]


def test_a_crash_in_the_fake_fails_the_test(github):
    with pytest.raises(AssertionError, match="the fake GitHub crashed"), FakeGitHub() as broken:
        broken.repo.issues.append({})
        with pytest.raises(ApiError):
            Client(TOKEN, broken.url).get(f"{REPO}/issues")


@pytest.mark.parametrize(
    ("header", "value", "status"), [("X-GitHub-Api-Version", "2020", 400), ("User-Agent", "", 403)]
)
def test_the_fake_wants_a_known_version_and_a_user_agent(github, header, value, status):
    assert requests.get(github.url + REPO, headers={header: value}).status_code == status


def test_the_fake_drops_the_labels_of_a_stranger(github):
    tokens = TOKEN, github.add_token("personal", "stranger", issues="write")
    filed = [Client(token).post(f"{REPO}/issues", {"title": "one", "labels": ["bug"]}) for token in tokens]
    assert [issue["labels"] for issue in filed] == [[{"name": "bug"}], []]
