import pytest

from tests.support import brief

CHECK = "versions.mismatch"
MANIFEST = ".release-please-manifest.json"
BUMP = '[tool.bumpversion]\ncurrent_version = "1.4.0"\n[[tool.bumpversion.files]]\n'
CZ = '[tool.commitizen]\nversion = "1.4.0"\nversion_files = ["{}"]\n'
PROJECT = '[project]\nname = "shop"\nversion = "1.4.0"\n'


def please(*extra, folder=".", version="1.4.0"):
    config = {"release-type": "node", "packages": {folder: {"extra-files": list(extra)}}}
    return {"release-please-config.json": config, MANIFEST: {folder: version}}


# `{}` is the mirror's version, and the tool's own is 1.4.0.
LISTED = [
    (please("app.py"), "app.py", 'OTHER = "9.9.9"\nV = "{}"  # x-release-please-version\n'),
    (
        please({"type": "generic", "path": "README.md"}),
        "README.md",
        "<!-- x-release-please-start-version -->\nuse shop@v{}\n<!-- x-release-please-end -->\nneeds 2.0.0\n",
    ),
    (please("/app.json", folder="web"), "app.json", '{{"version": "{}"}}\n'),
    (
        please({"type": "yaml", "path": "k8s/*.yml", "glob": True, "jsonpath": "$.apps[?(@.name=='shop')].image"}),
        "k8s/app.yml",
        "apps:\n- name: db\n  image: db:9.9.9\n- name: shop\n  image: shop:{}\n",
    ),
    (please({"type": "xml", "path": "a.props", "xpath": "//Version"}), "a.props", "<a><Version>{}</Version></a>"),
    (please(folder="web"), "web/package.json", '{{"version": "{}"}}\n'),
    (
        {"pyproject.toml": BUMP + 'filename = "docs/conf.py"\nsearch = \'release = "{current_version}"\'\n'},
        "docs/conf.py",
        'needs = "9.9.9"\nrelease = "{}"\n',
    ),
    (
        {".bumpversion.toml": BUMP + "glob = 'docs/*.md'\nregex = true\nsearch = '^shop ?== ?{current_version}'\n"},
        "docs/install.md",
        "shop == {}\n",
    ),
    (
        {".bumpversion.cfg": "[bumpversion]\ncurrent_version = 1.4.0\n\n[bumpversion:file:setup.py]\n"},
        "setup.py",
        'setup(\n    version="{}",\n    install_requires=["cart>=9.9.9"],\n)\n',
    ),
    (
        {
            "setup.cfg": "[bumpversion]\ncurrent_version = 1.4.0\n"
            "[bumpversion:file(a):a.txt]\nsearch = shop\n  at {current_version}\n"
        },
        "a.txt",
        "shop\n    at {}\n",
    ),
    ({".cz.toml": CZ.format("app.go:^const Version")}, "app.go", 'const Go = "1.25.0"\nconst Version = "{}"\n'),
    ({"cz.yaml": "commitizen:\n  version: 1.4.0\n  version_files: [a.sh:V=]\n"}, "a.sh", "V={}\n"),
    (
        {"pyproject.toml": PROJECT + '[tool.commitizen]\nversion_provider = "pep621"\nversion_files = ["a.sh:V="]\n'},
        "a.sh",
        "V={}\n",
    ),
    (
        {"tbump.toml": '[version]\ncurrent = "1.4.0"\n[[file]]\nsrc = "a.c"\nsearch = "V {current_version}"\n'},
        "a.c",
        "#define V {}\n",
    ),
    (
        {
            "pyproject.toml": PROJECT + '[tool.semantic_release]\nversion_toml = ["pyproject.toml:project.version"]\n'
            'version_variables = ["docs/conf.py:release:nf"]\n'
        },
        "docs/conf.py",
        '# since release 2.0\npre_release = "9.9.9"\nrelease: str = "{}"\n',
    ),
    (
        {
            ".changeset/config.json": {"fixed": [["@shop/*", "!@shop/docs"]]},
            "packages/a/package.json": {"name": "@shop/a", "version": "1.4.0"},
            "packages/docs/package.json": {"name": "@shop/docs", "version": "9.9.9"},
        },
        "packages/b/package.json",
        '{{"name": "@shop/b", "version": "{}"}}\n',
    ),
]


@pytest.mark.parametrize(("config", "path", "template"), LISTED)
def test_a_listed_file_must_hold_the_version(repo, config, path, template):
    repo.commit({**config, path: template.format("1.4.0")})
    assert repo.status(CHECK) == "pass"
    run = repo.stage({path: template.format("1.3.2")}).hook("version-sync")
    assert [found.partition(":")[0] for found in run.verdict[1]] == [path]
    assert "the version is 1.3.2" in run.out
    repo.driftgate("fix", "--write")
    assert repo.read(path) == template.format("1.4.0")


@pytest.mark.parametrize(
    ("files", "stale"),
    [
        ({**please("a.json"), "a.json": {"version": "1.4.0"}}, [MANIFEST, "a.json"]),
        ({".bumpversion.toml": BUMP + 'filename = "package.json"\n'}, [".bumpversion.toml"]),
    ],
)
def test_a_release_by_hand_leaves_the_tools_record_behind(repo, files, stale):
    repo.commit({**files, "package.json": {"version": "1.4.0"}})
    repo.commit({"package.json": {"version": "1.5.0"}})
    assert [finding["path"] for finding in repo.findings(CHECK)] == stale
    repo.driftgate("fix", "--write")
    assert all('"1.5.0"' in repo.read(path) for path in stale)


