"""Runs the rules that compare a change's settings and pipelines before and after."""

import re

from gitverdict.checks import paths
from gitverdict.checks.config import entries, formats, lists, pipelines, steps, switches
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit


def check_change(context: Context) -> None:
    edits = [edit for edit in context.edits if _is_relevant(edit)]
    settings, changed = entries.Settings(context), []
    for edit in edits:
        with context.examining(edit.path):
            try:
                if re.fullmatch(entries.FILES, paths.file_name(edit.path)):
                    before, after = (
                        list(formats.flatten(formats.load(context, side))) for side in (edit.old, edit.new)
                    )
                    settings.add(edit, before, after)
                if re.search(pipelines.FILES, edit.old.path):
                    commands = pipelines.read(context, edit.new) if re.search(pipelines.FILES, edit.path) else []
                    changed.append(steps.Pipeline(edit, pipelines.read(context, edit.old), commands))
            except formats.Unreadable:
                context.leave_unchecked(edit.path, "does not parse, before or after the change")
    for shift in settings.shifts():
        with context.examining(shift.entry.edit.path):
            switches.check(shift)
            lists.check(shift)
    for edit in edits[:1]:
        with context.examining(edit.path):
            steps.compare(context, changed)
            steps.compare_options(context, edits)


def _is_relevant(edit: Edit) -> bool:
    if not (re.fullmatch(entries.FILES, paths.file_name(edit.path)) or re.search(pipelines.FILES, edit.old.path)):
        return False
    if not edit.is_own_work or paths.is_sample(edit.path):
        return False
    return edit.path != edit.old.path or _without_versions(edit.old.text) != _without_versions(edit.new.text)


def _without_versions(text: str) -> str:
    """Most changes to these files only update a version, which no rule reads."""
    return re.sub(r"(?<=@)[\w.]+(?: +# *v?[\d.]+)?$|\d+\.\d+\.\d+", "", text, flags=re.MULTILINE)
