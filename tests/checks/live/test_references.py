import pytest

from tests.fake_github import TOKEN
from tests.fake_github.live import secrets
from tests.fake_github.resources import add_environment, variables
from tests.support import brief

CHECK = "live.reference"
FILE = ".github/workflows/release.yml"
CALLED = ".github/workflows/called.yml"


def workflow(job, on="push"):
    return f"on: {on}\njobs:\n  publish:\n" + "".join(f"    {line}\n" for line in job.split("\n"))


def step(text):
    return workflow("steps:\n  - " + text.replace("\n", "\n    "))


@pytest.fixture
def judge(repo, github, admin):
    def run(text, more=None):
        return repo.write({FILE: text, **(more or {})}).findings(CHECK, "--live")

    return run


def subjects(findings):
    return [finding["subject"] for finding in findings if finding["confidence"] == "high"]


def test_a_misspelled_secret_is_reported_at_its_line_with_the_nearest_name(judge, github):
    secrets(github.repo, "actions").append("NPM_TOKEN")
    findings = judge(step("run: |\n  npm ci\n  TOKEN=${{ secrets.NPM_TOKN }} npm publish"))
    assert brief(findings, "level", "confidence", "line", "column", "message") == [
        ("defect", "high", 7, 21, "the secret NPM_TOKN does not exist (did you mean NPM_TOKEN?)"),
    ]
    assert "`gh secret set --app actions --repo acme/shop NPM_TOKN`" in findings[0]["remedy"]
    assert github.writes == []


def test_case_does_not_matter_and_the_organization_may_share(judge, github):
    secrets(github.repo, "actions").append("NPM_TOKEN")
    secrets(github.repo, "organization").extend(["SHARED", "NOT_OURS_TO_READ"])
    variables(github.repo, "organization").append("REGION")
    add_environment(github.repo, "Production")
    text = "environment: production\nenv: {A: '${{ Secrets.npm_token }} ${{ secrets[''shared''] }} ${{ vars.region }}'}"
    assert judge(workflow(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "run: ${{ secrets.GITHUB_TOKEN }} ${{ secrets.github_token }} ${{ secrets.DRIFTGATE_HUB_TOKEN }}",
        "run: ${{ secrets.PAT || github.token }} ${{ vars.RUNNER || 'small' }}",
        "run: ${{ secrets.PAT != '' }} ${{ !vars.OFF }} ${{ vars.FAST && '--fast' }} ${{ contains(vars.LIST, 'a') }}",
        "if: vars.DEPLOY == 'true'\nrun: deploy ${{ vars.DEPLOY }} ${{ secrets.DEPLOY_KEY }}",
        "if: env.KEY != ''\nenv: {KEY: '${{ secrets.SONAR }}', HOST: '${{ vars.SONAR_HOST }}'}",
        "env: {KEY: '${{ secrets.SONAR }}'}\nrun: if [ -z \"$KEY\" ]; then exit 0; fi; false || exit 1",
        "env: {KEY: '${{ secrets.SONAR }}'}\nrun: test -n \"${KEY:-}\" && scan",
        "env: {KEY: '${{ vars.LEVEL }}'}\nrun: scan ${KEY:-low}",
        'run: if [[ "${{ vars.STRICT }}" == "true" ]]; then scan; fi',
        "env: {KEY: '${{ secrets.SONAR }}'}\nrun: if [ \"$KEY\" ]; then scan; fi",
        "env: {KEY: '${{ secrets.SONAR }}'}\nrun: if ($env:KEY) { scan }",
        "env: {KEY: '${{ secrets.SONAR }}'}\nrun: test -z \"$KEY\" && exit 0; scan || exit 1",
        "if: github.event.repository.full_name == 'upstream/shop'\nrun: ${{ secrets.THEIRS }}",
        "run: ${{ github.ref == 'main' && secrets.PAT || secrets.GITHUB_TOKEN }}",
        "continue-on-error: true\nrun: ${{ secrets.EXTRA }}",
        "if: github.repository == 'upstream/shop'\nrun: ${{ secrets.THEIRS }}",
        "run: |\n  # set ${{ secrets.SOME_DAY }}\n  true",
        "run: echo secrets.PLAIN ${{ 'secrets.QUOTED' }} ${{ steps.a.outputs.secrets.X }} # ${{ secrets.YAML }}",
        "run: ${{ secrets[matrix.name] }} ${{ toJSON(vars) }}",
    ],
)
def test_a_use_that_is_plainly_optional_is_no_fault(judge, text):
    assert judge(step(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "env: {KEY: '${{ secrets.KEY }}'}\nrun: echo -n \"$KEY\" > key",
        "env: {KEY: '${{ secrets.KEY }}'}\nrun: if [ -z \"$KEY\" ]; then echo unset; exit 1; fi",
        "env: {KEY: '${{ secrets.KEY }}'}\nrun: test -n \"$KEY\" || exit 1",
        "if: env.KEY == ''\nenv: {KEY: '${{ secrets.KEY }}'}\nrun: echo unset && exit 1",
        "run: |\n  //registry.example/:_authToken=${{ secrets.KEY }}",
        "with:\n  body: |\n    # Release ${{ secrets.KEY }}",
        "run: ${{ github.ref == 'main' && secrets.KEY || vars.DEPLOY }}",
        "run: ${{ secrets.FIRST || secrets.KEY }}",
        "run: ${{ github.ref == 'refs/heads/main' && secrets.KEY }}",
        "run: ${{ format('{0}', secrets['KEY']) }} ${{ secrets.KEY }}",
        "if: github.repository_owner == 'ACME'\nrun: ${{ secrets.KEY }}",
        "if: vars.DEPLOY == 'true'\nrun: ${{ secrets.KEY }}",
    ],
)
def test_a_use_that_is_needed_is_reported_once(judge, github, text):
    variables(github.repo).append("DEPLOY")
    assert subjects(judge(step(text))) == ["secrets > KEY"]


