"""Whom a file is written for, which decides what a character or a word in it may mean."""

from typing import Literal

from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import file_types
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.repo.authored import in_folder, is_test, is_test_data

# In a "page", markup and code are mixed, or the language is one whose literals cannot be told from its code.
Kind = Literal["document", "code", "page", "settings", "data"]

_MARKUP_SUFFIXES = (".rst", ".adoc", ".asciidoc")
_DOCUMENT_NAME = regex(
    r"(?i)(?:^|/)(?:readme|changelog|changes|contributing|install|news|todo"
    r"|(?:readme[\w.-]*|changelog|changes|contributing|install|news|todo|notes|faq|guide|manual)\.txt)$",
)
_SENTENCE = regex(r"(?m)^[^#\n]{0,500}?[^\W\d] [^\W\d]++,? [^\W\d]++[.!?](?!\S)")
_LIST_NAME = regex(r"(?i)(?:requirements|constraints|cmakelists|robots|words|dict)[^/]*$")
_LEGAL_TEXT = regex(
    r"(?i)(?:^|/)licen[cs]es/"
    r"|(?:^|/)(?:[\w.-]{1,30}[-_.])?(?-i:LICEN[CS]ES?|COPYING|NOTICES?)(?:[-_.][^/]*)?$"
    r"|(?:^|/)(?:(?:un)?licen[cs]e|copying|copyright|notice|third[-_]?party[\w-]{0,20})(?:\.(?:md|txt|rst))?$"
)
_RUN_BY_A_TOOL = regex(
    r"(?:^|/)(?:\.github/workflows/[^/]+|action|\.gitlab-ci|\.pre-commit-config|Taskfile)\.ya?ml$|(?:^|/)package\.json$"
)
_TEST_INPUTS = r"_*(?:data|cases?|inputs?|outputs?|expected|resources|samples?|examples?|corpus|files|baselines?)_*"
_EXPECTED = regex(r"(?i)[./_-](?:expected|golden|approved)\.\w+$")

# identify's tags.
_TYPES: dict[Kind, str] = {
    "code": "python pyi cython bazel javascript jsx ts tsx go rust c c++ cuda objective-c objective-c++ c# java kotlin"
    " scala swift zig dart groovy proto solidity php terraform hcl shell ruby perl dockerfile powershell elixir julia"
    " graphql makefile cmake r nix sql lua haskell elm css scss less",
    "page": "html vue svelte astro templ erb ejs jinja twig handlebars liquid batch asm clojure coffee crystal erlang"
    " f# fish fortran gdscript gleam lean luau nim nushell ocaml pascal purescript qml scheme system-verilog vala"
    " vb verilog vhdl vim",
    "settings": "toml ini dotenv editorconfig gitignore gitattributes gitmodules dockerignore go-mod msbuild",
}


@memoized
def kind_of(document: Document) -> Kind:
    path, types = document.path, file_types(document)
    if is_document(document):
        return "document"
    if _RUN_BY_A_TOOL.search(path):
        return "code"
    for kind, tags in _TYPES.items():
        if not types.isdisjoint(tags.split()):
            return kind
    beside_the_tools = "/" not in path or path.startswith(".")
    return "settings" if (beside_the_tools and types & {"yaml", "json"}) or "requirements" in path else "data"


@memoized
def is_document(document: Document) -> bool:
    """A `.txt` file may as well be a list that a program reads, so it must hold a sentence."""
    path = document.path
    if is_named_as_document(path):
        return not document.text.startswith("#!")  # a script may be named `install`
    return path.lower().endswith(".txt") and not _LIST_NAME.search(path) and bool(_SENTENCE.search(document.text))


def is_named_as_document(path: str) -> bool:
    return is_markdown(path) or path.lower().endswith(_MARKUP_SUFFIXES) or bool(_DOCUMENT_NAME.search(path))


def is_legal_text(path: str) -> bool:
    return bool(_LEGAL_TEXT.search(path))


@memoized
def feeds_a_test(document: Document) -> bool:
    """Whether a test may read the file or compare with it. Among tests, that is all but their code and README."""
    path = document.path
    if is_test_data(path) or _EXPECTED.search(f"/{path}"):
        return True
    if not is_test(path.rpartition("/")[0] + "/"):
        return False
    is_own = kind_of(document) == "code" or path.rpartition("/")[2] in ("README.md", "AGENTS.md", "CLAUDE.md")
    return not is_own or in_folder(path, _TEST_INPUTS)
