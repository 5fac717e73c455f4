# The runner needs reviewdb and your review-agent. Set REVIEWDB_URL and REVIEWDB_TOKEN in the project.
review:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - reviewdb start --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --agents security
    - reviewdb brief --agent security | env -u REVIEWDB_TOKEN review-agent security >output
    - reviewdb submit output --agent security
    - reviewdb export --format gitlab >gl-code-quality-report.json
    - reviewdb gate
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
