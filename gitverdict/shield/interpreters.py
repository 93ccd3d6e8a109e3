"""Code given to an interpreter. Its strings and comments are text, until it hands one to a shell or a database."""

import re
from itertools import takewhile

from gitverdict.shell.escapes import unescape
from gitverdict.shell.syntax import parse
from gitverdict.shield.calls import UNKNOWN, Call, Effects, Hit, Options, by_program
from gitverdict.shield.families import gate, sql

# Programs: (options whose value is code, other options that take a value)
_INTERPRETERS = {
    "python pypy py ipython": ("-c", "-m -W -X"),
    "node nodejs bun deno tsx ts-node zx": ("-e --eval --print", "-r --require --import"),
    "ruby": ("-e", "-r -I -C"),
    "perl": ("-e -E", "-M -I"),
    "php": ("-r", "-d"),
    "lua luajit rscript r julia elixir groovy osascript tclsh": ("-e --eval", ""),
}
_OPTIONS = {program: spec for programs, spec in _INTERPRETERS.items() for program in programs.split()}
_JAVASCRIPT = ("node", "nodejs", "bun", "deno", "tsx", "ts-node", "zx", "mongo", "mongosh", "arangosh")

# A literal that is never closed runs to the end, so that no text is read twice.
_STRING = r"""(?P<quote>'''|\"\"\"|['"`])(?P<text>(?:(?!(?P=quote))[^\\]|\\.)*+)(?:(?P=quote)|\\?\Z)"""
_SHELL_STRING = r"(?:%x|\bqx)[({\[/](?P<shell>[^)}\]]*+)"
_REGEX = r"(?:(?<=[(~=,!{])|(?<=~ )|(?<=if )|(?<=unless )|(?<=\bs)|\A)/(?:[^/\\\n]|\\.){1,200}+/|\bm\{[^{}\n]{1,200}+\}"

# Matched against code in which every string reads §N¶.
_ACTIONS = {
    "files.remove-tree": r"""\b(?:rmtree|remove_tree|removedirs|rm_rf|rm_r|remove_dir|remove_entry(?:_secure)?|rimraf
        |emptyDir(?:Sync)?|removeSync|deleteDir)(?:\.sync)?(?:\s*+\(|\ ++[§$@A-Z])(?![^;\n]{0,200}?noop:\ true)
        |(?:\)\.|&:)rmtree\b|\b(?:rm|rmdir|remove)(?:Sync)?\ *+\([^\n]{0,200}?recursive|\bfile\ delete\ -force""",
    "files.remove": r"""\b(?:os|File|FileUtils|Deno|fs|fse|file)\.(?:remove|delete|rm|rm_f|truncate)\b(?![.)])
        |\b(?:unlink|unlinkSync|rmSync|truncateSync)(?:\ *+[(;}]|\ ++[§$@<g]|\ ++for|\Z)|(?:\)|promises)\.rm\ *+\(
        |\bfrom\ os\ import\ [\w,\ ]{0,80}\bremove\b|\brequire\(§\d+¶\)\.remove\(
        |\bPathname(?:\.new)?\(§\d+¶\)\.(?:delete|unlink)\b|&:unlink\b|\bfile\ delete\b|(?<![.\w])rm\(§""",
    "permissions.world-writable": r"\bchmod\w{0,4}\b[^;\n]{0,100}?\b0o?[0-7]?[0-7]{2}[2367]\b",
    "databases.drop": r"""\._?(?:drop(?:Database|Collection|AllUsers|User|_all|_database|_collection|_tables?)
        |flush(?:all|db|All|Db|DB))\b|\.drop\(\ *+\)""",
    "databases.delete-rows": r"""\.(?:deleteMany|delete_many|delete_all|destroy_all|deleteOne|truncate!)(?!\w)
        |\bdb\.[\w.()§¶]{1,80}\.remove\(|\bobjects\b[^;\n]{0,200}?\.delete\(|::truncate\(""",
    "cloud.delete": r"\.(?:terminate_instances|delete_(?:bucket|object|stack|table|cluster|db_|namespace)\w*+)\(",
}
# Matched against the code as written, since the strings matter here.
_SPELLED_OUT = {
    "files.remove-tree": r"""require\(.rimraf.\)[.(]""",
    "files.remove": r"""array_map\(.unlink""",
    "files.truncate": r"""(?x)open\([^(),]{1,80},\ ?.wb?.\)(?:$|\.close|\.truncate|\.write\((?:''|"")\))
        |(?:writeFileSync\([^(),]{1,80},\ ?|write_text\()(?:''|"")\)""",
}
_STARTS_PROGRAM = r"""(?<!¤\.)\b(?:system|popen|Popen|exec(?:[lv]p?e?|Sync|File|FileSync|a)?|spawn(?:Sync)?|shell_exec
    |passthru|proc_open|check_call|check_output|getoutput|getstatusoutput|capture[23]e?|popen3|Command|os\.execute
    |shell\ script|(?:subprocess|sp)\.(?:run|call)|(?<![.\w])(?:run|call)|eval|(?<=\.git\.)(?P<git>\w+))\b"""
