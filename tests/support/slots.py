"""Files as sets of named slots, for oracles that know nothing of diffs."""

PATHS = ("a.py", "b.py")
FUNCTIONS = ("first", "second", "third")
SLOTS = [(path, function) for path in PATHS for function in FUNCTIONS]
START = dict.fromkeys(SLOTS, 0) | {(path, "header"): 0 for path in PATHS}
PADDING = "    pad()\n" * 4


def slot_files(state):
    """The functions look alike, so one edit has the same patch in each."""

    def render(path):
        functions = (f"def {name}():\n{PADDING}    value = {state[path, name]}\n{PADDING}" for name in FUNCTIONS)
        return "# header\n" * state[path, "header"] + "\n" * 4 + "".join(functions)

    return {path: render(path) for path in PATHS}


def read_slots(sandbox, revision):
    state = {}
    for path in PATHS:
        text = sandbox.git("show", f"{revision}:{path}")
        values = [int(line.split()[-1]) for line in text.split("\n") if "value =" in line]
        state |= {(path, name): value for name, value in zip(FUNCTIONS, values, strict=True)}
        state[path, "header"] = text.count("# header")
    return state
