"""The parser: its limits, and where it says that a statement ends."""

import subprocess

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gitverdict.shell.syntax import LimitError, parse, statements

STATEMENTS = [
    "a\n",
    "a; b &\n",
    "\n# it's a comment\na  # so is (this\n",
    "a &&\n\n  b |\n c\n",
    "a \\\n b\n",
    "a 'b\nc' \"d\n$(e\nf)\"\n",
    "a <<E && b\nDon't (\nE\n",
    "f()\n{\n a\n}\n",
    "function f {\n a\n}\n",
    "if a\nthen b\nelse\n c\nfi >d\n",
    "for a in b\ndo c\ndone\n",
    "case a in\n b) c ;;\n (d|e)\n f\nesac\n",
    "(\na\n)\n",
    "a=(\nb\n)\n",
    "[[ a &&\n b ]]\n",
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_bash_takes_each_sample_for_complete(statement):
    assert subprocess.run(["bash", "-n", "-c", f"{{ :\n{statement}}}"], check=False).returncode == 0


@seed(1)
@settings(max_examples=200)
@given(st.lists(st.sampled_from(STATEMENTS), max_size=6))
def test_a_script_is_cut_into_the_statements_it_was_made_of(parts):
    assert statements("".join(parts)) == [*parts, ""]


@pytest.mark.parametrize("text", ["a\nif b; then\n", "a\nb '\n", "a\n)\n", "a &&\n", "( " * 50])
def test_text_that_does_not_parse_has_no_statements(text):
    assert statements(text) is None


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        pytest.param("a;" * 100_000, "100,000 tokens", id="tokens"),
        pytest.param("( " * 5000, "40 levels", id="groups"),
        pytest.param('echo "$(' * 5000, "40 levels", id="substitutions"),
        pytest.param("echo " + "${a:-" * 5000, "40 levels", id="defaults"),
        pytest.param("a=(" * 5000, "40 levels", id="arrays"),
        pytest.param("$((" * 19 + "a" + ") )" * 19, "100,000 tokens", id="groups that look like arithmetic"),
    ],
)
def test_text_past_a_limit_is_refused(text, limit):
    with pytest.raises(LimitError, match=limit):
        parse(text)
