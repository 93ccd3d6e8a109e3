"""Runs the rules that compare a change's settings and pipelines before and after."""

from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.settings import entries, formats, lines, looser, pipelines, steps
from gitverdict.checks.settings.files import is_pipeline, is_settings


def check_change(context: Context, edits: list[Edit]) -> None:
    settings, changed, examining = entries.Settings(context), [], context.report.examining
    for edit in edits:
        with examining(edit.path):
            try:
                if is_settings(edit.path):
                    before, after = (
                        list(formats.flatten(formats.load(context, side))) for side in (edit.old, edit.new)
                    )
                    settings.add(edit, before, after)
                if is_pipeline(edit.old.path):
                    commands = pipelines.read(context, edit.new) if is_pipeline(edit.path) else []
                    changed.append(steps.Pipeline(edit, pipelines.read(context, edit.old), commands))
            except formats.Unreadable:
                context.report.leave_unchecked(edit.path, "does not parse, before or after the change")
    for shift in settings.shifts():
        with examining(shift.entry.edit.path):
            looser.check(shift)
    with examining(edits[0].path):
        steps.compare(context, changed)
        steps.compare_options(context, edits)
        lines.check(context, edits)
        lines.check_exemptions(context, edits)
