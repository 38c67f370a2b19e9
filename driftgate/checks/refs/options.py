"""The claim that the repository's own script or program takes an option."""

import re
from collections.abc import Iterator
from contextlib import suppress

from driftgate.checks.refs.calls import commands_of
from driftgate.checks.refs.code import absent_from_code, is_own_code
from driftgate.checks.refs.definitions import declares_option, renamed
from driftgate.checks.refs.mentions import Invocation, is_interpreter
from driftgate.checks.refs.nameclaim import CommandClaim
from driftgate.checks.refs.pathnames import joined
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import has_in_code
from driftgate.formats.data import dig, find, load_data
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree

_OPTION = regex(r"--(?!help|version)([a-z][a-z\d_-]*[a-z\d])(?==|$)")
_RUNS_THE_PROJECT = regex(r"(?:cargo|go|dotnet|swift) run\b")
_PROGRAM_KEYS = {
    "package.json": ("bin", "name"),
    "pyproject.toml": ("project.scripts", "tool.poetry.scripts"),
    "Cargo.toml": ("package.name", "bin[*].name"),
}


class OptionClaim(CommandClaim):
    noun = "option"

    def __init__(self, repo: Repo, site: Site, script: str | None) -> None:
        super().__init__(repo, site)
        self.word = self.written.removeprefix("--")
        self._script = script
        self.files, self.could_be_in = ([script], None) if script else ([], is_own_code)

    @property
    def spellings(self) -> tuple[str, ...]:
        """Many parsers make `--dry-run` of a field `dry_run` or `dryRun`."""
        camel = re.sub(r"-(\w)", lambda part: part[1].upper(), name := self.word)
        return name, name.replace("-", "_"), camel, camel[0].upper() + camel[1:], f"--{name.removeprefix('no-')}"

    @property
    def signs_of_life(self) -> tuple[str, ...]:
        """A script may have left its options to another file."""
        return (f'"{self.written}"', f"'{self.written}'") if self._script else self.spellings

    def holds_by(self, document: Document) -> bool:
        return declares_option(document, self.word) is not None

    def new_name(self, path: str, before: Tree, after: Tree) -> str | None:
        old, new = before.document_or_none(path), after.document_or_none(path)
        name = old and new and renamed(self.word, declares_option(old, self.word), old, new)
        now = self.repo.tree.document_or_none(path)
        return f"--{name}" if name and now and declares_option(now, name) else None


def lost_options(repo: Repo, sources: list[SourceDocument]) -> list[OptionClaim]:
    """Those that their script lacks. Where the script is not known, those that the project's own code lacks."""
    claims = [claim for source in sources for claim in _options(repo, source) if not _script_has(claim)]
    absent = absent_from_code(repo, (claim.spellings for claim in claims if not claim.files), is_own_code)
    return [claim for claim in claims if claim.files or claim.spellings in absent]


def _script_has(claim: OptionClaim) -> bool:
    script = claim.repo.tree.document_or_none(claim.files[0]) if claim.files else None
    return script is not None and any(has_in_code(script, word) for word in claim.spellings)


def _options(repo: Repo, source: SourceDocument) -> Iterator[OptionClaim]:
    for command in commands_of(source) if "--" in source.document.text else ():
        options = [(word, option) for word in command.words[1:] if (option := _OPTION.match(word.text))]
        if not options:
            continue
        start, script = _script(repo, source, command)
        if (
            not script and command.words[1].text == "run" and command.words[0].text != "go"
        ):  # the options before `--` are the toolchain's
            start = next((word.start for word in command.words if word.text == "--"), command.words[-1].end)
        if script or (source.kind == "instructions" and not source.for_any_project and _is_own_program(repo, command)):
            for word, option in (pair for pair in options if pair[0].start > start):
                yield OptionClaim(repo, Site(source, command.passage, word.start, word.start + option.end()), script)


def _script(repo: Repo, source: SourceDocument, command: Invocation) -> tuple[int, str | None]:
    """The file that a command runs, by its path or as a module, and where that is written."""
    bases = [joined(folder, step) for step in command.folders or () for folder in source.folders]
    program, *rest = command.words
    operand = next((word for word in rest if not word.text.startswith("-") and word.text != "run"), None)
    word = operand if operand and is_interpreter(program.text) else program
    names = [word.text] if "." in word.text or "/" in word.text else []
    if word is operand and any(flag.text == "-m" for flag in rest if flag.start < word.start):
        stem = word.text.replace(".", "/")
        names = [f"{root}{stem}{end}" for root in ("", "src/") for end in (".py", "/__main__.py")]
    paths = (repo.tree.real_file(joined(base, name)) for name in names for base in bases)
    return word.start, next(filter(None, paths), None)


def _is_own_program(repo: Repo, command: Invocation) -> bool:
    program = command.words[0].text.rpartition("/")[2]
    return program in _programs(repo) or bool(
        _RUNS_THE_PROJECT.match(" ".join(word.text for word in command.words[:3]))
    )


@memoized
def _programs(repo: Repo) -> set[str]:
    """What the manifests install, and Go's commands."""
    names = {folder.rpartition("/")[2] for folder in repo.tree.folders if re.search(r"(?:^|/)cmd/[^/]+$", folder)}
    for name, keys in _PROGRAM_KEYS.items():
        for document in filter(None, (repo.tree.document_or_none(path) for path in repo.tree.named(name))):
            with suppress(Unreadable):  # a broken manifest is reported where its tasks are looked up
                data = load_data(document)
                for value in (dig(data, *steps) for key in keys for steps in find(data, key)):
                    names.update(value if isinstance(value, dict) else [str(value).rpartition("/")[2]])
    return names
