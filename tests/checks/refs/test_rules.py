"""For each rule of each table, a reference that it decides, and that would fare differently without it."""

import os
from typing import NamedTuple

import pytest

from driftgate.checks.refs import anchors, commands, dependencies, links, paths, symbols, wired
from tests.support import brief

BODY = "".join(f"line {number}\n" for number in range(20))
PROJECT = {
    "docs/guide.md": "# Guide\n",
    "helm/values.yaml": "replicas: 1\n",
    "src/cart.py": BODY,
    "src/pay/card_reader.py": "read()\n",
    "src/pay/__init__.py": "",
    "package.json": {"name": "web", "scripts": {"test": "vitest", "lint": "eslint .", "ship": "scp"}},
}
NO_CART = {"src/cart.py": None}
NO_LINT = {"package.json": {"name": "web", "scripts": {"test": "vitest"}}}
SKILL = "skills/release/SKILL.md"
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"


class Case(NamedTuple):
    text: str
    first: dict = {}  # noqa: RUF012  a commit before the text is written
    then: dict = {}  # noqa: RUF012  a commit after it
    name: str = "AGENTS.md"
    before: dict = {}  # noqa: RUF012  what the first commit has besides the project
    submodule: bool = False


GUIDE = "docs/guide.md"
SENT_TO_THE_GUIDE = {"AGENTS.md": "Read docs/guide.md first.\n"}
PATHS = {
    "needs-proof": Case("Orders are in `src/orders.py`.", SENT_TO_THE_GUIDE, name=GUIDE),
    "working-page": Case("Read `docs/guide.md`.", then={GUIDE: None}, name=".claude/commands/plan.md"),
    "abridged": Case("- `shop-api/orders.py`: orders", {"crates/shop-api/src/orders.py": ""}),
    "said-absent": Case("Read `src/cart.py` if it exists.", then=NO_CART),
    "record": Case("# Notes\n\n## Changelog\n\n- Split `src/cart.py`.", then=NO_CART),
    "any-project": Case("Read `docs/style.md`.", name=SKILL),
    "unreadable-folder": Case("Read `private/style.md`.", {"private/notes.md": ""}),
    "names-both": Case("`docs/guide.md` and `docs/Guide.md` are one file on macOS."),
    "wrong-case": Case("Read `docs/Guide.md`."),
    "still-found": Case("See `jobs/`.", {"jobs/a.py": BODY * 2}, {"jobs/a.py": None, "src/jobs/a.py": BODY * 2}),
    "run-time": Case(
        "State is in `src/state.json`.",
        {"src/state.json": "{}", "src/sync.py": "open('src/state.json')"},
        {"src/state.json": None},
    ),
    "outlived": Case("The old way is `src/cart.py`.", then=NO_CART),
    "own-name": Case("Read `shop/src/cart.py`."),
    "said-past": Case("`src/cart.py` was split up.", NO_CART),
    "outlived-short-form": Case("Carts are in `cart.py`.", then=NO_CART),
    "said-made": Case("The build writes `docs/api.md`."),
    "found-elsewhere": Case("See `pay/card_reader.py`."),
    "build-output": Case("See `src/dist/main.js`."),
    "once-there": Case("Carts are in `cart.py`.", NO_CART),
    "route": Case("See `/docs/search/`."),
    "said-elsewhere": Case("In the billing repo, see `docs/invoices.md`."),
    "submodule": Case("See `include/engine.h`.", submodule=True),
    "placeholder": Case("See `src/foo.py`."),
    "near-twin": Case("Cards, e.g. `src/pay/card-reader.py`."),
    "said-example": Case("Keep them small, e.g. `src/tax.py`."),
    "command": Case("```sh\npython manage.py migrate\n```"),
    "drawn": Case("```\n.\n|-- docs/\n|-- src/\n|-- helm/\n`-- jobs/\n```"),
    "pointed-to": Case("See `ARCHITECTURE.md`."),
    "real-folder": Case("Orders are in `src/orders.py`."),
    "described": Case("- `server/orders.py`: orders"),
    "listed": Case("- `cart.py`: carts\n- `guide.md`: help\n- `card_reader.py`: cards\n- `tax.py`: tax"),
    "empty-scope": Case("---\nglobs: server/**/*.ts\n---\nBe brief.", name=".cursor/rules/a.mdc"),
    "no-evidence": Case("Orders are in `server/orders.py`."),
}
LINKS = {
    "needs-proof": Case("[Plan](plan.md)", SENT_TO_THE_GUIDE, name=GUIDE),
    "any-project": Case("[Style](docs/style.md)", name=SKILL),
    "unreadable-folder": Case("[Style](private/style.md)", {"private/notes.md": ""}),
    "from-the-root": Case("[Guide](docs/guide.md)", name=".github/copilot-instructions.md"),
    "outlived": Case("For example, [carts](src/cart.py).", then=NO_CART),
    "build-output": Case("[Bundle](dist/main.js)"),
    "placeholder": Case("[Page](path/to/page.md)"),
    "said-optional": Case("Read [the plan](docs/plan.md) if it exists."),
    "dead-link": Case("[Plan](docs/plan.md)"),
}
ANCHORS = {
    "said-absent": Case("Read [the steps](docs/guide.md#steps) if present."),
    "said-example": Case("For example: [steps](docs/guide.md#steps)"),
    "other-file": Case("Contents of `docs/guide.md`:\n\n- [Guide](#guide)"),
    "lfs-pointer": Case("[Steps](docs/big.md#steps)", {"docs/big.md": LFS_POINTER}),
    "built-page": Case("[Steps](docs/api.md#steps)", {"docs/api.md": "# API\n\n::: shop.cart\n"}),
    "no-heading": Case("[Steps](docs/guide.md#steps)"),
}
SYNC = {"sync.py": 'parser.add_argument("--paths")\n'}
COMMANDS = {
    "needs-proof": Case("Run `npm run deploy`.", SENT_TO_THE_GUIDE, name=GUIDE),
    "still-in-use": Case(
        "Run `python sync.py --paths a`.", SYNC, {"sync.py": "import cli\n", "cli.py": SYNC["sync.py"]}
    ),
    "handed-on": Case("Run `python sync.py --paths a`.", SYNC, {"sync.py": "parser.parse_known_args()\n"}),
    "unknown-option": Case("Run `web --dry-run`."),
    "said-absent": Case("Never run `npm run lint`.", then=NO_LINT),
    "record": Case("# Notes\n\n## Changelog\n\n- Sped up `npm run lint`.", then=NO_LINT),
    "outlived": Case("For example, `npm run lint`.", then=NO_LINT),
    "any-project": Case("Run `npm run deploy`.", name=SKILL),
    "placeholder": Case("Run `npm run foo`."),
    "said-past": Case("We previously ran `npm run deploy`."),
    "said-elsewhere": Case("In the billing repo, run `npm run deploy`."),
    "said-example": Case("For example, `npm run deploy`."),
    "said-made": Case("We will ship with `npm run deploy`."),
    "submodule": Case("Run `npm run deploy`.", submodule=True),
    "ignored": Case("Run `python -m pay.settings`.", {".gitignore": "settings.py\n"}),
    "not-english": Case("F\u00fchre `npm run deploy` aus."),
    "undeclared": Case("Run `npm run deploy`."),
    "once-there": Case("Run `yarn ship`.", NO_LINT),
    "no-evidence": Case("Run `yarn deploy`."),
}
WORKFLOW = ".github/workflows/ci.yml"
SCRIPT, NO_SCRIPT = {"ci/test.sh": "pytest\n"}, {"ci/test.sh": None}


