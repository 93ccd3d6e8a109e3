"""Optional dependencies."""

import importlib.util
import os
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


def is_installed(module: str) -> bool:
    return bool(sys.modules.get(module) or importlib.util.find_spec(module))


def install_command(package: str) -> str:
    """Into the environment that we run in. Those that uv makes have no pip."""
    python = shlex.quote(sys.executable)
    if is_installed("pip"):
        return f"{python} -m pip install {package}"
    import shutil

    if shutil.which("uv"):
        return f"uv pip install --python {python} {package}"
    return f"{python} -m ensurepip && {python} -m pip install {package}"


def require_extra(extra: str) -> None:
    """Call before importing a module that needs `extra`."""
    module, package = _EXTRAS[extra]
    try:
        importlib.import_module(module)
    except ImportError as error:
        raise VerdictError(
            f"this needs gitverdict's '{extra}' extra, which is not installed ({error})",
            install_command(package),
        ) from error


def switch_off_onnxruntime_telemetry() -> None:
    """Call before importing it: the import itself stores a device id and starts an uploader."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
