import pytest

from gitverdict.git.objects import GitObjects, LibgitObjects, MissingObject, object_sizes
from gitverdict.git.trees import list_files, with_files
from tests.support.sandbox import Sandbox

stores = pytest.mark.parametrize("store", [GitObjects, LibgitObjects])


@stores
@pytest.mark.parametrize("content", [b"", b"a\r\nb", b"\0\xff missing\n", b"x" * 300_000], ids=len)
def test_what_is_written_reads_back_here_and_in_git(sandbox, store, content):
    objects = store(sandbox.repo)
    blob = objects.write("blob", content)
    assert objects.read(blob) == content == sandbox.repo.git("cat-file", "blob", blob)
    assert object_sizes(sandbox.repo, [blob]) == {blob: len(content)}


@stores
def test_a_missing_object_is_an_error(sandbox, store):
    with pytest.raises(MissingObject):
        store(sandbox.repo).read("1" * 40)


@stores
def test_a_partial_clone_fetches_what_it_lacks_or_says_so(sandbox, tmp_path, store):
    sandbox.git("config", "uploadpack.allowFilter", "true")
    sandbox.commit({"a": "one", "b": "two"})
    clone = sandbox.clone(tmp_path / "clone", "--filter=blob:none", "--no-checkout")
    assert store(clone.repo).read(clone.git("rev-parse", "HEAD:a")) == b"one"
    sandbox.path.rename(tmp_path / "gone")
    with pytest.raises(MissingObject):
        store(clone.repo).read(clone.git("rev-parse", "HEAD:b"))


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_built_trees_are_the_ones_git_builds(tmp_path, object_format):
    sandbox = Sandbox.create(tmp_path / "repo", f"--object-format={object_format}")
    files = {"a.b": b"1", "a/b": b"2", "a0": b"3", "ü/x/y": b"4"}
    sandbox.stage(files)
    first = with_files(sandbox.repo, None, {"a/b": b"old", "a0": b"3"})
    assert with_files(sandbox.repo, first, files) == sandbox.git("write-tree")
    assert list(list_files(sandbox.repo, first, "a")) == ["a/b"]
