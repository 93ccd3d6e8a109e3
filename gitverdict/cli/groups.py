"""A command group that imports a command only to run it."""

import importlib
import os
from typing import TYPE_CHECKING

import click

from gitverdict import __version__
from gitverdict.cli.catalog import PROGRAMS, Program
from gitverdict.errors import VerdictError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def _accept_repo(command: click.Command) -> None:
    """Every command takes --repo. One that opens no repository itself just runs there, as with `git -C`."""

    def enter(ctx: click.Context, option: click.Parameter, folder: str | None) -> None:
        if folder:
            os.chdir(folder)

    if isinstance(command, click.Group):
        for child in command.commands.values():
            _accept_repo(child)
    elif not any("--repo" in param.opts for param in command.params):
        click.option(
            "--repo", metavar="DIR", callback=enter, is_eager=True, expose_value=False, help="Run in this folder."
        )(command)


class LazyGroup(click.Group):
    def __init__(self, program: Program) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
        super().__init__(program.name, help=program.about, context_settings=settings)
        self._program = program
        version = f"{program.name.replace(' ', '-')} %(version)s"
        click.version_option(__version__, "-V", "--version", message=version)(self)

    def get_help(self, ctx: click.Context) -> str:
        return self._program.help

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._program.targets)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._program.targets:
            return None
        module, _, attribute = self._program.targets[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(f"gitverdict.cli.{module}"), attribute)
        _accept_repo(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._program.targets and not ctx.resilient_parsing:
            from difflib import get_close_matches

            # One executable's commands are easily typed into the other.
            homes = {name: program.name for program in (*PROGRAMS, self._program) for name in program.targets}
            likely = [f"{homes[name]} {name}" for name in get_close_matches(args[0], homes, 1, cutoff=0.7)]
            raise VerdictError(f"{self.name} has no command '{args[0]}'", (likely or [f"{self.name} -h"])[0])
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        return [CompletionItem(name) for name in self._program.targets if name.startswith(incomplete)]
