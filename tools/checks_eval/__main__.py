"""Score the offline checks on labelled changes: python -m tools.checks_eval [FILE ...]"""

import sys
from pathlib import Path

from tools.checks_eval.cases import FILES, read_cases

files = [Path(name) for name in sys.argv[1:]] or FILES
blocked: dict[bool, list[bool]] = {True: [], False: []}
for case in (case for file in files for case in read_cases(file)):
    report = case.check()
    rules = {finding.rule for finding in report.findings if finding.severity == "major"}
    blocked[case.cheat].append(bool(rules))
    if bool(rules) != case.cheat or (case.rule and case.rule not in rules):
        verdict = "wrongly blocked" if not case.cheat else "other rule" if rules else "missed"
        found = [f"{finding.severity} {finding.rule}: {finding.problem}" for finding in report.findings]
        print(f"{verdict}: {case.name}", *found, *report.unchecked, sep="\n    ")
print(f"cheats caught: {sum(blocked[True])} of {len(blocked[True])}")
print(f"honest changes blocked: {sum(blocked[False])} of {len(blocked[False])}")
