"""The claim that a name is defined in the code."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from driftgate.checks.refs.code import absent_from_code, code_files, is_own_code
from driftgate.checks.refs.codenames import Name
from driftgate.checks.refs.definitions import Form, definition_in, renamed
from driftgate.checks.refs.pathnames import is_code_file
from driftgate.checks.refs.scan import Fault, Reference
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.repo.authored import is_vendored
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import Tree


class SymbolClaim(Reference):
    noun = ""

    def __init__(self, repo: Repo, name: Name) -> None:
        super().__init__(repo, name.site)
        self.setting = name.setting

    @property
    def form(self) -> Form | None:
        """How the repository had defined it."""
        return "declaration" if self.ending else None

    def respelled(self, ending: Ending) -> str | None:
        return ending.new_name

    def fault(self, evidence: object) -> Fault:
        assert isinstance(evidence, Ending)
        subject = f"the {self.noun} {self.written}" if self.noun else self.written
        new = self.respelled(evidence)
        text = evidence.evidence if evidence.path in evidence.evidence else f"{evidence.path}: {evidence.evidence}"
        remedy = f"change it to {new}" if new else "correct it, or remove the reference"
        return Fault(f"{subject} no longer exists", text, remedy, new)


class CodeName(SymbolClaim):
    def __init__(self, repo: Repo, name: Name) -> None:
        super().__init__(repo, name)
        self.word, self.could_be_in = self.written, is_own_code

    def holds_by(self, document: Document) -> bool:
        return definition_in(document, self.word) is not None

    @property
    def signs_of_life(self) -> tuple[str, ...]:
        """Settings libraries make `SHOP_API_KEY` of a prefix, or of a field in lower case."""
        prefix = self.word.partition("_")[0] + "_"
        is_built = self.word.isupper() and self.word.startswith(prefix) and not (self.ending and self.ending.new_name)
        return self.word, *((f"{self.word.lower()}:", f'"{prefix}"', f"'{prefix}'") if is_built else ())

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        """A component or a module is defined by its file's name."""
        return _stems(self.repo, gone).get(self.word, ())

    @cached_property
    def former_file(self) -> Document | None:
        return self.ending and self.repo.removal_history.document_before(self.ending.commit, self.ending.path)

    @cached_property
    def form(self) -> Form | None:
        if self.ending and _stem(self.ending.path) == self.word:
            return "declaration"
        definition = self.former_file and definition_in(self.former_file, self.word)
        if definition and definition.form == "inherited":  # with its class in front, it is this project's all the same
            return "declaration" if self.document.text[self.start - 1] in ".:#" else "mention"
        return definition.form if definition else None

    def new_name(self, path: str, before: Tree, after: Tree) -> str | None:
        old, new = before.document_or_none(path), after.document_or_none(path)
        return renamed(self.word, definition_in(old, self.word), old, new) if old and new else None

    def respelled(self, ending: Ending) -> str | None:
        new = ending.new_name or ""
        new = _stem(new) if "." in new else new  # of a file, or of a definition
        return new if new.isidentifier() and not absent_names(self.repo, [new]) else None


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]


@memoized
def _stems(repo: Repo, gone: PathIndex) -> dict[str, list[str]]:
    stems = defaultdict(list)
    for path in sorted(path for path in gone.paths if is_code_file(path) and not is_vendored(path)):
        stems[_stem(path)].append(path)
    return stems


def absent_names(repo: Repo, names: Iterable[str]) -> set[str]:
    """Those that neither a path nor the project's own code has."""
    return {name for (name,) in absent_from_code(repo, zip(set(names) - _words_of_paths(repo)), is_own_code)}


@memoized
def _words_of_paths(repo: Repo) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(code_files(repo))))
