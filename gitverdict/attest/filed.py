"""The detached verdicts that a change already has, and filing those that it earns."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from functools import cached_property

from gitverdict.attest.attempt import Attempt
from gitverdict.change.hashing import hash_fields
from gitverdict.git.diffs import changed_files
from gitverdict.git.replays import replay
from gitverdict.policy.policy import Scope
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.detached import Detached, sides_of
from gitverdict.proof.matching import Matcher, Matches, Question, is_maintainers_waiver, is_signed_for
from gitverdict.proof.records import Record, read_records, store_records
from gitverdict.proof.results import GateResult
from gitverdict.proof.signatures import SigningKey, claimed_key, is_signed_by, maintainers_file
from gitverdict.proof.verdict_index import file_verdicts
from gitverdict.proof.verdicts import WAIVED
from gitverdict.secrets import redact


def _result_hash(result: GateResult) -> str:
    """Of what a later round takes on trust from a record."""
    findings = [{key: value for key, value in asdict(each).items() if value or key != "id"} for each in result.findings]
    answers = [[asdict(each) for each in result.answers]] if result.answers else []
    return hash_fields(json.dumps([findings, result.model, result.rubrics, result.decisions, *answers]))


class Filed:
    """For the scopes of one change, which is made on the commit `fork`."""

    def __init__(self, scopes: Sequence[Scope], fork: str, key: SigningKey | None, resets: int) -> None:
        self._scopes = {scope.gate.name: scope for scope in scopes if scope.files}
        self._fork = fork
        self._key = key
        self._resets = resets

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(next(iter(self._scopes.values())).change.repo)

    @cached_property
    def _matches(self) -> dict[str, Matches]:
        questions = [Question(scope, self._fork) for scope in self._scopes.values()]
        return dict(zip(self._scopes, self._matcher.match(questions, loosely=True) if questions else [], strict=True))

    def signs(self, gate: str) -> bool:
        return bool(self._key and gate in self._scopes and self._scopes[gate].gate.signer)

    def _trusted(self, gate: str, verdicts: list[Detached]) -> list[Detached]:
        """The best first. A signer builds on nothing that someone else could have written."""
        scope = self._scopes[gate]
        keys = scope.policy.keys_for(scope.gate)

        def is_trusted(verdict: Detached) -> bool:
            if verdict.criteria != scope.gate.criteria or verdict.resets < self._resets:
                return False
            if not (self._key and self.signs(gate)):
                return True
            # A policy that does not know our key may be an old one, whose keys have been withdrawn.
            is_ours = is_signed_by(
                keys if self._key.public in keys else {self._key.public}, verdict.signature, verdict.signed_bytes
            )
            return is_ours or is_maintainers_waiver(verdict, maintainers_file(scope.change.repo))

        def rank(verdict: Detached) -> tuple[bool, bool, str]:
            return not verdict.is_waiver, is_signed_for(scope, verdict), verdict.time

        return sorted(filter(is_trusted, verdicts), key=rank, reverse=True)

    def _verdict_of(self, gate: str) -> Detached | None:
        return next(iter(self._trusted(gate, self._matches[gate].proved)), None)

    def results(self, kinds: Collection[str]) -> dict[str, GateResult]:
        """Waivers, and the passes of these kinds of gate. A command's pass is for the whole tree."""
        results = {}
        for name, scope in self._scopes.items():
            if not (verdict := self._verdict_of(name)):
                continue
            is_current = scope.gate.kind != "run" or verdict.tree == scope.change.tree
            if verdict.is_waiver or (scope.gate.kind in kinds and is_current):
                result = self._recorded(scope, verdict) or GateResult.of(scope, verdict.reviewer, [])
                stated = replace(result, counts=verdict.counts, waiver=verdict.waiver, disputes=verdict.disputes)
                results[name] = replace(stated, digest=scope.digest, reused=True)
        return results

    def _recorded(self, scope: Scope, verdict: Detached) -> GateResult | None:
        record = read_records(scope.change.repo, [verdict.token]).by_token.get(verdict.token)
        if not record or _result_hash(last := record.rounds[-1]) != verdict.result:
            return None
        known = GateResult.of(
            scope, verdict.reviewer, last.findings, unchecked=last.unchecked, proved_by=last.proved_by
        )
        known = replace(known, answers=last.answers, undoes=last.undoes)
        return replace(known, digest=verdict.digest, model=last.model, rubrics=last.rubrics, decisions=last.decisions)

    def dismissals(self) -> list[FindingAnswer]:
        """Those made on earlier states of this work, perhaps in another clone."""
        waivers = ((name, each) for name in self._scopes for each in self._near(name) if each.is_waiver)
        results = (self._recorded(self._scopes[name], verdict) for name, verdict in waivers)
        return [answer for result in results if result for answer in result.dismissals]

    def _near(self, gate: str) -> list[Detached]:
        """Less those of other branches, which may share a hunk by chance."""
        paths = {file.path for file in self._scopes[gate].files}
        related = self._trusted(gate, self._matches[gate].related)
        return [each for each in related if len(paths & each.files.keys()) * 2 > len(each.files)]

    def unsigned(self) -> dict[str, str]:
        """The signer of each gate that has not signed this change, and is not the one to sign it now."""
        return {
            name: scope.gate.signer
            for name, scope in self._scopes.items()
            if scope.gate.signer
            and not (self._key and self._key.public in scope.policy.keys_for(scope.gate))
            and not any(is_signed_for(scope, verdict) for verdict in self._matches[name].proved)
        }

    def round_before(self, gate: str, last: GateResult | None) -> GateResult | None:
        """What a follow-up builds on: the last round or the nearest verdict, merged onto today's base by git."""
        scope = self._scopes[gate]
        change = scope.change
        if last and not self.signs(gate):
            if last.base == change.base or len(change.repo.objects.look_up([last.base, last.tree])) < 2:
                return last
            files, fork = changed_files(change.repo, last.base, last.tree), ""
        else:
            nearest = next((each for each in self._near(gate) if not each.is_waiver), None)
            if not nearest or not (last := self._recorded(scope, nearest)):
                return None
            files, fork = nearest.diffs, nearest.fork
        (merge,) = replay(change.repo, [self._matcher.replay_of(Question(scope, self._fork), files, fork)])
        if not merge or (not merge.is_clean and not merge.conflicts):
            return None
        # The edits since show how a conflict was settled only if git marked both sides, and the marks are gone.
        if not all(stages.keys() >= {"2", "3"} for stages in merge.conflicts.values()):
            return None
        edited = {file.path for file in changed_files(change.repo, merge.tree, change.tree)}
        return replace(last, base=change.base, tree=merge.tree) if edited >= merge.conflicts.keys() else None

    def file(self, attempt: Attempt, results: Sequence[GateResult]) -> None:
        """One that is there already is filed under this change's sums too. No waiver is signed here."""
        verdicts: list[tuple[Detached, list[int]]] = []
        records: list[Record] = []
        for result in (each for each in results if each.gate in self._scopes):
            scope, verdict = self._scopes[result.gate], self._verdict_of(result.gate)
            verdicts += [(verdict, self._matcher.sums_of(scope))] if verdict else []
            if result.reviewer != WAIVED and not (verdict and self._needs_no_successor(scope, verdict, result)):
                record = attempt.record_of(result, has_intent_usage=not records)
                signs = self.signs(result.gate) and not result.dismissals
                verdict = self._new_verdict(scope, result, record, signs=signs)
                records.append(replace(record, token=verdict.token))
                verdicts.append((verdict, self._matcher.sums_of(scope)))
        if verdicts:
            store_records(scope.change.repo, records)
            file_verdicts(scope.change.repo, verdicts)

    def _needs_no_successor(self, scope: Scope, verdict: Detached, result: GateResult) -> bool:
        """After a rebase, one for the files as they now are will merge cleanly where the old one would not."""
        if result.dismissals:
            return verdict.is_waiver
        if verdict.is_waiver or result.disputes > verdict.disputes:
            return False
        if scope.gate.kind == "run" and verdict.tree != scope.change.tree:
            return False
        is_anothers = scope.gate.signer and not (self._key and claimed_key(verdict.signature) == self._key.public)
        return bool(is_anothers) or verdict.files in ({}, sides_of(scope.files))

    def file_waiver(self, attempt: Attempt, waiver: GateResult) -> None:
        """Signed with the key of the person who waives, if there is one."""
        scope, record = self._scopes[waiver.gate], attempt.record_of(waiver, has_intent_usage=False)
        verdict = self._new_verdict(scope, waiver, record, signs=True)
        store_records(scope.change.repo, [replace(record, token=verdict.token)])
        file_verdicts(scope.change.repo, [(verdict, self._matcher.sums_of(scope))])

    def _new_verdict(self, scope: Scope, result: GateResult, record: Record, *, signs: bool) -> Detached:
        result = result.as_stated()
        verdict = Detached(
            gate=result.gate,
            criteria=result.criteria,
            reviewer=result.reviewer,
            counts=result.counts,
            resets=self._resets,
            waiver=redact(result.waiver),
            digest=result.digest,
            fork=self._fork,
            tree=scope.change.tree,
            time=record.time,
            result=_result_hash(record.rounds[-1]),
            files={} if scope.change.commit.parents[1:] else sides_of(scope.files),
            disputes=result.disputes,
        )
        if self._key and signs:
            return verdict._replace(signature=self._key.sign(verdict.signed_bytes))
        return verdict
