"""`rules.boundary`: a rule outside the file that the ownership matrix gives it to."""

import posixpath
from collections.abc import Iterator

from driftgate.agents.walk import folders_down_to
from driftgate.checks.rules.categories import Category, Guess, classify
from driftgate.checks.rules.inventory import Rule, excerpt, obstacles, rules_of
from driftgate.checks.rules.likeness import wording
from driftgate.checks.rules.owners import CONSTITUTION, OF_THE_CONSTITUTION, canonical_owner
from driftgate.core.check import Names, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Destination, Finding, Place, found
from driftgate.inputs import Repo
from driftgate.project.copied_text import copied_lines
from driftgate.project.reads import INSTRUCTIONS

CHECK = "rules.boundary"
_SECTIONS: dict[Category, str] = {
    "architecture": "Architecture",
    "domain": "Domain",
    "infrastructure": "Build and test",
    "workflow": "Workflow",
    "tooling": "Tooling",
    "personal_preference": "Style",
}


@check(
    "rules.boundary",
    level="drift",
    reads=INSTRUCTIONS + Names("*"),
    quotes=True,
    bad={"TODO": "AGENTS.md, under Architecture: Keep the service layer free of HTTP types."},
    good={"TODO": "The constitution says it."},
)
def misplaced(repo: Repo) -> Iterator[Finding]:
    """A rule lies outside the file that owns its kind.

    Spec-kit checks plans against the constitution, and agents take their working rules from AGENTS.md. A rule in the
    other file is missed. The category is a guess, so this check never fails a run.

    Applies: The repository has a `.specify` folder, or this check is selected by its full id.
    """
    projects = {posixpath.dirname(f) for f in repo.tree.folders if posixpath.basename(f) == ".specify"}
    if repo.config.selects_by_id(CHECK):
        projects.add("")
    if not projects:
        raise NotApplicable("this is not a spec-kit project")
    rules = rules_of(repo)
    yield from obstacles(repo, CHECK)
    guesses = [(rule, classify(rule.text, rule.headings)) for rule in rules if _is_movable(rule)]
    held = {(rule.path, wording(rule.text)) for rule in rules}
    sections = {(rule.path, guess.category): guess.heading for rule, guess in reversed(guesses) if guess.heading}
    documents = {rule.path: rule.source.document for rule in rules}
    carried = {path: copied_lines(repo, document) for path, document in documents.items()}
    absent = set()
    for rule, guess in guesses:
        project = next((f for f in reversed(folders_down_to(rule.source.folder)) if f in projects), None)
        if project is None or not _is_misplaced(rule, guess, project) or rule.line in carried[rule.path]:
            continue
        name = canonical_owner(guess.category, project)
        owner = repo.tree.real_file(name) or name
        if owner != rule.path and (owner, wording(rule.text)) not in held:  # other files may restate the owner
            yield _finding(rule, guess, owner, sections.get((owner, guess.category), _SECTIONS[guess.category]))
            if name.endswith(CONSTITUTION) and not repo.tree.is_file(name):
                absent.add(name)
    for path in sorted(absent):
        yield found(
            CHECK,
            Place(path),
            "",
            "there is no constitution to own the design rules",
            evidence=f"{path} does not exist",
            remedy="write one with spec-kit's constitution command, or leave the rules where they are",
            level="note",
            confidence="medium",
        )


def _is_movable(rule: Rule) -> bool:
    """A step of a procedure, a lead-in and an entry in a map of the code mean nothing elsewhere."""
    if rule.numbered or rule.text.rstrip("*_").endswith(":") or rule.text.count(" ") < 2:
        return False
    return rule.directive or (rule.bullet and not rule.leads and not rule.text.startswith(("`", "*", "[")))


def _is_misplaced(rule: Rule, guess: Guess, project: str) -> bool:
    if not (guess.heading and (guess.cues or rule.directive)) and not (rule.directive and len(guess.cues) > 1):
        return False
    if rule.source.family == "constitution":
        return guess.category not in OF_THE_CONSTITUTION and not _is_constitutional(rule, guess)
    # A nested or scoped file may hold what concerns only its own part.
    return guess.category in OF_THE_CONSTITUTION and rule.source.folder == project and not rule.source.globs


def _is_constitutional(rule: Rule, guess: Guess) -> bool:
    """Spec-kit's own template has a constitution hold its governance, and principles of testing."""
    headings = " ".join(rule.headings).lower()
    about_tests = guess.category == "infrastructure" and "test" in guess.heading.lower()
    return "governance" in headings or ("principle" in headings and about_tests)


def _finding(rule: Rule, guess: Guess, owner: str, section: str) -> Finding:
    signs = [f'its heading "{guess.heading}"'] if guess.heading else []
    signs += [f"its words ({', '.join(guess.cues)})"] if guess.cues else []
    agreed = len(signs) == 2
    finding = found(
        CHECK,
        rule.place,
        rule.text,
        f'"{excerpt(rule.text)}" reads as {guess.category.replace("_", " ")}, which {owner} owns',
        evidence=f"judged by {' and '.join(signs)}",
        remedy=f'move it to "{section}" in {owner}; a person must make any change to the constitution',
        confidence="medium" if agreed else "low",
    )
    # No edits: a program that applied only the deletion would lose the rule.
    return finding._replace(destination=Destination("move", owner, section, rule.text, manual=True))
