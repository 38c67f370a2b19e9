# always_run: pre-commit passes no deleted file, and would skip a commit that only deletes.
# verbose: pre-commit hides what a passing hook prints, and "could not verify" must be seen.
- id: driftgate
  name: driftgate
  description: Every driftgate check that is switched on, in one process.
  entry: driftgate-hook driftgate
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: verbatim-drift
  name: verbatim-drift
  description: Shared files, and the shared parts of files, match the hub's copies.
  entry: driftgate-hook verbatim-drift
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: import-syntax
  name: import-syntax
  description: Imports in agent instruction files load what they name.
  entry: driftgate-hook import-syntax
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: ascii
  name: ascii
  description: No typographic or invisible characters, and line ends as .editorconfig says.
  entry: driftgate-hook ascii
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: spelling
  name: spelling
  description: US or British spelling in prose and comments.
  entry: driftgate-hook spelling
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: version-sync
  name: version-sync
  description: Files agree on the versions of packages, languages and hooks.
  entry: driftgate-hook version-sync
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: dead-references
  name: dead-references
  description: What instruction files, their guides, CI and agent settings name still exists.
  entry: driftgate-hook dead-references
  language: python
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
