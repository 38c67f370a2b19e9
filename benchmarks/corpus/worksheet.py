"""Prints a repository's instruction files for labeling, with a note on each name that is not there as written.

It uses none of driftgate's code and notes far too much, so that the labels do not inherit driftgate's blind spots.
"""

import argparse
import fnmatch
import posixpath
import re
import subprocess
from collections.abc import Iterator
from functools import cached_property

INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:(?:CLAUDE|CLAUDE\.local|AGENTS|AGENTS\.override|GEMINI|copilot-instructions)\.md|\.cursorrules"
    r"|\.(?:cursor/rules|claude/rules|github/instructions)/.*\.mdc?)$"
)
_NOT_OWN = re.compile(r"(?:^|/)(?:node_modules|vendor|skills|site-packages)/")
_MANIFESTS = ("package.json", "Makefile", "justfile", "Justfile", "Taskfile.yml", "tox.ini", "noxfile.py")
_NOT_NAMES = re.compile(r"\w+://\S+|(?<![/*])\*\*(?![/*])|\be\.g\.|\bi\.e\.|\b(?:Node|Next|Vue)\.js")
_NAME = re.compile(r"[\w.@*\[\]/\\-]*(?:[\w\]][/\\]|\.[A-Za-z])[\w.@*\[\]/\\-]*|\b(?:Docker|Make)file\b", re.ASCII)
_LINK = re.compile(r"\]\((?:mdc:)?([^)\s:]+)\)")
_TASK = re.compile(
    r"\b(?:npm run|npm(?= test| start)|(?:pnpm|yarn|bun)(?: run)?|make|just|task|tox -e|nox -s) ([\w:.-]+)"
)
_BRANCH = re.compile(r"(?:[\u251c\u2514]\u2500*|[|`+]--(?!-))\s*([\w.@\[\]()/-]+)")
_CODE_NAME = re.compile(
    r"[A-Za-z_]\w*(?:_|[a-z][A-Z])\w+|(?<=`)\w{3,}(?=[`(])|(?<=--)\w[\w-]+|(?<=`[/$])[\w-]+", re.ASCII
)
_REQUIREMENTS = re.compile(
    r"(?:package\.json|pyproject\.toml|requirements[\w-]*\.txt|Cargo\.toml|go\.mod|Gemfile|composer\.json|pubspec\.yaml"
    r"|mix\.exs|build\.gradle(?:\.kts)?|libs\.versions\.toml|\.\w+-version|\.nvmrc|\.tool-versions|mise\.toml)$"
)
_NOT_CODE = (":!*.md", ":!*.mdc", ":!*.cursorrules", ":!*lock*", ":!*.svg", ":!*.map", ":!*.min.js")
_MAX_LISTED = 400


class Snapshot:
    def __init__(self, clone: str, commit: str) -> None:
        self.clone, self.commit = clone, commit
        self.files = self.git("ls-tree", "-r", "--name-only", commit).splitlines()
        self.paths = _with_folders(self.files)

    @cached_property
    def deleted(self) -> dict[str, str]:
        """The commit in which each former file or folder last went."""
        deleted: dict[str, str] = {}
        log = self.git("log", "--no-renames", "--diff-filter=D", "--name-only", "--format=%x00%h", self.commit)
        for entry in log.split("\0")[1:]:
            short, *names = filter(None, entry.splitlines())
            deleted = dict.fromkeys(_with_folders(names) - self.paths, short) | deleted
        return deleted

    @cached_property
    def words(self) -> set[str]:
        """Those of every file that is not a document."""
        return _words(self.git("grep", "-I", "-h", "", self.commit, "--", *_NOT_CODE))

    def git(self, *arguments: str) -> str:
        command = ["git", "-C", self.clone, "-c", "core.quotePath=false", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False).stdout

    def text(self, path: str) -> str:
        return self.git("show", f"{self.commit}:{path}")


def _words(text: str) -> set[str]:
    return {*re.findall(r"\w+", text), *re.findall(r"\w[\w-]*", text)}


def _with_folders(files: list[str]) -> set[str]:
    return {"/".join(parts[:end]) for file in files for parts in [file.split("/")] for end in range(1, len(parts) + 1)}


def instruction_files(snapshot: Snapshot) -> list[str]:
    """With the files that they import."""
    files = [path for path in snapshot.files if INSTRUCTIONS.search(path) and not _NOT_OWN.search(path)]
    for path in files:
        for name in re.findall(r"(?<!\S)@(\S+\.md)", snapshot.text(path)):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if imported in snapshot.paths and imported not in files:
                files.append(imported)
    return files


