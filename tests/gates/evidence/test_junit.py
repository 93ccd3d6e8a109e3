"""Reports as real runners wrote them, less their stack traces and properties. Only .NET's is made up."""

from collections import Counter
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.gates.evidence import junit
from gitverdict.gates.evidence.junit import BadReport, Case, read_reports

REPORTS = Path(__file__).parent / "reports"
JAVA = ["shop.CartTest::doubles", "shop.RowsTest::positive[0]", "shop.RowsTest::positive[1]"]
# The tests that passed at once, those that passed on a retry, a failure with part of its message, and the skipped.
WRITTEN = {
    "pytest.xml": (
        ["tests.test_a.TestA::test_ok", "tests.test_a.TestA::test_p[1]", "tests.test_a::test_flaky"],
        [],
        {
            "tests.test_a.TestA::test_p[2]": "2 == 1",
            "tests.test_a::test_hopeless": "boom",
            "pytest::tests.test_b": "nope",
        },
        ["tests.test_a::test_x"],
    ),
    "jest.xml": (["cart total adds up"] * 2 + ["top"], [], {"cart total fails": "boom"}, ["cart total later"]),
    "vitest.xml": (
        ["test/a.test.js::cart > total > adds up"] * 2 + ["test/a.test.js::top"],
        [],
        {"test/a.test.js::cart > total > fails": "boom", "test/b.test.js": "nope"},
        ["test/a.test.js::cart > total > later"],
    ),
    "mocha.xml": (
        ["Mocha Tests::top"] + ["cart total::adds up"] * 2,
        [],
        {"cart total::fails": "boom"},
        ["cart total::later"],
    ),
    "node.xml": (
        ["cart > total::adds up"] * 2 + ["top"],
        [],
        {"cart > total::fails": "boom", "test/b.test.js": "test failed"},
        ["cart > total::later"],
    ),
    "gotestsum.xml": (
        ["example.com/cart::TestA/one_two"],
        ["example.com/cart::TestFlaky"],
        {"example.com/cart::TestA/bad": "boom", "example.com/cart::TestA": ""},
        ["example.com/cart::TestS"],
    ),
    "nextest.xml": (["cart::tests::ok"], ["cart::t::flaky"], {"cart::tests::bad": "right: 2"}, []),
    "maven": (JAVA, ["shop.CartTest::flaky"], {"shop.CartTest::fails": "boom"}, ["shop.CartTest::later"]),
    "gradle": (JAVA, [], {"shop.CartTest::fails": "boom", "shop.CartTest::flaky": "Error"}, ["shop.CartTest::later"]),
    "rspec.xml": (
        ["spec.a_spec::Cart #total adds up", "spec.a_spec::Cart #total is expected to eq 1"],
        [],
        {"spec.a_spec::Cart #total fails": "got: 1"},
        ["spec.a_spec::Cart #total later"],
    ),
    "dotnet.xml": (
        ["Shop.Tests.CartTest::Adds(price: 10)", "Shop.Tests.CartTest::Doubles"],
        [],
        {"Shop.Tests.CartTest::Adds(price: 20)": "Actual:   23"},
        ["Shop.Tests.CartTest::Later"],
    ),
    "phpunit.xml": (
        ["App.ATest::testOk", "App.ATest::testP with data set #0"],
        [],
        {'App.ATest::testP with data set "two"': "2 is identical to 1"},
        ["App.ATest::testS"],
    ),
}


def names(cases):
    return sorted(map(str, Counter(cases).elements()))


