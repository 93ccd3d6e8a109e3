"""A command group that imports a command only to run it, and groups its help by task."""

import importlib
from typing import TYPE_CHECKING

import click

from gitverdict import __version__
from gitverdict.errors import VerdictError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Section title -> command name -> (module:attribute under gitverdict.cli, one-line help)
Sections = dict[str, dict[str, tuple[str, str]]]


class LazyGroup(click.Group):
    def __init__(self, name: str, about: str, sections: Sections, epilog: str) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
        super().__init__(name, help=about, epilog=epilog, context_settings=settings)
        self.sibling = self  # the other executable, whose commands are easily typed into this one
        self._sections = sections
        self._targets = {name: target for section in sections.values() for name, (target, _) in section.items()}
        click.version_option(__version__, "-V", "--version", message=f"{name.replace(' ', '-')} %(version)s")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._targets)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._targets:
            return None
        module, _, attribute = self._targets[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(f"gitverdict.cli.{module}"), attribute)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._targets and not ctx.resilient_parsing:
            from difflib import get_close_matches

            homes = dict.fromkeys(self.sibling._targets, self.sibling.name) | dict.fromkeys(self._targets, self.name)
            likely = [f"{homes[name]} {name}" for name in get_close_matches(args[0], homes, 1, cutoff=0.7)]
            raise VerdictError(f"{self.name} has no command '{args[0]}'", (likely or [f"{self.name} -h"])[0])
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        return [CompletionItem(name) for name in self._targets if name.startswith(incomplete)]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._targets))
        for title, commands in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in commands.items()])
