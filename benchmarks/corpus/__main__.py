"""Audits clones of the corpus, and holds the findings against the labels."""

import argparse
import csv
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpus.worksheet import Snapshot, instruction_files

# The checks whose findings the labels decide, by the `kinds` that a repository was labeled for.
LABELED = {"paths": ("refs.path", "refs.link", "refs.command", "imports.missing")}
LABELED["all"] = (*LABELED["paths"], "refs.symbol", "refs.dependency")
REPORTING = (*LABELED["all"], "imports.syntax")  # which also finds faults that no label covers
KINDS = ("path", "link", "command", "import", "symbol", "dependency", "other")

Row = dict[str, Any]


class Scored(NamedTuple):
    """A finding, or a mention that was let pass."""

    repository: str
    row: Row
    effect: str  # blocks, advises or passes
    label: str  # right, wrong, unsure or unjudged; for what passes, "right" means that it is not stale
    blind: bool  # the label was made before the run


class Result(NamedTuple):
    scored: list[Scored]
    stale: list[tuple[Row, str]]  # each stale reference, with "blocks", "advises" or "missed"


def table(folder: Path, name: str) -> dict[str, list[Row]]:
    """The rows, by repository."""
    rows = defaultdict(list)
    with (folder / name).open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            rows[row["repository"]].append(row)
    return rows


def clone_of(pattern: str, row: Row) -> str:
    owner, _, name = row["repository"].partition("/")
    return pattern.format(owner=owner, name=name)


def audit(program: str, name: str, clone: str, commit: str) -> Row:
    options = "--repo", name, "--branch", commit, "--format", "json", "--fail-on", "never", "--verbose"
    run = subprocess.run([program, "audit", clone, *options], capture_output=True, encoding="utf-8", check=False)
    if run.returncode:
        sys.exit(f"{clone}: {run.stderr.strip()}")
    report: Row = json.loads(run.stdout)
    return report


def names(row: Row, label: Row) -> bool:
    ours, theirs = (re.sub(r"[\W_]", "", text.lower()) for text in (row["subject"], label["reference"]))
    same_line = (row["path"], row["line"]) == (label["path"], int(label["line"]))
    return same_line and row["check"] in REPORTING and bool(ours) and (ours in theirs or theirs in ours)


def score(repository: Row, report: Row, labeled_files: list[str], labels: list[Row], judgments: list[Row]) -> Result:
    name = repository["repository"]
    judged = {(row["check"], row["path"], row["subject"]): row["label"] for row in judgments}

    def scored(row: Row, effect: str) -> Scored:
        if row["check"] not in LABELED[repository["kinds"]] or row["path"] not in labeled_files:
            label = judged.get((row["check"], row["path"] or "", " ".join(row["subject"].split())), "unjudged")
            return Scored(name, row, effect, "unjudged" if effect == "passes" else label, False)
        own = {label["label"] for label in labels if names(row, label)}
        is_right = ("stale" in own) != (effect == "passes")
        return Scored(name, row, effect, "unsure" if own == {"unsure"} else "right" if is_right else "wrong", True)

    findings = [
        scored(row, "blocks" if row["confidence"] == "high" and row["level"] != "note" else "advises")
        for row in report["findings"]
        if row["level"] != "unverified"
    ]

    def fate(label: Row) -> str:
        effects = {finding.effect for finding in findings if names(finding.row, label)}
        return next((effect for effect in ("blocks", "advises") if effect in effects), "missed")

    passed = [scored(row, "passes") for row in report.get("let_pass", ())]
    return Result(findings + passed, [(label, fate(label)) for label in labels if label["label"] == "stale"])


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def right_among(scored: list[Scored]) -> str:
    """A finding that nobody has judged counts as wrong."""
    labels = Counter(entry.label for entry in scored)
    others = "".join(f", {labels[label]} {label}" for label in ("unsure", "unjudged") if labels[label])
    return share(labels["right"], len(scored) - labels["unsure"]) + others


