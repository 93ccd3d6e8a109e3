# Written by `git verdict init --ci gitlab`. Turn on "Pipelines must succeed" for merge requests.
gitverdict:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # A project variable of the same name takes its place.
    GITVERDICT_SOURCE: '@SOURCE@'
  before_script:
    - pip install "${GITVERDICT_SOURCE:?set this project variable to the address that gitverdict installs from}"
  script:
    - base=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
    - tip=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
    - >-
      git fetch --quiet --depth=2147483647 origin "+refs/heads/$base:refs/remotes/origin/$base" "$tip"
      '+refs/tags/*:refs/tags/*' '+refs/notes/verdict*:refs/notes/verdict*'
    - signers=$(mktemp)
    - printf '%s\n' "${GITVERDICT_MAINTAINERS-}" > "$signers"
    - git agent-verdict verify "refs/remotes/origin/$base..$tip" --recheck --maintainers "$signers" --annotate gitlab
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
