from hypothesis import given, settings
from hypothesis import strategies as st

from gitverdict.change.digest import _occurrences


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([b"", b"a", b"a", b"b", b"unique"]), min_size=1, max_size=40), st.data())
def test_look_alikes_are_counted_as_the_format_says(lines, data):
    cuts = sorted(data.draw(st.sets(st.integers(0, len(lines)), min_size=2)))
    spans = list(zip(cuts[::2], cuts[1::2], strict=False))
    hunks = [(start, [b"+new", *(b"-" + line for line in lines[start:end])]) for start, end in spans]
    expected = [
        sum(lines[first : first + end - start] == lines[start:end] for first in range(start)) for start, end in spans
    ]
    assert _occurrences(b"\n".join(lines) + b"\n", hunks) == expected
