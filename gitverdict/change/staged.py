"""The index as the source of a change."""

from __future__ import annotations

from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, parse_commit
from gitverdict.git.index import git_file
from gitverdict.git.objects import batch_request, parse_batch
from gitverdict.git.repo import GitError, Repo, outputs
from gitverdict.settings.project import POLICY_FILE


class Staged:
    """What a commit made now would start from, read in one round of git calls."""

    def __init__(self, repo: Repo) -> None:
        names = ["HEAD", f"HEAD:{POLICY_FILE}", "MERGE_HEAD"]
        try:
            answers, tree = outputs(
                repo.start("cat-file", "--batch", "-z", stdin=batch_request(names)),
                repo.start("write-tree", own_session=True),
            )
        except GitError:
            if unmerged := repo.fields("diff-files", "--name-only", "--diff-filter=U", "-z"):
                raise VerdictError(
                    f"conflicts are not resolved in: {', '.join(unmerged)}", "resolve them, then: git add FILES"
                ) from None
            raise
        found = parse_batch(names, answers)
        self.tree = tree.decode().strip()
        self.head = parse_commit(found["HEAD"][0], found["HEAD"][2]) if "HEAD" in found else None
        self.policy = found[names[1]][2] if names[1] in found else None
        merged = git_file(repo, "MERGE_HEAD").split() if "MERGE_HEAD" in found else []
        # For an annotated tag, the file holds the tag's own id.
        self.merging = [repo.text("rev-parse", f"{each}^{{commit}}") for each in merged]

    def commit(self, *, amend: bool = False) -> Commit:
        if self.head is None:
            return Commit("", self.tree, [])
        return Commit("", self.tree, self.head.parents if amend else [self.head.id, *self.merging])
