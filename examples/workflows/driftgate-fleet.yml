# Sweeps the fleet and keeps each member's issue and the hub's dashboard.
# Copy this file to the hub's .github/workflows/.
name: driftgate fleet

on:
  schedule:
    - cron: "41 5 * * 1"
  workflow_dispatch:

permissions: {}

# One sweep at a time, and none cut off while it writes issues.
concurrency:
  group: driftgate-fleet
  cancel-in-progress: false

jobs:
  sweep:
    name: driftgate fleet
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
          owner: ${{ github.repository_owner }} # zizmor: ignore[github-app] a sweep reads every repository
          permission-contents: read
          permission-issues: write
          permission-pull-requests: read # for the dashboard's links to rollouts
      # Replace OWNER with the account that hosts driftgate, and COMMIT with a release's full commit id.
      - uses: OWNER/driftgate@COMMIT # zizmor: ignore[unpinned-uses]
        with:
          mode: fleet
          token: ${{ steps.app.outputs.token }}
          args: --issues --format html --output fleet.html
          # live: true # docs/fleet.md lists the permissions to add above
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: fleet
          path: |
            fleet.html
            reports/
