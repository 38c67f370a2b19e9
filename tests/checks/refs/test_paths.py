"""Each kind of path reference, and each kind of false alarm, in a repository with no telling history."""

import pytest

from tests.support import brief

TEE, END = "\u251c\u2500\u2500", "\u2514\u2500\u2500"
PROJECT = {
    ".gitignore": "reports/\n*.secret\n",
    ".env.example": "",
    ".github/workflows/ci.yml": "",
    "README.md": "",
    "docs/guide.md": "",
    "docs/prompts/system_short.md": "",
    "scripts/build.sh": "",
    "src/shop/__init__.py": "",
    "src/shop/cart.py": "",
    "src/shop/pay/card_reader.py": "",
    "tests/test_cart.py": "",
    "web/package.json": "{}",
    "web/src/app/(store)/[id]/page.tsx": "",
    "web/src/main.ts": "",
}


def findings_for(repo, text, name="AGENTS.md"):
    repo.write({**PROJECT, name: text})
    return repo.findings("refs.path")


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Orders are in `src/shop/orders.py`.", "src/shop/orders.py"),
        ("Orders are in src/shop/orders.py.", "src/shop/orders.py"),
        ("See (**src/shop/orders.py**), then go on.", "src/shop/orders.py"),
        ("Orders are in `src/shop/orders.py:12`.", "src/shop/orders.py"),
        ("Orders are in `src\\shop\\orders.py`.", "src\\shop\\orders.py"),
        ("Never edit `src/shop/orders.py`.", "src/shop/orders.py"),
        ("| Part | Where |\n|---|---|\n| Orders | `src/shop/orders.py` |", "src/shop/orders.py"),
        ("<rules>\n- Read `docs/style.md` first\n</rules>", "docs/style.md"),
        ("CI is `.github/workflows/test.yml`.", ".github/workflows/test.yml"),
        ("### `web/`\n\nStart at `src/boot.ts`.", "src/boot.ts"),
        ("- `cart.py`: carts\n- `card_reader.py`: cards\n- `main.ts`: page\n- `tax.py`: tax", "tax.py"),
        ("Prompts are `docs/system_*.md`.", "docs/system_*.md"),
        ("Readers are `src/shop/pay/*_reader.ts`.", "src/shop/pay/*_reader.ts"),
        ("See `ARCHITECTURE.md` for the design.", "ARCHITECTURE.md"),
        ("Add a method in `src/shop/orders.py`.", "src/shop/orders.py"),
        ("Don't push here - use `docs/style.md`.", "docs/style.md"),
        ("- **docs/** prose\n- **tests/** tests\n- **web/** pages\n- **jobs/** cron", "jobs/"),
        ("```sh\n# Run a single test\npytest src/card_reader.py\n```", "src/card_reader.py"),
        ("It is generated from `docs/guide.yml`.", "docs/guide.yml"),
        ("- `src/shop`: code\n- `web/src`: pages\n- `src/jobs`: cron", "src/jobs"),
        ("```\nweb/\n|-- src/\n|-- package.json\n`-- docs/\n```", "docs/"),
        ("The form is `web/src/app/(store)/[id]/edit.tsx`.", "web/src/app/(store)/[id]/edit.tsx"),
        ("Payments are in `src/pay`.", "src/pay"),
        ("```\nsrc.shop/\n|-- cart.py\n|-- __init__.py\n|-- pay/\n`-- tax/\n```", "tax/"),
        ("```\n/src\n|-- /shop\n|   |-- cart.py\n|   |-- __init__.py\n|   `-- tax.py\n```", "tax.py"),
        ("- `src/shop/store.py`: the repository that drops old, deleted or temporary rows", "src/shop/store.py"),
        ("Prompts are in `docs/prompt/system_short.md`.", "docs/prompt/system_short.md"),
        ("Then update card-reader.py too.", "card-reader.py"),
        ("Deploy with `scripts/ship/all.sh`.", "scripts/ship/all.sh"),
        ("Helpers are in `src/shop/utils/text.py`.", "src/shop/utils/text.py"),
        ("Run `tools/deploy.sh` last.", "tools/deploy.sh"),
        ("```sh\n./scripts/release.sh --dry-run\n```", "./scripts/release.sh"),
        ("```\n$ DEBUG=1 uv run --with rich python manage.py migrate\n```", "manage.py"),
        ("```sh\ncd web && node server.js\n```", "server.js"),
        ("Check with `pytest -q tests/test_orders.py::test_total`.", "tests/test_orders.py"),
        ("Check with `go test ./src/shop/orders/...`.", "./src/shop/orders/"),
        (f"```\nshop/\n{TEE} docs/\n{TEE} tests/\n{END} jobs/\n    {END} a.py\n```", "jobs/"),
        ("```text\nsrc/\n  shop/\n    cart.py   # carts\n    tax.py    # tax\n```", "tax.py"),
        ("```\n.\n|-- docs/\n|   `-- faq.md\n`-- README.md\n```", "faq.md"),
    ],
)
def test_a_path_that_never_existed_is_advice(repo, text, subject):
    [finding] = findings_for(repo, text)
    assert (finding["subject"], finding["confidence"]) == (subject, "medium")
    assert text.split("\n")[finding["line"] - 1][finding["column"] - 1 :].startswith(subject)


