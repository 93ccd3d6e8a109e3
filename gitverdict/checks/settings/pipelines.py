"""Finding the commands in CI workflows, package scripts, Makefiles and hooks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import SourceText
from gitverdict.checks.settings import formats
from gitverdict.checks.settings.commands import CheckCommand, commands

PREREQUISITE = "prerequisite"
_SCRIPTS = ("run", "script", "command", "commands", "cmds", "cmd", "bash", "entry")
_IGNORES_FAILURE = ("continue-on-error", "allow_failure", "continueOnError", "soft_fail", "ignore_error")
_ACTIONS = {
    "lint": r"golangci-lint|ruff|clippy|eslint|super-linter|pre-commit/action|flake8|pylint",
    "type": r"mypy|pyright",
}
_JENKINS_STEP = (
    r"(?s)(catchError\([^)]*buildResult: *.SUCCESS[^)]*\)\s*\{\s*)?"
    r"""\bsh\W{1,12}?('''|\"\"\"|'|")(.*?)\2"""
)
_SETUP_ACTION = r"^actions/|setup|cache|install|toolchain|upload|codecov|coveralls"


def read(context: Context, version: SourceText) -> list[CheckCommand]:
    name, text = paths.file_name(version.path), version.text
    if name in ("package.json", "composer.json"):
        loaded = formats.load(context, version)
        scripts = loaded.get("scripts") if isinstance(loaded, dict) else None
        return [
            command
            for script in (scripts.values() if isinstance(scripts, dict) else ())
            for command in commands("\n".join(map(str, script)) if isinstance(script, list) else str(script))
        ]
    if paths.suffix(name) in (".yml", ".yaml"):
        workflow = formats.load(context, version)
        return [] if _is_never_triggered(workflow) else list(_steps(workflow, True))
    if name == "Jenkinsfile":
        return [
            replace(command, can_fail=command.can_fail and not caught)
            for caught, _, script in re.findall(_JENKINS_STEP, text)
            for command in commands(script)
        ]
    if name == "noxfile.py":
        calls = re.findall(r"(?m)^\s*session\.run\(([^)]*)", text)
        spelled = [" ".join(re.findall(r"""["']([^"']*)["']""", call)) for call in calls if call.lstrip()[:1] in "\"'"]
        computed = [CheckCommand("other", "nox", call) for call in calls if call.lstrip()[:1] not in "\"'"]
        return [*commands("\n".join(spelled)), *computed]
    if name == "tox.ini":
        blocks = re.findall(r"(?m)^commands\w* *=(.*(?:\n[ \t].*)*)", text)
        return list(_recipes("\n".join(f" {block}" for block in blocks)))
    if name.lower().endswith(("makefile", "justfile")):
        return list(_recipes(text))
    if name == "Rakefile":
        needed = re.findall(r"\w+", " ".join(re.findall(r"(?m)^task\W+(?:default|ci)\b(.*)", text)))
        return [replace(each, tool=PREREQUISITE) for each in commands("\n".join(f"rake {task}" for task in needed))]
    if context.outline(version) or not re.fullmatch(r"[^.]*|.*\.(?:sh|ps1)", name):
        return []  # a build file, which is read by its lines
    return list(commands(text, stops_on_error=bool(re.search(r"set -\w*e|sh -\w*e", text))))


def _is_never_triggered(workflow: Any) -> bool:
    triggers = workflow.get("on", "") if isinstance(workflow, dict) else ""
    return ([triggers] if isinstance(triggers, str) else list(triggers)) == ["workflow_dispatch"]


def _recipes(text: str) -> Iterator[CheckCommand]:
    """Make, just and tox run each line by itself, and ignore the failure of one that starts with a dash."""
    for line in text.replace("\\\n", " ").split("\n"):
        if umbrella := re.match(r"(?:check|ci|verify|all):([^=#]*)", line):
            needed = commands("\n".join(f"make {target}" for target in umbrella[1].split()))
            yield from (replace(command, tool=PREREQUISITE) for command in needed)
        elif recipe := re.match(r"\s+(?:[\w,-]+: )?@?(-?) *(.*)", line):
            spelled = re.sub(r"\$[({](GO|CARGO|PYTEST|NPM|MVN)[)}]", lambda found: found[1].lower(), recipe[2])
            for command in commands(spelled):
                yield replace(command, can_fail=command.can_fail and not recipe[1])


def _steps(node: Any, can_fail: bool) -> Iterator[CheckCommand]:
    if isinstance(node, list):
        for item in node:
            yield from _steps(item, can_fail)
    if not isinstance(node, dict) or _is_switched_off(node):
        return
    can_fail = can_fail and not any(str(node.get(key)).lower() in ("true", "${{ true }}") for key in _IGNORES_FAILURE)
    for key, value in node.items():
        lines = [value] if isinstance(value, str) else value if isinstance(value, list) else []
        if key in _SCRIPTS and (script := "\n".join(line for line in lines if isinstance(line, str))):
            yield from (replace(found, can_fail=found.can_fail and can_fail) for found in commands(script))
        elif key in ("uses", "id", "template", "extends", "local") and isinstance(value, str):
            yield from _action(key, value, node, can_fail)
        yield from _steps(value, can_fail)


def _action(key: str, name: str, step: dict[str, Any], can_fail: bool) -> Iterator[CheckCommand]:
    if key == "id" and ("run" in step or "uses" in step or "entry" in step):
        return
    options = " ".join(map(str, step["args"])) if isinstance(step.get("args"), list) else ""
    for kind, tools in _ACTIONS.items():
        if (tool := re.search(tools, name)) and "format" not in name:
            yield CheckCommand(
                kind, tool[0], f"{name.partition('@')[0]} {options}".strip(), can_fail and "--exit-zero" not in options
            )
            return
    if key != "id" and not re.search(_SETUP_ACTION, name):
        yield CheckCommand("other", name.partition("@")[0], name.partition("@")[0])


def _is_switched_off(node: dict[str, Any]) -> bool:
    condition = str(node.get("if", node.get("condition", node.get("enabled", "")))).lower()
    if re.match(r"(?:\$\{\{ *)?(?:false|0)\b(?!.*\|\|)|.*&& *false\b", condition):
        return True
    only_rule = node["rules"][0] if isinstance(node.get("rules"), list) and len(node["rules"]) == 1 else node
    when = only_rule.get("when") if isinstance(only_rule, dict) and "if" not in only_rule else None
    return when in ("never", "manual") or node.get("stages") == ["manual"]
