import pytest

from tests.fake_github.live import add_ruleset
from tests.support import brief

CHECK = "workflows.required-check"
CI = ".github/workflows/ci.yml"
TASK = "on: {workflow_call: {inputs: {os: {type: string}}}}\njobs:\n  unit:\n    name: Unit ${{ inputs.os }}\n"
MATRIX = (
    "strategy: {matrix: {os: [linux, mac], py: [3.10, '3.12'], exclude: [{os: mac, py: 3.10}], include: [{os: win}]}}"
)
CALL = "uses: ./.github/workflows/task.yml, with: {os: linux}"


def ruleset(context, app=15368, branch="refs/heads/main", **fields):
    checks = [{"context": context, "integration_id": app}]
    rule = {"type": "required_status_checks", "parameters": {"required_status_checks": checks}}
    return {"name": "main", "conditions": {"ref_name": {"include": [branch]}}, "rules": [rule], **fields}


@pytest.fixture
def judge(repo, hub):
    def run(on, job, context, **options):
        files = {CI: f"on: {on}\njobs:\n  test: {{{job}}}\n", ".github/workflows/task.yml": TASK}
        repo.commit({**files, "README.md": "# Shop\n"})
        hub.commit({"repo-config/main.json": ruleset(context, **options)})
        return repo.findings(CHECK, "--hub", hub)

    return run


@pytest.mark.parametrize(
    ("on", "job", "context"),
    [
        ("pull_request", "if: false", "test"),
        ("[push]", "name: Tests", "Tests"),
        ("{push: {branches: ['**']}}", "", "test"),
        ("pull_request", MATRIX, "test (linux, 3.1)"),
        ("pull_request", MATRIX, "test (win)"),
        ("pull_request", "name: 'On ${{ matrix.os }}', " + MATRIX, "On mac"),
        ("pull_request", CALL, "test / Unit linux"),
    ],
)
def test_reported(judge, on, job, context):
    assert judge(on, job, context) == []


@pytest.mark.parametrize(
    ("on", "job", "context", "line", "ending"),
    [
        ("pull_request", "name: Tests", "test", 3, 'the job test reports as "Tests"'),
        ("pull_request", MATRIX, "test", 3, 'reports as "test (linux, 3.1)"'),
        ("pull_request", MATRIX, "test (mac, 3.1)", None, "(did you mean test (mac, 3.12)?)"),
        ("pull_request", CALL, "test", 3, 'reports as "test / Unit linux"'),
        ("pull_request", "if: github.event_name == 'push', " + MATRIX, "test (win)", 3, "or called jobs"),
        ("{pull_request: {branches: [dev]}}", "", "test", 1, "the branch filter leaves out main"),
        ("{pull_request: {types: [opened]}}", "", "test", 1, "so a new commit gets no check"),
        ("{pull_request: {paths: [src/**]}}", "", "test", 1, "so the check stays pending"),
        ("{push: {branches: [main]}}", "", "test", 1, "a push to main, not on pull requests"),
        ("workflow_dispatch", "", "test", 1, "does not run on pull requests"),
    ],
)
def test_proven_faults(judge, on, job, context, line, ending):
    [finding] = judge(on, job, context)
    assert brief([finding], "level", "confidence", "line", "subject") == [("defect", "high", line, context)]
    assert finding["message"].endswith(ending)


@pytest.mark.parametrize(
    ("job", "context", "app", "expected"),
    [
        ("", "coverage", 254, []),
        ("", "coverage", None, [("unverified", "high")]),
        ("", "Analyze (python)", 15368, [("unverified", "high")]),
        ("permissions: {statuses: write}", "size", 15368, [("defect", "medium")]),
        ("uses: acme/other/.github/workflows/a.yml@v1", "test / a", 15368, [("unverified", "high")]),
        ("strategy: {matrix: '${{ fromJSON(vars.M) }}'}", "test (a)", 15368, [("unverified", "high")]),
    ],
)
def test_what_others_may_report_is_not_proven(judge, job, context, app, expected):
    assert brief(judge("pull_request", job, context, app=app), "level", "confidence") == expected


