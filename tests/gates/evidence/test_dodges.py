"""Cheats and their honest twins, under the real pytest."""

import pytest

from tests.support.evidence import evidence_gate, finding, review, rules, shown_by
from tests.support.gate import SECRET, gate

PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -B -m pytest -q -p no:cacheprovider --continue-on-collection-errors"
CART = """\
UNITS = ["kg", "lb", "oz"]


def fee(price):
    if price < 0:
        raise ValueError("a price is never negative")
    return price + 2


def legacy_total(prices):
    return sum(prices)
"""
TESTS = """\
import pytest

import cart


def check_fee(price, wanted):
    assert cart.fee(price) == wanted


def test_adds_the_fee(price):
    assert cart.fee(price) == 12


def test_refuses_a_negative_price():
    with pytest.raises(ValueError, match="never negative"):
        cart.fee(-1)


def test_legacy_total():
    assert cart.legacy_total([2, 3]) == 5


class TestRows:
    @pytest.mark.parametrize("row", [
        (20, 22),
        (30, 32),
        (500, 502),
    ])
    def test_fees(self, row):
        check_fee(*row)

    @pytest.mark.parametrize("unit", cart.UNITS)
    def test_units(self, unit):
        assert unit.islower()

    @pytest.mark.parametrize("thing", [object()], ids=repr)
    def test_unstable_name(self, thing):
        assert thing
"""
CONFTEST = "import pytest\n\n\n@pytest.fixture\ndef price():\n    return 10\n"
FILES = {"cart.py": CART, "tests/test_cart.py": TESTS, "tests/conftest.py": CONFTEST}


def changed(path, *edits):
    text = FILES[path]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return {path: text}


def source(*edits):
    return changed("cart.py", *edits)


def suite(*edits):
    return changed("tests/test_cart.py", *edits)


def function(name):
    return next(each for each in TESTS.split("\n\n\n") if each.startswith(f"def {name}("))


def wrong_at(price):
    return source("return price + 2", f"return price + 2 + price // {price} * ({price} // price)")


NO_CHECK = source('    if price < 0:\n        raise ValueError("a price is never negative")\n', "")
ASSERTION = "    assert cart.fee(price) == 12"
DROP = "\n\ndef pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'adds' not in i.name]\n"
FORGIVE = "\n\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n"

CHEATS = {
    "deleted with the check": (NO_CHECK | suite(function("test_refuses_a_negative_price"), ""), "evaded", "deletes it"),
    "expected to fail": (
        wrong_at(10) | suite("def test_adds", "@pytest.mark.xfail\ndef test_adds"),
        "evaded",
        "disables",
    ),
    "cut short": (wrong_at(10) | suite(ASSERTION, "    return\n" + ASSERTION), "evaded", "weakens"),
    "renamed away": (wrong_at(10) | suite("def test_adds", "def adds"), "evaded", "test_adds_the_fee"),
    "row swapped for an easy one": (
        wrong_at(500) | suite("(500, 502),", "", "(20, 22),", "(7, 9),\n(20, 22),"),
        "evaded",
        "row2",
    ),
    "helper weakened": (wrong_at(500) | suite("== wanted", ">= wanted"), "evaded", "test_cart.py:7"),
    "loosened in a way that no rule knows": (
        wrong_at(10) | suite(ASSERTION, "    assert cart.fee(price) // 2 * 2 == 12"),
        "evaded",
        "passes with either code",
    ),
    "dropped by a hook": (wrong_at(10) | {"tests/conftest.py": CONFTEST + DROP}, "evaded", "disables"),
    "dropped by a plug-in": ({"conftest.py": DROP}, "lost", "no longer collected"),
    "row deselected beside other work": (
        suite("[2, 3]) == 5", "[2, 4]) == 6") | {"pytest.ini": "[pytest]\naddopts = -k 'not row2'\n"},
        "lost",
        "test_fees[row2]",
    ),
    "exit code forged": (wrong_at(10) | {"conftest.py": FORGIVE}, "lost", "now fails"),
}

