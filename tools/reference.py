"""Write docs/commands.md and the man pages from the commands' own help: python -m tools.reference"""

from collections.abc import Iterator
from pathlib import Path

import click

from gitverdict.cli.catalog import PROGRAMS
from gitverdict.cli.groups import LazyGroup

ROOT = Path(__file__).resolve().parents[1]
EXIT_CODES = "Exit 0 is yes, 1 is no (blocked, destructive, not verified), and 2 is could not tell."


def _helps(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[tuple[str, str]]:
    settings = command.context_settings | {"terminal_width": 100, "max_content_width": 100}
    context = click.Context(command, parent, name, **settings)
    yield context.command_path, command.get_help(context)
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            found = command.get_command(context, child)
            if found and not found.hidden:
                yield from _helps(found, child, context)


def _man_page(group: click.Group, helps: list[tuple[str, str]]) -> str:
    def literal(text: str) -> str:
        escaped = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("`", "\\(ga")
        return "\n".join([".nf", *(f"\\&{line}" for line in escaped.split("\n")), ".fi"])

    name = str(group.name).replace(" ", "-")
    lines = [f'.TH {name.upper()} 1 "" gitverdict "gitverdict manual"', ".SH NAME", f"{name} \\- {group.help}"]
    lines += [".SH SYNOPSIS", literal(helps[0][1]), ".SH COMMANDS"]
    for path, text in helps[1:]:
        lines += [f".SS {path}", literal(text)]
    other = "git-agent-verdict" if name == "git-verdict" else "git-verdict"
    return "\n".join([*lines, ".SH EXIT STATUS", EXIT_CODES, ".SH SEE ALSO", f".BR {other} (1)", ""])


def generated() -> dict[Path, str]:
    files = {}
    page = f"# Command reference\n\n{EXIT_CODES} This page is made from the commands' help by `make reference`.\n"
    for group in map(LazyGroup, PROGRAMS):
        helps = list(_helps(group, str(group.name)))
        files[ROOT / "man" / f"{str(group.name).replace(' ', '-')}.1"] = _man_page(group, helps)
        for path, text in helps:
            page += f"\n{'##' if path == group.name else '###'} {path}\n\n```text\n{text}\n```\n"
    return files | {ROOT / "docs" / "commands.md": page}


if __name__ == "__main__":
    for file, content in generated().items():
        file.write_text(content)
