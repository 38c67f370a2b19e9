"""The sets of files that checks of several groups declare as their `reads`.

Each errs toward too many files, and costs far less than the checks' exact answer.
"""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from driftgate.agents.files import MAX_INSTRUCTION_BYTES, instruction_files, rule_folder_pages
from driftgate.core.check import Files, Names
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.past import dropped_by_change
from driftgate.repo.authored import is_vendored
from driftgate.repo.ignore import matcher
from driftgate.repo.tree import Tree, folded

# For `unless`, in a check that would only list absences in a repository that has taken next to nothing from its hub.
NOT_SET_UP = "carried.not-stood-up", "the repository is not set up"

_DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".adoc")
_PAGES = (*_DOCUMENTS, ".mdc")
_CODE = (
    *(".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte", ".html", ".css", ".scss"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".go", ".rs", ".java", ".kt", ".scala", ".swift", ".dart"),
    *(".rb", ".php", ".lua", ".ex", ".sql", ".sh"),
)
_CODE_FOR_TOOLS = ("setup.py", "noxfile.py")
_AGENT_WORDS = ("agent", "claude", "codex", "constitution", "copilot", "cursor", "gemini", "memory", "skill")
# These can make an agent load a file of any name.
_AGENT_SETTINGS = (".gemini/settings.json", ".codex/config.toml")
_BEFORE_ANCHOR = regex(r"(?<![\w./-])([\w./-]++)(?:[?:][^\s#]{0,500}+)?#")
_WORD = regex(r"\w{3,}+", re.ASCII)
_OPTION_DECLARED = regex(r"""["']--\w|--[\w-]++[)|=]|(?:[fF]lag|\.option|\blong)\w*+[ .(=]""")
_BLOCK_OPENERS = ("/*", '"""', "'''", "<!--", "<#", "--[[", "{-")
_OPTION = regex(r"--(?:no-)?([a-z][a-z\d_-]++)")
_WRITTEN_AS_CODE = regex(r"`[^`\n]++`|--\w++|(?<!\w)\w[a-z\d]*+[A-Z_]\w++")
AT_WORD = regex(r"@(?<![A-Za-z0-9]@)\S")


def may_be_settings(repo: Repo, path: str) -> bool:
    """Any file but ordinary code and documents."""
    hidden = "/." in f"/{path}"
    return hidden or not path.endswith(_CODE + _DOCUMENTS) or posixpath.basename(path) in _CODE_FOR_TOOLS


def may_instruct(repo: Repo, path: str) -> bool:
    """A file that an agent loads, or that is named as if one should."""
    name = posixpath.basename(path).lower()
    named = path.endswith(_DOCUMENTS) and ("copilot" in path or any(word in name for word in _AGENT_WORDS))
    return named or path in _instructions(repo).paths


def may_be_imported(repo: Repo, path: str) -> bool:
    """Whether a file exists decides whether a word is an import, a near miss or a broken import."""
    instructions, base, folder = _instructions(repo), repo.change.base, posixpath.dirname(path)
    is_first_or_last = base is None or folder not in base.folders or folder not in repo.tree.folders
    is_set_up = posixpath.basename(path) in instructions.settings
    return (instructions.has_loose_word and is_first_or_last) or is_set_up or instructions.names(path)


def is_miswritten(repo: Repo, path: str) -> bool:
    return bool(miswritten(repo, path))


def miswritten(repo: Repo, path: str) -> list[str]:
    """The parts of a path that the change adds, and that the instructions have in other letter case."""
    base, slash = repo.change.base, ""
    names: list[str] = []
    while base and path and path not in base.entries and path not in base.folders:
        path, _, name = path.rpartition("/")
        names, slash = [*names, name + slash], "/"
    return [name for name in names if _is_in_other_case(repo, name)]


@memoized
def _is_in_other_case(repo: Repo, name: str) -> bool:
    instructions = _instructions(repo)
    return folded(name) in instructions.folded and any(has_in_other_case(name, text) for text in instructions.texts)


