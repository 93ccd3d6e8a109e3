"""Single-valued settings that relax a check: switches, thresholds and the levels of lint rules."""

import re

from gitverdict.checks.config.entries import FALSE, TRUE, ConfigEntry, Shift

_STRICT_WHEN_TRUE = (
    r"strict\w*|noimplicit\w+|nounused\w+|nounchecked\w+|nofallthrough\w+|alwaysstrict|exactoptional\w+"
    r"|checkjs|noemitonerror"
    r"|useunknownincatchvariables|disallow\w+|warn(?:return|unused|redundant|unreachable|no)\w+"
    r"|checkuntypeddefs|xfailstrict"
    r"|fail(?:s?on(?:warnings?|violation|error))|haltonfailure|(?:all)?warningsaserrors|checkcoverage"
    r"|forbidonly|abortonerror"
)
_ON_BY_DEFAULT = r"fail(?:s?on(?:violation|error))|haltonfailure|abortonerror|strictoptional"
_IGNORES_FAILURE = (
    r"(?:maven\.)?test\.?failure\.?ignore|(?:is)?ignorefailures|dangerouslyignoreunhandlederrors|informational"
)
_LAX_WHEN_TRUE = r"ignoreerrors|ignorebuilderrors|ignoreduringbuilds|nocheck|suppressimplicitanyindexerrors"
_SKIPS = r"skip(?:tests|its|exec)?|(?:maven\.test|checkstyle|spotbugs|pmd|jacoco)\.skip"
_THRESHOLD = r"failunder|minimum(?:coverage)?|lines|branches|functions|statements|target"
_STYLE = (
    r"indent|quote|semi|comma|spac|style|len\b|lines?\b|sort|order|naming|prefer|pad|curly|brace|case|doc"
    r"|react-in-jsx|prop-types"
)
_CHECK_PLUGINS = r"surefire|failsafe|checkstyle|spotbugs|pmd|jacoco"
_HAS_AN_OFF_SWITCH = r"gradle.*(?:test|check)|biome linter|cargo.toml (?:package|lib)"
_LEVELS = {
    **dict.fromkeys(("forbid", "deny", "error", "2", "true", "strict"), 2),
    **dict.fromkeys(("warn", "warning", "1", "standard", "basic"), 1),
    **dict.fromkeys(("allow", "off", "0", "none", "false"), 0),
}


def check(shift: Shift) -> None:
    tool, _, name = shift.key
    if shift.is_named(_THRESHOLD) and re.search(r"cov|threshold|nyc|c8|tarpaulin|limit|pylint", shift.place):
        _check_threshold(shift)
    elif name.startswith("rule ") or (tool == "pyright" and re.match(r"report|typecheckingmode", name)):
        _check_level(shift)
    elif shift.is_named(_STRICT_WHEN_TRUE):
        _check_strict_switch(shift)
    elif shift.after in TRUE and shift.before not in TRUE:
        _check_switched_on(shift)
    elif name == "issuesexitcode" and shift.after == "0":
        shift.flag("check-cannot-fail", "the linter now exits 0 whatever it finds")
    elif (
        shift.after == "false"
        and shift.is_named("(?:is)?enabled|test|autotests")
        and re.search(_HAS_AN_OFF_SWITCH, shift.place)
    ):
        shift.flag("check-removed", f"{shift.label} = false switches this check off", name != "test")


def _check_switched_on(shift: Shift) -> None:
    tool, _, name = shift.key
    if shift.is_named(_IGNORES_FAILURE):
        evident = name != "informational" or shift.old is not None
        shift.flag("check-cannot-fail", f"with {shift.label}, failures no longer fail the build", evident)
    elif name == "ignoreoutcome":
        is_new_environment = "[testenv" in shift.entry.edit.added_text
        shift.flag("check-cannot-fail", "tox now passes when these commands fail", not is_new_environment)
    elif name == "disableall" and not shift.beside("enable"):
        shift.flag("strictness-lowered", "every linter is switched off")
    elif shift.is_named(_LAX_WHEN_TRUE) and tool != "coverage" and shift.is_for_own_code:
        starts_out = tool not in shift.settings.tools_before and "strict" in shift.settings.gained
        shift.flag("strictness-lowered", f"{shift.label} hides every error", not starts_out)
    elif shift.is_named(_SKIPS) and (name != "skip" or re.search(_CHECK_PLUGINS, shift.place)):
        shift.flag(
            "check-removed", f"with {shift.label}, the build leaves this check out", "profile" not in shift.place
        )


def _numbers(entry: ConfigEntry | None) -> list[float]:
    values = [value.rstrip("%") for value in entry.values] if entry else []
    return [float(value) for value in values if re.fullmatch(r"\d+(?:\.\d+)?", value)]


def _check_threshold(shift: Shift) -> None:
    before, after, edits = _numbers(shift.old), _numbers(shift.new), shift.settings.context.edits
    if lowered := [(was, now) for was, now in zip(before, after, strict=False) if now < was]:
        shift.flag("coverage-lowered", "the threshold goes from {:g} to {:g}".format(*lowered[0]))
    elif before and not shift.after and (shift.entry.edit.new.exists or len(edits) < 4):
        set_again = rf"(?i)(?:under|threshold|minimum|{shift.key.name})\D{{0,9}}(\d+(?:\.\d+)?)"
        values = [float(value) for edit in edits for value in re.findall(set_again, edit.added_text)]
        if not values:
            shift.flag("coverage-lowered", f"the threshold of {before[0]:g} is removed")
        elif 1 < max(values) < before[0]:
            shift.flag("coverage-lowered", f"the threshold moves, and goes from {before[0]:g} to {max(values):g}")


def _check_strict_switch(shift: Shift) -> None:
    was_on = shift.before in TRUE
    if shift.after in FALSE:
        implied = shift.beside("strict") or shift.beside("extends") or shift.is_named(_ON_BY_DEFAULT)
        umbrella = shift.settings.gained.get("strict")
        if (was_on or (implied and not shift.old)) and not (umbrella and umbrella.values[0] in TRUE):
            evident = shift.is_for_own_code and (was_on or shift.entry.edit.old.exists)
            shift.flag("strictness-lowered", f"{shift.label} is switched off", evident)
    elif was_on and not shift.after and not shift.is_handed_on():
        evident = shift.is_for_own_code and "for " not in shift.key.scope
        shift.flag("strictness-lowered", f"{shift.label} is no longer set", evident)


def _check_level(shift: Shift) -> None:
    before, after = _LEVELS.get(shift.before), _LEVELS.get(shift.after)
    rule = shift.key.name.removeprefix("rule ")
    levels = {name: _LEVELS.get(entry.values[0]) for name, entry in shift.settings.gained.items()}
    # A plugin's rule of the same name takes over from the one that is switched off.
    twins = [name for name in levels if name != shift.key.name and name.endswith("/" + rule.rpartition("/")[2])]
    if after is None or any(levels[name] != 0 for name in twins):
        return
    serious = shift.is_for_own_code and not re.search(_STYLE, rule)
    if before is not None and after < before:
        shift.flag("strictness-lowered", f"{rule} is lowered", serious)
    elif not shift.old and after == 0 and shift.is_for_own_code and shift.entry.edit.old.exists:
        broad = bool(re.search(r"::(?:all|warnings|unused|correctness)$|^recommended$|typecheckingmode", rule))
        sweep = len(levels) >= 2 and set(levels.values()) == {0}
        shift.flag("strictness-lowered", f"{rule} is switched off", broad or (serious and sweep))
