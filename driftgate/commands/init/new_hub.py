"""Starts a hub: from what one good repository already does, or from what a family of them has in common."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from fnmatch import fnmatchcase

from driftgate.commands.init.family import Clone, common_owner, open_family, url_of
from driftgate.commands.init.inferring import SharedFile, common_paths, infer
from driftgate.commands.init.yaml_text import inline
from driftgate.core.config import Selection
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding
from driftgate.core.wording import listing
from driftgate.engine.audit import opened_audit
from driftgate.engine.hubs import open_hub
from driftgate.engine.policy import Options
from driftgate.fix.writer import write_changes
from driftgate.hub.divergences import LEDGER, UNDECIDED
from driftgate.hub.files import FILES
from driftgate.hub.manifests import MANIFEST_SUFFIXES
from driftgate.hub.units import label_of
from driftgate.repo.disk import FolderTree
from driftgate.repo.git import Git
from driftgate.repo.remote import is_url
from driftgate.repo.tree import EXECUTABLE, File
from driftgate.reports.lines import plural
from driftgate.reports.output import make_repository_folder

# Files that say nothing about one project, so that every member can hold the same copy.
_VERBATIM = (
    *(".editorconfig", ".gitattributes", ".markdownlint*", ".yamllint*", ".prettierrc*", ".shellcheckrc"),
    *("ruff.toml", ".ruff.toml", ".golangci.y*ml", "rustfmt.toml", ".rustfmt.toml", ".clang-format"),
    *("CODE_OF_CONDUCT.md", ".github/CODE_OF_CONDUCT.md"),
)
_PRESENT = (
    *("README*", "LICEN[CS]E*", "CONTRIBUTING.md", "SECURITY.md", "CHANGELOG.md", "AGENTS.md", "CLAUDE.md"),
    *(".gitignore", ".github/CODEOWNERS", ".github/CONTRIBUTING.md", ".github/SECURITY.md", ".github/dependabot.y*ml"),
)
_MANIFEST_HEAD = """\
# What every member carries. Each file must exist, and `fidelity` says what more is asked:
#   verbatim  It equals its `reference` here.
#   subset    It holds at least the keys or lines of its `reference`.
#   merge     It may be edited, and must take each change of its `reference`.
"""
_LEDGER_HEAD = """\
# What members lacked when the hub was started. Decide each entry: delete it, and fixes will add what is absent,
# or change it to `disposition: accepted` and give a `reason`.
"""
_README = """\
# Standards

This is a driftgate hub: what its member repositories have in common.

| Path | Holds |
|---|---|
| `spec/files.yml` | The files that each member carries |
| `templates/` | The hub's copy of each |
| `registry/repos.yml` | The members |

