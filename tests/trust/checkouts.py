"""One repository with an old fault of each kind, and the shapes in which people check it out."""

import shutil

from driftgate_hooks.main import main
from tests.support import GitRepo, call

CHECKS = "refs,imports,rules.conflict,versions,text.ascii,text.eol"
FILES = {
    ".driftgate.yml": """
        extend-select: [text.ascii, text.eol]
        versions:
          - source: {file: VERSION, pattern: '(\\S+)'}
            mirrors: [{file: app.json, key: version}, {file: old.json, key: version}]
    """,
    ".editorconfig": "[*]\nend_of_line = lf\n",
    "AGENTS.md": "Start at `src/app.py`, then `src/Keep.py`.\n\n# Rules\n\n- Always use pnpm\n- Indent with tabs\n",
    "CLAUDE.md": "@AGENTS.md\n\n@docs/style.md\n\n@docs/lost.md\n\n# Rules\n\n- Package manager: yarn\n",
    "docs/style.md": "Be brief.\n",
    "docs/caf\u00e9.md": "An old \u2014 dash.\n",
    "web/AGENTS.md": "See [the plan](plan.md).\n",
    "web/index.js": "start();\n",
    "src/app.py": "run()\n",
    "src/keep.py": "",
    "notes.md": "first\n",
    "VERSION": "1.10\n",
    "app.json": '{"version": "1.10"}\n',
    "old.json": '{"version": "0.9"}\n',
}
OLD_FAULTS = [
    ("imports.missing", "CLAUDE.md"),
    ("refs.link", "web/AGENTS.md"),
    ("refs.path", "AGENTS.md"),
    ("rules.conflict", "CLAUDE.md"),
    ("text.ascii", "docs/caf\u00e9.md"),
    ("versions.mismatch", "old.json"),
]
_ODD_SETTINGS = """
[color]
ui = always
[core]
quotepath = true
abbrev = 5
excludesFile = {folder}/excludes
[diff]
renames = copies
renameLimit = 1
noprefix = true
relative = true
external = false
[format]
pretty = oneline
[i18n]
logOutputEncoding = UTF-16
[log]
date = relative
decorate = full
follow = true
showRoot = false
showSignature = true
abbrevCommit = true
diffMerges = first-parent
[status]
showUntrackedFiles = no
"""


def with_old_faults(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.link("loop", "back").link("back", "loop").commit({**FILES, "src/gone.py": "leave()\n"})
    repo.commit({"src/gone.py": None})
    return repo


def by_hand(repo, *files):
    return call(main, "driftgate", *files, cwd=repo.path)


def odd_settings(folder, monkeypatch):
    (folder / "excludes").write_text("*.private\nCLAUDE.md\n")
    (folder / "gitconfig").write_text(_ODD_SETTINGS.format(folder=folder.as_posix()))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
    monkeypatch.setenv("GIT_ICASE_PATHSPECS", "1")
    monkeypatch.setenv("LC_ALL", "C")


def _cloned(*options, then=()):
    def make(source, path):
        clone = source.clone(path, *options)
        if then:
            clone.git(*then)
        return clone

    return make


def _made_by(*command):
    def make(source, path):
        source.git(*command, path)
        return GitRepo(path, init=False)

    return make


def _sha256(source, path):
    shutil.rmtree(source.path / ".git")
    source.git("init", "--quiet", "--template=", "--object-format=sha256", "--initial-branch=main")
    source.commit({"src/gone.py": "leave()\n"})
    source.commit({"src/gone.py": None})
    return source


SHAPES = {
    "clone": _cloned(),
    "detached": _cloned(then=("switch", "--detach")),
    "blobless": _cloned("--filter=blob:none"),
    "sparse": _cloned("--sparse"),
    "sparse index": _cloned(then=("sparse-checkout", "set", "--cone", "--sparse-index", "src")),
    "autocrlf": _cloned("--config=core.autocrlf=true"),
    "no symlinks": _cloned("--config=core.symlinks=false"),
    "alternates": _made_by("clone", "--quiet", "--shared", "."),
    "linked worktree": _made_by("worktree", "add", "--quiet"),
    "sha256": _sha256,
}
