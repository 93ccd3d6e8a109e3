"""One finished command, read and ready to be judged."""

from dataclasses import dataclass
from functools import cached_property

from gitverdict.triage.commands import CommandLine, read_command
from gitverdict.triage.labels import FAILURES
from gitverdict.triage.lines import Line, Stream, in_chunks, read_stream


@dataclass(frozen=True)
class Outcome:
    command: CommandLine
    exit_code: int | None  # as a shell reports it: 128 + N for signal N
    stdout: Stream
    stderr: Stream

    @classmethod
    def of_text(cls, command: str, exit_code: int | None, stdout: str, stderr: str) -> "Outcome":
        streams = read_stream(in_chunks(stdout)), read_stream(in_chunks(stderr), on_stderr=True)
        return cls(read_command(command), exit_code, *streams)

    @cached_property
    def lines(self) -> list[Line]:
        return self.stdout.lines + self.stderr.lines

    @cached_property
    def reports(self) -> list[Line]:
        """The lines in which the command speaks of itself: not asides, and not text that it was asked to show."""
        lines = self.lines
        if self.command.only_relays:
            own = tuple(f"{name}: " for name in (*(step.program for step in self.command.steps), "bash", "sh", "zsh"))
            own += ("fatal: ",) if self.command.main.program == "git" else ()
            merged = self.exit_code != 0 or any("2>&1" in step.text for step in self.command.steps)
            lines = [line for line in lines if line.on_stderr or (merged and line.text.startswith(own))]
            answers_with_1 = self.command.last.purpose in ("search", "compare")
            if not lines and (self.exit_code or 0) > answers_with_1:
                lines = self.lines
        plain = [line for line in lines if not line.aside]
        if self.exit_code and not any(line.strength > 1 for line in plain):
            return [line for line in lines if line.aside in ("", "warning")]  # some programs only warn, then exit
        return plain

    @cached_property
    def strengths(self) -> dict[str, int]:
        """The best phrase of each kind among the reports, where a line counts for one failure only."""
        best: dict[str, int] = {}
        for line in self.reports:
            cause = line.cause
            for kind, strength in line.phrases.items():
                if kind == cause or kind not in FAILURES:
                    best[kind] = max(strength, best.get(kind, 0))
        return best

    @property
    def tests_failed(self) -> bool:
        """Tests ran and a runner counted a failure."""
        counted = any(line.phrases.get("test_failure") == 3 for line in self.reports)
        return counted and "not_run" not in self.strengths

    @property
    def tests_ran_out_of_time(self) -> bool:
        """The runner's own clock, as opposed to a check whose message speaks of a timeout."""
        return "test_timeout" in self.strengths and not any(" assertion error " in line.words for line in self.reports)

    @property
    def ends_well(self) -> bool:
        """Whatever went wrong on the way, a stream closes by reporting success."""
        closing = [line for stream in (self.stdout, self.stderr) for line in stream.lines[-5:]]
        return any(("success" in line.phrases or "none_failed" in line.phrases) and not line.aside for line in closing)

    @cached_property
    def standing(self) -> str:
        """How far the exit code goes: failed, unstated, hidden, relayed, fetched or clean."""
        if self.exit_code:
            return "failed"
        if self.command.only_relays:
            return "relayed"
        if self.exit_code is None:
            return "unstated"
        if self.command.main.purpose == "fetch":
            return "fetched"
        return "hidden" if self.command.hides_exit_code else "clean"
