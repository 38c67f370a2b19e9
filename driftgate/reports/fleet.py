"""The result of a fleet sweep, and its formats. Entries wait on disk, so memory does not grow with the fleet."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from driftgate.core.check import find_check
from driftgate.core.finding import short_digest
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.repo.remote import server_url
from driftgate.reports.escape import json_text, markdown, markdown_code
from driftgate.reports.lines import plural

Data = Mapping[str, Any]

FORMATS = ("text", "json", "markdown", "html")
SCHEMA_VERSION = 1
QUESTIONS = "Questions about the hub"
ABOUT_QUESTIONS = "Many repositories miss the same thing. Is the hub's rule right, and was it rolled out?"

# Of a member's shared file, worst first, each with its class in page.css.
FILE_STATES = {
    "absent": "defect",
    "changed": "drift",
    "incomplete": "drift",
    "behind": "drift",
    "unverified": "unverified",
    "accepted": "note",
    "ok": "pass",
}
WOULD = {"opened": "would open", "updated": "would update", "closed": "would close"}

_MIN_SHARING = 3
_VARIES = "(varies)"
_WORD = regex(r"""(?:`[^`]*`|"[^"]*"|\[[^\]]*\]|\S)+""")  # a value in quotes or brackets is one word
_COLUMNS = ("defect", "drift", "unverified", "silenced")
_TOTALS = ("audited", "failed", "incomplete", "defect", "drift", "silenced")


def is_blocking(finding: Data) -> bool:
    return finding["confidence"] == "high" and finding["level"] in ("defect", "drift")


def problems_of(entry: Data) -> list[Data]:
    """Empty for a member that could not be audited."""
    return list(filter(is_blocking, entry.get("report", {}).get("findings", ())))


def fingerprint_of(finding: Data) -> tuple[str, str, str]:
    """What makes two repositories' findings the same miss."""
    return finding["check"], finding["path"] or "", finding["subject"]


def _in_common(message: str, finding: Data) -> str:
    """What two messages about one miss both say, since a value in either is only that repository's."""
    first, second = _WORD.findall(message), _WORD.findall(finding["message"])
    words = [one if one == other else _VARIES for one, other in zip(first, second, strict=False)]
    if len(first) == len(second) and words.count(_VARIES) * 2 < len(words):
        return " ".join(words) if _VARIES in words else message
    check = find_check(finding["check"])
    title = check.title if check and not check.declared_in else "Each misses it in its own way"
    return ": ".join(filter(None, [title[:1].lower() + title[1:], finding["subject"]]))


class Sweep:
    """`folder` is scratch space. docs/fleet.md describes the entries."""

    def __init__(self, folder: str, stamp: Data, shard: Data | None = None) -> None:
        self.stamp = stamp
        self.shard = shard  # None for a whole fleet
        self.registry: Data = {}
        self.skipped: list[Data] = []
        self.reports: str | None = None  # the folder that the members' reports were written to
        self.dashboard: Data | None = None
        self.totals: Counter[str] = Counter()
        self._folder = folder
        self._names: list[str] = []
        self._applied: Counter[str] = Counter()  # for each check, the repositories in which it was decided
        self._misses: Counter[int] = Counter()  # by hash, to stay small; `questions` looks at the real keys

    def add(self, entry: Data) -> None:
        with open(self._file(entry["name"]), "w", encoding="ascii") as file:
            file.write(json.dumps(entry))
        self._count(entry)

    def divided(self, is_kept: Callable[[Data], bool]) -> tuple["Sweep", list[str]]:
        """A sweep of some members alone, and the names of the others."""
        part, others = Sweep(self._folder, self.stamp), []
        for entry in self.entries():
            if is_kept(entry):
                part._count(entry)
            else:
                others.append(entry["name"])
        return part, others

    def _count(self, entry: Data) -> None:
        self._names.append(entry["name"])
        self.totals[entry["status"]] += 1
        self.totals["issues_failed"] += entry.get("issue", {}).get("action") == "failed"
        self.totals["pulls_failed"] += entry.get("pull_request", {}).get("action") == "failed"
        if report := entry.get("report"):
            blocking = problems_of(entry)
            self.totals["with_problems"] += bool(blocking)
            self.totals.update(finding["level"] for finding in blocking)
            self.totals["incomplete"] += not report["complete"]
            self.totals["silenced"] += len(report["suppressed"])
            self._applied.update(check["id"] for check in report["checks"] if check["status"] in ("pass", "fail"))
            self._misses.update({hash(fingerprint_of(finding)) for finding in blocking})

    def entries(self) -> Iterator[dict[str, Any]]:
        """By name, one in memory at a time."""
        for name in sorted(self._names, key=str.casefold):
            with open(self._file(name), encoding="ascii") as file:
                yield json.load(file)

    @property
    def saw_nothing(self) -> bool:
        """A shard may well be empty."""
        return not self.totals["audited"] and self.shard is None

    @property
    def narrowed(self) -> bool:
        return bool({"--select", "--ignore"} & set(self.stamp.get("options", ())))

    @property
    def verdict(self) -> str:
        if self.saw_nothing:
            return "unknown"
        return "not-operational" if self.totals["defect"] else "operational"

    @property
    def complete(self) -> bool:
        blind = sum(self.totals[key] for key in ("failed", "incomplete", "issues_failed", "pulls_failed"))
        return not blind and not self.saw_nothing and self.registry.get("status") != "unverified"

    def may_be_shared(self, finding: Data) -> bool:
        """False where no other member has this miss."""
        return self._misses[hash(fingerprint_of(finding))] > 1

    def questions(self) -> list[dict[str, Any]]:
        """The misses of at least three repositories, and at least half of those that the check applied to."""
        shared: dict[tuple[str, str, str], dict[str, Any]] = {}
        for entry in self.entries() if max(self._misses.values(), default=0) >= _MIN_SHARING else ():
            for miss, finding in {fingerprint_of(finding): finding for finding in problems_of(entry)}.items():
                applied = self._applied[finding["check"]]
                if self._misses[hash(miss)] >= max(_MIN_SHARING, applied / 2):
                    about = {key: finding[key] for key in ("check", "path", "subject", "message")}
                    question = shared.setdefault(miss, {**about, "of": applied, "repositories": []})
                    question["repositories"].append(entry["name"])
                    question["message"] = _in_common(question["message"], finding)
        return [shared[miss] for miss in sorted(shared, key=lambda miss: (-len(shared[miss]["repositories"]), miss))]

    def _file(self, name: str) -> str:
        return os.path.join(self._folder, short_digest(name.casefold(), 32))


def render(sweep: Sweep, format_name: str) -> Iterator[str]:
    """The text, in pieces, of any format but `text`, which depends on the exit status too."""
    if format_name == "html":
        from driftgate.reports.html import render_sweep

        return render_sweep(sweep)
    return _json(sweep) if format_name == "json" else (row + "\n" for row in _markdown_lines(sweep))


def stamp_line(sweep: Sweep) -> str:
    data, shard = sweep.stamp, sweep.shard
    hub = "@".join(filter(None, [data["hub"], (data["hub_commit"] or "")[:7]]))
    part = f"shard {shard['number']}/{shard['total']}" if shard else None
    options = " ".join(data.get("options", ()))  # a narrowed sweep, or one of another branch, must say so
    return " | ".join(filter(None, [f"hub {hub}", options, part, data["time"], f"driftgate {data['version']}"]))


def _verdict_line(sweep: Sweep) -> str:
    if sweep.saw_nothing:
        return "nothing was audited"
    return f"{sweep.verdict}, {'complete' if sweep.complete else 'incomplete'}"


def _totals_line(sweep: Sweep) -> str:
    counts = sweep.totals
    more = {"could not be audited": counts["failed"], "not cataloged": len(sweep.skipped)}
    members = ", ".join([f"{counts['audited']} audited", *(f"{n} {what}" for what, n in more.items() if n)])
    return f"{members}; {plural(counts['defect'], 'defect')}, {counts['drift']} drift, {counts['silenced']} silenced"


def member_verdict(entry: Data) -> str:
    report = entry.get("report")
    return f"{report['verdict']}{'' if report['complete'] else ', incomplete'}" if report else "could not be audited"


def member_counts(entry: Data) -> Counter[str]:
    """By `defect`, `drift`, `unverified` and `silenced`."""
    report = entry["report"]
    counts = Counter(f["level"] for f in report["findings"] if is_blocking(f) or f["level"] == "unverified")
    counts["silenced"] = len(report["suppressed"])
    return counts


def member_url(entry: Data) -> str | None:
    """There is no `url` in an earlier release's shard, or where the registry names a folder."""
    url: str | None = entry.get("url") or (entry["slug"] and f"{server_url()}/{entry['slug']}")
    return url


def open_pull_url(entry: Data) -> str:
    """Of its rollout. Empty if none is known to be open."""
    pull = entry.get("pull_request") or {"action": "unchanged", "url": entry.get("open_rollout", "")}
    return "" if pull["action"] in ("closed", "declined") else str(pull["url"])


def member_remarks(entry: Data) -> list[str]:
    issue = entry.get("issue", {})
    remarks = [
        entry.get("error"),
        entry.get("switched_off") and f"its config switches off {', '.join(entry['switched_off'])}",
        entry.get("excluded") and f"its config excludes {', '.join(entry['excluded'])}",
        issue.get("error") or (issue.get("url") and f"issue {issue['action']}: {issue['url']}"),
        *_pull_remarks(entry),
    ]
    return list(filter(None, remarks))


def _pull_remarks(entry: Data) -> list[str]:
    if not (pull := entry.get("pull_request")):
        return []
    action = WOULD.get(pull["action"], pull["action"]) if pull.get("dry_run") else pull["action"]
    if action == "none":
        action = "none, since the rest needs a person" if pull["to_do"] else "none is needed"
    head = f"pull request: {action} {pull['url']}"
    return [": ".join(filter(None, [head.rstrip(), pull["reason"]])), *(f"to do: {row}" for row in pull["to_do"])]


def _question_line(shared: Data) -> str:
    where = f"{shared['path']}: " if shared["path"] else ""
    return f"{len(shared['repositories'])} of {shared['of']} share {shared['check']} {where}{shared['message']}"


def registry_item(problem: Data) -> str:
    return f"- {markdown_code(problem['name'])}: {markdown(problem['message'])}; {markdown(problem['remedy'])}"


def _markdown_lines(sweep: Sweep) -> Iterator[str]:
    yield from ("# driftgate fleet sweep", "", f"**{_verdict_line(sweep)}**: {_totals_line(sweep)}", "")
    yield markdown_code(stamp_line(sweep))
    if questions := sweep.questions():
        yield from ("", f"## {QUESTIONS}", "", ABOUT_QUESTIONS, "")
        for question in questions:
            yield f"- {markdown(_question_line(question))} ({markdown(listing(question['repositories'], 10))})"
    if registry := sweep.registry:
        yield from ("", f"## Registry against GitHub: {registry['status']}", "", markdown(registry["reason"]), "")
        yield from map(registry_item, registry["problems"])
    # Last, so that a summary that is cut for size loses only rows.
    yield from ("", "## Repositories")
    yield from ("", "| Repository | Verdict | Defects | Drift | Unverified | Silenced | Remarks |", "|---" * 7 + "|")
    for entry in sweep.entries():
        counts = [str(member_counts(entry)[level]) if "report" in entry else "" for level in _COLUMNS]
        name, remarks = (markdown(text, in_table=True) for text in (entry["name"], "; ".join(member_remarks(entry))))
        yield f"| {' | '.join([name, member_verdict(entry), *counts, remarks])} |"


def _json(sweep: Sweep) -> Iterator[str]:
    """With one line for each repository."""
    head = {
        "schema_version": SCHEMA_VERSION,
        "kind": "fleet",
        "stamp": sweep.stamp,
        "shard": sweep.shard,
        "verdict": sweep.verdict,
        "complete": sweep.complete,
        "totals": {key: sweep.totals[key] for key in _TOTALS},
        "questions": sweep.questions(),
        "registry": sweep.registry,
        "skipped": sweep.skipped,
        "dashboard": sweep.dashboard,
    }
    yield json_text(head).removesuffix("\n}") + ',\n  "repositories": ['
    for index, entry in enumerate(sweep.entries()):
        if sweep.shard is None:  # a shard hands its members' Markdown reports on to the merge
            entry.pop("markdown", None)
        yield f"{',' * bool(index)}\n    {json_text(entry, None)}"
    yield "\n  ]\n}\n"
