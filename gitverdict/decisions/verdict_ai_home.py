"""~/.verdict, kept as verdict-ai 0.2 keeps it, since its users' scripts read and edit the files."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from gitverdict import __version__
from gitverdict.decisions.fields import IdeaVerdict, Plan
from gitverdict.decisions.state import State
from gitverdict.errors import VerdictError
from gitverdict.system.files import replace_file, rewrite_file
from gitverdict.system.locks import locked
from gitverdict.text import decode, one_line

Fields = dict[str, Any]

_SECTIONS: dict[str, type] = {"goals": list, "past_decisions": list, "constraints": dict, "preferences": dict}
_RECENT_DECISIONS = 5
NO_PLAN: Plan = {
    "mvp_boundary": "A rejected idea has no plan.",
    "phases": [],
    "success_metrics": [],
    "total_estimated_effort": "none",
    "risks": [],
    "dependencies": [],
}


def home_file(name: str) -> Path:
    return Path.home() / ".verdict" / name


def _damaged(name: str, fault: str) -> VerdictError:
    return VerdictError(f"{home_file(name)} is damaged: {fault}", "mend it in an editor, or move it away")


def _read(name: str) -> Fields:
    try:
        # From a stream, an error gives the place without quoting the line, which may hold a key.
        fields = yaml.safe_load(io.StringIO(decode(home_file(name).read_bytes()))) or {}
    except FileNotFoundError:
        return {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise _damaged(name, one_line(str(error))) from None
    if not isinstance(fields, dict):
        raise _damaged(name, "it is not a list of names with their values")
    return fields


def _dumped(fields: Fields) -> bytes:
    return yaml.safe_dump(fields, allow_unicode=True, sort_keys=False).encode()


def stored_key(provider: str) -> str:
    return str(_read("config.yaml").get(f"{provider}_api_key") or "")


def store_key(provider: str, key: str) -> None:
    with locked(str(home_file(".lock"))):
        keys = _read("config.yaml") | {f"{provider}_api_key": key}
        replace_file(home_file("config.yaml").resolve(), _dumped(keys), 0o600)


def _with_sections(fields: Fields) -> Fields:
    for name, kind in _SECTIONS.items():
        fields[name] = fields.get(name) or kind()
        if not isinstance(fields[name], kind):
            raise _damaged("context.yaml", f"'{name}' has the wrong type")
    return fields


def read_context() -> Fields:
    return _with_sections(_read("context.yaml"))


@contextmanager
def changing_context(*, afresh: bool = False) -> Iterator[Fields]:
    """What the block leaves in it is saved. Keys that we do not know stay."""
    with locked(str(home_file(".lock"))):
        context = _with_sections({}) if afresh else read_context()
        yield context
        now = datetime.now().isoformat()
        context |= {"created_at": context.get("created_at") or now, "updated_at": now}
        rewrite_file(home_file("context.yaml"), _dumped(context))


def context_text() -> str:
    """What a verdict is told of context.yaml."""
    context = read_context()
    recent = [past for past in context["past_decisions"][-_RECENT_DECISIONS:] if isinstance(past, dict)]
    told = {name: context[name] for name in ("goals", "constraints", "preferences")}
    told["recent decisions"] = [
        {name: past[name] for name in ("summary", "outcome", "learning") if past.get(name)} for past in recent
    ]
    told = {name: entries for name, entries in told.items() if entries}
    return _dumped(told).decode() if told else ""


def _plan_page(state: State, plan: Plan) -> str:
    """In the layout that `verdict_ai.read_plan` reads."""

    def labelled(**values: str) -> str:
        return "\n".join(f"**{label.replace('_', ' ')}:** {one_line(text)}" for label, text in values.items())

    def bullets(items: list[str], mark: str = "-") -> str:
        return "\n".join(f"{mark} {one_line(item)}" for item in items)

    facts = labelled(
        Decision=state["decision"].upper(),
        Generated=state["timestamp"],
        Estimated_Effort=plan["total_estimated_effort"],
    )
    phases = [
        f"### Phase {number}: {one_line(phase['name'])}\n\n{labelled(Goal=phase['goal'])}\n\n"
        f"**Tasks:**\n\n{bullets(phase['tasks'], '- [ ]')}\n\n{labelled(Done_Criteria=phase['done_criteria'])}\n\n"
        + labelled(Estimated_Effort=phase["estimated_effort"])
        for number, phase in enumerate(plan["phases"], 1)
    ]
    risks = [labelled(Risk=risk["risk"], Mitigation=risk["mitigation"]) for risk in plan["risks"]]
    sections = {
        "MVP Scope": one_line(plan["mvp_boundary"]),
        "Phases": "\n\n---\n\n".join(phases),
        "Success Metrics": bullets(plan["success_metrics"]),
        "Risks & Mitigations": "\n\n".join(risks),
        "Dependencies": bullets(plan["dependencies"]),
    }
    parts = [f"## {title}\n\n{body}" for title, body in sections.items() if body]
    return "\n\n---\n\n".join([f"# Execution Plan: {one_line(state['summary'])}\n\n{facts}", *parts]) + "\n"


def write_decision(state: State, provider: str) -> dict[str, Path]:
    """Copies of a frozen decision, by kind. `provider` is verdict-ai's name for it."""
    plan, fields, moment = state["plan"] or NO_PLAN, dict(state), state["timestamp"]
    theirs = (name for name in IdeaVerdict.__annotations__ if name != "cites")
    decision = {name: fields[name] for name in theirs if fields[name] is not None}
    made = {"generated_by": f"gitverdict {__version__}", "agent": "Verdict Agent", "provider": provider}
    decision |= {"timestamp": moment, "metadata": made | {"model": state["metadata"].get("model")}}
    summed_up = {"decision": state["decision"], "summary": state["verdict_summary"]}
    standing = {
        "decision_id": state["id"],
        "user_input": state["idea"],
        "verdict": summed_up | {"confidence": state["confidence"], "timestamp": moment},
        "execution": {
            "phases_count": len(plan["phases"]),
            "total_estimated_effort": plan["total_estimated_effort"],
            "mvp_boundary": plan["mvp_boundary"],
        },
        "status": "planned",
        "created_at": moment,
        "updated_at": moment,
    }
    now = datetime.now()
    stem = f"{now:%Y%m%d-%H%M%S}-{state['id']}"
    files = {
        "Decision": (f"decisions/{stem}-decision.json", json.dumps(decision, indent=2, ensure_ascii=False) + "\n"),
        "Plan": (f"plans/{stem}-plan.md", _plan_page(state, plan)),
        "State": (f"state/{stem}-state.json", json.dumps(standing, indent=2, ensure_ascii=False) + "\n"),
    }
    for name, text in files.values():
        replace_file(home_file(name), text.encode("utf-8", "replace"), 0o600)
    with changing_context() as context:
        past = {"decision_id": state["id"], **summed_up, "outcome": "planned", "timestamp": now.isoformat()}
        context["past_decisions"].append(past)
    return {kind: home_file(name) for kind, (name, _) in files.items()}