@pytest.mark.parametrize(
    "config",
    [
        please("src/about.py"),
        {".bumpversion.toml": BUMP + 'filename = "src/about.py"\n'},
        {".cz.toml": CZ.format("src/about.py:__version__")},
        {"pyproject.toml": '[tool.semantic_release]\nversion_variable = "src/about.py:__version__"\n'},
    ],
)
def test_a_listed_file_that_the_tool_cannot_update(repo, config):
    repo.commit({**config, "src/about.py": '__version__ = "1.4.0"  # x-release-please-version\n'})
    run = repo.stage({"src/about.py": "from .other import __version__\n"}).hook("version-sync")
    assert run.verdict == (1, [f"src/about.py:1 {CHECK}"])
    assert "will not find it" in run.out
    run = repo.stage({"src/about.py": None}).hook("version-sync")
    assert run.status == 1
    assert run.out.startswith(next(iter(config)))
    assert "is told to update src/about.py, but there is no such file" in run.out


@pytest.mark.parametrize(
    "files",
    [
        {**please(version="0.0.0"), "package.json": {"version": "0.1.0"}},
        {**please(), "package.json": {"version": "1.5.0-dev"}},
        {
            "release-please-config.json": {
                "packages": {".": {"release-type": "python", "extra-files": ["pyproject.toml"]}}
            },
            MANIFEST: {".": "1.4.0"},
            "pyproject.toml": PROJECT,
        },
        {**please("a.clj"), "a.clj": '"1.4.1-SNAPSHOT" ; x-release-please-version'},
        {**please("a.md"), "a.md": "shop@v1 <!-- x-release-please-major -->"},
        {**please({"type": "json", "path": "a.json", "jsonpath": "$..v"}), "a.json": {"a": {"v": "1.4.0"}}},
        {".bumpversion.toml": BUMP + 'filename = "a.md"\n', "a.md": "1.3.0 was followed by 1.4.0."},
        {".bumpversion.toml": BUMP + 'filename = "a.md"\nserialize = ["{major}.{minor}"]\n', "a.md": "1.4"},
        {".bumpversion.toml": BUMP + 'filename = "a.md"\nsearch = "Unreleased"\n', "a.md": "1.4.0"},
        {".bumpversion.toml": BUMP + 'filename = "a.md"\nignore_missing_file = true\n'},
        {".bumpversion.toml": BUMP + 'filename = ".bumpversion.toml"\n'},
        {".bumpversion.toml": BUMP + 'filename = "built.js"\n', ".gitignore": "built.js\n"},
        {"pyproject.toml": PROJECT + BUMP + 'filename = "pyproject.toml"\n'},
        {"templates/app/.cz.toml": CZ.format("absent.py")},
        {".cz.json": '["commitizen"]', "release-please-config.json": {"packages": {".": 1}}, MANIFEST: []},
    ],
)
def test_what_the_tool_would_accept(repo, files):
    repo.commit(files)
    assert repo.findings(CHECK) == []


def test_a_bare_search_only_guesses_which_number_is_meant(repo):
    repo.commit({".bumpversion.toml": BUMP + 'filename = "a.md"\n', "a.md": "Needs Python 3.12.1.\n"})
    assert len(repo.findings(CHECK)) == 1
    repo.driftgate("fix", "--write")
    assert repo.read("a.md") == "Needs Python 3.12.1.\n"


def test_a_number_of_another_form_is_not_the_version(repo):
    repo.commit({".cz.toml": CZ.format("values.yaml:version"), "values.yaml": "postgres:\n  version: 15.4\n"})
    [finding] = repo.findings(CHECK)
    assert "will not find it" in finding["message"]


def test_restoring_a_marker_passes_though_the_file_fell_behind_without_it(repo):
    repo.commit({**please("about.py"), "about.py": '__version__ = "1.0.0"\n'})
    assert {row["subject"] for row in repo.findings(CHECK)} == {"1.0.0", "an `x-release-please-version` marker"}
    repo.stage({"about.py": '__version__ = "1.0.0"  # x-release-please-version\n'})
    assert repo.hook("version-sync").status == 0


def test_a_lock_that_the_tool_lists_is_reported_once(repo):
    files = {"package.json": {"version": "1.4.0"}, "package-lock.json": {"version": "1.3.0"}}
    repo.commit({**please("package-lock.json"), **files})
    assert brief(repo.findings(CHECK), "remedy") == [("run `npm install --package-lock-only`",)]


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (".bumpversion.cfg", "current_version = 1\n[bumpversion]\n", "not valid INI"),
        (".cz.toml", CZ.format("a.py:("), "is no regular expression"),
        ("release-please-config.json", "{", "not valid JSON"),
        ("release-please-config.json", '{"packages": ["."]}', "should map each folder"),
    ],
)
def test_a_broken_config_is_unverified(repo, path, text, cause):
    repo.commit({path: text, "a.py": "1.4.0"})
    [finding] = repo.findings(CHECK)
    assert (finding["path"], finding["level"]) == (path, "unverified")
    assert cause in finding["message"]
