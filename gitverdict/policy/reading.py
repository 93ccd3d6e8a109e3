"""Reading a policy from a commit, and refusing one that would not do what it seems to."""

from __future__ import annotations

import os

from gitverdict.git.diffs import entries_at, is_regular
from gitverdict.git.objects import MissingObject
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy
from gitverdict.settings.project import POLICY_FILE, PolicyError, parse_entries, plans_folder_in, tag_prefix_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.policy.own_rules import OwnRule
    from gitverdict.settings.project import Entries

_VERSIONS = ("1", "2")

_MAX_GATES = 200

_NARROWEST = 40  # a token cannot be folded


def checked_gates(gates: list[Gate]) -> list[Gate]:
    names = [gate.name.lower() for gate in gates]
    if len(gates) > _MAX_GATES:
        raise PolicyError(f"there are more than {_MAX_GATES} gates")
    for gate in gates:
        if names.count(gate.name.lower()) > 1:
            raise gate.error("shares its name with another; trailer keys ignore letter case")
    return gates


def _width(entries: Entries) -> int | None:
    if "policy.width" not in dict(entries):
        return None
    width = dict(entries)["policy.width"] or ""
    if not (width.isascii() and width.isdigit() and len(width) < 6 and int(width) >= _NARROWEST):
        raise PolicyError(f"width = {width} is not a number of columns, {_NARROWEST} or more")
    return int(width)


def _is_by_branch(entries: Entries) -> bool:
    unit = (dict(entries).get("policy.unit", "commit") or "").lower()
    if unit not in ("commit", "branch"):
        raise PolicyError(f"unit = {unit} is neither commit nor branch")
    return unit == "branch"


def parse_policy(repo: Repo, content: bytes) -> Policy:
    entries = parse_entries(repo, content)
    version = dict(entries).get("policy.version", "1")
    if version not in _VERSIONS:
        raise PolicyError(f"it has version {version}, and this gitverdict reads versions 1 and 2; upgrade gitverdict")
    sections: dict[str, Entries] = {}
    signer_sections: dict[str, Entries] = {}
    rule_sections: dict[str, Entries] = {}
    for full_key, value in entries:
        section, _, rest = full_key.partition(".")
        name, dot, key = rest.rpartition(".")
        if version == "1" and ("signer" in (section, key) or full_key == "policy.unit"):
            raise PolicyError(f"'{full_key}' needs version = 2 under [policy]")
        if section in ("gate", "signer") and dot:
            (sections if section == "gate" else signer_sections).setdefault(name, []).append((key, value))
        elif section == "rule" and dot:
            rule_sections.setdefault(name, []).append((key, value))
        elif full_key not in ("plans.dir", "decisions.tagprefix", "policy.version", "policy.width", "policy.unit"):
            raise PolicyError(f"unknown key '{full_key}'; gates go under [gate \"name\"]")
    _check_what_git_drops(os.fsdecode(content).removeprefix("\ufeff"), sections)
    if not entries:
        raise PolicyError("it declares nothing; give it a gate, or delete it to switch review off")
    tag_prefix_in(entries)
    rules = _own_rules(rule_sections, content)
    gates = checked_gates([Gate(name, keys, rules=rules) for name, keys in sections.items()])
    if rules and not any(gate.rules for gate in gates):
        raise rules[0].error("is run by no gate; give one check = all or check = rules")
    signers = {}
    if signer_sections:
        from gitverdict.policy.signers import read_signers

        signers = read_signers(signer_sections)
    for gate in gates:
        if gate.signer and gate.signer not in signers:
            raise gate.error(f'names the signer "{gate.signer}", who has no key under [signer "{gate.signer}"]')
    return Policy(gates, plans_folder_in(entries), _width(entries), by_branch=_is_by_branch(entries), signers=signers)


def _own_rules(sections: dict[str, Entries], content: bytes) -> tuple[OwnRule, ...]:
    if not sections and b"[rule" not in content.lower():
        return ()
    from gitverdict.policy.own_rules import read_rules

    return read_rules(sections, content)


def _check_what_git_drops(text: str, sections: dict[str, Entries]) -> None:
    """Git lists no empty section, and silently ends `run = make; make test` at the semicolon."""
    for line in text.replace("\r\n", "\n").replace("\\\n", "").split("\n"):
        line = line.strip()
        if line.lower().startswith("[gate"):
            header = line.partition("]")[0]
            name = header.split('"')[1] if '"' in header else header[6:].lower()
            if name not in sections:
                raise PolicyError(f'gate "{name}" has no criteria: give it check, run, standard, doc or rule')
        key, _, value = line.partition("=")
        key = key.strip().lower()
        unquoted = "x".join(value.replace("\\\\", "x").replace('\\"', "x").split('"')[::2]).partition("#")[0]
        before, semicolon, after = unquoted.partition(";")
        if (
            key in ("run", "rule", "pattern")
            and semicolon
            and after.strip()
            and (key == "run" or before == before.rstrip())
        ):
            raise PolicyError(f"git would drop all after ';' in: {line} (put the value in double quotes)")


def policy_at(repo: Repo, revision: str) -> Policy | None:
    if found := repo.objects.find(f"{revision}:{POLICY_FILE}"):
        return as_committed(repo, parse_policy(repo, found.content), revision)
    # Git calls a file missing both when there is none and when a partial clone lacks it.
    if repo.git("ls-tree", revision, "--", POLICY_FILE):
        raise MissingObject(f"{POLICY_FILE} in {revision[:12]}")
    return None


def as_committed(repo: Repo, policy: Policy, revision: str | None) -> Policy:
    """With the rubrics and the literal paths that its gates name looked up in `revision`."""
    wanted = policy.literal_paths | {path for gate in policy.gates for path in gate.files}
    entries = entries_at(repo, revision, wanted) if revision else {}

    def blob(gate: Gate, path: str) -> str:
        if path not in entries or not is_regular(entries[path][0]):
            what = "is a link or a folder; name the file itself" if path in entries else "is not committed"
            raise gate.error(f"names {path}, which {what}")
        return entries[path][1]

    gates = [gate.with_blobs({path: blob(gate, path) for path in gate.files}) for gate in policy.gates]
    return policy.changed(gates, policy.literal_paths.difference(entries))
