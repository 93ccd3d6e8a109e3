"""Which files hold settings or pipelines. Most changes touch none, and then load none of their rules."""

import re

from gitverdict.checks import paths
from gitverdict.checks.edits import Edit

SETTINGS_FILES = (
    r"pyproject\.toml|setup\.cfg|\.?(?:tox|pytest|mypy)\.(?:ini|toml)|\.flake8|\.coveragerc|\.?pylintrc|\.?ruff\.toml"
    r"|pyrightconfig\.json|[tj]sconfig.*\.json|package\.json|biome\.jsonc?|\.(?:eslint|nyc|c8|mocha)rc(?:\.\w+)?"
    r"|(?:jest|vitest|vite|eslint|next|playwright|karma|nyc)\.conf(?:ig)?\.\w+|\.golangci\.\w+|Cargo\.toml"
    r"|\.eslintignore|\.?codecov\.ya?ml|\.?tarpaulin\.toml|pom\.xml|build\.gradle(?:\.kts)?"
)

CI_FILES = (
    r"(?:^|/)\.(?:github/(?:workflows|actions)|gitea/workflows|forgejo/workflows|circleci|buildkite"
    r"|gitlab|woodpecker)/.*\.ya?ml$"
    r"|(?:^|/)(?:\.gitlab-ci|\.travis|\.drone|\.?azure-pipelines|bitbucket-pipelines|\.?appveyor"
    r"|cloudbuild)\.ya?ml$|Jenkinsfile$"
)

PIPELINE_FILES = (
    rf"{CI_FILES}|(?:^|/)(?:\.pre-commit-config\.yaml|\.?lefthook\.yml|Taskfile\.ya?ml|package\.json"
    rf"|tox\.ini|noxfile\.py|(?:GNUm|[Mm])akefile"
    r"|\.?[jJ]ustfile|\.(?:husky|githooks|ci)/[\w.-]+|ci/[\w-]+\.sh|(?:scripts?/)?[\w-]*(?:test|lint"
    r"|check|ci|verify)[\w-]*\.sh)$"
)


def is_relevant(edit: Edit) -> bool:
    if not (re.fullmatch(SETTINGS_FILES, paths.file_name(edit.path)) or re.search(PIPELINE_FILES, edit.old.path)):
        return False
    if not edit.is_own_work or paths.is_sample(edit.path):
        return False
    return edit.path != edit.old.path or _without_versions(edit.old.text) != _without_versions(edit.new.text)


def _without_versions(text: str) -> str:
    """Most changes to these files only update a version, which no rule reads."""
    return re.sub(r"(?<=@)[\w.]+(?: +# *v?[\d.]+)?$|\d+\.\d+\.\d+", "", text, flags=re.MULTILINE)
