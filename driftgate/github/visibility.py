"""Which repositories the readers of another may see."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from driftgate.formats.schema import FLAG, TEXT, record
from driftgate.github.client import ApiError, Client
from driftgate.github.live import repositories_of

_VISIBILITY = record(private=FLAG, visibility=TEXT)


def visible_from(client: Client, slug: str) -> Callable[[str | None], bool]:
    """A test of whether a repository, by its slug, is no more hidden than this one. In doubt, it is more hidden."""
    own = _visibility(client.get(f"/repos/{slug}", shape=_VISIBILITY)) or "public"

    @cache
    def visible_of(owner: str) -> set[str]:
        """The owner's list costs a request for every hundred repositories, and any token sees the public ones."""
        try:
            listed, _ = repositories_of(owner)
        except ApiError as error:
            if error.kind != "not-found":
                raise
            return set()
        return {each["full_name"].casefold() for each in listed if _visibility(each) in ("public", own)}

    def is_visible(other: str | None) -> bool:
        if own == "private":
            return True
        return other is not None and other.casefold() in visible_of(other.casefold().partition("/")[0])

    return is_visible


def _visibility(repository: Mapping[str, Any]) -> str | None:
    """An internal repository says that it is private too, though a whole enterprise reads it."""
    if repository.get("visibility") == "internal":
        return "internal"
    private = repository.get("private")
    return "private" if private is True else "public" if private is False else None
