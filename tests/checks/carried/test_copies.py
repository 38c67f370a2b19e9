import pytest

from tests.support import GitRepo, brief

PIN_A, PIN_B = "a" * 40, "b" * 40


def declare(hub, files, *baseline, trees=()):
    return hub.commit({**files, "spec/files.json": {"baseline": list(baseline), "trees": list(trees)}})


def verbatim(path, **more):
    return {"path": path, "fidelity": "verbatim", **more}


def section(name, **more):
    return {"path": "AGENTS.md", "sections": [{"name": name, "fidelity": "verbatim", **more}]}


@pytest.fixture(params=["hub", "lock"])
def carried(request, repo, hub):
    """The hub and the lock written from it must give the same findings."""

    def run(*keys):
        words = ["--hub", hub]
        if request.param == "lock":
            assert repo.driftgate("lock", "--hub", hub).status == 0
            words = []
        findings = repo.findings("carried.missing,carried.stale,carried.modified,carried.differs,carried.extra", *words)
        return brief(findings, *keys or ("check", "path", "subject"))

    return run


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        (b"second\n", []),
        (b"second\r\n", []),
        (b"\xef\xbb\xbfsecond\n", []),
        (b"first\n", [("carried.stale", "lint.toml", "")]),
        (b"first\r\n", [("carried.stale", "lint.toml", "")]),
        (b"mine\n", [("carried.modified", "lint.toml", "")]),
    ],
)
def test_a_verbatim_file(repo, hub, carried, copy, expected):
    declare(hub, {"lint.toml": "first\n"}, verbatim("lint.toml"))
    hub.commit({"lint.toml": "second\n"})
    repo.commit({"lint.toml": copy})
    assert carried() == expected


def test_levels_of_what_is_absent(repo, hub, carried):
    declare(
        hub,
        {"AGENTS.md": "## Style\nBe brief.\n"},
        {"path": "SECURITY.md"},
        {"path": "ci.yml", "fidelity": "interface"},
        {"path": "NOTES.md", "sections": ["One", "Two"]},
        section("Style"),
    )
    repo.commit({"AGENTS.md": "# Agents\n"})
    assert carried("path", "subject", "level") == [
        ("NOTES.md", "", "defect"),
        ("SECURITY.md", "", "defect"),
        ("AGENTS.md", "Style", "drift"),
        ("ci.yml", "", "drift"),
    ]


def test_a_revision_under_the_canonicals_earlier_name_is_stale(repo, hub, carried):
    body = "".join(f"rule {number}\n" for number in range(20))
    hub.commit({"old/lint.toml": body + "first\n"})
    hub.commit({"old/lint.toml": body + "second\n"})
    declare(hub, {"old/lint.toml": None, "new/lint.toml": body + "second\n"}, verbatim("x", reference="new/lint.toml"))
    repo.commit({"x": body + "first\n"})
    assert carried() == [("carried.stale", "x", "")]


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        ("# Mine\n\n## Style\nBe brief.\n```\n## Not a heading\n```\n### Detail\nnew\n\n\n## Own\nanything\n", []),
        ("Style\n-----\nBe brief.\n```\n## Not a heading\n```\n### Detail\nnew", []),
        ("\n## Style\nBe brief.\n```\n## Not a heading\n```\n### Detail\nold\n", [("carried.stale", 8, 2)]),
        ("## Style\nBe brief.\n```\n## Not a heading\n```\n### Detail\nmine\n", [("carried.modified", 7, 1)]),
        ("```\n## Style\n```\n", [("carried.missing", None, None)]),
    ],
)
def test_a_verbatim_section(repo, hub, carried, copy, expected):
    text = "# Hub\n\n## Style\nBe brief.\n```\n## Not a heading\n```\n### Detail\n{}\n\n## Other\nx\n"
    declare(hub, {"AGENTS.md": text.format("old")}, section("style"))
    hub.commit({"AGENTS.md": text.format("new")})
    repo.commit({"AGENTS.md": copy})
    found, has_text = carried("check", "line"), not (repo.path / ".driftgate.lock").exists()
    assert found == [(check, differing if has_text else heading) for check, differing, heading in expected]


