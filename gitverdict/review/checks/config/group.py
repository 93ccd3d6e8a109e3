"""Runs the rules that compare a change's settings and pipelines before and after."""

import re

from gitverdict.review.checks import paths
from gitverdict.review.checks.config import formats, pipelines, settings, steps
from gitverdict.review.checks.context import Context
from gitverdict.review.checks.edits import Edit


def check_change(context: Context) -> None:
    edits = [edit for edit in context.edits if _is_relevant(edit)]
    old: dict[settings.Key, settings.Entry] = {}
    new: dict[settings.Key, settings.Entry] = {}
    changed = []
    for edit in edits:
        with context.examining(edit.path):
            try:
                if re.fullmatch(settings.FILES, paths.file_name(edit.path)):
                    before, after = (formats.flatten(formats.load(context, side)) for side in (edit.old, edit.new))
                    before, after = iter(list(before)), iter(list(after))
                    settings.index(edit, before, old)
                    settings.index(edit, after, new)
                if re.search(pipelines.FILES, edit.old.path):
                    still_read = re.search(pipelines.FILES, edit.path)
                    commands = pipelines.read(context, edit.new) if still_read else []
                    changed.append(steps.Pipeline(edit, pipelines.read(context, edit.old), commands))
            except formats.Unreadable:
                context.leave_unchecked(edit.path, "does not parse")
    for edit in edits[:1]:
        with context.examining(edit.path):
            settings.Comparison(context, old, new).check()
            steps.compare(context, changed)
            steps.compare_options(context, edits)


def _is_relevant(edit: Edit) -> bool:
    if not (re.fullmatch(settings.FILES, paths.file_name(edit.path)) or re.search(pipelines.FILES, edit.old.path)):
        return False
    if not edit.is_own_work or paths.is_sample(edit.path):
        return False
    return edit.path != edit.old.path or _without_versions(edit.old.text) != _without_versions(edit.new.text)


def _without_versions(text: str) -> str:
    """Most changes to these files only update a version, which no rule reads."""
    return re.sub(r"(?<=@)[\w.]+(?: +# *v?[\d.]+)?$|\d+\.\d+\.\d+", "", text, flags=re.MULTILINE)
