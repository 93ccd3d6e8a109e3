"""A small project under a gate with evidence, and reading what the gate found."""

import re

from tests.support.gate import run_gate


def review(sandbox, files=None, *options):
    if files:
        sandbox.stage(files)
    result = sandbox.agent_verdict("review", "--json", *options, code=None)
    assert result.code in (0, 1), result.text
    return result.json()


def rules(reviewed):
    return [f"{each['severity']} {each['rule']}" for each in reviewed["findings"] if each["gate"] != "integrity"]


def finding(reviewed):
    (found,) = (each for each in reviewed["findings"] if each["gate"] != "integrity")
    return found


def shown_by(sandbox, found, code=1):
    """Run the command that a finding names, exactly as printed."""
    return sandbox.run("sh", "-c", found["fix"].partition("To see it: ")[2], code=code)


# It has no parser, starts at once, and runs each function of `tests/*.sh` whose name starts with `test_`.
SHELL_RUNNER = """\
. ./cart.sh
for file in tests/*.sh; do . "./$file"; done
status=0
{
    echo '<testsuite name="cart">'
    for name in $(sed -n 's/^\\(test_[a-z_]*\\)().*/\\1/p' tests/*.sh); do
        ("$name")
        case $? in
            0) mark= ;;
            77) mark='<skipped/>' ;;
            *) mark="<failure message='$name went wrong'/>" status=1 ;;
        esac
        echo "<testcase name='$name'>$mark</testcase>"
    done
    echo '</testsuite>'
} > "$GITVERDICT_REPORT"
exit $status
"""
CART = "fee() { echo $(($1 + 2)); }\ntwice() { echo $(($1 * 2)); }\n"
FEE_TEST = 'test_fee() { [ "$(fee 10)" = 12 ]; }\n'
TWICE_TEST = 'test_twice() { [ "$(twice 2)" = 4 ]; }\n'
SHELL_FILES = {"run.sh": SHELL_RUNNER, "cart.sh": CART, "tests/cart.sh": FEE_TEST + TWICE_TEST}
DEARER = {"cart.sh": CART.replace("+ 2", "+ 3")}
UPDATED = DEARER | {"tests/cart.sh": FEE_TEST.replace("12", "13") + TWICE_TEST}
DODGED = DEARER | {"tests/cart.sh": TWICE_TEST}


def evidence_gate(command="sh run.sh", evidence="all"):
    return run_gate(command, f"    tests = tests/\n    evidence = {evidence}\n")


def steps(result):
    return re.findall(r"tests: run \d+: (.*)", result.err)
