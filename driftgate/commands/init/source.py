"""Where this copy of driftgate came from, so that the hook, the Action and the schema are the same release."""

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
from driftgate.repo.git import locate, origin_url, slug_of
from driftgate.repo.remote import is_url, server_url, without_credentials

SCHEMA_FILE = "driftgate.schema.json"


class Source(NamedTuple):
    repo: str  # a URL, or a folder on this machine
    rev: str

    @property
    def action(self) -> str | None:
        slug = self._slug_on(urlsplit(server_url()).hostname or "")
        return slug and f"{slug}@{self.rev}"

    @property
    def schema(self) -> str | None:
        if slug := self._slug_on("github.com"):
            return f"https://raw.githubusercontent.com/{slug}/{self.rev}/{SCHEMA_FILE}"
        local = Path(self.repo, SCHEMA_FILE)
        return local.as_uri() if local.is_absolute() and local.is_file() else None

    def _slug_on(self, host: str) -> str | None:
        on_host = re.match(rf"(?:[\w+]+://)?(?:[^/@]+@)?{re.escape(host)}[:/]", self.repo, re.IGNORECASE)
        return slug_of(self.repo) if on_host else None


def find_source(repo: str | None, rev: str | None) -> Source | None:
    """What the flags give, completed from the installation."""
    if repo is None:
        installed = _installed()
        if rev and installed is None:
            raise DriftgateError("`--hook-rev` needs `--hook-repo`, since driftgate was not installed from git")
        return installed._replace(rev=rev) if installed and rev else installed
    if is_url(repo):
        known = _installed()
        if rev := rev or (known and known.rev):
            return Source(without_credentials(repo), rev)
        raise DriftgateError("`--hook-repo` needs `--hook-rev`, since driftgate was not installed from git")
    location = locate(repo)
    if location.git is None:
        raise DriftgateError(f"`--hook-repo`: {repo} is not a git repository")
    return Source(location.root, location.git.require_commit(rev or "HEAD", repo))


def _installed() -> Source | None:
    record = _direct_url()
    url, commit = record.get("url", ""), record.get("commit_id")
    if url.startswith("file:"):
        return _checkout(url2pathname(urlsplit(url).path), commit)
    if commit:
        return Source(without_credentials(url), commit)
    return _checkout(str(Path(driftgate.__file__).parent.parent), None)


def _direct_url() -> dict[str, str]:
    """What pip recorded of an installation from a folder or a URL (PEP 610)."""
    try:
        record = json.loads(metadata.distribution("driftgate").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return {}
    return {"url": record.get("url", ""), **record.get("vcs_info", {})}


def _checkout(folder: str, commit: str | None) -> Source | None:
    """A clone's origin serves everyone, provided that it has the commit."""
    if not os.path.isdir(folder):
        return None
    root, git, _ = locate(folder)
    if git is None or root != os.path.realpath(folder) or not (commit := commit or git.head()):
        return None
    origin = origin_url(git)
    if is_url(origin) and git.ask("for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes/origin"):
        return Source(without_credentials(origin), commit)
    return Source(root, commit)
