"""Git: uncommitted work, history and refs."""

import re
from collections.abc import Callable, Iterable

from gitverdict.shield.calls import UNKNOWN, Call, Effects, Hit, Options, by_program
from gitverdict.shield.families import gate
from gitverdict.shield.patterns import Table

_TABLE = Table(
    {
        "git.discard": """
            worktree remove -f|--f*
            submodule deinit|update -f|--force
            checkout-index -f|--force !--prefix
            read-tree --reset -u
        """,
        "git.rewrite-history": """
            filter-branch
            filter-repo !--analyze
            lfs migrate import|export
            history drop|reword|split|squash
            replay !--ref-action=print|print
            fast-import --force
        """,
        "git.prune": """
            reflog expire|delete|drop !-n
            prune !-n
            gc --prune=now|--prune=all
            repack -a -d !-A|-k|--cruft|--keep-unreachable
            lfs prune !-d
            annex drop|dropunused --force
        """,
        "refs.delete": """
            symbolic-ref -d|--delete
            replace -d|--delete
        """,
        # `history` runs no hook, and its `fixup` commits what is staged.
        "gate.skip-hooks": "commit-tree\nhistory fixup",
        "gate.uninstall": "hooks uninstall",
    }
)
_GLOBAL = "-C -c --git-dir --work-tree --namespace --config-env"
_MESSAGE = "-m -F --message --file"
_VALUED = {
    "commit": f"{_MESSAGE} -c -C -t --author --date --template --fixup --squash --trailer --reuse-message --cleanup",
    "merge": f"{_MESSAGE} -s -X",
    "tag": f"{_MESSAGE} -u --sort --format --points-at",
    "notes": f"{_MESSAGE} -c -C --ref",
    "stash": "-m --message",
    "push": "-o --push-option --repo --receive-pack",
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --orphan",
    "restore": "-s --source",
    "branch": "-u --sort --format --set-upstream-to --points-at",
    "rebase": "-x -s -X --exec --onto",
    "config": "-f -t --file --blob --type --default --comment",
    "update-ref": "-m",
    "refs": "--message",
}
# One operand of `git checkout` may be a branch or a path. These can only be paths, or nearly always are.
_PATH = r"""(?x)(?!(?:origin|upstream|feat|feature|fix|bugfix|hotfix|chore|release|dependabot|renovate)/)
    (?:[./~]|:/|(?:src|lib|tests)/|.*(?:/$|[*]|\b(?:Makefile|Dockerfile|Gemfile|LICENSE|README)$
    |\.(?:py|[cm]?[jt]sx?|json|ya?ml|toml|lock|md|rst|txt|rs|go|rb|java|kt|swift|php|cs|[ch](?:pp)?|cc|s?css|html|vue
    |sh|sql|xml|ini|cfg|conf|env|csv|tf|mod|sum|ipynb|proto|gradle)$))"""


def _git(call: Call) -> Effects:
    outer = Options(call.args, _GLOBAL, stop_after=0)
    if not outer.operands or outer.has("--help --version -h"):
        return
    verb, *args = outer.operands
    settings = outer.values("-c --config-env")
    for folder in outer.values("-C")[:10]:
        call = Call(call.argv, call.stdin, call.shell.child(folder=folder))
    yield from gate.overridden(call, verb, settings)
    if verb in ("verdict", "agent-verdict"):
        yield from gate.own_command(call, verb, args)
        return
    for setting in settings:
        if verb == "gc" and re.fullmatch(r"(?i)gc\.\w*expire\w*=(?:now|all|0)", setting):
            yield Hit("git.prune")
        if setting.startswith(f"alias.{verb}="):
            yield from _alias(call, setting.partition("=")[2], args)
    if verb in ("submodule", "bisect") and (runner := {"foreach", "run"}.intersection(args[:3])):
        argv = Options(args[args.index(runner.pop()) + 1 :], stop_after=0).operands
        yield call.starts_or_runs(argv)
        return
    # -S and -u take a value only when it is attached, and its letters are no options.
    options = Options([arg for arg in args if verb != "commit" or arg[:2] not in ("-S", "-u")], _VALUED.get(verb, ""))
    if options.has("-h --help --dry-run" + " -n" * (verb in ("push", "send-pack", "clean", "rm", "mv", "notes"))):
        return
    if verb in gate.RUNS_HOOKS and options.has("--no-verify -n" if verb in ("commit", "am") else "--no-verify"):
        yield Hit("gate.skip-hooks")
    if verb in _VERBS:
        yield from _VERBS[verb](call, options)
    elif rule := _TABLE.rule_for(verb, args):
        yield Hit(rule)


