import pytest

from tests.checks.refs.changes import blocked
from tests.support import brief


def node(**versions):
    return {"package.json": {"dependencies": versions}}


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("Next.js", "package.json", '{\n"dependencies": {\n"next": "^#.1.0"\n}}'),
        ("Tailwind CSS", "web/package.json", '{"devDependencies": {"tailwindcss": "~#.1"}}'),
        ("Angular", "package.json", '{"dependencies": {"@angular/core": "#.1.0"}}'),
        ("Node.js", ".nvmrc", "v#.1.0"),
        ("pnpm", "package.json", '{"packageManager": "pnpm@#.1.0"}'),
        ("React", "pnpm-workspace.yaml", "catalog:\n  react: ^#.0.0"),
        ("Django", "pyproject.toml", "[project]\ndependencies = [\"django[argon2]~=#.1; python_version>'3'\"]"),
        ("Django", "pyproject.toml", '[tool.poetry.dependencies]\nDjango = {version = "^#.1"}'),
        ("Django", "requirements-dev.txt", "django==#.1.2"),
        ("Axum", "Cargo.toml", '[dependencies]\naxum = "#.1"'),
        ("Chi", "go.mod", "module shop\n\nrequire (\n\tgithub.com/go-chi/chi/v# v#.1.0\n)"),
        ("Rails", "Gemfile", 'gem "rails", "~> #.1"'),
        ("Rails", "Gemfile.lock", "GEM\n  specs:\n    rails (#.1.0)"),
        ("Laravel", "composer.json", '{"require": {"laravel/framework": "^#.0"}}'),
        ("Phoenix", "mix.exs", '[{:phoenix, "~> #.1"}]'),
        ("Spring Boot", "build.gradle.kts", 'plugins { id("org.springframework.boot") version "#.1.0" }'),
        ("Java", "pom.xml", "<java.version>#</java.version>"),
        (".NET", "src/Shop.csproj", "<TargetFramework>net#.0</TargetFramework>"),
        ("Riverpod", "pubspec.yaml", "dependencies:\n  riverpod: ^#.1.0"),
    ],
)
def test_a_version_that_moves_on_blocks(repo, name, path, text):
    first = {"AGENTS.md": f"Built on {name} 7.\n", path: text.replace("#", "7") + "\n"}
    assert blocked(repo, first, {path: text.replace("#", "8") + "\n"}) == [("refs.dependency", 1, f"{name} 7")]


@pytest.mark.parametrize(
    "text",
    [
        "- **React**: 18.2",
        "| a | b |\n|-|-|\n| React | v18 |",
        "`react@18`",
        "React (18.x)",
        "- react (REACT) - v18",
        "React\uff1a18",
        "React 18 \u3092\u4f7f\u3046",
    ],
)
def test_a_version_is_read_however_it_is_set(repo, text):
    assert len(blocked(repo, {"AGENTS.md": text + "\n", **node(react="^18.2.0")}, node(react="^19.0.0"))) == 1


@pytest.mark.parametrize(
    ("text", "then"),
    [
        ("React 18", node(react="^18.3.1")),
        ("React 18+", node(react="^19.0.0")),
        ("React 18", node(react="^18.2.0 || ^19.0.0")),
        ("React 18", {**node(react="^19.0.0"), "old/package.json": {"dependencies": {"react": "18.2.0"}}}),
        ("React 18", node(react="catalog:")),
        ("React 18.2.0", node(react="18.2.1")),
        ("Keep React 18% smaller", node(react="^19.0.0")),
    ],
)
def test_a_version_that_still_fits_does_not_block(repo, text, then):
    assert blocked(repo, {"AGENTS.md": text + ".\n", **node(react="^18.2.0")}, then) == []


def test_a_lock_is_more_precise_than_its_manifest(repo):
    def lock(version):
        return {"uv.lock": f'[[package]]\nname = "httpx"\nversion = "{version}"\n'}

    first = {"AGENTS.md": "It uses httpx 0.27.\n", "pyproject.toml": '[project]\ndependencies = ["httpx"]\n'}
    assert len(blocked(repo, first | lock("0.27.2"), lock("0.28.1"))) == 1
    assert brief(repo.findings("refs.dependency"), "remedy") == [("change it to httpx 0.28",)]


def test_a_minimum_that_rises_blocks_and_a_version_above_it_does_not(repo):
    def requires(version):
        return {"pyproject.toml": f'[project]\nrequires-python = ">={version}"\n'}

    first = {"AGENTS.md": "Needs Python 3.10+.\n\nCI runs Python 3.13.\n", **requires("3.10")}
    assert blocked(repo, first, requires("3.11")) == [("refs.dependency", 1, "Python 3.10")]


def test_a_nested_file_speaks_of_its_own_package(repo):
    old, new = ({"web/package.json": {"dependencies": {"react": version}}} for version in ("18.2.0", "19.0.0"))
    first = {"web/AGENTS.md": "React 18.\n", "admin/package.json": old["web/package.json"], **old}
    assert len(blocked(repo, first, new)) == 1


@pytest.mark.parametrize(
    ("text", "package"),
    [
        ("Tests use Vitest.", "vitest"),
        ("Tests use vitest.", "vitest"),
        ("State lives in `@tanstack/react-query`.", "@tanstack/react-query"),
        ("Fetch with TanStack Query.", "@tanstack/react-query"),
        ("Pages use React Router.", "react-router-dom"),
    ],
)
def test_a_library_that_goes_blocks(repo, text, package):
    assert len(blocked(repo, {"AGENTS.md": text + "\n", **node(**{package: "1.0.0"}, zod="3")}, node(zod="3"))) == 1


@pytest.mark.parametrize(
    ("text", "then"),
    [
        ("Batch requests where you can.", {}),
        ("It fetches with Requests.", {"pyproject.toml": '[project]\ndependencies = ["requests"]\n'}),
        ("It fetches with Requests.", {"app.py": "import requests\n"}),
    ],
)
def test_an_ordinary_word_or_a_library_that_stays_does_not_block(repo, text, then):
    first = {"AGENTS.md": text + "\n", "requirements.txt": "requests\n"}
    assert blocked(repo, first, {"requirements.txt": None, **then}) == []


@pytest.mark.parametrize(
    ("text", "package"),
    [("Next, run the tests.", "next"), ("Carts are kept in Redis.", "redis"), ("## Bundle Size", "bundlesize")],
)
def test_a_word_or_a_service_is_not_the_package_of_that_name(repo, text, package):
    assert blocked(repo, {"AGENTS.md": text + "\n", **node(**{package: "1.0.0"})}, node(ioredis="5")) == []


def test_the_guilty_commit_is_named_although_the_manifest_is_gone(repo):
    repo.commit({"AGENTS.md": "It runs on Flask.\n", "requirements.txt": "flask\n"})
    commit = repo.commit({"requirements.txt": None, "pyproject.toml": '[project]\ndependencies = ["django"]\n'})
    assert brief(repo.findings("refs.dependency"), "evidence") == [(f"deleted with requirements.txt in {commit[:7]}",)]


def test_a_broken_manifest_is_unverified_and_drops_nothing(repo):
    repo.commit({"AGENTS.md": "Tests use Vitest.\n", **node(vitest="1.0.0")})
    repo.commit({"package.json": "{"})
    assert brief(repo.findings("refs.dependency"), "path", "level") == [("package.json", "unverified")]
