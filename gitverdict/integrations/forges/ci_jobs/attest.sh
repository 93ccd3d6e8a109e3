git --git-dir="$RUNNER_TEMP/history.git" config agent-verdict.runner "${GITVERDICT_RUNNER:-anthropic}"
printf '%s\n' "${GITVERDICT_MAINTAINERS-}" > "$RUNNER_TEMP/maintainers"
git --git-dir="$RUNNER_TEMP/history.git" config agent-verdict.maintainers "$RUNNER_TEMP/maintainers"
git agent-verdict forge report @FORGE@ --api "$API" --project "$PROJECT" --pull "$PULL" --tip "$TIP" -- \
  git agent-verdict attest --branch --repo "$RUNNER_TEMP/history.git" --onto "$BASE" --tip "$TIP" \
  --commands-result "$COMMANDS" --push --json
