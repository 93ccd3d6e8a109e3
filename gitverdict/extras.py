"""Optional dependencies."""

import importlib
import shlex
import sys

from gitverdict.errors import VerdictError

# The module that each extra in pyproject.toml brings, and the package to install for it.
_EXTRAS = {
    "openai": ("openai", "openai"),
    "google": ("google.genai", "google-genai"),
    "mcp": ("mcp", "mcp"),
    "panel": ("textual", "textual"),
    "typesafe": ("typesafe_sdk", "typesafe-sdk"),
}


def require_extra(extra: str) -> None:
    """Call before importing a module that needs `extra`."""
    module, package = _EXTRAS[extra]
    try:
        importlib.import_module(module)
    except ImportError as error:
        raise VerdictError(
            f"this needs gitverdict's '{extra}' extra, which is not installed ({error})",
            f"{shlex.quote(sys.executable)} -m pip install {package}",
        ) from error
