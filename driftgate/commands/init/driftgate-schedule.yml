# Keeps the convergence issue up to date. Copy this file to .github/workflows/.
name: driftgate issue

on:
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions: {}

# One run at a time, and none cut off while it writes the issue.
concurrency:
  group: driftgate-issue
  cancel-in-progress: false

jobs:
  issue:
    name: driftgate issue
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      actions: read # sees the environments that workflows name
      issues: write # files, updates and closes the convergence issue
      pull-requests: read # finds the pull requests that the issue links to
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Replace OWNER with the account that hosts driftgate, and COMMIT with a release's full commit id.
      - uses: OWNER/driftgate@COMMIT # zizmor: ignore[unpinned-uses]
        with:
          live: true # also compares with what is set on GitHub
          admin-token: ${{ secrets.DRIFTGATE_ADMIN_TOKEN }} # optional: sees secrets' names, which no workflow's token can
          # hub-token: ${{ secrets.DRIFTGATE_HUB_TOKEN }} # for a private hub
