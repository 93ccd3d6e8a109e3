# Written by `git verdict init --ci gitlab`. This is the whole .gitlab-ci.yml of a second project, which holds the keys.
# Do not include it here: a merge request can edit its own project's pipeline, and read what that can read.
attest:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "trigger"
  variables:
    GIT_STRATEGY: none
    PYTHONSAFEPATH: '1'
    # Project variables of the same names take their place.
    GITVERDICT_SOURCE: '@SOURCE@'
    GITVERDICT_UPSTREAM: '@UPSTREAM@'
  before_script:
    - pip install --quiet "${GITVERDICT_SOURCE:?set this variable to the address that gitverdict installs from}"
  script:
    - |
      API=$CI_API_V4_URL
      PROJECT=${GITVERDICT_UPSTREAM:?set this variable to the path of the project to review}
      # Waits for the merge request's own jobs, then sets PULL, BASE, TIP, COMMANDS and RETRY.
      request=$(git agent-verdict forge merge-request "$TRIGGER_PAYLOAD" --api "$API" --project "$PROJECT")
      [ -n "$request" ] || exit 0
      eval "$request"
      RUNNER_TEMP=$(mktemp -d)
      REMOTE=$CI_SERVER_URL/$PROJECT.git
    - |
      #use fetch.sh
    - |
      #use attest.sh
    - |
      # The verifying job failed before there was a verdict. In a fork, only the fork's members can retry it.
      for address in $RETRY; do
        echo "PRIVATE-TOKEN: $GITVERDICT_FORGE_TOKEN" |
          curl --fail --silent --output /dev/null --header @- --request POST "$address" ||
          echo 'The verdict is pushed. The job "gitverdict" has to be retried by hand.'
      done
