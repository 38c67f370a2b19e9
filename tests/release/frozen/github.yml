# What GitHub holds for the member.
fields: {description: Sells nothing., has_wiki: true, has_projects: true, has_discussions: true, is_template: true,
  topics: [other]}
rulesets:
  - name: main
    enforcement: disabled
    conditions: {ref_name: {include: [refs/heads/trunk], exclude: []}}
    rules:
      - {type: required_status_checks, parameters: {strict_required_status_checks_policy: false,
        required_status_checks: [{context: Gate, integration_id: 15368}]}}
  - {name: tags, target: tag, enforcement: evaluate, rules: [{type: deletion}]}
  - {name: release-tags, target: tag}
  - {name: stray}
secrets:
  actions: [APP_ID, CHAT_WEBHOOK, INDEX_PASSWORD, PYPI_API_TOKEN, UNCLAIMED]
