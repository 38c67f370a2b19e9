"""Puts one change to the hook and to the audit, which must agree."""

import re

from tests.support import brief


def blocked(repo, first, then):
    """The check, line and subject of each finding that blocks once `then` has followed `first`."""
    repo.commit(first)
    hook = repo.stage(then).hook("dead-references")
    repo.commit()
    findings = [finding for finding in repo.findings("refs") if finding["confidence"] == "high"]
    assert [finding for finding in findings if finding["level"] == "unverified"] == []
    assert (hook.status, sorted(re.findall(r"(?m)^ *(\S+):(\d+): (refs\.\w+)", hook.out))) == (
        int(bool(findings)),
        sorted((finding["path"], str(finding["line"]), finding["check"]) for finding in findings),
    )
    return brief(findings, "check", "line", "subject")


def fixed(repo, name):
    assert repo.driftgate("fix", "--write", "--select", "refs").status != 2
    return repo.read(name)