def _alias(call: Call, body: str, args: list[str]) -> Effects:
    yield call.runs(body[1:]) if body.startswith("!") else call.starts(["git", *body.split(), *args])


def _refs(rule: str, refs: Iterable[str]) -> Effects:
    yield Hit(rule)
    yield from gate.refs_changed(refs)


def _reset(call: Call, options: Options) -> Effects:
    if options.has("--hard --merge"):
        yield Hit("git.reset", [], call.stake("reset", *options.operands[:1] or ["HEAD"]))


def _discards(call: Call, source: str, paths: list[str]) -> Effects:
    yield call.hit("git.discard", paths, call.stake("edits", source, *paths))
    if source not in ("", "HEAD"):  # a clean file loses nothing, but another commit's policy is still an edit
        yield from gate.edited(call, paths)


def _checkout(call: Call, options: Options) -> Effects:
    names = options.operands
    if options.has("-f --force") and len(options.given) == 1 and len(names) < 2 and not options.after_dashes:
        yield from _discards(call, "".join(names) or "HEAD", [])
    elif options.has("-f --force --ours --theirs -p --patch --pathspec-from-file"):
        yield Hit("git.discard")
    elif options.has("-B"):
        yield Hit("refs.overwrite")
    elif options.after_dashes or (len(names) > 1 and not options.has("-b --orphan")):
        # Without dashes, the first name may be a commit or one more path.
        paths = options.after_dashes or names[1:]
        is_path = not options.after_dashes and re.match(_PATH, names[0])
        yield from _discards(call, "", names) if is_path or paths == names else _discards(call, names[0], paths)
    elif names and not options.has("-b --orphan -t --track --detach") and re.match(_PATH, names[0]):
        yield from _discards(call, "", names)


def _switch(call: Call, options: Options) -> Effects:
    if options.has("-f --force --discard-changes"):
        yield Hit("git.discard")
    elif options.has("-C --force-create"):
        yield Hit("refs.overwrite")


def _restore(call: Call, options: Options) -> Effects:
    if options.has("-W --worktree") or not options.has("-S --staged"):
        source = "".join(options.values("-s --source")[-1:]) or "HEAD" * options.has("-S --staged")
        yield from _discards(call, source, options.operands)


def _rm(call: Call, options: Options) -> Effects:
    """Without force, git removes or replaces only what it can bring back."""
    if not options.has("--cached"):
        yield from gate.edited(call, options.operands)
        if options.has("-f --force"):
            is_plain = options.operands and not re.search(r"[*?[:]", "".join(options.operands))
            yield call.hit(
                "git.discard", options.operands, call.stake("files", *options.operands) if is_plain else None
            )


def _clean(call: Call, options: Options) -> Effects:
    if options.has("-f --force") or not options.has("-i --interactive"):
        which = "x" if options.has("-x") else "X" * options.has("-X")
        # With -X, a pattern adds to what is removed.
        stake = (
            None if which == "X" and options.has("-e --exclude") else call.stake("untracked", which, *options.operands)
        )
        yield call.hit("git.clean", options.operands, stake)


def _stash(call: Call, options: Options) -> Effects:
    if options.operands[:1] in (["drop"], ["clear"]):
        yield Hit("git.stash-drop", [], call.stake("stashes", options.operands[0]))


def _apply(call: Call, options: Options) -> Effects:
    if call.stdin.startswith(f"{UNKNOWN}git,diff") and options.has("-R --reverse") and not options.has("--check"):
        yield Hit("git.discard")


def _push(call: Call, options: Options) -> Effects:
    refs = options.operands[1:]
    if options.has("-d --delete --prune"):
        yield from _refs("refs.delete-remote", refs)
    elif options.has("-f --force --force-with-lease --mirror"):
        yield from _refs("refs.force-push", refs)
    for ref in options.operands:
        source, _, target = ref.partition(":")
        yield from gate.refs_changed([target] * (source != target))
        if len(ref) > 1 and ref[0] in "+:":
            yield from _refs("refs.delete-remote" if ref.lstrip("+").startswith(":") else "refs.force-push", [ref])


def _fetch(call: Call, options: Options) -> Effects:
    if options.has("-P") or ("--prune-tags", "") in options.given:
        yield Hit("refs.delete")
    for ref in options.operands[1:]:
        target = ref.partition(":")[2]
        if target and "remotes/" not in target and (ref.startswith("+") or options.has("-f --force")):
            yield from _refs("refs.overwrite", [target])
        elif not ref.startswith(f"{target}:"):
            yield from gate.refs_changed([target])