def print_rules(scored: list[Scored]) -> None:
    by_rule = defaultdict(list)
    for entry in scored:
        by_rule[entry.row["check"], entry.effect, entry.row.get("rule", "")].append(entry)
    for (check, effect, rule), own in sorted(by_rule.items()):
        if effect == "passes":
            changed = Counter(entry.label for entry in own if entry.row["overruled"])
            stale = sum(entry.label == "wrong" for entry in own)
            result = (
                f"spares {changed['right']} false alarms, hides {changed['wrong']} stale; {stale} of {len(own)} stale"
            )
        else:
            result = f"right in {right_among(own)}, in {len({entry.repository for entry in own})} repositories"
        print(f"{check:20}{effect:9}{rule:24}{result}")


def print_totals(results: list[Result]) -> None:
    scored = [entry for result in results for entry in result.scored]
    for effect, name in ("blocks", "Blocking findings"), ("advises", "Advice"):
        own = [entry for entry in scored if entry.effect == effect]
        print(f"{name} right: {right_among(own)}")
        print(f"    references, labeled before the run: {right_among([entry for entry in own if entry.blind])}")
        print(f"    the rest, judged after it: {right_among([entry for entry in own if not entry.blind])}")
    failed = {entry.repository for entry in scored if entry.effect == "blocks" and entry.label in ("wrong", "unjudged")}
    print(f"Repositories with a wrong blocking finding: {share(len(failed), len(results))}")
    stale = [pair for result in results for pair in result.stale]
    totals = {"Stale statements reported": KINDS, "    those that name something": KINDS[:-1]}
    for name, kinds in (*totals.items(), *((f"    {kind}", (kind,)) for kind in KINDS)):
        fates = Counter(fate for label, fate in stale if label["kind"] in kinds)
        print(f"{name}: {share(fates.total() - fates['missed'], fates.total())}, of which {fates['blocks']} block")


def print_mistakes(results: list[Result]) -> None:
    for result in results:
        for name, row, effect, label, _ in result.scored:
            if effect != "passes" and label in ("wrong", "unjudged"):
                where = f"{name} {row['path']}:{row['line']}"
                print(label, effect, row["check"], row.get("rule", "-"), where, row["subject"])
        for row, fate in result.stale:
            rules = [entry.row["rule"] for entry in result.scored if entry.effect == "passes" and names(entry.row, row)]
            if fate == "missed":
                where = f"{row['repository']} {row['path']}:{row['line']}"
                print("missed", row["kind"], rules[0] if rules else "-", where, row["reference"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus", description=__doc__)
    parser.add_argument("--clones", required=True, help="where the repositories are, as in 'clones/{owner}/{name}'")
    parser.add_argument("--part", choices=("tuning", "held-out"), default="tuning", help="default: tuning")
    parser.add_argument("--kinds", choices=LABELED, help="only the repositories that were labeled for these")
    parser.add_argument("--mistakes", action="store_true", help="list each wrong finding and each miss")
    parser.add_argument("--driftgate", default=str(Path(sys.executable).with_name("driftgate")), help="the program")
    parser.add_argument("--tables", type=Path, default=Path(__file__).parent, help="the folder of tables")
    arguments = parser.parse_args()
    repositories, labels, judgments = (
        table(arguments.tables, name) for name in ("repositories.tsv", "references.tsv", "findings.tsv")
    )

    def result_of(row: Row) -> Result:
        name, commit = row["repository"], row["commit"]
        clone = clone_of(arguments.clones, row)
        report = audit(arguments.driftgate, name, clone, commit)
        return score(row, report, instruction_files(Snapshot(clone, commit)), labels[name], judgments[name])

    part = [row for [row] in repositories.values() if row["part"] == arguments.part and row["kinds"] in LABELED]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(result_of, [row for row in part if arguments.kinds in (None, row["kinds"])]))
    if arguments.mistakes:
        print_mistakes(results)
    print_rules([entry for result in results for entry in result.scored])
    print()
    print_totals(results)


if __name__ == "__main__":
    main()
