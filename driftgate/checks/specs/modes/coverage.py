"""`coverage`: which code has a spec and which specs have code, by declared links and by name."""

import argparse
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.specs.modes import ModeReport, OpenProject, Remark, Section, unread_section
from driftgate.checks.specs.project import BEHAVIOR_FOLDERS, SUFFIX, Spec, measurable_project, read_project, resolve
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.globs import compile_glob
from driftgate.inputs import Repo
from driftgate.repo.authored import EXAMPLES, TEST_DATA, TESTS, in_folder

_CODE = regex(r"\.(?:py|[jt]sx?|[mc]js|vue|svelte|go|rs|java|kt|cs|rb|php|swift|c|cc|cpp|sh)$")
_OTHER_FOLDERS = TESTS, TEST_DATA, EXAMPLES, "specs?|e2e|docs?|migrations|build"
_OTHER_FILES = regex(r"(?:^|/)(?:\.|test_|conftest\.py$|setup\.py$|__init__\.py$)|[._](?:test|spec|config|d)\.\w+$")
_LINK_KEYS = ("specifies", "implements", "extracted_from")
_NAMED_SPEC = regex(r"\b(?:implements|satisfies|specified[- ]by|spec)\**:[ \t*`]*([\w./-]{1,300}\.spec\.md)", re.I)
_GENERIC_NAMES = ("index", "main", "mod", "lib")


class Coverage(NamedTuple):
    specs_of: dict[str, list[str]]  # for every code file; empty where it has no spec
    code_of: dict[str, list[str]]  # for every spec: the files, code or not, that are tied to it
    without_code: list[str]  # behavior specs
    unreadable: list[Unreadable]

    @property
    def unspecified(self) -> list[str]:
        return [path for path, specs in self.specs_of.items() if not specs]

    @property
    def unspecified_remarks(self) -> list[Remark]:
        return [Remark("no spec is tied to it", "WARN", path) for path in self.unspecified]


def coverage_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    project = measurable_project(opened.repo)
    covered = coverage(opened.repo)
    total = len(covered.specs_of)
    specified = total - len(covered.unspecified)
    without_spec = covered.unspecified_remarks
    without_code = [Remark("no file is tied to it", "WARN", path) for path in covered.without_code]
    sections = [
        Section("Code without specs", "WARN" if without_spec else "PASS" if total else "N/A", items=without_spec),
        Section("Behavior specs without code", "WARN" if without_code else "PASS", items=without_code),
        *unread_section((*project.unreadable, *covered.unreadable)),
    ]
    how = "list the file under `specifies:` in the spec, write `Implements: SPEC` in the file, or name both alike"
    return ModeReport(
        "Spec Coverage",
        f"{specified}/{total} code files specified" if total else "no code files",
        facts=[("To tie a file to a spec", how)] if without_spec or without_code else [],
        sections=sections,
        data={"specs_of": covered.specs_of, "unspecified": covered.unspecified, "without_code": covered.without_code},
    )


@memoized
def coverage(repo: Repo) -> Coverage:
    """Works in a project with no specs yet, too."""
    specs = read_project(repo).specs
    code = [p for p in repo.tree.files if _is_product_code(p) and repo.owns(p)]
    by_name: dict[str, list[str]] = {}
    for spec in specs.values():
        if spec.folder != "workspace":
            by_name.setdefault(_plain(spec.name), []).append(spec.path)
    links = {(path, spec.path) for spec in specs.values() for path in _declared(repo, spec)}
    unreadable = []
    for path in code:
        links.update((path, spec_path) for spec_path in by_name.get(_code_name(path), ()))
        try:
            links.update((path, spec_path) for spec_path in _named_in(repo, path, specs, by_name))
        except Unreadable as error:
            unreadable.append(error)
    specs_of: dict[str, list[str]] = {path: [] for path in code}
    code_of: dict[str, list[str]] = {path: [] for path in specs}
    for path, spec_path in sorted(links):
        specs_of.get(path, []).append(spec_path)
        code_of[spec_path].append(path)
    without_code = [path for path, spec in specs.items() if spec.folder in BEHAVIOR_FOLDERS and not code_of[path]]
    return Coverage(specs_of, code_of, without_code, unreadable)


def _is_product_code(path: str) -> bool:
    return bool(_CODE.search(path)) and not in_folder(path, *_OTHER_FOLDERS) and not _OTHER_FILES.search(path)


def _plain(name: str) -> str:
    """user-login, user_login and UserLogin are one name."""
    return re.sub(r"[-_.]", "", name).casefold()


def _code_name(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return _plain(posixpath.basename(folder) if name in _GENERIC_NAMES else name)


def _declared(repo: Repo, spec: Spec) -> Iterator[str]:
    for value in (value for key in _LINK_KEYS if key in spec.fields for value in spec.fields[key].values):
        target = value.text.partition(" (")[0].strip()
        if real := resolve(repo.tree, spec, target) if target else None:
            paths = [real] if real in repo.tree.entries else [path for path, _ in repo.tree.files_under(real)]
        else:
            paths = list(filter(compile_glob(target).fullmatch, repo.tree.files)) if "*" in target else []
        yield from (path for path in paths if path not in read_project(repo).specs)


def _named_in(repo: Repo, path: str, specs: dict[str, Spec], by_name: dict[str, list[str]]) -> Iterator[str]:
    """The specs that a file names, as in `# Implements: specs/features/export.spec.md`."""
    text = repo.tree.document(path).text if specs else ""
    for target in _NAMED_SPEC.findall(text) if SUFFIX in text else ():
        places = (target, f"specs/{target}", posixpath.join(posixpath.dirname(path), target))
        yield from (real for real in map(repo.tree.follow, places) if real is not None and real in specs)
        if "/" not in target:
            yield from by_name.get(_plain(target.removesuffix(SUFFIX)), ())
