"""The files that are ours whole: the skill and the extensions. Their last line tells whether the user edited them."""

import hashlib
import json
from pathlib import Path

from gitverdict.integrations.agents.events import FILE_TOOLS, SHELL_TOOLS
from gitverdict.integrations.agents.places import Wiring
from gitverdict.integrations.judgment_tools import JUDGMENTS

_HERE = Path(__file__).parent
_PI_TOOLS = {
    "decision_evaluate": "evaluate",
    "decision_command": "triage",
    "decision_subagent": "subagent",
    "decision_skill": "skills",
    "decision_where": "where",
}


def skill_text() -> str:
    return _stamped((_HERE / "SKILL.md").read_text("utf-8"), "<!-- {} -->")


def extension_files(agent: str, wiring: Wiring, required: bool) -> dict[Path, str]:
    if wiring.extension is None:
        return {}
    names = {"before": SHELL_TOOLS[agent] + FILE_TOOLS[agent], "after": FILE_TOOLS[agent]}
    values: dict[str, object] = {"AGENT": agent, "PROGRAM": wiring.program, "REQUIRED": required, "TOOL_NAMES": names}
    if agent == "pi":
        values["TOOLS"] = [{"name": n, "method": verb, **JUDGMENTS[verb]._asdict()} for n, verb in _PI_TOOLS.items()]
    # opencode starts each file in its folder of plugins, and none further down.
    entry = wiring.extension.parent if agent == "opencode" else wiring.extension
    texts = {entry / source.name: source.read_text("utf-8") for source in sorted((_HERE / agent).glob("*.js"))}
    texts[wiring.extension / "hook.js"] = (_HERE / "hook.js").read_text("utf-8")
    texts[wiring.extension / "installed.js"] = "".join(
        f"export const {name} = {json.dumps(value, indent=2)};\n" for name, value in values.items()
    )
    return {path: _stamped(text, "// {}") for path, text in texts.items()}


def is_unedited(text: str) -> bool:
    """True for what any version of gitverdict wrote, with either kind of line end."""
    body, _, last = text.replace("\r\n", "\n").rstrip().rpartition("\n")
    return _stamp(body) in last


def _stamped(body: str, comment: str) -> str:
    return f"{body}\n{comment.format(_stamp(body))}\n"


def _stamp(body: str) -> str:
    return f"git verdict integrate updates this file until you edit it: {hashlib.sha256(body.encode()).hexdigest()[:8]}"
