import pytest

from tests.support import brief

FILES = dict.fromkeys(
    ["README.md", "docs/a.md", "my notes.md", "\u00fc.md", "r.mdc", "logo.png", "src/app.ts", "pkg/__init__.py"], "x\n"
)


def audit(repo, files, *keys):
    repo.commit(files)
    return brief(repo.findings("imports"), *(keys or ("check", "confidence", "subject")))


def chain(count, start="CLAUDE.md"):
    names = [start, *(f"h{hop}.md" for hop in range(1, count + 1))]
    return {name: f"@h{hop + 1}.md\n" if hop < count else "end\n" for hop, name in enumerate(names)}


@pytest.mark.parametrize(
    ("text", "subject", "repaired"),
    [
        ("@docs/a.md.", "docs/a.md.", "@docs/a.md"),
        ("Read @docs/a.md, then go", "docs/a.md,", "Read @docs/a.md , then go"),
        ("(see @docs/a.md)", "docs/a.md)", "(see @docs/a.md )"),
        ("See @docs/a.md\u3002", "docs/a.md\u3002", "See @docs/a.md \u3002"),
        ("@docs\\a.md", "docs\\a.md", "@docs/a.md"),
        ("@Docs/A.md#top", "Docs/A.md#top", "@docs/a.md#top"),
        ("- @.\\Docs\\a.md:", ".\\Docs\\a.md:", "- @./docs/a.md"),
        ("See @README for more", "README", "See @README.md for more"),
        ("@docs/a", "docs/a", "@docs/a.md"),
        ("@my notes.md", "my notes.md", "@my\\ notes.md"),
        ("@\u00fc.md", "\u00fc.md", "@./\u00fc.md"),
        ("Follow @r.mdc here", "r.mdc", None),
        ("@docs/*.md", "docs/*.md", None),
        ("@logo.png", "logo.png", None),
        ("@pkg/__init__.py", "pkg/__init__.py", None),
        ("<rules>\n@docs/a.md\n</rules>", "docs/a.md", None),
    ],
)
def test_near_miss_and_its_repair(repo, text, subject, repaired):
    assert audit(repo, {**FILES, "CLAUDE.md": text}) == [("imports.syntax", "high", subject)]
    edits = repo.findings("imports")[0]["edits"]
    assert [edit["replacement"] for edit in edits] == ([[repaired]] if repaired else [])
    if repaired:
        assert audit(repo, {"CLAUDE.md": repaired}) == []


@pytest.mark.parametrize(
    "text",
    [
        "@types/node\n@scope/pkg/sub.js\n@alice\n@app.route('/')\n@pytest.mark.slow\nme@gone.md\n@v1.2.3",
        "`@gone.md`\n\n```\n@gone.md\n```\n\n<!-- @gone.md -->\n\n- `cat @gone.md now`",
        "@~/gone.md @/etc/gone.md @../outside.md @C:/x/a.md @C:\\x\\a.md",
        "@personal.md and @personal.md.",
        "Code is in @src/ and @docs, see @src/app.ts:12, and ask @readme or @docs.",
        "Write @path/to/file.md or @docs/<name>.md or @docs/*.md to import",
        "@acme/ui/README.md",
        "Look at @src/app.ts, then at @logo.png here",
        "<pre>\n@docs/a.md\n</pre>\n\nType <code>@gone.md</code>",
        "@docs/a.md\n\nAs @docs/a.md, which is loaded, says",
        "- @pkg/__init__.py\n- **@docs/a.md**: style\n- @my\\ notes.md",
        "\\@docs/a.md (@alice) (@gone.md)",
    ],
)
def test_quiet(repo, text):
    others = {".gitignore": "personal.md\n", "package.json": {"dependencies": {"@acme/ui": "1"}}}
    assert audit(repo, {**FILES, **others, "CLAUDE.md": text}) == []


@pytest.mark.parametrize(
    ("text", "check", "confidence"),
    [
        ("See @guide/gone.md for more", "missing", "high"),
        ("@./gone", "missing", "high"),
        ("@src/gone.ts", "missing", "high"),
        ("Import from @src/gone.ts here", "missing", "medium"),
        ("Style (@docs/a.md) matters", "syntax", "medium"),
    ],
)
def test_confidence(repo, text, check, confidence):
    assert audit(repo, {**FILES, "CLAUDE.md": text}, "check", "confidence") == [(f"imports.{check}", confidence)]


