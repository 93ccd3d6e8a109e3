"""Where the user's own files and the package's shipped files live."""

import os

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _user_folder(variable: str, default: str) -> str:
    return os.path.join(os.environ.get(variable) or os.path.expanduser(default), "gitverdict")


def config_folder() -> str:
    return _user_folder("XDG_CONFIG_HOME", "~/.config")


def data_folder() -> str:
    return _user_folder("XDG_DATA_HOME", "~/.local/share")


def cache_folder() -> str:
    return _user_folder("XDG_CACHE_HOME", "~/.cache")


def shipped_folder(name: str) -> str:
    """`hooks` or `rubrics`: inside the package in a wheel, beside it in a checkout."""
    in_wheel = os.path.join(_PACKAGE, "shipped", name)
    return in_wheel if os.path.isdir(in_wheel) else os.path.join(os.path.dirname(_PACKAGE), name)


def own_file(git_dir: str, name: str) -> str:
    """The place of a lock, a log or the like in a repository's git directory."""
    return os.path.join(git_dir, "gitverdict", name)