def has_in_other_case(name: str, text: str) -> bool:
    return folded(text).count(folded(name)) > text.count(name)


def may_be_linked_into(repo: Repo, path: str) -> bool:
    return path.lower().endswith(_PAGES) and _instructions(repo).links_into(path)


def may_drop_a_name(repo: Repo, path: str) -> bool:
    words = _dropped_words(repo, path)
    is_written = any(word in _instructions(repo).with_guides for word in words)  # far cheaper, and mostly enough
    return is_written and not words.isdisjoint(_instructions(repo).code_words)


def dropped_names(repo: Repo) -> set[str]:
    """The words that the change takes out of a file's code, and that instructions or guides write as names."""
    words = set().union(*(_dropped_words(repo, path) for path in repo.change.paths or ()))
    return words & _instructions(repo).code_words if words else words


def may_drop_an_option(repo: Repo, path: str) -> bool:
    """Whether the change takes out a line that could have declared one."""
    return _OPTION_DECLARED.search(_dropped_lines(repo, path)) is not None


def has_a_dropped_option(repo: Repo, path: str, text: str) -> bool:
    """Many parsers make `--dry-run` of `dry_run` or `dryRun`."""
    dropped = re.sub("[-_]", "", _dropped_lines(repo, path).lower())
    return any(re.sub("[-_]", "", option) in dropped for option in set(_OPTION.findall(text)))


def may_list_dependencies(repo: Repo, path: str) -> bool:
    if not may_be_settings(repo, path) or not _dropped_lines(repo, path):
        return False
    from driftgate.project.dependencies import lists_dependencies

    return lists_dependencies(path)


@memoized
def _dropped_words(repo: Repo, path: str) -> set[str]:
    words = set() if is_vendored(path) else set(_WORD.findall(_dropped_lines(repo, path)))
    if path not in repo.tree.entries:
        return words.union(_WORD.findall(path))
    before, now = (tree.document_or_none(path) if tree and words else None for tree in (repo.change.base, repo.tree))
    if not (before and now):
        return words
    from driftgate.formats.comments import has_in_code

    return {word for word in words if not has_in_code(now, word) and has_in_code(before, word)}


@memoized
def _dropped_lines(repo: Repo, path: str) -> str:
    entry = repo.change.base.entries.get(path) if repo.change.base else None
    if not (entry and entry.regular) or path.endswith(_DOCUMENTS):
        return ""
    return dropped_by_change(repo, path) + _commented_out(repo, path)


def _commented_out(repo: Repo, path: str) -> str:
    """Lines that stay as they are, in a block comment that the change may have put around them."""
    before, now = (tree and tree.document_or_none(path) for tree in (repo.change.base, repo.tree))
    if not (before and now and any(now.text.count(mark) > before.text.count(mark) for mark in _BLOCK_OPENERS)):
        return ""
    from driftgate.formats.comments import comments

    old, new = ({line for span in comments(d) for line in d.text[slice(*span)].split("\n")} for d in (before, now))
    return "\n" + "\n".join((new - old).intersection(before.lines))


SETTINGS = Files(may_be_settings)
INSTRUCTIONS = SETTINGS + Files(may_instruct)  # settings decide which files an agent loads
IMPORTS = Names(may_be_imported)
IMPORTING = SETTINGS + Files(may_instruct, containing="@") + Names(may_instruct) + IMPORTS
LINKED_SECTIONS = Files(may_be_linked_into)
DROPPED_OPTIONS = Files(may_drop_an_option)
DROPPED_NAMES = Files(may_drop_a_name)


