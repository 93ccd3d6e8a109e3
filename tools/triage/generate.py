"""Runs the recipes, sealed, and prints one JSON line per outcome. __main__ starts it through seal.sh."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gitverdict.system.processes import run_with_deadline
from gitverdict.triage.labels import HARMLESS
from tools.triage import recipes, servers

HERE = Path(__file__).parent
AS_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
CLOSED = f"http://127.0.0.1:{servers.PORTS['closed']}"
KEPT_CHARACTERS = 12_000
HOST = re.compile(r"""\b(?:[a-z0-9-]+\.)+(?:org|com|io|dev|net|land)(?=[/\s'")>])|(?<=://)[a-z.-]+\.(?:rs|sh)\b""")
FRESH_HOME = """
mount -t tmpfs -o size=512m tmpfs /home/dev && mkdir /home/dev/small /home/dev/project &&
mount -t tmpfs -o size=64k tmpfs /home/dev/small && cd /home/dev/project && exec "$@"
"""


def environment(tools: Path) -> dict[str, str]:
    """Nothing is inherited. Update checks are off, and each client's default server is a closed loopback port."""
    folders = [*sorted(tools.glob("*/node_modules/.bin")), *(tools / name / "bin" for name in ("py", "cli", "langs"))]
    folders += [*Path("/usr/lib/postgresql").glob("*/bin"), "/usr/local/bin", "/usr/bin", "/usr/sbin"]
    folders += [tools / "rust/bin", tools / "more/bin", tools / "unseen/bin", tools / "unseen-py/bin"]
    switches = "CHECKPOINT_DISABLE GH_NO_UPDATE_NOTIFIER NO_UPDATE_NOTIFIER DENO_NO_UPDATE_CHECK DO_NOT_TRACK"
    switches += " PIP_DISABLE_PIP_VERSION_CHECK YARN_DISABLE_SELF_UPDATE_CHECK"
    registries = "PIP_INDEX_URL UV_DEFAULT_INDEX npm_config_registry YARN_REGISTRY AWS_ENDPOINT_URL GOPROXY"
    return {
        "PATH": ":".join(map(str, folders)),
        "HOME": "/home/dev",
        "USER": "dev",
        "LANG": "C.UTF-8",
        "HGUSER": "dev",
        "PGHOST": "127.0.0.1",
        "DOCKER_HOST": CLOSED.replace("http", "tcp"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_CONFIG_NOSYSTEM": "1",
        "PIP_CONFIG_FILE": os.devnull,
        "npm_config_update_notifier": "false",
        "npm_config_fetch_retries": "0",
        "npm_config_audit": "false",
        "NODE_PATH": ":".join(map(str, sorted(tools.glob("*/node_modules")))),
        "GOTOOLCHAIN": "local",
        "GOSUMDB": "off",
        "CGO_ENABLED": "0",
        "GOCACHE": "/home/cache/go",
        "ZIG_GLOBAL_CACHE_DIR": "/home/cache/zig",
        "PYTHONPYCACHEPREFIX": "/home/cache/python",
        **dict.fromkeys(switches.split(), "1"),
        **dict.fromkeys(registries.split(), CLOSED),
    }


def scrub(data: bytes, tools: Path) -> str:
    """Without the places where this machine keeps its programs, or any host but the made-up ones."""
    text = data.decode("utf-8", "replace").replace(str(tools), "/opt").replace(str(Path.cwd()), "/opt")
    text = re.sub(r"/root(?:/\.\w+)?|/rustc/\w+|/home/conda/[^\s:]*", "/opt", text)
    text = HOST.sub("example.com", text)
    half = KEPT_CHARACTERS // 2
    return text if len(text) <= KEPT_CHARACTERS else f"{text[:half]}\n{text[-half:]}"


def run_case(case: recipes.Case, tools: Path, env: dict[str, str]) -> dict[str, object] | None:
    writes = [
        f"mkdir -p {Path(name).parent}; printf %s {shlex.quote(text)} >{name}" for name, text in case.files.items()
    ]
    setup = "\n".join([f". {HERE}/project.sh", *writes, case.setup])
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(f"{{ {setup}\n}} >/dev/null 2>&1\nexec bash -c {shlex.quote(case.command)}\n")
        script.flush()
        argv = ["unshare", "--mount", "sh", "-c", FRESH_HOME, "sh", *AS_USER, "bash", script.name]
        try:
            done = run_with_deadline(argv, seconds=400, cwd="/", env=env)
        except TimeoutError:
            print(f"hung: {case.command}", file=sys.stderr)
            return None
    code = 128 - done.code if done.code < 0 else done.code
    streams = {"stdout": scrub(done.out, tools), "stderr": scrub(done.err, tools)}
    return {"tool": case.tool, "label": case.label, "command": case.command, "exit_code": code, **streams}


def went_as_built(row: dict[str, object]) -> bool:
    """Judged by the exit code, so that the corpus is not filtered by the rules that it will test."""
    if "command not found" in str(row["stderr"]) and row["label"] != "command_not_found":
        return False  # the tool itself is not installed
    if row["label"] in HARMLESS:
        return row["exit_code"] == 0 or row["label"] != "success"
    return bool(row["exit_code"])


def still_shows(label: str, row: dict[str, object]) -> bool:
    """A wrapper may swallow both the exit code and the output, and then nobody could tell."""
    if label in ("success", "no_results"):
        return went_as_built(row)
    if str(row["stdout"]).endswith("\nfinished\n"):
        return False  # set -e lets a script carry on past `a && b`
    return bool(row["exit_code"] or row["stdout"] or row["stderr"])


def run_pair(pair: tuple[recipes.Case, recipes.Case], tools: Path, env: dict[str, str]) -> list[dict[str, object]]:
    """A case as written and then, with other names in it, wrapped."""
    case, twin = pair
    quiet = case.label.endswith("0")  # a failure that is known to exit 0
    plain = run_case(case, tools, env)
    if plain is None or not (quiet or went_as_built(plain)):
        print(
            f"not {case.label}: {case.command} -> {json.dumps(plain and list(plain.values())[3:])[:230]}",
            file=sys.stderr,
        )
        return []
    again = run_case(recipes.wrapped(twin, random.Random(repr(twin))), tools, env)
    rows = [plain, again] if again and still_shows(case.label, again) else [plain]
    return [row | {"label": case.label.removesuffix("0")} for row in rows]


def main(tools: Path, names: list[str]) -> None:
    env = environment(tools)
    servers.serve()
    subprocess.run([*AS_USER, "bash", HERE / "services.sh"], env=env, check=True, stdout=subprocess.DEVNULL)
    for name in names:
        first, second = (list(recipes.read_cases(recipes.FOLDER / f"{name}.txt", seed)) for seed in "12")
        with ThreadPoolExecutor(3) as pool:
            for rows in pool.map(lambda pair: run_pair(pair, tools, env), zip(first, second, strict=True)):
                for row in rows:
                    print(json.dumps({"recipes": name, **row}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
