import json

import pytest

from tests.fix.trees import declare

REGISTRY = "owner: acme\ndefaults: {vars: {team: core}}\nrepos: [{name: shop, vars: {package: acme_shop}}]\n"
TEMPLATE = "{{ repo.owner }}/{{repo.name}}: {{ repo.package }}, {{ repo.team }}\n${{ github.ref }} {{ other }}\n"
FILLED = "acme/shop: acme_shop, core\n${{ github.ref }} {{ other }}\n"


@pytest.fixture
def member(member):
    member.hub.write({"registry/repos.yml": REGISTRY})
    return member


@pytest.mark.parametrize("fidelity", ["verbatim", "merge", "subset"])
def test_only_the_repositorys_variables_are_replaced(member, fidelity):
    member.join("bug.md", TEMPLATE, None, fidelity=fidelity, template=True)
    assert member.fixed() == FILLED
    assert member.found() == []


def test_without_the_key_a_file_is_no_template(member):
    assert member.join("bug.md", TEMPLATE, TEMPLATE, fidelity="verbatim").found() == []


def test_an_earlier_revision_is_stale_and_the_hook_mends_it_from_the_lock(member):
    member.join("bug.md", TEMPLATE, FILLED, fidelity="verbatim", template=True).publish(TEMPLATE + "{{ repo.name }}\n")
    assert member.found() == [("carried.stale", 2, "")]
    assert member.fixed() == FILLED + "shop\n"
    member.repo.commit()
    assert member.hook(FILLED, "--fix").status == 1
    assert member.repo.read("bug.md") == FILLED + "shop\n"


def test_a_section_has_variables_too(member):
    sections = [{"name": "Build", "fidelity": "verbatim"}]
    member.join("AGENTS.md", "## Build\nmake {{ repo.name }}\n", "# Ours\n", template=True, sections=sections)
    assert member.fixed() == "# Ours\n\n## Build\nmake shop\n"


@pytest.mark.parametrize("name", ["pakage", "name | upper"])
def test_an_unknown_variable_names_its_file_and_line(member, name):
    member.join("bug.md", f"one\n{{{{ repo.{name} }}}}\n", "one\n", lock=False, fidelity="verbatim", template=True)
    run = member.repo.driftgate("audit")
    assert run.status == 2
    assert f"the hub's shared/file:2: shop has no variable `repo.{name}`" in run.err


@pytest.mark.parametrize(
    ("entry", "version"),
    [
        ({"fidelity": "verbatim"}, 1),
        ({"fidelity": "verbatim", "template": True}, 2),
        ({"fidelity": "merge"}, 2),
        ({"fidelity": "subset"}, 2),
        ({"pins": "follow"}, 2),
    ],
)
def test_only_a_lock_that_needs_it_has_the_later_format(member, entry, version):
    member.join("ci.yml", "a: 1\n", "a: 1\n", **entry)
    assert json.loads(member.repo.read(".driftgate.lock"))["version"] == version
    assert member.repo.findings("carried") == member.repo.findings("carried", "--offline") == []


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"path": "a.toml", "sections": [{"name": "tool.ruff", "fidelity": "verbatim"}]}, "a.toml is not Markdown"),
        ({"path": "a.md", "sections": [{"name": "A", "fidelity": "merge"}]}, "applies only to a whole file"),
        ({"path": "a.md", "sections": [{"name": "A", "template": True}]}, "`template` applies only to a whole file"),
        ({"path": "a.md", "pins": "follow"}, "`pins` applies only to a workflow"),
        ({"path": "a.md", "contract": {"requiredJobKeys": ["a"]}}, "`contract` applies only to a workflow"),
        ({"path": "a.md", "prune": True}, "`prune` applies only to a tree"),
        ({"source": "spec", "template": True}, "`template` applies only to an entry of `baseline`"),
    ],
)
def test_a_key_that_cannot_apply_is_an_error(repo, hub, entry, cause):
    declare(hub, {}, *[entry] * ("path" in entry), trees=[entry] * ("source" in entry))
    repo.commit()
    run = repo.driftgate("audit", "--hub", hub)
    assert (run.status, "the hub's spec/files.json:" in run.err, cause in run.err) == (2, True, True)


def test_plain_section_names_of_a_data_file_get_a_warning(repo, hub):
    declare(hub, {}, {"path": "tasks.json", "sections": ["build"]})
    repo.commit({"tasks.json": "{}"})
    run = repo.driftgate("audit", "--hub", hub)
    assert (run.status, "the `sections` of tasks.json are not checked" in run.err) == (0, True)


def test_edits_that_the_hub_has_not_committed_are_named(member):
    member.join("a.md", "a\n", "a\n", fidelity="verbatim")
    assert member.repo.driftgate("audit").err == ""
    member.hub.write({"shared/file": "b\n", "spec/divergences.yml": "gaps: []\n", "notes.txt": "mine\n"})
    assert "its changes to shared/file, spec/divergences.yml do not count yet" in member.repo.driftgate("audit").err
