import pytest

from driftgate.project import past
from tests.checks.refs.changes import blocked, fixed
from tests.support import brief

TOTAL = "def net_total(lines):\n    return sum(lines)\n"
CALLS_IT = {"AGENTS.md": "Call `net_total()`.\n", "cart.py": TOTAL}
GONE = [("refs.symbol", 1, "net_total")]


def skill(name, folder=".claude/skills"):
    return {f"{folder}/{name}/SKILL.md": f"---\nname: {name}\ndescription: Sum up.\n---\n" + "List the files.\n" * 9}


def without(files):
    return dict.fromkeys(files)


@pytest.mark.parametrize(
    ("path", "code", "written"),
    [
        ("a.py", "class CouponLedger(Base):\n    pass", "CouponLedger"),
        ("a.py", "MAX_LINES = 3", "MAX_LINES"),
        ("a.py", "class Cart:\n    def total(self): ...", "total()"),
        ("a.py", "class Cart:\n    line_count: int = 0", "line_count"),
        ("a.py", 'os.getenv("SHOP_TOKEN")', "SHOP_TOKEN"),
        ("a.py", 'config.get("retry_limit")', "retry_limit"),
        ("a.ts", "export const useCart = () => 1", "useCart"),
        ("a.ts", "export type CartLine = { id: string }", "CartLine"),
        ("a.ts", "interface Cart {\n  lineCount?: number\n}", "lineCount"),
        ("a.js", "class Cart {\n  async addLine(line) {\n  }\n}", "addLine"),
        ("a.js", "const key = process.env.SHOP_TOKEN", "SHOP_TOKEN"),
        ("a.go", "func (c *Cart) AddLine(line Line) {}", "AddLine"),
        ("a.go", "type CouponLedger struct {}", "CouponLedger"),
        ("a.rs", "pub(crate) async fn add_line() {}", "add_line"),
        ("a.go", "const (\n\tMaxLines = 3\n)", "MaxLines"),
        ("a.rs", "enum State {\n    Open,\n    OnHold(u8),\n}", "OnHold"),
        ("a.ts", "export enum State { Open, OnHold }", "OnHold"),
        ("a.c", "static int\nadd_line(int line)\n{\n}", "add_line"),
        ("a.rb", "class Cart\n  def self.add_line\n  end\nend", "add_line"),
        ("a.php", "<?php\nfinal class CouponLedger {}", "CouponLedger"),
        ("A.java", "class A {\n    public static int addLine(int line) {}\n}", "addLine"),
        ("A.cs", "class A {\n    public int LineCount { get; set; }\n}", "LineCount"),
        ("a.kt", "fun addLine() {}", "addLine"),
        ("a.swift", "struct CouponLedger {}", "CouponLedger"),
        ("a.c", "static int add_line(int line)\n{\n}", "add_line"),
        ("a.h", "#define MAX_LINES 3", "MAX_LINES"),
        ("a.ex", "defmodule Shop.CouponLedger do\nend", "CouponLedger"),
        ("a.sh", "add_line() {\n  true\n}", "add_line"),
        ("a.sql", "CREATE TABLE cart_lines (id int);", "cart_lines"),
        ("config/shop.yml", "retry_limit: 3", "retry_limit"),
        (".env.example", "SHOP_TOKEN=", "SHOP_TOKEN"),
    ],
)
def test_a_definition_that_goes_blocks(repo, path, code, written):
    first = {"AGENTS.md": f"Mind `{written}`.\n", path: code + "\n"}
    assert blocked(repo, first, {path: "\n"}) == [("refs.symbol", 1, written.removesuffix("()"))]


@pytest.mark.parametrize(
    ("path", "code", "name"),
    [
        ("a.ts", 'import {\n  useLayoutEffect,\n} from "react"\nuseLayoutEffect(() => 1)', "useLayoutEffect"),
        ("a.js", 'const EventEmitter = require("events")', "EventEmitter"),
        ("a.js", "useQuery({\n  staleTime: 5,\n})", "staleTime"),
        ("a.py", "from functools import lru_cache\n\n@lru_cache\ndef f(): ...", "lru_cache"),
        ("a.py", "def f():\n    return model_dump(\n        by_alias=True,\n    )", "by_alias"),
        ("a.py", "class Orders(ListView):\n    def get_queryset(self): ...", "get_queryset"),
        ("a.kt", "class A : B() {\n    override fun onCreate() {}\n}", "onCreate"),
        ("a.tsx", "export async function getServerSideProps() {}", "getServerSideProps"),
        ("tests/setup.ts", "class ResizeObserver {}", "ResizeObserver"),
        ("tsconfig.json", '{\n  "noImplicitAny": true\n}', "noImplicitAny"),
        ("a.py", "# def old_total(): ...", "old_total"),
    ],
)
def test_a_name_that_the_project_only_used_proves_nothing(repo, path, code, name):
    assert blocked(repo, {"AGENTS.md": f"Mind `{name}`.\n", path: code + "\n"}, {path: "\n"}) == []


