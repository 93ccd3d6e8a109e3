"""Read shell text into commands, in one pass. After a syntax error it notes the problem and reads on."""

from __future__ import annotations

import re

from gitverdict.shell.escapes import unescape
from gitverdict.shell.nodes import Command, Expansion, Word

MAX_DEPTH = 40
MAX_TOKENS = 100_000

_BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n|#[^\n]*)*+")
_OPERATOR = re.compile(r";;&?|;&|&&|\|[|&]?|[;\n)]|&(?!>)")
REDIRECT = re.compile(r"\d*+(<<<|<<-?|&>>?|>[>|&]|<[>&]|[<>](?!\())")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]*""")
_BRACKETED_TEXT = re.compile(r"""[^(){}'"\\$`]*""")
_QUOTED_TEXT = re.compile(r'[^"\\$`]*')
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_WORD_ENDS = " \t\r\n;&|()<>"
_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done", "for": "done", "select": "done"}
_JOINERS = ("then", "elif", "else", "do", "!", "coproc")


class LimitError(Exception):
    """The text is larger or deeper than the parser reads."""


def parse(text: str, depth: int = 0) -> tuple[list[Command], str]:
    """The commands, and the first syntax error or ""."""
    reader = Reader(text, depth)
    return reader.commands(), reader.problem


def statements(text: str) -> list[str] | None:
    """The text, cut after each line that completes a command at the top level. None if it does not parse."""
    try:
        commands, problem = parse(text)
    except LimitError:
        return None
    cuts = [0, *(command.line_end for command in commands if command.line_end)]
    return None if problem else [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


class Reader:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.tokens = 0
        self.problem = ""
        self.heredocs: list[tuple[str, bool, bool, Word]] = []  # end mark, strips tabs, expands, body

    def fail(self, problem: str) -> None:
        self.problem = self.problem or problem

    def ahead(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def take(self, pattern: re.Pattern[str]) -> str:
        self.tokens += 1
        if self.tokens > MAX_TOKENS:
            raise LimitError(f"it has more than {MAX_TOKENS:,} tokens")
        match = pattern.match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def accept(self, text: str) -> bool:
        found = self.ahead(text)
        self.at += len(text) * found
        return found

    def more(self) -> bool:
        """Skip blanks and comments, and say whether any text is left."""
        self.take(_BLANKS)
        return self.at < len(self.text)

    def keyword(self) -> str:
        """The next word if it is unquoted and short enough to be a keyword; it stays unread."""
        window = self.text[self.at : self.at + 10]
        word = window[: _PLAIN.match(window).end()]  # type: ignore[union-attr]
        return word if window[len(word) : len(word) + 1] in _WORD_ENDS else ""

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(f"it nests more than {MAX_DEPTH} levels deep")

    def operator(self) -> str:
        operator = self.take(_OPERATOR)
        if operator == "\n":
            self.heredoc_bodies()
        return operator

    def commands(self, closer: str = "") -> list[Command]:
        self.descend()
        commands: list[Command] = []
        joined_by = ended_by = ""
        while self.more():
            keyword, operator = self.keyword(), self.operator()
            if closer and (operator == closer or (keyword == closer and self.accept(closer))):
                break
            if closer == "esac" and operator in (";;", ";&", ";;&"):
                commands.append(self.case_pattern())
            elif operator in (")", ";;", ";&", ";;&") or keyword in ("fi", "done", "esac", "}"):
                self.at += len(keyword)
                self.fail(f"unexpected {operator or keyword}")
            elif operator:
                joined_by = operator if operator in ("|", "|&", "&&", "||") else joined_by
                ended_by = "&" if operator == "&" else ended_by
                # A function's name, which reads as an empty command, still waits for its body.
                if operator == "\n" and not joined_by and commands and not commands[-1].is_empty():
                    commands[-1].line_end = commands[-1].line_end or self.at
            elif keyword in _JOINERS:
                self.at += len(keyword)
            else:
                commands.append(self.command(keyword))
                commands[-1].joined_by, joined_by, ended_by = joined_by or ended_by, "", ""
        else:
            if closer or joined_by:
                self.fail(f"{closer} is missing" if closer else f"nothing follows {joined_by}")
        self.depth -= 1
        return commands

    def command(self, keyword: str) -> Command:
        command = Command()
        if arithmetic := self.arithmetic("(("):
            command.words = [[":"], arithmetic]
        elif self.accept("("):
            command.body, command.subshell = self.commands(")"), True
        elif keyword in ("for", "select"):
            command.body = [self.header("do", ";", "\n"), *self.commands("done")]
        elif keyword in _CLOSERS:
            self.at += len(keyword)
            command.body = self.commands(_CLOSERS[keyword])
        elif keyword == "case":
            command.body = [self.header("in"), self.case_pattern(), *self.commands("esac")]
        elif keyword == "[[":
            command.body = [self.header("]]")]
        elif keyword in ("function", "time") and self.take(re.compile(r"function +[\w:.-]+( *\(\))?|time +(?=[({])")):
            return command
        while self.more() and not _OPERATOR.match(self.text, self.at):
            if redirect := self.take(REDIRECT):
                command.redirects.append(self.redirect(redirect.lstrip("0123456789")))
            elif self.ahead("("):
                # A function's name is no call; its body is read next, as if it ran.
                if self.take(re.compile(r"\([ \t]*\)")) and len(command.words) == 1:
                    return Command()
                self.fail("unexpected (")
                break
            elif self.keyword() in ("}", "fi", "done", "esac", "then", "do") and command.body:
                break
            else:
                command.words += self.words()
        return command

    def words(self) -> list[Word]:
        """One word, or the several that an unquoted `{a,b}` stands for."""
        start, word = self.at, self.word()
        text = self.text[start : self.at]
        if word == [text] and len(text) < 500 and (braces := re.search(r"\{([^{}]*,[^{}]*)\}", text)):
            self.tokens += len(text)
            return [[text[: braces.start()] + item + text[braces.end() :]] for item in braces[1].split(",")]
        return [word]

    def header(self, *ends: str) -> Command:
        """The words of a test, a loop's head or a pattern, among which operators mean nothing."""
        command = Command()
        while self.more():
            if any(self.accept(end) for end in ends if self.keyword() == end or end in _WORD_ENDS):
                return command
            if arithmetic := self.arithmetic("(("):
                command.words.append(arithmetic)
            elif self.text[self.at] not in _WORD_ENDS:
                command.words.append(self.word())
            elif not self.operator():
                self.at += 1
        self.fail(f"{ends[0]} is missing")
        return command

    def case_pattern(self) -> Command:
        while self.more() and self.ahead("\n"):
            self.operator()
        pattern = Command() if self.keyword() == "esac" else self.header(")")
        pattern.words.insert(0, [":"])
        return pattern

    def redirect(self, operator: str) -> tuple[str, Word]:
        self.more()
        start, target = self.at, self.word()
        if not target:
            self.fail(f"nothing follows {operator}")
        elif operator in ("<<", "<<-"):
            mark = self.text[start : self.at]
            bare = re.sub(r"""['"\\]""", "", mark)
            body: Word = []  # filled in at the end of this line
            self.heredocs.append((bare, operator == "<<-", bare == mark, body))
            return "<<", body
        return operator, target

    def heredoc_bodies(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for mark, strips_tabs, expands, body in waiting:
            lines = []
            while self.at < len(self.text):
                end = self.text.find("\n", self.at) + 1 or len(self.text)
                line = self.text[self.at : end]
                bare = line.lstrip("\t" * strips_tabs).rstrip("\r\n")
                # Bash also takes `EOF)` for the end, inside a substitution.
                if bare == mark or (self.depth > 1 and bare.startswith(mark + ")")):
                    self.at = end if bare == mark else self.at + line.index(mark) + len(mark)
                    break
                lines.append(line)
                self.at = end
            reader = Reader("".join(lines), self.depth)
            body += self.adopt(reader, reader.quoted("")) if expands else [reader.text]

    def adopt(self, reader: Reader, word: Word) -> Word:
        self.tokens += reader.tokens
        self.fail(reader.problem)
        return word

    def word(self) -> Word:
        word: Word = []
        while self.at < len(self.text):
            if plain := self.take(_PLAIN):
                word.append(plain)
                if plain[-1] in "=@!?*+" and self.accept("("):  # an array, or an extended glob
                    self.descend()
                    items = self.header(")").words
                    self.depth -= 1
                    word += [part for item in items for part in (*item, " ")][:-1]
            elif self.accept("<(") or self.accept(">("):
                word.append(Expansion("<", [], self.commands(")"), splits=False))
            elif self.text[self.at] in _WORD_ENDS:
                break
            else:
                word += self.special(quoted=False)
        return word

    def special(self, quoted: bool) -> Word:
        """What starts with a quote, a backslash, a dollar or a backtick."""
        if self.accept("\\"):
            escaped = self.take(re.compile(r"\r?\n|."))
            return [] if escaped.endswith("\n") else ["\\" * (quoted and escaped not in '$`"\\') + escaped]
        if self.ahead("'"):
            return [self.enclosed(r"'[^']*", "'")]
        if not quoted and self.accept("$'"):
            self.at -= 1
            return [unescape(self.enclosed(r"(?s)'(?:[^'\\]|\\.)*+", "'"))]
        if self.accept('"') or (not quoted and self.accept('$"')):
            return self.quoted('"')
        if self.ahead("`"):
            inner = re.sub(r"\\([`$\\])", r"\1", self.enclosed(r"(?s)`(?:[^`\\]|\\.)*+", "`"))
            reader = Reader(inner, self.depth)
            return self.adopt(reader, [Expansion("", [], reader.commands(), splits=not quoted)])
        if arithmetic := self.arithmetic("$(("):
            return [Expansion("#", arithmetic, [], splits=False)]
        if self.accept("$("):
            return [Expansion("", [], self.commands(")"), splits=not quoted)]
        if self.accept("${"):
            name = self.take(_NAME)
            splits = "@" in name + self.take(re.compile(r"\[[@*]\]|:?[-=]")) or not quoted
            return [Expansion(name or "#", self.balanced("{", "}", quoted), [], splits=splits)]
        self.at += 1
        name = self.take(_NAME)
        return [Expansion(name, [], [], splits=name == "@" or not quoted) if name else "$"]

    def enclosed(self, pattern: str, closer: str) -> str:
        inner = self.take(re.compile(pattern))[1:]
        if not self.accept(closer):
            self.fail(f"a {closer} is not closed")
        return inner

    def quoted(self, closer: str) -> Word:
        """Double-quoted text, or with no closer the body of a here-document."""
        word: Word = [self.take(_QUOTED_TEXT)]
        while self.at < len(self.text):
            if not self.accept('"'):
                word += self.special(quoted=True)
            elif closer:
                return word
            else:
                word.append('"')
            word.append(self.take(_QUOTED_TEXT))
        if closer:
            self.fail('a " is not closed')
        return word

    def arithmetic(self, opener: str) -> Word:
        """Nothing is read unless `))` ends it: otherwise the parentheses are two groups."""
        start = self.at
        if not self.accept(opener):
            return []
        word = self.balanced("(", ")", True)
        if self.accept(")"):
            return ["", *word]
        self.tokens += self.at - start
        self.at = start
        return []

    def balanced(self, opener: str, closer: str, quoted: bool) -> Word:
        self.descend()
        word: Word = []
        level = 1
        while level and self.at < len(self.text):
            character = self.text[self.at]
            if character in "(){}" or (quoted and character == "'"):
                self.at += 1
                level += (character == opener) - (character == closer)
                word += [character] if level else []
            else:
                word += [text] if (text := self.take(_BRACKETED_TEXT)) else self.special(quoted)
        if level:
            self.fail(f"{closer} is missing")
        self.depth -= 1
        return word
