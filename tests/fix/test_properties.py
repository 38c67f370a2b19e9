"""Seeded: the expected bytes are built beside the input, not by the code under test."""

import random

import pytest

from driftgate.core.finding import Edit, Place, found
from driftgate.fix.splices import combine
from driftgate.repo.disk import FolderTree
from tests.fix.trees import declare, fixed, sections

WORDS = [("the colour", "the color"), ("it\u2019s", "it's"), ("so \u2013 on", "so - on")]
WORDS += [(same, same) for same in ("caf\u00e9", "`colour \u2013`", "plain\ttext", "*bold*")]
FORMS = [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")]


def saved(chance, *versions):
    """Versions of equally many lines, in one random encoding and with the same random line ends."""
    mark, encoding = chance.choice(FORMS)
    kinds = chance.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    ends = [chance.choice(kinds) for _ in versions[0]]
    ends[-1] = chance.choice([ends[-1], ""])
    return [(mark + "".join(map(str.__add__, lines, ends))).encode(encoding) for lines in versions]


@pytest.mark.parametrize("seed", range(4))
def test_prose_fixes_touch_only_their_words(repo, seed):
    chance, files, expected = random.Random(seed), {}, {}
    for name in (f"{number}.md" for number in range(25)):
        lines = [chance.choices(WORDS, k=chance.randint(1, 5)) for _ in range(chance.randint(1, 8))]
        old, new = saved(chance, *([" ".join(pair[side] for pair in line) for line in lines] for side in (0, 1)))
        files[name] = old
        if new != old:
            expected[name] = new
    repo.commit(files)
    assert fixed(repo, "--select", "text.ascii,text.spelling") == expected


@pytest.mark.parametrize("seed", range(6))
def test_only_stale_sections_change(repo, hub, seed):
    def lines(states):
        return [line for name, state in states.items() for line in (f"## {name}", state, "kept", f"{state}.")]

    chance, names = random.Random(seed), list("ABCDEF")
    declare(hub, {"AGENTS.md": "\n".join(lines(dict.fromkeys(names, "old")))}, sections(*names))
    hub.commit({"AGENTS.md": "\n".join(lines(dict.fromkeys(names, "new")))})
    states = {name: chance.choice(["old", "new", "mine"]) for name in chance.sample([*names, "Own"], 7)} | {"A": "old"}
    after = {name: "new" if state == "old" and name != "Own" else state for name, state in states.items()}
    old, new = saved(chance, lines(states), lines(after))
    repo.commit({"AGENTS.md": old})
    assert fixed(repo, "--hub", hub, "--select", "carried") == {"AGENTS.md": new}


@pytest.mark.parametrize("seed", range(20))
def test_findings_may_delete_the_same_lines(repo, seed):
    chance = random.Random(seed)
    end = chance.choice(["\n", "\r\n"])
    last = chance.choice([end, ""])
    repo.write({"a": (end.join(map(str, range(1, 9))) + last).encode()})
    ranges = [sorted(chance.choices(range(2, 9), k=2)) for _ in range(3)]
    edits = [Edit("a", "delete", first, final, (), "") for first, final in ranges]
    findings = [found("rules.duplicate", Place("a"), "", "", remedy="", edits=[edit]) for edit in edits]
    kept = [str(line) for line in range(1, 9) if not any(first <= line <= final for first, final in ranges)]
    assert combine(FolderTree(str(repo)), findings).changes["a"].content == (end.join(kept) + last).encode()
