"""Adding lines to a user's file and taking them out again, with every other byte left as it was."""

import re
from pathlib import Path

import yaml

from gitverdict.system.files import rewrite_file

MARK = "  # for gitverdict"
_BOM = "\ufeff"
_MARKED = re.compile(r" # for gitverdict\s*$")
_EXTENDED = re.compile(r", commit-msg( ?\].*?) +# commit-msg is for gitverdict")
# Keys that are written only to hold our entry. They go with it, unless the user has put more under them.
_HOLDERS = ("commit-msg:", "pre-push:", "commands:", "hooks:", "- repo: local")


class Lines:
    """A ValueError from any method says why the file cannot be edited safely."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved = path.read_bytes().decode() if path.exists() else ""
        body = self._saved.removeprefix(_BOM)
        self.has_bom = body != self._saved
        self._end = "\r\n" if "\r\n" in body else "\n"
        self._added_end = self._end if body and not body.endswith("\n") else ""
        self.lines: list[str] = re.findall(r"[^\n]*\n", body + self._added_end)

    @property
    def text(self) -> str:
        return "".join(self.lines)

    def save(self) -> bool:
        """Whether there was anything to write."""
        content = _BOM * self.has_bom + self.text.removesuffix(self._added_end)
        if content != self._saved:
            rewrite_file(self.path, content.encode())
        return content != self._saved

    def insert(self, number: int, lines: list[str], indent: int = 0) -> None:
        self.lines[number:number] = [" " * indent + line + self._end for line in lines]

    def node(self, *keys: str) -> yaml.Node | None:
        """The YAML value under these keys."""
        try:
            node: yaml.Node | None = yaml.compose(self.text)
        except yaml.YAMLError:
            raise ValueError("it is not valid YAML") from None
        for key in keys:
            pairs = node.value if isinstance(node, yaml.MappingNode) else []
            node = next((value for name, value in pairs if name.value == key), None)
        return node

    def add_under(self, keys: list[str], lines: list[str]) -> None:
        """End the YAML block under `keys` with `lines`, writing the keys that it lacks."""
        node = self.node(*keys)
        if node is None and keys:
            self.add_under(keys[:-1], [f"{keys[-1]}:", *(f"  {line}" for line in lines)])
        elif node is None:
            self.insert(len(self.lines), lines)
        elif isinstance(node, yaml.CollectionNode) and not node.flow_style and not self._has_anchor(node):
            last = max(number for number in range(node.end_mark.line) if _is_content(self.lines[number]))
            self.insert(last + 1, lines, node.start_mark.column)
        else:
            raise ValueError(f"{keys[-1] if keys else 'the file'} is not a plain indented block")

    def _has_anchor(self, node: yaml.Node) -> bool:
        """Another key may share the block, and would get our entry too."""
        return self.text[node.start_mark.index] == "&"

    def add_commit_msg_to(self, key: str) -> None:
        node = self.node(key)
        if isinstance(node, yaml.SequenceNode) and node.flow_style and node.value:
            item, close = node.value[-1].end_mark, node.end_mark
            if item.line == close.line:
                line = self.lines[item.line].removesuffix(self._end)
                extended = f"{line[: item.column]}, commit-msg{line[item.column :]}  # commit-msg is for gitverdict"
                self.lines[item.line] = extended + self._end
                return
        self.add_under([key], ["- commit-msg" + MARK])

    def remove_ours(self, *, is_yaml: bool) -> None:
        self.lines = [_EXTENDED.sub(r"\1", line) for line in self.lines]
        for number in reversed([number for number, line in enumerate(self.lines) if _MARKED.search(line)]):
            while is_yaml and self._has_children(number):
                del self.lines[number + 1]
            del self.lines[number]
            while is_yaml and number and self.lines[number - 1].strip() in _HOLDERS:
                number -= 1
                if self._has_children(number):
                    break
                del self.lines[number]

    def _has_children(self, number: int) -> bool:
        line, after = self.lines[number], next(filter(_is_content, self.lines[number + 1 :]), "")
        is_level_item = after.lstrip().startswith("- ") and line.rstrip().endswith(":")
        return bool(after) and _indent(after) + is_level_item > _indent(line)


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
