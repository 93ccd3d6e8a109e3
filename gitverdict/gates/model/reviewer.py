"""Putting the parts of a change to a backend, and checking what comes back."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from gitverdict.change.line_search import holds
from gitverdict.change.reading.snapshot import folder_for
from gitverdict.change.reading.tools import reading_tools
from gitverdict.change.reading.tree_view import TreeView
from gitverdict.change.shown_text import shown
from gitverdict.change.texts import FileChange
from gitverdict.checks.findings import SEVERITIES, Finding
from gitverdict.gates.model.answers import FollowUp, ReviewAnswer, read_verdict_line
from gitverdict.gates.model.assignment import Assignment, ModelReview
from gitverdict.gates.model.patches import Part
from gitverdict.gates.model.prompts import part_prompt, sent_back_prompt, standing_instructions
from gitverdict.gates.model.quotes import QuoteFinder
from gitverdict.gates.model.shown_files import not_shown
from gitverdict.git.repo import Repo
from gitverdict.models.interface import Backend, ModelError, Request, Usage
from gitverdict.settings.table import PART_SIZE
from gitverdict.text import one_line

PARTS_AT_ONCE = 4
_SMALLEST_PART_CHARS = 2_000
_LONGEST_QUOTE = 500


def part_room(repo: Repo) -> int:
    """How many characters of diff go into one call."""
    return max(PART_SIZE.read(repo.settings), _SMALLEST_PART_CHARS)


@dataclass(frozen=True)
class Reply:
    findings: tuple[Finding, ...]
    fixed: frozenset[int] = frozenset()  # the earlier findings that it calls fixed
    unsettled: frozenset[int] = frozenset()  # those put to a reviewer that left `fixed` out of its answer

    def then(self, second: "Reply") -> "Reply":
        """With a second look, which can add findings and settle earlier ones, but takes none away."""
        return replace(second, findings=_joined(self.findings, second.findings))


class Reviewer:
    """One gate's calls about one tree."""

    def __init__(
        self, backend: Backend, assignment: Assignment, changes: Sequence[FileChange], view: TreeView, *, audit: bool
    ) -> None:
        self._backend = backend
        self._assignment = assignment
        self._changes = changes
        self._view = view
        self._system = standing_instructions(assignment.criteria, audit=audit)
        self._quotes = QuoteFinder(changes, view)
        self._folder: str | None = None
        self._answered: list[tuple[str, Usage]] = []
        self._no_tools = ""

    @contextmanager
    def with_snapshot(self) -> Iterator[None]:
        with folder_for(self._backend, self._view) as self._folder:
            yield

    def judge(self, parts: Sequence[Part], earlier: Mapping[int, Finding] | None = None) -> Reply:
        """Every part's findings, or the first failure."""
        prompts = part_prompts(self._assignment, parts, earlier or {})
        waiting = list(reversed(range(len(parts))))
        replies: dict[int, Reply] = {}
        failures: list[BaseException] = []

        def work() -> None:
            while not failures:
                try:
                    index = waiting.pop()
                except IndexError:
                    return
                try:
                    replies[index] = self._judge_part(parts[index], *prompts[index])
                except BaseException as error:
                    failures.append(error)

        # Daemons, so that an interrupt does not wait for a model.
        helpers = [threading.Thread(target=work, daemon=True) for _ in parts[1:PARTS_AT_ONCE]]
        for helper in helpers:
            helper.start()
        work()
        if not any(isinstance(failure, KeyboardInterrupt | SystemExit) for failure in failures):
            for helper in helpers:
                helper.join()
        if failures:
            raise failures[0]
        ordered = [replies[index] for index in range(len(parts))]
        return Reply(
            tuple(finding for reply in ordered for finding in reply.findings),
            frozenset(number for reply in ordered for number in reply.fixed),
            frozenset(number for reply in ordered for number in reply.unsettled),
        )

    def outcome(self, findings: Sequence[Finding]) -> ModelReview:
        gate = self._assignment.criteria.gate
        distinct = dict.fromkeys(replace(found, quote=found.quote[:_LONGEST_QUOTE], gate=gate) for found in findings)
        return ModelReview(
            tuple(sorted(distinct, key=lambda found: SEVERITIES.index(found.severity))),
            "+".join(sorted({model for model, _ in self._answered})),
            sum((usage for _, usage in self._answered), Usage()),
            tuple(not_shown(self._changes)),
            self._no_tools,
        )

    def _judge_part(self, part: Part, prompt: str, earlier: frozenset[int]) -> Reply:
        review = self._ask(prompt, FollowUp if earlier else ReviewAnswer)
        findings = self._with_real_quotes(part, prompt, self._findings(review, part))
        if isinstance(review, FollowUp) and "fixed" in review.model_fields_set:
            return Reply(findings, fixed=earlier.intersection(review.fixed))
        return Reply(findings, unsettled=earlier)

    def _with_real_quotes(self, part: Part, prompt: str, findings: list[Finding]) -> tuple[Finding, ...]:
        """Send unreal quotes back once. Only a complete second answer can replace their findings."""
        unfound = [finding for finding in findings if not finding.quote_found]
        if not unfound:
            return tuple(findings)
        try:
            again = self._findings(self._ask(sent_back_prompt(prompt, unfound), ReviewAnswer), part)
        except ModelError:
            return tuple(findings)
        return _joined([finding for finding in findings if finding.quote_found], again)

    def _ask(self, prompt: str, shape: type[ReviewAnswer]) -> ReviewAnswer:
        criteria = self._assignment.criteria
        answer = self._backend.ask(
            Request(
                "review",
                self._system,
                prompt,
                shape,
                model=criteria.model,
                folder=self._folder,
                tools=reading_tools(self._view),
                seconds=self._assignment.seconds,
                read_prose=None
                if criteria.template is None
                else partial(read_verdict_line, advisory=criteria.advisory),
            )
        )
        self._answered.append((answer.model, answer.usage))
        if answer.no_tools:
            self._no_tools = answer.no_tools
        if not answer.value.complete:
            reasons = "".join(f": {one_line(shown(found.problem))[:500]}" for found in answer.value.findings[:1])
            raise ModelError(
                f"the reviewer says that it did not finish the review{reasons}",
                "run the review again; if the change is too much for this model, send it in smaller parts: "
                f"git config agent-verdict.partSize {max(part_room(self._view.repo) // 4, _SMALLEST_PART_CHARS)}",
            )
        return answer.value

    def _findings(self, review: ReviewAnswer, part: Part) -> list[Finding]:
        seen = part.text() + self._assignment.intent
        return [
            self._quotes.placed(
                Finding(said.severity, shown(said.path), max(said.line, 0), shown(said.quote), shown(said.problem)),
                seen,
            )
            for said in review.findings
        ]


def _joined(first: Sequence[Finding], second: Sequence[Finding]) -> tuple[Finding, ...]:
    """Two answers about the same text, without the second's rewordings of the first."""
    known = {(finding.severity, finding.path, finding.line) for finding in first}
    return (*first, *(finding for finding in second if (finding.severity, finding.path, finding.line) not in known))


def part_prompts(
    assignment: Assignment, parts: Sequence[Part], earlier: Mapping[int, Finding]
) -> list[tuple[str, frozenset[int]]]:
    """Each part's prompt, and the numbers of the earlier findings that it is to settle."""
    shares: list[dict[int, Finding]] = [{} for _ in parts]
    for number, finding in earlier.items():
        shares[part_for(finding, parts)][number] = finding
    return [
        (part_prompt(assignment, part, number, len(parts), share), frozenset(share))
        for number, (part, share) in enumerate(zip(parts, shares, strict=True), 1)
    ]


def part_for(finding: Finding, parts: Sequence[Part]) -> int:
    """The part that shows the finding's line, or else its file, or else the first."""
    showing = [index for index, part in enumerate(parts) if finding.path in part.paths] or [0]
    if len(showing) == 1:
        return showing[0]
    return next((index for index in showing if holds(parts[index].text(), finding.quote)), showing[0])
