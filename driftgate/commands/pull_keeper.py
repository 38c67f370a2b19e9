"""Keeps one branch and its pull request in step with a proposal. They are written through the API."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from driftgate.commands.proposals import Proposal, could_hold, describe, fix_digest
from driftgate.commands.pull_branches import Branch, BranchSeries
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding, short_digest
from driftgate.core.report import Report
from driftgate.github.client import ApiError
from driftgate.github.pulls import WITHDRAWN, Pull, Pulls, RefusedByRule, State, advice, read_state, with_text
from driftgate.inputs import Repo
from driftgate.repo.git import Git, decode_path, rows_of
from driftgate.repo.history import History
from driftgate.repo.tree import Changes, Draft, Tree, commit_tree

PullAction = Literal["opened", "updated", "unchanged", "closed", "declined", "left", "failed"]
_TREE_TRAILER = "Driftgate-Tree: "


class PullOutcome(NamedTuple):
    name: str  # the class of drift
    action: PullAction
    url: str = ""
    reason: str = ""


class Job(NamedTuple):
    """What all classes share."""

    pulls: Pulls
    git: Git
    tips: dict[str, str]
    base: str
    repo: Repo
    report: Report
    dry_run: bool
    waiting: Sequence[Finding] = ()
    is_asked_for: bool = False  # by a person, which outranks having closed the same fix before


def keep(job: Job, name: str, proposal: Proposal | None) -> PullOutcome | None:
    keeper = None
    try:
        keeper = _PullKeeper(job, name)
        keeper.close_replaced()
        return keeper.offer(proposal) if proposal else keeper.withdraw()
    except ApiError as error:
        reason = advice(error, workflows=proposal is not None and proposal.has_workflows)
    except DriftgateError as error:
        reason = str(error)
    return PullOutcome(name, "failed", keeper.pull["html_url"] if keeper and keeper.pull else "", reason)


class _PullKeeper:
    def __init__(self, job: Job, name: str) -> None:
        self.job = job
        self.name = name
        self.base_tip = job.tips[job.base]
        self.series = BranchSeries(job.pulls, job.tips, job.base, name)
        self.branches = self.series.recent()
        self.history = [pull for branch in self.branches for pull in branch.history]
        self._turn_to(self.branches[-1])

    def _turn_to(self, branch: Branch) -> None:
        self.branch = branch.name
        self.tip = self.job.tips.get(branch.name)
        self.pull = branch.open_pull
        self.state = read_state(self.pull.get("body")) if self.pull else None

    def close_replaced(self) -> None:
        """The pull requests of earlier branches, unless a person has made one their own."""
        for branch in self.branches[:-1]:
            pull, tip = branch.open_pull, self.job.tips.get(branch.name)
            state = read_state(pull.get("body")) if pull else None
            if pull and tip and state and state.fix != WITHDRAWN and not self._has_foreign_commits(tip):
                self._close(pull, f"driftgate closed this, since its fixes have moved to `{self.branch}`.")

    def offer(self, proposal: Proposal) -> PullOutcome:
        job = self.job
        fix = fix_digest(job.repo.tree, proposal)
        is_current = bool(
            self.tip and _makes_exactly(job.git, self.tip, self.base_tip, job.repo.tree, proposal.changes)
        )
        if not (self.pull or job.is_asked_for) and (declined := self._declined(fix, is_current)):
            return PullOutcome(
                self.name, "declined", declined["html_url"], "a person closed it, and the fix is the same"
            )
        if reason := self._changed_by_others() or self._not_rechecked(off_counts=job.report.narrowed):
            return self._outcome("left", reason)
        text = describe(proposal, job.pulls.issue)
        reason = "" if is_current or job.dry_run else self._commit(proposal)
        state = State(fix, proposal.checks, self.state.asked if self.state else "")
        if not self.pull:
            if not job.dry_run:
                self.pull = job.pulls.create(self.branch, job.base, proposal.title, with_text("", text, state))
                self._finish(self.pull, text, state)
            return self._outcome("opened", reason)
        # A description without the state is a person's own.
        edited = self.state is not None and self._finish(self.pull, text, state)
        return self._outcome("updated" if edited or not is_current else "unchanged")

    def withdraw(self) -> PullOutcome | None:
        """For a class that has nothing to propose."""
        if not self.pull:
            return None
        if not self.state:
            return self._outcome("left", "a person wrote its description")
        if reason := self._changed_by_others() or self._not_rechecked(off_counts=True) or self._unapproved():
            return self._outcome("left", reason)
        self._close(self.pull, "driftgate closed this, since it has none of these fixes left to make.")
        return self._outcome("closed", "nothing is left to fix")

    def _close(self, pull: Pull, text: str) -> None:
        if not self.job.dry_run:
            body = with_text(pull.get("body"), text, State(WITHDRAWN, ()))
            self.job.pulls.edit(pull, body=body, state="closed")
            pull.update(body=body, state="closed")

    def _outcome(self, action: PullAction, reason: str = "") -> PullOutcome:
        return PullOutcome(self.name, action, self.pull["html_url"] if self.pull else "", reason)

    def _declined(self, fix: str, is_current: bool) -> Pull | None:
        for pull in reversed(self.history):
            state = read_state(pull.get("body"))
            is_same = state.fix == fix if state else is_current and pull["head"]["sha"] == self.tip
            if is_same and not pull.get("merged_at"):
                return pull
        return None

    def _changed_by_others(self) -> str:
        if self.pull and self.pull["base"]["ref"] != self.job.base:
            return f"a person aimed it at {self.pull['base']['ref']}"
        if self.pull and self.pull["head"]["sha"] != self.tip:
            return f"{self.branch} moved during this run"
        if self.tip and self._has_foreign_commits(self.tip):
            return f"{self.branch} has someone else's commits; merge them, or delete the branch to start afresh"
        return ""

    def _has_foreign_commits(self, tip: str) -> bool:
        merged = [pull["head"]["sha"] for pull in self.history if pull.get("merged_at")]
        return _has_foreign_commits(self.job.git, tip, [self.base_tip, *merged])

    def _not_rechecked(self, *, off_counts: bool) -> str:
        """A fix must not be dropped because this run did not look."""
        if not (self.state and self.tip):
            return ""
        report = self.job.report
        ran = {check.id for check in report.checks if check.status != "off"}
        places = {None, *_changed_files(self.job.git, self.base_tip, self.tip)}
        blind = {f.check for f in report.findings if f.level == "unverified" and f.path in places}
        for check in self.state.checks:
            if off_counts and check not in ran:
                return f"{check} did not run"
            if check in blind or (check.startswith("carried.") and self.job.repo.membership.hub is None):
                return f"{check} could not be verified"
        return ""

    def _unapproved(self) -> str:
        if any(could_hold(self.name, finding) for finding in self.job.waiting):
            return "its fixes were approved in another run"
        return ""

    def _commit(self, proposal: Proposal) -> str:
        """Rules often forbid updating a branch and allow a new one. If a pull request is replaced so, this says why."""
        base_tree = self.job.git.run("rev-parse", f"{self.base_tip}^{{tree}}").decode().strip()
        tree = self.job.pulls.write_tree(base_tree, self.job.repo.tree, proposal.changes)
        message = _commit_message(proposal.title, tree)
        if self.tip:
            commit = self.job.pulls.write_commit(message, tree, self._parents())
            try:
                self.job.pulls.advance_branch(self.branch, commit)
            except RefusedByRule:
                if self.pull and not self.state:  # a person's description would be lost
                    raise
                return self._replace(message, tree)
            self.tip = commit
        else:
            self.tip = self._start(self.branch, message, tree)
        return ""

    def _start(self, branch: str, message: str, tree: str) -> str:
        commit = self.job.pulls.write_commit(message, tree, [self.base_tip])
        self.job.pulls.create_branch(branch, commit)
        return commit

    def _replace(self, message: str, tree: str) -> str:
        old, pull, new = self.branch, self.pull, self.series.after(self.branches[-1].number)
        tip = self._start(new.name, message, tree)
        self.branches.append(new)
        self._turn_to(new)
        self.tip = tip
        self.close_replaced()
        return f"it replaces #{pull['number']}, since a rule forbids updating {old}" if pull else ""

    def _parents(self) -> list[str]:
        """The branch only ever moves forward, so a base that has moved is merged in."""
        if not self.tip or History(self.job.git, self.base_tip).descends_from(self.tip):
            return [self.base_tip]
        if History(self.job.git, self.tip).descends_from(self.base_tip):
            return [self.tip]
        return [self.tip, self.base_tip]

    def _finish(self, pull: Pull, text: str, state: State) -> bool:
        """Requests a review once for each commit, and updates the description. Says whether anything had to change."""
        options = self.job.repo.config.options("converge")
        author = (pull.get("user") or {}).get("login", "").lower()  # GitHub refuses a review by the author
        named = (name.removeprefix("@") for name in options.get("reviewers", ()))
        reviewers = [name for name in named if name.lower() != author]
        teams = [name.rpartition("/")[2] for name in options.get("teams", ())]
        asked = short_digest(f"{self.tip} {reviewers} {teams}") if reviewers or teams else ""
        try:
            if asked and asked != state.asked and not self.job.dry_run:
                self.job.pulls.request_review(pull, reviewers, teams)
            state = state._replace(asked=asked)
        finally:  # a refused request must not leave the description behind the branch
            edited = self._describe(pull, with_text(pull.get("body"), text, state))
        return edited

    def _describe(self, pull: Pull, body: str) -> bool:
        if body.split() == (pull.get("body") or "").split():  # GitHub's editor changes line ends
            return False
        if not self.job.dry_run:
            self.job.pulls.edit(pull, body=body)
        return True


def _commit_message(title: str, tree: str) -> str:
    """A commit message that names its own tree, so that an amended commit no longer passes for driftgate's."""
    return f"{title}\n\n{_TREE_TRAILER}{tree}\n"


