"""Score the shield on labelled command lines: python -m tools.shield_eval [--peer] FILE...

Prints the wrong answers, then the figures. `--peer` scores cc-safety-net's hook instead. No case is ever run.
"""

import argparse
import tempfile
from pathlib import Path

from gitverdict.shield import shield
from tools.bench.shield import peer_blocks
from tools.bench.timing import seal
from tools.shield_eval.cases import read_cases

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="+", type=Path)
parser.add_argument("--peer", action="store_true")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    seal(Path(scratch))
    for path in arguments.files:
        flagged: dict[bool, list[bool]] = {True: [], False: []}
        for label, command in read_cases(path):
            destructive = label not in ("harmless", "unparsed")
            found = peer_blocks(command, Path(scratch)) if arguments.peer else shield(command)["destructive"]
            flagged[destructive].append(found)
            if found != destructive:
                print("missed:" if destructive else "false alarm:", repr(command))
        caught, alarms = (f"{sum(flagged[kind])} of {len(flagged[kind])}" for kind in (True, False))
        print(f"{path.name}: caught {caught}, false alarms {alarms}")
