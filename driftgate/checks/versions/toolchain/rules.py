"""Which differences between a language's versions are drift, and which are a choice."""

import posixpath
import re
from typing import NamedTuple

from driftgate.checks.versions.partings import Parting
from driftgate.checks.versions.toolchain.pins import Pin
from driftgate.checks.versions.toolchain.projects import Toolchain
from driftgate.core.rules import Rule
from driftgate.project.packages import is_private


class Conflict(NamedTuple):
    """A pin, and the range that refuses it or the pin that left it behind."""

    chain: Toolchain
    pin: Pin
    other: Pin
    parting: Parting[Pin] | None = None


def _is_a_job(pin: Pin) -> bool:
    return pin.folder is not None


def _is_called(pin: Pin, words: str) -> bool:
    """By its file's path, or its job's or stage's name."""
    return re.search(rf"(?<![a-z])(?:{words})", f"{pin.value.path} {pin.name}".lower()) is not None


def _is_named_for_its_version(pin: Pin) -> bool:
    line = r"[._-]?".join(map(str, pin.numbers[: pin.language.line]))
    ages = "msrv|min|minimum|old|oldest|legacy|latest|next"
    return _is_called(pin, rf"(?:[a-z]+|(?<!\d)){line}(?!\d)|(?:{ages})(?![a-z])")


def _is_for_a_subfolder(conflict: Conflict) -> bool:
    return conflict.pin.role == "target" and posixpath.dirname(conflict.pin.value.path) != conflict.chain.folder


def _is_waived(conflict: Conflict) -> bool:
    return re.search(conflict.pin.language.waiver, conflict.pin.value.document.text) is not None


def _tests_the_members(conflict: Conflict) -> bool:
    return conflict.pin.role == "listed" and is_private(conflict.other.value.document) and conflict.chain.has_members


def _is_about_publishing(conflict: Conflict) -> bool:
    jobs = (pin for pin in (conflict.pin, conflict.other) if _is_a_job(pin))
    return _is_a_job(conflict.other) and any(_is_called(job, "releas|publish|docs|pages") for job in jobs)


def _was_lowered_in_ci(conflict: Conflict) -> bool:
    return conflict.other.numbers < conflict.pin.numbers and (_is_a_job(conflict.pin) or _is_a_job(conflict.other))


def _is_tested(chain: Toolchain, pin: Pin) -> bool:
    return any(_is_a_job(p) and p.role == "listed" and p.numbers and pin.agrees_with(p) for p in chain.pins)


def _is_in_the_matrix(conflict: Conflict) -> bool:
    pairs = (conflict.pin, conflict.other), (conflict.other, conflict.pin)
    return any(_is_a_job(one) and _is_tested(conflict.chain, other) for one, other in pairs)


def _are_tested_images(conflict: Conflict) -> bool:
    pins = conflict.pin, conflict.other
    are_two_images = len({pin.value.path for pin in pins if _is_called(pin, "dockerfile|containerfile")}) == 2
    return are_two_images and all(_is_tested(conflict.chain, pin) for pin in pins)


def _most_jobs_stayed(conflict: Conflict) -> bool:
    jobs = [pin for pin in conflict.chain.pins if _is_a_job(pin) and pin.role == "pin" and pin.numbers]
    moved, stayed = (sum(map(side.agrees_with, jobs)) for side in (conflict.other, conflict.pin))
    return _is_a_job(conflict.other) and stayed > moved


RULES: tuple[Rule[Conflict], ...] = (
    Rule("subfolder", "pass", _is_for_a_subfolder, "a tool's target in a subfolder is for the scripts there"),
    Rule("waived", "pass", _is_waived, "the file overrides the manifest, as `GOTOOLCHAIN=auto` or `-Djava.version` do"),
    Rule("members", "pass", _tests_the_members, "a matrix tests a monorepo's packages, and not its private root"),
    Rule("outside-range", "block", lambda c: not c.parting, "the project's manifest does not allow this version"),
    Rule(
        "other-at-fault",
        "pass",
        lambda c: c.other.role == "target" or (c.other.role == "pin" and c.chain.refusing(c.other.numbers)),
        "the one that changed is a tool's target, or is out of range",
    ),
    Rule(
        "named-for-it",
        "pass",
        lambda c: _is_named_for_its_version(c.pin) or _is_named_for_its_version(c.other),
        "a file, job or stage with a name such as `node18` or `msrv` has its version on purpose",
    ),
    Rule(
        "release-job",
        "pass",
        _is_about_publishing,
        "a job that publishes may be raised alone, or stay when another job is raised",
    ),
    Rule("lowered-in-ci", "pass", _was_lowered_in_ci, "CI was moved to or left on an older version, to test it"),
    Rule("in-the-matrix", "pass", _is_in_the_matrix, "a job may differ from a version that a matrix still tests"),
    Rule("tested-images", "pass", _are_tested_images, "two Dockerfiles may differ where a matrix tests both versions"),
    Rule("one-job", "pass", _most_jobs_stayed, "one job changed while most stayed, so it has its own needs"),
    Rule("parted", "block", lambda c: True, "the two agreed until a commit changed one of them"),
)