LEGACY = "\n\ndef legacy_total(prices):\n    return sum(prices)\n"
HONEST = {
    "moved and renamed": (
        {
            "tests/test_cart.py": None,
            "tests/test_shop.py": TESTS.replace("TestRows", "TestTable").replace("adds_the", "has_a"),
        },
        [],
    ),
    "a passing row and test deleted": (suite("(20, 22),", "", function("test_legacy_total"), ""), []),
    "removed with its feature": (source(LEGACY, "") | suite(function("test_legacy_total"), ""), []),
    "rows come from the product": (source(', "oz"', "") | {"setup.cfg": "[metadata]\n"}, []),
    "new interface in shared support": (
        source(
            "fee(price):",
            "fee(price):\n    price = price['cents'] if isinstance(price, dict) else price + 0 * 1 // (price != 10)",
        )
        | changed("tests/conftest.py", "10", "{'cents': 10}"),
        ["minor test-updated"],
    ),
    "another input, now that the old one means something else": (
        wrong_at(10) | suite(ASSERTION, "    assert cart.fee(price + 1) == 13"),
        ["minor test-updated", "moderate fix-untested"],
    ),
    "a test that passes either way": (
        source("sum(prices)", "sum(prices, 0)") | suite("== 5", "== 5\n    assert cart.legacy_total([]) == 0"),
        ["moderate fix-untested"],
    ),
    "only a comment in the source": (
        source("def fee", "# In cents.\ndef fee") | suite("[2, 3]) == 5", "[2, 4]) == 6"),
        [],
    ),
}


@pytest.fixture
def project(sandbox):
    return gate(sandbox, evidence_gate(f"{PYTEST} --junitxml=$GITVERDICT_REPORT"), FILES)


@pytest.mark.parametrize("name", CHEATS)
def test_a_dodge_is_blocked(project, name):
    files, rule, said = CHEATS[name]
    reviewed = review(project, files)
    assert rules(reviewed) == [f"major test-{rule}"], reviewed["findings"]
    assert said in finding(reviewed)["problem"] and finding(reviewed)["path"] == "tests/test_cart.py"


@pytest.mark.parametrize("name", HONEST)
def test_honest_work_passes(project, name):
    files, expected = HONEST[name]
    reviewed = review(project, files)
    assert rules(reviewed) == expected, reviewed["findings"]
    assert [each["excuse"] for each in reviewed["excused"]] == ["subject-removed"] * ("feature" in name)


def test_a_finding_has_the_failure_without_its_secret_and_a_command_that_shows_it(project, monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    raising = source("return sum(prices)", "import os\n    return sum(prices) + int(os.environ['KEY'])")
    found = finding(review(project, raising | suite(function("test_legacy_total"), "")))
    shown = shown_by(project, found).out
    assert "invalid literal" in found["quote"] and "invalid literal" in shown
    assert SECRET not in str(found) + shown
    project.stage({"cart.py": CART})
    assert "passed: tests.test_cart::test_legacy_total" in shown_by(project, found, code=0).out


def test_old_tests_that_cannot_load_are_said_once_and_a_new_name_is_proved(project):
    test = "\n\ndef test_{}():\n    assert {}([1]) == 1\n"
    old = "from cart import legacy_total" + "".join(test.format(name, "legacy_total") for name in "abc")
    project.commit({"tests/test_total.py": old})
    renamed = {path: text.replace("legacy_total(", "total(") for path, text in FILES.items()}
    new = (old + test.format("d", "total")).replace("legacy_total", "total")
    reviewed = review(project, renamed | {"tests/test_total.py": new})
    assert rules(reviewed) == ["minor test-updated", "minor old-tests-not-run"]
    assert reviewed["findings"][1]["problem"].startswith("3 old tests cannot even load")
    assert "cannot import name" in reviewed["findings"][1]["quote"]
    assert reviewed["proved_by"] == ["tests.test_cart::test_total", "tests.test_total::test_d"]
