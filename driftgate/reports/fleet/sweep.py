"""The result of a fleet sweep. Entries wait on disk, so memory does not grow with the fleet."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from driftgate.core.finding import short_digest

Data = Mapping[str, Any]

SCHEMA_VERSION = 1
MIN_SHARING = 3


def is_blocking(finding: Data) -> bool:
    return finding["confidence"] == "high" and finding["level"] in ("defect", "drift")


def miss_of(finding: Data) -> tuple[str, str, str]:
    """What makes two repositories' findings the same miss."""
    return finding["check"], finding["path"] or "", finding["subject"]


class Sweep:
    """`folder` is scratch space. docs/reference/fleet.md describes the entries."""

    def __init__(self, folder: str, stamp: Data, shard: Data | None = None) -> None:
        self.stamp = stamp
        self.shard = shard  # None for a whole fleet
        self.registry: Data = {}
        self.skipped: list[Data] = []
        self.totals: Counter[str] = Counter()
        self._folder = folder
        self._names: list[str] = []
        self._applied: Counter[str] = Counter()  # for each check, the repositories in which it was decided
        self._misses: Counter[int] = Counter()  # by hash, to stay small; `questions` looks at the real keys

    def add(self, entry: Data) -> None:
        with open(self._file(entry["name"]), "w", encoding="ascii") as file:
            file.write(json.dumps(entry))
        self._names.append(entry["name"])
        self.totals[entry["status"]] += 1
        self.totals["issues_failed"] += entry.get("issue", {}).get("action") == "failed"
        if report := entry.get("report"):
            blocking = list(filter(is_blocking, report["findings"]))
            self.totals.update(finding["level"] for finding in blocking)
            self.totals["incomplete"] += not report["complete"]
            self.totals["silenced"] += len(report["suppressed"])
            self._applied.update(check["id"] for check in report["checks"] if check["status"] in ("pass", "fail"))
            self._misses.update({hash(miss_of(finding)) for finding in blocking})

    def entries(self) -> Iterator[dict[str, Any]]:
        """By name, one in memory at a time."""
        for name in sorted(self._names, key=str.casefold):
            with open(self._file(name), encoding="ascii") as file:
                yield json.load(file)

    @property
    def verdict(self) -> str:
        return "not-operational" if self.totals["defect"] else "operational"

    @property
    def complete(self) -> bool:
        blind = self.totals["failed"] + self.totals["incomplete"] + self.totals["issues_failed"]
        return not blind and self.registry.get("status") != "unverified"

    def questions(self) -> list[dict[str, Any]]:
        """The misses of at least three repositories, and at least half of those that the check applied to."""
        shared: dict[tuple[str, str, str], dict[str, Any]] = {}
        for entry in self.entries() if max(self._misses.values(), default=0) >= MIN_SHARING else ():
            findings = filter(is_blocking, entry.get("report", {}).get("findings", ()))
            for miss, finding in {miss_of(finding): finding for finding in findings}.items():
                applied = self._applied[finding["check"]]
                if self._misses[hash(miss)] >= max(MIN_SHARING, applied / 2):
                    about = {key: finding[key] for key in ("check", "path", "subject", "message")}
                    question = shared.setdefault(miss, {**about, "of": applied, "repositories": []})
                    question["repositories"].append(entry["name"])
        return [shared[miss] for miss in sorted(shared, key=lambda miss: (-len(shared[miss]["repositories"]), miss))]

    def _file(self, name: str) -> str:
        return os.path.join(self._folder, short_digest(name.casefold(), 32))