def step(command):
    return f"jobs:\n  test:\n    steps:\n      - run: {command}"


WIRED = {
    "unreadable-folder": Case(step("sh private/test.sh"), {"private/notes.md": ""}, name=WORKFLOW),
    "optional": Case(step("if test -x ci/test.sh; then make; fi"), SCRIPT, NO_SCRIPT, WORKFLOW),
    "made-by-a-step": Case(step("sh ci/test.sh"), SCRIPT, {**NO_SCRIPT, ".gitignore": "ci/\n"}, WORKFLOW),
    "outlived": Case(step("sh ci/test.sh"), SCRIPT, NO_SCRIPT, WORKFLOW),
    "agent-script": Case('{"hooks": {"Stop": [{"command": "sh .cursor/stop.sh"}]}}', name=".cursor/hooks.json"),
    "no-proof": Case(step("sh ci/test.sh"), name=WORKFLOW),
}
TOTAL, NO_TOTAL = {"src/sum.py": "def net_total(): ...\n"}, {"src/sum.py": "pass\n"}
SYMBOLS = {
    "said-absent": Case("Never use `net_total()`.", TOTAL, NO_TOTAL),
    "record": Case("- [x] Sped up `net_total()`.", TOTAL, NO_TOTAL),
    "told-as-gone": Case("We removed `net_total()` last spring.", TOTAL, NO_TOTAL),
    "provided": Case("Call `net_total()`.", TOTAL, {"src/sum.py": "from prices import *\n"}),
    "conventional": Case("Set `HTTPS_PROXY`.", {"src/sum.py": 'os.environ["HTTPS_PROXY"]\n'}, NO_TOTAL),
    "still-in-use": Case("Call `net_total()`.", TOTAL, {**NO_TOTAL, "vendor/sum.py": TOTAL["src/sum.py"]}),
    "submodule": Case("Call `net_total()`.", TOTAL, NO_TOTAL, submodule=True),
    "outlived": Case("Call `net_total()`.", TOTAL, NO_TOTAL),
    "said-past": Case("Old sums, such as `net_total()`, are slow.", TOTAL, NO_TOTAL),
    "in-passing": Case("Keep staleTime low.", {"src/a.js": "staleTime: 5,\n"}, {"src/a.js": ""}),
    "once-there": Case("Set `staleTime`.", {"src/a.js": "use({\n  staleTime: 5,\n})\n"}, {"src/a.js": ""}),
    "no-evidence": Case("Cancel with `AbortController`."),
}


