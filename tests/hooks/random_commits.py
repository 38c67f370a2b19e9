"""A small project, and random edits of the kinds that people and agents make to one."""

import posixpath
import shutil

from tests.support import GitRepo

SUBMODULE = "vendor/lib"
FILES = {
    "AGENTS.md": """\
        # Shop

        ## Layout

        - The cart is in `src/cart.py`, and `net_total()` works out its price.
        - Read [the guide](docs/guide.md#testing), [the manual](manual/style.md) and [this](vendor/lib/README.md).

        ## Commands

        ```sh
        make test
        ```

        - Always use pnpm.
        """,
    "web/AGENTS.md": "# Web\n\n- Run `npm run build` in this folder.\n- The pages use React 18.\n",
    ".claude/rules/style.md": "# Style\n\n- Always indent with tabs.\n",
    ".agents/skills/ship/SKILL.md": "---\nname: ship\ndescription: Ships a release.\n---\n\nRun `scripts/ship.sh`.\n",
    "docs/guide.md": "# Guide\n\n## Testing\n\nThe rates are in `src/tax.py`.\n",
    "docs/style.md": "# Style\n\nBe brief.\n",
    "docs/extra.md": "# Extra\n\nSee [the old plan](plan.md).\n\n- Always use yarn.\n",
    "src/cart.py": "def net_total(lines):\n    return sum(lines)\n",
    "src/tax.py": "def tax_rate():\n    return 1\n",
    "scripts/ship.sh": "echo shipped\n",
    "Makefile": "test:\n\ttrue\nlint:\n\tfalse\n",
    "VERSION": "1.0.0\n",
    "package.json": {"name": "shop", "version": "1.0.0"},
    "web/package.json": {"scripts": {"build": "vite"}, "dependencies": {"react": "^18.2.0"}},
    ".github/workflows/ci.yml": "on: push\njobs:\n  ship:\n    steps:\n      - run: sh scripts/ship.sh\n",
    ".gitignore": "notes/\n",
    ".driftgate.yml": "versions: [{source: {file: VERSION}, mirrors: [{file: package.json, key: version}]}]\n",
}
# Each fragment is fine or faulty by what stands around it, and by the other files.
FRAGMENTS = """\
    - See `src/cart.py`, `src/Cart.py` or `src/Ledger.py`.
    - Read [the style](docs/style.md), and `docs/guide.md`.
    - Read [the plan](docs/plan.md).
    - Read [the notes](notes/today.md).
    - Read [a page](docs/style).
    - Read [the page][page].|| [page]: docs/page.md
    - Read [the manual](manual/guide.md#testing).
    - Read [up](#layout) or [down](#commands).
    - There is no `src/Cart.py`.
    - Run `make lint`.
    - Run `make vanish`.
    - Run `npm run build`.
    - Run `scripts/ship.sh`, or use `/ship`.
    - Call `tax_rate()` from `src/*.py`.
    - The scripts are `scripts/ship*`.
    - Always use yarn.
    - Always use pnpm.
    - Except in old packages.
    - Always indent with spaces.
    - Python: always indent with tabs.
    - Never mock the database.
    - Always mock the database.
    - Never mock the database anywhere in the whole repo.
    ## Examples
    ## Rules
    ### Don't
    ## Testing
    For example:
    cd web
    ```
    <!-- driftgate: ignore[refs] -->
    @docs/extra.md
    @docs/gone.md
    @AGENTS.md
    A hidden \u202e mark.
""".strip().split("\n    ")
NEW_FILES = {
    "docs/plan.md": "# Plan\n",
    "docs/page.md": "# Page\n",
    "src/ledger.py": "x = 1\n",
    "web/app.js": "export const one = 1\n",
    "yarn.lock": "",
    "pnpm-lock.yaml": "",
    ".editorconfig": "[*.py]\nindent_style = space\n[*.js]\nindent_style = tab\n",
    "GEMINI.md": "# Shop\n\n- Always use yarn.\n",
    "CLAUDE.md": "@AGENTS.md\n",
    "web/Makefile": "build:\n\ttrue\n",
    ".gitattributes": "docs/extra.md linguist-generated\n",
    "web/CLAUDE.md": "# Web\n\nSee [the cart](../src/cart.py).\n",
}
LINKS = {"CLAUDE.md": "AGENTS.md", "manual": "docs", "GEMINI.md": "docs/extra.md", "web/manual": "../docs"}
REWORDINGS = [
    ("net_total", "gross_total"),
    ("def tax_rate", "# def tax_rate"),
    ("lint:", "check:"),
    ("test:", "tests:"),
    ('"build"', '"bundle"'),
    ("^18.2.0", "^19.1.0"),
    ("1.0.0", "1.1.0"),
    ("## Testing", "## Tests"),
    ("notes/", "drafts/"),
    ("description:", "summary:"),
    ("return", "yield"),
]