def _note(snapshot: Snapshot, folder: str, written: str) -> str | None:
    name = re.sub(r"^(?:\.{0,2}/|@/?)+", "", written.replace("\\", "/")).rstrip("./")
    readings = (name, posixpath.normpath(posixpath.join(folder, written)))
    if not name or any(reading in snapshot.paths for reading in readings):
        return None
    if "*" in name:
        return None if fnmatch.filter(snapshot.paths, "*" + name.replace("**/", "*")) else f"{written}: matches nothing"
    ends = sorted(path for path in snapshot.paths if path.endswith("/" + name))
    if ends and not any(reading in snapshot.deleted for reading in readings):
        return None
    last = "/" + posixpath.basename(name)
    gone = [f"{path} went in {short}" for path, short in snapshot.deleted.items() if f"/{path}".endswith("/" + name)]
    alike = ends or sorted(path for path in snapshot.paths if f"/{path}".lower().endswith(last.lower()))
    return "; ".join([f"{written}: not there", *gone[:2], *(f"there is {path}" for path in alike[:2])])


def _annotated(snapshot: Snapshot, path: str, manifests: str) -> Iterator[str]:
    folder = posixpath.dirname(path)
    parents: list[tuple[int, str]] = []
    for number, line in enumerate(snapshot.text(path).split("\n"), 1):
        names = _NAME.findall(_NOT_NAMES.sub(" ", line))
        if branch := _BRANCH.search(line):
            parents = [*(pair for pair in parents if pair[0] < branch.start()), (branch.start(), branch[1].strip("/"))]
            names.append("/".join(name for _, name in parents))
        notes = [_note(snapshot, folder, name) for name in dict.fromkeys(names)]
        for target in _LINK.findall(line):
            file, _, anchor = target.partition("#")
            if file and posixpath.normpath(posixpath.join(folder, file)) not in snapshot.paths:
                notes.append(f"link {file}: not there from this file's folder")
            notes.append(anchor and f"check the anchor #{anchor}")
        notes += [f"task {name}: in no manifest" for name in _TASK.findall(line) if f" {name} " not in manifests]
        notes += [
            f"{name}: in no code" for name in dict.fromkeys(_CODE_NAME.findall(line)) if name not in snapshot.words
        ]
        if line.strip():
            yield f"{number}: {line.rstrip()}"
        if any(notes):
            yield "    !! " + " | ".join(filter(None, notes))


def worksheet(snapshot: Snapshot) -> Iterator[str]:
    yield f"# {len(snapshot.files)} files"
    if len(snapshot.files) <= _MAX_LISTED:
        for folder in sorted({posixpath.dirname(path) for path in snapshot.files}):
            yield f"{folder}/: " + " ".join(
                posixpath.basename(p) for p in snapshot.files if posixpath.dirname(p) == folder
            )
    else:
        yield " ".join(sorted(path for path in snapshot.paths if path.count("/") < 2)[:_MAX_LISTED])
    manifests = ""
    for path in (path for path in snapshot.files if not _NOT_OWN.search(path)):
        if path.endswith(".gitignore") and path.count("/") < 2:
            yield f"# {path}: " + " ".join(re.findall(r"(?m)^[^#\s].*", snapshot.text(path)))[:1500]
        elif posixpath.basename(path) in _MANIFESTS:
            text = snapshot.text(path)
            scripts = "".join(re.findall(r'"scripts"\s*:\s*\{(.*?)\n\s*\}', text, re.DOTALL))
            names = re.findall(r'(?m)^\s*"([^"]+)"\s*:', scripts) or re.findall(
                r"(?m)^ {0,2}([\w:.-]*\w)[^=\n]*:", text
            )
            manifests += (row := f"# {path} declares: {' '.join(names)} ")
            yield row
        if _REQUIREMENTS.match(posixpath.basename(path)) and path.count("/") < 3:
            yield f"# {path}: " + " ".join(re.sub(r'(?s)"scripts".*?\n\s*\}|"', "", snapshot.text(path)).split())[:2500]
    for path in instruction_files(snapshot):
        yield f"\n======== {path}"
        yield from _annotated(snapshot, path, manifests)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus.worksheet", description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("commit")
    arguments = parser.parse_args()
    print("\n".join(worksheet(Snapshot(arguments.clone, arguments.commit))))
