"""The merge request that started GitLab's signer, and what its own pipeline came to."""

import json
import re
import time
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.integrations.forges.api import Api

_COMMANDS_JOB, _VERIFY_JOB = "gitverdict-commands", "gitverdict"
_ENDED = ("success", "failed", "canceled", "skipped", "manual")
_SECONDS_BETWEEN_LOOKS = 10


def _asks_for_review(event: Any) -> bool:
    """A new label or an approval changes nothing that is reviewed."""
    details = event["object_attributes"]
    moved = details.get("oldrev") or "target_branch" in (event.get("changes") or {})
    return details.get("action") in ("open", "reopen") or (details.get("action") == "update" and bool(moved))


def _runs(api: Api, project: int, tip: str, name: str, give_up: float) -> list[Any]:
    """That job in each pipeline of the commit, oldest first, once all have ended or the time is up."""
    while True:
        runs = api.call("GET", f"projects/{project}/repository/commits/{tip}/statuses?name={name}&per_page=100")
        if (runs and all(run["status"] in _ENDED for run in runs)) or time.monotonic() >= give_up:
            return sorted(runs, key=lambda run: int(run["id"]))
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def merge_request_facts(api: Api, payload: bytes, seconds: float) -> dict[str, str]:
    """Nothing when there is nothing to review."""
    try:
        event = json.loads(payload)
        if event["object_kind"] != "merge_request" or not _asks_for_review(event):
            return {}
        number = int(event["object_attributes"]["iid"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise VerdictError(
            "the payload is not one of GitLab's webhooks", "start this job from a webhook for merge request events"
        ) from None
    request = api.call("GET", f"{api.project}/merge_requests/{number}")
    # GitLab updates the merge request a moment after it tells of a push.
    tip = str((event["object_attributes"].get("last_commit") or {}).get("id") or request["sha"])
    if request["state"] != "opened" or not re.fullmatch("[0-9a-f]{40,64}", tip):
        return {}
    source, give_up = int(request["source_project_id"]), time.monotonic() + seconds
    commands, verifying = (_runs(api, source, tip, name, give_up) for name in (_COMMANDS_JOB, _VERIFY_JOB))
    result = commands[-1]["status"] if commands else "missing"
    failed = [run["id"] for run in verifying if run["status"] == "failed"]
    return {
        "PULL": str(number),
        "BASE": f"refs/heads/{request['target_branch']}",
        "TIP": tip,
        "COMMANDS": "failure" if result == "failed" else result,
        "RETRY": " ".join(f"{api.address}/projects/{source}/jobs/{job}/retry" for job in failed),
    }
