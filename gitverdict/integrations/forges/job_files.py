"""The text of a job file, from the templates in ci_jobs/.

In a template, the lines from `#if WORD` to `#end` are kept only for that word, `#use FILE` is another template at the
same indentation, and `@NAME@` is a value.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from importlib import resources


def _lines(template: str, words: Collection[str]) -> Iterator[str]:
    kept: list[bool] = []
    for line in resources.files(__package__).joinpath("ci_jobs", template).read_text().splitlines():
        indent, used, name = line.partition("#use ")
        if line.startswith("#if "):
            kept.append(line.removeprefix("#if ") in words)
        elif line == "#end":
            kept.pop()
        elif all(kept):
            yield from (indent + each for each in _lines(name, words)) if used else [line]


def job_text(template: str, words: Collection[str], values: Mapping[str, str]) -> str:
    return re.sub(r"@([A-Z_]+)@", lambda name: values[name[1]], "\n".join(_lines(template, words))) + "\n"
