import pytest

from tests.support import brief

CHECK = "context.unloadable"
SHARED, CLAUDE, CODEX, COPILOT, GEMINI = (
    f".{folder}/skills/ship/SKILL.md" for folder in ("agents", "claude", "codex", "github", "gemini")
)
SUBAGENT = ".claude/agents/ship.md"
ROLE = 'name = "ship"\ndescription = "Ships."\ndeveloper_instructions = "Tag it."\n'


def page(*lines):
    return "\n".join(["---", *lines, "---", "", "Tag the commit.", ""])


SOUND = page("name: ship", "description: Cuts a release.")
COLON = page("name: ship", "description: It's three steps: tag, build, announce.")
BROKEN = page("name: ship", "description: Cuts a release.", "<example>", "user: ship it")
NAMELESS = page("description: Cuts a release.")
LONG = page("name: ship", "description: " + "x" * 1025)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (SHARED, SOUND.replace("\n", "\r\n").encode()),
        (SHARED, page("name: Ship It", "description: >", "  Steps: tag, build.", "color: red")),
        (".agents/skills/group/templates/a/SKILL.md", "Text\n"),
        ("tests/fixtures/" + SHARED, "Text\n"),
        ("skills/ship/SKILL.md", "Text\n"),
        ("web/" + COPILOT, "Text\n"),
        (CLAUDE, "Text\n"),
        (CLAUDE, COLON),
        (CODEX, COLON),
        (CODEX, NAMELESS),
        (CODEX, LONG),
        (GEMINI, BROKEN),
        (GEMINI, SOUND.encode("utf-8-sig")),
        (SUBAGENT, COLON),
        (SUBAGENT, "# Notes\n\nA subagent starts so:\n\n" + SOUND),
        (SUBAGENT, page("title: Our agents")),
        (SUBAGENT, page("name: Ship It", "description: Ships.\\n<example>Context: a</example>", "tools: *")),
        (".claude/agents/README.md", "# Agents\n\nWrite one so:\n\n```\n" + SOUND + "```\n"),
        (".claude/agents/README.md", page("title: Our agents")),
        (".claude/agents/readme.md", b"\0\1"),
        (".gemini/agents/_draft.md", COLON),
        (".gemini/agents/far.md", page("name: far", "kind: remote", "agent_card_url: https://example.com/a")),
        (".github/agents/ship.agent.md", NAMELESS),
        (".codex/agents/ship.toml", ROLE),
    ],
)
def test_what_loads_or_is_not_meant_to(repo, path, text):
    assert repo.write({path: text}).findings(CHECK) == []


@pytest.mark.parametrize(
    ("path", "text", "line", "words"),
    [
        (SHARED, COLON, 3, "Copilot CLI cannot load this skill: it is not valid YAML"),
        (SHARED, BROKEN, 5, "Codex, Copilot CLI cannot"),
        (SHARED, "# Ship\n", 1, "it has no frontmatter"),
        (SHARED, "# Ship\n\n" + SOUND, 3, "does not open the file"),
        (SHARED, "---\nname: ship\n", 1, "is never closed"),
        (SHARED, page("name: ship", "description:"), 1, "it has no `description`"),
        (SHARED, SOUND.encode("utf-8-sig"), 1, "Codex cannot load this skill: it starts with a byte order mark"),
        ("web/.agents/skills/group/create-template/SKILL.md", "Text\n", 1, "Codex cannot"),
        (CODEX, page("name: " + "x" * 65, "description: Ships."), 2, "its `name` is not allowed"),
        (COPILOT, LONG, 3, "1,025 characters"),
        (GEMINI, NAMELESS, 1, "it has no `name`"),
        (GEMINI, SOUND.encode("utf-16"), 1, "it is not UTF-8"),
        (SUBAGENT, BROKEN, 5, "Claude Code cannot load this subagent"),
        (SUBAGENT, "\n" + SOUND, 2, "does not open the file"),
        (SUBAGENT, page("description: Ships.", "model: opus"), 1, "it has no `name`"),
        (SUBAGENT, page("name: ops:ship", "description: Ships."), 2, "its `name` is not allowed"),
        (".claude/agents/ops/QA.md", page("name: qa"), 1, "it has no `description`"),
        (".gemini/agents/ship.md", page("name: Ship It", "description: Ships."), 2, "its `name` is not allowed"),
        (".github/agents/ship.agent.md", COLON, 3, "Copilot CLI cannot load this subagent"),
        (".codex/agents/ship.toml", 'name = "ship"\ndescription = "Ships."\n', 1, "no `developer_instructions`"),
        (".codex/agents/ship.toml", ROLE + "model = big\n", 4, "not valid TOML"),
    ],
)
def test_what_an_agent_drops(repo, path, text, line, words):
    [finding] = repo.write({path: text}).findings(CHECK)
    assert brief([finding], "path", "line", "level", "confidence") == [(path, line, "drift", "high")]
    assert words in finding["message"]


