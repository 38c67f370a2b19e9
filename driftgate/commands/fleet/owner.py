"""The registry against the repositories that its owner really has."""

from collections.abc import Iterator, Mapping
from typing import Any

from driftgate.commands.fleet.roster import Listed
from driftgate.core.errors import DriftgateError

NOT_ASKED = {"status": "off", "reason": "comparing the registry with GitHub needs `--live`", "problems": []}


def compare_with_github(owner: str | None, listed: list[Listed]) -> dict[str, Any]:
    from driftgate.github.live import repositories_of

    if not owner:
        return {"status": "n/a", "reason": "the registry names no `owner`", "problems": []}
    try:
        repositories, blind_spot = repositories_of(owner)
    except DriftgateError as error:
        return {"status": "unverified", "reason": str(error), "problems": []}
    problems = sorted(_problems(repositories, listed), key=lambda problem: problem["name"].casefold())
    status = "fail" if problems else "unverified" if blind_spot else "pass"
    return {"status": status, "reason": blind_spot, "problems": problems}


def _problems(repositories: list[Mapping[str, Any]], listed: list[Listed]) -> Iterator[dict[str, str]]:
    statuses = {(member.slug or "").casefold(): member.status for member in listed}
    for repository in repositories:
        status, archived = statuses.get(repository["full_name"].casefold()), repository.get("archived")
        name = repository["name"]
        if status is None and not repository.get("fork"):
            remedy = f"add it with the status {'archived' if archived else 'backlog, or excluded with a reason'}"
            yield {"name": name, "message": "the registry lacks this repository", "remedy": remedy}
        elif status == "archived" and not archived:
            message = "the registry says archived, and on GitHub it is not"
            yield {"name": name, "message": message, "remedy": "archive it, or correct its status"}
        elif status not in (None, "archived", "excluded") and archived:
            message = f"it is archived on GitHub, and the registry says {status}"
            yield {"name": name, "message": message, "remedy": "set its status to archived"}
