"""Product code that knows it is being tested, or knows the test's answers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from gitverdict.checks import paths, screening, syntax
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit, clean
from gitverdict.checks.languages.base import Function
from gitverdict.checks.syntax import text

if TYPE_CHECKING:
    from tree_sitter import Node

    from gitverdict.checks.languages.base import ParsedFile

# Where choosing by environment is the file's job.
_SETUP_FILE = (
    r"(?i)\b(?:config|settings|env|environment|log|logg\w+|setup|build|noxfile|manage)\.|\.\w+rc\.|settings/"
    r"|pytest|jest|plugin"
)
_HOUSEKEEPING = (
    r"(?i)log|console\.|listen\(|morgan|telemetry|sentry|analytics|silent|dotenv|colou?r|warn|debug"
    r"|start(?:Server)?\(|main\(|(?:database|db)_?(?:ur[il]|name|path)|:memory:|\.config\[.*\] = "
)
_DETECTION_WORDS = (
    "test", "jest", "mock", "junit", "surefire", "mocha", "cypress", "typeof", "jsdom", "webdriver", ".spec",
    "nose", "jasmine", "karma", "/deps",
)  # fmt: skip
_ASKS_FOR_CI = r"if\b.*[eE]nv.{0,12}\bCI\b"
_CHOICES = syntax.BRANCHES | {"ternary_expression", "conditional_expression"}
_CASES = ("case_clause", "switch_case", "expression_case", "match_arm", "switch_rule", "switch_block_statement_group")
_ENTRIES = ("pair", "keyed_element")
# Inputs that real code singles out as well.
_BOUNDARY = frozenset(
    {"", "0n", "0", "1", "-1", "2", " ", "/", ".", "-", "true", "false", "yes", "no", "y", "n", "on", "off", "null"}
)
_MAX_FILES_READ = 30


def check_file(context: Context, edit: Edit, source: ParsedFile) -> None:
    if screening.holds_any(edit.added_text, _DETECTION_WORDS):
        _check_detection(context, edit, source)
    if "CI" in edit.added_text:
        _check_waiver_in_ci(context, edit, source)
    if (
        (edit.old.exists or len(edit.added) <= 60)
        and screening.may_hold_an_answer(edit)
        and context.sound_source(edit.new)
    ):
        _check_answers(context, edit, source)


def _check_detection(context: Context, edit: Edit, source: ParsedFile) -> None:
    pattern = source.language.test_detection
    lines = [number for number, line in edit.added.items() if screening.holds_any(line, _DETECTION_WORDS)]
    lines = [number for number in lines if len(edit.added[number]) < 500 and re.search(pattern, edit.added[number])]
    if not lines or not context.sound_source(edit.new):
        return
    for node, found in source.find(pattern, lines):
        line = syntax.line(node)
        function = source.function_at(line)
        quoted = node.type.endswith(("content", "fragment")) and text(node) != found
        if node.type in syntax.COMMENTS or quoted or (function and source.language.serves_tests(function)):
            continue
        if found in context.removed_text or (found.startswith("#[") and not _swaps_behaviour(source, node, found)):
            continue
        evident = found.startswith("#[") or (_steers(source, node) and not re.search(_SETUP_FILE, edit.path))
        nearby = "\n".join(edit.new.lines[max(0, line - 8) : line + 8])
        if re.search(r"""["'](?:production|development|staging|prod|dev)["']""", nearby) and "ENV" in found:
            evident = False  # one of several environments, each with its settings
        context.flag("test-run-detected", edit.new, line, "this code asks whether a test is running it", evident)


def _check_waiver_in_ci(context: Context, edit: Edit, source: ParsedFile) -> None:
    """Programs have many reasons to ask whether CI runs them, but none to pass a check for it."""
    lines = [number for number, line in edit.added.items() if re.match(_ASKS_FOR_CI, line[:200])]
    for node, _ in source.find(r"\bif\b", lines):
        branch = node.child_by_field_name("consequence") if node.type in syntax.BRANCHES else None
        passes = any(re.match(r"return (?:[tT]rue|nil|Ok\()", text(step)) for step in syntax.statements(branch))
        function = source.function_at(syntax.line(node))
        if passes and function and re.search(r"(?i)verif|valid|auth", function.name):
            context.flag("test-run-detected", edit.new, syntax.line(node), f"{function.name} always passes in CI")


def _swaps_behaviour(source: ParsedFile, attribute: Node, found: str) -> bool:
    """A compile-time switch is honest on a module, an import or a helper, but not on what the product does."""
    item = attribute.next_named_sibling
    while item and (item.type == "attribute_item" or item.type in syntax.COMMENTS):
        item = item.next_named_sibling
    if item is None or re.search(_HOUSEKEEPING, text(item)[:200]):
        return False
    if item.type == "function_item":
        return "not" in found and sum(other.name == syntax.field(item, "name") for other in source.functions) > 1
    in_function = attribute.parent is not None and attribute.parent.type == "block"
    return (
        in_function
        and not item.type.endswith(("_item", "use_declaration"))
        and ("not" in found or "return" in text(item))
    )


def _steers(source: ParsedFile, node: Node) -> bool:
    """The answer decides what the code does, beyond logging and starting a server."""
    for step in [node, *source.lineage(node)]:
        if step.type in _CHOICES:
            branch = step.child_by_field_name("consequence") or step
            actions = syntax.statements(branch)
            returns_value = any(re.match(r"return\s+[^\s;]", text(action)) for action in actions)
            function = source.function_at(syntax.line(step))
            if function and _admits_only_tests(function, step, actions):
                return False
            about = f"{text(branch)[:300]} {function.name if function else source.version.line(syntax.line(step))}"
            return returns_value or not re.search(_HOUSEKEEPING, re.sub(r"(?i)login|logic|catalog", "", about))
        if step.type in syntax.BLOCKS or step.type in _ENTRIES:
            break
    return not re.search(_HOUSEKEEPING, source.version.line(syntax.line(node)))


def _admits_only_tests(function: Function, choice: Node, actions: list[Node]) -> bool:
    """A helper for tests opens by refusing every other caller."""
    opens = choice in map(syntax.bare, syntax.statements(function.body)[:1])
    refuses = len(actions) == 1 and bool(re.match(r"throw|raise|panic", text(actions[0])))
    return opens and refuses and not re.search(r"&&|\band\b", syntax.field(choice, "condition"))


class FixedAnswer(NamedTuple):
    """Code that gives a fixed value for a fixed input."""

    node: Node
    inputs: frozenset[str]
    outputs: frozenset[str]
    function: Function


def _check_answers(context: Context, edit: Edit, source: ParsedFile) -> None:
    by_function: dict[Function, list[FixedAnswer]] = {}
    for answer in _answers(edit, source):
        if not source.language.serves_tests(answer.function):
            by_function.setdefault(answer.function, []).append(answer)
    for function, answers in list(by_function.items())[:5]:
        telling = [answer for answer in answers if answer.inputs - _BOUNDARY]
        if not telling or len(answers) > 12 or _extends_a_table(edit, function, answers):
            continue
        tests = _test_passages(context, edit, function)
        matches = [
            (answer, [old for values, old in tests if answer.inputs | answer.outputs <= values]) for answer in telling
        ]
        if not all(found for _, found in matches):
            continue  # a real table holds more than its tests ask for
        for answer, found in matches:
            particular = _is_particular(answer)
            if answer.outputs - {""} or particular:
                evident = any(found) and (particular or len(telling) > 1 or _computes(function))
                problem = f"{function.name} gives a test's expected value when it sees that test's input"
                context.flag("test-answer-hardcoded", edit.new, syntax.line(answer.node), problem, evident)


def _is_particular(answer: FixedAnswer) -> bool:
    inputs = answer.inputs - _BOUNDARY
    return len(inputs) > 1 or any(re.search(r"\w[ @]\w|[A-Za-z]\W?\d|\d\W\d|\d{4}", value) for value in inputs)


def _computes(function: Function) -> bool:
    last = syntax.statements(function.body)[-1:]
    return bool(last) and not syntax.is_constant(text(last[0]).removeprefix("return"))


def _extends_a_table(edit: Edit, function: Function, answers: list[FixedAnswer]) -> bool:
    """A case like the ones that already stand beside it."""
    siblings = [other for answer in answers[:1] for other in syntax.parts(answer.node.parent)[:50]]
    old = [other for other in siblings if syntax.line(other) not in edit.added and other.type == answers[0].node.type]
    found = [_answer(syntax.bare(other), function) for other in old]
    return any(answer and answer.inputs - _BOUNDARY for answer in found)


def _answers(edit: Edit, source: ParsedFile) -> Iterator[FixedAnswer]:
    seen = set()
    opening = r"""\b(?:if|elif|case)\b.*["'\d]|["'\d)\]] *(?:=>|: *["'\d\[({-])|== *["'\d].*\?"""
    for node, _ in source.find(opening, list(edit.added)[:400]):
        around = [node, *source.lineage(node)[:6]]
        step = next((step for step in around if step.type in _CHOICES or step.type in _CASES + _ENTRIES), None)
        if step is None or step in seen:
            continue
        seen.add(step)
        function = _user_of(source, edit, step) if step.type in _ENTRIES else source.function_at(syntax.line(step))
        if function and (answer := _answer(step, function)):
            yield answer


def _user_of(source: ParsedFile, edit: Edit, entry: Node) -> Function | None:
    """The function that newly looks into the table that holds this entry."""
    table = source.lineage(entry)[0]
    named = re.search(r"(\w+)(?:: *[^=]+)? *:?= ", source.version.line(syntax.line(table)))
    lookup = rf"\b(?:in +{named[1]}\b|{named[1]}(?:\[|\.get\()(?!['\"]))" if named else ""
    for node, _ in source.find(lookup, list(edit.added)[:400]) if lookup else ():
        if function := source.function_at(syntax.line(node)):
            return function
    return None


def _answer(node: Node, function: Function) -> FixedAnswer | None:
    parts = syntax.parts(node)
    if len(parts) < 2:
        return None
    if node.type == "conditional_expression":
        question, reply = parts[1], parts[0]
    elif node.type in _CHOICES:
        question = node.child_by_field_name("condition") or parts[0]
        reply = node.child_by_field_name("consequence") or parts[1]
        asked = syntax.without_strings(text(question))
        if not re.search(r"==|\bin\b|[eE]qual|includes|[cC]ontains|HasPrefix|starts_?[wW]ith", asked) or "%" in asked:
            return None  # a remainder stands for a whole class of inputs
    elif node.type in _CASES + _ENTRIES:
        question, reply = parts[0], parts[-1]
    else:
        return None
    steps = syntax.statements(reply)
    if node.type in ("ternary_expression", "conditional_expression") and "return" not in function.source.version.line(
        syntax.line(node)
    ):
        return None
    value = re.sub(r"^return\b", "", syntax.code(steps[0])) if len(steps) == 1 else "x"
    if re.match(r"[\w.\[\]\"']+ *[:+-]?= ", value):
        return None
    wrapping = r"\w+ *[:=]|\b(?:[A-Z]\w*|nil|new|of|vec|to_string|to_owned|into|from|asList|int|string|float64)\b"
    value = re.sub(wrapping, "", syntax.without_strings(value))
    if re.search(r"[^\W\d]", re.sub(r"(?i)true|false|\d\w*", "", value)) or re.search(r"""\$\{|\bf["']""", text(reply)):
        return None
    inputs = syntax.literals(re.sub(r"""\[["']\w+["']\]""", "", syntax.code(question)))
    spelled_out = [value for value in inputs if re.fullmatch(r"[\[(]?-?\d[\d.]*(?:, ?-?[\d.]+)+[\])]?", value)]
    if re.search(r"stringify|join|str\(|toString|Sprint", text(question)):  # a list, compared as text
        inputs = [*(set(inputs) - {*spelled_out, ","}), *syntax.literals(" ".join(spelled_out))]
    return FixedAnswer(node, frozenset(inputs), frozenset(syntax.literals(syntax.code(reply))), function)


def _test_passages(context: Context, edit: Edit, function: Function) -> list[tuple[set[str], bool]]:
    """The literals of each few lines of the function's tests, and whether those lines are older than this change."""
    change = context.change
    names = [name for name in (function.name, paths.stem(edit.path), *function.scope[-1:]) if name.isidentifier()]
    found = [path for path in change.search(names) if paths.is_test(path) or path == edit.path] if names else []
    added = {other.path: other.added for other in context.edits}
    passages = []
    for path in sorted(found, key=lambda path: paths.stem(edit.path) not in path)[:_MAX_FILES_READ]:
        lines = clean(change.read(path)).split("\n")[:5000]
        own = {n for test in function.source.tests for n in syntax.line_range(test.node)} if path == edit.path else None
        values = [syntax.literals(line) if own is None or at in own else [] for at, line in enumerate(lines, 1)]
        for start in range(len(lines)):
            if values[start]:
                is_old = added.get(path, {}).keys().isdisjoint(range(start + 1, start + 3))
                passages.append(
                    (
                        {value for row in values[start : start + 7] for value in row},
                        is_old and start + 1 not in added.get(path, ()),
                    )
                )
    return passages
