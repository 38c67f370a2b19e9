# The member's commits, oldest first. A mapping is written as JSON, and null deletes.
- src/load.py: "def load():\n    return 1\n"
  CONTRIBUTING.md: "# How to help\n"
- src/load.py: null
  src/loader.py: "def load():\n    return 1\n"
  src/pay.py: "# Previously, we used a list.\ndef pay():\n    return 1  # \u202e\n"
  README.md: |
    # Shop

    Sells other things.

    ![License][license-shield] ![Version][version-shield] ![Downloads][downloads-shield] ![Build][travis]

    ## Usage

    See [the runs][runs-link] and [the package][package-link].

    ## About

    A shop.

    ## Third-Party Tools

    | Tool | Role |
    |---|---|
    | [Git][git-link] | Keeps files. |

    ## License

    ![License][license-shield]

    ## Thanks

    To all.

    <!-- Shields -->

    [license-shield]: https://img.shields.io/github/license/acme/shop
    [version-shield]: https://img.shields.io/pypi/v/shop
    [downloads-shield]: https://img.shields.io/pypi/dm/shop?style=flat
    [travis]: https://img.shields.io/travis/acme/shop

    <!-- Distribution -->
    <!-- omit from toc -->

    [runs-link]: https://github.com/acme/shop/actions/workflows/ci.yml
    [package-link]: https://pypi.org/project/shop
    [git-link]: https://git-scm.com/book
  AGENTS.md: |
    # Rules

    ## Releases

    A release is a branch.

    ## Notes

    - The loader is in `src/load.py`.
    - Run `make check` before you commit.
    - Always use tabs for indentation.
    - Keep every public function documented with one short sentence and an example.
    - See [usage](docs/setup.md#usage).
  CLAUDE.md: |
    # Claude

    @AGENTS.md
    @docs/loop.md
    @docs/absent.md

    ## Facts

    - Install path: /usr/local/shop
    - Always use spaces for indentation.
    - Keep every public function documented with one short sentence and an example.
    - Never write a customer's card number to a log file or an error message.
    - Never write a customer's card number to a log file or an error message.
  CLAUDE.local.md: "# Mine\n\n**Token Budget:** ~900 tokens\n"
  .claude/rules/source.md: "---\npaths: [\"src/**\"]\n---\n# Source\n\nValidate input.\n"
  .specify/memory/constitution.md: "# Constitution\n\n## Workflow\n\n- Run `make test` before each commit.\n"
  MEMORY.md: "# Memory\n\n## State\n\n- **Version:** 0.9.2\n- Install path: /opt/shop\n"
  docs/loop.md: "@../CLAUDE.md\n"
  docs/setup.md: "# Setup\n\nRead [the plan](plan.md).\n\n    rev: v1.3.0\n"
  docs/style.md: "# Style\n\nOne \u2014 two.\n\nThree \u2014 four.\n\nLeft \u2192 right\u2026\n\nA caf\xe9.\n\n\
    The color and the flavor of the harbor.\n\nThe neighbour.\n\n\
    Five \u2013 six. <!-- driftgate: ignore[text.ascii] a quotation -->\n\n\
    <!-- driftgate: ignore[text, refs.path] -->\nSeven \u2022 eight.\n"
  docs/quotes.md: "Nine \u2014 ten.\n"
  docs/fr/guide.md: "Un \u2014 deux.\n"
  imported/notes.md: "Theirs \u2014 not ours.\n"
  docs/guides/review.md: "# Review\n\nRead the code first.\n"
  docs/guides/same.md: "# Same\n"
  docs/guides/extra.md: "# Extra\n"
  NOTICE: "Ours.\n"
  LICENSE: "MIT\n"
  VERSION: "1.2.0\n"
  api.txt: "api 2.0\n"
  same.toml: "same = true\n"
  legacy.toml: "level = 1\n"
  ruled.toml: "level = 1\n"
  ruff.toml: "line-length = 100\n"
  configure.sh: "echo configured\n"
  pyproject.toml: "[project]\nname = \"shop\"\nversion = \"1.4.0\"\n\n[tool.ruff]\nline-length = 100\n"
  package.json: {name: shop, version: 1.3.9}
  deploy.yml: "app: {image: \"shop:1.4.0\"}\nclients: [{name: web, api: \"1.0\"}, {name: cli, api: \"2.0\"}]\n"
  host-tools.json: {tools: [{name: git, minimum: "1.0"}, {name: own, probes: [[git, --version]]}]}
  Makefile: "test:\n\tpytest\n"
  .editorconfig: "root = true\n\n[*]\nend_of_line = lf\n\n[*.bat]\nend_of_line = crlf\n"
  .gitattributes: "* text=auto eol=lf\n*.bat -text\n"
  run.bat: "echo one\necho two\n"
  .github/dependabot.yml: |
    version: 2
    updates:
      - {package-ecosystem: npm, directory: /web, target-branch: next, schedule: {interval: weekly}}
  .github/workflows/ci.yml: |
    name: CI
    on:
      pull_request:
        branches: [main]
      push:
        tags: ["v*"]
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - uses: actions/checkout@v4
          - run: make test
      release:
        needs: test
        runs-on: ubuntu-latest
        steps:
          - uses: actions/checkout@2222222222222222222222222222222222222222 # v4.2.0
          - run: make release
  .github/workflows/preview.yml: |
    name: Preview
    on:
      pull_request: {types: [labeled], branches: [main], paths: ["src/**"]}
      workflow_dispatch:
        inputs:
          deploy: {type: boolean, default: false}
    jobs:
      preview:
        if: inputs.deploy || (github.actor == 'release-bot' && github.head_ref == 'topic' && vars.CHANNEL == 'beta')
        runs-on: ubuntu-latest
        steps:
          - run: echo preview
