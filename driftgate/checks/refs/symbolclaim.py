"""The claim that a name is defined in the code, or is that of a module, a skill, a subagent or a slash command."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from driftgate.checks.refs.code import absent_from_code, code_files, has_in_code, is_own_code
from driftgate.checks.refs.codenames import Name
from driftgate.checks.refs.definitions import Form, definition_in, renamed
from driftgate.checks.refs.pathnames import finder_of, is_code_file
from driftgate.checks.refs.scan import Fault, Reference
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.project.guides import PROMPT
from driftgate.project.past import gone_paths
from driftgate.repo.authored import is_vendored
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import Tree

_MODULE_FILES = (".py", ".rs", "/__init__.py", "/mod.rs", "")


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
        subject = f"the {self.noun} {self.written}" if self.noun else self.written
        if not isinstance(evidence, Ending):
            return Fault(f"{subject} does not exist", str(evidence), "correct it, or remove the reference")
        new = self.respelled(evidence)
        text = evidence.evidence if evidence.path in evidence.evidence else f"{evidence.path}: {evidence.evidence}"
        return Fault(
            f"{subject} no longer exists", text, f"write {new}" if new else "correct it, or remove the reference", new
        )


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
        return definition.form if definition else None

    def new_name(self, path: str, before: Tree, after: Tree) -> str | None:
        old, new = before.document_or_none(path), after.document_or_none(path)
        return renamed(self.word, definition_in(old, self.word), old, new) if old and new else None

    def respelled(self, ending: Ending) -> str | None:
        new = (
            _stem(ending.new_name)
            if ending.new_name and _stem(ending.path) == self.word and "." in ending.new_name
            else ending.new_name
        )
        return new if new and new.isidentifier() and not absent_names(self.repo, [new]) else None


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


class ModuleName(SymbolClaim):
    noun = "module"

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


class CalledName(SymbolClaim):
    """Of a skill, a subagent or a slash command."""

    @property
    def signs_of_life(self) -> tuple[str, ...]:
        """Without a mark in front, it may as well be a program's name."""
        return () if self.document.text[self.start - 1] in "/$@" else (self.written,)

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        return _called(self.repo, gone).get(self.written, ())

    def fault(self, evidence: object) -> Fault:
        path = self.ending.path if self.ending else ""
        self.noun = "skill" if path.endswith("SKILL.md") else "subagent" if "/agent" in path else "command"
        return super().fault(evidence)

    def respelled(self, ending: Ending) -> str | None:
        return _called_as(ending.new_name or "")


def _called_as(path: str) -> str | None:
    if skill := re.search(r"(?:^|/)skills/(?:.*/)?([^/]+)/SKILL\.md\Z", path):
        return skill[1]
    prompt = PROMPT.search(path)
    return prompt[1].replace("/", ":") if prompt else None


@memoized
def _called(repo: Repo, index: PathIndex) -> dict[str, list[str]]:
    files = defaultdict(list)
    for path in sorted(path for path in index.paths if path.endswith((".md", ".toml"))):
        if name := _called_as(path):
            for spelling in {name, name.rpartition(":")[2]}:
                files[spelling].append(path)
    return files


def lost_callables(repo: Repo, names: Iterable[Name]) -> Iterator[CalledName]:
    """Those whose file went, where no other file answers to the name."""
    gone = _called(repo, gone_paths(repo))
    for name in names if gone else ():
        if name.site.written in gone and name.site.written not in _callable_now(repo):
            yield CalledName(repo, name)


@memoized
def _callable_now(repo: Repo) -> set[str]:
    """By its file, by the name in its frontmatter, or as a link or a submodule among the skills."""
    files = _called(repo, finder_of(repo).index)
    documents = filter(None, (repo.tree.document_or_none(paths[0]) for paths in files.values()))
    declared = (re.search(r"""(?m)^name\s*+[:=]\s*+["']?([\w:-]+)""", document.text) for document in documents)
    linked = (posixpath.basename(path) for path, entry in repo.tree.entries.items() if not entry.regular)
    return {*files, *(name[1] for name in declared if name), *linked}
