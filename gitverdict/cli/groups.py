"""A command group that imports a command only to run it, and groups its help by task."""

import importlib

import click

from gitverdict import __version__

# Section title -> command name -> (module:attribute under gitverdict.cli, one-line help)
Sections = dict[str, dict[str, tuple[str, str]]]


class LazyGroup(click.Group):
    def __init__(self, name: str, about: str, sections: Sections, epilog: str) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
        super().__init__(name, help=about, epilog=epilog, context_settings=settings)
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

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._targets))
        for title, commands in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in commands.items()])
