version: 1
extend-select: [context, text, dependabot, linters]  # with these, every check is on
refs:
  include: [/README.md, /CONTRIBUTING.md, /docs/]
per-file-ignores:
  # These pages name files of the repositories that driftgate audits. Their links and commands are still checked.
  /docs/reference/: [refs.path]
  /docs/coding-agents.md: [refs.path]
  /docs/hub.md: [refs.path]
  # These tables quote other repositories as they are written.
  /benchmarks/corpus/*.tsv: [text]
