"""The languages whose versions are compared. A new one is a row here, and a row for each of its files in `files.py`."""

import re
from typing import NamedTuple

_TASK_RUNNER = r"make|just|task|mise run"


class Language(NamedTuple):
    """Each field but the names and numbers is a regular expression."""

    name: str
    tools: tuple[str, ...]  # its names in asdf, mise and devcontainer features; the first one's in `NAME-version`
    line: int  # how many numbers name a release line: 1 for Node.js 22, and 2 for Python 3.13
    manifests: str  # the files that make a folder one of its projects
    images: str  # up to where the version starts
    builds: str  # commands that need a version which the project allows
    prefix: str = "v?"  # what a pin may have before its numbers
    depth: int = 3  # how many numbers mean the same in every place
    runtime_images: str = r"(?!)"  # those that follow what the project targets, and not the tools that build it
    waiver: str = r"(?!)"  # tells a build to go on with a version that the manifest does not allow

    def is_built_by(self, script: str) -> re.Match[str] | None:
        return re.search(rf"(?m)^[^#\n]*?(?<![\w.-])(?:{self.builds}|{_TASK_RUNNER})(?![\w.-])", script)


PYTHON = Language(
    "Python",
    ("python",),
    2,
    r"pyproject\.toml|setup\.py|setup\.cfg|requirements\.txt|Pipfile",
    r"(?:python|pypy):|uv:(?:[\d.]+-)?python",
    r"pip3? install\b.*\s(?:-[er]\b|[\"']?\.(?![\w/]))"
    r"|(?:uv|poetry|pdm|pipenv|hatch) (?:sync|install|run|test)|pytest|unittest|tox|nox",
    r"(?:c?python|pypy|py)?[-@]?",
    waiver=r"--ignore-requires-python",
)
NODE = Language(
    "Node.js",
    ("node", "nodejs"),
    1,
    r"package\.json",
    r"(?:(?:javascript|typescript)-)?node(?:js)?:|nodejs(?=\d+-debian)",
    r"(?:npm|pnpm|bun)\b.* (?:ci|test|run|build|i(?:nstall)?(?=(?: +--?[\w=-]+)* *(?:$|[;&|#])))|yarn",
)
GO = Language(
    "Go",
    ("go", "golang"),
    2,
    r"go\.mod",
    r"go(?:lang)?:",
    r"go \w+|golangci-lint|goreleaser",
    r"(?:go|v)?",
    waiver=r"GOTOOLCHAIN\W+auto",
)
RUST = Language(
    "Rust",
    ("rust",),
    2,
    r"Cargo\.toml",
    r"rust:|cargo-chef:[\w.]+-rust-",
    r"cargo|cross|maturin",
    waiver=r"--ignore-rust-version",
)
RUBY = Language("Ruby", ("ruby",), 2, r"Gemfile|.+\.gemspec", r"ruby:", r"bundler?|rake|rails|rspec", r"(?:ruby-)?")
JAVA = Language(
    "Java",
    ("java",),
    1,
    r"pom\.xml|build\.gradle(?:\.kts)?",
    r"(?:eclipse-temurin|openjdk|amazoncorretto|zulu-openjdk[\w-]*|sapmachine|java):|java(?=\d+-debian)"
    r"|(?:maven|gradle):[\w.-]*?(?:temurin-|jdk-?|corretto-)",
    r"mvnw?|gradlew?",
    r"(?:(?!graal)[a-z]\w*-)*(?:1[._](?=[5-8]\b))?",
    depth=1,  # each vendor numbers its builds in its own way
    waiver=r"-D(?:java\.version|maven\.compiler\.(?:release|target))=",
)
DOTNET = Language(
    ".NET",
    ("dotnet", "dotnet-core"),
    1,
    r"(?!)",  # a project counts once it names a framework
    r"dotnet(?:/(?:core/)?(?:sdk|aspnet|runtime))?:",
    r"dotnet (?:build|test|restore|publish|pack|run)",
    depth=2,  # an SDK's third number is not its runtime's
    runtime_images=r"/(?:aspnet|runtime):",
)
LANGUAGES = (PYTHON, NODE, GO, RUST, RUBY, JAVA, DOTNET)
