"""The standards that ship with gitverdict."""

import os

from gitverdict.errors import VerdictError
from gitverdict.policy.gate import standard_names
from gitverdict.system.folders import shipped_folder
from gitverdict.text import decode


def standard_text(name: str) -> str:
    if name not in standard_names():
        raise VerdictError(
            f"there is no standard '{name}'; the standards are {', '.join(standard_names())}",
            "git agent-verdict --standards",
        )
    with open(os.path.join(shipped_folder("rubrics"), name + ".md"), "rb") as file:
        return decode(file.read())
