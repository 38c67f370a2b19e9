"""The words that the reader of rules knows."""

import re

from driftgate.core.lazy import regex


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A language's own names, its file extensions, and the tools that serve it alone.
_LANGUAGES = {
    "python": "python py pyi black ruff isort flake8 pylint pep8 pep pytest django yapf autopep8",
    "javascript": "javascript js jsx mjs cjs typescript ts tsx node nodejs node.js react vue svelte prettier eslint "
    "biome oxfmt jest vitest",
    "go": "go golang gofmt",
    "rust": "rust rs rustfmt",
    "java": "java",
    "kotlin": "kotlin kt",
    "swift": "swift",
    "ruby": "ruby rb rubocop",
    "php": "php",
    "dart": "dart",
    "lua": "lua",
    "elixir": "elixir ex",
    "c": "c c++ cpp cc clang",
    "csharp": "c# cs csharp",
    "shell": "shell bash sh",
    "powershell": "powershell ps1",
    "sql": "sql",
    "css": "css scss",
    "html": "html",
    "xml": "xml",
    "json": "json",
    "yaml": "yaml yml",
    "toml": "toml",
    "markdown": "markdown md mdx",
    "make": "makefile makefiles",
}
LANGUAGE_OF = {word: language for language, names in _LANGUAGES.items() for word in names.split()}
DATA_LANGUAGES = words("shell powershell sql css html xml json yaml toml markdown make")

# Words that add nothing to a choice or a limit. Any other word may narrow it.
FILLER = words("""
    a an the this that our your we you it its all any every everything everywhere anything is are be been s to of in
    on at as by for with via per and or always only exclusively strictly consistently please must should shall will
    use uses used using follow follows following stick keep prefer preferred required require requires mandatory
    enforce enforces enforced configured set standard standardize default important critical note rule rules ever
    code codebase source file files project projects repo repository monorepo workspace workspaces here across
    throughout style styles format formats formatting formatted formatter convention conventions write written make
    sure ensure do does not no never avoid instead forbidden prohibited banned allowed permitted disallowed under
    circumstances language stack tech new tool tooling directly need needs has have
""")
NEGATION = regex(
    r"\b(?:not|no(?! (?:more|longer|less|lower) than)|never|avoid|nor|forbidden|prohibited|banned|disallowed)\b"
)
# The rule holds only sometimes, or is no rule at all.
CONDITION = regex(
    r"\b(?:if|unless|except|excepting|exceptions?|when|whenever|where|while|until|otherwise|but|however|outside|"
    r"e\.g|examples?|such as|may|might|could|can(?! not)|optional(?:ly)?|alternative(?:ly|s)?|either|also|fallback|"
    r"previously|formerly|legacy|was|were|used to|migrat\w+|deprecated|depending|upstream|overrides?|acceptable|"
    r"not (?:required|needed|necessary|enforced)|no need|not (?:need|have) to|hard cap|soft limit|ideally)\b|\?"
)
# A heading under which nothing is a rule of this project.
NO_RULES = regex(
    r"\b(?:examples?|samples?|templates?|bad|wrong|incorrect|anti.?patterns?|mistakes|legacy|migrat\w+|history|"
    r"changelog|deprecated|exceptions?|alternatives?|options?|troubleshooting|roadmap|before and after)\b"
)
# A heading that holds its rules to a situation.
SITUATION = regex(r"\b(?:when|if|while|during|unless|mode|phase|step|stage|role|agent:|only)\b")
PARTS = words("""
    frontend backend client server web website mobile desktop ios android api ui cli sdk docs documentation
    infra dashboard extension plugin plugins docker windows macos linux production staging release releases hotfix
    e2e integration unit generated scripts
""")

_WORD = regex(r"[a-z0-9_@][\w+#@]*(?:[./][\w+#@]+)*/?|[^\x00-\x7f\W]+")
_LINK = regex(r"\[([^\[\]]*)\]\([^()]*\)")
_REWRITES = (
    (regex(r"\bcan(?:'t|not)\b"), "can not"),
    (regex(r"n't\b|(?<=\bdo)nt\b"), " not"),
    (regex(r"^\s*[\u274c\U0001f6ab\u26d4](?![\ufe0f\s]*+(?:never|do not|no|avoid)\b)"), "never "),
    (regex(r"\b(front|back)[- ]end\b"), r"\1end"),
    (regex(r"\block[- ]file"), "lockfile"),
    (regex(r"\b(?:end|terminate) (?:all |every )?(?:statements?|lines?) with\b"), "use"),
    (regex(r"\bspaces \((\d)\)"), r"\1 spaces"),
    (regex(r"\s+"), " "),
)


def plain(text: str) -> str:
    """Lower case on one line, without Markdown's marks or contractions."""
    text = _LINK.sub(r"\1", text).lower().replace("\u2019", "'").replace("\u2265", ">=").replace("\u2264", "<=")
    text = re.sub(r"[*`]|__", "", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def tokens(text: str) -> list[str]:
    return _WORD.findall(text)


def languages_in(text: str) -> frozenset[str]:
    return frozenset(LANGUAGE_OF[word] for word in tokens(text.replace("/", " ")) if word in LANGUAGE_OF)