@pytest.mark.parametrize(
    "left",
    [
        {"cart.py": "# net_total() lived here\n"},
        {"cart.py": 'def f():\n    """Like net_total().\n\n    net_total = sum\n    """\n'},
        {"cart.py": "", "a.ts": "/*\n * net_total(lines)\n */\n"},
        {"cart.py": "", "CHANGELOG.md": "net_total\n", "NEWS": "net_total\n", "docs/a.rst": "net_total\n"},
        {"cart.py": "", ".husky/pre-commit": "# net_total\n"},
        {"cart.py": "def net_totals(): ...\ndef _net_total(): ...\n"},
    ],
)
def test_a_comment_a_document_or_a_longer_name_keeps_nothing_alive(repo, left):
    assert blocked(repo, CALLS_IT, left) == GONE


@pytest.mark.parametrize(
    "then",
    [
        {"cart.py": "", "sums.py": TOTAL},
        {"cart.py": "from prices import net_total\n"},
        {"cart.py": "", "tests/helpers.py": TOTAL},
        {"cart.py": "", "sums.py": TOTAL.encode("utf-16")},
        {"cart.py": "", "AGENTS.md": "`net_total()` is history; sum the lines.\n"},
    ],
)
def test_a_name_that_lives_on_or_a_line_that_knows_does_not_block(repo, then):
    assert blocked(repo, CALLS_IT, then) == []


@pytest.mark.parametrize(
    "text",
    [
        "Never call `net_total()`.",
        "Do not use:\n\n- `net_total()`",
        "## Banned\n\n- `net_total()`",
        "`net_total()` is deprecated.",
        "`net_total()` wurde entfernt.",
        "\u4e0d\u8981\u8c03\u7528 `net_total()`",
        "Prefer `cart_total()` to `net_total()`.",
    ],
)
def test_a_ban_or_a_line_with_both_names_stays_true(repo, text):
    assert blocked(repo, {**CALLS_IT, "AGENTS.md": text + "\n"}, {"cart.py": TOTAL.replace("net_", "cart_")}) == []


def test_a_line_is_as_old_as_the_file_that_it_came_from(repo):
    repo.commit({"CLAUDE.md": CALLS_IT["AGENTS.md"], "cart.py": TOTAL})
    repo.commit({"cart.py": ""})
    repo.commit({"CLAUDE.md": None, "AGENTS.md": CALLS_IT["AGENTS.md"]})
    assert brief(repo.findings("refs.symbol"), "path", "rule") == [("AGENTS.md", "outlived")]


def test_a_variable_that_settings_put_together_lives_on(repo):
    first = {"AGENTS.md": "Set `SHOP_TOKEN`.\n", "env.py": 'os.environ["SHOP_TOKEN"]\n'}
    assert blocked(repo, first, {"env.py": 'class Settings:\n    token: str\n    env_prefix = "SHOP_"\n'}) == []


def test_a_baseline_does_not_keep_its_own_finding_alive(repo):
    blocked(repo, CALLS_IT, {"cart.py": ""})
    assert repo.driftgate("baseline").status == 0
    repo.commit()
    assert brief(repo.report("--select", "refs.symbol")["suppressed"], "subject") == [("net_total",)]


def test_a_name_counts_in_prose_and_with_its_class(repo):
    code = "class Cart(Base):\n    def add_line(self): ...\n\n\nclass CouponLedger: ...\n"
    first = {"AGENTS.md": "CouponLedger \u3067\u8a08\u7b97\u3059\u308b\n\nCall `Cart.add_line()`.\n", "cart.py": code}
    assert [row[1:] for row in blocked(repo, first, {"cart.py": "class Cart: ...\n"})] == [
        (1, "CouponLedger"),
        (3, "add_line"),
    ]


def test_the_guilty_commit_is_the_last_of_a_definition_that_moved(repo):
    repo.commit(CALLS_IT)
    repo.commit({"cart.py": "", "sums.py": TOTAL})
    removed = repo.commit({"sums.py": "pass\n"})
    repo.commit({"cart.py": "pass\n", "AGENTS.md": "# Shop\n\n" + CALLS_IT["AGENTS.md"]})
    assert brief(repo.findings("refs.symbol"), "evidence") == [(f"removed from sums.py in {removed[:7]}",)]


def test_a_line_written_after_the_removal_has_no_proof(repo):
    repo.commit({"cart.py": TOTAL})
    repo.commit({"cart.py": ""})
    repo.commit({"AGENTS.md": CALLS_IT["AGENTS.md"]})
    assert repo.findings("refs.symbol") == []


def test_an_edit_that_is_not_staged_counts(repo):
    repo.commit(CALLS_IT)
    repo.write({"cart.py": ""})
    assert brief(repo.findings("refs.symbol"), "evidence") == [("this change removes it from cart.py",)]


