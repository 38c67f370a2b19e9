"""The first `.driftgate.yml`."""

from collections.abc import Iterator

from driftgate.checks.versions.parted import PLACEHOLDER, may_agree_by_chance
from driftgate.commands.init.yaml_text import inline
from driftgate.inputs import Repo
from driftgate.project.packages import VersionFile, members, package_folders
from driftgate.project.versions import agree, bare
from driftgate.repo.settings import FORMAT_VERSION

_MAX_GROUPS = 10  # the file stays short, and a commit that parts the others is still caught


def config_text(repo: Repo, hub: str | None, schema: str | None) -> str:
    lines = [f"# yaml-language-server: $schema={schema}"] if schema else []
    lines += ["# Every key is optional. `driftgate explain` lists the checks.", f"version: {FORMAT_VERSION}"]
    if hub:
        lines += [
            "",
            "# The standards repository. `driftgate lock` takes over its latest state.",
            f"hub: {inline(hub)}",
        ]
    if groups := list(_version_groups(repo))[:_MAX_GROUPS]:
        lines += ["", "# These files hold the same version today, and must go on doing so.", "versions:"]
    for source, *mirrors in groups:
        lines += [f"  - source: {_spot(source)}", "    mirrors:", *(f"      - {_spot(mirror)}" for mirror in mirrors)]
    lines += [
        "",
        "# House style is off until you ask for it:",
        "# extend-select: [text.ascii, text.spelling]",
        "# Paths to leave alone, in gitignore syntax:",
        "# exclude: [third_party/]",
    ]
    return "\n".join(lines) + "\n"


def _version_groups(repo: Repo) -> Iterator[list[VersionFile]]:
    """In each package, the likeliest source that other files agree with, and those files."""
    for folder in package_folders(repo):
        files, _ = members(repo, repo.tree, folder)
        for index, source in enumerate(files):
            if mirrors := [other for other in files[index + 1 :] if _bound(source, other)]:
                yield [source, *mirrors]
                break


def _bound(source: VersionFile, other: VersionFile) -> bool:
    version = source.value.text
    by_chance = bare(version) == PLACEHOLDER or may_agree_by_chance(version, source.name, other.name)
    return agree(source.value, other.value) and not by_chance


def _spot(member: VersionFile) -> str:
    return inline({key: value for key, value in member.spot._asdict().items() if value})
