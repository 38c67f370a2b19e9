"""What the memory files of neighboring projects say about each other, and about the libraries that they share."""

from collections.abc import Iterator, Mapping

from driftgate.checks.memory.checkout import recorded_claims
from driftgate.checks.memory.code import missing
from driftgate.checks.memory.model import Claim, Result, fresh, stale, unverifiable
from driftgate.checks.memory.version import project_versions, same_version
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Related
from driftgate.inputs import Repo


def between_projects(projects: Mapping[str, Repo]) -> Iterator[tuple[str, Result]]:
    """Each result, with the name of the project that makes the claim."""
    libraries: dict[str, dict[str, Claim]] = {}
    for name, repo in projects.items():
        for claim in recorded_claims(repo):
            if claim.kind == "library" and claim.about != name and (claim.sure or claim.about in projects):
                libraries.setdefault(claim.about, {}).setdefault(name, claim)
            elif claim.kind == "reference":
                neighbor, _, path = claim.value.removeprefix("../").partition("/")
                is_own = neighbor == name or (claim.value.startswith(neighbor) and repo.tree.resolve(neighbor))
                if neighbor in projects and path and not is_own:
                    other = projects[neighbor]
                    yield name, fresh(claim) if other.tree.resolve(path) else missing(other, claim, path)
    for library, claims in libraries.items():
        yield from _library(claims, projects.get(library))


def _library(claims: dict[str, Claim], home: Repo | None) -> Iterator[tuple[str, Result]]:
    """A project may pin an older version on purpose, so nothing here is proven."""
    try:
        current = project_versions(home)[:1] if home else []
    except Unreadable:
        current = []
    up_to_date = [name for name, claim in claims.items() if current and same_version(claim.value, current[0].text)]
    leader = (up_to_date or list(claims))[0]
    other = claims[leader]
    for name, claim in claims.items():
        if not same_version(claim.value, other.value):
            source = Related(f"{leader}/{other.place.path}", other.place.line, other.value)
            remedy = "bring the projects to one version, or correct the one that is wrong"
            yield name, Result(claim, "contradiction", other.value, remedy, "medium", source)
        elif current:
            yield name, fresh(claim) if name in up_to_date else stale(claim, current[0].text, proven=False)
        elif home:
            yield name, unverifiable(claim, "that project's version could not be read")
