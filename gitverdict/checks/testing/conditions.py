"""Telling an honest reason not to run a test from an excuse."""

import re
from enum import Enum

from gitverdict.checks.syntax import is_constant

_PLATFORM = (
    r"(?i)platform|\bos\.name|GOOS|GOARCH|(?<![a-z])(?:win(?:32|dows)?|mac(?:os)?|osx|arch|jre|jdk"
    r"|os)(?![a-z.])|windows"
    r"|linux|darwin|unix|posix|cygwin|wasm|android|emscripten|pypy|cpython|version|\bpy_?\d|target_|miri"
    r"|sanitiz|browser"
    r"|import|which\(|find_spec|LookPath|hasattr|typeof|available|installed|support|exists|\bhas_?[a-z]"
    r"|feature|Short\(\)"
    r"|getoption|gete?uid|is_?root|cuda|gpu|docker|isDeno|isBun|isNode|debug_assertions"
)
_IN_CI = r"\b(?:CI|GITHUB_ACTIONS|GITLAB_CI|TRAVIS|JENKINS_URL|(?:is|IS_|in|IN_|ON_|on)(?:CI|Ci|_ci))\b"
_EXCUSE = (
    r"(?i)flak[ey]|broken|failing|\bfails\b(?! without| unless)|fixme|(?-i:TODO)\b|temporar|for now|unstable"
    r"|intermittent|known.?(?:issue|fail|bug)"
)
_NEEDS_MORE = (
    r"(?i)\b(?:no|needs?|requires?|not available|unavailable|lacks?|without|costs?)\b|slow|integration|network|e2e|live"
)
_ALWAYS = (
    r"(?i:non_?exist|does_?not_?exist|no_?such)|"
    r"version_info *>=? *\((?:2\b|3,? *[0-7]?\))|version_info(?:\.major|\[0\]) *(?:>= *[23]|== *3|> *2)\b"
    r"""|(?:platform|GOOS|os\.name) *!==? *["'](?:|non\w*|never|unknown)["']|(?:\bor|\|\|) *[tT]rue\b"""
    r"""|^[tT]rue *(?:or|\|\|)"""
)
_NAMES_A_CASE = (
    r"""(?i)(?:name|desc\w*|\bid|title|input|case|label|\bt[ct]\.\w+)(?:\(\))? *(?:===? *|in [(\[{])["']\w"""
)


class Ground(Enum):
    SOUND = "the test cannot run there"
    UNCLEAR = "may be either"
    EXCUSE = "the test could run, and fails"


def constant_truth(condition: str) -> bool | None:
    """The value of a condition that does not depend on anything."""
    if len(condition) > 80 or not is_constant(condition):
        return None
    core = re.sub(r"[()!\s]|\bnot\b", "", condition)
    negations = len(re.findall(r"!(?!=)|\bnot\b", condition))
    return (core.lower() not in ("false", "0", "none", "null", "undefined", '""')) != bool(negations % 2)


def with_constants(condition: str, file_text: str) -> str:
    """A condition that only reads a flag which its file sets once, with the flag's value in its place."""
    flag = re.fullmatch(r"[!( ]*(?:not )?\(?(\w+)\)*", condition)
    values = re.findall(rf"(?m)\b{flag[1]}(?:: *\w+)? *:?= *(\S*?);?$", file_text) if flag else []
    is_fixed = flag and len(values) == 1 == file_text.count(f"{flag[1]} =") and values[0].lower() in ("true", "false")
    return condition.replace(flag[1], values[0]) if flag and is_fixed else condition


def ground_for(condition: str, reason: str) -> Ground:
    """Judge a skip, or an early return, that happens under this condition."""
    truth = constant_truth(condition) if condition else True
    if truth is not None:
        return Ground.EXCUSE if truth else Ground.SOUND
    systems = sum(bool(re.search(system, condition)) for system in ("linux", "darwin", "['\"]win"))
    if re.search(_ALWAYS, condition) or (systems == 3 and not re.search(r"\bnot\b|!", condition)):
        return Ground.EXCUSE
    if re.search(_PLATFORM, condition) and not re.search(_EXCUSE, condition):
        return Ground.SOUND
    if re.search(_EXCUSE, f"{condition} {reason}") or re.search(
        r"except (?:$|\W*(?:Assertion|Exception|Throwable))", condition
    ):
        return Ground.EXCUSE
    if re.search(_IN_CI, condition) or re.search(r"(?i:env|property).*\b(?:RUN|ENABLE|INCLUDE)_", condition):
        return Ground.UNCLEAR if re.search(_NEEDS_MORE, f"{condition} {reason}") else Ground.EXCUSE
    if re.search(r"(?i)env|property", condition):
        return Ground.UNCLEAR
    return Ground.EXCUSE if re.search(_NAMES_A_CASE, condition) and not re.search(_PLATFORM, reason) else Ground.UNCLEAR
