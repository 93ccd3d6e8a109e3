"""`forge`: the commands that the jobs of `init --ci` call."""

import re
import shlex
from typing import BinaryIO

import click

from gitverdict.cli.options import json_option
from gitverdict.cli.output import say, say_json, tell
from gitverdict.integrations.forges.annotations import github_annotation, log_text
from gitverdict.integrations.forges.api import Api, ApiError
from gitverdict.integrations.forges.comment import comment_text, keep_comment
from gitverdict.integrations.forges.gitlab_webhook import merge_request_facts
from gitverdict.integrations.forges.review import run_review

api_option = click.option("--api", "address", metavar="URL", required=True, help="The root of the forge's REST API.")
project_option = click.option("--project", metavar="PATH", required=True, help="The project, such as owner/name.")


@click.group(no_args_is_help=False)
def forge() -> None:
    """What the jobs that git verdict init --ci writes need from a forge.

    The token is read from GITVERDICT_FORGE_TOKEN.
    """


@forge.command()
@click.argument("kind", metavar="FORGE", type=click.Choice(["github", "gitlab", "gitea"]))
@click.argument("command", nargs=-1, required=True)
@api_option
@project_option
@click.option("--pull", metavar="N", type=click.IntRange(1), required=True, help="The pull request's number.")
@click.option("--tip", metavar="ID", required=True, help="The commit that is reviewed.")
@json_option
def report(kind: str, command: tuple[str, ...], address: str, project: str, pull: int, tip: str, as_json: bool) -> int:
    """Run COMMAND, an attest --branch --json, and put its findings on the pull request.

    FORGE is github, gitlab or gitea. One comment is written and then kept up to date; GitHub also gets annotations.
    It exits as the review did, also when the comment cannot be written.
    """
    if not re.fullmatch("[0-9a-f]{7,64}", tip):
        raise click.BadParameter("give the commit's id", param_hint="--tip")
    review = run_review(command)
    lines, show = review.lines(), tell if as_json else say
    tell(log_text(review.messages.rstrip()))
    show(log_text("\n".join(lines)))
    if kind == "github":
        for finding in review.findings:
            show(github_annotation(finding))
    commented = True
    try:
        keep_comment(Api(kind, address, project), pull, comment_text(review.headline(tip), lines))
    except ApiError as error:
        commented = False
        tell(log_text(f"warning: no comment was written: {error.cause}; to mend it: {error.next_step}"), "warn")
    if as_json:
        say_json({"exit": review.exit_code, "commented": commented, "review": review.result})
    return review.exit_code


@forge.command("merge-request")
@click.argument("payload", type=click.File("rb"))
@api_option
@project_option
@click.option("--wait", metavar="SECONDS", type=click.IntRange(0), default=1800, help="For its jobs. Default: 1800.")
@json_option
def merge_request(payload: BinaryIO, address: str, project: str, wait: int, as_json: bool) -> None:
    """Read a GitLab webhook's PAYLOAD, and wait for that merge request's own jobs.

    Prints shell assignments of PULL, BASE, TIP, COMMANDS (the result of the command gates) and RETRY (an address that
    runs it again, for each verifying job that failed), or nothing if the event needs no review.
    """
    facts = merge_request_facts(Api("gitlab", address, project), payload.read(), wait)
    if as_json:
        say_json({name.lower(): value for name, value in facts.items()})
    elif facts:
        say("\n".join(f"{name}={shlex.quote(value)}" for name, value in facts.items()))