To add a member, list it in the registry, commit, and run `driftgate init --hub URL` in the member.
After you push a change, `driftgate fleet --converge` opens a pull request in each member that needs one.
"""

_Departures = dict[str | None, dict[str, list[Finding]]]  # by path, then by member


def is_started(folder: str) -> bool:
    """Whether the folder is a hub already. One that holds anything else is refused."""
    if any(os.path.isfile(os.path.join(folder, FILES + suffix)) for suffix in MANIFEST_SUFFIXES):
        return True
    if os.path.lexists(folder) and (not os.path.isdir(folder) or set(os.listdir(folder)) - {".git"}):
        raise DriftgateError(f"`--new-hub`: {folder} is not an empty folder")
    return False


def start_hub(folder: str, clone: Clone) -> None:
    tree = clone.tree
    shared = [
        SharedFile(path, "verbatim", File(tree.read(path), tree.entries[path].mode == EXECUTABLE))
        for path in _matching(tree.files, _VERBATIM)
    ]
    _write_hub(folder, [clone], shared, _matching(tree.files, _PRESENT), {})


def start_family_hub(folder: str, paths: Sequence[str]) -> list[str]:
    """Returns what to tell the user."""
    if is_started(folder):
        raise DriftgateError(f"`--new-hub`: {folder} is a hub already, and `--from` would replace its manifests")
    with ExitStack() as stack:
        clones = open_family(paths, stack)
        if around := next((c for c in clones if os.path.realpath(folder).startswith(os.path.join(c.root, ""))), None):
            raise DriftgateError(f"`--new-hub` takes a folder outside the members, and {folder} is in {around.name}")
        shared, variables = infer(clones)
        held = {file.path for file in shared}
        present = [path for path in _matching(common_paths(clones), _PRESENT) if path not in held]
        _write_hub(folder, clones, shared, present, variables)
        departures = _departures(folder, clones, stack)
    if absences := _absences(departures):
        _commit(
            folder,
            {f"{LEDGER}.yml": File((_LEDGER_HEAD + _listed("dispositions", absences)).encode())},
            "--amend",
            "--no-edit",
        )
    return [
        f"Started a hub in {folder}, with {plural(len(shared), 'shared file')} of {len(clones)} repositories.",
        "",
        *_described([*shared, *(SharedFile(path, "presence", File(b"")) for path in present)], departures),
        "",
        *(
            f"{c.name} has no `origin` on a server, so the registry names its folder on this machine."
            for c in clones
            if not is_url(c.origin)
        ),
        *[f"What a member lacks is listed in {LEDGER}.yml, and no fix adds it until you decide."] * bool(absences),
        "Next: read spec/files.yml and templates/, push the hub, and run `driftgate fleet --converge` in it.",
    ]


def _matching(paths: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    near = (path for path in paths if "/" not in path.removeprefix(".github/"))
    return [path for path in near if any(fnmatchcase(path, pattern) for pattern in patterns)]


def _write_hub(
    folder: str,
    clones: Sequence[Clone],
    shared: Sequence[SharedFile],
    present: Sequence[str],
    variables: Mapping[str, Mapping[str, str]],
) -> None:
    """It is committed, because a hub is read at its `HEAD`."""
    files, entries = {}, []
    taken = {place.casefold() for file in shared for place in (file.path, file.path.partition("/")[0])}
    for file in shared:
        # Without its dot, a template does not configure the hub's own tools.
        bare = file.path.removeprefix(".")
        reference = f"templates/{file.path if bare.partition('/')[0].casefold() in taken else bare}"
        files[reference] = file.file
        flags = {"template": file.template, "pins": "follow" * file.follows_pins}
        entry = {"path": file.path, "fidelity": file.fidelity, **flags, "reference": reference}
        entries.append({key: value for key, value in entry.items() if value})
    texts = {
        "spec/files.yml": _MANIFEST_HEAD + _listed("baseline", [*entries, *({"path": path} for path in present)]),
        "registry/repos.yml": _registry(clones, variables),
        "README.md": _README,
    }
    files |= {path: File(text.encode()) for path, text in texts.items()}
    _commit(folder, files, "--message", f"Start the hub from {listing([clone.name for clone in clones], 3)}")


def _commit(folder: str, files: Mapping[str, File], *options: str) -> None:
    make_repository_folder(folder)
    write_changes(folder, FolderTree(folder), files)
    git = Git(folder)
    git.run("init", "--quiet")
    git.run("add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=os.fsencode("\0".join(files)))
    author = () if git.ask("var", "GIT_AUTHOR_IDENT") else ("-c", "user.name=driftgate", "-c", "user.email=")
    git.run(*author, "commit", "--quiet", *options)


def _listed(key: str, entries: Sequence[Mapping[str, object]]) -> str:
    return "".join([f"{key}:\n" if entries else f"{key}: []\n", *(f"  - {inline(entry)}\n" for entry in entries)])


def _registry(clones: Sequence[Clone], variables: Mapping[str, Mapping[str, str]]) -> str:
    owner = common_owner(clones)
    entries = [
        {"name": c.name, "url": url_of(c, owner), "groundTruthBranch": c.branch, "vars": variables.get(c.name)}
        for c in clones
    ]
    stated = [{key: value for key, value in entry.items() if value} for entry in entries]
    return "# The members.\n" + f"owner: {inline(owner)}\n" * bool(owner) + _listed("repos", stated)


def _departures(folder: str, clones: Sequence[Clone], stack: ExitStack) -> _Departures:
    """They come from an audit, so they are what a sweep will say."""
    hub = open_hub(folder, os.getcwd(), None, stack)
    checks = Selection(["carried.missing", "carried.stale", "carried.modified"])
    found: _Departures = {}
    for clone in clones:
        with opened_audit(Options(clone.root, repo=clone.name, branch=clone.branch, selection=checks), hub) as audit:
            for finding in audit.report.findings:
                found.setdefault(finding.path, {}).setdefault(clone.name, []).append(finding)
    return found


def _absences(departures: _Departures) -> list[dict[str, object]]:
    lacking: dict[str, list[str]] = {}
    for path, members in departures.items():
        for name, findings in members.items():
            for finding in (finding for finding in findings if finding.check == "carried.missing" and finding.blocking):
                lacking.setdefault(label_of(path, finding.subject), []).append(name)
    return [{"path": label, "repos": lacking[label], "disposition": UNDECIDED} for label in sorted(lacking)]


def _described(files: Sequence[SharedFile], departures: _Departures) -> Iterator[str]:
    for file in files:
        edited = f"with edits in {listing(file.edited_in, 8)}" if file.edited_in else ""
        form = [file.fidelity, "template" * file.template, "pins follow" * file.follows_pins, edited]
        yield f"{file.path}: {', '.join(filter(None, form))}"
        for name, findings in departures.get(file.path, {}).items():
            first, *more = dict.fromkeys(finding.message for finding in findings)
            yield f"    {name}: {first}" + f" (and {len(more)} more)" * bool(more)
