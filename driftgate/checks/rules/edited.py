"""Which rules a commit could have brought into conflict, so that a hook reads no others."""

import posixpath
from collections import Counter

from driftgate.checks.rules.claims import EVERYWHERE, Claim, claims_of, marks_of
from driftgate.checks.rules.files import RuleFile, originals_named_in, rule_files
from driftgate.checks.rules.inventory import Rule, rules_in, rules_of
from driftgate.checks.rules.shape import may_reshape
from driftgate.checks.rules.tool_settings import FILE_NAMES
from driftgate.formats.passages import passages
from driftgate.inputs import Repo
from driftgate.project.copied_text import SPEC_KIT_CONFIG
from driftgate.project.edits import earlier_version, edited_passages, may_load_other_text

_MAX_SEARCHES = 50


def rules_at_stake(repo: Repo) -> list[Rule]:
    """Outside a hook, all of them."""
    if not repo.change.only_new or _changes_what_rules_mean(repo):
        return rules_of(repo)
    files = rule_files(repo).read
    edited = [file for file in files if not repo.change.spares(file.path)]
    if any((before := earlier_version(repo, file.path)) and originals_named_in(before) for file in edited):
        return rules_of(repo)  # it may have been a copy until now
    rules = [rule for file in edited for rule in rules_in(repo, file, edited_passages(repo, file.document))]
    claims = list(claims_of(rules, frozenset()))
    repeats = Counter(claim.requirement.topic for claim in claims)
    # Each search for a rival reads every passage, so past a few it is cheaper to judge all the rules.
    contested = {
        claim.folder
        for claim in claims
        if len(claims) > _MAX_SEARCHES or repeats[claim.requirement.topic] > 1 or _may_have_a_rival(claim, files)
    }
    involved = (file for file in files if any(_has_rules_for(file, folder) for folder in contested))
    return [rule for file in involved for rule in rules_in(repo, file)]


def _changes_what_rules_mean(repo: Repo) -> bool:
    return may_load_other_text(repo) or any(
        posixpath.basename(name) in FILE_NAMES or name == SPEC_KIT_CONFIG or may_reshape(repo, name)
        for name in repo.change.names
    )


def _has_rules_for(file: RuleFile, folder: str) -> bool:
    """A rule in any file may say that it holds in the whole repository."""
    if folder or not file.folder:
        return file.folder == folder
    return EVERYWHERE.search(" ".join(file.document.text.lower().replace("*", "").split())) is not None


def _may_have_a_rival(claim: Claim, files: list[RuleFile]) -> bool:
    marks = marks_of(claim.requirement.topic)

    def has_marks(text: str) -> bool:
        return all(map(text.lower().__contains__, marks))

    documents = (
        file.document for file in files if has_marks(file.document.text) and _has_rules_for(file, claim.folder)
    )
    others = ((document, passage) for document in documents for passage in passages(document))
    return not marks or any(has_marks(p.source(document)) for document, p in others if p is not claim.rule.passage)
