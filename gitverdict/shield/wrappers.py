"""Programs that run the rest of their arguments as another command."""

from __future__ import annotations

from itertools import takewhile

from gitverdict.shield.calls import ELSEWHERE, Call, Options, Script, is_assignment
from gitverdict.shield.patterns import after_words


class _Wrapper:
    """`names`: the programs, then their subcommands. `valued`: the options that take a value.

    `skip`: operands before the command. `script`: options whose value a shell runs. `inert`: options with which nothing
    runs. `joins`: a shell gets the words joined. `remote`: it runs on another machine or in a container.
    """

    def __init__(
        self,
        names: str,
        valued: str = "",
        *,
        skip: int = 0,
        script: str = "",
        inert: str = "",
        joins: bool = False,
        remote: bool = False,
    ) -> None:
        programs, *self.words = names.split()
        self.programs = programs.split("|")
        self.valued = f"{valued} {script}"
        self.skip = skip
        self.script = script
        self.inert = f"{inert} --help"
        self.joins = joins
        self.remote = remote


_ENGINES = "docker|podman|nerdctl|finch"
_CONTAINER = """-e -u -w -v -p -h -l -m -c -a --env --env-file --user --workdir --volume --volumes-from --mount --name
    --network --publish --hostname --label --memory --cpus --gpus --platform --entrypoint --restart --device --pid --ipc
    --cap-add --cap-drop --security-opt --add-host --link --tmpfs --ulimit --shm-size --pull --index --dns --expose
    --group-add --userns --runtime --log-driver --log-opt"""
_KUBE = "-n -c -f -s --namespace --container --context --kubeconfig --filename --image --env --restart --target"
_SSH = "-b -B -c -D -E -e -F -I -i -J -L -l -M -m -O -o -p -Q -R -S -W -w"
_UV = "-p -w --python --with --with-requirements --from --project --directory --package --extra --group --env-file"
_NODE = "-p -w -F -C --package --workspace --filter --prefix --dir"

