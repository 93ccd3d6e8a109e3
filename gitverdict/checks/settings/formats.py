"""Settings files of any format, read into one flat form."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import SourceText
from gitverdict.checks.facts.statements import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# YAML aliases can make a small file stand for a huge one.
MAX_VALUES = 50_000
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+\x27"""


class Unreadable(Exception):
    pass


class Setting(NamedTuple):
    keys: tuple[str, ...]
    value: str  # lower case; a list gives one setting for each item


def load(context: Context, version: SourceText) -> Any:
    """The file as nested dictionaries and lists."""
    text, name, suffix = version.text, paths.file_name(version.path), paths.suffix(version.path)
    if not text.strip():
        return {}
    try:
        if suffix != ".kts" and (outline := context.outline(version)):
            if outline.tree.has_error:
                raise Unreadable
            return _objects(outline.tree)
        if name.endswith("ignore"):
            return {"ignores": [line for line in version.lines if not line.startswith("#")]}
        if suffix == ".toml":
            import tomllib

            return tomllib.loads(text)
        if text.lstrip().startswith("<"):
            return _xml(text)
        if suffix in (".gradle", ".kts"):
            return _gradle(text)
        if suffix in (".json", ".jsonc") or text.lstrip().startswith("{"):
            plain = re.sub(r'("(?:[^"\\]|\\.)*+")|//.*|/\*[\s\S]*?(?:\*/|\Z)', r"\1", text)
            return json.loads(re.sub(r'("(?:[^"\\]|\\.)*+")|,(?=\s*+[}\]])', r"\1", plain))
        if suffix in (".yml", ".yaml") or name in (".eslintrc", ".nycrc", ".clang-tidy"):
            return _yaml(text)
        if ".neon" in name:  # YAML, but for its tabs and its parameters
            return _yaml(text.replace("\t", "    ").replace("%", ""))
        return _ini(text)
    except (ValueError, SyntaxError) as error:
        raise Unreadable from error


def _yaml(text: str) -> Any:
    import yaml

    # The C parser recurses without a limit.
    if re.search(r"(?:[\[{-]\s*+){200}", text.replace("--", "")) or text.count("[") + text.count("{") > 10_000:
        raise Unreadable
    try:
        documents = list(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.YAMLError as error:
        raise Unreadable from error
    loaded = documents[-1] if documents else {}
    for _ in flatten(loaded):  # refuses what is too large to go through
        pass
    return loaded


def _ini(text: str) -> Any:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(f"[top]\n{text}")
    except configparser.Error as error:
        raise Unreadable from error
    return {section: dict(parser[section]) for section in parser.sections()}


def _xml(text: str) -> Any:
    from xml.etree import ElementTree

    def content(element: ElementTree.Element) -> Any:
        if not len(element) and ((element.text or "").strip() or not element.attrib):
            return (element.text or "").strip()
        children: dict[str, list[Any]] = {name: [value] for name, value in element.attrib.items()}
        for child in element:  # a plugin goes by its name, not by its place in the list
            children.setdefault(child.findtext("{*}artifactId") or child.tag.rpartition("}")[2], []).append(
                content(child)
            )
        return children

    return content(ElementTree.fromstring(re.sub(r"^<\?xml.*?\?>", "", text)))


def _gradle(text: str) -> Any:
    """Assignments and one-argument calls, under the names of the blocks around them."""
    found: dict[str, list[str]] = {}
    blocks: list[str] = []
    plain = re.sub(rf"({_STRING})|//.*|/\*[\s\S]*?(?:\*/|\Z)", r"\1", text)
    for statement, end in re.findall(r"([^{}\n;]*+)([{}\n;]|\Z)", plain):
        if end == "{":
            blocks.append(statement.strip())
        elif any(re.match(r"(?:if|else)\b|.*\bregister", block[:200]) for block in blocks[-8:]):
            pass  # only under a condition, or for a task of its own
        elif setting := re.fullmatch(r"\s*([\w.]+?)(?:\.set)?(?: *= *| +|\()(.+?)\)?\s*", statement[:300]):
            value = re.sub(r"""["']|\.toBigDecimal\(\)?""", "", setting[2])
            found.setdefault(".".join((*blocks[-8:], setting[1])), []).append(value)
        if end == "}":
            del blocks[-1:]
    return found


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _objects(node: Node) -> Any:
    """The object literals of a JavaScript file."""
    if node.type == "object":
        pairs = [(text_of(part.named_children[0]).strip("\"'"), part) for part in _parts(node) if part.type == "pair"]
        return {key: _value(_parts(pair)[-1]) for key, pair in pairs}
    return [found for part in _parts(node) if (found := _objects(part))]


def _value(node: Node) -> Any:
    if node.type == "array":
        return [_value(part) for part in _parts(node)]
    return _objects(node) or (text_of(node).strip("\"'`") if node.type != "object" else {})


def flatten(data: Any) -> Iterator[Setting]:
    pending: list[tuple[tuple[str, ...], Any]] = [((), data)]
    for _ in range(MAX_VALUES):
        if not pending:
            return
        keys, value = pending.pop()
        if isinstance(value, dict) and keys[-1:] == ("overrides",) and isinstance(value.get("module"), list):
            # Each module by itself, so that a list which shrinks is no new setting.
            pending += [(keys, value | {"module": str(module)}) for module in reversed(value["module"])]
        elif isinstance(value, dict):
            label = value.get("module") or value.get("files") if keys[-1:] == ("overrides",) or not keys else None
            keys += (f"for {label}",) if label and "compilerOptions" not in value and "scripts" not in value else ()
            pending += [((*keys, str(key)), inner) for key, inner in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(keys, inner) for inner in reversed(value)]
        else:
            yield Setting(keys, str(value).lower().strip("\"'"))
        if len(keys) > 100:
            break
    raise Unreadable


def line_of(version: SourceText, lines: dict[int, str], *clues: str) -> int:
    """The first of these lines that holds the most clues; failing that, any line of the file that does."""
    wanted = [clue.lower() for clue in clues if clue]
    for candidates in (lines, dict(enumerate(version.lines, 1))):
        scores = {number: sum(clue in line.lower() for clue in wanted) for number, line in candidates.items()}
        if scores and max(scores.values()):
            return max(scores, key=scores.__getitem__)
    return 0
