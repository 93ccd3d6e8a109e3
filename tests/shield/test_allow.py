"""The user's allow list, in real git config."""

import pytest

from gitverdict.shield import shield


@pytest.fixture
def repo(sandbox, monkeypatch):
    monkeypatch.chdir(sandbox.path)
    return sandbox


def rule(command):
    return shield(command)["rule"]


def test_an_allowed_rule_leaves_the_others_on(repo):
    repo.git("config", "--global", "verdict.shieldAllow", "Refs.Force-Push")
    repo.git("config", "--add", "verdict.shieldAllow", "containers.*")
    assert shield("git push -f")["reason"] == "refs.force-push is allowed here by your git config"
    assert rule("git push -f && docker volume prune") is None
    assert rule("git push -f && git clean -f") == "git.clean"
    assert rule('git push -f; echo "') == "unparsed"


def test_the_gate_cannot_be_allowed(repo):
    repo.git("config", "verdict.shieldAllow", "*")
    repo.git("config", "verdict.shieldAllowPath", ".git")
    assert rule("rm -rf src") is None
    assert rule("git commit -n") == "gate.skip-hooks"
    assert rule("rm -rf .git/hooks") == "gate.edit-hook"


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("rm -rf node_modules", True),
        ("rm -rf ./web/node_modules/ node_modules/.cache/*", True),
        ("cd web && rm -rf node_modules", True),
        ("rm -rf REPO/node_modules", True),
        ("rm -rf out/gen/a ~/scratch/b", True),
        ("rm -rf a.egg-info", True),
        ("find . -type d -name node_modules -exec rm -rf {} +", True),
        ("git clean -fdx node_modules", True),
        ("rm -rf node_modules src", False),
        ("rm -rf node_modules; rm -rf src", False),
        ("rm -rf node_modules/../src", False),
        ("rm -rf node_modules/link/", False),
        ("rm -rf node_modules/$name", False),
        ("rm -rf node_modules_old", False),
        ("rm -rf /usr/lib/node_modules", False),
        ("rm -rf out", False),
        ("cd /usr/lib && rm -rf node_modules", False),
        ("cd node_modules; rm -rf *", False),
        ("a=src; false && a=node_modules; rm -rf $a", False),
        ("ssh web1 rm -rf node_modules ", False),
        ("ssh web1 rm -rf '~/scratch'", False),
        ("cat list | xargs rm -rf node_modules", False),
        ("find . -name node_modules -o -name src -exec rm -rf {} +", False),
        ("find . -delete -name node_modules", False),
        ("git clean -fdx ':!web/node_modules'", False),
    ],
)
def test_allowed_paths(repo, command, allowed):
    repo.write({"node_modules/a": "", "src/a": ""})
    (repo.path / "node_modules/link").symlink_to(repo.path / "src")
    for place in ("node_modules/", "out/gen", "~/scratch", "*.egg-info"):
        repo.git("config", "--add", "verdict.shieldAllowPath", place)
    assert shield(command.replace("REPO", str(repo.path)))["destructive"] is not allowed


def test_a_tracked_file_cannot_loosen_it(repo, monkeypatch):
    loose = "[verdict]\nshieldAllow = *\n"
    bare = {"inner/config": loose, "inner/HEAD": "ref: refs/heads/main\n", "inner/objects/a": "", "inner/refs/a": ""}
    repo.commit({".gitverdict": loose, "team.gitconfig": loose, **bare})
    repo.git("config", "include.path", "../team.gitconfig")
    assert repo.git("config", "verdict.shieldAllow") == "*"
    assert rule("git clean -f") == "git.clean"
    assert repo.git("-C", "inner", "config", "--local", "verdict.shieldAllow") == "*"
    monkeypatch.chdir("inner")
    assert rule("git clean -f") == "git.clean"


def test_a_broken_config_allows_nothing(home):
    (home / ".gitconfig").write_text("[verdict]\nshieldAllow = *\n[broken")
    assert rule("git clean -f") == "git.clean"
