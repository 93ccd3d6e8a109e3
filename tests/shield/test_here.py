"""The shield's look at real repositories. The command lines are judged, and never run."""

import shutil

import pytest

from gitverdict.shield import shield
from tests.support.sandbox import Sandbox

NOTHING, CANNOT_TELL = "nothing", "cannot tell"
IGNORED = "dist/\nbuild/\n.tox/\nnode_modules/\n.env\n*.db\ndata/\n*.local\n"
OUTPUT = ["dist/app.js", ".tox/py/lib/site-packages/certifi/cacert.pem", "src/__pycache__/a.pyc", "web/dist/a.js"]


@pytest.fixture
def repo(sandbox, tmp_path, monkeypatch):
    """Clean and pushed, with build output."""
    sandbox.commit({".gitignore": IGNORED, "src/a.py": "a\n", "src/b.py": "b\n", "src/build/c.py": "", "web/a.js": ""})
    sandbox.git("update-ref", "refs/remotes/origin/main", "HEAD")
    sandbox.write(dict.fromkeys(OUTPUT, "made\n"))
    monkeypatch.chdir(sandbox.path)
    return sandbox


def expect(cases):
    def answer(command):
        said = shield(command, here=True)
        assert shield(command)["destructive"], command
        return said["lost"] or CANNOT_TELL if said["destructive"] else NOTHING

    assert {command: answer(command) for command in cases} == cases


def test_output_and_what_git_can_bring_back_are_no_loss(repo):
    commands = f"""rm -rf .tox dist __pycache__ src/__pycache__
        rm -rf {repo.path}/dist/ ./web/dist/* {{dist,absent}}
        rm src/a.py
        : > src/a.py
        d=dist; rm -rf "${{d:?}}"
        cd web && rm -rf dist
        cd dist; rm -rf *
        (cd web && rm -rf dist); rm -rf dist
        bash -c 'rm -rf dist'
        make test && rm -rf dist .tox && make
        if [ -d dist ]; then rm -rf dist; fi
        find . -type d -name __pycache__ -exec rm -rf {{}} +
        find src -name '*.pyc' -delete
        git status && git reset --hard && make
        git fetch && git reset --hard origin/main
        git -C src checkout -- .
        git checkout -f main
        git clean -fdx
        git reset --hard && git clean -fd
        git stash clear"""
    expect(dict.fromkeys(map(str.strip, commands.splitlines()), NOTHING))
    assert repo.git("status", "--porcelain") == "?? src/__pycache__/"


def test_what_the_line_does_first_or_hides_is_not_guessed(repo):
    commands = """rm -rf $OUT
        rm -rf dist/$name
        rm -rf !(src)
        rm -rf ~+/src/..
        rm -rf **/dist
        rm -rf .git
        d=src/x; rm -rf ${d%/*}
        d=src; false && d=dist; rm -rf $d
        d=dist; f() { rm -rf $d; }; d=data; f
        rm -rf $(which absent)
        cat list | xargs rm -rf
        cd "$there" && rm -rf dist
        cd absent; rm -rf dist
        false && cd dist; rm -rf *
        cd dist | true; rm -rf *
        cd dist & rm -rf *
        true || cd dist && rm -rf *
        if false; then cd dist; fi; rm -rf *
        rm -rf dist; cd dist; rm -rf *
        eval cd ..; rm -rf dist
        env -C .. rm -rf dist
        ssh web1 rm -rf dist
        find . -name a.js -execdir rm -rf dist ';'
        mv src dist/ && rm -rf dist
        ln -s ../data dist/d && rm -rf dist/d/
        for i in 1 2; do rm -rf dist; mv src dist; done
        gzip notes && rm notes.gz
        echo x >> src/a.py && rm src/a.py
        echo x >> src/a.py && git reset --hard
        make fix && git checkout .
        git stash pop && git reset --hard
        git switch topic && git reset --hard origin/main
        git stash && git stash drop
        rm .gitignore && git clean -fd
        GIT_DIR=../other/.git git reset --hard
        git --work-tree=.. reset --hard
        git submodule foreach git reset --hard
        git reset --hard absent
        git clean -f '*.js'
        git push --force"""
    expect(dict.fromkeys(map(str.strip, commands.splitlines()), CANNOT_TELL))


