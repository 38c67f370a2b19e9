"""Where this driftgate came from, as an address and a commit that other machines can use."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import driftgate
from driftgate.core.errors import DriftgateError
from driftgate.repo.git import Git, locate, origin_url
from driftgate.repo.remote import for_runners, is_url, slug_on, slug_on_server, without_credentials

_SCHEMA_FILE = "driftgate.schema.json"


class Release(NamedTuple):
    """The hook, the Action and the schema are all taken from one."""

    repo: str  # a URL, or a folder on this machine
    rev: str

    @property
    def action(self) -> str | None:
        slug = slug_on_server(self.repo)
        return f"{slug}@{self.rev}" if slug and not may_be_short_id(self.rev) else None

    @property
    def schema(self) -> str | None:
        if slug := slug_on("github.com", self.repo):
            return f"https://raw.githubusercontent.com/{slug}/{self.rev}/{_SCHEMA_FILE}"
        local = Path(self.repo, _SCHEMA_FILE)
        return local.as_uri() if local.is_absolute() and local.is_file() else None


def may_be_short_id(rev: str) -> bool:
    """GitHub refuses one in `uses`. A tag can look the same."""
    return re.fullmatch(r"[0-9a-fA-F]{4,63}", rev) is not None and len(rev) != 40


def find_release(repo: str | None, rev: str | None) -> Release | None:
    """What the flags give, completed from the installation."""
    if repo is None or is_url(repo):
        if repo and rev:
            return Release(without_credentials(repo), _in_full(rev))
        if installed := _installed():
            return Release(without_credentials(repo or for_runners(installed.repo)), _in_full(rev or installed.rev))
        if repo or rev:
            given, lacking = ("repo", "rev") if repo else ("rev", "repo")
            raise DriftgateError(
                f"`--hook-{given}` needs `--hook-{lacking}`, since driftgate was not installed from git"
            )
        return None
    location = locate(repo)
    if location.git is None:
        raise DriftgateError(f"`--hook-repo`: {repo} is not a git repository")
    return Release(location.root, location.git.require_commit(rev or "HEAD", repo))


def _in_full(rev: str) -> str:
    """A short id is completed where the installation knows the commit."""
    if not may_be_short_id(rev):
        return rev
    clone = _source_clone()
    known = _direct_url().get("commit_id"), clone and clone.commit_of(rev)
    return next((commit for commit in known if commit and commit.startswith(rev.lower())), rev)


def _installed() -> Release | None:
    """A clone's origin serves everyone, provided that it has the commit."""
    record, clone = _direct_url(), _source_clone()
    url, commit = record.get("url", ""), record.get("commit_id")
    if clone is None:
        return Release(url, commit) if commit and not url.startswith("file:") else None
    if not (commit := commit or clone.head()):
        return None
    origin = origin_url(clone)
    pushed = is_url(origin) and clone.ask("for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes/origin")
    return Release(origin if pushed else clone.folder, commit)


def _source_clone() -> Git | None:
    """The clone on this machine that driftgate was installed from, or runs in."""
    record = _direct_url()
    if (url := record.get("url", "")).startswith("file:"):
        folder = url2pathname(urlsplit(url).path)
    elif record.get("commit_id"):
        return None
    else:
        folder = str(Path(driftgate.__file__).parent.parent)
    if not os.path.isdir(folder):
        return None
    root, git, _ = locate(folder)
    return git if root == os.path.realpath(folder) else None


def _direct_url() -> dict[str, str]:
    """What pip recorded of an installation from a folder or a URL (PEP 610)."""
    try:
        record = json.loads(metadata.distribution("driftgate").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return {}
    return {"url": record.get("url", ""), **record.get("vcs_info", {})}