@pytest.mark.parametrize(
    ("reference", "evidence"),
    [
        ("src/shop/pay/card-reader.py", "there is src/shop/pay/card_reader.py"),
        ("src/cart.py", "there is src/shop/cart.py"),
        ("scripts/guide.md", "the only file of that name is docs/guide.md"),
    ],
)
def test_evidence_for_what_never_existed(repo, reference, evidence):
    assert brief(findings_for(repo, f"Read `{reference}`."), "confidence", "evidence") == [("medium", evidence)]


def test_only_a_certain_repair_has_an_edit(repo):
    wrong_case, guess = findings_for(repo, "Read `./Docs/guide.md`.\n\nRead `src/cart.py`.")
    assert (wrong_case["edits"][0]["replacement"], guess["edits"]) == (["Read `./docs/guide.md`."], [])


def test_a_manual_s_page_is_not_the_agent_file_that_it_is_named_after(repo):
    repo.write({".driftgate.yml": "refs: {include: [docs/]}", "docs/memory.md": "", "docs/setup.md": ""})
    repo.write({"docs/guide.md": "Agents load `MEMORY.md`.\n\nRead `SETUP.md`."})
    repo.write({"web/CLAUDE.md": "Read `AGENTS.md`.", "web/agents.md": ""})
    assert brief(repo.findings("refs.path"), "path", "subject") == [
        ("docs/guide.md", "SETUP.md"),
        ("web/CLAUDE.md", "AGENTS.md"),
    ]


QUIET = {
    "exists": "`src/shop/cart.py`, `./docs/`, `/README.md`, `web/src/app/(store)/[id]/page.tsx`, `src/**/*.{py,pyi}`",
    "found from another folder": "`shop/pay/`, `src/main.ts` and `card_reader.py`",
    "module without its extension": "Import `src/shop/cart` and `web/src/main.js`.",
    "symbol after the path": "`src/shop/cart.py:total`, `src/shop/cart.py::Cart`, `src/shop/cart.py#L3`",
    "git-ignored": "`reports/latest.html` and `docs/api.secret`",
    "build output": "`web/dist/main.js`, `src/shop/generated/api.py`, `.venv/bin/activate`",
    "local copy of a model": "Keys are in `./.env`.",
    "placeholder": "`src/shop/<name>.py`, `src/shop/{kind}.py`, `docs/$TOPIC.md`, `tests/path/to/test.py`",
    "made-up name": "`src/shop/foo.py`, `src/shop/ctrl_myentity.py`, `docs/YYYY-MM-DD.md`, `bash script.sh`",
    "example": "Keep them small, e.g. `src/shop/tax.py`.",
    "example test": "```sh\n# Run a single test\npytest tests/test_login.py\n```",
    "branch": "Branch names start with `docs/` as in `docs/fix-typos`. Rebase on `origin/main` or `release/2.x`.",
    "package": "`@acme/ui/button.js`, `next/link`, `github.com/acme/shop/pkg/a.go`, Node.js/Yarn",
    "absolute or home": "`/etc/shop/config.yml`, `~/src/shop/a.py`, `/api/orders`, `C:\\src\\a.py`, `/review`",
    "pointed to on a machine": "It runs `/root/deploy/deploy.sh`. See `/Users/me/notes/PLAN.md`.",
    "outside": "`../billing/src/a.py`",
    "slash in prose": "Update docs/tests and src/config, and/or the CI/CD.",
    "naming convention": "Tests end in `.spec.ts` or `*.test.py`.",
    "negated": "There is no `src/shop/utils.py`. Do not add `docs/a.md`, `docs/b.md` or `docs/c.md`.",
    "under a prohibition": "**Don't:**\n\n- Use `./scripts/quick.sh`",
    "excused elsewhere in the file": "`docs/pr/` is temporary.\n\nRemove `docs/pr/` at the end.",
    "placeholder elsewhere in the file": "Parts are `src/shop/[Part]/`.\n\nDocs stay in `src/shop/Part/`.",
    "deliberate variant": "`README.md` and `readme.md` are both skipped.",
    "namespace": "Tests are in `Docs\\Prompts\\`.",
    "site route": "| URL | Source |\n|---|---|\n| `/readme/` | `/README.md` |",
    "import path": "| Import path | Source |\n|---|---|\n| `web/client` | `web/src/main.ts` |",
    "remark that wraps": f"```\nweb/\n{TEE} src/  # all of\n              pages/ (too)\n{END} package.json\n```",
    "message in a span": "Write `fix: tidy src/shop/orders.py`.",
    "one command for each language": "Start it with `node app.js`, `python app.py` or `cargo run`.",
    "folder for ignored files": "```\n.\n|-- docs/\n|-- web/\n|-- src/\n|-- tests/\n`-- keys/\n    `-- a.secret\n```",
    "machine's folder in a diagram": "```\ndocs/\nweb/\nsrc/\n/home/me/notes/\n```",
    "below a heading that says so": "# A\n\n## Example plan\n\n### Step 1\n\nEdit `web/src/boot.ts`.",
    "folder that may be empty": "Orders are in `src/shop/orders/`.",
    "no sign of this repository": "Orders are in `server/orders.py`. Editors read `.github/labels.yml`.",
    "conditional": "Read `docs/plan.md` if it exists.",
    "past": "`src/shop/legacy.py` was removed in 2.0.",
    "still to be made": "Create `docs/design.md`. The tool writes its summary to `docs/summary.md`.",
    "made by a command": "```sh\ngit clone URL demo\n./demo/run.sh\nls > docs/list.txt\ncat docs/list.txt\n```",
    "another repository": "In the billing repo, see `docs/invoices.md`. It lands in the user's `docs/notes.md`.",
    "inside a container": "`docker exec shop python src/shop/seed.py`",
    "unknown folder": "```sh\ncd $HOME/other && ./run.sh\n```",
    "code in another language": "```python\nopen('docs/notes.md')\n```",
    "comment, link text and struck out": "<!-- `docs/a.md` -->\n[`docs/b.md`](https://example.com) ~~`docs/c.md`~~",
    "router's folder in prose": "See (store)/[id]/page.tsx for the form (and [id]/page.tsx).",
    "compiled program": "Test binary: `src/shop/shop-check`.",
    "diagram of another project": "```\napp/\n|-- models/\n|-- views/\n`-- README.md\n```",
    "diagram of a subfolder": "```\nshop/\n|-- cart.py\n`-- pay/\n    `-- card_reader.py\n```",
    "below a generated folder": "```\n.\n|-- README.md\n|-- web/\n`-- docs/  # generated\n    `-- api.md\n```",
    "diagram's generated entry": "```\ndocs/\n|-- guide.md\n|-- prompts/\n`-- api.md  # generated\n```",
}


