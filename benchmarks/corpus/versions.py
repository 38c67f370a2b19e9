"""Runs `driftgate versions` on the repositories that were collected for it, and counts its findings by kind."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.corpus.__main__ import Row, Scored, clone_of, right_among, share, table

# The kinds of `versions.mismatch`, by words of the finding. The first that fits counts.
_MISMATCHES = {
    "listed file missing": "is told to update",
    "marker missing": "will not find it",
    "listed by a release tool": "lists them for",
    "parted": "both were",
    "lock or marketplace": "",
}


def report_of(clone: str, commit: str) -> Row:
    program = str(Path(sys.executable).with_name("driftgate"))
    command = program, "versions", clone, "--branch", commit, "--format", "json"
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if run.returncode > 1 or not run.stdout:
        sys.exit(f"{clone}: {run.stderr.strip()}")
    report: Row = json.loads(run.stdout)
    return report


def kind_of(finding: Row) -> str:
    if finding["check"] != "versions.mismatch":
        return f"{finding['check']} {finding.get('rule', '')}"
    text = f"{finding['message']} {finding['evidence']}"
    return f"versions.mismatch {next(kind for kind, words in _MISMATCHES.items() if words in text)}"


def scored(name: str, report: Row, judgments: list[Row]) -> list[Scored]:
    labels = {(row["check"], row["path"], row["subject"]): row["label"] for row in judgments}
    return [
        Scored(
            name,
            row,
            "blocks" if row["confidence"] == "high" else "advises",
            labels.get((row["check"], row["path"], " ".join(row["subject"].split())), "unjudged"),
            False,
        )
        for row in report["findings"]
        if row["level"] != "unverified"
    ]


def print_counts(reports: list[Row], findings: list[Scored]) -> None:
    by_kind = defaultdict(list)
    for entry in findings:
        by_kind[entry.effect, kind_of(entry.row)].append(entry)
    for (effect, kind), own in sorted(by_kind.items()):
        print(f"{effect:9}{kind:44}right in {right_among(own)}, in {len({e.repository for e in own})} repositories")
    blocking = [entry for entry in findings if entry.effect == "blocks"]
    print(f"\nBlocking findings right: {right_among(blocking)}")
    failed = {entry.repository for entry in blocking if entry.label in ("wrong", "unjudged")}
    print(f"Repositories with a wrong blocking finding: {share(len(failed), len(reports))}")
    kinds = [{group["kind"] for group in report["groups"] if len(group["places"]) > 1} for report in reports]
    print(f"With a group of two places or more: {share(sum(map(bool, kinds)), len(reports))}")
    for kind in sorted(set().union(*kinds)):
        print(f"    {kind}: {sum(kind in own for own in kinds)}")
    print(f"With something unverified: {sum(not report['complete'] for report in reports)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus.versions", description=__doc__)
    parser.add_argument("--clones", required=True, help="where the repositories are, as in 'clones/{owner}/{name}'")
    parser.add_argument("--part", choices=("tuning", "held-out"), default="tuning", help="default: tuning")
    parser.add_argument("--mistakes", action="store_true", help="list each wrong or unjudged finding")
    parser.add_argument("--tables", type=Path, default=Path(__file__).parent, help="the folder of tables")
    arguments = parser.parse_args()
    repositories, judgments = (table(arguments.tables, name) for name in ("repositories.tsv", "findings.tsv"))
    part = [row for [row] in repositories.values() if (row["part"], row["kinds"]) == (arguments.part, "versions")]
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda row: report_of(clone_of(arguments.clones, row), row["commit"]), part))
    names = [row["repository"] for row in part]
    findings = [e for name, report in zip(names, reports, strict=True) for e in scored(name, report, judgments[name])]
    for name, row, effect, label, _ in findings if arguments.mistakes else ():
        if label in ("wrong", "unjudged"):
            where, said = f"{row['path']}:{row['line']}", f"{row['message']} ({row['evidence']})"
            print(label, effect, name, row["check"], where, row["subject"], said, sep="\t")
    print_counts(reports, findings)


if __name__ == "__main__":
    main()
