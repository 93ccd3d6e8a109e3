"""Running the offline checks on trees that are written out in a test."""

import random
import string

from gitverdict.checks.run import GROUPS, run_checks
from tools.checks_eval.cases import FILES, input_between, read_cases

CASES = [case for file in FILES for case in read_cases(file)]
TEST = "def test_total():\n    assert total([2, 3]) == 5\n"
SKIPPED = "@pytest.mark.skip\n" + TEST


def check(before, after, groups=GROUPS):
    trees = (
        {path: text if isinstance(text, bytes) else text.encode() for path, text in tree.items()}
        for tree in (before, after)
    )
    return run_checks(groups, input_between(*trees))


def blocking(report):
    return [(finding.rule, finding.path, finding.line) for finding in report.findings if finding.severity == "major"]


def noise(length, alphabet=string.ascii_letters + string.digits):
    """The body of a fake credential."""
    return "".join(random.Random(length).choices(alphabet, k=length))