@pytest.mark.parametrize("text", QUIET.values(), ids=QUIET)
def test_quiet(repo, text):
    assert brief(findings_for(repo, text), "subject") == []


@pytest.mark.parametrize(
    "name",
    [
        "CLAUDE.md",
        "web/AGENTS.md",
        "GEMINI.md",
        ".cursorrules",
        ".cursor/rules/a.mdc",
        ".github/copilot-instructions.md",
        ".github/instructions/a.instructions.md",
        ".claude/rules/a.md",
        ".specify/memory/constitution.md",
        "MEMORY.md",
    ],
)
def test_each_kind_of_instruction_file_is_read(repo, name):
    assert brief(findings_for(repo, "Read `docs/style.md`.", name), "path") == [(name,)]


def test_other_documents_are_read_when_imported_or_configured(repo):
    dead = "Read `docs/style.md`."
    repo.write({**PROJECT, "README.md": dead, "docs/rules.md": dead, "tests/fixtures/AGENTS.md": dead})
    assert repo.status("refs.path") == "n/a"
    repo.write({"CLAUDE.md": "@docs/rules.md"})
    assert brief(repo.findings("refs.path"), "path") == [("docs/rules.md",)]
    repo.write({".driftgate.yml": "refs: {include: [README.md]}"})
    assert brief(repo.findings("refs.path"), "path") == [("README.md",), ("docs/rules.md",)]


def test_a_skill_answers_for_its_own_folder_and_not_for_the_project_that_uses_it(repo):
    repo.write({"skills/pdf/references/forms.md": ""})
    text = "Read `references/forms.md` and `references/tables.md`, then `docs/style.md`."
    assert brief(findings_for(repo, text, "skills/pdf/SKILL.md"), "subject") == [("references/tables.md",)]


def test_an_installed_skill_answers_for_a_path_among_live_ones(repo):
    name = ".claude/skills/orders/SKILL.md"
    assert brief(findings_for(repo, "Edit `src/shop/cart.py` and `src/shop/tax.py`.", name), "subject") == [
        ("src/shop/tax.py",)
    ]
    assert findings_for(repo, "Edit `src/shop/a.py`, `docs/b.md` and `tests/c.py`.", name) == []


