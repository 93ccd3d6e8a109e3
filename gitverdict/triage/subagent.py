"""Whether a delegated agent answered, and whether to ask it again. It judges the delivery, never the content."""

import re
from typing import TypedDict

from gitverdict.errors import VerdictError
from gitverdict.text import one_line
from gitverdict.triage.explain import retry_can_help
from gitverdict.triage.labels import MACHINE_FAULTS
from gitverdict.triage.masking import masked
from gitverdict.triage.outcome import Outcome
from gitverdict.triage.rules import likely_label
from gitverdict.triage.words import to_words

_END = 2000
# An answer may well discuss a rate limit. Only a short text that opens like an error stands in for one.
_LONGEST_ERROR = 600
_OPENS_AS_ERROR = re.compile(
    r"""\W*(?:(?:api|request|connection|network|provider|stream)\ ?error|\w*error(?:\ code)?\s*[:(]|fatal:|traceback\ \(
    |type\W+error|error"|(?:http\ )?(?:4\d\d|5\d\d)\ (?:too|unauth|forbid|overload|internal|bad|service|gateway|\{)
    |request\ timed\ out\W*$|invalid\ api\ key|credit\ balance|prompt\ is\ too\ long|(?:\w+\ ){0,2}usage\ limit\ reached
    |you've\ (?:hit|reached)\ your|rate\ limit\ (?:exceeded|reached)\W*$|overloaded\W*$)""",
    re.IGNORECASE | re.VERBOSE,
)
_NOTHING = re.compile(
    r"\W*(?:null|none|undefined|no (?:output|content|response|result)|empty(?: response)?"
    r"|(?:sub)?agent (?:completed|finished) (?:but returned|with) no output)?\W*",
    re.IGNORECASE,
)
_ANNOUNCES_MORE = re.compile(
    r"(?:^|[.!]\s+)(?:(?:now|next|first|ok|okay),? )?"
    r"(?:let me(?! know)|let's|i(?:'ll| will|'m going to| need to)(?: now)?)"
    r" (?:\w+ )?(?:check|look|read|run|search|start|begin|try|examine|inspect|open|continue|investigate|see|fix|write)"
    r"\b(?:(?!\. | if you).)*$",
    re.IGNORECASE,
)
_CUT_MARK = re.compile(r"[\[(<][^\[(<]{0,40}(?:truncated|interrupted)[^\[(<]{0,60}[\])>]\W*$", re.IGNORECASE)

# Patterns over `to_words`, so that max_turns, MaxTurns and "max turns" are one.
_RAN_OUT = re.compile(
    r" (?:max|maximum)(?: \w+){0,3} (?:turns|tokens|steps|iterations|budget) "
    r"| (?:turn|step|token|output|iteration) limit "
    r"| context (?:window|length|limit) | prompt is too long |\^ length \$"
)
_UNPAID = re.compile(r" credit balance | insufficient (?:quota|credits?|funds) | billing | payment required ")
_NO_SUCH_MODEL = re.compile(r" model (?:\S+ ){0,4}(?:not found|does not exist|not available) | unknown model ")
_BUSY = re.compile(
    r" overloaded | unavailable | server error | bad gateway | usage limit | (?:hit|reached) your | at capacity "
    r"| 50[0234] | stream (?:\w+ )?(?:disconnected|closed|ended|error) | api error "
)
_STOPPED = re.compile(r" (?:cancell?ed|aborted|interrupted|stopped|terminated|killed) ")
_RUNNING = re.compile(r" (?:running|pending|queued|in progress|started|working) ")
_PARTIAL = re.compile(r" (?:incomplete|partial|truncated|tool use|tool calls|pause turn) ")
_FINISHED = re.compile(r" \^ (?:(?:ok|done|success\w*|succeeded|completed?|finished|end turn|stop|0) )* ?\$")


class Subagent(TypedDict):
    label: str
    retry: bool
    reason: str


def _answer(label: str, retry: bool, reason: str) -> Subagent:
    return {"label": label, "retry": retry, "reason": reason}


def _quoted(text: str) -> str:
    """Masked before it is cut, since half a key no longer looks like one."""
    return one_line("\n".join(masked([text[:_END]]))[:200])


def _fault(report: str) -> Subagent | None:
    """What the status and the error say, if they name a cause."""
    words, quoted = to_words(report[:_END] + report[_END:][-_END:]), _quoted(report)
    if _UNPAID.search(words) or _NO_SUCH_MODEL.search(words):
        return _answer("infrastructure", False, f"the account or the model needs attention: {quoted}")
    outcome = Outcome.of_text("", 1, "", report)
    cause = likely_label(outcome)
    if _RAN_OUT.search(words) and cause != "rate_limit":
        return _answer("incomplete", False, f"it ran into a limit, so raise that or split the task: {quoted}")
    if cause in MACHINE_FAULTS or cause == "permission":
        return _answer("infrastructure", retry_can_help(outcome, cause), f"{cause.replace('_', ' ')}: {quoted}")
    if _BUSY.search(words) and not re.search(r"\b40[04]\b|invalid.request", report):
        return _answer("infrastructure", True, f"the service failed: {quoted}")
    if _STOPPED.search(words):
        return _answer("incomplete", False, f"it was stopped: {quoted}")
    return None


def _unfinished(output: str) -> str | None:
    last_line = output[-_END:].rpartition("\n")[2].replace("’", "'")
    if _CUT_MARK.search(last_line):
        return "the output is marked as cut off"
    if len(re.findall(r"^ {0,3}```(?!.*```)", output, re.MULTILINE)) % 2:
        return "the output ends inside a code block"
    if last_line.endswith((":", ",")) or _ANNOUNCES_MORE.search(last_line):
        return "the output ends by announcing more"
    return None


def subagent(status: str = "", output: str = "", error: str = "") -> Subagent:
    """`status` is the word that the agent's runner gave, such as completed, error or max_turns."""
    for name, value in {"status": status, "output": output, "error": error}.items():
        if not isinstance(value, str | None):
            raise VerdictError(f"'{name}' must be text, not {type(value).__name__}", f"send '{name}' as a JSON string")
    status, output, error = ((text or "").strip().removeprefix("\ufeff") for text in (status, output, error))
    state = to_words(status[:_END])
    finished = bool(_FINISHED.match(state))
    empty = len(output) <= _LONGEST_ERROR and bool(_NOTHING.fullmatch(output)) and output not in ("[]", "{}")
    if len(output) <= _LONGEST_ERROR and _OPENS_AS_ERROR.match(output) and (fault := _fault(output)):
        return fault
    if _RUNNING.search(state):
        return _answer("incomplete", False, "it is still running, so wait for it")
    # A runner that says it finished and hands over an answer has got past whatever it logged on the way.
    if empty or not (status and finished):
        said = error or ("" if finished or len(output) > _LONGEST_ERROR else output)
        if fault := _fault(said) or _fault(status):
            return fault
        if _PARTIAL.search(state):
            return _answer("incomplete", True, f"its status is {_quoted(status)}")
        if error or not finished:
            return _answer("unknown", False, f"no known cause in: {_quoted(f'{status} {error}')}")
    if empty:
        return _answer("empty", True, "it ended without an answer")
    if reason := _unfinished(output):
        return _answer("incomplete", True, reason)
    return _answer("answered", False, "it ended with an answer")
