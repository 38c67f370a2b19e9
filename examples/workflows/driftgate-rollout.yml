# Opens a pull request in each member that is behind the hub. Copy this file to the hub's .github/workflows/.
name: driftgate rollout

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

# One rollout at a time, and none cut off while it writes.
concurrency:
  group: driftgate-rollout
  cancel-in-progress: false

jobs:
  rollout:
    name: driftgate rollout
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: app
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ vars.DRIFTGATE_APP_CLIENT_ID }}
          private-key: ${{ secrets.DRIFTGATE_APP_KEY }}
          owner: ${{ github.repository_owner }} # zizmor: ignore[github-app] a rollout reaches every repository
          permission-contents: write
          permission-issues: read
          permission-pull-requests: write
          permission-workflows: write
      # Replace OWNER with the account that hosts driftgate, and COMMIT with a release's full commit id.
      - uses: OWNER/driftgate@COMMIT # zizmor: ignore[unpinned-uses]
        with:
          mode: fleet
          token: ${{ steps.app.outputs.token }}
          args: --converge