_QUERIES = r"\b(?:execute|executescript|exec_driver_sql|exec|query|sql|raw|run|do|prepare|executeRaw\w*|statement)\b"
_CHANGES_FILE = r"""(?x)\bopen\((?:[^()]{0,80},)?\ *(?:mode=)?§(?P<mode>\d+)¶
    |(?<!stdout\.)\b(?:write|append[FT_]|unlink|remove|rename|os\.replace|rm|chmod|move|truncate|file_put)"""
_ASSIGNMENT = r"\s*+(?:const |let |var |my )?\$?(\w++) *="


def _split_strings(code: str, program: str) -> tuple[str, list[str], list[str]]:
    """The code with strings as §N¶, regexes as ¤ and no comments; the strings; and the commands in backticks."""
    strings: list[str] = []
    commands: list[str] = []
    javascript = program in _JAVASCRIPT

    def mask(match: re.Match[str]) -> str:
        backticks = match["quote"] == "`" and (not javascript or code[match.start() - 1] == "$")
        if backticks or match["shell"]:
            commands.append(match["shell"] or match["text"])
        if not match["quote"]:
            return "¤" if match[0].startswith(("/", "m{")) and not match[0].startswith("//") else " "
        strings.append(unescape(match["text"]))
        return f"§{len(strings) - 1}¶"

    comment = r"//[^\n]*" if javascript else r"(?<!\$)#[^\n]*"
    regex = "" if program.startswith(("py", "ipy")) else f"|{_REGEX}"
    return re.sub(f"(?s){_STRING}|{_SHELL_STRING}|{comment}{regex}", mask, code.replace("§", "")), strings, commands


def _arguments(masked: str, start: int, strings: list[str]) -> list[str]:
    """The strings in the call that begins at `start`, or in the value last given to its first variable."""
    text = masked[start : start + 500]
    if variable := re.match(r"\s*\(\s*(?:shlex\.split\()?(\$?[A-Za-z_]\w*+)\s*[,.)]", text):
        before = masked[max(0, start - 2000) : start]
        text = "".join(re.findall(rf"(?<!\w){re.escape(variable[1])}\s*=([^;\n]*)", before)[-1:])
    level = 0
    for place, character in enumerate(text):
        level += (character in "([") - (character in ")]")
        if level <= 0 and character in ")];\n":
            text = text[:place]
            break
    sums = re.findall(r"§\d+¶(?: *[+.] *§\d+¶)*", text)
    return ["".join(strings[int(number)][:2000] for number in re.findall(r"\d+", added)) for added in sums]


def _judge_code(call: Call, code: str) -> Effects:
    masked, strings, commands = _split_strings(code, call.program)
    yield from map(call.runs, commands)
    yield from (Hit(rule) for rule, pattern in _ACTIONS.items() if re.search(pattern, masked, re.VERBOSE))
    if "\n" not in code:  # a longer script may well quote such code
        yield from (Hit(rule) for rule, pattern in _SPELLED_OUT.items() if re.search(pattern, code))
    for match in re.finditer(_STARTS_PROGRAM, masked, re.VERBOSE):
        words = _arguments(masked, match.end(), strings)
        if match["git"]:  # GitPython
            yield call.starts(["git", match["git"], *words])
        elif words and (match[0] == "eval" or (match[0] == "exec" and call.program.startswith("py"))):
            yield Call([call.program], words[0], call.shell)
        elif words and " " not in words[0]:
            yield call.starts([*words, UNKNOWN])
        # These names have other uses, so what is no shell text was not meant for a shell.
        elif words and not (match[0] in ("exec", "run", "call") and parse(words[0])[1]):
            yield call.runs(f"{words[0]} {UNKNOWN}")
    for match in re.finditer(_QUERIES, masked):
        for query in _arguments(masked, match.end(), strings)[:1]:
            yield from sql.judge(query)
    yield from _guarded_files_changed(masked, strings)


