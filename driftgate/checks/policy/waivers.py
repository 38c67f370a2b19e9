"""The ignore comments and cspell entries of a change that hide something.

The checks are run on the changed tree as the base's config and baseline would have it, with no waiver heeded. A finding
of that run counts if only new waivers hide it, and the base did not hide it too.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from typing import NamedTuple

from driftgate.core.check import any_covers, check_of
from driftgate.core.config import Config, Selection
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, Place, worst_first
from driftgate.engine.moves import at_present_places, not_just_respelled, sources_of
from driftgate.engine.runner import run_checks
from driftgate.engine.selection import known_checks
from driftgate.engine.silence import Baseline, by_baseline, by_config, comments_in, comments_on, surplus_of
from driftgate.formats.document import Document
from driftgate.inputs import Change, Repo
from driftgate.project.hooked import hooked_checks
from driftgate.repo.cspell import CSPELL_NAMES, CSpell, inline_lists, inline_words
from driftgate.repo.edits import Edits
from driftgate.repo.history import moved_files
from driftgate.repo.tree import Tree

_SPELLING = "text.spelling"  # the check that heeds cspell
_PLACEHOLDER = "REASON"  # as a hook prints it


class Waiver(NamedTuple):
    place: Place
    key: str
    what: str  # that the change does
    reason: str | None = None  # None where there is no way to give one


def new_waivers(
    repo: Repo, base: Tree, changed: list[str], old: Config, baseline: Baseline
) -> dict[Waiver, list[Finding]]:
    """Each with the findings that it hides, worst first."""
    sides = _Sides(repo, base)
    then = Repo(base, old, repo.membership, history=repo.known_history, live=repo.known_live)
    check_ids, paths = sides.at_stake(changed, _in_force(repo, repo.config.command_line, then))
    if not check_ids:
        return {}
    findings = _unwaived(_strict(repo, repo.tree, old, base), check_ids, paths)
    findings = by_baseline(baseline, by_config(repo, by_config(then, findings)[0])[0], repo.tree)[0]
    if not (findings := [finding for finding in findings if sides.hiding(repo.tree, finding)]):
        return {}
    sources = {sides.former(finding.path or "") for finding in findings}
    sources |= sources_of(findings, sides.edits, sides.git)
    earlier = _unwaived(_strict(repo, base, old, None), check_ids, sources)
    standing = by_config(then, (finding for finding in earlier if not sides.hiding(base, finding)))[0]
    known = at_present_places(surplus_of(earlier, standing), findings, sides.edits)
    hidden = defaultdict(list)
    for finding in not_just_respelled(surplus_of(findings, known), surplus_of(known, findings), sides.edits.renames):
        if not sides.was_waived(finding):
            hidden[sides.hiding(repo.tree, finding)[0]].append(finding)
    return hidden


def _in_force(repo: Repo, command_line: Selection, then: Repo) -> list[str]:
    """The checks that are on before and after. `--select` adds to them, since it only narrows what a run shows."""
    asked = Selection(None, [*(command_line.select or ()), *command_line.extend], command_line.ignore)
    ids = known_checks(repo)
    for side in repo, then:
        try:
            hooked = hooked_checks(side)
        except Unreadable:
            hooked = []
        ids = side.config.enabled(Selection(extend=hooked), asked, among=ids)
    return [check.id for check in map(check_of, ids) if not (check.runs_last or "base" in check.needs)]


def _strict(repo: Repo, tree: Tree, config: Config, base: Tree | None) -> Repo:
    history, live = repo.known_history, repo.known_live
    return Repo(tree, config, repo.membership, history=history, live=live, change=Change(base), strict=True)


def _unwaived(repo: Repo, check_ids: Iterable[str], paths: Set[str]) -> list[Finding]:
    results = run_checks(repo.limited_to(paths), check_ids)
    findings = [*results.findings, *(entry.finding for entry in results.inline)]
    return worst_first(finding for finding in findings if finding.path in paths and finding.level != "unverified")


def _document(tree: Tree, path: str) -> Document:
    """An empty one where there is no text. It is not kept, since a change may touch every file."""
    try:
        return tree.kept(path) or Document(path, tree.read(path))
    except Unreadable:
        return Document(path, b"")


def _said(document: Document) -> Counter[tuple[tuple[str, ...], str]]:
    return Counter((comment.selectors, comment.reason) for comment in comments_in(document))


class _Sides:
    """The waivers of the base and of the changed tree."""

    def __init__(self, repo: Repo, base: Tree) -> None:
        self._tree, self._base = repo.tree, base
        self.git = repo.known_history.git if repo.known_history else None
        self._cspell = {tree: CSpell(tree) for tree in (base, repo.tree)}

    @cached_property
    def edits(self) -> Edits:
        return Edits(self._base, self._tree, moved_files(self.git, self._base, self._tree) if self.git else {})

    @cached_property
    def _former_names(self) -> dict[str, str]:
        """Of files, and of folders that moved as a whole."""
        names = {new: old for old, new in self.edits.renames.items()}
        folders = {posixpath.dirname(new): posixpath.dirname(old) for new, old in names.items()}
        return names | {new: old for new, old in folders.items() if old not in self._tree.folders}

    def former(self, path: str) -> str:
        """Where a file was, or where a new one would have been."""
        if not path or (path in self._base.entries and path not in self._former_names):
            return path
        folder, name = posixpath.split(path)
        return self._former_names.get(path) or posixpath.join(self.former(folder), name)

    def at_stake(self, changed: list[str], on: list[str]) -> tuple[list[str], set[str]]:
        """The checks and files that a new waiver could bear on. Most changes have none, and no check runs twice."""
        selectors, paths = set[str](), set[str]()
        spelling = _SPELLING in on and bool(self._lists)
        for path in changed:
            document = _document(self._tree, path)
            named = {selector for comment in comments_in(document) for selector in comment.selectors}
            if named := named | ({_SPELLING} if spelling and inline_lists(document) else set()):
                selectors |= named
                paths.add(path)
        if spelling and any(path in self._lists[tree] for tree in self._lists for path in changed):
            selectors.add(_SPELLING)
            paths.update(self._tree.files)
        return [check_id for check_id in on if any_covers(selectors, check_id)], paths

    @cached_property
    def _lists(self) -> dict[Tree, set[str]]:
        """The files that cspell's settings are in.

        Empty with broken settings on either side: the spelling check is unverified there, so no word gets past it.
        """
        lists = {}
        for tree, cspell in self._cspell.items():
            configs = [config for name in CSPELL_NAMES for config in tree.named(name)]
            try:
                lists[tree] = set(configs).union(*map(cspell.sources, configs))
            except Unreadable:
                return {}
        return lists

    def hiding(self, tree: Tree, finding: Finding) -> list[Waiver]:
        """The narrowest first."""
        if not (document := tree.document_or_none(finding.path or "")):
            return []
        waivers = [
            Waiver(
                document.place(comment.start),
                ",".join(comment.selectors),
                f"silences {', '.join(comment.selectors)} with a comment",
                "" if comment.reason == _PLACEHOLDER else comment.reason,
            )
            for comment in comments_on(document, finding)
        ]
        return [*waivers, *self._in_cspell(tree, document, finding)] if self._asks_cspell(finding) else waivers

    def _asks_cspell(self, finding: Finding) -> bool:
        return finding.check == _SPELLING and bool(self._lists)

    def _in_cspell(self, tree: Tree, document: Document, finding: Finding) -> Iterator[Waiver]:
        """A list of words is no use of them."""
        word, path, cspell = finding.subject.lower(), document.path, self._cspell[tree]
        if path in self._lists[tree] or _is_in_a_list(document, finding):
            return
        for place, words in inline_lists(document).items():
            if word in words:
                yield Waiver(place, f"cspell:{word}", f"has cspell accept {word} in this file")
        if entry := cspell.entry_for_word(path, word):
            yield Waiver(entry.place, f"cspell:{word}", f"adds {word} to cspell's words")
        if entry := cspell.entry_for_path(path):
            yield Waiver(
                entry.place, f"cspell.ignorePaths:{entry.text}", f"adds {entry.text} to cspell's `ignorePaths`"
            )

    def was_waived(self, finding: Finding) -> bool:
        """Whether a waiver that the base had covers it, though the finding itself is new."""
        path = finding.path or ""
        now, before = self._tree.document(path), _document(self._base, self.former(path))
        added = _said(now) - _said(before)
        if any((comment.selectors, comment.reason) not in added for comment in comments_on(now, finding)):
            return True
        word, cspell = finding.subject.lower(), self._cspell[self._base]
        return self._asks_cspell(finding) and (
            word in inline_words(before)
            or any(cspell.ignores(at) or any(word in words for words in cspell.words(at)) for at in (path, before.path))
        )


def _is_in_a_list(document: Document, finding: Finding) -> bool:
    at = finding.line or 0, finding.column or 0
    return any((one.line or 0, one.column or 0) <= at < ((one.end_line or 0) + 1, 0) for one in inline_lists(document))
