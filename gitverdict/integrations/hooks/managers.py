"""husky, lefthook and pre-commit: where each keeps its commands, whether they hold the gate, and how to add it."""

import os
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.marked_lines import MARK, Lines
from gitverdict.integrations.hooks.scripts import HUSKY, LEFTHOOK, PRE_COMMIT, author_of, is_shim, kept_path
from gitverdict.policy.hook_lines import read_hook
from gitverdict.policy.hook_text import runs_our_hook

Table = dict[str, Any]
SHEBANG = "#!/bin/sh"


class Manager(ABC):
    name: str

    def __init__(self, repo: Repo, folder: Path) -> None:
        """`folder` is where git looks for hooks."""
        self.root, self.folder = Path(repo.root), folder

    @abstractmethod
    def file(self, hook: str) -> Path: ...

    @abstractmethod
    def runs_gate(self, hook: str, draft: Lines | None = None) -> bool:
        """Whether it runs our check each time it runs `hook`. `draft` stands in for the saved file."""

    @abstractmethod
    def entry(self, hook: str) -> list[str]: ...

    @abstractmethod
    def add(self, hook: str, draft: Lines) -> None: ...

    def takes(self, hook: str) -> bool:
        """Whether our entry for `hook` belongs in its file. If not, a hook of ours survives its installs."""
        return True

    def is_configured(self) -> bool:
        return self.file("commit-msg").exists()

    def files(self) -> list[Path]:
        return list(dict.fromkeys(map(self.file, ("commit-msg", "pre-push"))))

    def _text(self, path: Path, draft: Lines | None) -> str:
        return draft.text if draft and draft.path == path else os.fsdecode(read_hook(str(path))).removeprefix("\ufeff")

    def _table(self, path: Path, draft: Lines | None = None) -> Table:
        """Empty where the file is missing or broken, as nothing in it runs then."""
        text = self._text(path, draft)
        if path.suffix.startswith(".json"):
            text = re.sub(r"(?m)^\s*//.*", "", text).expandtabs()
        try:
            return _table(tomllib.loads(text) if path.suffix == ".toml" else yaml.safe_load(text))
        except (ValueError, yaml.YAMLError):
            return {}


class Husky(Manager):
    name = HUSKY

    @property
    def _scripts(self) -> Path:
        if self.folder.name == "_":
            return self.folder.parent
        # husky 8 has git run the user's scripts themselves.
        return self.folder if (self.folder / "_/husky.sh").exists() else self.root / ".husky"

    def is_configured(self) -> bool:
        package = read_hook(str(self.root / "package.json"))
        return self._scripts.is_dir() or bool(re.search(rb'"(prepare|postinstall)": *"husky( install)?[" ]', package))

    def file(self, hook: str) -> Path:
        return self._scripts / hook

    def runs_gate(self, hook: str, draft: Lines | None = None) -> bool:
        script = self._text(self.file(hook), draft)
        stops_on_error = self.folder != self._scripts or "husky.sh" in script
        return is_shim(self.file(hook)) or runs_our_hook(script, hook, stops_on_error=stops_on_error)

    def entry(self, hook: str) -> list[str]:
        if hook == "commit-msg":
            return ['git agent-verdict hook commit-msg "$1" || exit' + MARK]
        # The commands below ours, such as Git LFS, must still get the refs on their input.
        keep = 'pushed=$(mktemp) && cat >"$pushed" && exec <"$pushed" 9<"$pushed" && rm "$pushed"'
        return [keep + MARK, 'git agent-verdict hook pre-push "$@" <&9 || exit' + MARK]

    def add(self, hook: str, draft: Lines) -> None:
        """Above the user's commands, as one of them may end the script."""
        if not draft.lines:
            draft.insert(0, [SHEBANG])
        head = [number + 1 for number, line in enumerate(draft.lines) if re.match(r"#!|\. .*/husky\.sh", line)]
        draft.insert(max(head, default=int(draft.has_bom)), self.entry(hook))


