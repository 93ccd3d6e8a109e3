"""Every decision of a repository, read in a few git calls however many there are.

An id is the start of its tree's object id. Content is always read through that id and never through the
tag, so moving or deleting a tag changes nothing about what was decided.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from gitverdict.decisions.documents import parse_object
from gitverdict.decisions.events import Event, EventLog
from gitverdict.decisions.fields import Decision, Plan, as_decision, as_plan, task_count
from gitverdict.decisions.tags import Headline, Tag, headline_of, read_message, read_tags, retake_command
from gitverdict.errors import VerdictError
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.secrets import redact
from gitverdict.settings.project import DEFAULT_TAG_PREFIX, is_tag_prefix

ABANDONED, COMPLETED, REOPENED = "abandoned", "completed", "open"


class Ledger:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        # Events first: a decision is tagged before it is logged, so one made meanwhile never looks deleted.
        self.log = EventLog(repo)
        logged = self.log.ids("frozen")
        self.tags: dict[str, Tag] = {}
        for each, tag in read_tags(repo, set(logged)):
            self.tags[each] = self._better(each, self.tags[each], tag) if each in self.tags else tag
        self.ids = list(dict.fromkeys([*self.tags, *logged]))
        self.unreadable: dict[str, VerdictError] = {}  # among the decisions read so far
        self._decisions: dict[str, Decision] = {}
        self._tag_headlines: dict[str, Headline | None] = {}

    def _better(self, decision_id: str, *tags: Tag) -> Tag:
        """Of one decision's tags under two prefixes, the one that is as it was frozen."""
        if len({tag.id for tag in tags}) == 1:
            return tags[0]
        originals = self.originals(decision_id)
        return max(tags, key=lambda tag: (bool(tag.tree), tag.id in originals))

    def originals(self, decision_id: str) -> list[str]:
        """The tag objects that the log says it was frozen in."""
        return [event["tag"] for event in self.log.of("frozen", decision_id)]

    def tag_name(self, decision_id: str) -> str:
        """The name of the decision's tag, or the one that it had."""
        if decision_id in self.tags:
            return self.tags[decision_id].name
        prefix = next((str(event.get("prefix")) for event in self.log.of("frozen", decision_id)), "")
        return (prefix if is_tag_prefix(prefix) else DEFAULT_TAG_PREFIX) + decision_id

    def resolve(self, prefix: str) -> str:
        start = prefix.strip().lower().rpartition("/")[2]
        matches = [decision_id for decision_id in self.ids if start and decision_id.startswith(start)]
        if not matches:
            raise VerdictError(
                f"no decision has an id that starts with '{redact(prefix)}'",
                "find it with git verdict list; personal ones need --global, and the team's come with git verdict sync",
            )
        if len(matches) > 1:
            some = ", ".join(matches[:5]) + (", ..." if len(matches) > 5 else "")
            raise VerdictError(f"'{prefix}' is ambiguous: {some}", "give more of the id, from: git verdict list")
        return matches[0]

    def resolve_in_force(self, prefix: str) -> str:
        each = self.resolve(prefix)
        if each in self.successors:
            newer = self.successors[each][0]
            raise VerdictError(f"decision {each} was superseded by {newer}", f"git verdict show {newer}")
        if self.ending(each):
            raise VerdictError(
                f"decision {each} was abandoned",
                f"pick one from git verdict list --in-force, or reopen it: git verdict close {each} --outcome open",
            )
        return each

    def files(self, name: str, ids: Iterable[str]) -> dict[str, bytes]:
        """One frozen file of each of these decisions, where this clone has it."""
        objects = self.repo.objects
        trees = {each: self.tags[each].tree if each in self.tags else None for each in ids}
        astray = {f"{each}^{{tree}}": each for each, tree in trees.items() if not tree}
        for request, found in objects.look_up(astray).items():
            if found.id.startswith(astray[request]):
                trees[astray[request]] = found.id
        wanted = {f"{tree}:{name}": each for each, tree in trees.items() if tree}
        return {wanted[request]: found.content for request, found in objects.look_up(wanted).items()}

    def decisions(self, ids: Collection[str]) -> dict[str, Decision]:
        """The documents of these decisions. One that cannot be read is left out, and named in `unreadable`."""
        unread = [each for each in ids if each not in self._decisions and each not in self.unreadable]
        contents = self.files("decision.json", unread)
        # With the tree gone, the log still knows the verdict and what it forbids.
        logged = self.log.about("frozen", (each for each in unread if each not in contents))
        for each in unread:
            try:
                if each in contents:
                    self._decisions[each] = as_decision(parse_object(contents[each], f"decision {each}"))
                elif each in logged:
                    self._decisions[each] = as_decision(logged[each][0]["decision"])
                else:
                    raise ValueError("its tag was moved or rewritten, and the content that its id proves is not here")
            except ValueError as error:
                self.unreadable[each] = VerdictError(f"decision {each} cannot be read: {error}", self.repair(each))
            except VerdictError as error:
                self.unreadable[each] = error
        return {each: self._decisions[each] for each in ids if each in self._decisions}

    def decision(self, decision_id: str) -> Decision:
        if not (found := self.decisions([decision_id])):
            raise self.unreadable[decision_id]
        return found[decision_id]

    def plans(self, ids: Collection[str]) -> dict[str, Plan]:
        """The frozen plan of each decision that has a readable one, or else the first made afterwards."""
        plans = {each: self.later_plans[each] for each in ids if each in self.later_plans}
        for each, content in self.files("plan.json", ids).items():
            with suppress(ValueError, VerdictError):  # health reports it: the tag counts tasks that are not there
                plans[each] = as_plan(parse_object(content, f"the plan of {each}"))
        return plans

    @cached_property
    def later_plans(self) -> dict[str, Plan]:
        plans = {}
        for each, events in self.log.every("planned").items():
            for event in reversed(events):
                with suppress(ValueError):
                    plans[each] = as_plan(event["plan"])
        return plans

    def tag_headline(self, decision_id: str) -> Headline | None:
        """What the tag's message says. None if the tag is out of place or the message is not one of ours."""
        if decision_id not in self._tag_headlines:
            tag = self.tags.get(decision_id)
            self._tag_headlines[decision_id] = read_message(tag.message) if tag and tag.tree else None
        return self._tag_headlines[decision_id]

    def headlines(self, ids: Collection[str]) -> dict[str, Headline]:
        """From the tag's message, or from the documents where the tag is damaged."""
        headlines = {each: said for each in ids if (said := self.tag_headline(each))}
        damaged = [each for each in ids if each not in headlines]
        plans = self.plans(damaged)
        for each, decision in self.decisions(damaged).items():
            headlines[each] = headline_of(decision, task_count(plans.get(each)))
        return headlines

    @cached_property
    def successors(self) -> dict[str, list[str]]:
        """What superseded each decision. The newer document says so too, for a clone that has no notes."""
        pairs = {(old, event["by"]) for old, events in self.log.every("superseded").items() for event in events}
        known = {new for _, new in pairs}
        unlogged = [new for new, tag in self.tags.items() if new not in known and tag.may_supersede]
        pairs.update((old, new) for new, proven in self.decisions(unlogged).items() for old in proven["supersedes"])
        successors: dict[str, list[str]] = {}
        for old, new in sorted(pairs):
            successors.setdefault(old, []).append(new)
        return successors

    @cached_property
    def closings(self) -> dict[str, Event]:
        """The last word on how each decision turned out. The outcome `open` says that it is not closed."""
        return {each: events[-1] for each, events in self.log.every("closed").items()}

    def ending(self, decision_id: str) -> str | None:
        """`superseded` or `abandoned` for a decision that no longer binds."""
        if decision_id in self.successors:
            return "superseded"
        closing = self.closings.get(decision_id)
        return ABANDONED if closing and closing["outcome"] == ABANDONED else None

    @cached_property
    def in_force(self) -> list[str]:
        return [each for each in self.ids if not self.ending(each)]

    def repair(self, decision_id: str) -> str:
        """How to put a damaged tag right. The remote's tag is the second choice: it may be damaged too."""
        name, remote = self.tag_name(decision_id), default_remote(self.repo)
        held = [tag for tag in self.originals(decision_id)[:1] if tag.isalnum() and self.repo.resolve(tag + "^{tag}")]
        way = f"git update-ref refs/tags/{name} {held[0]}" if held else retake_command(remote or "REMOTE", name)
        return f"restore it with {way}; or end it: git verdict close {decision_id} --outcome abandoned"
