"""Which words of a command are paths, and what the command does with each."""

import re
from collections.abc import Iterator
from typing import Literal

from driftgate.checks.refs.invocations import Invocation
from driftgate.checks.refs.shapes import is_source_file
from driftgate.core.lazy import regex
from driftgate.formats.shell import Word

# script: it is run. input: it must be there. output: the command makes it. argument: not known.
Use = Literal["script", "input", "output", "argument"]

SCRIPT_NAME = regex(r"\.(?:sh|bash|zsh|ps1|bat|cmd|py|rb|pl|[cm]?[jt]s|php|exs|R|jl|lua)$")

_INTERPRETER = regex(r"python[\d.]*|py|bash|sh|zsh|source|\.|node|tsx|ts-node|ruby|perl|php|pwsh|Rscript|julia")
_TESTS = regex(r"pytest|jest|vitest|mocha|rspec|phpunit|pest|bats|ava|test(?::[\w:-]+)?|mypy|pyright|ruff")
_READS = ("cd", "cat", "less", "head", "tail")
_MAKES = ("mkdir", "touch", "tee", "rm", "rmdir", "wget", "clone", "init", "new", "create", "venv", "worktree")
_INSTALLS = ("install", "i", "add", "uninstall", "remove", "dlx")
_COPIES = ("cp", "mv", "ln", "rsync", "scp")
_NO_LOCAL_PATHS = ("git", "gh", "echo", "ssh", "kubectl", "brew", "adb", "aws", "gsutil", "ollama", "helm")
_OUTPUT_FLAG = regex(r"-o|-(?=.*(?:out|dest|target|report|log|save|result|profile|xml|cache|tag))[\w-]*+|-t")
_INPUT_FLAG = regex(r"-r|--requirements?|--config|--manifest-path|--project|--solution")


def uses_in(command: Invocation) -> Iterator[tuple[Word, Use]]:
    yield from ((word, "output") for word in command.outputs)
    words = command.words
    program = words[0].text
    is_code = is_source_file(program) and not SCRIPT_NAME.search(program)  # as in `import("./Page.vue")`
    if (re.match(r"\.{1,2}[/\\]", program) and not is_code) or ("/" in program and SCRIPT_NAME.search(program)):
        yield words[0], "script"
    elif "/" in program and command.passage.kind == "code":  # a listing, with a remark after each path
        yield words[0], "argument"
    if not re.fullmatch(r"[a-z.][\w./\\+-]*|Rscript", program):
        return  # a sentence or a message, not a command
    if any(word.text in _INSTALLS for word in words[1:3]):  # its operands are packages, unless a flag takes a file
        yield from ((word, use) for word, use in _arguments(words) if use == "input" or word.text.startswith("./"))
    elif any(word.text in _MAKES for word in words[:2]):
        yield from ((word, "output") for word in words[1:])
    elif program not in _NO_LOCAL_PATHS and not (program.startswith("docker") and _enters_container(words)):
        yield from _arguments(words)


def _enters_container(words: list[Word]) -> bool:
    return any(word.text in ("run", "exec", "pull", "push", "cp") for word in words)


def _arguments(words: list[Word]) -> Iterator[tuple[Word, Use]]:
    program = words[0].text.rpartition("/")[2]
    reads = program in _READS or program in _COPIES or any(_TESTS.fullmatch(word.text) for word in words[:3])
    runs = _INTERPRETER.fullmatch(program) is not None
    flag = ""
    for word in words[1:]:
        if word.text.startswith("-"):
            flag, equals, value = word.text.partition("=")
            runs = runs and flag not in ("-m", "-c", "-e")
            if not equals:
                continue
            word = Word(value, word.end - len(value))
        if _OUTPUT_FLAG.fullmatch(flag) or (program in _COPIES and word is words[-1]):
            yield word, "output"
        elif runs and SCRIPT_NAME.search(word.text):
            runs = False
            yield word, "script"
        else:
            yield word, "input" if _INPUT_FLAG.fullmatch(flag) or (reads and not flag.startswith("--")) else "argument"
        flag = ""
