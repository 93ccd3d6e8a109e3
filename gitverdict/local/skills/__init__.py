"""Which skills does this task need?"""

from gitverdict.local.engine.answers import CatalogSource, Shortlist
from gitverdict.local.engine.core import shared_engine


def skills(task: str, catalog: CatalogSource = None, limit: int = 19) -> Shortlist:
    """Shortlist the skills that fit a task, best first; the list is empty when none does.

    `catalog` is a JSON file, a folder of skills, or a list of {"name", "description"}. By default it is the
    skills installed for Claude Code, Codex, Gemini CLI and Pi.
    """
    return shared_engine().skills(task, catalog, limit)
