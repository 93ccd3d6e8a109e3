from hypothesis import given, settings
from hypothesis import strategies as st

from gitverdict.git.diffs import changed_files
from gitverdict.git.pathspecs import are_simple, match_simple
from gitverdict.git.trees import empty_tree

PATHS = ["a.py", "A.PY", ".py", "src/a.py", "src/b.txt", "src2/a.py", "src/deep/c.py", "d.py/e.txt", "*.py/f", "é x"]
PATTERNS = [
    *PATHS,
    ".",
    "*",
    "*.py",
    "*py",
    "*.txt",
    "src",
    "sr",
    "src/deep",
    "d.py",
    "src/",
    "src/deep/",
    "a.py/",
    "module",
    "module/",
    "link/",
    "src//",
    "./src",
    "src/*",
    "[ab].py",
]
PATHSPECS = st.tuples(st.sampled_from(["", "", ":!", ":^", ":(exclude)", ":/"]), st.sampled_from(PATTERNS)).map("".join)


def test_simple_pathspecs_match_what_git_matches(sandbox):
    sandbox.stage(dict.fromkeys(PATHS, "x"))
    blob = sandbox.git("rev-parse", ":a.py")
    for entry in (f"160000,{'1' * 40},module", f"120000,{blob},link"):
        sandbox.git("update-index", "--add", "--cacheinfo", entry)
    repo = sandbox.repo
    pair = (empty_tree(repo), sandbox.git("write-tree"))

    def listed(pathspecs):
        return changed_files(repo, *pair, pathspecs)

    everything = listed(())

    @settings(max_examples=400)
    @given(st.lists(PATHSPECS, min_size=1, max_size=3).map(tuple).filter(are_simple))
    def agree(pathspecs):
        assert [file.path for file in match_simple(pathspecs, everything)] == [file.path for file in listed(pathspecs)]

    agree()
