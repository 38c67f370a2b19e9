"""The position that a rule or a setting takes on one topic, and when two positions exclude each other."""

from typing import Literal, NamedTuple

from driftgate.formats.version import compare_versions

Kind = Literal["pick", "ban", "minimum", "exact"]


class Stance(NamedTuple):
    topic: str
    kind: Kind
    values: tuple[str, ...]  # alternatives: any one of them satisfies a pick
    firm: bool = True  # every word around it was understood
    languages: frozenset[str] = frozenset()  # empty where none is named

    @property
    def wording(self) -> str:
        lead = {"ban": "not ", "minimum": "at least "}.get(self.kind, "")
        return lead + " or ".join(self.values)


def excludes(one: Stance, other: Stance) -> bool:
    """For two stances on one topic."""
    one, other = sorted((one, other), key=lambda stance: stance.kind)
    match one.kind, other.kind:
        case "pick", "pick":
            return set(one.values).isdisjoint(other.values)
        case "ban", "pick":
            return set(other.values) <= set(one.values)
        case "exact", "minimum":
            return all(compare_versions(version, other.values[0]) < 0 for version in one.values)
        case ("exact", "exact") | ("minimum", "minimum"):
            return all(compare_versions(left, right) for left in one.values for right in other.values)
    return False