def test_a_fallback_is_not_needed_while_the_preferred_one_exists(judge, github):
    secrets(github.repo, "actions").append("FIRST")
    assert judge(step("run: ${{ secrets.FIRST || secrets.KEY }}")) == []


def test_a_job_that_waits_for_a_test_of_another_secret_is_switched_off(judge, github):
    text = """on: push
jobs:
  look:
    outputs: {has: "${{ secrets.CERTIFICATE != '' }}"}
  sign:
    needs: look
    if: needs.look.outputs.has == 'true'
  upload:
    needs: [sign]
    env: {A: "${{ secrets.PASSWORD }}"}
"""
    assert judge(text) == []
    secrets(github.repo, "actions").append("CERTIFICATE")
    assert subjects(judge(text)) == ["secrets > PASSWORD"]


@pytest.mark.parametrize("condition", ["github.repository == 'upstream/shop'", "vars.PUBLISH == 'true'"])
def test_what_only_a_job_that_is_off_leads_to_is_off_too(judge, github, condition):
    needs = "environment: live\nenv: {A: '${{ secrets.KEY }}'}"
    assert judge("env: {B: '${{ secrets.ABOVE }}'}\n" + workflow(f"if: {condition}\n{needs}")) == []
    call = f"uses: ./{CALLED}\nsecrets: inherit"
    assert judge(workflow(f"if: {condition}\n{call}"), {CALLED: workflow(needs, "workflow_call")}) == []
    both = workflow(f"if: {condition}\n{call}") + f"  other: {{uses: ./{CALLED}, secrets: inherit}}\n"
    assert subjects(judge(both)) == ["secrets > KEY", "environment > live"]


def test_a_secret_that_an_optional_use_nearly_names_is_not_to_be_deleted(judge, github):
    secrets(github.repo, "actions").extend(["RELEASE_TOKEN", "OLD"])
    findings = judge(step("run: ${{ secrets.RELEASE_TOKN || github.token }}"))
    assert [(f["subject"], f["confidence"], "DELETE" in f["remedy"]) for f in findings] == [
        ("secrets > OLD", "medium", True),
        ("secrets > RELEASE_TOKEN", "medium", False),
    ]


