"""Options that many commands share."""

import click

repo_option = click.option(
    "--repo",
    "repo_path",
    metavar="DIR",
    callback=lambda ctx, option, folder: folder or ctx.obj,  # it may have come before the command
    help="The repository to work in. Default: the current one.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def _seconds(ctx: click.Context, option: click.Parameter, text: str) -> float:
    units = {"s": 1, "m": 60, "h": 3600}
    number, unit = (text[:-1], text[-1]) if text[-1:] in units else (text, "m")
    if not (number.isascii() and number.isdigit() and 0 < int(number[:12]) * units[unit] < 10**7):
        raise click.BadParameter(f"'{text}' is not a duration such as 30 (minutes), 90s, 10m or 2h")
    return float(int(number) * units[unit])


timeout_option = click.option(
    "--timeout",
    "seconds",
    metavar="D",
    default="30m",
    callback=_seconds,
    help="The limit for each command and each reviewer call: minutes, or a number with s, m or h. Default: 30m.",
)