@pytest.mark.parametrize(
    ("needs", "step", "expected"),
    [
        ("needs: [a, b]", f"uses: acme/tool@{PIN_B} # v2.0.1", []),
        ("needs:\n      - a\n      - b", f"uses: acme/tool@{PIN_B}", []),
        ("needs: a", f"uses: other/tool@{PIN_A}", [("carried.modified", "ci.yml", "gate")]),
        ("needs: a", "run: old", [("carried.stale", "ci.yml", "gate")]),
    ],
)
def test_a_verbatim_job_keeps_its_own_pins_and_needs(repo, hub, carried, needs, step, expected):
    text = "on: push\njobs:\n  gate:\n    {}\n    steps:\n      - {}\n\n  # about the next job\n  {}:\n    steps: []\n"
    entry = {"path": "ci.yml", "fidelity": "interface", "contract": {"verbatimJobs": ["gate"]}}
    declare(hub, {"ci.yml": text.format("needs: z", "run: old", "theirs")}, entry)
    hub.commit({"ci.yml": text.format("needs: z", f"uses: acme/tool@{PIN_A} # v1", "theirs")})
    repo.commit({"ci.yml": text.format(needs, step, "ours")})
    assert carried() == expected


def test_a_tree_is_compared_byte_for_byte(repo, hub, carried):
    tree = {"source": "skills", "target": ".agents", "include": ["**/*.md"], "prune": True}
    files = {f"skills/{name}.md": "one\n" for name in ("same", "old", "edited", "gone")}
    declare(hub, {**files, "skills/left-out.txt": "x"}, trees=[tree])
    hub.commit({"skills/old.md": "two\n"})
    copies = {"same.md": "one\n", "old.md": "one\n", "edited.md": b"one\r\n", "own.md": "x", "own.txt": "x"}
    repo.commit({f".agents/{name}": text for name, text in copies.items()})
    assert carried("check", "path") == [
        ("carried.missing", ".agents/gone.md"),
        ("carried.modified", ".agents/edited.md"),
        ("carried.stale", ".agents/old.md"),
        ("carried.extra", ".agents/own.md"),
    ]


def test_an_absent_tree_is_one_finding(repo, hub, carried):
    declare(hub, {"skills/a.md": "a", "skills/b.md": "b"}, trees=[{"source": "skills"}])
    repo.commit()
    assert carried() == [("carried.missing", "skills", "")]


def test_selectors_come_from_the_registry(repo, hub, carried):
    registry = {"defaults": {"workflowModel": "trunk"}, "repos": [{"name": "Shop", "types": ["python"]}]}
    words = {"a": "python", "b": ["go", "trunk"], "c": "go", "d": "release", "e": "*"}
    declare(hub, {"registry/repos.json": registry}, *({"path": path, "appliesTo": to} for path, to in words.items()))
    repo.commit()
    assert carried("path") == [("a",), ("b",), ("e",)]


def test_an_accepted_difference_is_a_note_with_its_reason(repo, hub, carried):
    ruling = {"path": "lint.toml", "repos": ["shop"], "disposition": "accepted", "reason": "older toolchain"}
    declare(hub, {"lint.toml": "x", "spec/divergences.json": {"dispositions": [ruling]}}, verbatim("lint.toml"))
    repo.commit({"lint.toml": "mine"})
    [(level, evidence)] = carried("level", "evidence")
    assert level == "note"
    assert "older toolchain" in evidence


def test_a_finding_names_the_real_file_behind_a_symlink(repo, hub, carried):
    declare(hub, {"CLAUDE.md": "x\n"}, verbatim("CLAUDE.md"))
    repo.link("CLAUDE.md", "AGENTS.md").commit({"AGENTS.md": "mine\n"})
    assert carried() == [("carried.modified", "AGENTS.md", "")]


def test_one_broken_file_does_not_stop_the_rest(repo, hub, carried):
    entry = {"path": "ci.yml", "contract": {"verbatimJobs": ["gate"]}}
    declare(hub, {"ci.yml": "jobs:\n  gate: {}\n"}, entry, {"path": "LICENSE"})
    repo.commit({"ci.yml": "jobs:\n  gate: [\n"})
    assert carried("path", "level") == [("LICENSE", "defect"), ("ci.yml", "unverified")]


