"""Whether a key of a file, workflow, job or step has the value that a check asks for.

An answer is true, false or unknown, with the facts that show it. A comment never counts, and a script that a step runs
does.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from driftgate.checks.hub.form import is_match, regex_in
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import code_span
from driftgate.formats.comments import comments
from driftgate.formats.data import data_format
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.formats.node import Node
from driftgate.formats.patterns import first_match
from driftgate.formats.shell import commands
from driftgate.formats.tasks import FILE_NAMES
from driftgate.formats.xmlfile import is_xml
from driftgate.hub.calls import Part
from driftgate.repo.hook_config import HOOK_CONFIGS
from driftgate.repo.tree import Tree

_MAX_QUOTE_LENGTH = 100 + len("...")
_SET_ELSEWHERE = regex(r"\$\{\{ *(?:inputs|env|vars|matrix|steps|needs)\.[\w.-]+ *\}\}")
_INTERPRETERS = ("bash", "sh", "zsh", "pwsh", "powershell", "python", "python3", "node", "source", ".")
_TASK_FILES = {
    **{runner: FILE_NAMES[runner] for runner in ("make", "just", "task", "nox")},
    "tox": ("tox.ini", "tox.toml", "pyproject.toml"),
    **dict.fromkeys(("pre-commit", "prek"), HOOK_CONFIGS),
    **dict.fromkeys(("hatch", "poe", "pdm"), ("pyproject.toml",)),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
}
_COMMENT_LINE = regex(r"^[ \t]*+#.*", re.MULTILINE)


class Fact(NamedTuple):
    place: Place
    says: str  # it reads the same whether it is wanted or not
    subject: str = ""
    remedy: str = ""  # where it is something that could not be read


class Truth(NamedTuple):
    holds: bool | None  # None is unknown, and the facts say why
    facts: tuple[Fact, ...] = ()


def negated(truth: Truth) -> Truth:
    return truth if truth.holds is None else truth._replace(holds=not truth.holds)


def all_of(truths: Iterable[Truth]) -> Truth:
    """One false member decides, whatever is unknown."""
    return _first_of(list(truths), False, None, True) or Truth(True)


def any_of(truths: Iterable[Truth]) -> Truth:
    members = list(truths)
    if members and all(member.holds is False for member in members):
        # Alternatives that all fail are one fault, told by the first, at the first line that any of them has.
        lines = (fact.place for member in members for fact in member.facts if fact.place.line)
        place = next(lines, None)
        facts = (fact if fact.place.line else fact._replace(place=place or fact.place) for fact in members[0].facts)
        return Truth(False, tuple(facts))
    return _first_of(members, True, None) or Truth(False)


def _first_of(truths: list[Truth], *order: bool | None) -> Truth | None:
    """The first outcome in `order` that any of them has, with the facts of all that have it."""
    for holds in order:
        if chosen := [truth for truth in truths if truth.holds is holds]:
            return Truth(holds, tuple(dict.fromkeys(fact for truth in chosen for fact in truth.facts)))
    return None


def key_holds(tree: Tree, part: Part, key: str, test: Any) -> Truth:
    if isinstance(test, dict):
        [(operator, inner)] = test.items()
        if operator == "not":
            return negated(key_holds(tree, part, key, inner))
        if operator == "all":
            return all_of(_has_member(tree, part, key, one) for one in inner)
        return _members_hold(tree, part, key, operator, inner)
    if isinstance(test, list):
        return any_of(key_holds(tree, part, key, choice) for choice in test)
    nodes = list(_nodes_at(part.node, key))
    if not nodes:
        return Truth(False, (fact_about(part, None, f"has no `{key}`"),))
    if part.kind == "step" and key == "run" and (pattern := regex_in(test)):
        return _runs(tree, part, nodes[0], pattern)
    return any_of(_value_holds(part, key, node, test) for node in nodes)


def _has_member(tree: Tree, part: Part, key: str, test: Any) -> Truth:
    truth = key_holds(tree, part, key, test)
    if truth.holds is not False or isinstance(test, dict | list):
        return truth
    says = fact_about(part, None, f"has no {quoted(str(test))} in `{key}`").says
    return Truth(False, (Fact(truth.facts[0].place, says, f"{key} > {test}"),))


def _members_hold(tree: Tree, part: Part, key: str, operator: str, test: Any) -> Truth:
    """Each member of a list is judged alone, so all that a match asks must hold of the same one."""
    nodes = list(_nodes_at(part.node, key))
    members = [node for node in nodes if node.value != []]
    if not nodes or (operator == "some" and not members):
        return Truth(False, (fact_about(part, None, f"has no `{key}`"),))

    def holds(member: Node, match: Any) -> Truth:
        name = key.replace("*", "any")  # a wildcard would look for it again
        alone = Part(part.kind, part.name, part.document, part.node._replace(value={name: member}), via=part.via)
        if not is_match(match):
            return key_holds(tree, alone, name, match)
        return all_of(
            any_of(holds(member, choice) for choice in inner)
            if inside == "any"
            else key_holds(tree, alone, f"{name}.{inside}", inner)
            for inside, inner in match.items()
        )

    if operator == "every":
        return all_of(holds(member, test) for member in members)
    # A miss is told by the member that has the first key right, which is the one that the user meant.
    first = dict(list(test.items())[:1]) if is_match(test) else test
    return any_of(holds(member, test) for member in sorted(members, key=lambda one: not holds(one, first).holds))


def fact_about(part: Part, node: Node | None, says: str) -> Fact:
    name = f"{part.kind} `{part.name}`" if part.name else f"the {part.kind}"
    where = f" (the hub's {part.document.path}:{part.written_at(node).line})" if part.via else ""
    return Fact(part.place(node), f"{name}{where} {says}", part.name)


def quoted(text: str) -> str:
    return code_span(text[: _MAX_QUOTE_LENGTH * 10], _MAX_QUOTE_LENGTH)


def unread(error: Unreadable) -> Truth:
    return Truth(None, (Fact(Place(error.path, error.line), f"could not be read: {error.cause}", remedy=error.remedy),))


def _nodes_at(node: Node, key: str) -> Iterator[Node]:
    """A list stands for each of its members. `*` is any one key, and `**` any number of them."""
    if members := node.elements():
        for member in members:
            yield from _nodes_at(member, key)
        return
    if not key:
        yield node
        return
    first, _, rest = key.partition(".")
    if first == "**":
        yield from _nodes_at(node, rest)
    for name, child in node.items():
        if first in ("*", "**"):
            yield from _nodes_at(child, rest if first == "*" else key)
        elif key == name or key.startswith(name + "."):  # so a key that holds dots needs no quotes
            yield from _nodes_at(child, key[len(name) + 1 :])


def _value_holds(part: Part, key: str, node: Node, test: Any) -> Truth:
    text = node.text
    if part.kind != "file" and "#" in text and key.rpartition(".")[2] in ("run", "**"):
        text = _shell_code(text)
    if pattern := regex_in(test):
        holds = first_match(pattern, text) is not None
        hidden = _SET_ELSEWHERE.fullmatch(text) is not None
    else:
        holds = test == "*" or (text.lower() == str(test).lower() if isinstance(test, bool) else text == str(test))
        hidden = "${{" in text
    says = f"has `{key}` set to {quoted(text)}" if text else f"has `{key}`"
    if hidden and not holds and part.kind != "file" and key.rpartition(".")[2] not in ("if", "**"):
        return Truth(None, (fact_about(part, node, f"{says}, which only a run can work out"),))
    return Truth(holds, (fact_about(part, node, says),))


def _runs(tree: Tree, step: Part, node: Node, pattern: str) -> Truth:
    """The step's own commands, then those of the repository's scripts that it runs."""
    code = _shell_code(node.text)
    if match := first_match(pattern, _on_one_line(code)):
        if step.document.text.startswith("|", node.start):
            line = step.document.line_at(node.start) + code.count("\n", 0, match.start())
            node = node._replace(key_start=step.document.line_starts[line])
        return Truth(True, (fact_about(step, node, f"runs {quoted(match[0])}"),))
    if _SET_ELSEWHERE.fullmatch(code.strip()):
        return Truth(None, (fact_about(step, node, f"runs {quoted(code)}, which only a run can work out"),))
    folder = _working_folder(step)
    scripts = list(dict.fromkeys(_scripts_run(tree, code, folder)))
    try:
        for path in scripts:  # grows as scripts name others
            script = tree.document(path)
            text = without_comments(script)
            if match := first_match(pattern, _on_one_line(text)):
                return Truth(True, (Fact(script.place(match.start()), f"the script runs {quoted(match[0])}"),))
            scripts += [other for other in dict.fromkeys(_scripts_run(tree, text, folder)) if other not in scripts]
        for path in _task_files(tree, code, folder):
            if first_match(pattern, _on_one_line(without_comments(tree.document(path)))):
                return Truth(
                    None, (fact_about(step, node, f"leaves its work to {path}, whose tasks are not followed"),)
                )
    except Unreadable as error:
        return unread(error)
    return Truth(False, (fact_about(step, node, f"runs nothing like /{pattern}/"),))


def _working_folder(step: Part) -> str:
    setting, outer = step.node.get("working-directory"), step.parent
    while setting is None and outer:
        setting, outer = outer.node.get("defaults", "run", "working-directory"), outer.parent
    return setting.text if setting else ""


def _scripts_run(tree: Tree, code: str, folder: str) -> Iterator[str]:
    """The repository's files that a shell script runs."""
    for command in commands(code):
        words = [word.text for word in command.words if not word.text.startswith("-")]
        for word in words[1:2] if words and words[0] in _INTERPRETERS else words[:1]:
            if ("/" in word or word != words[0]) and (path := tree.real_file(posixpath.join(folder, word))):
                yield path


