"""`rules`."""

import click

from gitverdict.checks.catalog import Rule
from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say, say_json
from gitverdict.errors import VerdictError
from gitverdict.gates.catalog import ALL_RULES
from gitverdict.git.repo import Repo


@click.command()
@click.argument("name", required=False)
@repo_option
@json_option
def rules(name: str | None, repo_path: str | None, as_json: bool) -> None:
    """List the rules of the offline checks and of test evidence, with the policy's own, or explain the rule NAME."""
    known = ALL_RULES if (name or "").lower() in ALL_RULES else _own_rules(repo_path) | ALL_RULES
    if name and name.lower() not in known:
        raise VerdictError(f"there is no rule '{name}'", "git agent-verdict rules")
    if as_json:
        described = {each: {"name": each, **rule._asdict()} for each, rule in known.items()}
        say_json(described[name.lower()] if name else {"rules": list(described.values())})
    elif name:
        rule = known[name.lower()]
        say(f"{name.lower()} ({rule.group}, {rule.severity.upper()}): {rule.summary}")
        for label, text in (
            ("Finds", rule.finds),
            ("Example", rule.example),
            ("Passes", rule.passes),
            ("Fix", rule.fix),
        ):
            if text:
                say(f"\n{label}: {text}")
    else:
        for each, rule in known.items():
            say(f"{each:<26}{rule.group:<11}{rule.summary}")


def _own_rules(repo_path: str | None) -> dict[str, Rule]:
    from gitverdict.policy.reading import policy_at

    try:
        repo = Repo.open(repo_path)
    except VerdictError:
        if repo_path:
            raise
        return {}
    policy = policy_at(repo, "HEAD") if repo.resolve("HEAD") else None
    return {
        rule.name: Rule(
            "rules",
            rule.severity,
            rule.message or "A rule of this repository's policy",
            "write it another way",
            f"New {rule.language} code in {' '.join(rule.paths) or 'any file'} that matches its patterns",
            "  or  ".join(rule.patterns),
        )
        for gate in (policy.gates if policy else ())
        for rule in gate.rules
    }