def test_a_shallow_hub_says_that_it_cannot_tell_stale_from_modified(repo, hub, tmp_path):
    declare(hub, {"lint.toml": "first\n"}, verbatim("lint.toml"))
    hub.commit({"lint.toml": "second\n"})
    repo.commit({"lint.toml": "first\n"})
    report = repo.report("--select", "carried", "--hub", hub.clone(tmp_path / "shallow", "--depth", "1"))
    statuses = {check["id"]: check["status"] for check in report["checks"]}
    assert (statuses["carried.differs"], statuses["carried.stale"]) == ("fail", "unverified")
    assert "stale cannot be told from modified" in report["findings"][0]["evidence"]
    assert report["complete"] is False


def test_manifests_may_be_yaml_and_a_near_miss_of_a_key_is_warned_of(repo, hub):
    hub.commit({"spec/files.yml": "note: x\nbaseline:\n  - path: LICENSE\n    fidelty: verbatim\n"})
    run = repo.driftgate("audit", "--hub", hub, "--select", "carried")
    assert "LICENSE: defect carried.missing" in run.out
    assert "spec/files.yml:4: unknown key `baseline.fidelty` (did you mean fidelity?)" in run.err


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ('{"baseline": [\n{"path": "../x"}]}', "spec/files.json:2: `baseline.path`: ../x is not a path inside"),
        ('{"baseline": [', "spec/files.json:1: not valid JSON"),
        ('{"trees": [{"source": "gone"}]}', "declares the tree gone, which the hub lacks"),
    ],
)
def test_a_broken_hub_ends_the_run(repo, hub, manifest, cause):
    hub.commit({"spec/files.json": manifest})
    run = repo.driftgate("audit", "--hub", hub)
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_a_hub_is_read_from_a_url_at_a_ref(repo, hub):
    first = declare(hub, {}, {"path": "LICENSE"})
    declare(hub, {}, {"path": "NOTICE"})
    report = repo.report("--select", "carried", "--hub", hub.path.as_uri(), "--hub-ref", first)
    assert brief(report["findings"], "path") == [("LICENSE",)]
    assert report["stamp"]["hub_commit"] == first


def test_a_hub_that_cannot_be_cloned_ends_the_run(repo, tmp_path):
    run = repo.driftgate("audit", "--hub", (tmp_path / "nowhere").as_uri())
    assert run.status == 2
    assert "nowhere cannot be cloned" in run.err


def test_a_repository_can_be_its_own_hub(repo):
    entry = {**section("Style"), "path": "CLAUDE.md", "reference": "AGENTS.md"}
    declare(repo, {".driftgate.yml": "hub: .", "AGENTS.md": "## Style\nold\n", "CLAUDE.md": "## Style\nold\n"}, entry)
    repo.write({"AGENTS.md": "## Style\nnew\n"})
    assert brief(repo.findings("carried")) == [("carried.stale", "CLAUDE.md", 2, "Style")]


def test_without_a_hub_nothing_applies(repo):
    assert repo.status("carried.missing") == "n/a"


def test_a_repository_that_the_registry_lacks_is_told_so(hub, tmp_path):
    hub.commit({"registry/repos.json": {"repos": [{"name": "shop"}]}})
    other = GitRepo(tmp_path / "blog")
    assert brief(other.findings("registry.entry", "--hub", hub), "subject") == [("blog",)]
    other.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    assert other.findings("registry.entry", "--hub", hub) == []
    assert (
        "no repository named shops (did you mean shop?)" in other.driftgate("audit", "--hub", hub, "--repo=shops").err
    )


def test_each_further_edit_of_a_modified_copy_is_new(member):
    member.join("lint.toml", "a\nb\nc\n", "a\nb\nc\n", fidelity="verbatim")
    assert member.hook("a\nmine\nc\n").verdict == (1, ["lint.toml:2 carried.modified"])
    member.repo.commit()
    assert member.repo.stage({"other.txt": "x\n", ".gitignore": "x\n"}).hook("driftgate").status == 0
    run = member.hook("a\nmine\nc\nmore\n")
    assert (run.status, "to keep the difference" in run.out) == (1, True)
    assert member.repo.driftgate("audit", "--since", "HEAD").status == 1
    assert member.hook("a\nb\nc\n").status == 0


def test_a_comment_above_a_section_still_silences_it(member):
    own = "<!-- driftgate: ignore[carried.modified] -->\n## Style\nsame\nmine\n"
    member.join("AGENTS.md", "## Style\nsame\nhub\n", own, sections=section("Style")["sections"])
    assert member.found() == []
