"""`driftgate specs compression`."""

import argparse

from driftgate.checks.specs.frontmatter import fields
from driftgate.checks.specs.metrics import LEVELS, LIGHT, MODERATE, Metric, measure
from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.verdicts import unread_items
from driftgate.checks.specs.report import Item, Result, Section
from driftgate.core.errors import NotApplicable, Unreadable, did_you_mean
from driftgate.formats.data import parse_data
from driftgate.repo.tree import Tree

_CONSTITUTION, _PROJECT, _KEY = "specs/workspace/constitution.spec.md", "project.yaml", "context_compression"
_COLUMNS = ("Metric", "Value", "Expected", "Assessment", "Basis")
_ALIGNMENTS = ("aligned", "mismatch", "significant mismatch")


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    project_of(opened.repo)
    tree = opened.repo.tree
    entry = next((name for name in ("AGENTS.md", "CLAUDE.md") if tree.is_file(name)), None)
    if entry is None or not tree.document(entry).text.strip():
        raise NotApplicable("there is no AGENTS.md or CLAUDE.md with text to measure")
    declarations = _declarations(tree)
    source, declared = next(iter(declarations.items()), (None, MODERATE))
    measured = measure(tree, entry)
    alignment = _ALIGNMENTS[abs(LEVELS.index(declared) - LEVELS.index(measured.level))]
    notes = unread_items(measured.unreadable)
    notes += (
        Item(f"declares {level} instead", "WARN", path) for path, level in declarations.items() if level != declared
    )
    rows = [_row(metric, declared) for metric in measured.metrics]
    sections = [Section("Metrics", summary="heuristics", columns=_COLUMNS, rows=rows, items=notes)]
    if measured.level != declared:
        sections.append(Section("Migration plan", items=_plan(entry, declared, measured.level, list(declarations))))
    return Result(
        "Context Compression Audit",
        alignment,
        fails=measured.level != declared and source is not None,
        facts=[
            ("Declared level", f"{declared}, in {source}" if source else "none, so moderate is assumed"),
            ("Measured level", measured.level),
            ("Files measured", str(len(measured.hops))),
        ],
        sections=sections,
        data={
            "declared": declared if source else None,
            "measured": measured.level,
            "metrics": {metric.name.lower().replace(" ", "_"): metric.value for metric in measured.metrics},
            "hops": measured.hops,
        },
    )


def _declarations(tree: Tree) -> dict[str, str]:
    """By file. The first one counts."""
    levels = {}
    if tree.is_file(_CONSTITUTION) and (field := fields(tree.document(_CONSTITUTION)).get(_KEY)):
        levels[_CONSTITUTION] = field.text.lower()
    if tree.is_file(_PROJECT) and (node := parse_data(tree.document(_PROJECT)).get("livespec", "methodology", _KEY)):
        levels[_PROJECT] = node.text.lower()
    for path, level in levels.items():
        if level not in LEVELS:
            cause = f"{_KEY} must be light, moderate or aggressive, not `{level}`"
            raise Unreadable(path, cause + did_you_mean(level, LEVELS))
    return levels


def _row(metric: Metric, declared: str) -> tuple[str, ...]:
    low, high = f"{metric.low:g}", f"{metric.high:g}{metric.unit}"
    if declared == MODERATE:
        expected = f"{low} to {high}"
    else:
        expected = (
            f"under {low}{metric.unit}" if (declared == LIGHT) == metric.rises_with_compression else f"over {high}"
        )
    if metric.value is None or metric.level is None:
        return metric.name, "-", expected, "not measured", metric.basis
    more_compressed = LEVELS.index(metric.level) > LEVELS.index(declared)
    side = "above range" if more_compressed == metric.rises_with_compression else "below range"
    assessment = "in range" if metric.level == declared else side
    return metric.name, f"{metric.value:g}{metric.unit}", expected, assessment, metric.basis


def _plan(entry: str, declared: str, measured: str, sources: list[str]) -> list[Item]:
    if LEVELS.index(declared) > LEVELS.index(measured):
        work = f"move examples and checklists from {entry} to ctxt/ or templates/, refer to them, and keep one copy"
    else:
        work = f"bring the most used templates and examples into {entry}, and cut chains of references"
    steps = (
        f"Either keep the content, and set `{_KEY}: {measured}` in {' and '.join(sources) or _CONSTITUTION}",
        f"Or reach {declared}: {work}",
        "Have an agent regenerate the context; `driftgate specs context --full` prints the scope",
        "Run `driftgate specs compression` again",
    )
    return [Item(step) for step in steps]
