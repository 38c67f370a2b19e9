"""Version numbers. `packaging` is imported on first use, which few commits reach."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from packaging.version import Version


def parse_version(text: str) -> "Version | None":
    """As Python reads it, so 1.7 equals 1.7.0 and `2.0.0-rc.1` is `2.0.0rc1`."""
    from packaging.version import Version

    try:
        return Version(text)
    except ValueError:
        return None


def numbers_of(text: str) -> tuple[int, ...]:
    """(2, 0, 1) for `v2.0.1-nightly`, and none for what is no version."""
    version = parse_version(text.partition("-")[0].partition("+")[0])
    return version.release if version else ()


def compare_versions(left: str, right: str) -> int:
    """At the precision of the shorter one, so that 20 is the same as 20.11."""
    return next((a - b for a, b in zip(numbers_of(left), numbers_of(right), strict=False) if a != b), 0)
