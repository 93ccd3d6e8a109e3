"""`git verdict skills`"""

import click

from gitverdict.cli.local.engine_options import jsonl_option, model_option
from gitverdict.cli.local.quick_engine import command_engine
from gitverdict.cli.local.quick_skills import report
from gitverdict.cli.options import json_option


@click.command()
@click.argument("task", nargs=-1)
@click.option("--catalog", metavar="PATH", help='A JSON list of {"name", "description"}, or a folder of skills.')
@click.option("--limit", type=click.IntRange(1), default=19, show_default=True, help="The most skills to list.")
@model_option
@json_option
@jsonl_option
def skills(
    task: tuple[str, ...], catalog: str | None, limit: int, model: str | None, as_json: bool, jsonl: bool
) -> int:
    """Shortlist the skills for a task, best first.

    Without TASK it reads the task, or {"task": ...}, from stdin. Without --catalog it looks where Claude Code,
    Codex, Gemini CLI and Pi keep skills. A skill that the task names comes first, and the list is empty when
    nothing fits. The task never leaves this machine.
    """
    engine = command_engine(provider="local" if model else None, model=model)
    return report(engine, list(task), catalog, limit, as_json, jsonl)
