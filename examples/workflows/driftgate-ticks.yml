# Opens a pull request when someone ticks a box in the convergence issue. Copy this file to .github/workflows/.
# Turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General.
name: driftgate ticks

on:
  issues:
    types: [edited]

permissions: {}

# Each edit has a group of its own. In a shared one, GitHub would drop a waiting run, and its tick with it.
concurrency:
  group: driftgate-ticks-${{ github.run_id }}

jobs:
  ticks:
    name: driftgate ticks
    if: contains(github.event.issue.body, '[x] <!-- driftgate:tick ')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # sees the environments that workflows name
      contents: write # commits to its own driftgate/ branches
      issues: write # updates the convergence issue
      pull-requests: write # opens the pull request
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Replace OWNER with the account that hosts driftgate, and COMMIT with a release's full commit id.
      - uses: OWNER/driftgate@COMMIT # zizmor: ignore[unpinned-uses]
        with:
          mode: ticks
          # It audits too, so keep the other inputs the same as in driftgate-schedule.yml.
          live: true
          admin-token: ${{ secrets.DRIFTGATE_ADMIN_TOKEN }}
          # hub-token: ${{ secrets.DRIFTGATE_HUB_TOKEN }}
