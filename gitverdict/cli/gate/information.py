"""`--standards`, `--reviewer-prompt` and `--repo-setup-guide`."""

from gitverdict.change.source import staged
from gitverdict.cli.output import say
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import standard_names

_GUIDE = """\
Setting up the review gate

1. git verdict init
   This installs the commit-msg hook and writes .gitverdict. Add --shared to track the hook in .githooks/.

2. Put one section per gate in .gitverdict (git-config syntax; keys may repeat):

   [gate "integrity"]            # offline, needs no key
       check = all               # or any of: tests stubs silencing conflicts secrets decisions rules
       lower = test-deleted      # one rule a level lower; off = RULE switches it off
   [gate "tests"]
       run = pytest -q --junitxml=$GITVERDICT_REPORT    # in a snapshot; quote a value that holds ; or #
       tests = tests/            # git pathspecs: the tests and their support
       evidence = all            # or any of: inventory old-tests new-tests; git verdict init --detect writes these
       link = .venv              # untracked folders that the snapshot borrows
       path = *.py               # git pathspecs; default: everything
   [gate "standards"]            # judged by a model
       standard = programming    # the list: git agent-verdict --standards
       doc = docs/house-style.md
       rule = every public function has a docstring
       model = opus
       disputes = true           # the author may put a finding to a second reviewer, once
       advisory = false          # true: reports, never blocks

3. Commit it by itself. The policy is read from HEAD, so a later edit takes: git commit --no-verify .gitverdict

4. For a model gate, each machine names its backend:
   git config --global agent-verdict.runner claude-code    # or codex, gemini-cli, pi, anthropic, openai, google

5. git verdict doctor

From then on: git add FILES && git agent-verdict attest --intent "what it does" --commit
In CI:        git agent-verdict verify origin/main..HEAD --recheck

For pull requests, review each branch once instead: git verdict init --branches --ci github   # or gitlab, gitea

   [policy]
       version = 2
       unit = branch             # then: git commit as usual, and git agent-verdict attest --branch --wait
   [signer "ci"]
       key = ssh-ed25519 AAAA... # a gate with signer = ci takes only a verdict signed with this key

A gate may instead be a line of the commit-msg hook. Clones can verify it after: git verdict init --from-hook

   #!/bin/sh
   set -e
   git agent-verdict --require-version 2.0
   git agent-verdict "$1" standards --standard programming --path .

   Flags: --path, --standard, --doc, --rule TEXT, --rule -, --model, --override-prompt, --simple, --read-only"""


def print_information(flag: str, args: list[str]) -> int:
    if flag == "--repo-setup-guide" and not args:
        say(_GUIDE)
    elif flag == "--standards" and len(args) < 2:
        _print_standards(args)
    elif flag == "--reviewer-prompt" and (len(args) == 1 or (len(args) == 3 and args[1] == "--repo")):
        _print_reviewer_prompt(Repo.open(args[2] if args[1:] else None), args[0])
    else:
        raise VerdictError(f"{flag} does not take these arguments", "git agent-verdict -h")
    return 0


def _print_standards(names: list[str]) -> None:
    from gitverdict.policy.standards import standard_text

    if names:
        say(standard_text(names[0].lower()).rstrip())
        return
    for name in standard_names():
        summary = [line for line in standard_text(name).split("\n") if line.strip()][1]
        say(f"{name:<21} {summary}")


def _print_reviewer_prompt(repo: Repo, name: str) -> None:
    from gitverdict.attest.proposal import require_policy
    from gitverdict.gates.model.criteria import gate_criteria
    from gitverdict.gates.model.prompts import standing_instructions

    gates = {gate.name: gate for gate in require_policy(repo, staged(repo)).gates if gate.kind == "model"}
    if name not in gates:
        known = ", ".join(gates) or "none"
        raise VerdictError(
            f"no model gate is called '{name}' (model gates: {known})", "git agent-verdict --repo-setup-guide"
        )
    say(standing_instructions(gate_criteria(repo, gates[name])))
