"""A Kombu transport for a lab without Redis. All messages say the same, so each is an empty file.

No file is ever read or locked, so none can stop a worker, whatever it holds and whoever has it open.
"""

import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual

from labsite.celery import TASK


class Channel(virtual.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        (self._folder / f"{uuid.uuid4().hex}.{queue}.msg").touch()

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in self._messages(queue):
            with suppress(OSError):
                path.unlink()  # Only one worker can succeed at this.
                return _message()
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._messages(queue))

    def _messages(self, queue: str) -> list[Path]:
        try:
            return [path for path in self._folder.glob(f"*.{queue}.msg") if path.is_file()]
        except OSError:  # The sender reports it.
            return []

    @property
    def _folder(self) -> Path:
        client: Any = self.connection.client
        return Path(client.transport_options["data_folder_in"])


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"


def _message() -> dict[str, Any]:
    """A call of the task with no arguments, in Celery's protocol."""
    name = str(uuid.uuid4())
    return {
        "body": "[[], {}, {}]",
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "headers": {"task": TASK, "id": name},
        "properties": {"delivery_tag": name, "delivery_info": {}},
    }