def test_only_the_jobs_own_environment_counts(judge, github):
    add_environment(github.repo, "production", secrets=["KEY"], variables=["HOST"])
    add_environment(github.repo, "staging")
    reads = "env: {A: '${{ secrets.KEY }}', B: '${{ vars.HOST }}'}"
    assert judge(workflow(f"environment: {{name: production}}\n{reads}")) == []
    assert judge(workflow(f"environment: ${{{{ inputs.target }}}}\n{reads}")) == []
    assert judge(f"{reads}\n" + workflow("environment: production")) == []
    findings = judge(workflow(f"environment: staging\n{reads}"), {CALLED: workflow("environment: production")})
    assert brief(findings, "message") == [
        ("the secret KEY is only in the environment production, which this job does not use",),
        ("the variable HOST is only in the environment production, which this job does not use",),
    ]


def test_a_misspelled_environment_is_one_fault(judge, github):
    add_environment(github.repo, "production", secrets=["KEY"])
    findings = judge(workflow("environment: prodution\nenv: {A: '${{ secrets.KEY }}'}"))
    assert brief(findings, "level", "line", "message") == [
        ("defect", 4, "the environment prodution does not exist (did you mean production?)")
    ]
    assert brief(judge(workflow("environment: pypi")), "level") == [("drift",)]
    assert judge(workflow("environment: github-pages")) == []


def test_a_reusable_workflow_gets_its_secrets_from_its_caller(judge):
    on = "{workflow_call: {secrets: {token: {required: true}, extra: {}}}}"
    body = "environment: live\nenv: {A: '${{ secrets.token }} ${{ secrets.extra }} ${{ secrets.OTHER }} ${{ vars.V }}'}"
    called = {CALLED: workflow(body, on)}
    assert judge(workflow("steps: []"), called) == []  # only other repositories call it
    passing = workflow(f"uses: ./{CALLED}\nsecrets: {{token: '${{{{ secrets.NPM }}}}'}}")
    assert subjects(judge(passing)) == ["vars > V", "secrets > NPM", "environment > live"]
    inheriting = workflow(f"uses: ./{CALLED}\nsecrets: inherit")
    assert subjects(judge(inheriting)) == ["secrets > TOKEN", "secrets > OTHER", "vars > V", "environment > live"]


def test_a_secret_that_is_passed_on_may_come_from_an_environment_or_be_optional_there(judge, github):
    add_environment(github.repo, "production", secrets=["KEY"])
    called = workflow("env: {A: '${{ secrets.pat || github.token }}'}", "{workflow_call: {secrets: {pat: {}}}}")
    text = workflow(f"uses: ./{CALLED}\nsecrets:\n  KEY: ${{{{ secrets.KEY }}}}\n  pat: ${{{{ secrets.PAT }}}}")
    assert judge(text, {CALLED: called}) == []


def test_a_job_for_dependabot_may_use_its_store(judge, github):
    text = workflow("if: github.actor == 'dependabot[bot]'\nenv: {A: '${{ secrets.KEY }}'}", "pull_request")
    assert brief(judge(text), "level") == [("unverified",)]  # the organization's cannot be listed
    github.repo.fields["owner"]["type"] = "User"
    assert brief(judge(text), "level") == [("defect",)]
    secrets(github.repo, "dependabot").append("KEY")
    assert judge(text) == []
    assert brief(judge(text.replace("==", "!=")), "level") == [("defect",)]
    calling = workflow(f"if: \"'dependabot[bot]' == github.actor\"\nuses: ./{CALLED}\nsecrets: inherit")
    assert judge(calling, {CALLED: workflow("env: {A: '${{ secrets.KEY }}'}", "workflow_call")}) == []