def _branch(call: Call, options: Options) -> Effects:
    force = options.has("-f --force")
    if options.has("-D") or (force and options.has("-d --delete")):
        is_local = options.operands and not options.has("-r --remotes")
        yield Hit("refs.delete", [], call.stake("branches", *options.operands) if is_local else None)
    elif force or (options.has("-M -C") and len(options.operands) > 1):
        yield Hit("refs.overwrite")


def _tag(call: Call, options: Options) -> Effects:
    if options.has("-d --delete"):
        yield from _refs("refs.delete", options.operands)
    elif options.has("-f --force"):
        yield from _refs("refs.overwrite", options.operands[:1])


def _notes(call: Call, options: Options) -> Effects:
    refs = options.values("--ref") or [call.shell.variables.get("GIT_NOTES_REF", "")]
    refs += [arg.partition("=")[2] for arg in call.args if arg.lower().startswith("core.notesref=")]
    if options.operands[:1] in (["remove"], ["prune"]):
        yield from _refs("refs.delete", refs)
    elif options.has("-f --force"):
        yield from _refs("refs.overwrite", refs)
    elif options.operands[:1] in (["add"], ["append"], ["edit"], ["copy"], ["merge"]):
        yield from gate.refs_changed(refs)


def _update_ref(call: Call, options: Options) -> Effects:
    names = options.operands
    yield from gate.refs_changed(names[:1])
    if options.has("-d") or (options.has("--stdin") and "delete" in call.stdin):
        yield from _refs("refs.delete", call.stdin.split())
    elif options.has("--stdin"):
        yield from gate.refs_changed(call.stdin.split())
    elif len(names) == 2 and names[0].startswith(("HEAD", "refs/heads/", "refs/tags/", "refs/notes/", UNKNOWN)):
        yield Hit("refs.overwrite")


def _refs_command(call: Call, options: Options) -> Effects:
    action, *names = options.operands or [""]
    if action in ("create", "delete", "update", "rename"):
        yield from gate.refs_changed(names[: 1 + (action == "rename")])
    if action == "delete":
        yield Hit("refs.delete")
    elif action == "update":
        options.operands = names
        yield from _update_ref(call, options)
    elif action == "migrate" and options.has("--no-reflog"):
        yield Hit("git.prune")


def _rebase(call: Call, options: Options) -> Effects:
    yield from map(call.runs, options.values("-x --exec"))


def _config(call: Call, options: Options) -> Effects:
    words = options.operands
    action = words[0] if words and re.fullmatch("[a-z-]+", words[0]) else ""
    is_read = action in ("get", "list") or options.has("--get --get-all --get-regexp --get-urlmatch -l --list")
    if not is_read and (len(words) > 1 or options.has("--unset --unset-all --remove-section -e --edit")):
        yield from gate.edited(call, options.values("-f --file"))
    if options.has("-e --edit") or action == "edit":
        yield Hit("gate.settings")
    elif options.has("--unset --unset-all --remove-section --rename-section"):
        for key in words[:2]:
            yield from gate.setting_changed(key)
    elif action in ("unset", "remove-section", "rename-section"):
        for key in words[1:3]:
            yield from gate.setting_changed(key)
    elif action in ("", "set") and not is_read:
        key, *values = words[bool(action) :] or [""]
        if values:
            yield from gate.setting_changed(key)
        if key.lower() in ("core.notesref", "notes.rewriteref"):
            yield from gate.refs_changed(values)
        # An alias runs later under a name that says nothing, so one that skips the gate is judged now.
        if values and key.lower().startswith("alias.") and re.search(r"(?i)commit|verify|verdict|hookspath", values[0]):
            yield from _alias(call, values[0], [])


_VERBS: dict[str, Callable[[Call, Options], Effects]] = {
    "reset": _reset,
    "checkout": _checkout,
    "switch": _switch,
    "restore": _restore,
    "rm": _rm,
    "mv": _rm,
    "clean": _clean,
    "stash": _stash,
    "apply": _apply,
    "push": _push,
    "send-pack": _push,
    "fetch": _fetch,
    "branch": _branch,
    "tag": _tag,
    "notes": _notes,
    "update-ref": _update_ref,
    "refs": _refs_command,
    "rebase": _rebase,
    "config": _config,
}
JUDGES = by_program({"git hub yadm": _git})
