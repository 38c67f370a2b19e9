version: 1
hub: ../standards
hub-ref: v1
repo: store
select: [branches, carried, context.budget, context.local, dependabot, hub, imports, linters, live, memory, readme,
  refs, registry, rules, text.ascii, text.eol, text.invisible, versions, workflows]
extend-select: [text.spelling, text.narration]
ignore: [imports.cycle, readme.docker-hub]
exclude: [imported/, legacy.toml]
per-file-ignores: {"docs/fr/**": [text]}
converge: {reviewers: [release-bot], teams: [platform]}
refs: {include: [/docs/setup.md]}
context: {warn-tokens: 20, fail-tokens: 120}
text: {locale: en-GB, words: [Flavor], allow: [U+2192, "\u2026"], ascii-only: true}
versions:
  - source: {file: pyproject.toml, key: project.version}
    mirrors:
      - {file: package.json, key: version}
      - {file: docs/setup.md, pattern: 'rev: v(\S+)'}
      - {file: deploy.yml, key: app.image, pattern: ':(?P<version>.+)'}
      - {file: VERSION}
  - source: {file: api.txt, pattern: 'api (\S+)'}
    mirrors: [{file: deploy.yml, key: "clients[name=web].api"}, {file: deploy.yml, key: "clients[1].api"}]
workflows:
  external-checks: [coverage/patch]
  scenarios:
    - id: labeled
      note: Free text
      event: pull_request
      type: labeled
      branch: topic
      base: main
      actor: release-bot
      paths: [src/pay.py]
      given: {vars.CHANNEL: beta}
      expect: {preview.yml: {preview: skips}}
    - {id: tagged, event: push, tag: v1.4.0, failing: [test], expect: {ci.yml: {test: skips, release: runs}}}
    - {id: by-hand, event: workflow_dispatch, inputs: {deploy: true}, expect: {preview.yml: skips}}
live:
  settings: {has_projects: false}
  ignore-settings: [is_template]
  extra-rulesets: [release-tags]
  extra-secrets: [CHAT_WEBHOOK]
checks:
  - id: own.pins
    title: Actions must be pinned to a commit
    dimension: supply-chain
    when: {file: .github/workflows/*}
    letter: {step: {uses: '/^\w.*@/'}, every: {uses: '/@[0-9a-f]{40}$/'}}
    intent: {not: {step: {uses: '/@v4$/'}}}
    remedy: replace the tag with its commit
  - {id: own.skipped, when: {type: go}, letter: {file: go.sum}}
  - {id: own.partial, partial: true, letter: {file: Makefile, contains: '^test:'}}
  - {id: own.contains, letter: {file: Makefile, contains: '^release:', else: there is no release target}}
  - {id: own.has, letter: {file: deploy.yml, has: {"**.api": ["9", "8"]}}}
  - {id: own.covered, covered-by: [text.invisible]}
  - id: own.all
    letter:
      all:
        - {workflow: {on.pull_request: "*"}}
        - {any: [{file: absent.txt}, {job: {step: {run: /make test/}}}]}
        - {job: {any: [{needs: test}, {needs: build}], permissions: {not: "*"}}, follow: false}
        - {step: {run: make release, job: {needs: test}, workflow: {name: CI}}}
