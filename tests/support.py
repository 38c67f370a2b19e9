"""Real git repositories to test against."""

import contextlib
import io
import json
import os
import re
import shlex
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

from driftgate import __version__
from driftgate.cli.main import main as cli_main
from tests.git_files import loose_ref

ROOT = Path(__file__).parent.parent
_NEW_GIT_FOLDERS = {}


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def verdict(self):
        """A hook's exit status, and `path:line check` for each finding that it printed."""
        return self.status, [" ".join(found) for found in re.findall(r"(?m)^(\S.*?:\d+): (\S+)", self.out)]

    @property
    def offered(self):
        """The arguments of the `driftgate fix` command that the last line names, or None."""
        named = re.search(r"can be fixed\D.*?driftgate (fix.*)\)", (self.out + self.err).splitlines()[-1])
        return named and shlex.split(named[1])

    @property
    def transcript(self):
        """For a snapshot: in ASCII, and without what a new release or a new check would change."""
        text = re.sub(r"\d+ off\b", "N off", self.out + self.err).replace(
            f"driftgate {__version__}", "driftgate VERSION"
        )
        return f"{text}[exit status {self.status}]".encode("ascii", "backslashreplace").decode()


class Terminal(io.StringIO):
    def isatty(self):
        return True


def call(main, *words, cwd):
    """Runs an entry point in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(cwd), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
    return Run(status, out.getvalue(), err.getvalue())


class GitRepo:
    def __init__(self, path, *, init=True):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        if init:
            self._init()

    def _init(self):
        """`git init` runs once for each environment. After that, what it wrote is copied."""
        folder = self.path / ".git"
        settings = frozenset((name, os.environ[name]) for name in os.environ if name.startswith("GIT_"))
        is_plain = ("GIT_CONFIG_GLOBAL", os.devnull) in settings and not os.listdir(self.path)
        if is_plain and settings in _NEW_GIT_FOLDERS:
            folder.mkdir()
            for name, content in _NEW_GIT_FOLDERS[settings].items():
                if content is None:
                    (folder / name).mkdir()
                else:
                    (folder / name).write_bytes(content)
            return
        self.git("init", "--quiet", "--template=", "--initial-branch=main")
        if is_plain:
            _NEW_GIT_FOLDERS[settings] = {
                path.relative_to(folder): path.read_bytes() if path.is_file() else None
                for path in sorted(folder.rglob("*"))
            }

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def git(self, *words):
        bare = ["--git-dir=."] if (self.path / "objects").is_dir() and not (self.path / ".git").exists() else []
        # Each commit and fetch would start a second process, to find that there is nothing to tidy.
        command = ["git", *bare, "-c", "maintenance.auto=false", *map(str, words)]
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are kept, a dict or list becomes JSON, and None deletes."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                text = textwrap.dedent(content) if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
                path.write_bytes(text.encode())
        return self

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def link(self, name, target):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).symlink_to(target)
        return self

    def stage(self, files=None):
        self.write(files or {}).git("add", "--all")
        return self

    def commit(self, files=None, message="change"):
        self.stage(files).git("commit", "--quiet", "--allow-empty", "--no-verify", "-m", message)
        return loose_ref(self.path / ".git", "HEAD") or self.git("rev-parse", "HEAD")

    def clone(self, path, *options):
        self.git("clone", "--quiet", *options, self.path.as_uri(), path)
        return GitRepo(path, init=False)

    def driftgate(self, *words):
        return call(cli_main, *words, cwd=self.path)

    def report(self, *words):
        run = self.driftgate("audit", "--format", "json", "--fail-on", "never", *words)
        assert run.status == 0, run.err
        return json.loads(run.out)

    def findings(self, select, *words):
        return self.report("--select", select, *words)["findings"]

    def status(self, check, *words):
        return next(c["status"] for c in self.report("--select", check, *words)["checks"] if c["id"] == check)

    def hook(self, hook_id, *files):
        """Runs a hook as pre-commit would on a commit: with the staged files, unless others are given."""
        from driftgate_hooks.main import main as hook_main

        staged = self.git("diff", "--cached", "--name-only", "-z", "--diff-filter=d").split("\0")[:-1]
        return call(hook_main, hook_id, *(files or staged), cwd=self.path)


def brief(findings, *keys):
    """Findings as tuples, for comparing whole lists."""
    return [tuple(finding[key] for key in keys or ("check", "path", "line", "subject")) for finding in findings]
