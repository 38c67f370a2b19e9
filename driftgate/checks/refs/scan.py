"""One check's pass over the sources: it gathers the references that do not hold, and puts each to a table of rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from driftgate.checks.refs.excuses import Excuse, excuses_at, is_told_as_gone
from driftgate.checks.refs.reach import Reach, everywhere
from driftgate.checks.refs.sources import Site, SourceDocument, Sources, guides_of, instructions_of
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import THIS_CHANGE, Finding, LetPass, Output, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.core.rules import Rule, rulings
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.claims import Claim, Ending, Timeline, history_is_lacking, history_is_out_of_reach
from driftgate.project.edits import edited_passages, may_load_other_text
from driftgate.repo.tree import is_within

T = TypeVar("T")
R = TypeVar("R", bound="Reference")
Suspects = Callable[[SourceDocument], Iterable[object]]

_MAX_REFERENCES = 10_000  # of one kind, in one file


class Fault(NamedTuple):
    """What a finding says."""

    message: str
    evidence: str
    remedy: str
    replacement: str | None = None  # what to write in its place, where that is certain


class Reference(Claim, ABC):
    """A claim in an instruction file, with what every table of rules may ask of it."""

    timeline: Timeline  # set by the scan, which asks history for all references at once

    def __init__(self, repo: Repo, site: Site) -> None:
        super().__init__(repo, site.source.document, site.start, site.end, site.source.other_names)
        self.site = site

    @property
    def subject(self) -> str:
        return self.written

    @property
    def ending(self) -> Ending | None:
        return self.timeline.ending(self)

    @cached_property
    def outlived(self) -> Ending | None:
        """The change that ended it, if the line was there before."""
        return self.ending if self.ending and self.stood_before(self.ending.commit) else None

    @cached_property
    def excuses(self) -> frozenset[Excuse]:
        return excuses_at(self.site)

    @property
    def signs_of_life(self) -> tuple[str, ...]:
        """Words that keep it true while any code has one of them."""
        return ()

    @abstractmethod
    def fault(self, evidence: object) -> Fault:
        """`evidence` is what the deciding rule gave."""


class Scan:
    """Raises `NotApplicable` if there are no sources."""

    def __init__(self, repo: Repo, check: str, *more: Callable[[Repo], Sources]) -> None:
        """`more` give sources besides the instruction files and their guides."""
        self.repo = repo
        self.obstacles: list[Finding] = []
        self._check = check
        self._others = guides_of, *more
        self.instructions = self._read(instructions_of)
        if not (self.instructions or self.obstacles or repo.change.only_new or any(any(o(repo)) for o in self._others)):
            raise NotApplicable("there is no instruction file")

    def _read(self, sources_of: Callable[[Repo], Sources]) -> list[SourceDocument]:
        sources, errors = sources_of(self.repo)
        self.obstacles += [unreadable(self._check, error) for error in errors]
        return sources

    def within_reach(self, *reaches: Reach, suspects: Suspects = lambda _: ()) -> list[SourceDocument]:
        """The sources whose claims the run answers for.

        A hook's are those that one of `reaches` takes, and the instruction files in whose edited passages `suspects`
        finds something. Outside instruction files only a line that outlived its fact is reported, which no edit makes.
        """
        repo, change = self.repo, self.repo.change
        if not change.only_new or may_load_other_text(repo):
            reaches = (everywhere,)

        def is_reached(source: SourceDocument) -> bool:
            if source.kind == "wiring" or any(reach(source.document.text) for reach in reaches):
                return True
            is_edited = source.kind == "instructions" and not change.spares(source.path)
            return is_edited and any(suspects(source._replace(focus=edited_passages(repo, source.document))))

        others = (source for others in self._others if reaches for source in self._read(others))
        return [s for s in (*self.instructions, *others) if change.may_report(s.path) and is_reached(s)]

    def within_limit(self, source: SourceDocument, references: Iterable[T]) -> list[T]:
        """The references, or none if there are too many, which is then an obstacle."""
        listed = list(islice(references, _MAX_REFERENCES + 1))
        if len(listed) <= _MAX_REFERENCES:
            return listed
        message = f"it has more than {_MAX_REFERENCES:,} references, so they were not checked"
        remedy = "split the file, or list it under `exclude` in .driftgate.yml"
        self.obstacles.append(found(self._check, Place(source.path), "", message, remedy=remedy, level="unverified"))
        return []

    def judge(
        self, references: Sequence[R], rules: Sequence[Rule[R]], *, lacked_history: bool = False
    ) -> Iterator[Output]:
        """Decides them with their history at hand."""
        timeline = Timeline(self.repo, references)
        for reference in references:
            reference.timeline = timeline
        undecided: list[R] = []
        for reference in references:
            rule = yield from self._decide(reference, rules)
            if rule in (NEEDS_PROOF, rules[-1]) and reference in timeline.out_of_reach:
                undecided.append(reference)
        if timeline.lacked_history or lacked_history:
            yield history_is_lacking(self._check)
        elif unknown := [reference for reference in undecided if not is_still_in_use(reference)]:
            names = listing(list(dict.fromkeys(reference.subject for reference in unknown)), 3)
            yield history_is_out_of_reach(self._check, unknown[0].site.place, names)

    def decide(self, references: Iterable[R], rules: Sequence[Rule[R]]) -> Iterator[Output]:
        for reference in references:
            yield from self._decide(reference, rules)

    def _decide(self, reference: R, rules: Sequence[Rule[R]]) -> Generator[Output, None, Rule[R]]:
        applying = rulings(rules, reference)
        rule, evidence = next(applying)  # a table ends in a rule that always applies
        if rule.verdict != "pass":
            yield self._finding(reference, rule, evidence)
        elif self.repo.verbose:
            overruled = next((later.name for later, _ in applying if later.verdict != "pass"), "")
            path, line = reference.document.path, reference.document.line_at(reference.start)
            yield LetPass(self._check, path, line, reference.subject, rule.name, rule.reason, overruled)
        return rule

    def _finding(self, reference: R, rule: Rule[R], evidence: object) -> Finding:
        site, fault = reference.site, reference.fault(evidence)
        new = fault.replacement if rule.verdict == "block" else None
        finding = found(
            self._check,
            site.place,
            reference.subject,
            fault.message,
            evidence=fault.evidence,
            remedy=fault.remedy,
            level="unverified" if rule.verdict == "unverified" else None,
            confidence="medium" if rule.verdict == "advise" else "high",
            edits=reference.document.replacing(site.start, site.end, new, fault.remedy) if new else (),
            rule=rule.name,
            broken_by=(evidence.commit or THIS_CHANGE) if isinstance(evidence, Ending) else "",
        )
        if finding.blocking and finding.line in _hubs_lines(self.repo, reference.document):
            return finding._replace(confidence="medium", remedy="this text is the hub's: correct it there", edits=())
        return finding


@memoized
def _hubs_lines(repo: Repo, document: Document) -> set[int]:
    """Text that the hub wrote may speak of the hub, and a member cannot correct it without modifying its copy."""
    if not (repo.membership.hub or repo.membership.lock):
        return set()
    from driftgate.project.copied_text import copied_lines

    return copied_lines(repo, document)


def is_still_in_use(reference: Reference) -> bool:
    """Reading all the code is slow, so it is done once, and only for the claims that history has an answer on."""
    timeline = reference.timeline
    is_due = reference.ending or reference in timeline.out_of_reach
    return bool(is_due and reference.signs_of_life) and reference.signs_of_life not in _absent(reference.repo, timeline)


@memoized
def _absent(repo: Repo, timeline: Timeline) -> set[tuple[str, ...]]:
    from driftgate.checks.refs.code import absent_from_code

    due = (claim for claim in timeline.claims if timeline.ending(claim) or claim in timeline.out_of_reach)
    return absent_from_code(repo, (claim.signs_of_life for claim in due if isinstance(claim, Reference)))


STILL_IN_USE = Rule("still-in-use", "pass", is_still_in_use, "other code or settings still have the name")


def lacks_proof(reference: Reference) -> bool:
    """A guide explains, and so it tells of the past and gives examples far more often than instructions do."""
    kind = reference.site.source.kind
    if kind == "instructions" or not reference.outlived:
        return kind != "instructions"
    excuses = reference.excuses - {"made"} if kind == "guide" else frozenset()
    # What was only renamed is still there to be an example, or to be called old.
    return bool(excuses) and (not reference.outlived.new_name or is_told_as_gone(reference.site))


NEEDS_PROOF = Rule(
    "needs-proof", "pass", lacks_proof, "it is outside an instruction file, and is not outlived or is excused"
)


def said(excuse: Excuse) -> Callable[[Reference], bool]:
    return lambda reference: excuse in reference.excuses


def could_be_in_a_submodule(reference: Reference) -> bool:
    """Whether the file governs a submodule, whose files are never read."""
    folder = reference.site.source.folders[0]
    return any(is_within(path, folder) for path in reference.repo.tree.submodules)
