# Written by `git verdict init --ci gitlab`. Turn on "Pipelines must succeed" for merge requests.
.gitverdict:
  image: python:3.13
  stage: @STAGE@
  needs: []
  inherit:
    default: [tags]
#if rules
  # Other jobs already run in merge request pipelines, and such a pipeline's result is the one that counts.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
#end
#if no-rules
  # No rules: they could start a merge request pipeline of this job alone, which would hide your failing tests.
#end
  variables:
    GIT_STRATEGY: none
    # Project variables of the same names take their place.
    GITVERDICT_SOURCE: '@SOURCE@'
    GITVERDICT_UPSTREAM: '@UPSTREAM@'
  before_script:
    - |
      [ -z "${CI_COMMIT_TAG-}" ] || exit 0
      RUNNER_TEMP=$(mktemp -d)
      # The policy and the verdicts come from the upstream project, also when this runs in a fork.
      REMOTE=$CI_SERVER_URL/${CI_MERGE_REQUEST_PROJECT_PATH:-${GITVERDICT_UPSTREAM:-$CI_PROJECT_PATH}}.git
      BASE=refs/heads/${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      TIP=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
      export GITVERDICT_FORGE_TOKEN="$CI_JOB_TOKEN"
      #use fetch.sh
      if git --git-dir="$RUNNER_TEMP/history.git" merge-base --is-ancestor "$TIP" "$BASE"; then exit 0; fi
    - pip install --quiet "${GITVERDICT_SOURCE:?set this variable to the address that gitverdict installs from}"

#if branch
# Runs the change's code, with no key. The signer takes its result, and "gitverdict" has the last word.
gitverdict-commands:
  extends: .gitverdict
  allow_failure: true
  script:
    # Lines that install what your command gates need go here.
    - |
      #use commands.sh

#end
gitverdict:
  extends: .gitverdict
  script:
    - |
      printf '%s\n' "${GITVERDICT_MAINTAINERS-}" > "$RUNNER_TEMP/maintainers"
      git agent-verdict verify "$BASE..$TIP" --repo "$RUNNER_TEMP/history.git" --fetch --recheck \
        --maintainers "$RUNNER_TEMP/maintainers" --annotate gitlab
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