def test_wrong_base_folder(repo):
    repo.commit({".claude/CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "x\n"})
    assert brief(repo.findings("imports"), "check", "confidence", "column", "evidence", "remedy") == [
        (
            "imports.syntax",
            "high",
            1,
            "paths start from .claude/, the folder of this file",
            "change it to @../AGENTS.md",
        )
    ]


@pytest.mark.parametrize("folder", ["templates", "test-data"])
def test_a_template_is_not_judged_by_its_surroundings(repo, folder):
    files = {f"{folder}/CLAUDE.md": "@gone.md\n@README.md\n", "README.md": ""}
    assert audit(repo, files, "confidence") == []


def test_a_target_that_became_a_template_is_not_missing(repo):
    repo.commit({"templates/CLAUDE.md": "@user.yaml\n", "templates/user.yaml": "a: 1\n"})
    assert audit(repo, {"templates/user.yaml": None, "templates/user.yaml.tmpl": "a: 1\n"}) == []


def test_imported_prose_is_searched_and_imported_code_is_not_judged(repo):
    files = {"CLAUDE.md": "@d/a.md @b.py", "d/a.md": "\n@gone.md", "b.py": "# @gone.md", "other.md": "@gone.md"}
    assert audit(repo, files, "path", "line", "subject") == [("d/a.md", 2, "gone.md")]


def test_a_symlink_imports_from_its_target_and_is_reported_once(repo):
    repo.link("CLAUDE.md", "ai/AGENTS.md")
    assert audit(repo, {"ai/AGENTS.md": "@a.md @gone.md", "ai/a.md": ""}, "path", "subject") == [
        ("ai/AGENTS.md", "gone.md")
    ]


def test_a_submodule_is_not_looked_into(repo):
    commit = repo.commit({"CLAUDE.md": "@shared/rules.md\n"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},shared")
    repo.git("commit", "-m", "add")
    assert repo.findings("imports", "--branch", "HEAD") == []


@pytest.mark.parametrize(
    ("others", "expected"),
    [({}, 1), ({"CLAUDE.md": "@AGENTS.md"}, 1), ({"CLAUDE.md": "Own rules."}, 0)],
)
def test_agents_file_is_judged_by_who_expands_it(repo, others, expected):
    found = audit(repo, {**FILES, **others, "AGENTS.md": "See @docs/a.md."})
    assert found == [("imports.syntax", "high", "docs/a.md.")] * expected


def test_files_that_no_loader_expands(repo):
    names = [".cursor/rules/a.mdc", "SKILL.md", "MEMORY.md", ".github/instructions/a.instructions.md"]
    repo.commit(dict.fromkeys(names, "@gone.md\n"))
    assert repo.status("imports.missing") == "n/a"


def test_copilot(repo):
    files = {".github/copilot-instructions.md": "@gone.md\n@README.md\n", "README.md": ""}
    assert audit(repo, files) == [("imports.missing", "high", "gone.md"), ("imports.syntax", "medium", "README.md")]


def test_gemini_settings_and_fragments(repo):
    files = {".gemini/settings.json": {"context": {"fileName": ["AI.md"]}}, "AI.md": "@./a.md#top", "a.md": ""}
    assert audit(repo, {**files, "GEMINI.md": "@gone.md"}, "path", "subject") == [
        ("AI.md", "./a.md#top"),
        ("GEMINI.md", "gone.md"),
    ]


def test_a_broken_file_is_unverified_and_the_rest_go_on(repo):
    files = {"CLAUDE.md": "@a.md @b.md @gone.md", "a.md": b"\0", "b.md": "@x " * 10_001}
    assert audit(repo, files, "level", "path") == [
        ("defect", "CLAUDE.md"),
        ("unverified", "a.md"),
        ("unverified", "b.md"),
    ]


@pytest.mark.parametrize(("start", "limit"), [("CLAUDE.md", 4), ("GEMINI.md", 5)])
def test_depth(repo, start, limit):
    assert audit(repo, chain(limit, start)) == []
    assert audit(repo, chain(limit + 2, start), "check", "path", "subject") == [
        ("imports.depth", f"h{limit}.md", f"h{limit + 1}.md")
    ]


@pytest.mark.parametrize(
    ("start", "text", "lost"),
    [
        ("CLAUDE.md", "@h1.md @h5.md", []),
        ("CLAUDE.md", "@h4.md @h1.md", []),
        ("CLAUDE.md", "@h1.md @h4.md", [("h5.md",)]),  # h4.md is a repeat by then, so it is not opened again
        ("GEMINI.md", "@h1.md @h4.md", []),
    ],
)
def test_only_a_shorter_route_that_is_taken_helps(repo, start, text, lost):
    files = chain(5 if start == "CLAUDE.md" else 6, start)
    assert audit(repo, {**files, start: text}, "subject") == lost


def test_a_file_loaded_by_a_folder_above_is_not_lost(repo):
    files = {f"sub/{name}": text for name, text in chain(5).items()}
    assert audit(repo, {**files, "CLAUDE.md": "@sub/h5.md"}) == []


@pytest.mark.parametrize("entry", ["@a.md", "@b.md", "@c.md @a.md"])
def test_a_cycle_is_one_finding_wherever_it_is_entered(repo, entry):
    files = {"CLAUDE.md": entry, "GEMINI.md": entry, "a.md": "@b.md", "b.md": "@c.md", "c.md": "@./a.md"}
    assert audit(repo, files, "path", "subject", "message") == [
        ("c.md", "./a.md", "import cycle: a.md -> b.md -> c.md -> a.md")
    ]


def test_a_file_that_imports_itself(repo):
    assert audit(repo, {"CLAUDE.md": "@CLAUDE.md"}, "message") == [("import cycle: CLAUDE.md -> CLAUDE.md",)]


def test_too_many_cycles_are_unverified(repo):
    names = ["CLAUDE.md", *(f"{number}.md" for number in range(25))]
    repo.commit(dict.fromkeys(names, " ".join(f"@{name}" for name in names)))
    assert repo.status("imports.cycle") == "unverified"


def test_history_proves_a_doubtful_target(repo):
    repo.commit({"CLAUDE.md": "Read @NOTES and @rules now, @alice", "NOTES": "notes\n", "rules": "rules\n"})
    commit = repo.commit({"NOTES": None, "rules": None, "docs/rules.md": "rules\n"})[:7]
    findings = repo.findings("imports")
    assert brief(findings, "confidence", "subject", "evidence") == [
        ("high", "NOTES", f"deleted in {commit}"),
        ("high", "rules", f"renamed to docs/rules.md in {commit}"),
    ]
    assert findings[1]["edits"][0]["replacement"] == ["Read @NOTES and @docs/rules.md now, @alice"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"p/NOTES": None}, "this change removes it"),
        ({"p/README.md": None}, "p/README.md does not exist"),
        ({"p/a.md": None, "p/b.md": "@c.md\n"}, "change it to @b.md"),
        ({"p/c.md": "@a.md\n"}, "import cycle: p/a.md -> p/c.md -> p/a.md"),
    ],
)
def test_hook_blocks_what_is_new_and_lets_old_faults_through(repo, change, said):
    text = "Read @NOTES @README.md @a.md @gone.md @CLAUDE.md now"
    files = {"p/NOTES": "n", "p/README.md": "r", "README.md": "top", "p/a.md": "@c.md\n", "p/c.md": ""}
    repo.commit({"p/CLAUDE.md": text, **files})
    assert repo.stage({"other.txt": "x"}).hook("import-syntax") == (0, "", "")
    run = repo.stage(change).hook("import-syntax")
    assert run.status == 1
    assert said in run.out
    assert "gone.md does not" not in run.out