def test_twin_workflows_cover_every_path(repo, judge):
    repo.write({".github/workflows/twin.yml": "on: {pull_request: {paths-ignore: ['*.md']}}\njobs: {test: {}}\n"})
    assert judge("{pull_request: {paths: ['*.md']}}", "", "test") == []


def test_a_disabled_ruleset_asks_for_nothing(repo, hub, judge):
    assert judge("pull_request", "", "gone", enforcement="disabled") == []
    assert repo.status(CHECK, "--hub", hub) == "n/a"


def test_a_broken_workflow_may_hold_the_job(repo, judge):
    repo.write({".github/workflows/bad.yml": "on: [\n"})
    assert brief(judge("pull_request", "", "gone"), "level", "path") == [("unverified", ".github/workflows/bad.yml")]


def test_external_checks(repo, judge):
    repo.write({".driftgate.yml": "workflows: {external-checks: [coverage]}\n"})
    assert judge("pull_request", "", "coverage") == []


def test_live_rulesets_need_no_hub(repo, github):
    repo.commit({CI: "on: {pull_request: {branches: [dev]}}\njobs: {test: {}}\n"})
    add_ruleset(github.repo, ruleset("test", branch="~DEFAULT_BRANCH"))
    assert repo.status(CHECK) == "n/a"
    assert brief(repo.findings(CHECK, "--live"), "evidence") == [("the ruleset main on GitHub requires it on main",)]


@pytest.mark.parametrize(("branches", "count"), [("main", 1), ("'release/v*'", 0), ("'**'", 0)])
def test_a_ruleset_for_a_pattern(judge, branches, count):
    on = f"{{pull_request: {{branches: [{branches}]}}}}"
    assert len(judge(on, "", "test", branch="refs/heads/release/*")) == count


def test_another_branch_is_judged_only_if_it_shares_the_fault(repo, hub, tmp_path):
    def confidences(clone, *words):
        return [finding["confidence"] for finding in clone.findings(CHECK, "--hub", hub, *words)]

    hub.commit({"repo-config/next.json": ruleset("test", branch="refs/heads/next")})
    sound = repo.commit({CI: "on: pull_request\njobs: {test: {}}\n"})
    repo.commit({CI: "on: {pull_request: {branches: [main]}}\njobs: {test: {}}\n"})
    assert confidences(repo) == []
    repo.git("branch", "next", sound)
    assert confidences(repo) == []
    assert confidences(repo, "--since", "next") == ["high"]
    assert confidences(repo.clone(tmp_path / "single", "--single-branch")) == ["medium"]
    repo.git("branch", "--force", "next", "main")
    repo.commit()
    assert confidences(repo) == ["high"]


def queue(branch="refs/heads/main", exclude=(), **fields):
    conditions = {"ref_name": {"include": [branch], "exclude": list(exclude)}}
    return {"name": "queue", "conditions": conditions, "rules": [{"type": "merge_queue"}], **fields}


@pytest.fixture
def queued(hub, judge):
    hub.write({"repo-config/queue.json": queue()})
    return judge


@pytest.mark.parametrize(
    ("on", "job", "context"),
    [
        ("[pull_request, merge_group]", "", "test"),
        ("[pull_request, merge_group]", "if: github.event_name == 'pull_request'", "test"),
        ("[pull_request, merge_group]", CALL, "test / Unit linux"),
        ("{pull_request: {}, merge_group: {branches: [main], types: [checks_requested]}}", "", "test"),
        ("{pull_request: {}, merge_group: {paths: [src/**]}}", "", "test"),
        ("{pull_request: {}, push: {branches: ['gh-readonly-queue/main/**']}}", "", "test"),
    ],
)
def test_reported_in_the_queue(queued, on, job, context):
    assert queued(on, job, context) == []


