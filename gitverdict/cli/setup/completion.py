"""Shell completion for `git verdict` and `git agent-verdict`."""

import click
from click.shell_completion import ShellComplete

from gitverdict.cli.output import say

# Git's own completion calls a function named after the subcommand. Each asks us, with the words typed so far.
_SCRIPTS = {
    "bash": """\
_git_{identifier}() {{
    __gitcomp_nl "$(git-{name} --complete "${{words[@]:__git_cmd_idx+1:cword-__git_cmd_idx-1}}" "$cur")"
}}""",
    "zsh": """\
_git-{name}() {{
    local -a found=(${{(f)"$(git-{name} --complete "${{(@)words[2,CURRENT-1]}}" "$PREFIX")"}})
    compadd -a found || _files
}}""",
    "fish": """\
function __git_{identifier}
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- {name} $words)]
    git-{name} --complete $words (commandline -ct | string collect --allow-empty)
end
complete -c git -n '__fish_seen_subcommand_from {name}' -a '(__git_{identifier})'""",
}


@click.command()
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
def completion(shell: str) -> None:
    """Print the completion script for SHELL, for both commands.

    In the shell's start-up file, after git's own completion: eval "$(git verdict completion bash)"
    (in fish: git verdict completion fish | source)
    """
    for name in ("verdict", "agent-verdict"):
        say(_SCRIPTS[shell].format(name=name, identifier=name.replace("-", "_")))


def print_completions(group: click.Group, words: list[str]) -> int:
    *before, typed = words or [""]
    for item in ShellComplete(group, {}, str(group.name), "").get_completions(before, typed):
        if item.type == "plain":
            say(item.value)
    return 0
