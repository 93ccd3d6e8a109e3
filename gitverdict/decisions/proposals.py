"""Verdicts that wait to be accepted. Each is a blob under a ref that stays in this clone, and binds nobody."""

from typing import Any, NamedTuple

from gitverdict.decisions.documents import encode, parse_object
from gitverdict.decisions.fields import Decision, as_decision
from gitverdict.decisions.refs import ID_LENGTH
from gitverdict.errors import VerdictError
from gitverdict.git.refs import create_refs
from gitverdict.git.repo import Repo
from gitverdict.text import one_line

_REFS = "refs/agent-verdict/proposals/"
_MOST_LISTED = 20


class Proposal(NamedTuple):
    id: str
    decision: Decision
    provider: str | None  # these two as they were asked for, so that the same model makes the plan
    model: str | None

    @property
    def next_step(self) -> str:
        return f"git verdict accept {self.id}"

    def to_json(self) -> dict[str, Any]:
        facts = {"id": self.id, "status": "proposed", "summary": self.decision["verdict_summary"]}
        return {**facts, **self.decision, "next": self.next_step}


def keep_proposal(repo: Repo, decision: Decision, provider: str | None, model: str | None) -> Proposal:
    blob = repo.objects.write("blob", encode({"verdict": decision, "provider": provider, "model": model}))
    create_refs(repo, {_REFS + blob[:ID_LENGTH]: blob})
    return Proposal(blob[:ID_LENGTH], decision, provider, model)


def drop_proposal(repo: Repo, proposal: Proposal) -> None:
    repo.git("update-ref", "-d", _REFS + proposal.id)


def list_proposals(repo: Repo) -> list[Proposal]:
    """Newest first. The id is the content's, so one that was edited is not found under the id that was shown."""
    proposals = []
    blobs = repo.text("for-each-ref", "--format=%(objectname)", _REFS).split()
    for blob, content in repo.objects.read_many(blobs).items():
        try:
            fields = parse_object(content, f"proposal {blob[:ID_LENGTH]}")
            proposals.append(
                Proposal(blob[:ID_LENGTH], as_decision(fields["verdict"]), fields["provider"], fields["model"])
            )
        except (ValueError, KeyError):
            continue
    return sorted(proposals, key=lambda each: each.decision["timestamp"], reverse=True)


def no_such_proposal(id_prefix: str, waiting: list[Proposal]) -> VerdictError:
    lines = [f"  {each.id}  {one_line(each.decision['verdict_summary'])}" for each in waiting[:_MOST_LISTED]]
    cause = f"'{id_prefix}' does not name one proposal" if id_prefix else "a proposal's id is needed"
    return VerdictError(
        "\n".join([f"{cause}; {'these wait:' if waiting else 'none waits'}", *lines]),
        "git verdict accept ID" if waiting else 'git verdict decide --propose "what you are thinking of doing"',
    )
