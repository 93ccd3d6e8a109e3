"""What the two agents are shown. Everything but the idea itself is bounded, however large the repository."""

import hashlib
import json
from collections.abc import Collection, Mapping

from gitverdict.decisions.context import ProjectContext, personal_context, read_context
from gitverdict.decisions.documents import Decision
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.personal import is_personal
from gitverdict.decisions.search import brief_of, most_related
from gitverdict.decisions.state import newest_first, rows_of
from gitverdict.git.repo import Repo
from gitverdict.git.trees import EXECUTABLE, FOLDER, REGULAR, read_tree
from gitverdict.secrets import redact
from gitverdict.text import decode, one_line

_RELATED = 8
_README_CHARACTERS = 6000
_TOP_LEVEL_NAMES = 80
_SUBJECTS = 20
_LINE = 200
_PAST_DECISION = 3000
_PLANNED_FROM = ("decision", "verdict_summary", "reasoning", "scope", "alternative", "forbid")


def _sections(sections: Mapping[str, str]) -> str:
    """The suffix depends on all of the text, so no part of the text can close its own section."""
    sections = {name: redact(text) for name, text in sections.items()}  # a README or an older record may hold a secret
    suffix = hashlib.sha256(json.dumps(sections).encode()).hexdigest()[:8]
    return "\n\n".join(f"<{name}-{suffix}>\n{text}\n</{name}-{suffix}>" for name, text in sections.items() if text)


def _context_lines(context: ProjectContext) -> str:
    lines = [f"Goal: {goal}" for goal in context["goals"]]
    lines += [f"Constraint: {key} = {value}" for key, value in context["constraints"].items()]
    lines += [f"Preference: {key} = {value}" for key, value in context["preferences"].items()]
    return "\n".join(lines)


def _sketch(repo: Repo) -> dict[str, str]:
    """From HEAD, so that nothing untracked leaves the machine."""
    if is_personal(repo) or not (tree := repo.resolve("HEAD^{tree}")):
        return {}
    entries = read_tree(repo, tree)
    names = [one_line(name)[:_LINE] + "/" * (entry.mode == FOLDER) for name, entry in entries.items()]
    if len(names) > _TOP_LEVEL_NAMES:
        names = sorted(names, key=lambda name: not name.endswith("/"))[:_TOP_LEVEL_NAMES]
        names.append(f"(and {len(entries) - _TOP_LEVEL_NAMES:,} more)")
    files = (name for name, entry in entries.items() if entry.mode in (REGULAR, EXECUTABLE))
    readmes = sorted((name for name in files if name.lower().partition(".")[0] == "readme"), key=len)
    readme = decode(repo.objects.read(entries[readmes[0]].id)[: 4 * _README_CHARACTERS]) if readmes else ""
    subjects = repo.git("rev-list", "--no-commit-header", "--format=%s", f"--max-count={_SUBJECTS}", "HEAD", "--")
    return {
        "readme": readme[:_README_CHARACTERS].strip() + "\n(cut here)" * (len(readme) > _README_CHARACTERS),
        "top-level-files": "\n".join(names),
        "recent-commits": "\n".join(subject[:_LINE] for subject in decode(subjects).splitlines()),
    }


def _past_decisions(repo: Repo, about: str, replaced: Collection[str]) -> str:
    ledger = Ledger(repo)
    briefs = {each: brief_of(decision) for each, decision in ledger.decisions(newest_first(ledger)).items()}
    ids = list(briefs)
    related = [ids[index] for index in most_related(about, list(briefs.values()), _RELATED)]
    blocks = []
    for row in rows_of(ledger, list(dict.fromkeys([*filter(briefs.__contains__, replaced), *related]))):
        standing = "being replaced" if row["id"] in replaced else "in force" if row["in_force"] else "not in force"
        lines = [f"Decision {row['id']} of {row['timestamp'][:10]} ({row['status']}, {standing})"]
        closing = ledger.closings.get(row["id"], {})
        lines += [f"{key.title()}: {one_line(closing[key])}" for key in ("outcome", "learning") if closing.get(key)]
        blocks.append("\n".join(lines)[:_PAST_DECISION] + "\n" + briefs[row["id"]][:_PAST_DECISION])
    return "\n\n".join(blocks)


def verdict_prompt(repo: Repo, idea: str, context: str, forbid: Collection[str], replaced: Collection[str]) -> str:
    return _sections(
        {
            **_sketch(repo),
            "standing-context": _context_lines(read_context(repo)),
            "personal-context": _context_lines(personal_context(repo)),
            "past-decisions": _past_decisions(repo, f"{idea}\n{context}", replaced),
            "paths-that-this-decision-will-forbid": "\n".join(forbid),
            "context-for-this-idea": context,
            "idea": idea,
        }
    )


def plan_prompt(repo: Repo, decision: Decision) -> str:
    """The verdict and the lie of the repository: not the idea or the context, from which to argue it again."""
    verdict = {name: value for name, value in decision.items() if name in _PLANNED_FROM}
    return _sections({**_sketch(repo), "decision": json.dumps(verdict, ensure_ascii=False, indent=2)})