@pytest.mark.parametrize(
    ("on", "job", "context", "reason"),
    [
        ("pull_request", "", "test", "lacks `merge_group`"),
        ("[push, pull_request]", "", "test", "lacks `merge_group`"),
        ("{pull_request: {}, push: {branches: [main]}}", "", "test", "lacks `merge_group`"),
        ("{pull_request: {}, push: {branches: ['gh-readonly-queue/dev/**']}}", "", "test", "lacks `merge_group`"),
        ("{pull_request: {}, push: {branches: ['gh-readonly-queue/**'], paths: [a]}}", "", "test", "stays pending"),
        ("pull_request", CALL, "test / Unit linux", "lacks `merge_group`"),
        ("{pull_request: {}, merge_group: {branches: [dev]}}", "", "test", "leaves out main"),
        ("{pull_request: {}, merge_group: {types: [destroyed]}}", "", "test", "leaves out checks_requested"),
        ("[pull_request, merge_group]", "if: github.base_ref == 'main', " + MATRIX, "test (win)", "is skipped"),
        ("[pull_request, merge_group]", "name: 'On ${{ github.event_name }}'", "On pull_request", "no job reports"),
    ],
)
def test_proven_faults_in_the_queue(queued, on, job, context, reason):
    [finding] = queued(on, job, context)
    assert brief([finding], "level", "confidence", "subject") == [("defect", "high", f"merge queue: {context}")]
    assert "in the merge queue" in finding["message"]
    assert reason in finding["message"]
    assert finding["evidence"].endswith("on main, and the hub's repo-config/queue.json has a merge queue")


@pytest.mark.parametrize(
    ("queuing", "required_on", "count"),
    [
        (queue("~DEFAULT_BRANCH"), "~ALL", 1),
        (queue("~ALL"), "refs/heads/main", 1),
        (queue("~ALL", exclude=["refs/heads/main"]), "refs/heads/main", 0),
        (queue("refs/heads/dev"), "refs/heads/main", 0),
        (queue(enforcement="disabled"), "refs/heads/main", 0),
        (queue(enforcement="evaluate"), "refs/heads/main", 0),
    ],
)
def test_a_queue_counts_where_it_is_in_force(hub, judge, queuing, required_on, count):
    hub.write({"repo-config/queue.json": queuing})
    assert len(judge("pull_request", "", "test", branch=required_on)) == count


@pytest.mark.parametrize(
    ("twin", "expected"),
    [
        ("on: merge_group\njobs: {test: {}}\n", []),
        ("on: merge_group\npermissions: {statuses: write}\njobs: {post: {}}\n", [(CI, "medium")]),
        ("on: pull_request\npermissions: {statuses: write}\njobs: {post: {}}\n", [(CI, "high")]),
        ("on: [workflow_call, merge_group]\njobs: {other: {}}\n", [(CI, "high")]),
    ],
)
def test_another_workflow_may_report_in_the_queue(repo, queued, twin, expected):
    repo.write({".github/workflows/twin.yml": twin})
    assert brief(queued("pull_request", "", "test"), "path", "confidence") == expected


@pytest.mark.parametrize(
    ("on", "job", "context", "app", "expected"),
    [
        ("pull_request", "", "coverage", 254, []),
        ("pull_request", "", "coverage", None, [("unverified", "coverage")]),
        ("pull_request", "", "gone", 15368, [("defect", "gone")]),
        ("workflow_dispatch", "", "test", 15368, [("defect", "merge queue: test"), ("defect", "test")]),
        ("[pull_request, merge_group]", "uses: a/b/c.yml@v1", "test / a", 15368, [("unverified", "test / a")]),
        ("pull_request", "uses: a/b/c.yml@v1", "test / a", None, [("unverified", "test / a")]),
        (
            "pull_request",
            "uses: a/b/c.yml@v1",
            "test / a",
            15368,
            [("defect", "merge queue: test / a"), ("unverified", "test / a")],
        ),
    ],
)
def test_the_queue_adds_only_faults_of_its_own(queued, on, job, context, app, expected):
    assert brief(queued(on, job, context, app=app), "level", "subject") == expected
