"""`rules.boundary`: a design rule outside the constitution, or a working rule inside it."""

import posixpath
import re
from collections.abc import Iterator

from driftgate.agents.files import CONSTITUTION
from driftgate.agents.walk import folders_down_to
from driftgate.checks.rules.files import wants_one_home
from driftgate.checks.rules.inventory import (
    OF_THE_CONSTITUTION,
    Category,
    CategoryGuess,
    Rule,
    classify,
    excerpt,
    normalized,
    rules_of,
    unread_parts,
)
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Destination, Finding, Place, found
from driftgate.core.lazy import regex
from driftgate.inputs import Repo
from driftgate.project.copied_text import copied_lines
from driftgate.project.reads import IMPORTS, INSTRUCTIONS

CHECK = "rules.boundary"
_SECTIONS: dict[Category, str] = {
    "architecture": "Architecture",
    "domain": "Domain",
    "infrastructure": "Build and test",
    "workflow": "Workflow",
    "tooling": "Tooling",
    "personal_preference": "Style",
}
_COMMAND = regex(r"\W*(?:always )?run `([^`]+ [^`]+)`", re.IGNORECASE)
_WORKING_RULE = "## Workflow\n\n- Run `make test` before each commit.\n"


@check(
    "rules.boundary",
    level="drift",
    reads=INSTRUCTIONS + IMPORTS,
    quotes=True,
    bad={"AGENTS.md": "# Guide\n", CONSTITUTION: f"# Principles\n\n{_WORKING_RULE}"},
    good={"AGENTS.md": f"# Guide\n\n{_WORKING_RULE}", CONSTITUTION: "# Principles\n"},
)
def misplaced(repo: Repo) -> Iterator[Finding]:
    """A rule lies outside the file that owns its kind.

    Spec Kit checks plans against the constitution, and agents take their working rules from AGENTS.md, so a rule in the
    wrong one of the two is missed. The kind of a rule is a guess, so this check never fails a run.

    Applies: A project with a `.specify` folder, or any project that selects this check by its full id.
    """
    projects = {posixpath.dirname(f) for f in repo.tree.folders if posixpath.basename(f) == ".specify"}
    if one_home := wants_one_home(repo):
        projects.add("")
    if not projects:
        raise NotApplicable("this is not a spec-kit project")
    rules = rules_of(repo)
    yield from unread_parts(repo, CHECK)
    guesses = [(rule, classify(rule.text, rule.headings)) for rule in rules if _is_movable(rule)]
    if not one_home:
        told = "\n".join({rule.file.document.text for rule in rules if rule.file.family != "constitution"})
        guesses = [(rule, guess) for rule, guess in guesses if _is_untold_command(rule, told)][:1]
    held = {(rule.path, normalized(rule.text)) for rule in rules}
    sections = {(rule.path, guess.category): guess.heading for rule, guess in reversed(guesses) if guess.heading}
    documents = {rule.path: rule.file.document for rule in rules}
    carried = {path: copied_lines(repo, document) for path, document in documents.items()}
    absent = set()
    for rule, guess in guesses:
        project = next((f for f in reversed(folders_down_to(rule.file.folder)) if f in projects), None)
        if project is None or not _is_misplaced(rule, guess, project) or rule.line in carried[rule.path]:
            continue
        name = posixpath.join(project, CONSTITUTION if guess.category in OF_THE_CONSTITUTION else "AGENTS.md")
        owner = repo.tree.real_file(name) or name
        if owner != rule.path and (owner, normalized(rule.text)) not in held:  # other files may restate the owner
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


def _is_untold_command(rule: Rule, told: str) -> bool:
    """An order to run a command that agents, outside spec-kit, never hear of. Keywords alone are too often wrong."""
    command = _COMMAND.match(rule.text) if rule.file.family == "constitution" else None
    return command is not None and command[1] not in told and "constitution" not in told.lower()


def _is_movable(rule: Rule) -> bool:
    """A step of a procedure, a lead-in and an entry in a map of the code mean nothing elsewhere."""
    if rule.numbered or rule.text.rstrip("*_").endswith(":") or rule.text.count(" ") < 2:
        return False
    return rule.directive or (rule.bullet and not rule.leads and not rule.text.startswith(("`", "*", "[")))


def _is_misplaced(rule: Rule, guess: CategoryGuess, project: str) -> bool:
    if not (guess.heading and (guess.cues or rule.directive)) and not (rule.directive and len(guess.cues) > 1):
        return False
    if rule.file.family == "constitution":
        return guess.category not in OF_THE_CONSTITUTION and not _is_constitutional(rule, guess)
    # A nested or scoped file may hold what concerns only its own part.
    return guess.category in OF_THE_CONSTITUTION and rule.file.folder == project and not rule.file.globs


def _is_constitutional(rule: Rule, guess: CategoryGuess) -> bool:
    """Spec-kit's own template has a constitution hold its governance, and principles of testing."""
    headings = " ".join(rule.headings).lower()
    about_tests = guess.category == "infrastructure" and "test" in guess.heading.lower()
    return "governance" in headings or ("principle" in headings and about_tests)


def _finding(rule: Rule, guess: CategoryGuess, owner: str, section: str) -> Finding:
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