def test_deleting_the_target_of_a_linked_instruction_file_is_caught_once(repo):
    repo.link("CLAUDE.md", "AGENTS.md").commit({"AGENTS.md": "Rules.\n"})
    run = repo.stage({"AGENTS.md": None}).hook("import-syntax")
    assert run.status == 1
    assert "symlink to AGENTS.md, which does not exist, so agents load nothing from it (this change removes" in run.out
    repo.commit()
    assert repo.stage({"a.md": "Other.\n"}).hook("import-syntax") == (0, "", "")
    assert repo.status("imports.missing") == "fail"


def test_a_link_that_may_be_filled_elsewhere_blocks_nothing(repo):
    repo.link("CLAUDE.md", "../shared.md").link("GEMINI.md", "mine.md").link("starter/CLAUDE.md", "AGENTS.md")
    repo.commit({".gitignore": "mine.md\n"})
    assert [(f["path"], f["confidence"]) for f in repo.findings("imports")] == [("starter/CLAUDE.md", "medium")]


def test_the_hook_reminds_of_a_target_that_was_not_staged(repo):
    repo.stage({"CLAUDE.md": "@a.md\n"}).write({"a.md": "Rules.\n"})
    assert "fix: `git add` the file, correct the path, or remove the import" in repo.hook("import-syntax").out
