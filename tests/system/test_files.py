"""A file is written whole or not at all."""

import os

import pytest

from gitverdict.system.files import replace_file, replacing, rewrite_file


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.fixture
def linked(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    return real, link


def test_a_failure_leaves_the_file_and_no_draft(tmp_path):
    path = tmp_path / "new/key.txt"
    replace_file(path, b"old")
    with pytest.raises(KeyError), replacing(path, 0o644) as draft:
        assert draft.endswith(".txt") and os.stat(draft).st_mode & 0o077 == 0
        raise KeyError
    assert os.listdir(path.parent) == ["key.txt"] and path.read_bytes() == b"old"


def test_replacing_never_writes_through_a_link(linked):
    real, link = linked
    replace_file(link, b"new", 0o755)
    assert (real.read_bytes(), link.read_bytes(), link.is_symlink(), mode(link)) == (b"old", b"new", False, 0o755)


def test_rewriting_keeps_the_link_and_the_mode(linked, tmp_path):
    real, link = linked
    rewrite_file(link, b"new", 0o600)
    assert (real.read_bytes(), link.is_symlink(), mode(real)) == (b"new", True, 0o640)
    rewrite_file(tmp_path / "fresh", b"", 0o600)
    assert mode(tmp_path / "fresh") == 0o600


def test_a_read_only_file_is_not_rewritten(linked, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    with pytest.raises(PermissionError):
        rewrite_file(linked[1], b"new")
    assert linked[0].read_bytes() == b"old"