def _guarded_files_changed(masked: str, strings: list[str]) -> Effects:
    """Statements that change a file of the gate, named in a string or by a variable that was given one."""
    holders: dict[str, list[Hit]] = {}
    for statement in re.split(r"[;\n]", masked):
        texts = [strings[int(number)][:200] for number in re.findall(r"§(\d+)¶", statement)]
        # Of `write_text(content)`, the content is no path.
        target = re.split(r"\.write(?:_text|_bytes)?\(", statement)[0]
        names = [text for text in texts[: target.count("§")] if not re.search(r"\s", text)]
        hits = [*gate.changed([*names[:1], "/".join(names)])]
        hits += [hit for word in re.findall(r"\w+", target) for hit in holders.get(word, ())]
        modes = [match["mode"] for match in re.finditer(_CHANGES_FILE, statement)]
        if any(not mode or strings[int(mode)] in ("w", "wb", "w+", "a", "r+", ">", ">>") for mode in modes):
            yield from hits[:1]
        elif "read" not in statement and (variable := re.match(_ASSIGNMENT, statement)):
            holders[variable[1]] = hits[:1]


def _interpreter(call: Call) -> Effects:
    code_options, valued = _OPTIONS[call.program]
    args = call.args
    if call.program in _JAVASCRIPT:
        args = ["-e" if arg in ("eval", "-p", "-pe") else arg for arg in args]
    if call.program.startswith("py") and "-m" in takewhile(lambda arg: arg.startswith("-"), args):
        yield call.starts(args[args.index("-m") + 1 :])
        return
    options = Options(args, f"{code_options} {valued}", stop_after=0)
    if call.program in ("perl", "ruby") and options.has("-i"):
        yield from gate.edited(call, options.operands)
    if options.has(code_options):
        yield from _judge_code(call, "\n".join(options.values(code_options)))
    elif options.operands[:1] in ([], ["-"]):
        yield from _judge_code(call, call.stdin)
    elif code := call.shell.read(options.operands[0]):
        yield from _judge_code(call, code)
    else:  # a script such as manage.py or artisan
        yield call.starts(options.operands[options.operands[0] in ("run", "x") :])


def _java(call: Call) -> Effects:
    if "-jar" in call.args[:-1]:
        jar, *args = call.args[call.args.index("-jar") + 1 :]
        yield call.starts([re.sub(r"-\d[\w.]{0,20}\.jar$", "", jar), *args])


def _awk(call: Call) -> Effects:
    for code in Options(call.args, "-F -v -f").operands[:1]:
        if "system" in code or "sh" in code:
            masked, strings, _ = _split_strings(code, call.program)
            starts = [match.end() for match in re.finditer(r"\bsystem\b", masked)]
            if any(text in ("sh", "bash") for text in strings):
                starts += [match.end() for match in re.finditer(r"\bprintf?\b", masked)]
            for start in starts:
                yield from (call.runs(f"{text} {UNKNOWN}") for text in _arguments(masked, start, strings)[:1])


def _database_console(call: Call) -> Effects:
    for code in [call.stdin, *call.args]:
        yield from _judge_code(call, re.sub(r"^--\w+=", "", code))


def _framework_console(call: Call) -> Effects:
    if {"runner", "r", "shell", "tinker", "console"}.intersection(call.args):
        yield from _database_console(call)


JUDGES = dict.fromkeys(_OPTIONS, _interpreter) | by_program(
    {
        "java": _java,
        "awk gawk mawk nawk": _awk,
        "mongo mongosh arangosh": _database_console,
        "rails manage.py django-admin artisan": _framework_console,
    }
)
