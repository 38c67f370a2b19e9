"""The claim that a dotted name is that of one of the repository's modules."""

import re
from collections.abc import Iterable, Iterator, Sequence

from driftgate.checks.refs.codenames import Name
from driftgate.checks.refs.pathnames import finder_of, is_code_file
from driftgate.checks.refs.symbolclaim import SymbolClaim
from driftgate.formats.comments import has_in_code
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.project.past import gone_paths
from driftgate.repo.pathindex import PathIndex

_MODULE_FILES = (".py", ".rs", "/__init__.py", "/mod.rs", "")


class ModuleName(SymbolClaim):
    noun = "module"

    @property
    def signs_of_life(self) -> tuple[str, ...]:
        """A namespace needs no folder of its name."""
        return (self.written,)

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        return _module_files(gone, self.written)

    def respelled(self, ending: Ending) -> str | None:
        separator = "::" if "::" in self.written else "."
        path = _module_path(self.written)
        root, _, suffix = ending.path.rpartition(path)
        new = ending.new_name or ""
        parts = new.removeprefix(root).removesuffix(suffix).split("/")
        if not (new.startswith(root) and new.endswith(suffix) and all(map(str.isidentifier, parts))):
            return None
        return "crate::" * self.written.startswith("crate::") + separator.join(parts)


def _module_path(name: str) -> str:
    return re.sub(r"\.|::", "/", name.removeprefix("crate::"))


def _module_files(index: PathIndex, name: str) -> list[str]:
    return [path for ending in _MODULE_FILES for path in index.ending_in(_module_path(name) + ending)]


def lost_modules(repo: Repo, names: Iterable[Name]) -> Iterator[ModuleName]:
    """The shortest start of each name that was a module, and is neither one now nor a name in its parent."""
    present = finder_of(repo).index
    for site, setting in names:
        ends = [step.start() for step in re.finditer(r"\.|::|\Z", site.written)]
        for end in ends[1:]:
            name = site.written[:end]
            gone = _module_files(gone_paths(repo), name)
            is_code = any(
                is_code_file(removal.path) for path in gone for removal in repo.removal_history.removals_at(path)
            )
            if is_code and not _module_files(present, name) and not _is_in_its_parent(repo, name):
                yield ModuleName(repo, Name(site._replace(end=site.start + end), setting))
                break


def _is_in_its_parent(repo: Repo, name: str) -> bool:
    parent, _, last = _module_path(name).rpartition("/")
    files = (
        _module_files(finder_of(repo).index, parent)
        if parent
        else repo.tree.named("lib.rs") + repo.tree.named("main.rs")
    )
    return any(has_in_code(document, last) for path in files if (document := repo.tree.document_or_none(path)))
