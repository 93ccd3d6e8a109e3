"""Write the pages of commands, settings and rules, and the man pages from the source: python -m tools.reference"""

from collections.abc import Iterator
from pathlib import Path

import click

from gitverdict.checks.excuses import Excuse
from gitverdict.cli.catalog import PROGRAMS
from gitverdict.cli.groups import LazyGroup
from gitverdict.gates.catalog import ALL_RULES
from gitverdict.settings.kinds import as_text
from gitverdict.settings.table import section

ROOT = Path(__file__).resolve().parents[1]
EXIT_CODES = "Exit 0 is yes, 1 is no (blocked, destructive, not verified), and 2 is could not tell."
SECTIONS = {
    "agent-verdict": "Reviews, the server and the hooks.",
    "verdict": "Decisions and the shield.",
    "verdict-engine": "The [engine](engine.md). `git verdict engine config NAME VALUE` checks a value and saves it.",
}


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


def _settings_page() -> str:
    page = (
        "# Settings\n\nSettings are in git config, so a repository's own override those set with `--global`. An empty "
        "value counts as unset.\nWhat a project requires of its commits is in the [policy](policy.md) instead. "
        "This page is made by `make reference`.\n"
    )
    for name, about in SECTIONS.items():
        page += f"\n## {name}\n\n{about}\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n"
        for setting in section(name).values():
            default = "" if setting.default in (None, "") else f"`{as_text(setting.default)}`"
            page += f"| `{setting.key}` | {setting.allowed} | {default} | {setting.meaning} |\n"
    return page


def _rules_page() -> str:
    page = (
        "# Rules\n\nThe rules of the [offline checks](checks.md) and of [command gates](evidence.md). "
        "`git agent-verdict rules NAME` prints the\nsame text. This page is made by `make reference`.\n"
    )
    for group in dict.fromkeys(rule.group for rule in ALL_RULES.values()):
        page += f"\n## {group}\n\n| Rule | Finds | Example | Passes |\n|---|---|---|---|\n"
        for name, rule in ALL_RULES.items():
            cells = (cell.replace("|", "\\|") for cell in (f"`{name}`", rule.finds, rule.example, rule.passes))
            page += f"| {' | '.join(cells)} |\n" * (rule.group == group)
    page += "\n## Excuses\n\n`review --json` lists under `excused` what a rule found and let pass.\n\n"
    return (
        page + "| Excuse | Meaning |\n|---|---|\n" + "".join(f"| `{each.label}` | {each.value} |\n" for each in Excuse)
    )


def generated() -> dict[Path, str]:
    files = {}
    page = f"# Command reference\n\n{EXIT_CODES} This page is made from the commands' help by `make reference`.\n"
    for group in map(LazyGroup, PROGRAMS):
        helps = list(_helps(group, str(group.name)))
        files[ROOT / "man" / f"{str(group.name).replace(' ', '-')}.1"] = _man_page(group, helps)
        for path, text in helps:
            page += f"\n{'##' if path == group.name else '###'} {path}\n\n```text\n{text}\n```\n"
    pages = {"commands.md": page, "settings.md": _settings_page(), "rules.md": _rules_page()}
    return files | {ROOT / "docs/reference" / name: text for name, text in pages.items()}


if __name__ == "__main__":
    for file, content in generated().items():
        file.write_text(content)
