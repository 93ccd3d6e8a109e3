"""The two executables."""

from __future__ import annotations

import os

from gitverdict.cli.failures import guarded
from gitverdict.cli.output import say
from gitverdict.errors import VerdictError
from gitverdict.system.memory import collect_rarely

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.cli.catalog import Program

# Commands that an agent runs at every step, and so start without click. Each module has
# `quick(args) -> int | None`, where None hands the arguments on to the click command.
_QUICK = {
    "shield": "gitverdict.cli.local.quick_shield",
    "agent-hook": "gitverdict.cli.serve.agent_hook",
    "evaluate": "gitverdict.cli.local.quick_evaluate",
    "skills": "gitverdict.cli.local.quick_skills",
}


def verdict() -> int:
    return guarded(_verdict)


def agent_verdict() -> int:
    return guarded(_agent_verdict)


def _verdict(args: list[str]) -> int:
    if args and args[0] in _QUICK:
        code: int | None = __import__(_QUICK[args[0]], fromlist=["quick"]).quick(args[1:])
        if code is not None:
            return code
    from gitverdict.cli import catalog

    return _run(catalog.verdict, ["--version"] if args == ["version"] else args)


def _agent_verdict(args: list[str]) -> int:
    from gitverdict.cli import hook

    code = hook.quick(args)
    if code is not None:
        return code
    from gitverdict.cli import catalog

    return _run(catalog.agent_verdict, args)


def _run(program: Program, args: list[str]) -> int:
    """A command gives its exit code by returning it; None is 0."""
    if args in ([], ["-h"], ["--help"], ["help"]):
        say(program.help)
        return 0
    collect_rarely()
    import click

    from gitverdict.cli.groups import LazyGroup

    group, name = LazyGroup(program), program.name
    if args[:1] == ["--complete"]:
        from gitverdict.cli.setup.completion import print_completions

        return print_completions(group, args[1:])
    named = None
    if args[:1] == ["help"]:
        args = [*args[1:], "-h"]
    elif args[:1] == ["--repo"] and len(args) > 2:
        # Accepted before the command too, as git's own -C is.
        os.chdir(args[1])
        named, args = os.getcwd(), args[2:]
    try:
        return int(group.main(args, name, standalone_mode=False, obj=named) or 0)
    except click.ClickException as error:
        from gitverdict.secrets import redact

        context = getattr(error, "ctx", None)
        raise VerdictError(redact(error.format_message()), f"{context.command_path if context else name} -h") from None
    except click.Abort:
        raise KeyboardInterrupt from None
