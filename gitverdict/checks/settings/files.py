"""Which files hold settings or pipelines. Most changes touch none, and then load none of their rules."""

import re
from functools import cache

from gitverdict.checks import paths
from gitverdict.checks.edits import Edit
from gitverdict.checks.languages import listed

_CI = (
    r"(?:^|/)\.(?:github/(?:workflows|actions)|gitea/workflows|forgejo/workflows|circleci|buildkite"
    r"|gitlab|woodpecker)/.*\.ya?ml$"
    r"|(?:^|/)(?:\.gitlab-ci|\.travis|\.drone|\.?azure-pipelines|bitbucket-pipelines|\.?appveyor"
    r"|cloudbuild)\.ya?ml$|Jenkinsfile$"
)
_SCRIPTS = (
    r"\.pre-commit-config\.yaml|\.?lefthook\.yml|Taskfile\.ya?ml|(?:GNUm|[Mm])akefile|\.?[jJ]ustfile"
    r"|\.(?:husky|githooks|ci)/[\w.-]+|ci/[\w-]+\.sh|[\w-]*(?:test|lint|check|ci|verify|[bB]uild)[\w-]*\.(?:sh|ps1)"
    r"|(?:scripts?|bin)/(?:test|lint|check|ci|verify|coverage)\w*"
)


@cache
def _pattern(kind: str, shared: str) -> re.Pattern[str]:
    return re.compile(f"(?:^|/)(?:{'|'.join((shared, *listed(kind)))})$")


def is_settings(path: str) -> bool:
    return bool(_pattern("settings", r"\.?codecov\.ya?ml").search(paths.file_name(path)))


def is_ci(path: str) -> bool:
    return bool(re.search(_CI, path))


def is_pipeline(path: str) -> bool:
    return is_ci(path) or bool(_pattern("pipeline", _SCRIPTS).search(path))


def holds_settings(edit: Edit) -> bool:
    return is_settings(edit.path) or is_pipeline(edit.old.path)


def changes_more_than_versions(edit: Edit) -> bool:
    """Most changes to these files only update a version, which no rule reads."""
    versions = r"(?m)(?<=@)[\w.]+(?: +# *v?[\d.]+)?$|\d+\.\d+\.\d+"
    return edit.path != edit.old.path or re.sub(versions, "", edit.removed_text) != re.sub(
        versions, "", edit.added_text
    )