def _task_files(tree: Tree, code: str, folder: str) -> Iterator[str]:
    """The files of the task runners that a shell script names."""
    for word in dict.fromkeys(code.split()):
        yield from filter(tree.is_file, (posixpath.join(folder, name) for name in _TASK_FILES.get(word, ())))


def _on_one_line(code: str) -> str:
    """Joins continued lines, and keeps offsets."""
    return code.replace("\\\n", "  ")


@memoized
def without_comments(document: Document) -> str:
    """The text with its comments blanked, so offsets still hold."""
    markup = is_markdown(document.path) or is_xml(document.path) or document.path.endswith(".html")
    text = _blanked(Document("markup.xml", document.text.encode()) if markup else document)
    if data_format(document.path) == "yaml":  # a script in a block has comments of its own
        return _COMMENT_LINE.sub(lambda match: " " * len(match[0]), text)
    return text


def _shell_code(script: str) -> str:
    return _blanked(Document("step.sh", script.replace("\0", " ").encode("utf-8", "replace")))


def _blanked(document: Document) -> str:
    pieces, done = [], 0
    for start, end in comments(document):
        pieces += [document.text[done:start], re.sub(r"[^\n]", " ", document.text[start:end])]
        done = end
    return "".join([*pieces, document.text[done:]])
