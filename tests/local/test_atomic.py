import os
import resource
from contextlib import contextmanager
from pathlib import Path

import pytest

from potka.services.output.atomic import atomic_write

from ..generation.test_format1 import stored


@contextmanager
def files_limited_to(size):
    """A write past this size fails, as it does on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_failed_write_leaves_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(b"good")
    with pytest.raises(OSError) as caught, files_limited_to(10), atomic_write(path, "wb") as file:
        file.write(b"x" * 100)
    assert caught.value.filename == str(path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("model", b"good")]


def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch()
    path.chmod(0o640)
    link.symlink_to(path)
    with atomic_write(link) as file:
        file.write("č\r\n")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == ("č\r\n".encode(), 0o640)
    with atomic_write(link, private=True):
        pass
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with atomic_write(pipe) as file:
            file.write("text")
        assert reader.read() == "text"


def test_a_failed_export_leaves_the_good_file(potka):
    Path("m.potka").write_bytes(good := stored("classic"))
    potka("model import m.potka")
    with files_limited_to(len(good) // 2):
        told = potka("model export m m.potka", code=2).err
    assert "m.potka: File too large" in told
    assert Path("m.potka").read_bytes() == good
