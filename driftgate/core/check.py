"""`@check`, which says all that there is to say about a check, and the index of the checks that exist.

Importing every check would cost a hook many times its budget. So `make docs` copies the plain part of each `@check` to
`index.py`, and a check's module is imported only when it is run, fixed or explained.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, Literal, NamedTuple, TypeVar

from driftgate.core import index
from driftgate.core.errors import did_you_mean

F = TypeVar("F", bound=Callable[..., Any])

Level = Literal["defect", "drift", "unverified", "note"]
# "standard" is what the hub asks of this repository, which the lock can supply without the hub.
Need = Literal["history", "standard", "hub", "live", "base"]
# Text by path, or None for no file. A path may start with a place, such as `hub:`; CONTRIBUTING.md lists them.
Example = Mapping[str, str | None]


class Read(NamedTuple):
    """Files that a check looks at. Functions are named as `module:name`, so that the index can hold them."""

    kind: Literal["files", "each", "names", "removals", "evidence"]
    patterns: tuple[str, ...] = ()
    chooser: str = ""
    given: str = ""
    containing: str = ""


class Reads(tuple[Read, ...]):
    """Takes patterns in gitignore syntax, or a function of the `Repo` and a path. Join several with `+`.

    With `given`, a function of the `Repo`, they count only where it holds. With `containing`, a change to a file counts
    only if the file holds that text, before or after.
    """

    kind: Any

    def __new__(
        cls, *files: str | Callable[[Any, str], bool], given: Callable[[Any], bool] | None = None, containing: str = ""
    ) -> "Reads":
        common = _name_of(given) if given else "", containing
        patterns = tuple(file for file in files if isinstance(file, str))
        reads = [Read(cls.kind, patterns, "", *common)] if patterns else []
        reads += [Read(cls.kind, (), _name_of(file), *common) for file in files if not isinstance(file, str)]
        return super().__new__(cls, reads)


class Files(Reads):
    """The check reads these files, so a hook runs it when one is edited, added or removed."""

    kind = "files"


class EachFile(Reads):
    """The check is called with each of the project's own text files among these, and in a hook with the changed ones.

    A change to the `Files` that it reads besides has it look at every file again.
    """

    kind = "each"


class Names(Reads):
    """The check asks only whether these exist, so a hook runs it when one is added or removed."""

    kind = "names"


class Removals(Reads):
    """The check minds only that one of these is gone."""

    kind = "removals"


class Evidence(Reads):
    """The check reads these only to weigh a fault that it found elsewhere, so a change to them starts no run."""

    kind = "evidence"


class Check(NamedTuple):
    """What is known of a check without importing it."""

    id: str
    module: str
    title: str
    level: Level
    reads: tuple[Read, ...]
    needs: tuple[Need, ...] = ()
    house_style: bool = False
    safe: bool = False
    repairs_on_demand: bool = False
    unless: tuple[str, str] | None = None
    runs_last: bool = False
    apart: bool = False
    subject: Literal["text", "path", "arbitrary"] = "text"
    quotes: bool = False
    of_branches: bool = False
    of_the_tree: bool = False
    declared_in: str = ""

    @property
    def group(self) -> str:
        return group_of(self.id)

    @property
    def runs_in_hooks(self) -> bool:
        """The lock is all that a hook has besides the tree."""
        return set(self.needs) <= {"standard"}

    @property
    def per_file(self) -> bool:
        return any(read.kind == "each" for read in self.reads)


class Declarations(NamedTuple):
    """Checks that users write as data. Each runs as `GROUP.ITS-ID`, under the `@check` that stands for them all."""

    config_key: str  # where the config declares them; a hub may too
    ids: Callable[[Any], list[str]]  # of a `Repo`
    run: Callable[[Any, str], Iterable[Any]]  # of a `Repo` and an id


class Definition(NamedTuple):
    """A check with its code."""

    check: Check
    function: Callable[..., Iterable[Any]]
    bad: Example
    good: Example
    options: Mapping[str, Mapping[str, Any]]
    is_safe: Callable[[Any, Any], bool] | None
    repair: Callable[[Any, list[Any]], list[Any]] | None
    declares: Declarations | None
    rules: Callable[[], Sequence[Any]]

    @property
    def why(self) -> str:
        return "\n\n".join(text for text in _paragraphs(self.function)[1:] if not text.startswith(_APPLIES))

    @property
    def applies(self) -> str:
        paragraphs = _paragraphs(self.function)
        return next((text.removeprefix(_APPLIES) for text in paragraphs if text.startswith(_APPLIES)), "")


_APPLIES = "Applies: "
DEFINED: dict[str, Definition] = {}  # by id, of the modules that have been imported


def check(
    check_id: str,
    *,
    level: Level,
    reads: tuple[Read, ...],
    bad: Example,
    good: Example,
    needs: tuple[Need, ...] = (),
    options: Mapping[str, Mapping[str, Any]] | None = None,
    house_style: bool = False,
    fix: Literal["ask", "safe"] | Callable[[Any, Any], bool] = "ask",
    repair: Callable[[Any, list[Any]], list[Any]] | None = None,
    unless: tuple[str, str] | None = None,
    runs_last: bool = False,
    apart: bool = False,
    subject: Literal["text", "path", "arbitrary"] = "text",
    quotes: bool = False,
    of_branches: bool = False,
    of_the_tree: bool = False,
    declares: Declarations | None = None,
    rules: Callable[[], Sequence[Any]] = tuple,
) -> Callable[[F], F]:
    """Makes a check of a function that takes a `Repo` and yields findings.

    The function's docstring is the manual: a title, why it matters, and perhaps a paragraph that starts `Applies:`.

    reads        What it looks at in the tree: `Files`, `EachFile`, `Names`, `Removals` and `Evidence`.
    bad, good    A repository with the fault, and the changes that mend it. The manual shows them, and a test runs them.
    needs        What it needs besides the tree. A hook runs only those that need no more than `standard`.
    options      The JSON Schema of each config key that it adds, such as `text.locale`, with a `description`.
    house_style  It is off until a config, a hub or a hook id asks for it.
    fix          "safe" if its edits lose nothing that a person wrote, or a function of the `Repo` and a finding that
                 says so. Otherwise they wait for approval.
    repair       Gives its blocking findings their edits, where those cost too much to work out in every audit. It takes
                 the `Repo` and the findings of all checks that name it, and returns them in the same order.
    unless       Another check's id, and why this one does not apply while that one has a finding.
    runs_last    It is also given the status of every other check, by id.
    apart        It reads much that no other check does, so a large audit gives it to another process.
    subject      What a finding's subject is, which tells an old fault in a moved file from a new one: "text", a "path"
                 as someone wrote it, or an "arbitrary" one of several places that make up the fault.
    quotes       Its findings quote whole sentences, so their wording is withheld for a memory file.
    of_branches  It judges the branches and not a tree, so no change is blamed for it.
    of_the_tree  It judges the tree by live state, where the run has that. A change answers for it all the same.
    declares     It stands for checks that users write as data.
    rules        Gives the table of `Rule`s by which it decides, for the manual.
    """

    def define(function: F) -> F:
        title = (function.__doc__ or "").partition("\n")[0].removesuffix(".")
        facts = Check(
            id=check_id,
            module=function.__module__,
            title=title,
            level=level,
            reads=tuple(reads),
            needs=needs,
            house_style=house_style,
            safe=fix != "ask",
            repairs_on_demand=repair is not None,
            unless=unless,
            runs_last=runs_last,
            apart=apart,
            subject=subject,
            quotes=quotes,
            of_branches=of_branches,
            of_the_tree=of_the_tree,
            declared_in=declares.config_key if declares else "",
        )
        is_safe = None if isinstance(fix, str) else fix
        DEFINED[check_id] = Definition(facts, function, bad, good, options or {}, is_safe, repair, declares, rules)
        return function

    return define


def _name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__name__}"


def _paragraphs(function: Callable[..., Any]) -> list[str]:
    from inspect import getdoc

    return [" ".join(text.split()) for text in (getdoc(function) or "").split("\n\n")]


def group_of(check_id: str) -> str:
    return check_id.partition(".")[0]


def _from_index(row: dict[str, Any]) -> Check:
    return Check(**{**row, "reads": tuple(Read(*read) for read in row["reads"])})


CHECKS: dict[str, Check] = {row["id"]: _from_index(row) for row in index.CHECKS}
GROUPS = tuple(dict.fromkeys(map(group_of, CHECKS)))
DECLARING = {check.group: check for check in CHECKS.values() if check.declared_in}


def is_declared(check_id: str) -> bool:
    return "." in check_id and check_id not in CHECKS and group_of(check_id) in DECLARING


def find_check(check_id: str) -> Check | None:
    """None for an id that only a stored report or issue knows."""
    return check_of(check_id) if check_id in CHECKS or is_declared(check_id) else None


def check_of(check_id: str) -> Check:
    return DECLARING[group_of(check_id)]._replace(id=check_id, needs=()) if is_declared(check_id) else CHECKS[check_id]


def definition_of(check_id: str) -> Definition:
    """Imports the check. A declared one gives the check that stands for it."""
    known = CHECKS.get(check_id) or DECLARING[group_of(check_id)]
    if known.id not in DEFINED:
        import_module(known.module)
    return DEFINED[known.id]


def covers(selector: str, check_id: str) -> bool:
    """Whether a selector, which is an id or a group, names this check."""
    return check_id == selector or check_id.startswith(selector + ".")


def any_covers(selectors: Iterable[str], check_id: str) -> bool:
    return any(covers(selector, check_id) for selector in selectors)


def selector_fault(selector: str) -> str | None:
    """Why a selector is not valid, or None if it is."""
    if is_declared(selector) or any(covers(selector, check_id) for check_id in CHECKS):
        return None
    return f"no check or group is named {selector}{did_you_mean(selector, [*CHECKS, *GROUPS])}"
