"""Reads recipes/*.txt into cases: a command, the files it finds, and the outcome that it is built to have.

    = TOOL                                   starts a section
    = TOOL | FILE | COMMAND [| FRAME]        the same, with a way to run a snippet; several in a row share what follows
    LABEL: COMMAND [;; PART]...              a PART is FILE=CONTENT, or !SHELL to prepare the folder unseen
    LABEL> SNIPPET [;; PART]...              the snippet goes into FILE, in place of FRAME's {{code}}

A 0 after a label marks a failure that exits 0. In place of a label, a family (see _family) makes
one case for each way in which its placeholder can go wrong.
"""

import random
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tools.triage.servers import PORTS

FOLDER = Path(__file__).with_name("recipes")
NAMES = "orders billing report cart invoice users metrics search refund worker parser gateway ledger catalog".split()  # noqa: SIM905
PACKAGES = ["leftpadx", "acme_sdk", "fastcsvx", "shopkit", "imgtoolz", "geocalc", "tinyqueue", "yamlplus"]
PROGRAMS = ["protoc-gen-x", "mkdocs", "pandoc", "wasm-pack", "gradle", "ffprobe", "hugo", "dotnet", "bazel", "swiftc"]
OPTIONS = ["--frobnicate", "--verbosse", "--dryrun", "--no-colour-x", "--outptu=x", "--recurse-all", "--jsno"]
ALARMS = [
    "connection refused",
    "permission denied",
    "request timed out",
    "No such file or directory",
    "syntax error near line 3",
    "429 Too Many Requests",
    "out of memory",
    "401 Unauthorized",
    "already exists",
    "unknown option",
]
# A sound and a broken file of each format.
SAMPLES = {
    "json": ('{"name": "shop", "items": [1, 2]}\n', ['{"name": "shop",, }\n', '{"items": [1, 2\n', "{name: shop}\n"]),
    "yaml": ("name: shop\nitems:\n  - 1\n", ["name: shop\n  port: 1\n", "a: [1, 2\nb: 3\n", 'a: "x\nb: 1\n']),
    "toml": ('[app]\nname = "shop"\n', ['[app\nname = "shop"\n', "name = shop\n", 'name = "shop\n']),
    "xml": ("<a><b>1</b></a>\n", ["<a><b>1</a>\n", "<a x=1/>\n", "<a><b>\n"]),
}


@dataclass(frozen=True)
class Case:
    tool: str
    label: str
    command: str
    files: dict[str, str]
    setup: str


def _family(name: str, rng: random.Random) -> list[tuple[str, dict[str, str], list[str]]]:
    """Each member's label, placeholders and extra parts."""
    kind, _, extension = name.partition(".")
    file = f"{rng.choice(['', 'src/'])}{rng.choice(NAMES)}.{extension or 'txt'}"
    path = f"/{rng.choice(['api/', 'v1/', ''])}{rng.choice(NAMES)}"

    def at(label: str, server: str, scheme: str = "http", host: str = "127.0.0.1"):
        address = f"{host}:{PORTS[server]}"
        values = {"host": host, "port": str(PORTS[server]), "address": address, "site": f"{scheme}://{address}"}
        return label, values | {"url": values["site"] + path}, []

    unreachable = [at("network", "closed"), at("network", "closed", host=f"{rng.choice(NAMES)}.example.invalid")]
    if kind == "reads":
        members = [("file_not_found", {"f": file}, []), ("permission", {"f": file}, [f"{file}=x", f"!chmod 0 {file}"])]
        if extension in SAMPLES:
            good, broken = SAMPLES[extension]
            members += [("success", {"f": file}, [f"{file}={good}"])]
            members += [("syntax", {"f": file}, [f"{file}={text}"]) for text in rng.sample(broken, 2)]
        return members
    if kind in ("writes", "fills"):
        folders = {"permission": "ro", "success": "."} | ({"resource": "/home/dev/small"} if kind == "fills" else {})
        return [(label, {"out": f"{folder}/{Path(file).name}"}, []) for label, folder in folders.items()]
    if kind == "connects":
        return unreachable
    if kind == "waits":
        return [at("timeout", "silent")]
    if kind in ("asks", "fetches"):
        broken = [at("network", "drops"), at("network", rng.choice(["self-signed", "200"]), "https")]
        refused = [at("auth", rng.choice(["401", "401", "401", "403"])), at("rate_limit", "429")]
        return unreachable + broken + refused + [at("success", "200")] * (kind == "fetches")
    return [(name, {}, [])]


