# Written by `git verdict init --ci @FORGE@`. "verify" has the last word: make it a required check.
name: gitverdict
on:
  # With this trigger, a pull request cannot edit the jobs, and one from a fork gets the variables too.
  pull_request_target:
    types: [opened, synchronize, reopened, edited]  # "edited" is also a change of the base branch
#if github
  merge_group:
concurrency:
  group: gitverdict-${{ github.event.pull_request.number || github.ref }}
#end
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  GITVERDICT_SOURCE: ${{ vars.GITVERDICT_SOURCE || '@SOURCE@' }}
  REMOTE: ${{ github.server_url }}/${{ github.repository }}.git
#if github
  BASE: ${{ github.event.merge_group.base_ref || format('refs/heads/{0}', github.event.pull_request.base.ref) }}
  TIP: ${{ github.event.merge_group.head_sha || github.event.pull_request.head.sha }}
#end
#if gitea
  BASE: refs/heads/${{ github.event.pull_request.base.ref }}
  TIP: ${{ github.event.pull_request.head.sha }}
#end
jobs:
#if branch
  # The only job that runs the pull request's code. Give it no secret, no right to write and no cache.
  commands:
#if github
    if: github.event_name == 'pull_request_target'
#end
    runs-on: ubuntu-latest
    outputs:
      policy: ${{ steps.policy.outputs.id }}
    steps:
      #use actions-setup.yml
      - name: Note which policy names the commands
        id: policy
        run: echo "id=$(git --git-dir="$RUNNER_TEMP/history.git" rev-parse "$BASE:.gitverdict")" >> "$GITHUB_OUTPUT"
      # Steps that install what your command gates need go here.
      - name: Run the command gates
        run: |
          #use commands.sh

  # Holds the keys. It reads the pull request as git objects, and must never check it out or restore a cache.
  attest:
    needs: commands
#if github
    if: ${{ !cancelled() && github.event_name == 'pull_request_target' }}
    environment: gitverdict
#end
#if gitea
    if: always()
#end
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    env:
      PYTHONSAFEPATH: '1'
    steps:
      #use actions-setup.yml
      - name: Review what lacks a verdict, push the verdict and report
        run: |
          # A gate that the base has gained in the meantime was not run.
          policy=$(git --git-dir="$RUNNER_TEMP/history.git" rev-parse "$BASE:.gitverdict")
          [ "$policy" = "$COMMANDS_POLICY" ] || COMMANDS=outdated
          #use attest.sh
        env:
          COMMANDS: ${{ needs.commands.result }}
          COMMANDS_POLICY: ${{ needs.commands.outputs.policy }}
          API: ${{ github.api_url }}
          PROJECT: ${{ github.repository }}
          PULL: ${{ github.event.pull_request.number }}
#if github
          GITVERDICT_FORGE_TOKEN: ${{ github.token }}
#end
#if gitea
          # For a fork's pull request, the job's own token cannot write.
          GITVERDICT_FORGE_TOKEN: ${{ secrets.GITVERDICT_FORGE_TOKEN }}
#end
          GITVERDICT_SIGNING_KEY: ${{ secrets.GITVERDICT_SIGNING_KEY }}
          GITVERDICT_RUNNER: ${{ vars.GITVERDICT_RUNNER }}
          GITVERDICT_MAINTAINERS: ${{ vars.GITVERDICT_MAINTAINERS }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}

#end
  verify:
#if branch
    needs: attest
    if: always()  # a skipped check would count as passed
#end
    runs-on: ubuntu-latest
    env:
      PYTHONSAFEPATH: '1'
    steps:
      #use actions-setup.yml
      - name: Verify the proposed commits
        run: |
          # The runner obeys log lines of these two shapes, and commits are quoted in the log.
          as_text() { sed -e '/^::error title=/b' -e 's/##\[/## [/g' -e 's/^[[:space:]]*::/| &/'; }
          printf '%s\n' "$GITVERDICT_MAINTAINERS" > "$RUNNER_TEMP/maintainers"
          git agent-verdict verify "$BASE..$TIP" --repo "$RUNNER_TEMP/history.git" --fetch --recheck \
#if github
            --annotate github \
#end
            --maintainers "$RUNNER_TEMP/maintainers" 2>&1 | as_text
        env:
          GITVERDICT_FORGE_TOKEN: ${{ github.token }}
          GITVERDICT_MAINTAINERS: ${{ vars.GITVERDICT_MAINTAINERS }}
