"""`versions.toolchain`."""

from collections.abc import Iterator

from driftgate.checks.versions import may_name_a_toolchain
from driftgate.checks.versions.partings import partings
from driftgate.checks.versions.toolchain.pins import Pin
from driftgate.checks.versions.toolchain.projects import Toolchain, toolchains
from driftgate.checks.versions.toolchain.rules import RULES, Conflict
from driftgate.core.check import Files, Names, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, LetPass, Output, Related, found, unreadable
from driftgate.core.rules import Rule, rulings
from driftgate.formats.ranges import Numbers, dotted
from driftgate.inputs import Repo

CHECK = "versions.toolchain"


@check(
    CHECK,
    level="drift",
    reads=Files(may_name_a_toolchain) + Names("requirements.txt"),
    fix="safe",
    rules=lambda: RULES,
    bad={"go.mod": "module shop\n\ngo 1.25\n", "Dockerfile": "FROM golang:1.24-alpine\n"},
    good={"Dockerfile": "FROM golang:1.25-alpine\n"},
)
def toolchain(repo: Repo) -> Iterator[Output]:
    """Two places name different versions of one language.

    The code is then tested on one runtime and shipped on another, or built by one that cannot compile it.

    Applies: Python, Node.js, Go, Rust, Ruby, Java and .NET, where a version lies outside its project's range, or agreed
    with another until a commit parted them.
    """
    chains, broken = toolchains(repo)
    if not chains and not broken:
        raise NotApplicable("no file names a version of a language")
    yield from (unreadable(CHECK, error) for error in broken)
    left_behind, obstacles = partings(repo, CHECK, [group for chain in chains for group in _bound_together(chain)])
    yield from obstacles
    conflicts = [conflict for chain in chains for conflict in _outside_range(chain)]
    chain_of = {pin: chain for chain in chains for pin in chain.pins}
    conflicts += (Conflict(chain_of[p.behind], p.behind, p.ahead, p) for own in left_behind for p in own)
    decided: dict[tuple[str, tuple[int, int]], list[tuple[Conflict, Rule[Conflict]]]] = {}
    for conflict in conflicts:
        value = conflict.pin.value
        decided.setdefault((value.path, value.span), []).append((conflict, next(rulings(RULES, conflict)).rule))
    for own in decided.values():
        conflict, rule = max(own, key=lambda pair: pair[1].verdict == "block")
        if rule.verdict == "block":
            yield _finding(conflict, rule)
        elif repo.verbose:
            value = conflict.pin.value
            yield LetPass(CHECK, value.path, value.line, _subject(conflict.pin), rule.name, rule.reason, "")


def _bound_together(chain: Toolchain) -> Iterator[list[Pin]]:
    """The version that runs is one thing, and the oldest that is supported another."""
    for roles in ("pin",), ("target", "range"):
        group = [pin for pin in chain.pins if pin.role in roles and pin.numbers]
        if any(pin.role == roles[0] for pin in group):
            yield group


def _outside_range(chain: Toolchain) -> Iterator[Conflict]:
    for pin in (pin for pin in chain.pins if pin.role in ("pin", "loose", "listed", "target") and pin.numbers):
        if bound := chain.refusing(pin.numbers):
            yield Conflict(chain, pin, bound)


def _wanted(conflict: Conflict) -> Numbers:
    """A pin below its range gets the oldest of the other pins, or else the range's floor. One above it gets none."""
    chain, pin, other, parting = conflict
    if parting or pin.numbers > other.numbers:
        return other.numbers if parting else ()
    fellows = [fellow.numbers for fellow in chain.pins if fellow.role == pin.role == "pin" and fellow.numbers]
    fitting = [version for version in fellows if not chain.refusing(version) and pin.respelled(version)]
    return min(fitting, default=other.numbers + (0,) * (chain.language.line - len(other.numbers)))


def _subject(pin: Pin) -> str:
    """Without the patch number, so that a pin which was already behind is not new after each small update."""
    return f"{pin.language.name} {dotted(pin.numbers[: pin.language.line])}"


def _shown(pin: Pin) -> str:
    """Without what a file puts around the numbers, as in `go1.24` or `22-alpine`."""
    return pin.value.text if pin.value.text.startswith(tuple("<>=~^")) else dotted(pin.numbers)


def _finding(conflict: Conflict, rule: Rule[Conflict]) -> Finding:
    _, pin, other, parting = conflict
    wanted = _wanted(conflict)
    named, there = f"{pin.language.name} {_shown(pin)}", other.value
    if parting:
        message = f"this is {named}, but {there.where} has {_shown(other)}"
        evidence = f"both had {dotted(min(pin.numbers, parting.was.numbers, key=len))} {parting.when}"
    else:
        message = f"this is {named}, but {there.where} requires {there.text}{' or later' * (other.role == 'floor')}"
        evidence = ""
    return found(
        CHECK,
        pin.value.place,
        _subject(pin),
        message,
        evidence=evidence,
        remedy=_remedy(pin, other, wanted),
        related=[Related(there.path, there.line, f"has {there.text}")],
        edits=pin.edits_to(wanted) if wanted and pin.role != "listed" else (),
        rule=rule.name,
        broken_by=parting.change if parting else "",
    )


def _remedy(pin: Pin, other: Pin, wanted: Numbers) -> str:
    new = (pin.respelled(wanted) if wanted else None) or dotted(wanted)
    if pin.command and "{}" not in pin.command:
        return f"run `{pin.command}`"
    if not wanted:
        return f"use a version in that range, or widen the range in {other.value.path}"
    if pin.command:
        return f"change it to {new}, with the digest that `{pin.command.replace('{}', new)}` prints"
    if pin.role == "listed":
        return f"remove it from the list, or allow it in {other.value.path}"
    return f"change it to {new}" if pin.respelled(wanted) else f"change it to a release of {pin.language.name} {new}"
