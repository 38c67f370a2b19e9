"""The labels of issues and pull requests."""

import re
from collections.abc import Iterator

from driftgate.checks.live import gh
from driftgate.checks.live.declarations import DECLARING_FILES, open_record
from driftgate.checks.live.resource import Part, Resource, audit
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.formats.schema import TEXT
from driftgate.inputs import Repo
from driftgate.repo.endpoints import LABELS
from driftgate.repo.live import Fields, LiveState, Unseen

_KEYS = ("color", "description")


def _normal(live: LiveState, fields: Fields) -> Fields:
    """The Settings app renames a label from `name` to `new_name`, and safe-settings from `oldname` to `name`."""
    label = {
        "name": fields.get("new_name", fields["name"]),
        **{key: fields[key].strip() for key in _KEYS if key in fields},
    }
    if "color" in label:
        label["color"] = label["color"].removeprefix("#").lower()
    if former := fields["name"] if "new_name" in fields else fields.get("oldname"):
        label["oldname"] = former
    return label


def _read(live: LiveState, name: str) -> Fields | Unseen | None:
    label = live.member(LABELS, name)
    if label is None or isinstance(label, Unseen):
        return label
    return {"color": label["color"].lower(), "description": label.get("description") or ""}


def _repair(live: LiveState, name: str, wanted: Fields, actual: Fields | None) -> list[str]:
    body = {key: wanted[key] for key in _KEYS if key in wanted}
    if not re.fullmatch("[0-9a-f]{6}", body.get("color", "000000")):
        return []
    if actual is not None:
        return [gh.send(live, "PATCH", gh.member_path(live, LABELS, name), body)]
    if "oldname" in wanted and _read(live, wanted["oldname"]):  # a new label would be on none of its issues
        return [gh.send(live, "PATCH", gh.member_path(live, LABELS, wanted["oldname"]), {"new_name": name, **body})]
    return [gh.send(live, "POST", gh.path(live, LABELS), {"name": name, **body})]


LABEL = Resource(
    "live.label",
    "label",
    "labels",
    open_record(("name",), name=TEXT, color=TEXT, description=TEXT, new_name=TEXT, oldname=TEXT),
    (Part(_KEYS, _read, _repair),),
    names=lambda live: live.by_name(LABELS),
    normal=_normal,
    former_name=lambda fields: fields.get("oldname"),
    remove=lambda live, name: gh.delete(live, gh.member_path(live, LABELS, name)),
)


@check(
    "live.label",
    level="drift",
    reads=DECLARING_FILES,
    needs=("hub", "live"),
    bad={".github/settings.yml": "labels:\n  - {name: bug, color: d73a4a}\n", "github:labels": "[]"},
    good={"github:labels": "- {name: bug, color: d73a4a}\n"},
)
def labels(repo: Repo) -> Iterator[Finding]:
    """A label on GitHub is missing, stray or differs from its declaration.

    Issue forms, release notes and bots find labels by name, and do nothing when one is gone.

    Applies: `.github/settings.yml` has `labels`, or the hub has a `repo-config/labels.json`.
    """
    return audit(repo, LABEL)