def _case(tool: str, label: str, parts: list[str], values: dict[str, str]) -> Case:
    def fill(text: str) -> str:
        return re.sub(r"\{\{(\w+)\}\}", lambda match: values[match[1]], text)

    def unescape(text: str) -> str:
        return re.sub(r"\\([nt\\])", lambda match: {"n": "\n", "t": "\t", "\\": "\\"}[match[1]], text)

    command, *rest = map(fill, parts)
    files = dict(part.split("=", 1) for part in rest if not part.startswith("!"))
    files = {name: unescape(text).removesuffix("\n") + "\n" for name, text in files.items()}
    return Case(tool, label, command, files, "\n".join(part[1:] for part in rest if part.startswith("!")))


def _expand(line: str, headers: list[list[str]], seed: str) -> Iterator[Case]:
    name, form, body = re.split(r"([:>]) ", line, maxsplit=1)
    first, *rest = body.split(" ;; ")
    for tool, *runner in headers if form == ">" else headers[:1]:
        rng = random.Random(f"{seed} {tool} {line}")
        parts = [first, *rest]
        if form == ">":
            file, command, frame = [*runner, "{{code}}"][:3]
            parts = [command, f"{file}={frame.replace('{{code}}', first)}", *rest]
        for label, values, extra in _family(name, rng):
            pools = {"name": NAMES, "package": PACKAGES, "program": PROGRAMS, "option": OPTIONS, "alarm": ALARMS}
            yield _case(tool, label, parts + extra, {key: rng.choice(pool) for key, pool in pools.items()} | values)


def read_cases(path: Path, seed: str) -> Iterator[Case]:
    headers: list[list[str]] = []
    previous = ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("= "):
            headers = [*(headers if previous.startswith("= ") else []), line[2:].split(" | ")]
        elif line and not line.startswith("#"):
            yield from _expand(line, headers, seed)
        previous = line


def wrapped(case: Case, rng: random.Random) -> Case:
    """The same case as agents meet it: under make, npm or a script, in a long log, or with its exit code hidden."""
    command, task = case.command, rng.choice(["build", "check", "ci", "all", "deploy", "setup", "release"])
    noise = f'for i in $(seq {rng.choice([3, 30, 200])}); do echo "[$i] processing {rng.choice(NAMES)}_$i"; done'
    ways = [
        (f"{command} 2>&1 | tail -{rng.choice([8, 15, 20, 30])}", {}),
        (f"{command} 2>&1 | head -{rng.choice([20, 40, 50])}", {}),
        (command + rng.choice([" || true", '; echo "exit: $?"', " 2>&1 | tee out.log", " 2>&1"]), {}),
        (f"cd /home/dev/project && FORCE_COLOR=1 CLICOLOR_FORCE=1 {command}", {}),
    ]
    # A wrapper would turn an empty search or a difference into a failure of its own.
    if case.label not in ("no_results", "differences") and not {"Makefile", "package.json"} & case.files.keys():
        script = {"scripts/step.sh": f"{command}\n"}
        call = f"import subprocess\nsubprocess.run({['bash', '-c', command]!r}, check=True)\n"
        ways += [
            (f"make {task}", {"Makefile": f"SHELL := bash\n{task}:\n\t{command.replace('$', '$$')}\n"}),
            (f"npm run {task}", script | {"package.json": f'{{"scripts": {{"{task}": "bash scripts/step.sh"}}}}'}),
            (f"bash {task}.sh", {f"{task}.sh": f"set -e\n{noise}\n{command}\necho finished\n"}),
            (f"bash -c {shlex.quote(command)}", {}),
            (f"python scripts/{task}.py", {f"scripts/{task}.py": call}),
        ]
    command, files = rng.choice(ways)
    return replace(case, command=command, files=case.files | files)
