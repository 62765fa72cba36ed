"""Messages to the workers. One says only "there may be work", so a lost or doubled one does no harm."""

import logging
from typing import Any

from labsite.celery import TASK, app
from labsite.experiments.scheduler import claimable

MOST_MESSAGES = 16  # Each worker that wakes tops the queue up again, so this does not limit their number.

log = logging.getLogger(__name__)


def wake_workers() -> None:
    """Top the queue up to one message for each run that could start."""
    if not (wanted := claimable().order_by()[:MOST_MESSAGES].count()):
        return
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            queue = app.amqp.queues[app.conf.task_default_queue](broker.default_channel)
            declared: Any = queue.queue_declare()
            for _ in range(wanted - declared.message_count):
                app.send_task(TASK, connection=broker, ignore_result=True)
    except Exception as error:  # Whatever the broker's trouble, the work is safe in the database.
        log.warning("The queue cannot be reached (%s). Work goes on when it is back.", error)
