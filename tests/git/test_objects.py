import pytest

from gitverdict.git.objects import MissingObject
from gitverdict.git.trees import list_files, with_files
from tests.support.sandbox import Sandbox


@pytest.mark.parametrize("in_process", [False, True])
@pytest.mark.parametrize("content", [b"", b"a\r\nb", b"\0\xff missing\n", b"x" * 300_000], ids=len)
def test_what_is_written_reads_back_here_and_in_git(sandbox, monkeypatch, in_process, content):
    monkeypatch.setattr("gitverdict.git.objects._WRITES_BEFORE_PYGIT2", int(in_process))
    objects = sandbox.repo.objects
    blob = objects.write("blob", content)
    assert objects.read(blob) == content == sandbox.repo.git("cat-file", "blob", blob)
    assert objects.sizes([blob]) == {blob: len(content)}


def test_a_missing_object_is_an_error(sandbox):
    with pytest.raises(MissingObject):
        sandbox.repo.objects.read("1" * 40)


def test_a_partial_clone_fetches_what_it_lacks_or_says_so(sandbox, tmp_path):
    sandbox.git("config", "uploadpack.allowFilter", "true")
    sandbox.commit({"a": "one", "b": "two"})
    clone = sandbox.clone(tmp_path / "clone", "--filter=blob:none", "--no-checkout")
    assert clone.repo.objects.read(clone.git("rev-parse", "HEAD:a")) == b"one"
    sandbox.path.rename(tmp_path / "gone")
    with pytest.raises(MissingObject):
        clone.repo.objects.read(clone.git("rev-parse", "HEAD:b"))


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_built_trees_are_the_ones_git_builds(tmp_path, object_format):
    sandbox = Sandbox.create(tmp_path / "repo", f"--object-format={object_format}")
    files = {"a.b": b"1", "a/b": b"2", "a0": b"3", "ü/x/y": b"4"}
    sandbox.stage(files)
    first = with_files(sandbox.repo, None, {"a/b": b"old", "a0": b"3"})
    assert with_files(sandbox.repo, first, files) == sandbox.git("write-tree")
    assert list(list_files(sandbox.repo, first, "a")) == ["a/b"]


def test_the_reader_sees_what_was_written_since_it_started(sandbox):
    objects = sandbox.repo.objects
    assert objects.look_up(["HEAD", "HEAD:a\nb missing"]) == {}
    for content in ("one", "two"):
        commit = sandbox.commit({"a\nb missing": content})
        sandbox.git("gc", "-q")
        assert [objects.find("HEAD").id, objects.find("HEAD:a\nb missing").content] == [commit, content.encode()]


def test_many_large_answers_to_a_large_request_do_not_stall(sandbox):
    sandbox.commit({"a": "x" * 5000})
    found = sandbox.repo.objects.look_up(f"HEAD~{'0' * number}:a" for number in range(1, 700))
    assert {each.size for each in found.values()} == {5000} and len(found) == 699