def test_a_rename_is_followed(repo):
    assert blocked(repo, CALLS_IT, {"cart.py": TOTAL.replace("net_", "cart_")}) == GONE
    assert fixed(repo, "AGENTS.md") == "Call `cart_total()`.\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (TOTAL, "def cart_total(lines):\n    return max(lines)\n"),
        (TOTAL + "\n\ndef other(lines):\n    return sum(lines)\n", TOTAL.replace("net_", "cart_")),
    ],
)
def test_a_new_function_in_the_same_place_is_not_surely_a_rename(repo, old, new):
    assert blocked(repo, {**CALLS_IT, "cart.py": old}, {"cart.py": new}) == GONE
    assert fixed(repo, "AGENTS.md") == CALLS_IT["AGENTS.md"]


def test_a_component_is_defined_by_its_file(repo):
    page = "<template>\n" + "  <p>line</p>\n" * 9 + "</template>\n"
    first = {"AGENTS.md": "Show it with `CartCard`.\n", "src/CartCard.vue": page}
    assert len(blocked(repo, first, {"src/CartCard.vue": None, "src/CartTile.vue": page})) == 1
    assert fixed(repo, "AGENTS.md") == "Show it with `CartTile`.\n"


def test_a_renamed_module_is_followed(repo):
    first = {"AGENTS.md": "Use `shop.sums.net_total`.\n", "src/shop/__init__.py": "", "src/shop/sums.py": TOTAL}
    then = {"src/shop/sums.py": None, "src/shop/core/totals.py": TOTAL}
    assert blocked(repo, first, then) == [("refs.symbol", 1, "shop.sums")]
    assert fixed(repo, "AGENTS.md") == "Use `shop.core.totals.net_total`.\n"


@pytest.mark.parametrize("then", [{"shop/sums/__init__.py": TOTAL}, {"shop/__init__.py": "from . import a as sums\n"}])
def test_a_module_may_become_a_package_or_an_alias(repo, then):
    first = {"AGENTS.md": "Use `shop.sums`.\n", "shop/__init__.py": "", "shop/sums.py": TOTAL}
    assert blocked(repo, first, {"shop/sums.py": None, **then}) == []


@pytest.mark.parametrize(
    ("files", "text"),
    [
        (skill("sum-up"), "Finish with `$sum-up`."),
        (skill("sum-up"), "Finish with the sum-up skill."),
        ({".claude/commands/ship.md": "Tag it.\n"}, "Finish with /ship."),
        ({".claude/commands/git/ship.md": "Tag it.\n"}, "Finish with `/git:ship`."),
        ({".claude/agents/tester.md": "---\nname: tester\ndescription: Tests.\n---\n"}, "Ask the `tester` agent."),
    ],
)
def test_a_skill_a_command_or_a_subagent_that_goes_blocks(repo, files, text):
    assert [row[:2] for row in blocked(repo, {"AGENTS.md": text + "\n", **files}, without(files))] == [
        ("refs.symbol", 1)
    ]


def test_a_command_may_become_a_skill(repo):
    command = {".claude/commands/ship.md": "Tag it.\n"}
    assert blocked(repo, {"AGENTS.md": "Finish with `/ship`.\n", **command}, without(command) | skill("ship")) == []


def test_a_subagent_follows_its_renamed_skill(repo):
    agent = ".claude/agents/tester.md"
    first = {agent: "---\nname: tester\ndescription: Tests.\nskills: [sum-up]\n---\n", **skill("sum-up")}
    assert blocked(repo, first, without(skill("sum-up")) | skill("summary")) == [("refs.symbol", 4, "sum-up")]
    assert "skills: [summary]" in fixed(repo, agent)


def test_a_skill_about_other_code_is_left_alone(repo):
    first = {"skills/a/SKILL.md": "Use `net_total`, `useForm`, `FormData` and `zodResolver`.\n", "cart.py": TOTAL}
    assert blocked(repo, first, {"cart.py": ""}) == []


def test_a_shallow_clone_is_unverified_once(repo, tmp_path):
    text = "Call `net_total()` and `old_sum()` on Flask.\n"
    repo.commit({"AGENTS.md": text, "cart.py": TOTAL, "requirements.txt": "flask\n"})
    repo.commit({"cart.py": "", "requirements.txt": "django\n"})
    report = repo.clone(tmp_path / "shallow", "--depth=1").report("--select", "refs.symbol,refs.dependency")
    assert brief(report["findings"], "level", "path") == [("unverified", None)]
    assert {check["status"] for check in report["checks"]} == {"off", "unverified"}


@pytest.mark.parametrize(("bound", "value"), [("MAX_BYTES", 30), ("MAX_VERSIONS", 2)])
def test_past_a_bound_the_claim_is_unverified(repo, monkeypatch, bound, value):
    repo.commit(CALLS_IT)
    for number in range(4):
        repo.commit({"cart.py": f"count = {number}\n"})
    monkeypatch.setattr(past, bound, value)
    [finding] = repo.findings("refs.symbol")
    assert (finding["level"], finding["line"], "net_total" in finding["message"]) == ("unverified", 1, True)