@pytest.mark.parametrize(("path", "text"), [(CLAUDE, BROKEN), (SUBAGENT, NAMELESS)])
def test_what_may_still_serve_is_advice(repo, path, text):
    assert brief(repo.write({path: text}).findings(CHECK), "level", "confidence") == [("drift", "medium")]


def test_plain_pages_that_a_guide_points_to_are_one_piece_of_advice(repo):
    pages = {SHARED: "Ship.\n", ".agents/skills/test/SKILL.md": "Test.\n"}
    repo.write({**pages, "AGENTS.md": "Read `.agents/skills/NAME/SKILL.md` when asked.\n"})
    assert brief(repo.findings(CHECK), "path", "confidence") == [(SHARED, "medium")]


def test_a_new_link_is_not_blamed_for_an_old_fault(repo):
    repo.commit({SHARED: BROKEN})
    assert repo.link(".claude/skills", "../.agents/skills").stage().hook("driftgate").status == 0


def test_a_file_that_a_skill_carries_is_no_skill(repo):
    assert repo.write({SHARED: SOUND, ".agents/skills/ship/assets/SKILL.md": "Text\n"}).status(CHECK) == "pass"


def test_a_codex_role_may_take_its_fields_from_the_config(repo):
    config = '[agents.ship]\ndescription = "Ships."\nconfig_file = "agents/ship.toml"\n'
    assert repo.write({".codex/config.toml": config, ".codex/agents/ship.toml": ""}).status(CHECK) == "pass"


def test_a_link_offers_the_skill_to_stricter_agents(repo):
    repo.commit({CLAUDE: COLON})
    assert repo.link(".agents/skills", "../.claude/skills").stage().hook("dead-references").status == 1
    assert brief(repo.findings(CHECK), "path", "confidence") == [(CLAUDE, "high")]


@pytest.mark.parametrize("text", [b"\0\1", "version https://git-lfs.github.com/spec/v1\n", page("a: " + "[" * 200)])
def test_what_cannot_be_read_is_no_pass(repo, text):
    assert repo.write({SHARED: text}).status(CHECK) == "unverified"


@pytest.mark.parametrize("hook", ["driftgate", "dead-references"])
def test_a_hook_stops_only_the_commit_that_breaks_it(repo, hook):
    repo.commit({SHARED: SOUND, SUBAGENT: SOUND})
    run = repo.stage({SHARED: COLON, SUBAGENT: BROKEN}).hook(hook)
    assert run.verdict == (1, [f"{SHARED}:3 {CHECK}", f"{SUBAGENT}:5 {CHECK}"])
    repo.commit()
    assert repo.stage({SHARED: COLON + "Then build.\n"}).hook(hook).status == 0


def test_the_fix_quotes_a_description(repo):
    repo.commit({SHARED: COLON})
    repo.driftgate("fix", "--write")
    assert repo.read(SHARED) == page("name: ship", "description: 'It''s three steps: tag, build, announce.'")
    assert repo.status(CHECK) == "pass"


@pytest.mark.parametrize(
    "lines", [["description: Steps: tag # or not"], ["description: Steps: tag", "  and build"], ['description: "A" b']]
)
def test_no_fix_where_the_value_has_two_readings(repo, lines):
    [finding] = repo.write({SHARED: page("name: ship", *lines)}).findings(CHECK)
    assert not finding["edits"]
