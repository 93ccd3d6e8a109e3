- name: Install gitverdict
  run: |
    cd "$RUNNER_TEMP"
    python3 -m venv gitverdict
    gitverdict/bin/pip install --quiet "${GITVERDICT_SOURCE:?set this variable to the address that gitverdict installs from}"
    mkdir gitverdict/commands && ln -s "$PWD"/gitverdict/bin/git-*verdict gitverdict/commands
    echo "$PWD/gitverdict/commands" >> "$GITHUB_PATH"
- name: Fetch the history into a bare repository
  run: |
    #use fetch.sh
  env:
    GITVERDICT_FORGE_TOKEN: ${{ github.token }}
