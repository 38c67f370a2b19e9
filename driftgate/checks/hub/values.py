"""Whether a key of a file, workflow, job or step has the value that a check asks for."""

from collections.abc import Iterator
from typing import Any

from driftgate.checks.hub.code import code_of, on_one_line, scripts_run, shell_code, task_files
from driftgate.checks.hub.form import regex_in
from driftgate.checks.hub.truth import Mark, Truth, any_of, negated
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import regex
from driftgate.core.wording import shortened
from driftgate.formats.node import Node
from driftgate.formats.patterns import first_match
from driftgate.hub.calls import Part
from driftgate.repo.tree import Tree

_MAX_QUOTE_LENGTH = 100 + len("...")
_SET_ELSEWHERE = regex(r"\$\{\{ *(?:inputs|env|vars|matrix|steps|needs)\.[\w.-]+ *\}\}")


def key_holds(tree: Tree, part: Part, key: str, test: Any) -> Truth:
    if isinstance(test, dict):
        return negated(key_holds(tree, part, key, test["not"]))
    if isinstance(test, list):
        return any_of(key_holds(tree, part, key, choice) for choice in test)
    nodes = list(_nodes_at(part.node, key))
    if not nodes:
        return Truth(False, (mark(part, None, f"has no `{key}`"),))
    if part.kind == "step" and key == "run" and (pattern := regex_in(test)):
        return _runs(tree, part, nodes[0], pattern)
    return any_of(_value_holds(part, key, node, test) for node in nodes)


def mark(part: Part, node: Node | None, says: str) -> Mark:
    name = f"{part.kind} `{part.name}`" if part.name else f"the {part.kind}"
    where = f" (the hub's {part.document.path}:{part.written_at(node).line})" if part.via else ""
    return Mark(part.place(node), f"{name}{where} {says}", part.name)


def quoted(text: str) -> str:
    text = " ".join(text[: _MAX_QUOTE_LENGTH * 10].split())
    return f"`{shortened(text, _MAX_QUOTE_LENGTH)}`"


def unread(error: Unreadable) -> Truth:
    return Truth(None, (Mark(Place(error.path, error.line), f"could not be read: {error.cause}"),))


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
        text = shell_code(text)
    if pattern := regex_in(test):
        holds = first_match(pattern, text) is not None
        hidden = _SET_ELSEWHERE.fullmatch(text) is not None
    else:
        holds = test == "*" or (text.lower() == str(test).lower() if isinstance(test, bool) else text == str(test))
        hidden = "${{" in text
    says = f"has `{key}` set to {quoted(text)}" if text else f"has `{key}`"
    if hidden and not holds and part.kind != "file" and key.rpartition(".")[2] not in ("if", "**"):
        return Truth(None, (mark(part, node, f"{says}, which only a run can work out"),))
    return Truth(holds, (mark(part, node, says),))


def _runs(tree: Tree, step: Part, node: Node, pattern: str) -> Truth:
    """The step's own commands, then those of the repository's scripts that it runs."""
    code = shell_code(node.text)
    if match := first_match(pattern, on_one_line(code)):
        if step.document.text.startswith("|", node.start):
            line = step.document.line_at(node.start) + code.count("\n", 0, match.start())
            node = node._replace(key_start=step.document.line_starts[line])
        return Truth(True, (mark(step, node, f"runs {quoted(match[0])}"),))
    if _SET_ELSEWHERE.fullmatch(code.strip()):
        return Truth(None, (mark(step, node, f"runs {quoted(code)}, which only a run can work out"),))
    folder = _working_folder(step)
    scripts = list(dict.fromkeys(scripts_run(tree, code, folder)))
    try:
        for path in scripts:  # grows as scripts name others
            script = tree.document(path)
            text = code_of(script)
            if match := first_match(pattern, on_one_line(text)):
                return Truth(True, (Mark(script.place(match.start()), f"the script runs {quoted(match[0])}"),))
            scripts += [other for other in dict.fromkeys(scripts_run(tree, text, folder)) if other not in scripts]
        for path in task_files(tree, code, folder):
            if first_match(pattern, on_one_line(code_of(tree.document(path)))):
                return Truth(None, (mark(step, node, f"leaves its work to {path}, whose tasks are not followed"),))
    except Unreadable as error:
        return unread(error)
    return Truth(False, (mark(step, node, f"runs nothing like /{pattern}/"),))


def _working_folder(step: Part) -> str:
    setting, outer = step.node.get("working-directory"), step.parent
    while setting is None and outer:
        setting, outer = outer.node.get("defaults", "run", "working-directory"), outer.parent
    return setting.text if setting else ""
