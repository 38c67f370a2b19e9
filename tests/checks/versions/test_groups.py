import pytest

from tests.support import brief


def group(source, *mirrors):
    return {".driftgate.yml": {"versions": [{"source": source, "mirrors": list(mirrors)}]}}


def judge(repo, version, name, content, **spot):
    repo.write({"VERSION": version + "\n", name: content, **group({"file": "VERSION"}, {"file": name, **spot})})
    return repo.findings("versions")


def test_names_every_stale_place(repo):
    repo.commit(
        {
            "pyproject.toml": '[project]\nversion = "1.4.0"\n',
            "package.json": {"name": "shop", "version": "1.3.0"},
            "README.md": "rev: v1.4.0\n\nrev: v1.2.0\nrev: v1.1.0\n",
            **group(
                {"file": "pyproject.toml", "key": "project.version"},
                {"file": "./package.json", "key": "version"},
                {"file": "README.md", "pattern": r"rev: v(\S+)"},
            ),
        }
    )
    findings = repo.findings("versions")
    assert brief(findings, "path", "line", "column", "subject") == [
        ("README.md", 3, 7, "1.2.0"),
        ("README.md", 4, 7, "1.1.0"),
        ("package.json", 3, 15, "1.3.0"),
    ]
    assert findings[0]["message"] == "the version is 1.2.0, but pyproject.toml:2 has 1.4.0"


@pytest.mark.parametrize(
    ("name", "content", "spot"),
    [
        ("a.json", '{"a": [{"v": "2"},\n{"v": "1"}]}', {"key": "a[1].v"}),
        ("a.json", '{"a": [{"v": "2"},\n{"v": "1"}]}', {"key": "a.1.v"}),
        ("a.json", '{"a": [{"v": "2"},\n{"v": "1"},]} // all', {"key": "a[*].v"}),
        ("a.json", '{"a": [{"v": "3"},\n{"n": "x.y", "v": "1"}]}', {"key": "a[n=x.y].v"}),
        ("a.json", '{"packages":\n{"": {"v": "1"}}}', {"key": 'packages."".v'}),
        ("a.yml", "labels:\n  app.kubernetes.io/version: 1\n", {"key": "labels.app.kubernetes.io/version"}),
        ("a.yml", "labels:\n  a.b: 1\n  a: {b: 3}\n", {"key": 'labels["a.b"]'}),
        ("a.yml", "other: x:3\nimage: shop:1\n", {"key": "image", "pattern": r":(\d+)$"}),
        ("a.toml", '[[bin]]\nv = "1"\n', {"key": "bin[0].v"}),
        ("a.txt", "x\nshop 1\n", {"pattern": r"^(shop) (?P<version>.+)$"}),
        ("a.txt", "x\nb=1\n", {"pattern": r"a=(\d)|b=(\d)"}),
        ("a.txt", "x\r\n1\r\n".encode("utf-16"), {"pattern": r"\d$"}),
        ("a.txt", "\n 1 \n", {}),
    ],
)
def test_ways_to_name_a_value(repo, name, content, spot):
    assert brief(judge(repo, "2", name, content, **spot), "line", "subject") == [(2, "1")]


@pytest.mark.parametrize(
    ("version", "name", "old", "new"),
    [
        ("1.1", "a.yml", "v: 1.10  # 1.10", "v: 1.1  # 1.10"),
        ("1.10", "a.yml", "v: 1.1", 'v: "1.10"'),
        ("1.2.0", "a.yml", "v: 1.1", "v: 1.2.0"),
        ("1.2.0", "a.yml", "v: 'v1.1.0'", "v: 'v1.2.0'"),
        ("v1.2.0", "a.json", '{"v": 1.10}', '{"v": "1.2.0"}'),
        ("1.1", "a.toml", "v = 1.10", "v = 1.1"),
        ("2.0.0rc1", "package.json", '{"v": "1.0.0"}', None),
        ('2"', "a.json", '{"v": "1"}', None),
        ("2.0", "a.yml", "w: &w 1.0.0\nv: *w", None),
    ],
)
def test_an_edit_changes_only_the_value(repo, version, name, old, new):
    [finding] = judge(repo, version, name, old, key="v")
    assert [edit["replacement"] for edit in finding["edits"]] == ([[new]] if new else [])


@pytest.mark.parametrize(
    ("version", "python", "agrees"),
    [
        ("v1.2.0", "1.2.0", True),
        ("2.0.0-rc.1", "2.0.0rc1", True),
        ("2.0.0-beta.0", "2.0.0b", True),
        ("2.0.0-rc.1", "2.0.0", False),
        ("2.0.0.dev0", "2.0.0", False),
        ("1.10", "1.1", False),
        ("1.0", "1.0.0", False),
    ],
)
def test_spellings(repo, version, python, agrees):
    assert (judge(repo, version, "pyproject.toml", f'v = "{python}"', key="v") == []) is agrees


@pytest.mark.parametrize(
    ("content", "spot", "level", "message"),
    [
        ("{}", {"key": "v"}, "drift", "a.json has no version at the key `v`"),
        ('{"v": {}}', {"key": "v"}, "drift", "a.json has no version at the key `v`"),
        ("{}", {"pattern": "v(.)"}, "drift", "nothing in a.json matches the version pattern `v(.)`"),
        ("\n", {}, "drift", "a.json should hold a version, but is empty"),
        ("{\n}", {}, "drift", "a.json holds more than a version"),
        ("{", {"key": "v"}, "unverified", "could not be read: not valid JSON: expected a value"),
    ],
)
def test_a_missing_value_is_no_pass(repo, content, spot, level, message):
    assert brief(judge(repo, "1.0", "a.json", content, **spot), "level", "message") == [(level, message)]


def test_a_missing_source_is_no_pass(repo):
    repo.write({"VERSION": "1.0", "b": "1.0", **group({"file": "VERSON"}, {"file": "b"})})
    assert brief(repo.findings("versions"), "message") == [
        ("VERSON should hold a version, but there is no such file (did you mean VERSION?)",)
    ]


@pytest.mark.parametrize(
    ("before", "change", "message"),
    [
        ("111", {"a": "2"}, "the version is 1, but a:1 has 2"),
        ("111", {"b": "2"}, "the version is 2, but a:1 has 1"),
        ("111", {"b": None}, "b should hold a version, but there is no such file"),
        ("111", {"a": "2", "b": "2", "c": "2"}, ""),
        ("211", {"b": "2"}, ""),
        ("211", {"other": "x"}, ""),
        ("221", {"a": "3", "b": "3"}, ""),
        ("221", {"c": "0"}, "the version is 0, but a:1 has 2"),
    ],
)
def test_the_hook_blocks_what_is_new(repo, before, change, message):
    repo.commit({**dict(zip("abc", before, strict=True)), **group({"file": "a"}, {"file": "b"}, {"file": "c"})})
    run = repo.stage(change).hook("version-sync")
    assert run.status == (1 if message else 0)
    assert message in run.out if message else not run.out
