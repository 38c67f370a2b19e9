name: driftgate
description: Audits a repository against what it says about itself, and keeps one convergence issue up to date
branding:
  icon: check-circle
  color: green

inputs:
  mode:
    description: "`audit` only reports. `issue` also keeps the convergence issue. `auto` is `issue` on a schedule or by hand, and `audit` otherwise. `fleet` sweeps every repository that the hub catalogs. `converge` opens the fixes as pull requests. `ticks` answers a box that was ticked in the issue"
    default: auto
  path:
    description: The checkout to audit; in `fleet` mode, the hub's
    default: .
  token:
    description: Fetches history, reads live state and writes the issue or the pull requests
    default: ${{ github.token }}
  admin-token:
    description: Reads the live state that `token` cannot see, such as secret names
    default: ""
  hub:
    description: The standards repository, as a URL or a path. The default is the config's `hub`, or in `fleet` mode the checkout
    default: ""
  hub-ref:
    description: The hub's branch, tag or commit. The default is the locked commit on a pull request, and the tip otherwise
    default: ""
  hub-token:
    description: Clones a private hub. The default is `token`
    default: ""
  live:
    description: "`true` also compares with what is set on GitHub, such as required checks, settings and the secrets that workflows name"
    default: "false"
  fail-on:
    description: "`defect`, `drift` or `never`. The default is `never` in a run that keeps issues or pull requests or sweeps one shard, and `drift` otherwise"
    default: ""
  args:
    description: More options of `driftgate audit`, or of `driftgate fleet` or `driftgate converge` in those modes, quoted as in a POSIX shell
    default: ""

outputs:
  verdict:
    description: "`operational` or `not-operational`; empty if the audit could not be made"
    value: ${{ steps.run.outputs.verdict }}
  complete:
    description: "`true` if nothing was left unverified, otherwise `false`"
    value: ${{ steps.run.outputs.complete || 'false' }}
  defects:
    description: The number of proven defects
    value: ${{ steps.run.outputs.defects }}
  drift:
    description: The number of proven drift findings
    value: ${{ steps.run.outputs.drift }}
  report:
    description: The path of the JSON report
    value: ${{ steps.run.outputs.report }}
  sarif:
    description: The path of the SARIF report; empty in `fleet` mode
    value: ${{ steps.run.outputs.sarif }}
  issue-url:
    description: The convergence issue's address, or in `fleet` mode the dashboard's; empty if there is none, or if the run did not keep it
    value: ${{ steps.run.outputs.issue-url }}
  pull-requests:
    description: In `converge` or `ticks` mode, or a sweep with `--converge`, the addresses of its open pull requests, as a JSON list
    value: ${{ steps.run.outputs.pull-requests }}

runs:
  using: composite
  steps:
    - id: install
      name: Install driftgate
      shell: bash
      run: source "$GITHUB_ACTION_PATH/action/install.sh"

    - id: run
      name: Run driftgate
      shell: bash
      env:
        DRIFTGATE_PYTHON: ${{ steps.install.outputs.python }}
        DRIFTGATE_INPUT_MODE: ${{ inputs.mode }}
        DRIFTGATE_INPUT_PATH: ${{ inputs.path }}
        DRIFTGATE_INPUT_HUB: ${{ inputs.hub }}
        DRIFTGATE_INPUT_HUB_REF: ${{ inputs.hub-ref }}
        DRIFTGATE_INPUT_LIVE: ${{ inputs.live }}
        DRIFTGATE_INPUT_FAIL_ON: ${{ inputs.fail-on }}
        DRIFTGATE_INPUT_ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
        DRIFTGATE_ADMIN_TOKEN: ${{ inputs.admin-token }}
        DRIFTGATE_HUB_TOKEN: ${{ inputs.hub-token }}
        # Otherwise Windows would run a git.exe that a pull request put in the checkout.
        NoDefaultCurrentDirectoryInExePath: "1"
      # -I keeps the checkout and PYTHONPATH off the import path.
      run: '"$DRIFTGATE_PYTHON" -I -m driftgate_action'
