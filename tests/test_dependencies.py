"""What the package imports, it declares."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tools.reference import ROOT


def imported():
    for path in (ROOT / "gitverdict").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def package_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_third_party_import_is_a_dependency_or_an_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra]
    declared = set(map(package_name, project["dependencies"] + extras))
    packages = packages_distributions()
    modules = set(imported()) - sys.stdlib_module_names - {"gitverdict"}
    assert [name for name in modules if declared.isdisjoint(map(package_name, packages.get(name, [name])))] == []
