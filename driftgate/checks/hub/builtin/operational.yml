- id: branch.operational.lintci
  title: An operational repository's pull requests must be gated by a lint or validation job
  when: &operational {type: operational}
  partial: true # which validators suit the repository is a judgment
  letter:
    workflow: {on.pull_request: "*"}
  remedy: add a workflow that validates pull requests

- id: branch.operational.prtriggers
  title: Validation must run on pull requests to main and develop, on pushes to develop, and on demand
  when: *operational
  letter:
    workflow:
      on.pull_request: "*"
      on.pull_request.branches: develop
      any: [{on.pull_request.branches: main}]
      on.push.branches: develop
      on.workflow_dispatch: "*"
  remedy: list main and develop under pull_request, develop under push, and add workflow_dispatch