_WRAPPERS = [
    _Wrapper("sudo", "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir", inert="-l --list"),
    _Wrapper("doas|pkexec|run0|please", "-u -C --user"),
    _Wrapper("su|runuser", "-s -g -G -u --shell --group --user", skip=2, script="-c --command --session-command"),
    _Wrapper("gosu|su-exec|setuidgid|chroot|taskset|chrt|faketime|envdir|setlock", skip=1),
    _Wrapper("env", "-u -C -P --unset --chdir", script="-S --split-string"),
    _Wrapper("command", inert="-v -V"),
    _Wrapper("builtin|nohup|setsid|noglob|nocorrect|busybox|toybox|chronic|unbuffer|fakeroot|eatmydata|torsocks"),
    _Wrapper("cross-env|dotenv|env-cmd|proxychains|proxychains4|corepack|sshpass", "-e -f -p"),
    _Wrapper("exec", "-a"),
    _Wrapper("time", "-f -o --format --output"),
    _Wrapper("nice|ionice", "-n -c -p --adjustment --class --classdata"),
    _Wrapper("timeout|gtimeout", "-s -k --signal --kill-after", skip=1),
    _Wrapper("stdbuf", "-i -o -e"),
    _Wrapper("caffeinate", "-t -w"),
    _Wrapper("flock", "-w -E --timeout --wait", skip=1, script="-c --command"),
    _Wrapper("script", skip=1, script="-c --command"),
    _Wrapper("strace|ltrace|dtruss", "-e -o -p -s -u -E"),
    _Wrapper("nsenter|unshare|systemd-run", "-t -S -G --target --unit --property --uid"),
    _Wrapper("watch", "-n --interval", joins=True),
    _Wrapper("eval", joins=True),
    _Wrapper("entr|winpty|arch|xcrun"),
    _Wrapper("screen", "-S -c -t -p"),
    _Wrapper("tmux new|new-session|new-window|neww|split-window|run-shell", "-s -n -c -t -e", joins=True),
    _Wrapper("tmux send-keys|send", "-t", joins=True),
    _Wrapper("npx|bunx|pnpx", _NODE, script="-c --call"),
    _Wrapper("npm|pnpm|yarn|bun exec|dlx|x", _NODE, script="--call"),
    _Wrapper("uv run", _UV),
    _Wrapper("uv tool run", _UV),
    _Wrapper("uvx", _UV),
    _Wrapper("poetry|pipenv|pdm|hatch|rye|pipx|pixi|devbox|railway|doppler|op|infisical|foreman run", "-e -c --spec"),
    _Wrapper("conda|mamba|micromamba run", "-n -p --name --prefix --cwd"),
    _Wrapper("bundle|rbenv|pyenv|asdf|composer|opam|stack|cabal|lerna exec", "--scope"),
    _Wrapper("direnv|aws-vault|chamber|mise|sops exec|exec-env|x", skip=1),
    _Wrapper("nix-shell", "-p -A -I", skip=9, script="--run --command"),
    _Wrapper("ssh|autossh|mosh|rsh", _SSH, skip=1, inert="-G", joins=True, remote=True),
    _Wrapper("pssh|parallel-ssh|pdsh|clush", "-h -H -l -w -g -t -p", joins=True, remote=True),
    _Wrapper(f"{_ENGINES}|docker-compose|podman-compose exec|run", _CONTAINER, skip=1, remote=True),
    _Wrapper(f"{_ENGINES} compose|container exec|run", _CONTAINER, skip=1, remote=True),
    _Wrapper("kubectl|oc|k exec|run|debug|rsh", _KUBE, skip=1, remote=True),
    _Wrapper("lxc|incus|multipass|machinectl|limactl|crictl|pct|apptainer|singularity exec|shell", skip=1, remote=True),
    _Wrapper("vagrant ssh", skip=1, script="-c --command", remote=True),
    _Wrapper("heroku run", "-a -r --app --remote", joins=True, remote=True),
    _Wrapper("fly|flyctl ssh console", "-a --app", script="-C --command", remote=True),
    _Wrapper("gcloud compute ssh", "--zone --project", skip=1, script="--command", joins=True, remote=True),
    _Wrapper("aws ecs execute-command", skip=99, script="--command", remote=True),
    _Wrapper("az ... run-command|container invoke|exec", skip=99, script="--scripts --exec-command", remote=True),
    _Wrapper("gh codespace|cs ssh", "-c --codespace", joins=True, remote=True),
    _Wrapper("microk8s|k3s|k0s"),
    _Wrapper("minikube ssh", joins=True, remote=True),
    _Wrapper("lftp", "-u -p", skip=9, script="-c -e", remote=True),
    _Wrapper("adb shell", joins=True, remote=True),
    _Wrapper("wsl", "-d -u --distribution --user"),
]
BY_PROGRAM: dict[str, list[_Wrapper]] = {}
for _wrapper in _WRAPPERS:
    for _program in _wrapper.programs:
        BY_PROGRAM.setdefault(_program, []).append(_wrapper)

# With no command, these start a shell that reads stdin.
_LOG_IN = ("ssh", "sudo", "su", "chroot", "adb", "vagrant")


def unwrap(call: Call) -> list[Call | Script]:
    """What the call would start, if it is a wrapper's."""
    for wrapper in BY_PROGRAM.get(call.program, ()):
        args = after_words(call.args, wrapper.words)
        if args is not None:
            return _started_by(wrapper, call, args)
    return []


def _started_by(wrapper: _Wrapper, call: Call, args: list[str]) -> list[Call | Script]:
    options = Options(args, wrapper.valued, stop_after=wrapper.skip)
    if options.has(wrapper.inert):
        return []
    argv = options.operands[wrapper.skip :]
    if options.after_dashes and options.after_dashes != options.operands:
        argv = options.after_dashes
    if call.program == "runuser" and options.has("-u --user"):
        argv = Options(args, wrapper.valued, stop_after=0).operands
    if entrypoint := options.values("--entrypoint"):
        argv = [entrypoint[-1], *Options(args, wrapper.valued, stop_after=0).operands[1:]]
    assignments = [] if wrapper.joins else list(takewhile(is_assignment, argv))
    variables = dict(word.split("=", 1) for word in assignments)
    argv = argv[len(assignments) :]
    # Elsewhere, no path is one that the user allowed here.
    moves = wrapper.remote or options.has("--chdir --directory") or call.program == "chroot"
    shell = call.shell.child(variables, ELSEWHERE if moves else "")
    if scripts := options.values(wrapper.script):
        return [Script(" ".join([script, *argv]), call.stdin, shell) for script in scripts]
    if not argv:
        return [Script(call.stdin, "", shell)] if call.program in _LOG_IN else []
    is_script = wrapper.joins or (len(argv) == 1 and " " in argv[0])
    return [Script(" ".join(argv), call.stdin, shell) if is_script else Call(argv, call.stdin, shell)]
