"""Runs the rules that compare a change's settings and pipelines before and after."""

import re

from gitverdict.checks import paths
from gitverdict.checks.config import entries, formats, lists, pipelines, steps, switches
from gitverdict.checks.config.files import PIPELINE_FILES, SETTINGS_FILES
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit


def check_change(context: Context, edits: list[Edit]) -> None:
    settings, changed = entries.Settings(context), []
    for edit in edits:
        with context.examining(edit.path):
            try:
                if re.fullmatch(SETTINGS_FILES, paths.file_name(edit.path)):
                    before, after = (
                        list(formats.flatten(formats.load(context, side))) for side in (edit.old, edit.new)
                    )
                    settings.add(edit, before, after)
                if re.search(PIPELINE_FILES, edit.old.path):
                    commands = pipelines.read(context, edit.new) if re.search(PIPELINE_FILES, edit.path) else []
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
