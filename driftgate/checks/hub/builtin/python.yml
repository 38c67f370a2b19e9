- id: python.profile.detect
  title: A Python project must have a uv.lock, and lint-only scripts neither that nor project metadata
  when: &not-an-integration {not: {type: homeassistant}}
  letter:
    all:
      - any:
          - all: [&lock {file: "**/uv.lock"}, {not: {profile: lint-only}}]
          - not: &project {file: "**/pyproject.toml", has: {any: [{project: "*"}, {build-system: "*"}]}}
      - any: [{all: [{not: *lock}, {not: {profile: build}}]}, *project]
  remedy: commit uv.lock for a project, or correct the profile in the hub's registry

- id: python.ruff.config
  title: Ruff must be configured
  intent:
    any:
      - {file: "**/pyproject.toml", has: {tool.ruff: "*"}}
      - {file: "**/{.ruff,ruff}.toml"}
  remedy: add [tool.ruff] to pyproject.toml

- id: python.pyright.config
  title: Pyright must check the project's own code strictly
  when: &built {any: [*project, {profile: build}, {file: setup.py}, {type: homeassistant}]}
  letter:
    any:
      - {file: "**/pyproject.toml", has: {any: [{tool.pyright.strict: /./}, {tool.pyright.typeCheckingMode: strict}]}}
      - {file: "**/pyrightconfig.json", has: {any: [{strict: /./}, {typeCheckingMode: strict}]}}
  intent:
    any:
      - {file: "**/pyproject.toml", has: {tool.mypy.strict: true}}
      - step: {run: '/\bmypy\b.{0,200}--strict/'}
  remedy: list the source folder under `strict` in Pyright's settings

- id: python.config.placement
  title: Ruff and the type checker must be configured in pyproject.toml
  when: *not-an-integration
  letter:
    all:
      - {file: "**/pyproject.toml"}
      - not: {file: "**/{.ruff.toml,ruff.toml,pyrightconfig.json,mypy.ini,.mypy.ini}"}
  remedy: move the settings to pyproject.toml

- id: python.mypy.allowed
  title: Where mypy is used, CI and the editor must both run it
  when:
    any:
      - {file: "**/pyproject.toml", has: {tool.mypy: "*"}}
      - {file: "**/{mypy,.mypy}.ini"}
      - {type: homeassistant}
      - {profile: lint-only}
  letter:
    all:
      - &mypy-in-ci {step: {run: '/\bmypy\b/'}, else: no step runs it}
      - {file: "{.vscode/*.json,*.code-workspace,.devcontainer.json,.devcontainer/**/*.json}", contains: mypy}
  intent: *mypy-in-ci
  remedy: run mypy in a workflow, and add its extension or a task to the editor's settings

- id: python.coverage.codecov
  title: Tests must send coverage to Codecov without depending on it
  when: {all: [{file: "**/{test_*,*_test}.py"}, *built]}
  letter:
    all:
      - any:
          - step: {run: '/--cov-report[= ]xml/'}
          - {file: "**/{pyproject.toml,pytest.ini,setup.cfg}", contains: '--cov-report[= ]xml'}
      - step:
          uses: /^codecov\/codecov-action@/
          with.fail_ci_if_error: {not: true}
          continue-on-error: true
  intent:
    step: {any: [{uses: /codecov/}, {run: /codecov/}]}
  remedy: "run pytest --cov-report=xml, then codecov/codecov-action with continue-on-error: true"

- id: python.uvlock.pinned
  title: .gitattributes and .editorconfig must both keep uv.lock at LF
  when: *lock
  letter:
    all:
      - {file: .gitattributes, contains: '^(?:\*|\*\.lock|\S*uv\.lock)[ \t].*\beol=lf', else: this file does not}
      - file: .editorconfig
        contains: '^\[(?:\*|.{0,200}\block\b.{0,200})\] *\n(?:(?!\[).*\n)*?end_of_line *= *lf'
        else: this file does not
  remedy: make LF the default in both files, or add a rule for uv.lock to each

- id: python.scripts.uvx
  title: Lint-only scripts must be checked through uvx, at the latest version
  when: {not: *built}
  letter:
    all:
      - {step: {run: '/\buvx\b/'}, else: no step runs uvx}
      - not: {step: {run: '/\buvx +(?:--from +)?[\w-]+(?:@|==)\d[\d.]*/'}}
  intent:
    step: {run: '/\b(?:ruff|mypy)\b/'}
  remedy: run `uvx TOOL@latest`, since Dependabot cannot update a version inside a command

- id: pypi.publish.oidc
  title: PyPI must be published to through OIDC, with no stored token
  letter:
    all:
      - &trusted
        step:
          any:
            - {uses: &publish /^pypa\/gh-action-pypi-publish@/, with.password: {not: "*"}}
            - {run: /uv publish/, "**": {not: '/secrets\./'}}
      - not: {file: ".github/{workflows,actions}/**", contains: '(?i)secrets\.(?:PYPI|TWINE)\w{0,20}(?:TOKEN|PASSWORD)'}
  intent: *trusted
  remedy: publish with pypa/gh-action-pypi-publish and no password, and delete the stored token

- id: pypi.publish.environment
  title: The publishing job must use the pypi environment, an OIDC token and skip-existing
  letter:
    step:
      uses: *publish
      with.skip-existing: true
      job: {permissions.id-token: write, any: [{environment: pypi}, {environment.name: pypi}]}
  intent:
    step: {any: [{uses: *publish}, {run: /uv publish|twine upload/}], job: {environment: "*"}}
  remedy: "give the job environment: pypi and id-token: write, and the step skip-existing: true"

- id: ha.release.only
  title: An integration must ship as a GitHub release for HACS, and to no registry
  letter:
    all:
      - {file: hacs.json}
      - &release {step: {any: [{uses: '/gh-release@|release-action@|release-please/'}, {run: /gh release create/}]}}
      - not: {step: {any: [{uses: *publish}, {run: /uv publish|twine upload/}]}}
  intent: {file: hacs.json}
  remedy: add hacs.json, create a GitHub release in CI, and publish nowhere else

- id: ha.python.conventions
  title: An integration must be laid out as Home Assistant's core is
  letter:
    all:
      - &manifest {file: custom_components/*/manifest.json}
      - {file: requirements*.txt}
      - {file: .ruff.toml}
      - {file: pyrightconfig.json}
  intent: *manifest
  remedy: keep the code in custom_components/<domain>, with requirements.txt, .ruff.toml and pyrightconfig.json

- id: ha.typecheck.mypy
  title: CI must run mypy in strict mode
  letter:
    any:
      - step: {run: '/\bmypy\b.{0,200}--strict(?!-)/'}
      - all:
          - *mypy-in-ci
          - {file: "{pyproject.toml,mypy.ini,.mypy.ini}", contains: '(?i)^strict *= *true'}
    else: no step does
  intent: *mypy-in-ci
  remedy: run mypy --strict in a workflow
