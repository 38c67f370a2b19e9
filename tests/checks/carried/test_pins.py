import pytest

A, B, C = "a" * 40, "b" * 40, "c" * 40
HOOKS = ".pre-commit-config.yaml"


def step(ref, inputs="old: 1", run="make"):
    return f"jobs:\n  a:\n    steps:\n      - uses: x/y@{ref}\n        with: {{{inputs}}}\n      - run: {run}\n"


def hooks(rev):
    return f"repos:\n  - repo: https://example.com/acme/lint\n    rev: {rev}\n    hooks: [{{id: lint}}]\n"


@pytest.mark.parametrize(
    ("theirs", "ours", "status", "mended"),
    [
        (f"{B} # v5.1.0", f"{C} # v6.0.0", "pass", None),
        (f"{B} # v5.1.0", "v5", "pass", None),
        (f"{B} # v5.10.0", f"{A} # v5.9.0", "fail", f"{B} # v5.10.0"),
        (f"{B} # v5.1.0", "v4", "fail", f"{B} # v5.1.0"),
        ("v5", "v4", "fail", "v5"),
        ("v5", f"{A} # v4", "fail", None),
        ("v5", A, "unverified", None),
    ],
)
@pytest.mark.parametrize("fidelity", ["verbatim", "merge"])
def test_a_pin_may_be_newer_and_never_older(member, fidelity, theirs, ours, status, mended):
    member.join("ci.yml", step(theirs), step(ours), lock=False, fidelity=fidelity, pins="follow")
    assert member.repo.status("carried.stale") == status
    assert member.fixed() == (mended and step(mended))


@pytest.mark.parametrize(("ours", "rest"), [("v4 # ours", " # ours"), (f"{A} # tag=v4 for now", " for now")])
def test_our_own_words_after_a_pin_stay(member, ours, rest):
    member.join("ci.yml", step(f"{B} # v5"), step(ours), lock=False, pins="follow")
    assert member.fixed() == step(f"{B} # v5{rest}")


@pytest.mark.parametrize("fidelity", ["presence", "subset", "merge", "verbatim"])
def test_the_hook_blocks_a_downgrade_and_a_bump_in_the_hub_is_seen(member, fidelity):
    member.join(HOOKS, hooks(f"{B}  # frozen: v2.0"), hooks(f"{B}  # frozen: v2.0"), fidelity=fidelity, pins="follow")
    assert member.hook(hooks("v1.9")).verdict == (1, [f"{HOOKS}:3 carried.stale"])
    assert member.hook(hooks("v2.1")).status == 0
    member.publish(hooks(f"{C}  # frozen: v3.0"))
    assert member.fixed() == hooks(f"{C}  # frozen: v3.0")


def test_a_commit_without_a_version_is_older_once_the_hub_has_left_it(member):
    member.join("ci.yml", step(A), step(A), fidelity="verbatim", pins="follow").publish(step(B))
    assert member.fixed() == step(B)


def test_a_subset_that_sets_a_rev_sets_its_comment(member):
    member.join(HOOKS, hooks(f"{A} # frozen: v1"), hooks(f"{A} # frozen: v1"), fidelity="subset")
    member.publish(hooks(f"{B} # frozen: v2"))
    assert member.fixed() == hooks(f"{B} # frozen: v2")


def test_a_branch_is_a_choice_and_no_version(member):
    def toolchains(*refs):
        return "steps:\n" + "".join(f"  - uses: x/rust@{ref}\n" for ref in refs)

    member.join("ci.yml", toolchains("nightly", "1.80"), toolchains("nightly", "1.70"), fidelity="merge", pins="follow")
    assert member.found() == []
    member.publish(toolchains("clippy", "nightly", "1.80"))
    assert member.fixed() == toolchains("clippy", "nightly", "1.70")


@pytest.mark.parametrize("fidelity", ["verbatim", "merge"])
@pytest.mark.parametrize(
    ("ours", "inputs", "expected"),
    [
        (f"{A} # v5", "new: 1", f"{B} # v6"),
        (C, "new: 1", f"{B} # v6"),
        (f"{C} # v7", "new: 1", f"{C} # v7"),
        (f"{A} # v5", "old: 1", f"{A} # v5"),
    ],
)
def test_new_inputs_come_with_the_version_that_takes_them(member, fidelity, ours, inputs, expected):
    member.join("ci.yml", step(f"{A} # v5"), step(ours), lock=False, fidelity=fidelity)
    member.publish(step(f"{B} # v6", inputs, "make all"))
    assert member.fixed() == step(expected, inputs, "make all")


@pytest.mark.parametrize("fidelity", ["verbatim", "merge"])
def test_a_pin_is_not_raised_without_its_inputs(member, fidelity):
    member.join("ci.yml", step("v5"), step("v5", "old: 2"), fidelity=fidelity, pins="follow")
    member.publish(step("v6", "new: 1"))
    assert member.fixed() is None
    assert member.fixed("--approve", "carried.modified") == (step("v6", "new: 1") if fidelity == "verbatim" else None)


@pytest.mark.parametrize("fidelity", ["verbatim", "merge", "subset"])
def test_new_inputs_wait_where_their_pin_would_loosen_ours(member, fidelity):
    member.join("ci.yml", step("v5"), step(f"{A} # v5"), fidelity=fidelity, pins="follow").publish(step("v6", "new: 1"))
    assert member.fixed() is None


def test_a_subset_brings_the_pin_with_the_inputs(member):
    member.join("ci.yml", step(f"{B} # v5.1"), step(f"{A} # v5.0"), fidelity="subset").publish(
        step(f"{C} # v6", "new: 1")
    )
    assert member.fixed() == step(f"{C} # v6", "old: 1, new: 1")


@pytest.mark.parametrize(("before", "after", "status"), [("v4", "v1", 1), ("v1", "v4", 0), ("v5.0", "v5.0rc1", 1)])
def test_a_pin_that_is_behind_may_still_only_rise(member, before, after, status):
    member.join(HOOKS, hooks("v5.0"), hooks(before), pins="follow")
    assert member.hook(hooks(after)).status == status
