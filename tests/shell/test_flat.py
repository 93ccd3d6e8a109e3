"""The flat list of simple commands."""

import shlex

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gitverdict.shell.flat import simple_commands, without_comment

EVERYTHING = "('\"`"
SYNTAX = [*" \n\t\r;&|()<>{}'\"`\\$#=@a2\0", "$(", "${", "$((", "<(", "<<E\n", "\nE\n", "$'", "case ", "(" * 41]
WORDS = st.lists(st.text(st.characters(codec="utf-8"), max_size=6), min_size=1, max_size=4)


def spelled(text, enter=""):
    commands = simple_commands(text, enter)
    return [
        " ".join([found.joiner, *(word.redirect + word.text for word in found.words)]).strip() for found in commands
    ]


@pytest.mark.parametrize(
    ("text", "enter", "commands"),
    [
        ("(a 'b; c' && d) 2>&1 | e > f # g; h", "", ["a 'b; c'", "&& d 2>&1", "| e > f"]),
        ("a &&\n b <<E\nc\nE\nthen d", "", ["a", "&& b <<E", "then d"]),
        ('a $(b | c) "$(d)"', "(", ['a $(b | c) "$(d)"', "b", "| c"]),
        ("a 'b; c \"$(d)\"'", EVERYTHING, ["a 'b; c \"$(d)\"'", "b", '; c "$(d)"', "$(d)", "d"]),
        ("don't; a", "", ["don't", "; a"]),
        ("a=( ${b; c", "", ["a= $ b", "; c"]),
        ("$(" * 50 + "; a", "", [" ".join("$" * 50), "; a"]),
    ],
)
def test_commands_are_found(text, enter, commands):
    assert spelled(text, enter) == commands


@pytest.mark.parametrize("code", ["", "a ", "a '#' \"# b\" $# ${#c} d#e ", "don't "])
def test_only_a_comment_is_cut(code):
    assert without_comment(code) == without_comment(f"{code}# it # ends") == code


@seed(1)
@settings(max_examples=200)
@given(st.lists(st.tuples(WORDS, st.sampled_from(["&&", "||", "|", ";", "&", "\n"])), max_size=4))
def test_quoted_words_and_their_operators_come_back(commands):
    found = list(simple_commands("".join(shlex.join(words) + operator for words, operator in commands)))
    assert [[word.value for word in command.words] for command in found] == [words for words, _ in commands]
    assert [command.joiner for command in found[1:]] == [operator for _, operator in commands[:-1]]


@seed(1)
@settings(max_examples=500)
@given(st.lists(st.sampled_from(SYNTAX), max_size=30).map("".join))
def test_any_text_is_read_and_each_word_is_at_its_place(text):
    assert text.startswith(without_comment(text))
    for command in simple_commands(text, EVERYTHING):
        for word in command.words:
            # In text that does not parse, brackets are read as blanks.
            pairs = zip(text[word.start : word.end], word.text, strict=True)
            assert all(given == read or (given in "(){}`" and read == " ") for given, read in pairs)
