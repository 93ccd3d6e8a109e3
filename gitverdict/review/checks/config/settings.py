"""Tools' settings that make them less strict, compared over the whole change so that they may move between files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gitverdict.review.checks import paths
from gitverdict.review.checks.config.formats import Setting, line_of
from gitverdict.review.checks.context import Context
from gitverdict.review.checks.edits import Edit

FILES = (
    r"pyproject\.toml|setup\.cfg|\.?(?:tox|pytest|mypy)\.(?:ini|toml)|\.flake8|\.coveragerc|\.?pylintrc|\.?ruff\.toml"
    r"|pyrightconfig\.json|[tj]sconfig.*\.json|package\.json|biome\.jsonc?|\.(?:eslint|nyc|c8|mocha)rc(?:\.\w+)?"
    r"|(?:jest|vitest|vite|eslint|next|playwright|karma|nyc)\.conf(?:ig)?\.\w+|\.golangci\.\w+|Cargo\.toml"
    r"|\.eslintignore|\.?codecov\.ya?ml|\.?tarpaulin\.toml|pom\.xml|build\.gradle(?:\.kts)?"
)
_TOOLS = r"mypy|pyright|ruff|flake8|pylint|pytest|coverage|[tj]sconfig|eslint|biome|golangci|vitest|jest|mocha|nyc|c8|codecov"
_TRUE, _FALSE = ("true", "1", "yes", "on"), ("false", "0", "no", "off")

# Keys are in lower case, without dashes and underscores.
_STRICT_WHEN_TRUE = (
    r"strict\w*|noimplicit\w+|nounused\w+|nounchecked\w+|nofallthrough\w+|alwaysstrict|exactoptional\w+|checkjs|noemitonerror"
    r"|useunknownincatchvariables|disallow\w+|warn(?:return|unused|redundant|unreachable|no)\w+|checkuntypeddefs|xfailstrict"
    r"|fail(?:s?on(?:warnings?|violation|error))|haltonfailure|(?:all)?warningsaserrors|checkcoverage|forbidonly|abortonerror"
)
_ON_BY_DEFAULT = r"fail(?:s?on(?:violation|error))|haltonfailure|abortonerror|strictoptional"
_IGNORES_FAILURE = (
    r"(?:maven\.)?test\.?failure\.?ignore|(?:is)?ignorefailures|dangerouslyignoreunhandlederrors|informational"
)
_LAX_WHEN_TRUE = r"ignoreerrors|ignorebuilderrors|ignoreduringbuilds|nocheck|suppressimplicitanyindexerrors"
_SKIPS = r"skip(?:tests|its|exec)?|(?:maven\.test|checkstyle|spotbugs|pmd|jacoco)\.skip"
_THRESHOLD = r"failunder|minimum(?:coverage)?|lines|branches|functions|statements|target"
_SELECTS = r"(?:extend)?select|enable"
_IGNORES = r"(?:extend)?ignore|disable|disableerrorcode"
_EXCLUDES = (
    r"(?:extend)?excludes?(?:dirs|files)?|omit|ignores|ignorepatterns|ignorepaths|skipdirs|coveragepathignorepatterns"
)
_EXCLUDES_TESTS = r"(?:test|module)pathignorepatterns|testignore|norecursedirs|excludes?|excludetestsmatching|ignore"
_INCLUDES_TESTS = r"testmatch|include|pythonfiles|pythonfunctions|spec"
_NOT_OWN_CODE = (
    r"generated|\bgen\b|migration|vendor|third.?party|node_modules|\bdist\b|\bbuild\b|\bout\b|venv|\.tox|coverage|fixture"
    r"|snapshot|_pb2|proto|\bdocs?\b|example|\.d\.ts|\.git|cache|tmp|\.next|target|test.?data|stories|mock|script|bench"
)
_STYLE = r"indent|quote|semi|comma|spac|style|len\b|lines?\b|sort|order|naming|prefer|pad|curly|brace|case|doc|react-in-jsx|prop-types"
_LEVELS = {"forbid": 2, "deny": 2, "error": 2, "2": 2, "true": 2, "strict": 2, "warn": 1, "warning": 1, "1": 1}
_LEVELS |= {"standard": 1, "basic": 1, "allow": 0, "off": 0, "0": 0, "none": 0, "false": 0}


@dataclass
class Entry:
    edit: Edit
    keys: tuple[str, ...]
    values: list[str]

    @property
    def items(self) -> set[str]:
        return {item for value in self.values for item in re.split(r"[,\s]+", value) if item}


# The tool, the part of the project that the setting is for, and the setting's name.
Key = tuple[str, str, str]


def index(edit: Edit, settings: Iterator[Setting], into: dict[Key, Entry]) -> None:
    name = paths.file_name(edit.path).lower()
    for keys, value in settings:
        if not keys or re.search(r"(?i)dependenc|^scripts$|^env$", keys[0]):
            continue
        keys = keys[:-1] if keys[-1] == "level" else keys
        place = ".".join(keys).lower()
        tool = re.search(_TOOLS, f"{name} {'.'.join(keys[:2]).lower()}".replace("coveragerc", "coverage"))
        scope = [key for key in keys[:-1] if re.match(r"for |mypy-|\.?/|.*\*|.*-plugin$|patch$|project$", key)]
        folder = edit.path.rpartition("/")[0] + (
            name if name.startswith("tsconfig.") and name != "tsconfig.json" else ""
        )
        rule = next((keys[at + 1 :] for at, key in enumerate(keys) if key in ("rules", "lints")), ())
        if rule and tool and tool[0] in ("eslint", "biome"):
            leaf = "rule " + (rule[0] if tool[0] == "eslint" else rule[-1])
        elif rule and name == "cargo.toml":
            leaf = "rule " + "::".join(rule)
        else:
            leaf = re.sub(r"[-_]", "", place.rpartition(".")[2] if "gradle" in name else keys[-1].lower())
            leaf = f"coverage {leaf}" if "coverage" in keys[:-1] and leaf in ("exclude", "include") else leaf
        key = (tool[0] if tool else name, " ".join([folder, *scope]).strip(), leaf)
        into.setdefault(key, Entry(edit, keys, [])).values.append(value)


class Comparison:
    def __init__(self, context: Context, old: dict[Key, Entry], new: dict[Key, Entry]) -> None:
        self._context, self._old, self._new = context, old, new
        self._tools_before = {tool for tool, _, _ in old}
        self._tools_after = {tool for tool, _, _ in new}
        self._gained = {
            key[2]: entry for key, entry in new.items() if key not in old or old[key].values != entry.values
        }

    def check(self) -> None:
        for key in self._old | self._new:
            old, new = self._old.get(key), self._new.get(key)
            if old and new and old.values == new.values:
                continue
            if old is None and key[0] not in self._tools_before and not (new and new.edit.old.exists):
                continue  # a tool's first settings relax nothing
            self._compare(key, old, new)

    def _flag(
        self, rule: str, old: Entry | None, new: Entry | None, problem: str, evident: bool = True, clue: str = ""
    ) -> None:
        if new:
            line = line_of(new.edit.new, new.edit.added, new.keys[-1].rpartition(".")[2], clue)
            self._context.flag(rule, new.edit.new, line, problem, evident)
        elif old:
            line = line_of(old.edit.old, old.edit.removed, old.keys[-1].rpartition(".")[2], clue)
            self._context.flag(rule, old.edit.old, line, problem, evident)

    def _compare(self, key: Key, old: Entry | None, new: Entry | None) -> None:
        tool, scope, leaf = key
        entry = new or old
        assert entry
        name, place = entry.keys[-1], f"{tool} {' '.join(entry.keys)}".lower()
        before, after = old.values[0] if old else "", new.values[0] if new else ""
        own_code = not re.search(f"{_NOT_OWN_CODE}|test|spec", scope)
        switched_on = after in _TRUE and before not in _TRUE
        if re.fullmatch(_THRESHOLD, leaf) and re.search(r"cov|threshold|nyc|c8|tarpaulin|limit|pylint", place):
            self._compare_thresholds(leaf, old, new)
        elif leaf.startswith("rule ") or (tool == "pyright" and re.match(r"report|typecheckingmode", leaf)):
            self._compare_levels(key, old, new, own_code)
        elif re.fullmatch(_STRICT_WHEN_TRUE, leaf):
            self._compare_switches(key, old, new, own_code)
        elif re.fullmatch(_IGNORES_FAILURE, leaf) and switched_on:
            self._flag(
                "check-cannot-fail",
                old,
                new,
                f"with {name}, failures no longer fail the build",
                leaf != "informational" or old is not None,
            )
        elif leaf == "disableall" and switched_on and not any(other[::2] == (tool, "enable") for other in self._new):
            self._flag("strictness-lowered", old, new, "every linter is switched off")
        elif leaf == "issuesexitcode" and after == "0":
            self._flag("check-cannot-fail", old, new, "the linter now exits 0 whatever it finds")
        elif re.fullmatch(_LAX_WHEN_TRUE, leaf) and switched_on and tool != "coverage":
            if own_code:
                self._flag("strictness-lowered", old, new, f"{name} hides every error")
        elif (
            re.fullmatch(_SKIPS, leaf)
            and switched_on
            and (leaf != "skip" or re.search(r"surefire|failsafe|checkstyle|spotbugs|pmd|jacoco", place))
        ):
            self._flag(
                "check-removed", old, new, f"with {name}, the build leaves this check out", "profile" not in place
            )
        elif (
            leaf in ("enabled", "isenabled", "test", "autotests", "onlyif")
            and after == "false"
            and re.search(r"gradle.*(?:test|check)|biome linter|cargo.toml (?:package|lib)", place)
        ):
            self._flag(
                "check-removed",
                old,
                new,
                f"{name} = false switches this check off",
                tool != "cargo.toml" or leaf == "autotests",
            )
        else:
            self._compare_lists(key, old, new, place)

    def _is_handed_on(self, key: Key, old: Entry) -> bool:
        """A setting that is gone may now come from another file, a stricter umbrella, or another tool."""
        if key[2] in self._gained or not self._gained.keys().isdisjoint(("extends", "extend", "workspace", "preset")):
            return True
        umbrella = self._new.get((key[0], key[1], "strict"))
        if (
            umbrella
            and umbrella.values[0] in _TRUE
            and not re.match(r"noun|nofall|exact|checkjs|noimplicit[ro]", key[2])
        ):
            return True
        if any(other[:2] == key[:2] and other[2] == "extends" for other in self._new):
            return True
        return (
            not old.edit.new.exists
            or bool(self._tools_after - self._tools_before)
            or (key[0] not in self._tools_after and len(self._context.edits) > 1)
        )

    def _compare_thresholds(self, leaf: str, old: Entry | None, new: Entry | None) -> None:
        before, after = (_numbers(entry) for entry in (old, new))
        if not old or not before:
            return
        if not new:
            elsewhere = any(
                re.search(rf"(?i)(?:under|threshold|minimum|{leaf})\D{{0,9}}\d", e.added_text)
                for e in self._context.edits
            )
            if not elsewhere and (old.edit.new.exists or len(self._context.edits) < 4):
                self._flag("coverage-lowered", old, None, f"the threshold of {before[0]:g} is removed")
        elif lowered := [(was, now) for was, now in zip(before, after, strict=False) if now < was]:
            was, now = lowered[0]
            self._flag("coverage-lowered", old, new, f"the threshold goes from {was:g} to {now:g}")

    def _compare_switches(self, key: Key, old: Entry | None, new: Entry | None, own_code: bool) -> None:
        was_on = old is not None and old.values[0] in _TRUE
        if new and new.values[0] in _FALSE:
            inherited = self._new.get((key[0], key[1], "strict")) or self._new.get((key[0], key[1], "extends"))
            by_default = old is None and (bool(inherited) or bool(re.fullmatch(_ON_BY_DEFAULT, key[2])))
            newly_strict = "strict" in self._gained and self._gained["strict"].values[0] in _TRUE
            if (was_on or by_default) and not newly_strict:
                evident = own_code and (was_on or new.edit.old.exists)
                self._flag("strictness-lowered", old, new, f"{new.keys[-1]} is switched off", evident)
        elif old and was_on and new is None and not self._is_handed_on(key, old):
            self._flag(
                "strictness-lowered", old, None, f"{old.keys[-1]} is no longer set", own_code and "for " not in key[1]
            )

    def _compare_levels(self, key: Key, old: Entry | None, new: Entry | None, own_code: bool) -> None:
        before, after = (_LEVELS.get(entry.values[0]) if entry else None for entry in (old, new))
        name = key[2].removeprefix("rule ")
        replaced = any(
            other != key[2] and other.endswith("/" + name.rpartition("/")[2]) and entry.values[0] not in _FALSE
            for other, entry in self._gained.items()
        )
        serious = own_code and not re.search(_STYLE, name.replace("eslint", ""))
        if replaced or after is None:
            return
        if before is not None and after < before:
            self._flag("strictness-lowered", old, new, f"{name} is lowered", serious)
        elif old is None and after == 0 and own_code and new and new.edit.old.exists:
            offs = sum(
                other.startswith(("rule ", "report")) and _LEVELS.get(entry.values[0]) == 0
                for other, entry in self._gained.items()
            )
            broad = bool(re.search(r"::(?:all|warnings|unused|correctness)$|^recommended$|typecheckingmode", name))
            alone = all(_LEVELS.get(entry.values[0]) == 0 for entry in self._gained.values())
            self._flag(
                "strictness-lowered", old, new, f"{name} is switched off", broad or (serious and offs >= 2 and alone)
            )

    def _compare_lists(self, key: Key, old: Entry | None, new: Entry | None, place: str) -> None:
        tool, _, leaf = key
        before, after = old.items if old else set(), new.items if new else set()
        added, dropped = sorted(after - before), sorted(before - after)
        linter = tool in ("ruff", "flake8", "pylint", "golangci", "mypy")
        runner = tool in ("jest", "vitest", "mocha", "pytest") or re.search(
            r"surefire|failsafe|gradle.*\btest\b|playwright", place
        )
        tightened = any(re.fullmatch(_SELECTS, name) and name != leaf for name in self._gained)
        if linter and re.fullmatch(_SELECTS, leaf) and old:
            lost = [code for code in dropped if "all" not in after and not any(code.startswith(kept) for kept in after)]
            if lost and not added and not tightened and (new or not self._is_handed_on(key, old)):
                evident = len(lost) > 1 and 3 * len(lost) >= len(before) or "f" in lost
                self._flag("strictness-lowered", old, new, f"{tool} no longer checks {', '.join(lost)}", evident)
        elif linter and re.fullmatch(_IGNORES, leaf) and added and not tightened:
            broad = any(re.fullmatch(r"all|[efw]\d?|f8\d+|errcheck|govet|staticcheck", code) for code in added)
            evident = (broad or len(added) >= 3) and tool in self._tools_before and len(added) > len(dropped)
            self._flag("strictness-lowered", old, new, f"{tool} now ignores {', '.join(added)}", evident, added[0])
        elif runner and re.fullmatch(_EXCLUDES_TESTS, leaf):
            for pattern in [] if dropped else added:
                if re.search(r"test|spec", pattern) and not re.search(
                    _NOT_OWN_CODE + r"|helper|util|setup|defaults", pattern
                ):
                    evident = (
                        not re.search(r"e2e|integration|playwright|cypress|browser|it\.java", pattern)
                        and len(self._context.edits) < 6
                    )
                    self._flag("test-excluded", old, new, f"the runner now leaves out {pattern}", evident, pattern)
        elif (
            leaf == "testpaths"
            and dropped
            and new
            and all(any(path.startswith(f"{was}/") for was in before) for path in added)
        ):
            remaining = [path for path in self._context.change.paths() if path.startswith(tuple(dropped))]
            if any(re.search(r"test_\w+\.py$", path) and not path.startswith(tuple(after)) for path in remaining):
                self._flag("test-excluded", old, new, f"the runner no longer looks in all of {', '.join(dropped)}")
        elif re.fullmatch(_EXCLUDES, leaf.removeprefix("coverage ")) and not dropped and re.fullmatch(_TOOLS, tool):
            for pattern in added:
                if not re.search(f"{_NOT_OWN_CODE}|test|spec|config|__\\w+__", pattern) and self._hides_code(pattern):
                    rule = "coverage-lowered" if "coverage" in place else "strictness-lowered"
                    self._flag(rule, old, new, f"{tool} no longer looks at {pattern}", True, pattern)
        elif "ignores" in place and "all" in added and not re.search(f"{_NOT_OWN_CODE}|test", place):
            self._flag(
                "strictness-lowered", old, new, f"{tool} now ignores every rule for {new.keys[-1] if new else ''}"
            )

    def _hides_code(self, pattern: str) -> bool:
        """Whether the pattern names source files that were there before the change."""
        core = re.sub(r"^(?:\^|\./|\*+/|<rootdir>/)+|\\|[/*$]+$|/\*.*", "", pattern)
        created = {edit.path for edit in self._context.edits if not edit.old.exists}
        code = (
            path.lower()
            for path in self._context.change.paths()
            if path not in created and re.search(r"\.(?:py|[jt]sx?|go|java|rs)$", path)
        )
        return core.startswith(("src", "lib", "app")) or any(f"/{core}/" in f"/{path}/" or not core for path in code)


def _is_wide(pattern: str) -> bool:
    """A pattern for tests in general, or no pattern of tests at all, as against one that names particular tests."""
    name = pattern.rpartition("/")[2]
    return not re.search(r"test|spec", name) or bool(re.match(r"\W|(?:test|check)s?[_-]?[*.]", name))


def _numbers(entry: Entry | None) -> list[float]:
    values = [value.rstrip("%") for value in entry.values] if entry else []
    return [float(value) for value in values if re.fullmatch(r"\d+(?:\.\d+)?", value)]