@pytest.mark.parametrize("store", ["/actions/secrets", "/organization-secrets", "/environments$", "/live/secrets"])
def test_a_store_that_cannot_be_read_leaves_a_name_unverified(judge, github, store):
    add_environment(github.repo, "live")
    github.fail("GET", store, 403, times=None)
    findings = judge(workflow("environment: live\nenv: {A: '${{ secrets.A }}', B: '${{ secrets.B }}'}"))
    assert {finding["level"] for finding in findings} == {"unverified"}
    assert brief(findings, "subject", "evidence")[-1] == ("secrets", "they read A, B")


def test_a_name_that_is_found_needs_no_other_store(judge, github):
    secrets(github.repo, "actions").append("A")
    assert judge(step("run: ${{ secrets.A }}")) == []
    assert [request.path for request in github.log if "/actions" in request.path] == [
        "/repos/acme/shop/actions/secrets"
    ]


def test_a_workflows_own_token_judges_environments_and_says_what_it_cannot(repo, github):
    github.add_token(TOKEN, actions="read")
    findings = repo.write({FILE: workflow("environment: live\nenv: {A: '${{ secrets.A }}'}")}).findings(CHECK, "--live")
    assert brief(findings, "level", "subject") == [("drift", "environment > live"), ("unverified", "secrets")]
    assert findings[1]["remedy"] == 'set DRIFTGATE_ADMIN_TOKEN to a token with the permission "Secrets: read"'


@pytest.mark.parametrize(
    ("job", "more"),
    [
        ("env: {A: '${{ toJSON(secrets) }}'}", {}),
        ("uses: acme/hub/.github/workflows/ci.yml@main\nsecrets: inherit", {}),
        ("env: {A: '${{ secrets.OLD || 1 }}'}", {}),
        ("steps: []", {".driftgate.yml": "live: {extra-secrets: [old]}"}),
        (
            "steps: []",
            {CALLED: "# Code generated by a tool. DO NOT EDIT.\n" + step("run: ${{ secrets.OLD }}${{ vars.X }}")},
        ),
    ],
)
def test_a_secret_that_something_may_read_is_not_advised_against(judge, github, job, more):
    secrets(github.repo, "actions").extend(["OLD", "DRIFTGATE_ADMIN_TOKEN", "ACTIONS_STEP_DEBUG"])
    assert judge(workflow(job), more) == []


@pytest.mark.parametrize("text", ["jobs: [", step("run: ${{ secrets.A ")])
def test_a_broken_workflow_is_unverified_and_may_read_any_secret(judge, github, text):
    secrets(github.repo, "actions").append("OLD")
    assert brief(judge(text), "level", "path") == [("unverified", FILE)]


def test_without_live_nothing_is_asked_and_the_audit_stays_complete(repo, github):
    repo.write({FILE: step("run: ${{ secrets.A }}"), ".github/settings.yml": "teams: []\nlabels: [{name: bug}]\n"})
    assert repo.status(CHECK) == "n/a"
    assert repo.driftgate("audit", "--select", "live", "--require-complete").status == 0
    assert github.log == []


def test_a_change_answers_for_the_name_that_it_adds_and_not_for_a_declaration(repo, github, admin):
    repo.commit({FILE: step("run: ${{ secrets.OLD }}")})
    repo.commit(
        {FILE: step("run: ${{ secrets.OLD }} ${{ secrets.NEW }}"), ".github/settings.yml": "labels: [{name: a}]"}
    )
    assert subjects(repo.findings("live", "--live", "--since", "HEAD~1")) == ["secrets > NEW"]


def test_the_issue_holds_a_finding_that_a_weaker_token_cannot_see(repo, github, admin, monkeypatch):
    repo.commit({FILE: step("run: ${{ secrets.KEY }}"), ".github/settings.yml": "variables: [{name: REGION}]\n"})
    assert "2 findings to fix" in repo.driftgate("issue", "--live").out
    with monkeypatch.context() as weaker:
        weaker.delenv("DRIFTGATE_ADMIN_TOKEN")
        assert "2 of them not rechecked" in repo.driftgate("issue", "--live").out
    secrets(github.repo, "actions").append("KEY")
    variables(github.repo).append("REGION")
    assert "closed" in repo.driftgate("issue", "--live").out
