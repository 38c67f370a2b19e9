"""A file that cannot be read is told what would help, which is not always a repair."""

import pytest

from driftgate.formats.node import MAX_DEPTH

COMMAND = {"AGENTS.md": "Run `npm run build`.\n"}


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("{", "repair the file"),
        ('{"a": ' + "[" * 2 * MAX_DEPTH + "]" * 2 * MAX_DEPTH + "}", "split or simplify the file"),
        ('{"name": "shop"}'.encode("utf-16-le"), "save the file as UTF-8 text"),
    ],
    ids=["broken", "too deep", "UTF-16"],
)
def test_the_remedy_fits_the_cause(repo, content, remedy):
    repo.commit({**COMMAND, "package.json": content})
    [finding] = [finding for finding in repo.findings("refs.command") if finding["path"] == "package.json"]
    assert finding["remedy"] == f"{remedy}, or list it under `exclude` in .driftgate.yml"
