import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty

import pytest
from kombu import Connection


@pytest.fixture
def channel(tmp_path):
    options = {"data_folder_in": str(tmp_path)}
    with Connection(transport="labsite.folder_queue:Transport", transport_options=options) as connection:
        yield connection.channel()


def drain(channel, queue="work"):
    count = 0
    with suppress(Empty):
        while channel._get(queue):
            count += 1
    return count


def litter(folder, queue):
    """What a power cut, a careless copy or an older version could leave in a queue's folder."""
    for number, content in enumerate(
        [b"", b"\xff\xfe\0", b"{}", b"null", b'{"properties": 3}', b"[" * 10**5]
    ):
        (folder / f"{number}.{queue}.msg").write_bytes(content)
    (folder / f"{queue}.exchange").write_bytes(b"")
    with suppress(FileExistsError):
        (folder / f"folder.{queue}.msg").mkdir()
        (folder / f"loop.{queue}.msg").symlink_to(f"loop.{queue}.msg")
        os.mkfifo(folder / f"pipe.{queue}.msg")


def test_each_message_goes_to_one_reader(channel):
    def write_and_read(_):
        return sum(channel._put("work", {}) or drain(channel) for _ in range(200))

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(write_and_read, range(4))) == 800


def test_nothing_that_cannot_be_taken_counts_as_a_waiting_message(channel, tmp_path):
    litter(tmp_path, "work")
    assert channel._size("work") == drain(channel) == 6
    assert channel._size("work") == 0


def test_the_folder_may_be_deleted(channel, tmp_path):
    shutil.rmtree(tmp_path)
    assert drain(channel) == 0
    channel._put("work", {})
    assert drain(channel) == 1
