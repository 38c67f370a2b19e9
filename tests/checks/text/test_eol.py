import pytest

from tests.support import brief


@pytest.mark.parametrize(
    ("wanted", "attributes", "saved", "line"),
    [
        ("lf", "", b"a\nb\n", None),
        ("lf", "", b"a\nb\r\nc\r\n", 2),
        ("lf", "", b"a\rb\r", 1),
        ("lf", "", b"10%\r20%\n", None),
        ("lf", "text=auto", b"a\r\n", None),
        ("lf", "text eol=crlf", b"a\n", 1),
        ("CRLF", "", b"a\r\nb\n", 2),
        ("crlf", "-text", b"a\r\n", None),
        ("crlf", "-text eol=crlf", b"a\n", 1),
        ("crlf", "eol=crlf", b"a\n", None),
        ("crlf", "text=auto", b"a\r\n", None),
        ("crlf", "text=auto eol=lf", b"a\r\n", 1),
    ],
)
def test_the_working_tree_and_the_commit_are_judged_as_checked_out(repo, wanted, attributes, saved, line):
    editorconfig = f"[*.bat]\nend_of_line = {wanted}\n"
    repo.commit({".editorconfig": editorconfig, ".gitattributes": f"*.bat {attributes}\n", "a.bat": saved})
    expected = [("a.bat", line)] if line else []
    assert brief(repo.findings("text.eol"), "path", "line") == expected
    assert brief(repo.findings("text.eol", "--branch", "HEAD"), "path", "line") == expected


def test_sections_nesting_root_and_unset(repo):
    repo.write(dict.fromkeys(["a.c", "a.md", "lib/x/a.js", "off/a.c", "own/a.c", "sub/a.c"], b"a\r\n"))
    repo.write(
        {
            ".editorconfig": "[*.{c,h}]\nend_of_line = lf\n[lib/**.js]\nend_of_line=lf # why\n",
            "off/.editorconfig": "[*]\nend_of_line = unset\n",
            "own/.editorconfig": "root = true\n",
        }
    )
    assert brief(repo.findings("text.eol"), "path") == [("a.c",), ("lib/x/a.js",), ("sub/a.c",)]


def test_it_does_not_apply_without_the_setting(repo):
    assert repo.write({".editorconfig": "[*]\nindent_size = 2\n", "a.c": b"a\r\n"}).status("text.eol") == "n/a"


def test_a_pattern_past_the_limit_is_unverified(repo):
    repo.write({".editorconfig": f"[{'*a' * 30}b]\nend_of_line = lf\n", "a" * 60: "a\n"})
    assert brief(repo.findings("text.eol"), "path", "level") == [(".editorconfig", "unverified")]


def test_a_commit_of_the_setting_answers_for_the_files_that_it_breaks(repo):
    repo.commit({"a.c": b"a\r\n"})
    run = repo.stage({".editorconfig": "[*]\nend_of_line = lf\n"}).hook("ascii")
    assert (run.status, "a.c:1" in run.out) == (1, True)


def test_an_unknown_value_is_unverified(repo):
    repo.write({".editorconfig": '[*]\nend_of_line = "lf"\n', "a.c": "a\n"})
    assert brief(repo.findings("text.eol"), "path", "line", "level") == [(".editorconfig", 2, "unverified")]


def pair(editors, git):
    return {".editorconfig": f"[*]\nend_of_line = {editors}\n", ".gitattributes": f"# line ends\n{git}\n"}


@pytest.mark.parametrize(
    ("git", "status"),
    [("* text=auto eol=lf", "pass"), ("* text=auto eol=crlf", "fail"), ("* -text", "n/a"), ("*.bat eol=crlf", "n/a")],
)
def test_only_opposite_defaults_conflict(repo, git, status):
    repo.commit(pair("lf", git))
    assert repo.status("text.eol-conflict") == status


def test_both_files_need_a_default(repo):
    repo.commit(pair("lf", "* -text"))
    assert brief(repo.findings("text.eol-defaults"), "path", "line") == [(".gitattributes", 2)]


def test_batch_files_keep_crlf(repo):
    repo.commit({**pair("lf", "* text=auto eol=lf\n*.bat eol=crlf"), "run.bat": "rem\n"})
    assert brief(repo.findings("text.eol-defaults"), "path", "subject") == [(".editorconfig", "*.bat")]


def test_the_registry_names_the_default(repo, hub):
    hub.commit({"registry/repos.json": {"repos": [{"name": "shop", "lineEndings": "crlf"}]}})
    repo.commit(pair("crlf", "* text=auto eol=lf"))
    assert brief(repo.findings("text.eol-defaults", "--hub", hub), "path", "message") == [
        (".gitattributes", "the default line end is LF, but the registry says `lineEndings: crlf`")
    ]


LF = {".editorconfig": "[*]\nend_of_line = lf\n"}


def test_two_settings_that_disagree_are_one_finding(repo):
    repo.commit({**LF, ".gitattributes": "*.ps1 eol=crlf\n", **dict.fromkeys(["a.ps1", "b.ps1", "c.ps1"], "a\n")})
    assert brief(repo.findings("text.eol"), "path", "evidence") == [
        ("a.ps1", ".editorconfig:2 sets end_of_line = lf; the same holds for b.ps1, c.ps1")
    ]
    repo.commit({".driftgate.yml": "per-file-ignores: {a.ps1: [text.eol]}\n"})
    assert [finding["path"] for finding in repo.findings("text.eol")] == ["b.ps1"]


def test_many_files_are_one_finding_and_a_commit_still_answers_for_its_own(repo):
    repo.commit(LF | {f"{number}.c": b"a\r\n" for number in range(10)})
    assert brief(repo.findings("text.eol"), "path") == [("0.c",)]
    assert repo.stage({"5.c": b"b\r\n", "new.c": b"c\r\n"}).hook("ascii").verdict == (1, ["new.c:1 text.eol"])


def test_line_ends_that_are_content_are_left_alone(repo):
    repo.commit(LF | dict.fromkeys(["fixtures/crlf.txt", "windows.patch", "mail.eml"], b"a\r\n"))
    assert repo.status("text.eol") == "pass"


def test_a_batch_file_is_not_told_to_give_up_crlf(repo):
    (finding,) = repo.write({**LF, "run.bat": b"a\r\n"}).findings("text.eol")
    assert finding["remedy"].startswith("set `end_of_line = crlf` for batch files")


def test_a_pull_request_answers_for_its_own_file_among_many(repo):
    repo.commit(LF | {f"{number}.c": b"a\r\n" for number in range(12)})
    repo.stage({"new.c": b"c\r\n"})
    assert brief(repo.findings("text.eol", "--since", "HEAD"), "path") == [("new.c",)]


def test_a_new_file_does_not_answer_for_settings_that_already_disagreed(repo):
    settings = {".editorconfig": "[*.c]\nend_of_line = crlf\n", ".gitattributes": "* text=auto eol=lf\n"}
    repo.commit({**settings, "a.c": "a\n", "b.c": "b\n"})
    assert repo.stage({"c.c": "c\n"}).hook("ascii").verdict == (0, [])


def test_a_run_on_all_files_finds_what_the_baseline_holds_and_one_on_a_single_file_finds_that(repo):
    files = {f"{number:02}.c": b"a\r\n" for number in range(12)}
    repo.write(LF | files).driftgate("baseline")
    repo.commit()
    assert repo.hook("driftgate", *files).verdict == (0, [])
    assert repo.hook("driftgate", "05.c").verdict == (1, ["05.c:1 text.eol"])
