# Fails a pull request for what it introduces. Copy this file to .github/workflows/.
name: driftgate

on:
  pull_request:
  merge_group:

permissions: {}

concurrency:
  group: driftgate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  audit:
    name: driftgate
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Replace OWNER with the account that hosts driftgate, and COMMIT with a release's full commit id.
      - uses: OWNER/driftgate@COMMIT # zizmor: ignore[unpinned-uses]
        with:
          live: true # asks GitHub which jobs are required, and fails a pull request that renames one
          args: --ignore live # leaves out secrets and settings, which this token cannot see
          # hub-token: ${{ secrets.DRIFTGATE_HUB_TOKEN }} # for a private hub
