"""One module per language. A module here that defines `LANGUAGE` is found by itself."""

import importlib
import pkgutil
from functools import cache

from gitverdict.checks import paths
from gitverdict.checks.languages.base import Language


@cache
def _by_suffix() -> dict[str, Language]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    languages = [module.LANGUAGE for module in modules if hasattr(module, "LANGUAGE")]
    return {suffix: language for language in languages for suffix in language.grammars}


def language_of(path: str) -> Language | None:
    return _by_suffix().get(paths.suffix(path))
