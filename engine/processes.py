"""Child processes that run their parent's code, and do not outlive it."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading


def pin_import_path() -> None:
    """Make Python children import from where this process does, and not from the user's working folder."""
    os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(sys.path))


def collect_garbage_rarely() -> None:
    """For the lab's own processes. Else the collector takes a tenth of their start, compiling and exit."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


def end_with_parent() -> None:
    """Call it in the child. It holds even if the parent is killed outright."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()
