"""Break things at random, and check that nothing is lost or let through: python -m tools.faults"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tools.bench.timing import seal
from tools.faults.faults import FAULTS, full_disk
from tools.faults.world import World

_ROUNDS_PER_WORLD = 20
_IN_NAMESPACE = "GITVERDICT_FAULTS_MAY_MOUNT"


def _enter_mount_namespace() -> None:
    """A small disk that really fills up needs a mount, and one in a namespace ends with us."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    probe = subprocess.run(["sh", "-c", " ".join([*unshare, "mount -t tmpfs none /mnt"])], capture_output=True)
    if not probe.returncode:
        os.environ[_IN_NAMESPACE] = "1"
        os.execvp("unshare", [*unshare, sys.executable, "-m", "tools.faults", *sys.argv[1:]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=[fault.__name__ for fault in FAULTS])
    options = parser.parse_args()
    if _IN_NAMESPACE not in os.environ:
        _enter_mount_namespace()
    may_mount = _IN_NAMESPACE in os.environ
    if not may_mount:
        print("full_disk is left out: this machine allows no mount namespace")
    faults = [each for each in FAULTS if options.only in (None, each.__name__) and (may_mount or each is not full_disk)]
    order = [fault for turn in range(max(FAULTS.values())) for fault in faults if FAULTS[fault] > turn]
    rounds, struck, failed = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory(prefix="gitverdict-faults-") as scratch:
        seal(Path(scratch))
        os.environ["HF_HOME"] = scratch  # no local model: loading one would only slow each round
        world = None
        for number in range(options.rounds):
            if world is None or number % _ROUNDS_PER_WORLD == 0:
                world = World(Path(scratch, str(number)), on_small_disk=may_mount, replacing=world)
            fault = order[number % len(order)]
            rounds[fault.__name__] += 1
            try:
                struck[fault.__name__] += fault(world, random.Random(f"{options.seed} {number}"))
                world.check()
            except AssertionError:
                failed[fault.__name__] += 1
                print(f"round {number} of seed {options.seed}, {fault.__name__}:\n{traceback.format_exc()}", flush=True)
                world = world.close()
        if world:
            world.close()
    print("| Fault | Rounds | Struck | Failed |\n|---|---:|---:|---:|")
    for name, count in rounds.items():
        print(f"| {name} | {count} | {struck[name]} | {failed[name]} |")
    return 1 if failed else 0


sys.exit(main())
