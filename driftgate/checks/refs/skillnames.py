"""The claim that a name calls a skill, a subagent or a slash command."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from driftgate.checks.refs.codenames import Name
from driftgate.checks.refs.pathnames import finder_of
from driftgate.checks.refs.scan import Fault
from driftgate.checks.refs.symbolclaim import SymbolClaim
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.project.guides import PROMPT
from driftgate.project.past import gone_paths
from driftgate.repo.pathindex import PathIndex


class CalledName(SymbolClaim):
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