def requiring(*lines):
    return {"requirements.txt": "".join(f"{line}\n" for line in lines)}


FLASK_2, FLASK_3 = requiring("flask==2.3.1"), requiring("flask==3.0.0")
DEPENDENCIES = {
    "needs-proof": Case("- Flask 2", {**SENT_TO_THE_GUIDE, **FLASK_3}, name=GUIDE),
    "said-absent": Case("Do not use Flask.", FLASK_2, requiring()),
    "record": Case("# Notes\n\n## Changelog\n\n- Took on Flask.", FLASK_2, requiring()),
    "said-past": Case("It was built on Flask.", FLASK_2, requiring()),
    "still-in-use": Case("It runs on Flask.", FLASK_2, {**requiring(), "app.py": "import flask\n"}),
    "since": Case("Views are async since Flask 2.", FLASK_2, FLASK_3),
    "patch": Case("It runs on Flask 2.3.1.", FLASK_2, requiring("flask==2.3.2")),
    "outlived": Case("It runs on Flask 2.", FLASK_2, FLASK_3),
    "once-there": Case("It runs on Flask.", requiring(), before=FLASK_2),
    "other-version": Case("It runs on Flask 2.", FLASK_3),
    "no-evidence": Case("Flask 404 pages are plain.", FLASK_3),
}
TABLES = {
    wired: ("refs.path", WIRED),
    symbols: ("refs.symbol", SYMBOLS),
    dependencies: ("refs.dependency", DEPENDENCIES),
    paths: ("refs.path", PATHS),
    links: ("refs.link", LINKS),
    anchors: ("refs.link", ANCHORS),
    commands: ("refs.command", COMMANDS),
}
REPORTED_AS = {
    "block": [("drift", "high")],
    "advise": [("drift", "medium")],
    "unverified": [("unverified", "high")],
    "pass": [],
}


def build(repo, case):
    repo.commit(PROJECT | case.before)
    if case.first:
        repo.commit(case.first)
    head = repo.commit({case.name: case.text + "\n"})
    if case.then:
        repo.commit(case.then)
    if case.submodule:
        (repo.path / "engine").mkdir()
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{head},engine")


@pytest.fixture(autouse=True)
def private_folders(monkeypatch):
    """Permissions would not stop a test that runs as root."""
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).endswith("/private") and access(path, mode))


@pytest.mark.parametrize(
    ("module", "rule"),
    [pytest.param(module, rule, id=f"{module.__name__}-{rule.name}") for module in TABLES for rule in module.RULES],
)
def test_each_rule_decides_something_that_no_other_would(repo, monkeypatch, module, rule):
    check, cases = TABLES[module]
    build(repo, cases[rule.name])
    report = repo.report("--select", check, "--verbose")
    assert [entry["rule"] for entry in report["findings"] + report.get("let_pass", [])] == [rule.name]
    assert brief(report["findings"], "level", "confidence") == REPORTED_AS[rule.verdict]
    if rule is not module.RULES[-1]:  # the last one decides all that is left
        monkeypatch.setattr(module, "RULES", [other for other in module.RULES if other is not rule])
        assert brief(repo.findings(check), "level", "confidence") != REPORTED_AS[rule.verdict]


def test_only_verbose_says_why_a_mention_was_let_pass(repo):
    build(repo, PATHS["said-example"])
    assert "let_pass" not in repo.report("--select", "refs.path")
    [entry] = repo.report("--select", "refs.path", "--verbose")["let_pass"]
    assert brief([entry], "path", "line", "subject", "overruled") == [("AGENTS.md", 1, "src/tax.py", "real-folder")]
    assert "the text gives it as an example" in repo.driftgate("audit", "--select", "refs.path", "--verbose").out


def test_the_manual_of_a_check_lists_its_rules(repo):
    manual = repo.driftgate("explain", "refs.command").out
    assert [rule.name for rule in commands.RULES if rule.name not in manual] == []
