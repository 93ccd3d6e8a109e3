"""Writing hooks, and seeing whether the gate is on."""

import os
import shutil

BARE_PATH = os.path.dirname(shutil.which("git")) + ":/usr/bin:/bin"


def script(path, body, interpreter="/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{interpreter}\n{body}\n")
    path.chmod(0o755)


def is_gated(sandbox, env=None):
    """Whether a commit is refused, and by the gate rather than by a hook that broke."""
    sandbox.stage({"unreviewed.py": f"a = '{os.urandom(8).hex()}'\n"})
    result = sandbox.run("git", "commit", "-m", "Unreviewed", code=None, env=env)
    if result.code:
        assert "has not passed review" in result.text
        sandbox.git("rm", "-qf", "unreviewed.py")
    return result.code != 0


def follow(sandbox, printed):
    """Run the first printed next step as it stands."""
    sandbox.run("sh", "-c", printed.partition("next: ")[2].partition("\n")[0])
