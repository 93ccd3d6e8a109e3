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
    "shield": "local.quick_shield",
    "agent-hook": "serve.agent_hook",
    "evaluate": "local.quick_evaluate",
    "skills": "local.quick_skills",
}
_QUICK_GATE = {"attest": "gate.quick_attest"}


def verdict() -> int:
    return guarded(_verdict)


def agent_verdict() -> int:
    return guarded(_agent_verdict)


def _quickly(commands: dict[str, str], args: list[str]) -> int | None:
    collect_rarely()
    if not args or args[0] not in commands:
        return None
    code: int | None = __import__(f"gitverdict.cli.{commands[args[0]]}", fromlist=["quick"]).quick(args[1:])
    return code


def _verdict(args: list[str]) -> int:
    if (code := _quickly(_QUICK, args)) is not None:
        return code
    from gitverdict.cli import catalog

    return _run(catalog.verdict, ["--version"] if args == ["version"] else args)


def _agent_verdict(args: list[str]) -> int:
    if (code := _quickly(_QUICK_GATE, args)) is not None:
        return code
    from gitverdict.cli import catalog, hook

    if (code := hook.quick(args)) is not None:
        return code
    return _run(catalog.agent_verdict, args)


def _run(program: Program, args: list[str]) -> int:
    """A command gives its exit code by returning it; None is 0."""
    if args in ([], ["-h"], ["--help"], ["help"]):
        say(program.help)
        return 0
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