class Lefthook(Manager):
    name = LEFTHOOK
    # Each lets lefthook pass over a command.
    _CONDITIONS = ("skip", "only", "glob", "exclude", "file_types", "root")

    def _config(self, stem: str) -> Path:
        endings = ("yml", "yaml", "json", "jsonc", "toml")
        paths = [self.root / f"{start}{stem}.{ending}" for ending in endings for start in ("", ".", ".config/")]
        return next((path for path in paths if path.exists()), paths[0])

    def file(self, hook: str) -> Path:
        main, local = self._config("lefthook"), self._config("lefthook-local")
        return local if local.exists() and not main.exists() else main

    def takes(self, hook: str) -> bool:
        """A first command for `hook` would make lefthook switch off the user's own hook of that name."""
        path = kept_path(self.folder / hook) if is_shim(self.folder / hook) else self.folder / hook
        return not path.exists() or bool(author_of(path) or self._section(hook))

    def _section(self, hook: str, draft: Lines | None = None) -> Table:
        main, local = (self._table(self._config(stem), draft) for stem in ("lefthook", "lefthook-local"))
        return _table(_merged(main, local).get(hook))

    def runs_gate(self, hook: str, draft: Lines | None = None) -> bool:
        section = self._section(hook, draft)
        return any(runs_our_hook(run, hook) for run in self._commands(section, set(_items(section, "exclude_tags"))))

    def _commands(self, job: Table, excluded: set[str]) -> Iterator[str]:
        """Those that always run."""
        if any(map(job.get, self._CONDITIONS)) or excluded & {str(job.get("name")), *_items(job, "tags")}:
            return
        yield str(job.get("run", ""))
        named = [_table(command) | {"name": name} for name, command in _table(job.get("commands")).items()]
        for inner in [*named, *_tables(job, "jobs"), *_tables(_table(job.get("group")), "jobs")]:
            yield from self._commands(inner, excluded)

    def entry(self, hook: str) -> list[str]:
        settings = {"run": f"""'git agent-verdict hook {hook} "{{1}}"'"""}
        if hook == "pre-push":
            # Unless a command names files of its own, lefthook skips it when HEAD's branch has nothing to push.
            named = self.file(hook).relative_to(self.root)
            settings = {"run": f"': {{files}}; {settings['run'][1:]}", "files": f"'echo {named}'", "use_stdin": "true"}
        if self.file(hook).suffix == ".toml":
            lines = [f"[{hook}.commands.gitverdict]", *(f"{key} = {value}" for key, value in settings.items())]
            return [line + MARK for line in lines]
        lines = ["gitverdict:" + MARK, *(f"  {key}: {value}" for key, value in settings.items())]
        return [f"{hook}:", "  commands:", *(f"    {line}" for line in lines)]

    def add(self, hook: str, draft: Lines) -> None:
        section = _table(self._table(draft.path, draft).get(hook))
        if "gitverdict" in _table(section.get("commands")):
            raise ValueError(f"its {hook} has a command named gitverdict that does not always run our hook")
        if conditions := [key for key in self._CONDITIONS if section.get(key)]:
            raise ValueError(f"'{conditions[0]}' under {hook} would skip our hook too, and belongs on each command")
        if draft.path.suffix == ".toml":
            draft.insert(len(draft.lines), self.entry(hook))
        else:
            draft.add_under([hook, "commands"], [line[4:] for line in self.entry(hook)[2:]])


class PreCommit(Manager):
    name = PRE_COMMIT
    _INSTALLS = "default_install_hook_types"

    def file(self, hook: str) -> Path:
        scripts = b"".join(read_hook(str(self.folder / name)) for name in ("commit-msg", "pre-commit"))
        named = re.search(r"hook-impl (?:'--config=([^']+)|--config=(\S+))", os.fsdecode(scripts))
        return self.root / (named[1] or named[2] if named else ".pre-commit-config.yaml")

    def takes(self, hook: str) -> bool:
        """It shows a pre-push command only one of the pushed refs."""
        return hook == "commit-msg"

    def is_configured(self) -> bool:
        """Not where the file's own filter would hide the message from every hook."""
        config, message = self._table(self.file("")), ".git/COMMIT_EDITMSG"
        try:
            is_hidden = re.search(str(config.get("exclude", "^$")), message)
            return super().is_configured() and not is_hidden and bool(re.search(str(config.get("files", "")), message))
        except re.error:
            return False

    def runs_gate(self, hook: str, draft: Lines | None = None) -> bool:
        config = self._table(self.file(hook), draft)
        for repository in _tables(config, "repos"):
            for entry in _tables(repository, "hooks"):
                if repository.get("repo") != "local" and entry.get("id") == "gitverdict":
                    entry = {"entry": "git-agent-verdict hook commit-msg", "stages": ["commit-msg"]} | entry
                stages = _items(entry, "stages") or _items(config, "default_stages") or [hook]
                is_filtered = {"files", "exclude", "types", "types_or"} & entry.keys() and not entry.get("always_run")
                command = " ".join([str(entry.get("entry")), *_items(entry, "args")])
                if hook in stages and not is_filtered and runs_our_hook(command, hook):
                    return True
        return False

    def entry(self, hook: str) -> list[str]:
        settings = ["name: gitverdict", "entry: git agent-verdict hook commit-msg", "language: system"]
        settings += ["stages: [commit-msg]", "always_run: true"]
        return ["- repo: local", "  hooks:", "    - id: gitverdict" + MARK, *(f"      {line}" for line in settings)]

    def add(self, hook: str, draft: Lines) -> None:
        if draft.node("repos") is None:
            raise ValueError("it has no repos")
        draft.add_under(["repos"], self.entry(hook))
        config = self._table(draft.path, draft)
        installs = _items(config, self._INSTALLS)
        if hook in installs:
            return
        installed = [path.name for path in sorted(self.folder.glob("*-*")) if not path.suffix and author_of(path)]
        if "default_stages" not in config and hook not in installed:
            # Or else every hook that names no stage would now run on the message too.
            stages = ", ".join(dict.fromkeys(["pre-commit", "pre-push", "manual", *installs, *installed]))
            draft.add_under([], [f"default_stages: [{stages}]{MARK}"])
        if self._INSTALLS in config:
            draft.add_commit_msg_to(self._INSTALLS)
        else:
            draft.add_under([], [f"{self._INSTALLS}: [pre-commit, commit-msg]{MARK}"])


def managers(repo: Repo, folder: Path) -> dict[str, Manager]:
    return {kind.name: kind(repo, folder) for kind in (Husky, Lefthook, PreCommit)}


def _table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def _tables(table: Table, key: str) -> list[Table]:
    return [_table(item) for item in table[key]] if isinstance(table.get(key), list) else []


def _items(table: Table, key: str) -> list[str]:
    value = table.get(key)
    return [str(item) for item in value] if isinstance(value, list) else str(value or "").split()


def _merged(base: Table, over: Table) -> Table:
    tables = {key: _merged(_table(base.get(key)), value) for key, value in over.items() if isinstance(value, dict)}
    lists = {key: _tables(base, key) + _tables(over, key) for key in ["jobs"] if key in over}
    return base | over | tables | lists
