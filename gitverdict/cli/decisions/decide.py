"""decide, accept, record and plan."""

import os
import shlex
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

import click

from gitverdict.cli.decisions.options import advise, in_repository
from gitverdict.cli.decisions.view import print_proposal, print_state
from gitverdict.cli.output import say, say_json, tell, waiting
from gitverdict.decisions import recording
from gitverdict.decisions.documents import MAX_BYTES
from gitverdict.decisions.personal import is_personal
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.decisions.state import State, show
from gitverdict.errors import VerdictError
from gitverdict.gates.forbidden import checked_patterns
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.settings.project import has_policy
from gitverdict.text import decode

_no_commit = click.option("--no-commit", is_flag=True, help="Write todo.md, but do not commit it.")
_task = click.option("--task", "tasks", metavar="TEXT", multiple=True, help="A task of the plan. Repeats.")
_provider = click.option("-p", "--provider", metavar="NAME", help="The backend to ask, such as anthropic or codex.")
_model = click.option("-m", "--model", metavar="NAME", help="The model to ask. Default: the backend's own.")
_forbid = click.option("--forbid", metavar="PATHSPEC", multiple=True, help="Block changes to these paths. Repeats.")
_forbid_code = click.option(
    "--forbid-code", metavar="LANGUAGE:PATTERN", multiple=True, help="Block new code that matches this. Repeats."
)
_supersedes = click.option(
    "--supersedes", metavar="ID", multiple=True, help="End that decision with this one. Repeats."
)
_sign = click.option("--sign/--no-sign", default=None, help="Sign the tag with git's key. Default: tag.gpgSign.")


def _take_options(repo: Repo, flags: dict[str, Any]) -> recording.FreezeOptions:
    """Takes them out of `flags`."""
    # As everywhere in git, a pathspec starts from the current folder.
    here = os.path.relpath(os.getcwd(), repo.root)
    folder = "" if here.split("/")[0] in (".", "..", ".git") else here
    forbid, supersedes, sign, no_commit = map(flags.pop, ("forbid", "supersedes", "sign", "no_commit"))
    return recording.FreezeOptions(
        forbid, supersedes, sign, not no_commit, folder, checked_patterns(flags.pop("forbid_code"))
    )


def _asked_for() -> str:
    """The options that `plan` must be given again, or it would ask another model or commit unasked."""
    given = click.get_current_context().params
    models = (f" --{name} {shlex.quote(given[name])}" for name in ("provider", "model") if given.get(name))
    return "".join(models) + " --no-commit" * bool(given["no_commit"])


def _report(repo: Repo, make: Callable[[], State], as_json: bool) -> None:
    try:
        state = make()
    except recording.Unfinished as error:
        print_state(repo, show(repo, error.decision_id), as_json)
        raise VerdictError(error.cause, error.next_step + _asked_for() * (error.command == "plan")) from None
    print_state(repo, state, as_json)
    if as_json:
        return
    if task := next((task["number"] for task in state["tasks"] if not task["done"]), None):
        attest = f'git agent-verdict attest --decision {state["id"]} --task {task} --intent "what it does" --commit'
        gated = not is_personal(repo) and has_policy(repo, "HEAD")
        advise(f"next: do task {task}, then: " + (attest if gated else f"git verdict done {state['id']} {task}"))
    if default_remote(repo):
        advise("next: share it, as a plain push does not: git verdict sync")


