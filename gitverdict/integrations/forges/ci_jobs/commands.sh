git agent-verdict attest --branch --repo "$RUNNER_TEMP/history.git" --onto "$BASE" --tip "$TIP" \
  --commands-only --wait
