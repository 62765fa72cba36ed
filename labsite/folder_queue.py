"""Kombu's folder transport, made atomic: the stock one lets a worker read a half-written message."""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils import json


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4().hex}.draft")
        draft.write_text(json.dumps(payload))
        draft.rename(draft.with_suffix(f".{queue}.msg"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                text = path.read_text()
                path.unlink()  # Only one worker can succeed at this.
                return json.loads(text)
            except (FileNotFoundError, ValueError):  # Another worker's, or emptied by a power cut.
                continue
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