@click.command()
@click.argument("idea", required=False)
@click.option("-c", "--context", metavar="TEXT", multiple=True, help="More that the verdict should weigh. Repeats.")
@_provider
@_model
@_forbid
@_forbid_code
@_supersedes
@_sign
@_no_commit
@click.option("--propose", is_flag=True, help="Print the verdict and keep it for git verdict accept. Freeze nothing.")
@click.option("--dry-run", is_flag=True, help="Print what would be sent for the verdict, and stop.")
@in_repository
def decide(
    repo: Repo, idea: str | None, context: tuple[str, ...], propose: bool, dry_run: bool, as_json: bool, **flags: Any
) -> None:
    """Get one verdict on IDEA (proceed, reject or alternative) and a plan, and freeze them in a tag.

    With no IDEA, or with -, it is read from stdin. The model also sees the context, related past decisions, the
    README and recent commit subjects, and can read HEAD's files, with secrets masked. The plan's todo.md is committed
    alone.

    Exits 0 for any verdict. If the plan or its commit fails, the decision is still frozen, the exit is 2, and
    git verdict plan ID finishes the job.
    """
    from gitverdict.decisions import deciding

    if idea == "-" or (idea is None and not sys.stdin.isatty()):
        idea = decode(sys.stdin.buffer.read(MAX_BYTES)).replace("\r\n", "\n")
    text, more, options = idea or "", "\n".join(context), _take_options(repo, flags)
    if propose and (options.sign is not None or not options.commit):
        raise click.UsageError("--sign, --no-sign and --no-commit are for freezing: give them to git verdict accept")
    if propose and not dry_run:
        print_proposal(deciding.propose(repo, text, context=more, options=options, waiting=waiting, **flags), as_json)
        return
    if not dry_run:
        _report(
            repo, lambda: deciding.decide(repo, text, context=more, options=options, waiting=waiting, **flags), as_json
        )
        return
    request = deciding.preview(repo, text, context=more, options=options)
    if as_json:
        say_json(request)
    else:
        say(f"{request['system']}\n\n{request['prompt']}")
        tell("Nothing was sent or stored.", "dim")


@click.command()
@click.argument("proposal", metavar="ID", default="")
@_provider
@_model
@_sign
@_no_commit
@in_repository
def accept(repo: Repo, proposal: str, sign: bool | None, no_commit: bool, as_json: bool, **asked: Any) -> None:
    """Freeze exactly the verdict that decide --propose printed, and make its plan.

    The plan comes from the backend and model that gave the verdict, unless you name others. The decision gets an id of
    its own. Without an ID, it exits 2 and lists the proposals that wait.
    """
    from gitverdict.decisions import deciding

    options = recording.FreezeOptions(sign=sign, commit=not no_commit)
    _report(repo, lambda: deciding.accept(repo, proposal, options=options, waiting=waiting, **asked), as_json)


@click.command()
@click.argument("summary", default="")
@click.option("--reason", metavar="TEXT", default="", help="Why.")
@_task
@click.option("--exclude", "excluded", metavar="TEXT", multiple=True, help="Work for model gates to block. Repeats.")
@click.option("--reject", is_flag=True, help="The decision is not to do something.")
@click.option("--from", "source", type=click.File("rb"), metavar="FILE", help="Read it from JSON; - is stdin.")
@_forbid
@_forbid_code
@_supersedes
@_sign
@_no_commit
@in_repository
def record(repo: Repo, summary: str, source: BinaryIO | None, as_json: bool, **flags: Any) -> None:
    """Freeze a decision of your own. No model is asked.

    With tasks it gets a plan, whose todo.md is committed alone. A file given with --from is checked against
    record.schema.json; SUMMARY and the other options replace or add to what it says.
    """
    from gitverdict.decisions.validation import check_record, read_record

    document = read_record(source.read(MAX_BYTES + 1), getattr(source, "name", "stdin")) if source else None
    if document and "forbid_code" in document:
        refuse_secrets_in("the decision", document)
        check_record(document)
        checked_patterns(document.get("forbid_code", []))
    options = _take_options(repo, flags)
    _report(repo, lambda: recording.record(repo, summary, document=document, options=options, **flags), as_json)


@click.command()
@click.argument("decision", metavar="ID")
@_task
@_provider
@_model
@_no_commit
@in_repository
def plan(repo: Repo, decision: str, no_commit: bool, as_json: bool, **asked: Any) -> None:
    """Finish a decision: make the plan that it lacks, write todo.md and commit it.

    The model is asked only if there is no plan yet and no --task is given. The verdict does not change.
    """
    from gitverdict.decisions.deciding import complete_plan

    _report(repo, lambda: complete_plan(repo, decision, commit=not no_commit, waiting=waiting, **asked), as_json)
