# Written by `git verdict init --ci github`. Make "verify" a required check of the protected branches.
name: gitverdict
on:
  pull_request:
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.base_ref }}
      TIP: ${{ github.event.pull_request.head.sha }}
      # Repository variables, which a pull request cannot change.
      SOURCE: ${{ vars.GITVERDICT_SOURCE || '@SOURCE@' }}
      MAINTAINERS: ${{ vars.GITVERDICT_MAINTAINERS }}
    steps:
      - name: Install gitverdict
        run: pipx install "${SOURCE:?set the repository variable GITVERDICT_SOURCE to the address that gitverdict installs from}"
      - uses: actions/checkout@v5
      - name: Fetch the history and the decisions
        run: |
          git fetch --quiet --depth=2147483647 origin "+refs/heads/$BASE:refs/remotes/origin/$BASE" "$TIP" \
            '+refs/tags/*:refs/tags/*' '+refs/notes/verdict*:refs/notes/verdict*'
      - name: Verify the proposed commits
        run: |
          signers=$(mktemp)
          printf '%s\n' "$MAINTAINERS" > "$signers"
          git agent-verdict verify "refs/remotes/origin/$BASE..$TIP" --recheck --maintainers "$signers" --annotate github
