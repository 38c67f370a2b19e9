import pytest

from tests.fix.trees import declare, fixed

URL = "https://github.com/acme/standards/blob/HEAD/tools/x.sh"


@pytest.fixture
def retiring(hub):
    hub.git("remote", "add", "origin", "https://github.com/acme/standards.git")
    gap = {"path": "tools/x.sh", "disposition": "retire", "reason": "hosted"}
    declare(hub, {"tools/x.sh": "x\n", "other.sh": "x\n", "spec/divergences.json": {"gaps": [gap]}})
    return "--hub", hub, "--select", "carried"


def test_only_a_retired_file_is_deleted_and_only_when_approved(repo, retiring):
    repo.commit({"tools/x.sh": "x\n", "other.sh": "x\n"})
    assert fixed(repo, *retiring) == {}
    assert fixed(repo, *retiring, "--approve", "carried.hub-only") == {"tools/x.sh": None}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[a](../tools/x.sh#L2 "../tools/x.sh")\n', f'[a]({URL}#L2 "../tools/x.sh")\n'),
        ("![a](/tools/x.sh)\n", f"![a]({URL}?raw=true)\n"),
        ("[a][r]\n\n[r]: ../tools/x.sh\n", f"[a][r]\n\n[r]: {URL}\n"),
        ("a\n\n[k]: b\n[r]: ../tools/x.sh\n[s]: ../tools/x.sh", "a\n\n[k]: b"),
    ],
)
def test_links_follow_to_the_hub(repo, retiring, text, expected):
    repo.commit({"tools/x.sh": "x\n", "docs/a.md": text})
    changes = fixed(repo, *retiring, "--approve", "carried.hub-only")
    assert changes == {"tools/x.sh": None, "docs/a.md": expected.encode()}


def test_what_needs_a_person_is_listed(repo, retiring):
    link = "[a](tools/x.sh)"
    files = {"Makefile": "a:\n\ttools/x.sh\n", "a.md": f"{link}\n\nRun `tools/x.sh`: {link}\n", "MEMORY.md": link}
    repo.commit({"tools/x.sh": "x\n", **files})
    listed = repo.driftgate("fix", *retiring, "--approve", "carried.hub-only").err.partition("need a person:\n")[2]
    assert sorted(line.split()[0] for line in listed.splitlines()[:-1]) == ["MEMORY.md:1:", "Makefile:2:", "a.md:3:"]


def test_a_link_to_an_extra_file_becomes_its_text(repo, hub):
    declare(hub, {"s/a": "a\n"}, trees=[{"source": "s", "target": "t", "include": ["**/*"], "prune": True}])
    repo.commit({"t/a": "a\n", "t/x": "x\n", "a.md": "[![a](t/x)](t/x) [one](t/x), [two][r]\n\n[r]: t/x\n"})
    changes = fixed(repo, "--hub", hub, "--select", "carried", "--approve", "carried.extra")
    assert changes == {"t/x": None, "a.md": b"[![a](t/x)](t/x) one, two\n\n"}


def test_the_config_gives_the_address_of_a_hub_that_is_read_from_a_folder(repo, hub, retiring):
    hub.git("remote", "remove", "origin")
    config = {"version": 1, "hub": "https://github.com/acme/standards"}
    repo.commit({"tools/x.sh": "x\n", "a.md": "[a](tools/x.sh)\n", ".driftgate.yml": config})
    assert fixed(repo, *retiring, "--approve", "carried.hub-only")["a.md"] == f"[a]({URL})\n".encode()
