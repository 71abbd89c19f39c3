import os

import pytest

from lemmata.base.errors import InputError
from lemmata.base.files import read_text, write_atomically


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    path = tmp_path / "kept"
    path.write_text("old")

    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, "new")
    assert [(item.name, item.read_text()) for item in tmp_path.iterdir()] == [("kept", "old")]


def test_a_link_and_its_target_s_mode_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomically(link, "new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_an_unknown_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "latin").write_bytes("a\nµ".encode("latin-1"))
    with pytest.raises(InputError, match="latin:2: byte 0xb5"):
        read_text(tmp_path / "latin", max_bytes=10)
