git clone --quiet --bare --single-branch --branch "${BASE#refs/heads/}" \
  -c user.name=gitverdict -c user.email=gitverdict@localhost \
  -c credential.helper= -c credential.username=@LOGIN@ \
  -c "credential.helper=!f() { echo \"password=\$GITVERDICT_FORGE_TOKEN\"; }; f" \
  "$REMOTE" "$RUNNER_TEMP/history.git"
git --git-dir="$RUNNER_TEMP/history.git" fetch --quiet origin \
  '+refs/tags/*:refs/tags/*' '+refs/notes/verdict*:refs/notes/verdict*'
git --git-dir="$RUNNER_TEMP/history.git" fetch --quiet --no-tags @TIP_REMOTE@ "$TIP:refs/proposed"