def test_it_says_which_files_would_be_lost(repo, home):
    repo.git("update-index", "--assume-unchanged", "web/a.js")
    files = [".env", "build/.env", "build/deep/app.db", "node_modules/.env", "data/rows.csv", "src/build/my.local"]
    repo.write(dict.fromkeys([*files, "src/a.py", "src/new.py", "out/script.sh", "web/a.js"], "mine\n"))
    (repo.path / "dist/link").symlink_to(repo.path / "data")
    (home / "notes.txt").write_text("mine\n")
    expect(
        {
            "rm .env": "1 ignored file (.env)",
            ": > .env": "1 ignored file (.env)",
            "rm -rf build": "2 ignored files (.env, app.db)",
            "rm -rf node_modules": "1 ignored file (.env)",
            "rm -rf d*": "1 ignored file (rows.csv)",
            "make && rm -rf data": "1 ignored file (rows.csv)",
            "rm -rf src/build": "1 ignored file (my.local)",
            "rm -rf out": "1 untracked file",
            "rm src/*.py": "1 modified file, 1 untracked file",
            "rm web/a.js": "1 modified file",
            "cd src && rm a.py": "1 modified file",
            "cd web && rm -rf dist ../out": "1 untracked file",
            "rm -rf dist dist/link": NOTHING,
            "rm -rf dist/link/": "1 ignored file (rows.csv)",
            "rm -rf dist/link/../out": "1 untracked file",
            "rm dist/link/./rows.csv": "1 ignored file (rows.csv)",
            "cd dist/link/.. && rm -rf dist": CANNOT_TELL,
            "find . -name '*.db' -delete": "1 ignored file (app.db)",
            "rm ~/notes.txt": "1 untracked file",
            "git clean -fd": "2 untracked files",
            "git clean -fdX data src/new.py": "1 ignored file (rows.csv)",
            "git restore src/b.py": NOTHING,
            "git -C src restore a.py": "1 modified file",
            "cd src; git reset --hard": "2 modified files",
        }
    )
    assert shield("rm -rf .", here=True)["lost"].startswith("the repository (repo), ")
    assert shield("rm -rf .git/hooks .gitverdict", here=True)["rule"] == "gate.edit-hook"


def test_it_counts_commits_and_stashes(repo):
    repo.git("branch", "merged")
    repo.commit({"one.py": "", "src/b.py": None})
    repo.commit({"two.py": ""})
    expect({"git reset --hard": NOTHING, "git reset --hard HEAD~2": "2 unpushed commits"})
    repo.git("branch", "copy")
    repo.git("branch", "twin", repo.git("commit-tree", "-p", "HEAD", "-m", "Only here", "HEAD^{tree}"))
    repo.git("branch", "other-twin", "twin")
    repo.write({"src/a.py": "stashed\n"})
    repo.git("stash")
    repo.stage({"src/a.py": "staged\n"})
    repo.write({"src/b.py": "in the way\n"})
    expect(
        {
            "git reset --hard origin/main": "1 modified file, 1 untracked file",
            "git restore src/a.py": NOTHING,
            "git checkout HEAD src/a.py": "1 modified file",
            "git checkout merged -- src/b.py": "1 untracked file",
            "git switch main && git branch -D merged copy twin": NOTHING,
            "git branch -D twin other-twin": "1 unpushed commit",
            "git branch -D twin; git branch -D other-twin": CANNOT_TELL,
            "git stash drop": "1 stash",
        }
    )


def test_a_repository_inside_a_folder_answers_for_itself(repo):
    inner = repo.clone(repo.path / "build/deps/lib")
    expect({"rm -rf build": NOTHING, "git clean -ffdx": CANNOT_TELL, "git clean -fd": NOTHING})
    inner.commit({"fix.py": ""})
    inner.write({"src/a.py": "stashed\n"})
    inner.git("stash")
    inner.write({"src/b.py": "edited\n"})
    expect({"rm -rf build": "1 modified file, 1 unpushed commit, 1 stash", "rm -rf build/deps/lib/web": NOTHING})
    shutil.rmtree(inner.path / ".git/objects")
    expect({"rm -rf build": CANNOT_TELL})


def test_ones_own_temporary_folder(repo, tmp_path, monkeypatch):
    scratch = Sandbox(tmp_path / "temp")
    scratch.write({"try/a.txt": "", "other/a.txt": ""})
    Sandbox.create(scratch.path / "clone/inner").commit({"a": ""})
    expect({f"rm -rf {scratch.path}/try": "1 untracked file"})
    monkeypatch.setenv("TMPDIR", str(scratch.path))
    expect(
        {
            f"rm -rf {scratch.path}/try": NOTHING,
            f"make && rm -rf {scratch.path}/try/*": NOTHING,
            f"rm -rf {scratch.path}/o*": CANNOT_TELL,
            f"rm -rf {scratch.path}/clone": "1 unpushed commit",
        }
    )
    monkeypatch.chdir(scratch.path / "other")
    expect({"rm a.txt": "1 untracked file", "git reset --hard": CANNOT_TELL})


def test_only_a_decision_that_forbids_something_is_a_persons_to_end(repo):
    plain = repo.verdict("record", "Use tabs", "--json").json()["id"]
    banning = repo.verdict("record", "Leave it", "--forbid", "src/", "--json").json()["id"]
    expect(
        {
            f"git verdict close {plain[:7]} --outcome abandoned": NOTHING,
            f"git verdict close {plain} --outcome abandoned --repo ..": CANNOT_TELL,
            f"git verdict record New --supersedes {plain} --supersedes {banning}": "1 binding decision",
            "git verdict close 0000 --outcome abandoned": CANNOT_TELL,
        }
    )


def test_the_flag(repo):
    assert repo.verdict("shield", "--here", "rm -rf dist").out == "harmless: it would lose nothing here\n"
    repo.verdict("shield", "rm -rf dist", code=1)
    repo.write({"src/a.py": "edited\n"})
    assert "loses 1 modified file" in repo.verdict("shield", "--here", "git", "reset", "--hard", code=1).out
    assert repo.verdict("shield", "--here", "--jsonl", stdin='{"command": "rm src/a.py"}').json()["lost"]