class _Instructions:
    def __init__(self, tree: Tree, paths: set[str], settings: str, has_loose_word: bool) -> None:
        self._tree = tree
        self.paths = paths  # of the real files
        self.settings = settings  # the agents', which may name more files
        self.has_loose_word = has_loose_word  # an `@` word leads to no file, so the folders decide whether it is a path

    @cached_property
    def texts(self) -> list[str]:
        return [document.text for document in _readable(self._tree, self.paths)]

    def links_into(self, path: str) -> bool:
        """Whether a link with an anchor may lead to this file."""
        return path.endswith(self._anchored)

    def names(self, path: str) -> bool:
        """Whether the file's name, less its extension, is written anywhere."""
        stem = posixpath.basename(path).partition(".")[0]
        return folded(stem) in self.folded

    @cached_property
    def code_words(self) -> set[str]:
        """Those in code spans, and those that are spelled as only code is."""
        return set(_WORD.findall(" ".join(_WRITTEN_AS_CODE.findall(self.with_guides))))

    @cached_property
    def with_guides(self) -> str:
        from driftgate.project.guides import guides_named_in, prompt_files

        tree = self._tree
        guides = {*guides_named_in(tree, _readable(tree, self.paths)), *prompt_files(tree)} - self.paths
        return "\n".join([*self.texts, *(document.text for document in _readable(tree, guides))])

    @cached_property
    def folded(self) -> str:
        return folded("\n".join(self.texts).replace("\\", ""))

    @cached_property
    def _anchored(self) -> tuple[str, ...]:
        """How each path before a `#` ends."""
        from driftgate.formats.markdown import unescaped

        lines = [line for text in self.texts for line in text.split("\n") if "#" in line.lstrip("#")]
        written = unescaped("\n".join(lines))
        # A backslash is Markdown's escape, or a folder's end on Windows.
        readings = written.replace("\\", "") + "\n" + written.replace("\\", "/") if "\\" in written else written
        return tuple({posixpath.normpath("/" + path).lstrip("/") for path in _BEFORE_ANCHOR.findall(readings)} - {""})


@memoized
def _instructions(repo: Repo) -> _Instructions:
    tree = repo.tree
    files = instruction_files(tree)
    importing = [role.name for file in files for role in file.roles if role.kind != "skill"]
    importing += [page.name for page in rule_folder_pages(tree) if page.name.endswith(".md")]
    settings = _agent_settings(tree)
    if settings:
        importing += [path for path in tree.entries if posixpath.basename(path) in settings and tree.is_file(path)]
    imported, loose = _with_imports(tree, importing)
    include = tuple(repo.config.options("refs").get("include", ()))
    included = (
        path for path in filter(matcher(include), tree.files if include else ()) if path.lower().endswith(_PAGES)
    )
    paths = [*(file.path for file in files), *imported, *included]
    return _Instructions(tree, {tree.real_file(path) or path for path in paths}, settings, loose)


def _agent_settings(tree: Tree) -> str:
    settings = [path for path in tree.entries if path.endswith(_AGENT_SETTINGS)]
    return "\n".join(document.text for document in _readable(tree, {*settings, *_AGENT_SETTINGS}))


def _readable(tree: Tree, paths: Iterable[str]) -> list[Document]:
    """A commit can break nothing in a file that cannot be read."""
    documents = filter(None, map(tree.document_or_none, sorted(paths)))
    return [document for document in documents if document.size <= MAX_INSTRUCTION_BYTES]


def _with_imports(tree: Tree, starts: list[str]) -> tuple[set[str], bool]:
    """The files and all that any loader would import from them at any depth, and whether an import found nothing."""
    # By its real folder, since a symlink to a folder above it gives one file names without end.
    seen = {(tree.follow(posixpath.dirname(name)), posixpath.basename(name)): name for name in starts}
    pending, loose = list(seen.values()), False
    while pending:
        name = pending.pop()
        if not any(AT_WORD.search(document.text) for document in _readable(tree, [name])):
            continue
        from driftgate.agents.loaders import CLAUDE, GEMINI, imports_of

        for link in *imports_of(tree, CLAUDE, name), *imports_of(tree, GEMINI, name):
            loose |= link.target.status != "file"
            folder, base = posixpath.split(link.target.name)
            if link.target.status in ("file", "refused-type") and (key := (tree.follow(folder), base)) not in seen:
                seen[key] = link.target.name
                pending.append(link.target.name)
    return set(seen.values()), loose