def test_paths_resolve_from_the_files_folder_and_through_folder_symlinks(repo):
    repo.link("lib", "src/shop")
    text = "`src/main.ts`, `../docs/guide.md`, `lib/cart.py`, `lib/pay/*.py`, `lib/tax.py`"
    assert brief(findings_for(repo, text, "web/AGENTS.md"), "subject") == [("lib/tax.py",)]


@pytest.mark.parametrize(
    ("name", "frontmatter", "expected"),
    [
        (".claude/rules/a.md", 'paths:\n  - "src/api/**/*.py"\n  - docs/**', [("src/api/**/*.py", 3, "medium")]),
        (".cursor/rules/a.mdc", "globs: server/**/*.{ts,tsx}", [("server/**/*.{ts,tsx}", 2, "medium")]),
        (".cursor/rules/a.mdc", "globs: **/*.go, src/**, app/**", []),
        (".github/instructions/a.instructions.md", 'applyTo: "web/**/*.ts,*.md"', []),
    ],
)
def test_rule_scopes(repo, name, frontmatter, expected):
    findings = findings_for(repo, f"---\n{frontmatter}\n---\nBe brief.", name)
    assert brief(findings, "subject", "line", "confidence") == expected


def test_a_reference_in_the_hubs_own_text_does_not_block_a_member(repo, hub):
    shared = "## Shared\nRead `docs/Guide.md`.\n"
    entry = {"path": "AGENTS.md", "sections": [{"name": "Shared", "fidelity": "verbatim"}]}
    hub.commit({"AGENTS.md": shared, "spec/files.json": {"baseline": [entry]}})
    repo.write({**PROJECT, "AGENTS.md": shared + "## Own\nRead `docs/Guide.md`.\n"})
    assert brief(repo.findings("refs.path", "--hub", hub), "line", "confidence") == [(2, "medium"), (4, "high")]


def test_an_unreadable_file_is_one_finding_and_the_rest_are_checked(repo):
    repo.write({"CLAUDE.md": b"\xff\xfe\x00"})
    assert brief(findings_for(repo, "Read `docs/style.md`."), "path", "level") == [
        ("AGENTS.md", "drift"),
        ("CLAUDE.md", "unverified"),
    ]


@pytest.mark.parametrize(
    ("text", "subject", "evidence"),
    [
        ("Linters are set in `.lint.yml`.", ".lint.yml", "there is .lint.yaml"),
        ("Copy `.env.sample` to `.env`.", ".env.sample", "the root folder has no .env.sample"),
        ("**Always** read `./INDEX.md` first.", "./INDEX.md", "the root folder has no INDEX.md"),
        ("Release builds run `scripts/sync.sh` last.", "scripts/sync.sh", "scripts has no sync.sh"),
        ("```sh\ncd src/shop\npython card_reader.py\n```", "card_reader.py", "src/shop has no card_reader.py"),
        ("See `pay/main.ts`.", "pay/main.ts", "the root folder has no pay/main.ts"),
    ],
)
def test_advice_gives_its_evidence(repo, text, subject, evidence):
    findings = findings_for(repo.write({".lint.yaml": ""}), text)
    assert brief(findings, "subject", "confidence", "evidence") == [(subject, "medium", evidence)]


def test_a_source_file_named_in_capitals_is_a_blank(repo):
    assert findings_for(repo, "Each kind has its `src/shop/PAYMENT_KIND.py`.") == []


@pytest.mark.parametrize(
    ("lead", "name", "dead"),
    [
        ("In `lib/core/`:", "main.ts", ["main.ts"]),  # its namesake is in web/
        ("In `lib/core/`:", "deep.ts", []),
        ("Key files:", "main.ts", []),
    ],
)
def test_a_listed_name_is_looked_for_in_the_folder_of_its_list(repo, lead, name, dead):
    repo.write({"lib/core/a.ts": "", "lib/core/b.ts": "", "lib/core/more/deep.ts": ""})
    findings = findings_for(repo, f"{lead}\n\n- `a.ts`: one\n- `b.ts`: two\n- `{name}`: three\n")
    assert brief(findings, "subject", "confidence") == [(subject, "medium") for subject in dead]


def test_a_file_in_a_rule_folder_is_read_whatever_its_name(repo):
    findings = findings_for(repo, "Orders are in `src/shop/orders.py`.", ".github/instructions/backend.md")
    assert brief(findings, "subject") == [("src/shop/orders.py",)]


def test_an_import_in_a_code_span_is_no_script(repo):
    assert findings_for(repo, "Load it lazily: `lazy(() => import('./Chart.vue'))`") == []