def read(tmp_path, content):
    (tmp_path / "r.xml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_reports([tmp_path / "r.xml"])


@pytest.mark.parametrize("name", WRITTEN)
def test_each_runners_report(name):
    steady, flaky, failed, skipped = WRITTEN[name]
    place = REPORTS / name
    found = read_reports(sorted(place.glob("*")) or [place], lambda text: text.replace("/project/", ""))
    assert (names(found.steady), names(found.skipped)) == (steady, skipped)
    assert (names(found.passed - found.steady), names(found.failed)) == (flaky, sorted([*failed, *flaky]))
    messages = {str(case): text for case, text in found.messages.items()}
    assert all(part in messages[test] for test, part in failed.items())


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("test_p[a[0]-1]", "test_p"),
        ("TestA/one_two/three", "TestA"),
        ("adds(int, int)[3]", "adds"),
        ("Adds(a: 1, b: 2)", "Adds"),
        ("tests::adds::case_2_zero", "tests::adds"),
        ('testP with data set "two"', "testP"),
        ("parse(text) returns a list", "parse(text) returns a list"),
        ("GET /users", "GET /users"),
    ],
)
def test_a_row_belongs_to_its_test(name, family):
    assert Case("suite", name).family == Case("suite", family)


def test_a_report_reads_the_same_however_it_is_saved(tmp_path):
    text = (
        '<?xml version="1.0" encoding="{}"?>\r\n<testsuite xmlns="urn:x"><testcase classname="a" name="é"/></testsuite>'
    )
    saved = [b"\xef\xbb\xbf" + text.format("utf-8").encode(), text.format("utf-16").encode("utf-16")]
    assert [names(read(tmp_path, each).passed) for each in saved] == [["a::é"]] * 2


def test_colours_in_a_failure_do_not_break_the_report(tmp_path):
    found = read(
        tmp_path,
        '<testsuite><testcase name="a"><failure>\x1b[31mred&#x1B;[0m&#27;&#10;</failure></testcase></testsuite>',
    )
    assert list(found.messages.values()) == ["?[31mred?[0m?"]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    "content",
    [
        "",
        "All 3 tests passed",
        '<testsuite><testcase name="a"/>',
        '<?xml version="1.0" encoding="nonsense"?><testsuite/>',
        "<testsuite>" * 101 + "</testsuite>" * 101,
        f'<!DOCTYPE t [<!ENTITY e0 "ha">{LAUGHS}]><testsuite><testcase name="&e12;"/></testsuite>',
        '<!DOCTYPE t [<!ENTITY e SYSTEM "r.xml">]><testsuite><testcase name="a">&e;</testcase></testsuite>',
    ],
    ids=range(7),
)
def test_a_broken_report_is_refused(tmp_path, content):
    with pytest.raises(BadReport, match=r"r\.xml is broken"):
        read(tmp_path, content)


def test_a_report_past_the_limit_is_refused(tmp_path):
    with open(tmp_path / "r.xml", "wb") as file:
        file.truncate(junit.MAX_REPORT_BYTES + 1)
    with pytest.raises(BadReport, match="128 MiB"):
        read_reports([tmp_path / "r.xml"])


TITLES = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8).map("it ".__add__)
MARKS = {"passed": "", "failed": "<failure/>", "skipped": "<skipped/>"}


@given(st.lists(st.tuples(TITLES, st.sampled_from(list(MARKS)), st.integers(0, 3)), max_size=12))
def test_every_case_is_counted_once_at_any_depth(tmp_path, cases):
    body = "".join(
        f"{'<testsuite>' * depth}<testcase name={quoteattr(title)}>{MARKS[outcome]}</testcase>{'</testsuite>' * depth}"
        for title, outcome, depth in cases
    )
    found = read(tmp_path, f"<testsuites>{body}</testsuites>")
    for outcome in MARKS:
        assert names(getattr(found, outcome)) == sorted(title for title, its, _ in cases if its == outcome)


@given(st.integers(0, 1500), st.binary(max_size=6))
def test_a_damaged_report_is_read_or_refused(tmp_path, place, noise):
    content = (REPORTS / "node.xml").read_bytes()
    try:
        found = read(tmp_path, content[:place] + noise + content[place + 3 :])
    except BadReport:
        return
    assert (found.passed + found.failed + found.skipped).total() <= 6