def start(path, chance):
    repo = GitRepo(path).write(FILES).link("manual", "docs")
    if chance.random() < 0.5:
        repo.link("CLAUDE.md", "AGENTS.md")
    _submodule(repo, chance)
    for _ in range(chance.randrange(8)):
        _insert(repo, chance)
    repo.commit()
    return repo


def stage_change(repo, chance):
    for edit in chance.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=chance.choice([1, 1, 1, 2, 3])):
        edit(repo, chance)
    repo.stage()


def _files(repo, *endings):
    paths = (path for path in repo.path.rglob("*") if path.is_file() and not path.is_symlink())
    names = (path.relative_to(repo.path).as_posix() for path in paths)
    return sorted(name for name in names if name.endswith(endings or "") and not name.startswith((".git/", ".drift")))


def _page(repo, chance):
    pages = _files(repo, ".md")
    return chance.choice(pages + [page for page in pages if page == "AGENTS.md"] * len(pages))


def _insert(repo, chance):
    page = _page(repo, chance)
    lines = repo.read(page).split("\n")
    added = chance.choice(FRAGMENTS).replace("|| ", "\n\n") + "\n" * (chance.random() < 0.3)
    lines.insert(chance.randint(0, len(lines)), added)
    repo.write({page: "\n".join(lines).encode()})


def _drop_line(repo, chance):
    page = _page(repo, chance)
    lines = repo.read(page).split("\n")
    line = lines.pop(chance.randrange(len(lines)))
    repo.write({page: "\n".join(lines).encode()})
    return line


def _move_line(repo, chance):
    line, page = _drop_line(repo, chance), _page(repo, chance)
    repo.write({page: f"{repo.read(page)}\n{line}\n".encode()})


def _reword(repo, chance):
    old, new = chance.sample(chance.choice(REWORDINGS), 2)
    if holders := [name for name in _files(repo) if old in repo.read(name)]:
        for name in chance.sample(holders, chance.choice([1, 1, len(holders)])):
            repo.write({name: repo.read(name).replace(old, new).encode()})


def _add(repo, chance):
    name, content = chance.choice(sorted({**FILES, **NEW_FILES}.items()))
    if not (repo.path / name).is_symlink():
        repo.write({name: content})


def _remove(repo, chance):
    repo.write({chance.choice([name for name in _files(repo) if name != "AGENTS.md"]): None})


def _rename(repo, chance):
    old = chance.choice([name for name in _files(repo) if name != "AGENTS.md"])
    folder, name = posixpath.split(old)
    new = repo.path / chance.choice([posixpath.join(folder, "new_" + name), f"lib/{name}", f"web/{name}"])
    new.parent.mkdir(exist_ok=True)
    if not new.is_symlink():
        (repo.path / old).replace(new)


def _accept(repo, chance):
    """In a commit of its own, which no hook has seen."""
    repo.driftgate("baseline")
    repo.commit()


def _relink(repo, chance):
    name, target = chance.choice(sorted(LINKS.items()))
    was_a_link = (repo.path / name).is_symlink()
    (repo.path / name).unlink(missing_ok=True)
    if not was_a_link or chance.random() < 0.3:
        repo.link(name, "src" if was_a_link else target)


def _submodule(repo, chance):
    folder = repo.path / SUBMODULE
    if folder.exists():
        shutil.rmtree(folder)
    else:
        folder.mkdir(parents=True)
        commit = repo.git("hash-object", ".driftgate.yml")  # any id of the right length
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{SUBMODULE}")


_WEIGHTS = {
    _insert: 10,
    _drop_line: 6,
    _move_line: 2,
    _reword: 4,
    _add: 4,
    _remove: 2,
    _rename: 2,
    _relink: 2,
    _submodule: 1,
    _accept: 1,
}
