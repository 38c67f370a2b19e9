import pytest

from tests.fix.trees import declare

ASKED = '[tool.ruff]\nline-length = 100\nselect = ["E", "F"]\n'
OWN = '[project]\nname = "shop"\n\n[tool.ruff]\nselect = ["F", "E", "B"]  # ours\nline-length = 100\n'


@pytest.fixture
def shop(member):
    return member.join("pyproject.toml", ASKED, OWN, fidelity="subset")


def test_more_keys_and_another_order_pass(shop):
    assert (shop.found(), shop.hook(OWN + "fix = true\n").status) == ([], 0)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (OWN.replace('"E", ', ""), "pyproject.toml:5 carried.missing"),
        (OWN.replace("100", "120"), "pyproject.toml:6 carried.modified"),
    ],
)
def test_the_hook_holds_it_from_the_lock(shop, text, verdict):
    assert shop.hook(text).verdict == (1, [verdict])


def test_a_commit_that_adds_some_of_what_is_lacking_is_not_blamed_for_the_rest(member):
    member.join("pyproject.toml", ASKED, "[project]\n", fidelity="subset")
    assert member.hook('[tool.ruff]\nselect = ["E"]\n').status == 0
    member.repo.commit()
    assert member.hook("[project]\n").verdict == (1, ["pyproject.toml:1 carried.missing"])


def test_a_value_that_the_hub_had_is_set_and_one_of_our_own_waits(shop):
    shop.publish(ASKED.replace("100", "110").replace('"F"', '"F", "UP"') + '[project]\nname = "theirs"\n')
    assert shop.found("check", "subject") == [
        ("carried.modified", "project.name"),
        ("carried.missing", "tool.ruff.select[UP]"),
        ("carried.stale", "tool.ruff.line-length"),
    ]
    expected = OWN.replace("100", "110").replace('"F", ', '"F", "UP", ')
    assert shop.fixed() == expected
    assert shop.fixed("--approve", "carried.modified") == expected.replace("shop", "theirs")


def test_several_values_are_approved_in_one_run(member):
    member.join("a.json", '{"a": 1, "b": 2, "c": 3}', '{"a": 0, "b": 0}', fidelity="subset")
    assert member.fixed("--approve", "carried.modified") == '{"a": 1, "b": 2, "c": 3}'


@pytest.mark.parametrize(("disposition", "level"), [("accepted", "note"), ("undecided", "drift")])
def test_a_ruling_on_one_line_lets_the_others_through(member, disposition, level):
    ruling = {"path": ".gitignore > dist/", "repos": ["shop"], "disposition": disposition}
    member.hub.write({"spec/divergences.json": {"dispositions": [ruling]}})
    member.join(".gitignore", "dist/\n.tox/\n", "ours\n", fidelity="subset")
    assert member.fixed() == "ours\n.tox/\n"
    assert member.found("level", "subject") == [(level, "dist/")]
    assert member.fixed("--approve", "carried.missing") == ("ours\ndist/\n.tox/\n" if level == "drift" else None)
    assert member.hub.findings("registry", "--hub", ".") == []


def test_a_file_may_have_to_hold_several_subsets(member):
    entries = [{"path": ".gitignore", "fidelity": "subset", "reference": name} for name in ("all", "python")]
    member.join(".gitignore", "", None, lock=False)
    declare(member.hub, {"all": "dist/\n", "python": ".tox/\n"}, {"path": ".gitignore"}, *entries)
    assert member.found() == [("carried.missing", None, "")]
    assert member.fixed() == "dist/\n.tox/\n"


@pytest.mark.parametrize("own", ["a: [", "a: 1\n---\nb: 2\n"])
def test_a_file_that_cannot_be_read_is_no_pass(member, own):
    member.join("a.yml", "a: 1\n", own, fidelity="subset")
    assert member.repo.status("carried.missing") == "unverified"


def test_a_broken_copy_in_the_hub_ends_the_run(member):
    member.join("a.toml", "a = 1\nb =\n", "a = 1\n", lock=False, fidelity="subset")
    run = member.repo.driftgate("audit")
    assert (run.status, "the hub's shared/file:2: not valid TOML" in run.err) == (2, True)


def test_diff_shows_the_edit_and_says_what_is_accepted(shop):
    assert shop.repo.driftgate("diff")[:2] == (0, "Shared files that are as the hub asks: 1 of 1.\n")
    shop.repo.write({"pyproject.toml": OWN.replace("100", "120")})
    run = shop.repo.driftgate("diff", "--offline", "pyproject.toml")
    assert (run.status, "\n-line-length = 120\n+line-length = 100\n" in run.out) == (1, True)
    shop.repo.driftgate("baseline")
    run = shop.repo.driftgate("diff")
    assert (run.status, run.out.startswith("pyproject.toml:6: accepted: ")) == (0, True)
    run = shop.repo.driftgate("diff", "pyprojet.toml")
    assert (run.status, "did you mean pyproject.toml" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("path", "old", "new", "own", "expected"),
    [
        ("a.json", '["warn", "a"]', '["error", "b"]', '["warn", "a", {}]', '["error", "b", {}]'),
        ("a.yml", "- run: a\n", "- run: b\n", "- run: ours\n- run: a\n", "- run: ours\n- run: b\n"),
        ("a.toml", 'r = ["a<4"]', 'r = ["a>=4", "b"]', 'r = ["c", "a<4"]', 'r = ["c", "a>=4", "b"]'),
        (".gitignore", "a\nbuild/\n", "a\n/build/\n", "build/\nours\na\n", "/build/\nours\na\n"),
        (".gitignore", "a\nb\n", "a\n", "a\nb\n", None),
        ("a.yml", "b: 1\n", 'b: "2"\n', "b: '1'\n", None),
    ],
)
def test_a_member_of_a_list_that_the_hub_replaces_is_replaced(member, path, old, new, own, expected):
    member.join(path, old, own, fidelity="subset").publish(new)
    member.lock()
    assert member.fixed("--offline") == expected


def test_subsets_that_disagree_are_the_hubs_mistake(repo, hub):
    entries = [{"path": "a.toml", "fidelity": "subset", "reference": name} for name in ("one", "two")]
    declare(hub, {"one": "x = 1\n", "two": "x = 2\n"}, *entries)
    run = repo.driftgate("audit", "--hub", hub)
    assert (run.status, "one and two disagree about `x` in a.toml" in run.err) == (2, True)
