"""`init`, `doctor` and `demo`."""

import click

from gitverdict.cli.options import json_option, repo_option
from gitverdict.cli.output import say, say_json, tell, warn
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks import folders, setup
from gitverdict.integrations.hooks.setup import Installed


@click.command()
@click.option("--shared", is_flag=True, help="Track the hook in .githooks/ and point core.hooksPath at it.")
@click.option("--global", "machine", is_flag=True, help="One hook for the machine, silent where there is no policy.")
@click.option("--server", is_flag=True, help="Install the pre-receive hook of a bare repository.")
@click.option("--maintainers", metavar="FILE", help="With --server: SSH allowed signers who may override the gates.")
@click.option("--from-hook", is_flag=True, help="Move gates declared as lines of the commit-msg hook into .gitverdict.")
@click.option("--pre-push", is_flag=True, help="Also verify commits before they are pushed.")
@click.option("--branches", is_flag=True, help="Review whole branches: set unit = branch, and send verdicts on a push.")
@click.option(
    "--ci", type=click.Choice(["github", "gitlab", "gitea"]), help="Write the CI jobs that gate proposed changes."
)
@click.option("--detect", is_flag=True, help="Add a gate that runs the project's tests, for the runner that it uses.")
@click.option("--model-gate", is_flag=True, help="Add a gate that a model judges, with this machine's key or login.")
@click.option("--uninstall", is_flag=True, help="Undo what init did to hooks and settings. Policy and records stay.")
@repo_option
@json_option
def init(
    shared: bool,
    machine: bool,
    server: bool,
    maintainers: str | None,
    from_hook: bool,
    pre_push: bool,
    branches: bool,
    ci: str | None,
    detect: bool,
    model_gate: bool,
    uninstall: bool,
    repo_path: str | None,
    as_json: bool,
) -> None:
    """Install the commit hook, and write .gitverdict if there is none.

    The hook goes where git already looks, and a hook that is there keeps running. Under husky, lefthook or
    pre-commit, a line goes into the manager's own file. Running it again changes nothing.
    """
    options = (shared, machine, server, from_hook, pre_push, branches, ci, detect, model_gate)
    suggested = ""
    if (machine or server) and sum(map(bool, options)) > 1:
        raise click.UsageError("--global and --server go with no other option but --uninstall")
    if maintainers and not server:
        raise click.UsageError("--maintainers goes with --server")
    if machine and uninstall:
        installed = Installed(folders.uninstall_global(), "to install it again: git verdict init --global")
    elif machine:
        installed = setup.install_global(repo_path)
    elif uninstall:
        installed = setup.uninstall(Repo.open(repo_path))
    elif server:
        from gitverdict.integrations.hooks.server import install_server

        installed = install_server(Repo.open(repo_path), maintainers)
    else:
        from gitverdict.integrations.model_gate import required_backend, suggestion, with_model_gate

        repo = Repo.open(repo_path)
        backend = required_backend(repo) if model_gate else None
        installed = _install(repo, shared, from_hook, pre_push, branches, ci)
        if detect:
            from gitverdict.integrations.detect import with_test_gates

            installed = with_test_gates(repo, installed)
        installed = with_model_gate(repo, installed, backend) if backend else installed
        suggested = suggestion(repo)
    if as_json:
        warnings = [each.to_json() for each in installed.warnings]
        say_json(
            {
                "changes": installed.changes,
                "warnings": warnings,
                "suggestion": suggested or None,
                "next": installed.next_step,
            }
        )
    else:
        say("\n".join(installed.changes) or "nothing to change")
        if suggested:
            say(suggested)
        for warning in installed.warnings:
            warn(warning)
        tell(f"next: {installed.next_step}")


def _install(repo: Repo, shared: bool, from_hook: bool, pre_push: bool, branches: bool, ci: str | None) -> Installed:
    installed = setup.install(repo, shared=shared, from_hook=from_hook, pre_push=pre_push, branches=branches)
    if ci:
        from gitverdict.integrations.forges.ci import install_ci

        installed.changes.extend(install_ci(repo, ci))
    return installed


@click.command()
@repo_option
@json_option
def doctor(repo_path: str | None, as_json: bool) -> int:
    """Check that the gates are in fact on, and that records and decisions are sound. Exits 1 if not."""
    from gitverdict.integrations.doctor import examine

    report = examine(Repo.open(repo_path))
    healthy = not any(checked.problems for checked in report)
    if as_json:
        checks = [
            {
                "check": checked.name,
                "ok": not checked.problems,
                "problems": [each.to_json() for each in checked.problems],
                "warnings": [each.to_json() for each in checked.warnings],
            }
            for checked in report
        ]
        say_json({"ok": healthy, "checks": checks})
    else:
        for checked in report:
            if not checked.problems:
                say(f"ok       {checked.name}", "good")
            for label, style, found in (("PROBLEM", "bad", checked.problems), ("warning", "warn", checked.warnings)):
                for each in found:
                    say(f"{label}  {checked.name}: {each.cause}", style)
                    say(f"         next: {each.next_step}")
    return 0 if healthy else 1


@click.command()
@click.option("--keep", metavar="DIR", help="Make the scratch repositories in this new folder, and leave them.")
def demo(keep: str | None) -> None:
    """Take a tour in a scratch repository, through the real commands. It needs no key and no network."""
    from gitverdict.integrations.demo import run_demo

    run_demo(keep, say)