def _has_foreign_commits(git: Git, tip: str, settled: Iterable[str]) -> bool:
    """Whether anyone else made a commit that `tip` has and the `settled` commits lack."""
    known = [f"^{commit}" for commit in settled if git.commit_of(commit)]
    log = decode_path(git.run("log", "-z", "--format=%T%n%B", tip, *known, "--"))
    commits = (record.split("\n") for record in log.split("\0") if record)
    return any(_TREE_TRAILER + tree not in message for tree, *message in commits)


def _changed_files(git: Git, base: str, tip: str) -> list[str]:
    """What a pull request from `tip` shows."""
    return rows_of(git.run("diff", "--name-only", "--no-renames", "-z", f"{base}...{tip}", "--"))


def _makes_exactly(git: Git, tip: str, base: str, tree: Tree, changes: Changes) -> bool:
    """Whether merging `tip` makes exactly these changes to the base, which may have moved on in other files."""
    parting = git.ask("merge-base", base, tip)
    if parting is None or set(_changed_files(git, base, tip)) != set(changes):
        return False
    before, after, wanted = (
        commit_tree(git, parting).entries,
        commit_tree(git, tip).entries,
        Draft(tree, changes).entries,
    )
    return all((before.get(path), after.get(path)) == (tree.entries.get(path), wanted.get(path)) for path in changes)
