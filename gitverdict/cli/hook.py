"""What hooks run. None of it needs click, whose import would cost more than the whole check."""

import os
import sys

from gitverdict.cli.failures import guarded
from gitverdict.cli.output import say, tell
from gitverdict.errors import Refusal, VerdictError
from gitverdict.git.repo import Repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitverdict.settings.project import Entries

_INFORMATION = ("--standards", "--reviewer-prompt", "--repo-setup-guide")


def main() -> None:
    """The installed commit-msg hook."""
    os._exit(guarded(_commit_msg))


def quick(args: list[str]) -> int | None:
    """The forms of `git agent-verdict` that are not a verb. None for all others."""
    from gitverdict.cli.catalog import agent_verdict

    if not args or args[0] in (*agent_verdict.targets, "help"):
        return None
    if args[0] == "hook":
        return _named_hook(args[1:])
    if args[0] == "--require-version":
        return _hook_line(_require_version, args[1:])
    if args[0] in _INFORMATION:
        from gitverdict.cli.gate.information import print_information

        return print_information(args[0], args[1:])
    if len(args) > 1 and args[0] != "--repo" and (os.path.exists(args[0]) or "--path" in args):
        return _hook_line(_gate_line, args)
    return None


def _named_hook(args: list[str]) -> int:
    if args[:1] == ["commit-msg"]:
        return _commit_msg(args[1:])
    if args[:1] in (["pre-push"], ["pre-receive"]):
        from gitverdict.cli.gate.push_hooks import run_push_hook

        return run_push_hook(args[0], args[1:])
    raise VerdictError("hook takes commit-msg, pre-push or pre-receive", 'git agent-verdict hook commit-msg "$1"')


def _commit_msg(args: list[str]) -> int:
    if len(args) != 1:
        raise VerdictError("the commit-msg hook takes the message's file", 'git agent-verdict hook commit-msg "$1"')
    return _check(Repo(), args[0])  # git starts a hook at the top of the work tree


def _check(repo: Repo, message_file: str, line: "tuple[str, Entries] | None" = None) -> int:
    """All the gates, or the one that a line of the hook declares."""
    from gitverdict.change.source import staged
    from gitverdict.policy.judging import judging_policy
    from gitverdict.proof.hook import check_message

    source = staged(repo)
    policy = judging_policy(repo, source.head.id if source.head else None)
    if line:
        from gitverdict.policy.hook_lines import policy_of_line

        policy = policy_of_line(repo, policy, *line)
    if not policy:
        return 0
    with open(message_file, "rb") as file:
        message = os.fsdecode(file.read())
    if policy.by_branch:
        if sys.flags.no_site:  # the installed hook starts without the libraries that the checks need
            import site

            site.main()
        from gitverdict.cli.gate.inline import run_inline

        run_inline(repo, source, policy, message_file, message)
    elif warning := check_message(repo, source, policy, message):
        tell(warning, "warn")
    return 0


def _hook_line(line: "Callable[[list[str]], int]", args: list[str]) -> int:
    from gitverdict.policy.hook_lines import LIST_VARIABLE, LISTED_FAILURE

    try:
        return line(args)
    except VerdictError as error:
        # The hook may swallow the exit code and the message, and the listing would lack a gate unnoticed.
        if os.environ.get(LIST_VARIABLE):
            say(LISTED_FAILURE + error.cause)
        raise


def _gate_line(args: list[str]) -> int:
    from gitverdict.policy import hook_lines

    message_file, gate, entries = hook_lines.parse_line(args)
    if os.environ.get(hook_lines.LIST_VARIABLE):
        # Another program reads this, so it must not be made printable.
        sys.stdout.buffer.write(os.fsencode(hook_lines.listing_line(gate, entries) + "\n"))
        return 0
    return _check(Repo.open(), message_file, (gate, entries))


def _require_version(args: list[str]) -> int:
    from gitverdict.policy.hook_lines import require_version

    met, level = require_version(" ".join(args))
    if not met:
        raise Refusal(
            f"the hook asks for git-agent-verdict {args[0]}, and gitverdict stands in for {level}",
            "change the hook's pin to: --require-version 2.0",
        )
    return 0
