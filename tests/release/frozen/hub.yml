# The hub's commits, oldest first. A mapping is written as JSON. The second commit is tagged v1.
- templates/ruff.toml: "line-length = 100\n"
  templates/rules.md: "# Rules\n\n## Build\n\nSay how.\n\n## Releases\n\nA release is a branch.\n"
  guides/review.md: "# Review\n\nRead the code first.\n"
  CONTRIBUTING.md: "# Contributing\n"
  templates/ci.yml: |
    jobs:
      release:
        needs: build
        runs-on: ubuntu-latest
        steps:
          - uses: actions/checkout@1111111111111111111111111111111111111111 # v4.1.0
          - run: make release
- templates/ruff.toml: "line-length = 120\n"
  templates/rules.md: |
    # Rules

    ## Build

    Say how.

    ## Releases

    A release is a tag.

    ## Reviews

    Each change has one.
  templates/ci.yml: |
    jobs:
      release:
        needs: build
        runs-on: ubuntu-24.04
        steps:
          - uses: actions/checkout@1111111111111111111111111111111111111111 # v4.1.0
          - run: make release
  guides/review.md: "# Review\n\nRead the tests first.\n"
  guides/same.md: "# Same\n"
  guides/draft.txt: "Not carried.\n"
  CONTRIBUTING.md: "# Contributing\n\nOpen a pull request.\n"
  SECURITY.md: "# Security\n\nReport in private.\n"
  NOTICE: "Shared.\n"
  same.toml: "same = true\n"
  legacy.toml: "level = 2\n"
  ruled.toml: "level = 2\n"
  logo.bin: !!binary AP/+AQ==
  check.sh: "#!/bin/sh\necho checked\n"
  configure.sh: "echo configured\n"
  LICENSE: "MIT\n"
  spec/files.json:
    baseline:
      - {path: CODEOWNERS, fidelity: presence}
      - {path: CONTRIBUTING.md, fidelity: intent}
      - {path: SECURITY.md, fidelity: verbatim, appliesTo: "*"}
      - {path: NOTICE, fidelity: verbatim, appliesTo: [go, pull]}
      - {path: go.work, appliesTo: go}
      - {path: same.toml, fidelity: verbatim}
      - {path: legacy.toml, fidelity: verbatim}
      - {path: ruled.toml, fidelity: verbatim}
      - {path: logo.bin, fidelity: verbatim}
      - {path: check.sh, fidelity: verbatim}
      - {path: ruff.toml, fidelity: verbatim, reference: templates/ruff.toml, appliesTo: python}
      - path: AGENTS.md
        reference: templates/rules.md
        sections: [Build, {name: Releases, fidelity: verbatim}, {name: Reviews, fidelity: verbatim}]
      - path: .github/workflows/ci.yml
        fidelity: interface
        reference: templates/ci.yml
        contract:
          requiredJobKeys: [test, gate]
          requiredCheckName: Gate
          artifactNameToken: release-asset-
          requireTokensInJob: {test: [make lint]}
          forbidTokensInJob: {test: [make test]}
          verbatimJobs: [release]
    trees:
      - {source: guides, target: docs/guides, include: ["**/*.md"], prune: true}
      - {source: templates, target: go/templates, appliesTo: go}
  registry/repos.json:
    owner: acme
    defaults: {groundTruthBranch: main, workflowModel: release, releaseTrigger: two-phase, consumerModel: pull,
      lineEndings: lf}
    repos:
      - name: store
        url: https://github.com/acme/shop
        status: cataloged
        description: Sells things.
        types: [python, node, rust]
        profiles: {node: lint-only}
        groundTruthBranch: main
        hasDevelop: true
        workflowModel: operational
        releaseTrigger: dispatch-only
        lineEndings: crlf
        publish: [{target: pypi, mechanism: oidc}]
        requiredSecrets: [STORE_KEY]
        driftNotes: ["The build file is owed (python.build)."]
      - {name: one, status: cataloged, types: [go], classificationPending: true}
      - {name: two, status: cataloged, consumerModel: push, types: [go]}
      - {name: gone, status: cataloged}
      - {name: old, status: excluded, exclusionReason: Frozen}
  spec/project-types.yml: |
    types:
      python:
        detect: [pyproject.toml]
        requiredFiles: [uv.lock]
        requiredSecrets: [INDEX_KEY]
        forbiddenSecrets: [INDEX_PASSWORD]
        checks:
          - {id: python.floor, letter: {file: pyproject.toml, contains: '^requires-python'}}
          - {id: python.build, letter: {file: Makefile}}
          - {id: python.typed}
          - {id: python.runbook, assert: The runbook says how to roll back}
      node:
        detect: package.json
        profiles: [build, lint-only]
        checks:
          - {id: node.bundle, minProfile: build, letter: {file: bundle.js}}
          - {id: node.lint, when: {profile: lint-only}, letter: {file: eslint.config.js}}
      rust: {detect: [Cargo.toml]}
      go: {detect: [go.mod], checks: [{id: go.sum}]}
      make: {detect: [Makefile]}
    crossCutting:
      delivery: {appliesTo: [dispatch-only], checks: [{id: delivery.notes, intent: {file: CHANGELOG.md}}]}
      modules: {appliesTo: go, checks: [{id: modules.work, letter: {file: go.work}}]}
  spec/driftgate.yml: |
    extend-select: [text.ascii, text.spelling, text.eol-defaults]
    ignore: [context.local]
    per-file-ignores: {/docs/quotes.md: [text.ascii]}
    text: {locale: en-US, words: [Harbor]}
    checks:
      - {id: python.typed, title: The package must ship its types, letter: {file: "**/py.typed"}}
      - {id: go.sum, letter: {file: go.sum}}
  spec/scenarios.yaml: |
    scenarios:
      - {id: no-release, appliesTo: [python], event: pull_request, base: main, expect: {ci.yml: {release: skips}}}
      - {id: go-only, appliesTo: go, event: pull_request, base: main, expect: {ci.yml: skips}}
  spec/divergences.json:
    dispositions:
      - {path: ruled.toml, repos: [store], disposition: accepted, reason: Ships from a monthly train}
      - {path: AGENTS.md > Releases, repos: [store], disposition: re-vendor, reason: Overdue}
      - {path: NOTICE, repos: [one], disposition: accepted}
    gaps:
      - {path: configure.sh, disposition: retire, reason: Members run the hub's copy}
      - {path: LICENSE, disposition: accepted}
  spec/readme-sections.json:
    sections:
      - {name: Overview, ordinal: 1, required: optional, retiredNames: [About]}
      - {name: Usage, ordinal: 2, required: always, subsections: [Install]}
      - {name: Support, ordinal: 3, required: public}
      - {name: Modules, ordinal: 4, required: always, notApplicableTo: [python]}
      - {name: Third-Party Tools, ordinal: 5, required: optional}
      - {name: License, ordinal: 6, required: always, last: true}
    shieldClasses:
      - name: base
        trigger: {kind: always}
        shields: [{label: license, match: /github/license/, in: License, exclusive: true}]
      - name: pypi
        trigger: {kind: publish, target: pypi}
        shields:
          - {label: prerelease, match: /pypi/v/, requireQuery: include_prereleases}
          - {label: downloads, match: /pypi/dm/, forbidQuery: style}
      - {name: docker, trigger: {kind: publish, target: docker}, shields: [{label: pulls, match: /docker/pulls/}]}
    deprecatedShields: [{match: /travis/, label: travis, reason: No longer used}]
    directiveComments: [omit from toc]
    linkGroups: [{name: Shields, holds: shield}, {name: Distribution, holds: distribution},
      {name: External, holds: external}]
    linkNaming: [{kind: shield, suffix: -shield}, {kind: external, suffix: -link}, {kind: distribution, suffix: -link}]
    canonicalLinks:
      - {name: actions-link, repoPath: /actions, prefix: true}
      - {name: pypi-link, match: '^https://pypi\.org/project/', perTarget: true}
    distribution: {urlPrefixes: ["https://github.com/{slug}", "https://pypi.org/project/"]}
  spec/third-party-tools.json:
    tools: [{name: Git, link: "https://git-scm.com/", description: Version control.}]
  spec/host-tools.json:
    tools:
      - {name: git, probes: [[git, --no-such-option], [git, --version]], pattern: 'version ([\d.]+)', minimum: "2.0"}
      - {name: future-git, required: true, probes: [[git, --version]], minimum: "999", why: A floor,
        remedy: {linux: wait, macos: wait, windows: wait}}
      - {name: optional, required: false, probes: [[driftgate-absent-tool]], remedy: install it}
  spec/secrets.json:
    baseline: {requires: [APP_KEY], forbids: [APP_ID], stores: [actions, dependabot]}
    mechanisms:
      oidc: {forbids: [PYPI_API_TOKEN], workflowNeeds: ["id-token: write"]}
      coverage: {requires: [COVERAGE_TOKEN]}
    targetMechanisms: {pypi: oidc}
    typeMechanisms: {python: coverage}
  repo-config/settings.json: {note: A remark, has_wiki: false, is_template: false, topics: [shop]}
  repo-config/main.json: {name: main, rules: [{type: deletion}]}
  repo-config/operational/main.json:
    name: main
    target: branch
    enforcement: active
    conditions: {ref_name: {include: [refs/heads/main], exclude: []}}
    bypass_actors: [{actor_id: 5, actor_type: RepositoryRole, bypass_mode: always}]
    rules:
      - {type: non_fast_forward}
      - type: required_status_checks
        parameters:
          strict_required_status_checks_policy: true
          required_status_checks:
            - {context: Gate, integration_id: 15368}
            - {context: coverage/patch, integration_id: 15368}
  repo-config/tags.json: {name: tags, target: tag, enforcement: evaluate, rules: [{type: deletion}]}
- same.toml: "same = false\n"
