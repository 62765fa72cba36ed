"""Child processes that do not outlive their parent."""

import multiprocessing
import os
import signal
import threading


def end_with_parent() -> None:
    """Call it in the child. It holds even if the parent is killed outright."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
