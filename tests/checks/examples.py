"""Builds the repository, the hub and the state on GitHub that a check's example describes."""

import os
import shlex
from unittest import mock

import yaml

from tests.fake_github import live, protection, resources

DOCKER_HUB = "http://127.0.0.1:9"


def at(place, example):
    """The example's files in one place. The place "" is the repository itself."""
    return {name.rpartition(":")[2]: text for name, text in example.items() if name.rpartition(":")[0] == place}


def places(example):
    return list(dict.fromkeys(name.rpartition(":")[0] for name in example))


def hub_options(example, hub):
    return ("--hub", hub) if "hub" in places(example) else ()


def write(repo, example, place=""):
    files = at(place, example) | dict.fromkeys(at("symlink", example) if not place else ())
    for name in files:
        (repo.path / name).unlink(missing_ok=True)
    repo.write({name: text for name, text in files.items() if text is not None})
    for name, target in at("symlink", example).items() if not place else ():
        if target is not None:
            repo.link(name, target)
    return repo


def build(example, repo, hub):
    """Two commits in each. The first has the example's files too, but for those that it gives as `earlier`."""
    for moment, own, in_hub in ("earlier", "earlier", "hub-earlier"), ("now", "", "hub"):
        if hub_options(example, hub):
            write(hub, dict.fromkeys(example), "hub-earlier")
            write(write(hub, example, "hub"), example, in_hub).commit()
        write(write(write(repo, dict.fromkeys(example), "earlier"), example), example, own)
        if command := at("run", example).get(moment):
            run = repo.driftgate(*shlex.split(command)[1:], *hub_options(example, hub))
            assert run.status == 0, run.err
        # `carried.trailing` compares dates, which count whole seconds.
        backdated = moment == "earlier" and "hub-earlier" in places(example)
        with mock.patch.dict(os.environ, {"GIT_COMMITTER_DATE": "2026-01-01T12:00:00Z"} if backdated else {}):
            repo.commit()
    for place in places(example):
        if place.startswith("branch "):
            repo.git("switch", "--quiet", "--create", place.removeprefix("branch "), "main~1")
            write(repo, example, place).commit()
            repo.git("switch", "--quiet", "main")


def set_live(example, github, servers):
    state = {name: yaml.safe_load(text) for name, text in at("github", example).items() if text}
    github.repo.fields.update(state.pop("settings", {}))
    live.protected_branches(github.repo).extend(state.pop("protected branches", ()))
    live.secrets(github.repo, "actions").extend(state.pop("secrets", ()))
    for ruleset in state.pop("rulesets", ()):
        live.add_ruleset(github.repo, ruleset)
    for environment in state.pop("environments", ()):
        resources.add_environment(github.repo, **environment)
    for branch, rule in state.pop("protection", {}).items():
        protection.protect(github.repo, branch, rule)
    resources.labels(github.repo).extend(state.pop("labels", ()))
    resources.variables(github.repo).extend(state.pop("variables", ()))
    resources.properties(github.repo).update(state.pop("properties", {}))
    resources.actions_policy(github.repo).update(state.pop("actions", {}))
    assert not state, "the fake GitHub has no such part"
    for image, description in at("docker", example).items():
        servers.get(f"{DOCKER_HUB}/v2/repositories/{image}/", json={"description": description})
